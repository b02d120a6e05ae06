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

/* Makes `hull` the least box that holds every flagged one. Returns the size of the smallest. */
static uint32_t enclose_changes(const art_rounds *rounds, art_box hull) {
    const art_model *model = rounds->model;
    uint32_t smallest = ART_EXCLUDED;
    memset(hull.first, 0xFF, rounds->bytes);
    for (uint16_t j = 0; j < model->count; j++) {
        if (!rounds->flags[j]) continue;
        art_enclose(model, hull, art_category(model, j));
        smallest = ART_MIN(smallest, art_sizes(model)[j]);
    }
    return smallest;
}

static inline uint32_t packed_distance(art_box box, art_box sample, size_t bytes) {
    const uint16_t *own = (const void *)box.first, *point = (const void *)sample.first;
    uint32_t distance = 0;
    for (size_t i = 0; box.wide && i < bytes / 2; i++) distance += art_over(own[i], point[i]);
    for (size_t i = 0; !box.wide && i < bytes; i++)
        distance += art_over(box.first[i], sample.first[i]);
    return distance;
}

/* An example whose winner still stands unchanged can lose it only to one of the changed boxes, and
 * to none of them if their hull is too far. */
static void evaluate(art_rounds *rounds) {
    const art_model *model = rounds->model;
    const art_contest contest = art_contest_of(model, rounds->scratch);
    const art_box hull = art_example_box(rounds, rounds->n);
    const uint32_t smallest = enclose_changes(rounds, hull);
    for (size_t i = 0; i < rounds->n; i++) {
        art_example *example = &rounds->examples[i];
        const uint16_t old = example->winner;
        if (old != ART_NONE && !rounds->flags[old]) {
            if (smallest == ART_EXCLUDED) continue;
            const uint32_t nearest =
                packed_distance(hull, art_example_box(rounds, i), rounds->bytes);
            if (art_outranks(&contest, example->distance, contest.sizes[old], nearest, smallest))
                continue;
        }
        art_search_example(rounds, i);
        example->winner = art_best_of(model, rounds->scratch, ART_ANY_CLASS).category;
        example->distance = contest.distances[example->winner];
        if (old != ART_NONE) won_by(rounds, old)[example->label]--;
        won_by(rounds, example->winner)[example->label]++;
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
