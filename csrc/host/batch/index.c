/* Building an index: the boxes are halved again and again along the feature that varies most. */
#include <stdlib.h>
#include <string.h>

#include "../../core/fixed.h"
#include "../../learners/fuzzy.h"
#include "../../learners/stream/stream.h"
#include "index_rows.h"

#if ART_ON_HOST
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
        const bool words = index->weights && art_has_words(&art_axes(model)[feature]);
        for (size_t i = 0; i < POLLED_BOXES; i++) {
            uint64_t at = centre(model, polled[i], feature);
            if (words)
                at = at == centre(model, polled[0], feature) ? 0 : 2u * art_full(&model->config);
            sum += at;
            squares += at * at;
        }
        const double weight = index->weights ? art_get(art_stream_weights(model), feature).below &
                                                   (art_words_mark(index->wide) - 1)
                                             : 1;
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

static bool has_two_classes(const art_model *model, const uint32_t *order, size_t n) {
    const uint16_t *labels = art_labels(model);
    size_t same = 1;
    while (same < n && labels[(uint16_t)order[same]] == labels[(uint16_t)order[0]]) same++;
    return same < n;
}

/* Among many features, a box's class says more of where it lies than any one of them. */
static void sort_into_leaves(const art_model *model, const art_index *index, uint32_t *order,
                             size_t n) {
    if (n <= ART_LEAF) return;
    const bool by_class = model->n_features > POLLED_FEATURES && has_two_classes(model, order, n);
    const size_t feature = by_class ? 0 : widest_feature(model, index, order, n);
    const size_t half = (n + ART_LEAF - 1) / ART_LEAF / 2 * ART_LEAF;
    for (size_t i = 0; i < n; i++) {
        const uint16_t category = (uint16_t)order[i];
        const uint32_t key = by_class ? art_labels(model)[category]
                                      : centre(model, art_category(model, category), feature);
        order[i] = key << 16 | category;
    }
    select_lowest(order, n, half);
    sort_into_leaves(model, index, order, half);
    sort_into_leaves(model, index, order + half, n - half);
}

/* A last leaf that is not full repeats its last box. */
static void fill_leaf(const art_model *model, art_index *index, const uint32_t *order,
                      size_t leaf) {
    for (size_t slot = leaf * ART_LEAF; slot < (leaf + 1) * ART_LEAF; slot++) {
        const uint16_t category = index->categories[slot] =
            (uint16_t)order[ART_MIN(slot, index->count - 1)];
        if (slot >= index->count) continue;
        index->labels[slot] = art_labels(model)[category];
        index->slots[category] = (uint32_t)slot;
    }
    art_fill_leaf(model, index, leaf, 0, index->rows);
}

/* What a sweep needs besides. */
static void size_up_leaf(const art_model *model, art_index *index, size_t leaf) {
    uint32_t least_size = UINT32_MAX, room = 0;
    for (size_t slot = leaf * ART_LEAF; slot < (leaf + 1) * ART_LEAF; slot++) {
        index->sizes[slot] = art_sizes(model)[index->categories[slot]];
        least_size = ART_MIN(least_size, index->sizes[slot]);
    }
    for (size_t row = 0; row < index->rows; row++) {
        const uint32_t word = index->hulls[leaf * index->rows + row] =
            *art_hull_word(index, leaf, row);
        const uint32_t halves = index->wide ? word : (word & 0x00FF00FF) + (word >> 8 & 0x00FF00FF);
        room += (halves & 0xFFFF) + (halves >> 16);
    }
    index->least_sizes[leaf] = least_size;
    index->hull_sizes[leaf] = index->contest.total - room;
}

static size_t in_leaves(size_t boxes) { return (boxes + ART_LEAF - 1) / ART_LEAF; }

#define art_search_plain ((art_searcher *)NULL)
#define art_search_dsp art_search_plain

art_index *art_build_index(const art_model *model, const art_scratch *scratch, size_t spare) {
    const size_t leaves = ART_MIN(in_leaves(model->count + spare), ART_MAX_LEAVES),
                 slots = leaves * ART_LEAF;
    const size_t rows = art_rows(&model->config, model->n_features),
                 hulls = in_leaves(leaves) * ART_LEAF;
    const size_t categories = ART_MIN(slots, model->config.max_categories);
    const bool squared = art_is(&model->config, ART_STREAM);
    art_index *index = malloc(sizeof *index + 4 * ((slots + 2 * hulls) * (rows + 4)) + 64);
    if (!index) return NULL;
    *index = (art_index){.finder = {.search = ART_KERNEL(scratch, search),
                                    .move = art_follow_move,
                                    .commit = art_follow_commit,
                                    .remap = art_follow_remap,
                                    .full = model->count == slots},
                         .count = model->count,
                         .room = slots,
                         .leaves = in_leaves(model->count),
                         .rows = rows,
                         .wide = art_wide(&model->config),
                         .weights = squared ? art_stream_weights(model).first : NULL};
    if (!squared) index->contest = art_contest_of(model, scratch);
    index->words = (uint32_t *)(((uintptr_t)(index + 1) + 63) & ~(uintptr_t)63);
    index->hull_words = memset(index->words + slots * rows, 0, 4 * hulls * rows);
    index->sizes = index->hull_words + hulls * rows;
    index->hulls = index->sizes + slots;
    index->hull_sizes = index->hulls + leaves * rows;
    index->least_sizes = index->hull_sizes + leaves;
    index->slots = memset(index->least_sizes + leaves, 0xFF, 4 * categories);
    uint32_t *order = index->slots + categories;
    index->categories = (uint16_t *)(order + slots);
    index->labels = memset(index->categories + slots, 0xFF, 2 * slots);
    for (uint32_t j = 0; j < model->count; j++) order[j] = j;
    if (index->leaves > ART_FEW_LEAVES) sort_into_leaves(model, index, order, model->count);
    for (size_t leaf = 0; leaf < index->leaves; leaf++) {
        fill_leaf(model, index, order, leaf);
        if (!squared) size_up_leaf(model, index, leaf);
    }
    return index;
}
#endif
