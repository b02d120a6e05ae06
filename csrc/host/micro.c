/* microARTMAP (Gomez-Sanchez, Dimitriadis, Cano-Izquierdo and Lopez-Coronado, 2002). */
#include <string.h>

#include "offline.h"
#include "training.h"

static uint32_t *won_by(const art_rounds *rounds, uint16_t category) {
    return rounds->won + (size_t)category * rounds->model->config.max_classes;
}

/* The sum of the counts times their entropy in bits, with one more of class `extra`. */
static double disorder(const art_rounds *rounds, const uint32_t *counts, uint16_t extra) {
    uint32_t total = 0;
    uint64_t order = 0;
    for (uint16_t label = 0; label < rounds->model->config.max_classes; label++) {
        uint32_t count = counts[label] + (label == extra);
        total += count;
        order += rounds->n_log_n[count];
    }
    return (double)(int64_t)(rounds->n_log_n[total] - order) / (1 << ART_LOG_BITS);
}

static bool passes_entropy_test(void *context, uint16_t category, uint16_t label) {
    const art_rounds *rounds = context;
    return disorder(rounds, art_counts(rounds->model, category), label) <=
           rounds->h_max * (rounds->learned + 1.0);
}

static uint16_t after_removal(uint16_t category, uint16_t removed) {
    if (category == removed || category == ART_NONE) return ART_NONE;
    return (uint16_t)(category - (category > removed));
}

/* Deletes the worst box. What it took in is learned again, under a vigilance that forbids it. */
static void refine(art_rounds *rounds) {
    art_model *model = rounds->model;
    const uint16_t worst = rounds->worst;
    const uint32_t size = art_sizes(model)[worst];
    rounds->base = size > rounds->step ? size - rounds->step : 0;
    memmove(won_by(rounds, worst), won_by(rounds, (uint16_t)(worst + 1)),
            sizeof(uint32_t) * model->config.max_classes * (size_t)(model->count - worst - 1));
    memset(won_by(rounds, (uint16_t)(model->count - 1)), 0,
           sizeof(uint32_t) * model->config.max_classes);
    memset(rounds->flags, 1, model->count);
    rounds->flags[worst] = 0;
    art_keep_categories(model, rounds->flags);
    for (art_example *example = rounds->examples; example < rounds->examples + rounds->n;
         example++) {
        rounds->learned -= example->taken_by == worst;
        example->taken_by = after_removal(example->taken_by, worst);
        example->winner = after_removal(example->winner, worst);
    }
}

/* Learns the waiting examples, and flags the boxes that this made or stretched. */
static void learn(art_rounds *rounds) {
    art_model *model = rounds->model;
    /* With no entropy allowed, the test comes down to the box being of the example's class. */
    const bool pure = rounds->h_max <= 0;
    const art_admission admission = {rounds->base, false, pure, pure ? NULL : passes_entropy_test,
                                     rounds};
    memset(rounds->flags, 0, model->config.max_categories);
    for (size_t i = 0; i < rounds->n; i++) {
        art_example *example = &rounds->examples[i];
        if (example->taken_by != ART_NONE) continue;
        art_search_example(rounds, i);
        uint16_t category = art_present(model, rounds->scratch, example->label, &admission);
        bool is_new = art_tries(model)[category] == 1;
        rounds->flags[category] |= is_new || art_distances(model, rounds->scratch)[category];
        example->taken_by = category;
        rounds->learned++;
    }
}

static void copy_changes(art_rounds *rounds) {
    const art_model *model = rounds->model;
    art_model *changes = rounds->changes;
    changes->count = 0;
    for (uint16_t j = 0; j < model->count; j++) {
        if (!rounds->flags[j]) continue;
        rounds->changed[changes->count] = j;
        art_sizes(changes)[changes->count] = art_sizes(model)[j];
        art_commit(changes, changes->count, art_category(model, j), 0, ART_NONE);
    }
}

/* An example whose winner still stands unchanged can lose it only to one of the changed boxes, so
 * only the others are matched against the whole model. */
static void evaluate(art_rounds *rounds) {
    const art_model *model = rounds->model;
    art_scratch *scratch = rounds->scratch;
    const art_contest contest = art_contest_of(model, scratch);
    uint32_t *distances = art_distances(model, scratch);
    copy_changes(rounds);
    for (size_t i = 0; i < rounds->n; i++) {
        art_example *example = &rounds->examples[i];
        uint16_t old = example->winner, winner;
        bool stands = old != ART_NONE && !rounds->flags[old];
        if (stands && !rounds->changes->count) continue;
        const art_model *rivals = stands ? rounds->changes : model;
        ART_KERNEL(scratch, measure)(rivals, art_example_box(rounds, i), distances);
        if (stands) {
            uint32_t nearest = UINT32_MAX;
            for (size_t j = 0; j < rivals->count; j++) nearest = ART_MIN(nearest, distances[j]);
            if (!art_outranks_or_ties(&contest, nearest, 0, example->distance, contest.sizes[old]))
                continue;
        }
        winner = art_best_of(rivals, scratch, ART_ANY_CLASS).category;
        uint32_t distance = distances[winner];
        if (stands) {
            winner = rounds->changed[winner];
            bool wins = winner < old
                            ? art_outranks_or_ties(&contest, distance, contest.sizes[winner],
                                                   example->distance, contest.sizes[old])
                            : art_outranks(&contest, distance, contest.sizes[winner],
                                           example->distance, contest.sizes[old]);
            if (!wins) continue;
        }
        if (old != ART_NONE) won_by(rounds, old)[example->label]--;
        won_by(rounds, winner)[example->label]++;
        example->winner = winner;
        example->distance = distance;
    }
}

art_verdict art_micro_round(art_rounds *rounds, double h_max, double target, double *level) {
    const art_model *model = rounds->model;
    rounds->h_max = h_max;
    if (rounds->worst != ART_NONE) refine(rounds);
    learn(rounds);
    evaluate(rounds);
    double total = 0, highest = 0;
    rounds->worst = ART_NONE;
    for (uint16_t j = 0; j < model->count; j++) {
        double own = disorder(rounds, won_by(rounds, j), ART_NONE);
        total += own;
        if (own > highest && art_sizes(model)[j]) highest = own, rounds->worst = j;
    }
    *level = rounds->n ? total / (double)rounds->n : 0;
    if (*level <= target) return ART_REACHED;
    bool full = model->count == model->config.max_categories;
    return rounds->worst == ART_NONE || full ? ART_STUCK : ART_GO_ON;
}

void art_finish_micro(art_rounds *rounds) {
    for (uint16_t j = 0; j < rounds->model->count; j++)
        art_label_by(rounds->model, j, won_by(rounds, j));
}
