/* PROBART (Marriott and Harrison, 1995). */
#include "probart.h"

#include "../core/file.h"
#include "../core/fixed.h"
#include "learner.h"

#define MAX_COUNT (UINT32_C(1) << 30) /* a category's counts are halved when they sum to this */

bool art_probart_valid(const art_config *config) {
    return config->max_classes && !config->power && art_fuzzy_valid(config);
}

art_needs art_probart_needs(const art_config *config, uint16_t n_features) {
    art_needs needs = art_fuzzy_needs(config, n_features);
    needs.state += 8 + 4 * (uint64_t)config->max_categories * (1 + (uint32_t)config->max_classes);
    return needs;
}

static uint32_t sum_of(const art_model *model, const uint32_t *counts) {
    uint32_t sum = 0;
    for (size_t label = 0, n = model->label_limit; label < n; label++) sum += counts[label];
    return sum;
}

void art_label_by(art_model *model, uint16_t category, const uint32_t *counts) {
    uint16_t best = 0;
    for (uint16_t label = 1; label < model->label_limit; label++) {
        if (counts[label] > counts[best]) best = label;
    }
    uint32_t hits = counts[best], tries = sum_of(model, counts);
    if (!tries) return;
    while (tries > UINT16_MAX) tries /= 2, hits /= 2;
    art_labels(model)[category] = best;
    art_hits(model)[category] = (uint16_t)hits;
    art_tries(model)[category] = (uint16_t)tries;
}

static uint16_t admitting(const art_model *model, art_scratch *scratch, uint16_t label,
                          const art_admission *admission, uint16_t top) {
    const art_contest contest = art_contest_of(model, scratch);
    const art_filter filter = {&label, admission->own_class, admission->own_class};
    const uint32_t *limits = art_limits(model);
    uint32_t *distances = art_distances(model, scratch);
    for (bool sifted = false;; sifted = true) {
        if (top == ART_NONE) return top;
        if (distances[top] + contest.sizes[top] <= limits[top] &&
            art_passes(filter, art_labels(model)[top]) &&
            (!admission->accepts || admission->accepts(admission->context, top, label))) {
            return top;
        }
        for (size_t j = 0, n = sifted ? 0 : model->count; j < n; j++) {
            distances[j] =
                distances[j] + contest.sizes[j] > limits[j] ? ART_EXCLUDED : distances[j];
        }
        distances[top] = ART_EXCLUDED;
        top = ART_KERNEL(scratch, choose)(model, &contest, ART_NO_LIMIT, filter);
    }
}

uint16_t art_present(art_model *model, art_scratch *scratch, uint16_t label,
                     const art_admission *admission) {
    uint16_t top = art_best_of(model, scratch, ART_ANY_CLASS).category;
    uint16_t category = admitting(model, scratch, label, admission, top);
    if (category != ART_NONE) {
        art_resonate(model, scratch, category);
    } else {
        uint32_t limit =
            admission->inherit && top != ART_NONE ? art_limits(model)[top] : admission->limit;
        /* A new box fills its gaps from its nearest kin, whom the vigilance has just ruled out. */
        if (scratch->present < model->config.n_inputs) art_fuzzy_search(model, scratch);
        category = art_recruit(model, scratch, label);
        art_limits(model)[category] = limit;
        art_clear(art_counts(model, category), 0, 4 * (uint32_t)model->config.max_classes);
    }
    if (label >= model->label_limit) model->label_limit = (uint16_t)(label + 1);
    uint32_t *counts = art_counts(model, category);
    if (sum_of(model, counts) >= MAX_COUNT) {
        for (uint16_t k = 0; k < model->label_limit; k++) counts[k] /= 2;
    }
    counts[label]++;
    art_label_by(model, category, counts);
    return category;
}

void art_probart_learn(art_model *model, art_scratch *scratch, uint16_t label) {
    art_admission admission = {.limit = art_size_limit(model, model->config.vigilance)};
    art_present(model, scratch, label, &admission);
}

/* The classes counted in the winning box come first, and then others by their best box. */
uint8_t art_probart_rank(const art_model *model, art_scratch *scratch, art_vote *ranking,
                         uint8_t n) {
    art_vote by_box[ART_MAX_RANKS];
    uint8_t boxes = art_fuzzy_rank(model, scratch, by_box, n);
    ranking[0] = by_box[0];
    uint8_t count = art_rank_scores(model, art_counts(model, ranking[0].category), ranking, n);
    for (uint8_t i = 1; i < count; i++) ranking[i].category = ranking[0].category;
    return art_add_unranked(ranking, count, by_box, boxes);
}

void art_probart_forget(art_model *model, uint16_t label) {
    for (uint16_t j = 0; j < model->count && label < model->label_limit; j++) {
        art_counts(model, j)[label] = 0;
        art_label_by(model, j, art_counts(model, j));
    }
}

void art_probart_move(art_model *model, uint16_t to, uint16_t from) {
    art_fuzzy_move(model, to, from);
    art_limits(model)[to] = art_limits(model)[from];
    art_copy(art_counts(model, to), art_counts(model, from), 4 * (size_t)model->config.max_classes);
}

void art_probart_transfer(art_file *file, art_model *model) {
    art_fuzzy_transfer(file, model);
    for (uint16_t j = 0; j < model->count && file->status == ART_OK; j++) {
        uint32_t *counts = art_counts(model, j), room = MAX_COUNT;
        if (file->reading) art_limits(model)[j] = art_size_limit(model, model->config.vigilance);
        for (uint16_t label = 0; label < model->label_limit; label++) {
            art_file_u32(file, &counts[label]);
            if (art_file_check(file, counts[label] <= room)) room -= counts[label];
        }
    }
}
