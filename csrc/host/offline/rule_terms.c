#include "rule_terms.h"

#include <float.h>
#include <stdbool.h>
#include <string.h>

#define MAX_STEPS 24      /* changes to one rule at a time */
#define GROWING_ROWS 1500 /* a growing rule that holds more looks at a sample of its losses */
#define WORD_COST 0.25f   /* of each word after a term's first, in bounds */
#define NO_SEED UINT32_MAX

/* The first and last bin of a term on numbers. */
static void ends_of(const art_term *term, uint8_t *low, uint8_t *high) {
    *low = *high = (uint8_t)((const uint8_t *)memchr(term->holds, 1, ART_RULE_BINS) - term->holds);
    while (*high + 1 < ART_RULE_BINS && term->holds[*high + 1]) ++*high;
}

static float term_cost(const art_rule_problem *problem, const art_term *term) {
    if (!problem->has_words[term->column]) {
        const int bounds = !term->holds[1] + !term->holds[problem->last_bins[term->column]];
        return problem->cost * (float)bounds;
    }
    int words = 0;
    for (int bin = 0; bin < ART_RULE_BINS; bin++) words += term->holds[bin];
    return problem->cost * (1 + WORD_COST * (float)(words - 1));
}

float art_rule_cost(const art_rule_problem *problem, const art_binned_rule *rule) {
    float cost = problem->cost;
    for (int t = 0; t < rule->n_terms; t++) cost += term_cost(problem, &rule->terms[t]);
    return cost;
}

static void mark_misses(art_rule_fitter *fitter, const art_binned_rule *rule) {
    const size_t n = fitter->problem->n_rows;
    uint8_t *misses = memset(fitter->misses, 0, n);
    for (int t = 0; t < rule->n_terms; t++) {
        const art_term *term = &rule->terms[t];
        const uint8_t *bins = fitter->problem->by_column + term->column * n;
        const uint8_t bit = (uint8_t)(1 << t);
        if (fitter->problem->has_words[term->column]) {
            for (size_t i = 0; i < n; i++) misses[i] |= (term->holds[bins[i]] - 1) & bit;
        } else { /* a comparison vectorises, where a look-up does not */
            uint8_t low, high;
            ends_of(term, &low, &high);
            const uint8_t span = high - low;
            for (size_t i = 0; i < n; i++) misses[i] |= (uint8_t)(bins[i] - low) > span ? bit : 0;
        }
    }
}

/* These two find a column's best term, and return its gain less its cost. */
static float best_words(const float *gains, int last, float cost, art_term *term) {
    float sum = (WORD_COST - 1) * cost;
    for (int bin = 1; bin <= last; bin++) {
        term->holds[bin] = gains[bin] > WORD_COST * cost;
        if (term->holds[bin]) sum += gains[bin] - WORD_COST * cost;
    }
    return memchr(term->holds, 1, ART_RULE_BINS) ? sum : -FLT_MAX;
}

/* Kadane's maximum subarray, where an end that is not the column's own has a cost. */
static float best_interval(const float *gains, int last, float cost, art_term *term) {
    float run = gains[1], best = -FLT_MAX;
    int start = 1, low = 1, high = last;
    for (int bin = 2; bin < last; bin += 2) {
        if (run < -cost) run = -cost, start = bin;
        run += gains[bin];
        if (run - cost > best) best = run - cost, low = start, high = bin;
        run += gains[bin + 1];
    }
    if (start > 1 && run >= best) best = run, low = start, high = last;
    memset(term->holds + low, 1, (size_t)(high - low + 1));
    return best;
}

typedef struct {
    float gained, lost; /* by the rows at stake that the rule holds for */
    uint32_t n_held, n_near;
} balance;

static balance find_near_rows(art_rule_fitter *fitter, const art_binned_rule *rule) {
    balance now = {0};
    mark_misses(fitter, rule);
    for (uint32_t i = 0; i < fitter->n_at_stake; i++) {
        const uint8_t misses = fitter->misses[fitter->near[now.n_near] = fitter->at_stake[i]];
        now.n_near += !(misses & (misses - 1));
    }
    for (uint32_t i = 0; i < now.n_near; i++) {
        const bool held = !fitter->misses[fitter->near[i]];
        const float gain = held ? fitter->gains[fitter->near[i]] : 0;
        now.n_held += held;
        now.gained += gain > 0 ? gain : 0;
        now.lost += gain < 0 ? -gain : 0;
    }
    return now;
}

