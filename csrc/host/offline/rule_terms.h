/* Choosing the terms of one rule, given what each row would gain by falling under it. */
#ifndef ART_RULE_TERMS_H
#define ART_RULE_TERMS_H

#include "rule_search.h"

typedef struct {
    const art_rule_problem *problem;
    float *gains;       /* for each row */
    uint32_t *at_stake; /* the rows that reach the rule and have a gain or a loss */
    uint32_t n_at_stake;
    uint8_t *misses;   /* for each row, a bit for each term that it fails */
    uint32_t *near;    /* the rows at stake that fail one term at most */
    float *histograms; /* their gains, by column and bin */
    uint64_t random;
} art_rule_fitter;

static inline uint32_t art_random_below(art_rule_fitter *fitter, uint32_t limit) {
    fitter->random = fitter->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((fitter->random >> 32) * limit >> 32);
}

float art_rule_cost(const art_rule_problem *problem, const art_binned_rule *rule);

/* Narrows a rule around the row `seed` until it gains more than it loses. */
void art_grow_rule(art_rule_fitter *fitter, art_binned_rule *rule, uint32_t seed);

/* Adds, moves and drops terms while that pays. `misses` is then that of the rule. */
void art_refine_rule(art_rule_fitter *fitter, art_binned_rule *rule);

#endif
