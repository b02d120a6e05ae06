/* Local search for a short ordered list of rules that labels weighted, binned rows well. */
#ifndef ART_RULE_SEARCH_H
#define ART_RULE_SEARCH_H

#include <stdint.h>

/* cdef-begin */
#define ART_RULE_BINS 128
#define ART_RULE_TERMS 5 /* the most columns that one rule looks at */

/* Bin 0 meets no condition. A column of words has a bin for each word. In a column of numbers the
 * even bins hold the values that may be bounds, and the odd bins what lies around those. */
typedef struct {
    const uint8_t *by_row, *by_column; /* the bins, in both orders; the rows are shuffled */
    const uint8_t *last_bins, *has_words;
    const uint16_t *labels;
    const float *weights;
    uint32_t n_rows, seed;
    uint16_t n_columns, n_labels, max_rules, rounds;
    float cost; /* the weight of rows that a bound, or a rule, must put right to be worth reading */
} art_rule_problem;

/* A condition on one column. */
typedef struct {
    uint16_t column;
    uint8_t holds[ART_RULE_BINS];
} art_term;

typedef struct {
    uint16_t label, n_terms;
    art_term terms[ART_RULE_TERMS];
} art_binned_rule;

/* Writes up to max_rules rules, the last with no terms. Returns how many, or 0 without memory. */
uint16_t art_search_rules(const art_rule_problem *problem, art_binned_rule *found);
/* cdef-end */

#endif
