/* Distributed prediction, as in Default ARTMAP (Carpenter, 2003): every box has a say. */
#include "../core/fixed.h"
#include "fuzzy.h"
#include "learner.h"

#define FINENESS 8 /* bits that a cost has below one cell */

/* The workspace goes on with a score for each class. */
static uint32_t *scores_of(const art_model *model, const art_scratch *scratch) {
    return art_distances(model, scratch) + model->config.max_categories + ART_MAX_LANES;
}

/* distance + alpha * size, which is M less the choice by difference. */
static uint64_t cost_of(const art_model *model, const art_scratch *scratch, uint16_t category) {
    return ((uint64_t)art_distances(model, scratch)[category] << FINENESS) +
           ((uint64_t)art_sizes(model)[category] * model->config.alpha >> (24 - FINENESS));
}

void art_distribute(const art_model *model, art_scratch *scratch) {
    uint32_t *scores = scores_of(model, scratch);
    uint64_t lowest = UINT64_MAX;
    uint64_t total = (uint64_t)model->n_features * art_full(&model->config);
    uint64_t ceiling = total * (ART_ONE - ART_MIN(model->config.alpha, ART_ONE)) >> (24 - FINENESS);
    for (uint16_t label = 0; label < model->label_limit; label++) scores[label] = 0;
    for (uint16_t j = 0; j < model->count; j++)
        lowest = ART_MIN(lowest, cost_of(model, scratch, j));
    for (uint16_t j = 0; j < model->count; j++) {
        uint64_t cost = cost_of(model, scratch, j);
        if (cost >= ceiling && cost != lowest) continue;
        uint16_t ratio = (uint16_t)(cost ? lowest * ART_CERTAIN / cost : ART_CERTAIN), say = ratio;
        for (uint8_t power = 1; power < model->config.power; power++) say = art_times(say, ratio);
        scores[art_labels(model)[j]] += say;
    }
    uint16_t winner = 0;
    for (uint16_t label = 1; label < model->label_limit; label++) {
        if (scores[label] > scores[winner]) winner = label;
    }
    scratch->answer = art_best_of(model, scratch, (art_filter){&winner, 1, true});
}

uint8_t art_rank_distributed(const art_model *model, art_scratch *scratch, art_vote *ranking,
                             uint8_t n, const art_vote *by_box, uint8_t boxes) {
    const uint32_t *scores = scores_of(model, scratch);
    uint32_t against = 0;
    for (uint16_t label = 0; label < model->label_limit; label++) {
        if (label != scratch->answer.label) against = ART_MAX(against, scores[label]);
    }
    ranking[0] = scratch->answer;
    /* Every far box adds a little to each class, so only the lead over the next one tells. */
    ranking[0].probability = art_times(art_contrast(against, scores[ranking[0].label]),
                                       art_familiarity(model, scratch, ranking[0].category));
    return art_add_unranked(ranking, art_rank_scores(model, scores, ranking, n), by_box, boxes);
}
