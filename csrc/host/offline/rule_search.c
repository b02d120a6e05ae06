/* Each round adds rules until the list is too long, refits each in the place that it has among the
 * others, and drops the least useful. The next round starts from that list less a few at random. */
#include "rule_search.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "../../core/model.h"
#include "rule_terms.h"

#define SPARE_RULES(max_rules) (2 + (max_rules) / 3u)
#define MAX_FAILURES 8 /* new rules in a row that do not pay, before a round stops adding */
#define RUINED 5       /* one rule in so many is dropped between rounds */

typedef struct {
    art_binned_rule rule;
    uint64_t *cover; /* a bit for each row that it holds for */
} entry;

typedef struct {
    art_rule_fitter fitter;
    const art_rule_problem *problem;
    entry *list; /* without the ELSE; entries past `count` have covers to spare */
    uint32_t count, room, words;
    uint16_t otherwise;
    uint32_t *rules_of; /* for each label, the ELSE included */
    double class_worth; /* of a class's having a rule at all: more than any rows are worth */
    uint32_t *first;    /* after read_list, for each row: the rule that answers, */
    uint16_t *answers;  /* and its label */
    uint64_t *unanswered, *answered_once; /* the covers of the list follow these in one block */
    double *sums;
} search;

static inline uint32_t lowest_bit(uint64_t bits) {
#ifdef __GNUC__
    return (uint32_t)__builtin_ctzll(bits);
#else
    uint32_t place = 0;
    while (!(bits >> place & 1)) place++;
    return place;
#endif
}

static void read_list(search *s) {
    for (uint32_t row = 0; row < s->problem->n_rows; row++) s->first[row] = s->count;
    for (uint32_t row = 0; row < s->problem->n_rows; row++) s->answers[row] = s->otherwise;
    memset(s->unanswered, 0xFF, s->words * sizeof(uint64_t));
    for (uint32_t k = 0; k < s->count; k++) {
        for (uint32_t word = 0; word < s->words; word++) {
            uint64_t rows = s->list[k].cover[word] & s->unanswered[word];
            for (s->unanswered[word] ^= rows; rows; rows &= rows - 1) {
                const uint32_t row = 64 * word + lowest_bit(rows);
                s->first[row] = k;
                s->answers[row] = s->list[k].rule.label;
            }
        }
    }
}

/* What answering `label` for a row would gain over the list as last read. */
static inline float gain_of(const search *s, uint32_t row, uint16_t label) {
    const uint16_t truth = s->problem->labels[row];
    return s->problem->weights[row] * (float)((truth == label) - (truth == s->answers[row]));
}

static art_binned_rule take_out(search *s, uint32_t place) {
    const entry taken = s->list[place];
    memmove(s->list + place, s->list + place + 1, (--s->count - place) * sizeof taken);
    s->list[s->count] = taken;
    s->rules_of[taken.rule.label]--;
    return taken.rule;
}

/* Puts a rule that was just refined where it gains most. False if it pays nowhere. */
static bool put_in(search *s, const art_binned_rule *rule) {
    const entry added = {*rule, memset(s->list[s->count].cover, 0, s->words * sizeof(uint64_t))};
    memset(s->sums, 0, (s->count + 1) * sizeof(double));
    for (uint32_t row = 0; row < s->problem->n_rows; row++) {
        if (s->fitter.misses[row]) continue;
        added.cover[row / 64] |= (uint64_t)1 << row % 64;
        s->sums[s->first[row]] += s->fitter.gains[row];
    }
    double gain = 0, best = 0;
    uint32_t place = 0, ties = 0;
    for (uint32_t k = s->count + 1; k--;) {
        gain += s->sums[k];
        if (gain > best) best = gain, ties = 0;
        if (gain == best && !art_random_below(&s->fitter, ++ties)) place = k;
    }
    const float cost = s->rules_of[rule->label] ? art_rule_cost(s->problem, rule) : 0;
    if (!rule->n_terms || best <= cost) return false;
    memmove(s->list + place + 1, s->list + place, (s->count++ - place) * sizeof added);
    s->list[place] = added;
    s->rules_of[rule->label]++;
    return true;
}

