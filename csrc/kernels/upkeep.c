/* Keeping an index's copy of the boxes true. A hull only grows, and new boxes fill new leaves. */
#include "index.h"

#if ART_ON_HOST
#define NO_SLOT UINT32_MAX

void art_fill_leaf(const art_model *model, art_index *index, size_t leaf, size_t row, size_t end) {
    art_box boxes[ART_LEAF];
    for (size_t lane = 0; lane < ART_LEAF; lane++) {
        boxes[lane] = art_category(model, index->categories[leaf * ART_LEAF + lane]);
    }
    for (; row < end; row++) {
        union {
            uint32_t words[ART_LEAF];
            int16_t wide[2 * ART_LEAF];
            uint8_t narrow[4 * ART_LEAF];
        } cells;
        for (size_t lane = 0; lane < ART_LEAF; lane++) {
            __builtin_memcpy(&cells.words[lane], boxes[lane].first + row * boxes[lane].stride, 4);
        }
        __builtin_memcpy(index->words + (leaf * index->rows + row) * ART_LEAF, &cells,
                         sizeof cells);
        _Pragma("GCC unroll 4") for (size_t n = ART_LEAF / 2; n; n /= 2) {
            for (size_t i = 0; index->wide && i < 2 * n; i++) {
                cells.wide[i] = ART_MIN(cells.wide[i], cells.wide[i + 2 * n]);
            }
            for (size_t i = 0; !index->wide && i < 4 * n; i++) {
                cells.narrow[i] = ART_MIN(cells.narrow[i], cells.narrow[i + 4 * n]);
            }
        }
        *art_hull_word(index, leaf, row) = cells.words[0];
    }
}

void art_follow_move(const art_model *model, art_finder *finder, uint16_t category) {
    art_index *index = (art_index *)finder;
    const size_t slot = index->slots[category], leaf = slot / ART_LEAF;
    const art_box box = art_category(model, category);
    uint32_t *copy = index->words + leaf * index->rows * ART_LEAF + slot % ART_LEAF;
    uint32_t *hull = art_hull_word(index, leaf, 0), within = box.wide ? 0x80008000 : 0;
    for (size_t row = 0, n = index->rows; row < n; row++) {
        uint32_t sides;
        __builtin_memcpy(&sides, box.first + row * box.stride, 4);
        copy[row * ART_LEAF] = sides;
        within &= (sides | 0x80008000) - hull[row * ART_LEAF];
    }
    if (within != 0x80008000)
        art_enclose(model, (art_box){(uint8_t *)hull, 4 * ART_LEAF, box.wide}, box);
}

void art_follow_commit(const art_model *model, art_finder *finder, uint16_t category) {
    art_index *index = (art_index *)finder;
    const size_t old = index->slots[category], slot = index->count++;
    if (old != NO_SLOT) {
        index->labels[old] = ART_NONE;
        index->categories[old] = index->categories[old ^ 1];
    }
    index->slots[category] = (uint32_t)slot;
    finder->full = index->count == index->room;
    if (slot % ART_LEAF == 0) {
        for (size_t lane = 0; lane < ART_LEAF; lane++) index->categories[slot + lane] = category;
        art_fill_leaf(model, index, index->leaves++, 0, index->rows);
    }
    index->categories[slot] = category;
    index->labels[slot] = art_labels(model)[category];
    art_follow_move(model, finder, category);
}

void art_follow_remap(const art_model *model, art_finder *finder, uint16_t feature) {
    art_index *index = (art_index *)finder;
    const size_t row = index->wide ? feature : feature / 2u;
    for (size_t leaf = 0; leaf < index->leaves; leaf++)
        art_fill_leaf(model, index, leaf, row, row + 1);
}
#endif
