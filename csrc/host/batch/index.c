/* Building an index: the boxes are halved again and again along the feature that varies most. */
#include <stdlib.h>
#include <string.h>

#include "../../core/fixed.h"
#include "../../learners/fuzzy.h"
#include "../../learners/stream/stream.h"
#include "index_rows.h"

#define POLLED_BOXES 16 /* these bound the work of choosing a feature */
#define POLLED_FEATURES 32

static uint32_t centre(const art_model *model, art_box box, size_t feature) {
    const art_sides sides = art_get(box, feature);
    return (uint32_t)(art_full(&model->config) + sides.below - sides.above);
}

/* `order` has categories in its low halves. */
static size_t widest_feature(const art_model *model, const art_index *index, const uint32_t *order,
                             size_t n) {
    art_box polled[POLLED_BOXES];
    for (size_t i = 0; i < POLLED_BOXES; i++) {
        polled[i] = art_category(model, (uint16_t)order[i * n / POLLED_BOXES]);
    }
    const size_t step = (model->n_features + POLLED_FEATURES - 1u) / POLLED_FEATURES;
    size_t widest = 0;
    double most = 0;
    for (size_t feature = art_hash(order[0]) % step; feature < model->n_features; feature += step) {
        uint64_t sum = 0, squares = 0;
        for (size_t i = 0; i < POLLED_BOXES; i++) {
            const uint64_t at = centre(model, polled[i], feature);
            sum += at;
            squares += at * at;
        }
        const double weight =
            index->weights ? art_get(art_stream_weights(model), feature).below : 1;
        const double spread =
            (double)(int64_t)(POLLED_BOXES * squares - sum * sum) * weight * weight;
        if (spread > most) most = spread, widest = feature;
    }
    return widest;
}

/* Brings the `wanted` lowest of n different keys to the front. */
static void select_lowest(uint32_t *keys, size_t n, size_t wanted) {
    while (wanted && wanted < n) {
        const uint32_t pivot = keys[art_hash(keys[0] + (uint32_t)n) * (uint64_t)n >> 32];
        size_t low = 0;
        for (size_t i = 0; i < n; i++) {
            const uint32_t key = keys[i];
            keys[i] = keys[low];
            keys[low] = key;
            low += key < pivot;
        }
        if (wanted <= low) {
            n = low;
        } else {
            for (size_t i = low; keys[low] != pivot; i++) {
                if (keys[i] == pivot) keys[i] = keys[low], keys[low] = pivot;
            }
            keys += low + 1, n -= low + 1, wanted -= low + 1;
        }
    }
}

static void sort_into_leaves(const art_model *model, const art_index *index, uint32_t *order,
                             size_t n) {
    if (n <= ART_LEAF) return;
    const size_t feature = widest_feature(model, index, order, n);
    const size_t half = (n + ART_LEAF - 1) / ART_LEAF / 2 * ART_LEAF;
    for (size_t i = 0; i < n; i++) {
        const uint16_t category = (uint16_t)order[i];
        order[i] = centre(model, art_category(model, category), feature) << 16 | category;
    }
    select_lowest(order, n, half);
    sort_into_leaves(model, index, order, half);
    sort_into_leaves(model, index, order + half, n - half);
}

/* A last leaf that is not full repeats its last box. */
static void fill_leaf(const art_model *model, art_index *index, const uint32_t *order,
                      size_t leaf) {
    const size_t first = leaf * ART_LEAF, rows = index->rows;
    art_box boxes[ART_LEAF];
    uint32_t least_size = UINT32_MAX, room = 0;
    for (size_t lane = 0; lane < ART_LEAF; lane++) {
        const uint16_t category = (uint16_t)order[ART_MIN(first + lane, index->count - 1)];
        const uint32_t size = index->weights ? 0 : art_sizes(model)[category];
        boxes[lane] = art_category(model, category);
        index->categories[first + lane] = category;
        index->sizes[first + lane] = size;
        least_size = ART_MIN(least_size, size);
    }
    for (size_t row = 0; row < rows; row++) {
        union {
            uint32_t words[ART_LEAF];
            int16_t wide[2 * ART_LEAF];
            uint8_t narrow[4 * ART_LEAF];
        } cells;
        for (size_t lane = 0; lane < ART_LEAF; lane++) {
            memcpy(&cells.words[lane], boxes[lane].first + row * boxes[lane].stride, 4);
        }
        memcpy(index->words + first * rows + row * ART_LEAF, &cells, sizeof cells);
        _Pragma("GCC unroll 4") for (size_t n = ART_LEAF / 2; n; n /= 2) {
            for (size_t i = 0; index->wide && i < 2 * n; i++) {
                cells.wide[i] = ART_MIN(cells.wide[i], cells.wide[i + 2 * n]);
            }
            for (size_t i = 0; !index->wide && i < 4 * n; i++) {
                cells.narrow[i] = ART_MIN(cells.narrow[i], cells.narrow[i + 4 * n]);
            }
        }
        index->hulls[leaf * rows + row] = cells.words[0];
        room += (uint32_t)(index->wide ? cells.wide[0] + cells.wide[1]
                                       : cells.narrow[0] + cells.narrow[1] + cells.narrow[2] +
                                             cells.narrow[3]);
    }
    index->least_sizes[leaf] = least_size;
    index->hull_sizes[leaf] = index->contest.total - room;
}

bool art_build_index(const art_model *model, const art_scratch *scratch, art_index *index) {
    const size_t leaves = (model->count + ART_LEAF - 1u) / ART_LEAF, slots = leaves * ART_LEAF;
    const size_t rows = art_rows(&model->config, model->n_features);
    const bool squared = art_is(&model->config, ART_STREAM);
    *index = (art_index){.count = model->count,
                         .leaves = leaves,
                         .rows = rows,
                         .memory = malloc(4 * ((slots + leaves) * (rows + 3)) + 64),
                         .wide = art_wide(&model->config),
                         .weights = squared ? art_stream_weights(model).first : NULL};
    if (!index->memory) return false;
    if (!squared) index->contest = art_contest_of(model, scratch);
    index->words = (uint32_t *)(((uintptr_t)index->memory + 63) & ~(uintptr_t)63);
    index->sizes = index->words + slots * rows;
    index->hulls = index->sizes + slots;
    index->hull_sizes = index->hulls + leaves * rows;
    index->least_sizes = index->hull_sizes + leaves;
    uint32_t *order = index->least_sizes + leaves;
    index->categories = (uint16_t *)(order + slots);
    for (uint32_t j = 0; j < model->count; j++) order[j] = j;
    if (leaves > ART_FEW_LEAVES) sort_into_leaves(model, index, order, model->count);
    for (size_t leaf = 0; leaf < leaves; leaf++) fill_leaf(model, index, order, leaf);
    return true;
}

void art_free_index(art_index *index) { free(index->memory); }