/* Readies the fitter for a rule with this label at this place in the list as last read. */
static void set_stakes(search *s, uint16_t label, uint32_t place) {
    const uint32_t n_rows = s->problem->n_rows;
    float *gains = s->fitter.gains;
    uint32_t n = 0;
    for (uint32_t row = 0; row < n_rows; row++) gains[row] = gain_of(s, row, label);
    for (uint32_t row = 0; row < n_rows; row++) {
        s->fitter.at_stake[n] = row;
        n += (s->first[row] >= place) & (gains[row] != 0);
    }
    s->fitter.n_at_stake = n;
}

/* Lists the rows that are answered wrongly, or just those whose class has no rule. */
static uint32_t list_mistakes(const search *s, bool any_class, uint32_t *rows) {
    uint32_t n = 0;
    for (uint32_t row = 0; row < s->problem->n_rows; row++) {
        const uint16_t truth = s->problem->labels[row];
        rows[n] = row;
        n += (s->answers[row] != truth) & (any_class | !s->rules_of[truth]);
    }
    return n;
}

/* Grows a rule around a mistake, above the rule that made it. */
static bool add_rule(search *s) {
    art_rule_fitter *fitter = &s->fitter;
    read_list(s);
    uint32_t n = art_random_below(fitter, 2) ? list_mistakes(s, false, fitter->near) : 0;
    if (!n) n = list_mistakes(s, true, fitter->near);
    if (!n) return false;
    const uint32_t seed = fitter->near[art_random_below(fitter, n)], lowest = s->first[seed];
    const uint32_t place =
        art_random_below(fitter, 2) ? lowest : art_random_below(fitter, lowest + 1);
    art_binned_rule rule = {.label = s->problem->labels[seed]};
    set_stakes(s, rule.label, place);
    art_grow_rule(fitter, &rule, seed);
    art_refine_rule(fitter, &rule);
    return put_in(s, &rule);
}

static void choose_otherwise(search *s) {
    const art_rule_problem *problem = s->problem;
    read_list(s);
    s->rules_of[s->otherwise]--;
    memset(s->sums, 0, problem->n_labels * sizeof(double));
    for (uint32_t row = 0; row < problem->n_rows; row++) {
        if (s->first[row] == s->count) s->sums[problem->labels[row]] += problem->weights[row];
    }
    for (uint16_t label = 0; label < problem->n_labels; label++) {
        if (s->sums[label] > 0 && !s->rules_of[label]) s->sums[label] += s->class_worth;
    }
    for (uint16_t label = 0; label < problem->n_labels; label++) {
        if (s->sums[label] > s->sums[s->otherwise]) s->otherwise = label;
    }
    s->rules_of[s->otherwise]++;
}

static void refit_rules(search *s) {
    for (uint32_t place = s->count; place--;) {
        art_binned_rule rule = take_out(s, place);
        read_list(s);
        set_stakes(s, rule.label, place);
        art_refine_rule(&s->fitter, &rule);
        put_in(s, &rule);
    }
    choose_otherwise(s);
}

/* A rule is worth what its rows would lose by going to the next rule that holds for them. */
static uint32_t least_useful(search *s) {
    read_list(s);
    for (uint32_t k = 0; k < s->count; k++) {
        const art_binned_rule *rule = &s->list[k].rule;
        s->sums[k] = s->rules_of[rule->label] == 1 ? s->class_worth : 0;
        s->sums[k] -= art_rule_cost(s->problem, rule);
    }
    memset(s->unanswered, 0xFF, s->words * sizeof(uint64_t));
    memset(s->answered_once, 0, s->words * sizeof(uint64_t));
    for (uint32_t k = 0; k <= s->count; k++) {
        const uint16_t label = k < s->count ? s->list[k].rule.label : s->otherwise;
        for (uint32_t word = 0; word < s->words; word++) {
            const uint64_t cover = k < s->count ? s->list[k].cover[word] : UINT64_MAX;
            uint64_t rows = cover & s->answered_once[word];
            s->answered_once[word] ^= rows | (cover & s->unanswered[word]);
            for (s->unanswered[word] &= ~cover; rows; rows &= rows - 1) {
                const uint32_t row = 64 * word + lowest_bit(rows);
                s->sums[s->first[row]] -= gain_of(s, row, label);
            }
        }
    }
    uint32_t least = 0;
    for (uint32_t k = 1; k < s->count; k++) least = s->sums[k] < s->sums[least] ? k : least;
    return least;
}

