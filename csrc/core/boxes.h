/* The categories of a box learner: their cells and their records. */
#ifndef ART_BOXES_H
#define ART_BOXES_H

#include "model.h"

/* Categories are stored side by side in blocks, one a vector lane: a block's first row holds the
 * first word of each of its boxes. The last block is only as wide as the capacity leaves it. */
#define ART_BLOCK 64

/* One feature of a box in complement code: the room below it and the room above it. A sample is
 * a box of no size, and its missing features have full room on both sides. */
typedef struct {
    uint16_t below, above;
} art_sides;

/* Both sides as one word, which is how a vector lane takes them. */
#define ART_IN_WORDS (ART_ON_HOST && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
#if ART_IN_WORDS
typedef uint32_t __attribute__((aligned(2), may_alias)) art_word;
#endif

typedef struct {
    uint8_t *first;
    uint16_t stride; /* bytes from one row to the next */
    bool wide;
} art_box;

/* The cell at the top of a range. */
static inline uint16_t art_full(const art_config *config) { return art_wide(config) ? 32767 : 255; }

ART_SHARED art_box art_category(const art_model *model, uint16_t category) {
    size_t lane = category % ART_BLOCK, start = category - lane;
    size_t width = ART_MIN(model->config.max_categories - start, ART_BLOCK);
    size_t word = start * art_rows(&model->config, model->n_features) + lane;
    return (art_box){.first = art_at(model, (uint32_t)(ART_HEADER_BYTES + 4 * word)),
                     .stride = (uint16_t)(4 * width),
                     .wide = art_wide(&model->config)};
}

/* A box whose rows follow each other. */
static inline art_box art_packed_box(const art_model *model, const void *words) {
    return (art_box){.first = art_at(words, 0), .stride = 4, .wide = art_wide(&model->config)};
}

static inline art_box art_sample(const art_model *model, const art_scratch *scratch) {
    return art_packed_box(model, art_at(scratch, ART_SCRATCH_HEADER_BYTES));
}

/* A constant when the build has one width. */
static inline bool art_is_wide(art_box box) {
    return ART_BITS == 16 || (ART_BITS & 16 && box.wide);
}

static ART_HELPER uint8_t *art_narrow_cells(art_box box, size_t feature) {
    return box.first + 2 * feature + feature / 2 * (box.stride - 4u);
}

ART_SHARED art_sides art_get(art_box box, size_t feature) {
    if (art_is_wide(box)) {
        const art_sides *sides = (const void *)(box.first + feature * box.stride);
#if ART_IN_WORDS
        const uint32_t word = *(const art_word *)sides;
        return (art_sides){(uint16_t)word, (uint16_t)(word >> 16)};
#endif
        if (ART_FOR_SPEED) return *sides;
        return (art_sides){sides->below, sides->above}; /* a copy would call memcpy on an M0 */
    }
    const uint8_t *cells = art_narrow_cells(box, feature);
    return (art_sides){cells[0], cells[1]};
}

static inline void art_put(art_box box, size_t feature, art_sides sides) {
    if (art_is_wide(box)) {
#if ART_IN_WORDS
        *(art_word *)(box.first + feature * box.stride) = sides.below | (uint32_t)sides.above << 16;
#else
        *(art_sides *)(void *)(box.first + feature * box.stride) = sides;
#endif
    } else {
        uint8_t *cells = art_narrow_cells(box, feature);
        cells[0] = (uint8_t)sides.below;
        cells[1] = (uint8_t)sides.above;
    }
}

static inline art_sides art_point_sides(uint16_t cell, uint16_t full) {
    return (art_sides){cell, (uint16_t)(full - cell)};
}

static inline bool art_is_missing(art_sides sample, uint16_t full) {
    return sample.below + sample.above > full;
}

static ART_HELPER uint16_t art_over(uint16_t a, uint16_t b) {
    return a > b ? (uint16_t)(a - b) : 0;
}

/* The distance from a sample to a box along one feature. */
static inline uint16_t art_gap(art_sides box, art_sides sample) {
    return art_over(box.below, sample.below) | art_over(box.above, sample.above);
}

/* Each category's class, the samples it answered for while learning, and how many were its own. */
#define ART_RECORD_BYTES 6
static inline uint16_t *art_labels(const art_model *model) {
    return art_at(model, model->records_at);
}
static inline uint16_t *art_tries(const art_model *model) {
    return art_labels(model) + model->config.max_categories;
}
static inline uint16_t *art_hits(const art_model *model) {
    return art_tries(model) + model->config.max_categories;
}

/* The sum of a box's side lengths. */
uint32_t art_box_size(const art_model *model, uint16_t category);

/* Stretches a box just enough to hold another. */
void art_enclose(const art_model *model, art_box box, art_box other);

/* Makes a category, old or the next unused one, a point at the sample, with one hit in one try.
 * Missing features come from the category `donor`; with ART_NONE they span their range, or in
 * the default learner lie at its middle. */
void art_commit(art_model *model, uint16_t category, art_box sample, uint16_t label,
                uint16_t donor);

/* Copies a category's cells and record over another's. */
void art_move_category(art_model *model, uint16_t to, uint16_t from);

uint16_t art_class_size(const art_model *model, uint16_t label);
bool art_has_class(const art_model *model, uint16_t label);

void art_boxes_transfer(art_file *file, art_model *model);

#endif
