/* The grid turns a sample into cells (grid.c), and learns each input's range (ranges.c). */
#ifndef ART_GRID_H
#define ART_GRID_H

#include "boxes.h"
#include "fixed.h"
#include "number.h"

/* Positions along an axis run from 0 to ART_TOP at either cell width. A learned range keeps a
 * margin at both ends, so that it seldom has to widen. */
#define ART_TOP 32767
#define ART_MARGIN 1028  /* 8 cells of 255 */
#define ART_SPAN_BITS 22 /* a range is between 2^22 and 2^23 units long */
#define ART_MAX_BEND 15

typedef struct {
    art_number low, high;
    uint32_t scale;   /* positions a unit, times 2^32; 0 while the range is a single value */
    int16_t exponent; /* the unit is 2^exponent */
    uint8_t bend;     /* octaves at the top of the range that are on a log scale */
    uint8_t flags;
} art_axis;

#define ART_AXIS_BYTES 24
ART_FITS(art_axis, ART_AXIS_BYTES);

enum {
    ART_AXIS_SEEN = 1,
    ART_AXIS_GIVEN = 2,    /* set by the user: never changes, and has no margin */
    ART_AXIS_WILD_LOW = 4, /* the watch's `wild` is set, and lay on this side */
    ART_AXIS_WILD_HIGH = 8,
    /* The rest are for the default learner alone. */
    ART_AXIS_FOLDED = 16,  /* the outer half of each margin is on a log scale, and never clips */
    ART_AXIS_WATCHED = 32, /* its watch must see every value */
    ART_AXIS_WORDS = 64,   /* a cell stands for one code, and any two codes are a range apart */
    ART_AXIS_MOVED = 128   /* the boxes have moved along it, and the learner has yet to follow */
};

/* What the values themselves say of a learned range, beyond what the boxes can. */
typedef struct {
    int8_t wild;        /* log2 of how far outside the latest value that was left out lay */
    int8_t grain;       /* log2 of the smallest step from one value to the next */
    int8_t rises;       /* steps up, or -1 once there has been one down */
    uint8_t unresolved; /* steps in a row that were too small to leave their cell */
    uint8_t label;      /* the low byte of the last value's */
} art_watch;

/* An axis and, except in a small model, a last value and a watch. */
static inline uint32_t art_input_bytes(const art_config *config) {
    return ART_AXIS_BYTES + (art_is_small(config) ? 0 : 8 + (uint32_t)sizeof(art_watch));
}

static ART_HELPER art_axis *art_axes(const art_model *model) {
    return art_at(model, model->axes_at);
}

/* The latest value that each input's watch has seen. */
static inline art_number *art_last_values(const art_model *model) {
    return (art_number *)(art_axes(model) + model->config.n_inputs);
}

static ART_HELPER art_watch *art_watches(const art_model *model) {
    return (art_watch *)(art_last_values(model) + model->config.n_inputs);
}

static inline bool art_has_words(const art_axis *axis) {
    return ART_WITH_NOMINAL && axis->flags & ART_AXIS_WORDS;
}

static inline bool art_is_clock(const art_model *model, size_t input) {
    return !art_is_small(&model->config) && art_watches(model)[input].rises >= ART_RUN;
}

/* ---- From a value to a cell ---- */

/* Leaves a size below 2^(bits + 1) as it is, and gives each octave above that 2^bits steps. */
ART_SHARED uint32_t art_fold(uint32_t size, int bits) {
    const int octaves = art_top_bit(size >> bits | 1);
    return ((uint32_t)octaves << bits) + (size >> octaves);
}

/* A bent range keeps about as many units as a straight one. */
static inline int64_t art_bent(int64_t units, int bend) {
    const uint32_t size = (uint32_t)ART_MIN(art_size_bits(units), UINT32_MAX);
    const int64_t bent = art_fold(size, ART_SPAN_BITS - bend) << bend >> 4;
    return units < 0 ? -bent : bent;
}

/* Sets the ends, and the scale that follows from them and from the bend. */
void art_axis_span(art_axis *axis, art_number low, art_number high);

/* Where a value, in the units of an axis that has a scale, lies on it; below 0 or above ART_TOP
 * when it is outside. */