/* A column's histogram has the rows that meet the rule's terms on all other columns. While a rule
 * grows, its losses are scaled down to balance its gains, or no first term would ever pay; and its
 * seed counts as much as all of those. Returns the rule's gain on that scale. */
static float fill_histograms(art_rule_fitter *fitter, const art_binned_rule *rule, balance now,
                             uint32_t seed) {
    const size_t n_columns = fitter->problem->n_columns;
    const uint32_t stride = seed == NO_SEED ? 1 : 1 + now.n_held / GROWING_ROWS;
    const float loss_scale = seed == NO_SEED ? 1 : (float)stride * now.gained / now.lost;
    float *histograms = memset(fitter->histograms, 0, n_columns * ART_RULE_BINS * sizeof(float));
    float total = 0;
    for (uint32_t i = 0; i < now.n_near; i++) {
        const uint32_t row = fitter->near[i];
        float gain = row == seed ? now.gained : fitter->gains[row];
        if (stride > 1 && gain < 0 && i % stride) continue;
        gain *= gain < 0 ? loss_scale : 1;
        const uint8_t *bins = fitter->problem->by_row + row * n_columns;
        if (fitter->misses[row]) {
            int t = 0;
            while (fitter->misses[row] >> (t + 1)) t++;
            const size_t column = rule->terms[t].column;
            histograms[column * ART_RULE_BINS + bins[column]] += gain;
        } else {
            total += gain;
            for (size_t c = 0; c < n_columns; c++) histograms[c * ART_RULE_BINS + bins[c]] += gain;
        }
    }
    return total;
}

/* Makes the best change to one term. False if there is none to make. */
static bool improve(art_rule_fitter *fitter, art_binned_rule *rule, uint32_t seed) {
    const art_rule_problem *problem = fitter->problem;
    const balance now = find_near_rows(fitter, rule);
    if (seed != NO_SEED && now.gained >= now.lost) return false;
    const float total = fill_histograms(fitter, rule, now, seed);

    float best = problem->cost / 100; /* more than a rounding error */
    art_binned_rule changed = *rule;
    bool improved = false;
    for (uint16_t column = 0; column < problem->n_columns; column++) {
        const float *gains = fitter->histograms + (size_t)column * ART_RULE_BINS;
        const int last = problem->last_bins[column];
        int t = 0;
        while (t < rule->n_terms && rule->terms[t].column != column) t++;
        if (t == ART_RULE_TERMS) continue;
        float kept = total;
        if (t < rule->n_terms) {
            kept -= term_cost(problem, &rule->terms[t]);
            float dropped = 0;
            for (int bin = 0; bin <= last; bin++) dropped += gains[bin];
            if (dropped - kept > best) {
                best = dropped - kept, improved = true, changed = *rule;
                changed.terms[t] = changed.terms[--changed.n_terms];
            }
        }
        art_term term = {.column = column};
        float gain = problem->has_words[column] ? best_words(gains, last, problem->cost, &term)
                                                : best_interval(gains, last, problem->cost, &term);
        gain -= kept;
        /* Rules that grow from like seeds should still try different columns. */
        if (seed != NO_SEED) gain *= 0.5f + (float)art_random_below(fitter, 1024) / 2048.0f;
        if (gain > best) {
            best = gain, improved = true, changed = *rule;
            changed.terms[t] = term;
            if (t == rule->n_terms) changed.n_terms++;
        }
    }
    *rule = changed;
    return improved;
}

void art_grow_rule(art_rule_fitter *fitter, art_binned_rule *rule, uint32_t seed) {
    for (int step = 0; step < MAX_STEPS && improve(fitter, rule, seed);) step++;
}

void art_refine_rule(art_rule_fitter *fitter, art_binned_rule *rule) {
    for (int step = 0; step < MAX_STEPS; step++) {
        if (!improve(fitter, rule, NO_SEED)) return;
    }
    mark_misses(fitter, rule);
}