static double score(search *s) {
    const art_rule_problem *problem = s->problem;
    double sum = 0;
    read_list(s);
    for (uint32_t row = 0; row < problem->n_rows; row++) {
        sum += s->answers[row] == problem->labels[row] ? problem->weights[row] : 0;
    }
    for (uint32_t k = 0; k < s->count; k++) sum -= art_rule_cost(problem, &s->list[k].rule);
    for (uint16_t label = 0; label < problem->n_labels; label++) {
        sum += s->rules_of[label] ? s->class_worth : 0;
    }
    return sum;
}

/* Drops some rules. The ELSE may go too, and then the last rule's class takes its place. */
static void ruin(search *s) {
    for (uint32_t k = s->count; k--;) {
        if (!art_random_below(&s->fitter, RUINED)) take_out(s, k);
    }
    if (s->count && !art_random_below(&s->fitter, 2)) {
        s->rules_of[s->otherwise]--;
        s->otherwise = take_out(s, s->count - 1).label;
        s->rules_of[s->otherwise]++;
    }
}

static uint16_t run_rounds(search *s, art_binned_rule *found) {
    const art_rule_problem *problem = s->problem;
    for (uint32_t k = 0; k < s->room; k++) {
        s->list[k].cover = s->unanswered + (k + 2) * (size_t)s->words;
    }
    s->answered_once = s->unanswered + s->words;
    for (uint32_t row = 0; row < problem->n_rows; row++) s->class_worth += problem->weights[row];
    s->otherwise = problem->labels[0];
    s->rules_of[s->otherwise] = 1;
    choose_otherwise(s);

    double best = 0;
    uint16_t n_found = 0;
    for (uint16_t round = 0; round < problem->rounds; round++) {
        for (int failures = 0; s->count < s->room && failures < MAX_FAILURES;) {
            failures = add_rule(s) ? 0 : failures + 1;
        }
        refit_rules(s);
        while (s->count >= problem->max_rules) take_out(s, least_useful(s));
        refit_rules(s);
        const double now = score(s);
        if (!n_found || now > best) {
            best = now;
            for (n_found = 0; n_found < s->count; n_found++) found[n_found] = s->list[n_found].rule;
            found[n_found++] = (art_binned_rule){.label = s->otherwise};
        }
        ruin(s);
    }
    return n_found;
}

uint16_t art_search_rules(const art_rule_problem *problem, art_binned_rule *found) {
    const size_t n = problem->n_rows;
    search s = {.fitter = {.problem = problem, .random = problem->seed},
                .problem = problem,
                .room = problem->max_rules + SPARE_RULES(problem->max_rules),
                .words = (problem->n_rows + 63) / 64};
    void *blocks[] = {
        s.fitter.gains = calloc(n, sizeof(float)),
        s.fitter.at_stake = calloc(n, sizeof(uint32_t)),
        s.fitter.misses = calloc(n, 1),
        s.fitter.near = calloc(n, sizeof(uint32_t)),
        s.fitter.histograms = calloc(problem->n_columns, ART_RULE_BINS * sizeof(float)),
        s.list = calloc(s.room, sizeof(entry)),
        s.rules_of = calloc(problem->n_labels, sizeof(uint32_t)),
        s.first = calloc(n, sizeof(uint32_t)),
        s.answers = calloc(n, sizeof(uint16_t)),
        s.unanswered = calloc(s.room + 2, s.words * sizeof(uint64_t)),
        s.sums = calloc(ART_MAX(s.room + 1, problem->n_labels), sizeof(double)),
    };
    const size_t n_blocks = sizeof blocks / sizeof *blocks;
    bool allocated = true;
    for (size_t i = 0; i < n_blocks; i++) allocated &= blocks[i] != NULL;
    const uint16_t n_found = allocated ? run_rounds(&s, found) : 0;
    for (size_t i = 0; i < n_blocks; i++) free(blocks[i]);
    return n_found;
}
