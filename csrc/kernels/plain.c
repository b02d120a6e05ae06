#include "kernel.h"

/* Gives up once it reaches `bound`. It walks by pointers: through art_get, a build for size takes
 * three times the instructions. Of a feature's two sides at most one has a gap. */
static inline uint32_t squared_distance(const art_model *model, uint16_t category,
                                        const uint8_t *sample, const uint8_t *weights,
                                        uint32_t bound) {
    const art_box box = art_category(model, category);
    const size_t step = art_is_wide(box) ? 4 : 2;
    const uint8_t *cells = box.first;
    uint32_t distance = 0;
    for (size_t at = 0, end = step * model->n_features; at < end; at += step) {
        uint32_t term;
        if (art_is_wide(box)) {
            const art_sides *own = (const void *)cells, *point = (const void *)(sample + at);
            term = art_over(own->below, point->below) | art_over(own->above, point->above);
            term = art_weigh(term, ((const art_sides *)(const void *)(weights + at))->below, true);
        } else {
            const int below = cells[0] - sample[at], above = cells[1] - sample[at + 1];
            term = art_weigh((unsigned)ART_MAX(ART_MAX(below, above), 0), weights[at], false);
        }
        distance += term * term;
        if (sizeof(int) > 2 && distance >= bound) break; /* an AVR has no flash for this */
        cells += (at + step) % 4 ? step : box.stride + step - 4;
    }
    return distance;
}

void art_nearest_plain(const art_model *model, art_box sample, art_box weights, art_filter filter,
                       art_shortlist *list) {
    list->count = 0;
    for (uint16_t j = 0; j < model->count; j++) {
        if (!art_passes(filter, art_labels(model)[j])) continue;
        const uint32_t bound =
            list->count < list->wanted ? UINT32_MAX : list->distance[list->count - 1];
        art_offer(list, squared_distance(model, j, sample.first, weights.first, bound), j);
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
