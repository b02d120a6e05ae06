/* An ordered list of rules, made on a host. The first whose conditions all hold gives the answer.
 * Conditions compare the sample's own values, with no grid between. */
#ifndef ART_RULE_LIST_H
#define ART_RULE_LIST_H

#include "../core/number.h"

/* cdef-begin */
/* A missing value passes no test. ART_OR_EQUAL gives the test before it another way to pass. */
typedef enum { ART_AT_LEAST, ART_AT_MOST, ART_EQUAL, ART_OR_EQUAL } art_comparison;

typedef struct {
    int64_t value; /* an art_number */
    uint16_t input;
    uint8_t comparison;
    uint8_t padding[5]; /* to the same size on every target */
} art_test;

typedef struct {
    uint32_t support, hits; /* the rows that it answered for, and how many were its own class's */
    uint16_t label, n_tests;
    uint16_t rival, rival_share; /* the next likeliest class or ART_NONE; its share of the misses */
} art_rule;
/* cdef-end */

/* The state: each input's lowest and highest familiar value, max_categories rules, and then their
 * tests in order, with room for max_values a rule. */
static inline art_number *art_familiar_ends(const art_model *model) { return art_state(model); }

static inline art_rule *art_rules(const art_model *model) {
    return (art_rule *)(void *)(art_familiar_ends(model) + 2 * (size_t)model->config.n_inputs);
}

static inline art_test *art_tests(const art_model *model) {
    return (art_test *)(void *)(art_rules(model) + model->config.max_categories);
}

static inline uint32_t art_max_tests(const art_config *config) {
    return (uint32_t)config->max_categories * config->max_values;
}

bool art_rule_list_valid(const art_config *config);
art_needs art_rule_list_needs(const art_config *config);
art_status art_rule_list_predict(const art_model *model, art_scratch *scratch, const void *sample,
                                 art_type type, art_vote *answer);
uint8_t art_rule_list_rank(const art_model *model, art_scratch *scratch, art_vote *ranking,
                           uint8_t n);
void art_rule_list_forget(art_model *model, uint16_t label);
void art_rule_list_transfer(art_file *file, art_model *model);

#endif