static ART_INLINE int32_t art_scaled(const art_axis *axis, int64_t units) {
    const int64_t far = (int64_t)1 << 36; /* some 8,000 ranges */
    units -= art_units(axis->low, axis->exponent);
    if (axis->bend) units = art_bent(units, axis->bend);
    if (!ART_FOR_SPEED) {
        int64_t limit = axis->scale >> 26 ? far >> 8 : far;
        if (art_size_bits(units) > (uint64_t)limit) units = units < 0 ? -limit : limit;
    } else if (units < -far || units > far || axis->scale >> 26) {
        int64_t limit = axis->scale >> 26 ? far >> 8 : far;
        units = ART_MAX(ART_MIN(units, limit), -limit);
    }
    int32_t position = (int32_t)((units * axis->scale + ((int64_t)1 << 31)) >> 32);
    return axis->flags & ART_AXIS_GIVEN ? position : position + ART_MARGIN;
}

/* The same for a value and any axis. A range of one value has it in the middle. */
int32_t art_position(const art_axis *axis, art_number value);

/* Up to here from either end, a folded axis is on a log scale. */
#define ART_FOLD (ART_MARGIN / 2)
#define ART_FOLD_BITS 4

static inline bool art_is_folded(uint16_t position) {
    return (uint16_t)(position - ART_FOLD) > ART_TOP - 2 * ART_FOLD;
}

/* Any position, brought onto the axis. */
uint16_t art_confine(const art_axis *axis, int32_t position);

ART_SHARED uint16_t art_cell_at(uint16_t position, bool wide) {
    return wide ? position : (uint16_t)(((uint32_t)position * 255 + ART_TOP / 2) >> 15);
}

/* How far outside its range a value at this position lies, if the cells cannot show it. */
uint32_t art_excess(const art_axis *axis, art_number value, int32_t position);

/* Encodes up to n doubles, four at a time, as far as each is well within a settled
 * range. Returns how many that was. It may spoil the cells of the next three. */
size_t art_place_avx2(const art_axis *axes, const void *doubles, size_t n, art_box cells);

/* The same for up to 32 rows with no nominal input, into packed boxes. Returns a bit for each row
 * that it finished. */
uint32_t art_place_rows_avx2(const art_model *model, const double *rows, size_t n, void *boxes);

/* Writes the sample's cells, `present`, `excess` and `unsettled` into the scratch. */
art_status art_encode(const art_model *model, art_scratch *scratch, const void *sample,
                      art_type type);

/* Of a value outside the range: ART_AXIS_WILD_LOW or _HIGH, and log2 of how far out it lies. */
static inline uint8_t art_wild_side(const art_axis *axis, art_number value) {
    return value < axis->low ? ART_AXIS_WILD_LOW : ART_AXIS_WILD_HIGH;
}
int8_t art_log_step(art_number value, art_number other);
static inline int8_t art_wildness(const art_axis *axis, art_number value) {
    return art_log_step(value, value < axis->low ? axis->low : axis->high);
}

/* ---- And back ---- */

static ART_HELPER uint16_t art_cell_position(uint16_t cell, bool wide) {
    return wide ? cell : (uint16_t)(cell * 257u / 2);
}

/* The position that art_confine brought here. */
int32_t art_unconfine(const art_axis *axis, uint16_t position);

/* The value at a position on the axis. */
art_number art_value_at(const art_axis *axis, uint16_t position);

void art_grid_transfer(art_file *file, art_model *model);

/* ---- ranges.c ---- */

/* Bytes of the workspace that art_observe may overwrite. */
#define ART_SURVEY_BYTES 256

/* True for each of the first few samples, and then so seldom that the model has grown by a
 * fraction in between. What is worked out from all the boxes is renewed at these times. */
bool art_survey_is_due(const art_model *model);

/* For a learner that keeps positions beside its boxes: an axis is about to change. */
typedef void art_follower(art_model *model, uint16_t feature, const art_axis *from,
                          const art_axis *to);

/* Adapts the ranges, and the boxes on them, to a sample that was just encoded; then encodes it
 * again if need be. Returns whether any box moved. `follow` may be NULL. */
bool art_observe(art_model *model, art_scratch *scratch, const void *sample, art_type type,
                 uint16_t label, art_follower *follow);

#endif
