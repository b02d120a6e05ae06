/* Writing and reading the rules of a rule list. */
#ifndef ART_RULE_ACCESS_H
#define ART_RULE_ACCESS_H

#include "../../learners/rule_list.h"

/* cdef-begin */
/* The rules and tests must fit the model. Each test's value is given as the bits of a double. */
void art_set_rules(art_model *model, const art_rule *rules, uint16_t n, const art_test *tests,
                   uint64_t samples);

/* The same in reverse, into room for all that the config allows. Returns the number of tests. */
uint32_t art_get_rules(const art_model *model, art_rule *rules, art_test *tests);

/* Each input's lowest and highest familiar value, which must be finite. */
void art_set_familiar_ends(art_model *model, const double *ends);
void art_get_familiar_ends(const art_model *model, double *ends);
/* cdef-end */

#endif
