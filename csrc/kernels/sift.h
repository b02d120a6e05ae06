/* The search of a sketch, over the operations of vector.h. */
#include "sketch.h"

/* The keys of one block of boxes. */
INLINE void sum_keys(const art_sketch *sketch, size_t first, uint32_t *keys) {
    for (size_t at = 0; at < ART_BLOCK; at += UNROLL * LANES) {
        const uint32_t *marks = sketch->marks + first * sketch->words + at;
        words sums[UNROLL] = {{0}};
        for (size_t word = 0; word < sketch->words; word++, marks += ART_BLOCK) {
            const words query = every_at(sketch->query + 4 * word);
            UNROLLED for (size_t v = 0; v < UNROLL; v++) sums[v] =
                add_products(sums[v], query, load(marks + v * LANES));
        }
        UNROLLED for (size_t v = 0; v < UNROLL; v++) store(
            keys + at + v * LANES, load(sketch->offsets + first + at + v * LANES) - 4 * sums[v]);
    }
}

INLINE uint32_t distance_to(const art_sketch *sketch, size_t category, bool marked) {
    typedef int16_t halves __attribute__((vector_size(4 * LANES)));
    const uint32_t *box = sketch->boxes + category * sketch->rows;
    words sum = {0};
    for (size_t at = 0; at < sketch->rows; at += LANES) {
        words sides = gaps(load(box + at), load(sketch->sample + at), true),
              weights = load(sketch->weights + at);
        if (marked) {
            sides = (sides | (words)(((halves)sides != 0) & ((halves)weights < 0))) & 0x7FFF7FFF;
            weights &= 0x7FFF7FFF;
        }
        sum = add_squares(sum, sides, weights, true);
    }
    return lane_sum(sum);
}

INLINE uint32_t highest_key(const art_sketch *sketch, uint32_t distance) {
    const float above = (float)distance * sketch->slope;
    return distance == ANY_KEY || above > 0x1p30f ? ANY_KEY : sketch->base + (uint32_t)above;
}

/* The boxes with the lowest keys go first, and their distances rule out the rest, or most. */
TARGET size_t NAME(sift)(const art_model *model, art_sketch *sketch, art_filter filter,
                         art_shortlist *list) {
    const bool marked = model->config.n_nominal, backward = sketch->backward;
    size_t seen = 0;
    uint32_t keys[CHUNK] ALIGNED;
    uint16_t places[CHUNK];
    art_entry sorted[ART_MAX_NEAREST];
    for (size_t i = 0; i < ART_MAX_NEAREST; i++) sorted[i] = ART_NO_ENTRY;
    sketch->backward = !backward; /* to start on what the cache still has */
    for (size_t first = 0; first < model->count; first += CHUNK) {
        const size_t n = ART_MIN(model->count - first, CHUNK),
                     last = (n - 1) / ART_BLOCK * ART_BLOCK;
        const uint16_t *labels = art_labels(model) + first;
        for (size_t step = 0; step < n; step += ART_BLOCK) {
            const size_t at = backward ? last - step : step;
            if (!filter.only || any_passes(labels + at, ART_MIN(n - at, ART_BLOCK), filter))
                sum_keys(sketch, first + at, keys + at);
        }
        apply_filter(labels, n, filter, keys);
        for (bool done = false; !done;) {
            const uint32_t most = highest_key(sketch, farthest_of(sorted, list->wanted));
            const bool full = sorted[list->wanted - 1] != ART_NO_ENTRY;
            const size_t count = lowest_places(keys, n, full ? ALL : list->wanted, most, places);
            done = full || !count;
            for (size_t i = 0; i < count; i++) {
                const size_t category = first + places[i];
                const uint32_t distance = marked ? distance_to(sketch, category, true)
                                                 : distance_to(sketch, category, false);
                insert(sorted, (art_entry)distance << 16 | category);
                keys[places[i]] = UINT32_MAX;
            }
            seen += count;
        }
    }
    art_list_entries(list, sorted, list->wanted);
    return seen;
}
