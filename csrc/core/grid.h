/* The grid turns a sample into cells (grid.c), and learns each input's range (grid_ranges.c). */
#ifndef ART_GRID_H
#define ART_GRID_H

#include "boxes.h"
#include "fixed.h"
#include "number.h"

/* Positions along an axis run from 0 to ART_TOP at either cell width. A learned range keeps a
 * margin at both ends, so that it seldom has to widen; the outermost cell means "beyond". */
#define ART_TOP 32767
#define ART_MARGIN 1028 /* 8 cells of 255 */

typedef struct {
    art_number low, high;
    uint32_t scale;   /* positions a unit, times 2^32; 0 while the range is a single value */
    int16_t exponent; /* the unit is 2^exponent */
    int8_t wild;      /* log2 of how far outside the latest wild value lay */
    uint8_t flags;
} art_axis;

#define ART_AXIS_BYTES 24
ART_FITS(art_axis, ART_AXIS_BYTES);

enum {
    ART_AXIS_SEEN = 1,
    ART_AXIS_GIVEN = 2,    /* set by the user: never changes, and has no margin */
    ART_AXIS_WILD_LOW = 4, /* `wild` is set, and lay on this side */
    ART_AXIS_WILD_HIGH = 8,
    ART_AXIS_WILD_RECENT = 16,
    ART_AXIS_WILD = ART_AXIS_WILD_LOW | ART_AXIS_WILD_HIGH | ART_AXIS_WILD_RECENT,
    ART_AXIS_MARK = 0xE0 /* part of the hash of the value last reviewed */
};

/* What the latest values say of a learned range. Counts are in rows. */
typedef struct {
    uint8_t trust;  /* values within the range, less the wild ones */
    uint8_t mark;   /* the hash of the latest wild value */
    uint8_t spot;   /* the 256th of the axis near which the latest values lay */
    uint8_t huddle; /* how many different ones did; or else how many lay a little outside */
} art_watch;

static ART_HELPER art_axis *art_axes(const art_model *model) {
    return art_at(model, model->axes_at);
}

static inline art_watch *art_watches(const art_model *model) {
    return (art_watch *)(art_axes(model) + model->config.n_inputs);
}

static ART_HELPER uint32_t art_hash_of(art_number value) {
    return art_hash((uint32_t)value ^ (uint32_t)(value >> 32));
}

/* Sets the ends, and the scale that follows from them. */
void art_axis_span(art_axis *axis, art_number low, art_number high);

/* Where a value lies on an axis that has a scale; below 0 or above ART_TOP when it is outside. */
static inline int32_t art_scaled(const art_axis *axis, art_number value) {
    const int64_t far = (int64_t)1 << 36; /* some 8,000 ranges */
    int64_t units = art_units(value, axis->exponent) - art_units(axis->low, axis->exponent);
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

/* The same for any axis. A range of one value has it in the middle. */
int32_t art_position(const art_axis *axis, art_number value);

ART_SHARED uint16_t art_cell_at(int32_t position, bool wide) {
    position = art_clamp(position, 0, ART_TOP);
    return (uint16_t)(wide ? position : (position * 255 + ART_TOP / 2) >> 15);
}

/* Of a value outside the range: ART_AXIS_WILD_LOW or _HIGH, and log2 of how far out it lies. */
static inline uint8_t art_wild_side(const art_axis *axis, art_number value) {
    return value < axis->low ? ART_AXIS_WILD_LOW : ART_AXIS_WILD_HIGH;
}
int8_t art_wildness(const art_axis *axis, art_number value);

/* How far outside its range a value at this position lies, if that should cost confidence. */
uint32_t art_excess(const art_axis *axis, art_number value, int32_t position);

/* Encodes up to n doubles, eight at a time, as far as each is within a settled range. Returns how
 * many that was. */
size_t art_place_avx512(const art_axis *axes, const void *doubles, size_t n, art_box cells);

/* The same for up to 32 rows with no nominal input, into packed boxes. Returns a bit for each row
 * that it finished. */
uint32_t art_place_rows_avx512(const art_model *model, const double *rows, size_t n, void *boxes);

/* Writes the sample's cells, `present`, `excess` and `unsettled` into the scratch. */
art_status art_encode(const art_model *model, art_scratch *scratch, const void *sample,
                      art_type type);

/* Adapts the ranges, and the boxes on them, to a sample that was just encoded; then encodes it
 * again if need be. A `newcomer` is the first of its class. Returns whether any box moved. */
bool art_observe(art_model *model, art_scratch *scratch, const void *sample, art_type type,
                 bool newcomer);

void art_grid_transfer(art_file *file, art_model *model);

#endif
