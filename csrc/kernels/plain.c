#include "kernel.h"

uint32_t art_weighted_distance(const art_model *model, uint16_t category, art_box sample,
                               art_box weights) {
    art_box box = art_category(model, category);
    uint32_t distance = 0;
    for (size_t feature = 0, n = model->n_features; feature < n; feature++) {
        uint32_t term = art_gap(art_get(box, feature), art_get(sample, feature));
        term = term * art_get(weights, feature).below >> (box.wide ? 15 : 0);
        distance += term * term;
    }
    return distance;
}

void art_nearest_plain(const art_model *model, art_box sample, art_box weights, art_filter filter,
                       art_shortlist *list) {
    list->count = 0;
    for (uint16_t j = 0; j < model->count; j++) {
        if (!art_passes(filter, art_labels(model)[j])) continue;
        art_offer(list, art_weighted_distance(model, j, sample, weights), j);
    }
}

void art_measure_plain(const art_model *model, art_box sample, uint32_t *distances) {
    for (uint16_t j = 0; j < model->count; j++) {
        art_box box = art_category(model, j);
        uint32_t distance = 0;
        for (size_t feature = 0, n = model->n_features; feature < n; feature++) {
            distance += art_gap(art_get(box, feature), art_get(sample, feature));
        }
        distances[j] = distance;
    }
}

uint16_t art_choose_plain(const art_model *model, const art_contest *contest, uint32_t limit,
                          art_filter filter) {
    uint16_t best = ART_NONE;
    for (uint16_t j = 0; j < model->count; j++) {
        if (contest->distances[j] + contest->sizes[j] > limit) continue;
        if (art_passes(filter, art_labels(model)[j])) best = art_better(contest, best, j);
    }
    return best;
}
