#include "grid.h"

#include "file.h"
#include "fixed.h"
#include "nominal.h"
#include "stream.h"

#define SPAN_BITS 22      /* a range is between 2^22 and 2^23 units long */
#define WILD_AT_FIRST 256 /* ranges outside at which a value is wild, in a new model */
#define WILD_AT_LAST 2    /* and once the ranges have had time to form */
#define RUINOUS 128       /* ranges outside from which widening leaves too few cells */
#define RUINOUS_NARROW 8  /* the same at 8 bits */
#define WILD_WINDOW 128   /* samples within which a second wild value confirms the first */
#define RUINOUS_ONE_IN 64 /* rows, at which such a widening is allowed */

void art_axis_span(art_axis *axis, art_number low, art_number high) {
    art_amount span = art_minus(high, low);
    uint32_t width = axis->flags & ART_AXIS_GIVEN ? ART_TOP : ART_TOP - 2 * ART_MARGIN;
    int exponent = art_magnitude(span) - SPAN_BITS;
    exponent = ART_MAX(exponent, span.exponent);
    uint32_t units = (uint32_t)(art_units(high, exponent) - art_units(low, exponent));
    axis->low = low;
    axis->high = high;
    axis->exponent = (int16_t)exponent;
    /* A range only a few doubles long takes up part of the axis. */
    axis->scale = units > width ? art_divide(width, 32, units) : units ? UINT32_MAX : 0;
}

int32_t art_position(const art_axis *axis, art_number value) {
    return axis->scale ? art_scaled(axis, value) : ART_TOP / 2;
}

art_status art_set_range(art_model *model, uint16_t input, const void *ends, art_type type) {
    if (!model || !ends || model->samples || input >= model->config.n_inputs) return ART_ERR_ARG;
    if (!art_takes(type)) return ART_ERR_ARG;
    art_number low = art_input(ends, type, 0), high = art_input(ends, type, 1);
    if (art_is(&model->config, ART_CBE) || !art_finite(low) || !art_finite(high) || low > high) {
        return ART_ERR_ARG;
    }
    art_axes(model)[input].flags = ART_AXIS_SEEN | ART_AXIS_GIVEN | ART_AXIS_SURE;
    art_axis_span(&art_axes(model)[input], low, high);
    return ART_OK;
}

static uint16_t cell_at(int32_t position, bool wide) {
    position = ART_MAX(ART_MIN(position, ART_TOP), 0);
    return (uint16_t)(wide ? position : (position * 255 + ART_TOP / 2) >> 15);
}

static uint8_t side_of(const art_axis *axis, art_number value) {
    return value < axis->low ? ART_AXIS_WILD_LOW : ART_AXIS_WILD_HIGH;
}

/* log2 of the distance from the range to a value outside it. */
static int8_t remoteness(const art_axis *axis, art_number value) {
    int magnitude = art_magnitude(art_minus(value, value < axis->low ? axis->low : axis->high));
    return (int8_t)ART_MAX(ART_MIN(magnitude, INT8_MAX), INT8_MIN);
}

uint32_t art_excess(const art_axis *axis, art_number value, int32_t position) {
    if (!axis->scale) {
        /* With no range to measure by, go by the size of the one value seen. */
        if (value == axis->low) return 0;
        if (!axis->low) return ART_TOP;
        int unit = art_finest_unit(axis->low) + 45; /* 2^-15 of that value */
        int bits = art_magnitude(art_minus(value, axis->low)) - unit;
        return bits < 0 ? 0 : (uint32_t)1 << ART_MIN(bits, 30);
    }
    if (position >= 0 && position <= ART_TOP) return 0;
    if (axis->flags & side_of(axis, value)) {
        int apart = remoteness(axis, value) - axis->wild;
        if (apart >= -1 && apart <= 1) return 0; /* the model has been taught such a value */
    }
    return (uint32_t)(position < 0 ? -position : position - ART_TOP);
}

/* One feature for each code, at half height, so that two codes differ by one range in all. */
static void encode_code(const art_model *model, art_scratch *scratch, size_t first, uint16_t slot) {
    art_box cells = art_sample(model, scratch);
    uint16_t full = art_full(&model->config);
    for (size_t i = 0, n = model->config.max_values; i < n; i++) {
        uint16_t cell = i == slot ? full / 2 : 0;
        art_sides sides = {slot == ART_NONE ? full : cell, (uint16_t)(full - cell)};
        art_put(cells, first + i, sides);
    }
}

/* Any input, the slow way. Returns the number of its features. */
static size_t encode_unusual(const art_model *model, art_scratch *scratch, uint16_t input,
                             size_t feature, art_number value) {
    const art_axis *axis = &art_axes(model)[input];
    const uint16_t full = art_full(&model->config), table = art_table_of(model, input);
    const uint16_t slot = table == ART_NONE ? ART_NONE : art_slot_of(model, table, value);
    art_sides sides = {full, full};
    if (table != ART_NONE ? slot == ART_NONE
                          : value == ART_MISSING || !(axis->flags & ART_AXIS_SEEN)) {
        scratch->present--;
        scratch->unsettled |= !ART_PREDICT_ONLY && value != ART_MISSING;
    } else if (table == ART_NONE) {
        int32_t position = art_position(axis, value);
        uint32_t excess = ART_PREDICT_ONLY ? 0 : art_excess(axis, value, position);
        scratch->excess = ART_MAX(scratch->excess, excess);
        bool settled = (axis->flags & ART_AXIS_SURE) == ART_AXIS_SURE &&
                       (axis->scale ? (uint32_t)position <= ART_TOP : value == axis->low);
        scratch->unsettled |= !ART_PREDICT_ONLY && !settled && !(axis->flags & ART_AXIS_GIVEN);
        sides.below = cell_at(position, art_wide(&model->config));
        sides.above = (uint16_t)(full - sides.below);
    }
    if (table != ART_NONE) {
        encode_code(model, scratch, feature, slot);
        return model->config.max_values;
    }
    art_put(art_sample(model, scratch), feature, sides);
    return 1;
}

/* The hot path: encodes inputs from `input` on, up to the first unusual one, and returns that. */
static ART_INLINE size_t encode_usual(const art_model *model, art_scratch *scratch,
                                      const void *sample, art_type type, bool wide, size_t input,
                                      size_t feature) {
    const art_box cells = {art_sample(model, scratch).first, 4, wide};
    const art_axis *axis = art_axes(model) + input;
    if (!ART_FOR_SPEED) return input; /* the other path serves every value */
    for (size_t n = model->config.n_inputs; input < n; input++, axis++, feature++) {
        if ((axis->flags & ART_AXIS_SURE) != ART_AXIS_SURE || !axis->scale) break;
        art_number value = art_input(sample, type, input);
        if (art_size_bits(value) >= ART_INFINITY) break;
        int32_t position = art_scaled(axis, value);
        if ((uint32_t)position > ART_TOP) break;
        uint16_t cell = cell_at(position, wide);
        art_put(cells, feature, (art_sides){cell, (uint16_t)((wide ? ART_TOP : 255) - cell)});
    }
    return input;
}

art_status art_encode(const art_model *model, art_scratch *scratch, const void *sample,
                      art_type type) {
    const bool wide = art_wide(&model->config);
    scratch->present = model->config.n_inputs;
    if (!ART_PREDICT_ONLY) {
        scratch->excess = 0;
        scratch->unsettled = scratch->searched = scratch->decided = scratch->remembered = false;
    }
    for (size_t input = 0, feature = 0;; input++) {
        size_t from = input;
        if (!ART_FOR_SPEED || type != ART_FLOAT64) {
            input = encode_usual(model, scratch, sample, type, wide, from, feature);
#if ART_HAS_X86
        } else if (scratch->kernel == ART_AVX512) {
            art_box cells = art_sample(model, scratch);
            cells.first += feature * (wide ? 4 : 2);
            input += art_place_avx512(art_axes(model) + from, (const uint8_t *)sample + 8 * from,
                                      model->config.n_inputs - from, cells);
#endif
        } else if (wide) {
            input = encode_usual(model, scratch, sample, ART_FLOAT64, true, from, feature);
        } else {
            input = encode_usual(model, scratch, sample, ART_FLOAT64, false, from, feature);
        }
        if (input == model->config.n_inputs) return ART_OK;
        art_number value = art_input(sample, type, input);
        if (art_infinite(value)) return ART_ERR_VALUE;
        feature += input - from;
        feature += encode_unusual(model, scratch, (uint16_t)input, feature, value);
    }
}

/* Gives the axis two new ends and moves the boxes with it. What lay beyond stays beyond. */
static ART_HELPER void remap(art_model *model, art_axis *axis, uint16_t feature, art_number end,
                             art_number other) {
    const art_number old_low = axis->low, old_high = axis->high;
    art_axis_span(axis, ART_MIN(end, other), ART_MAX(end, other));
    const bool wide = art_wide(&model->config);
    const int32_t full = art_full(&model->config), margin = cell_at(ART_MARGIN, wide);
    const int32_t start = art_position(axis, old_low);
    const int32_t length = art_position(axis, old_high) - start;
    if (art_is(&model->config, ART_STREAM)) art_rescale_feature(model, feature, start, length);
    /* New positions an old cell, times 2^30. */
    const int64_t slope =
        (int64_t)length * (int32_t)art_divide(1, 30, (uint32_t)(full - 2 * margin));
    for (uint16_t j = model->count; j--;) {
        art_box box = art_category(model, j);
        art_sides sides = art_get(box, feature);
        int32_t ends[2] = {sides.below, full - sides.above};
        for (uint8_t i = 0; i < 2; i++) {
            if (ends[i] == 0 || ends[i] == full) continue;
            ends[i] = cell_at(
                start + (int32_t)(((ends[i] - margin) * slope + (INT32_C(1) << 29)) >> 30), wide);
        }
        art_put(box, feature, (art_sides){(uint16_t)ends[0], (uint16_t)(full - ends[1])});
    }
}

/* Remembers a wild value. The hash changes with each window, so no two values stay alike in it. */
static void note_wild(const art_model *model, art_axis *axis, art_number value) {
    uint32_t word = (uint32_t)value ^ (uint32_t)(value >> 32);
    uint8_t hash = (uint8_t)art_hash(word + (uint32_t)model->samples / WILD_WINDOW);
    axis->flags &= (uint8_t)~ART_AXIS_WILD;
    axis->flags |=
        (uint8_t)(side_of(axis, value) | ART_AXIS_WILD_RECENT | (hash & ART_AXIS_WILD_MARK));
    axis->wild = remoteness(axis, value);
}

/* Whether a value lies so far outside that it may be a fault, with no other to vouch for it. An
 * error code cannot vouch for itself where making room for it would blur all that was learned. */
static bool is_lone_wild(const art_model *model, art_axis *axis, art_number value,
                         int32_t position) {
    const int32_t outside = position < 0 ? -position : position - ART_TOP;
    const uint8_t turn = (uint8_t)model->samples;
    const bool young = model->samples < 32;
    const int32_t ranges = young ? WILD_AT_FIRST >> turn / 4 : WILD_AT_LAST;
    if (outside <= ranges * ART_TOP) return false;
    const uint8_t flags = axis->flags;
    const int8_t wild = axis->wild;
    note_wild(model, axis, value);
    if (!(flags & ART_AXIS_WILD_RECENT) || axis->wild > wild + 1) return true;
    if (outside <= (art_wide(&model->config) ? RUINOUS : RUINOUS_NARROW) * (int32_t)ART_TOP)
        return false;
    /* Nor can a few garbled rows. The turn shifts, lest classes that alternate always miss it. */
    if (!young && (uint8_t)(turn + turn / RUINOUS_ONE_IN) % RUINOUS_ONE_IN) return true;
    return axis->flags == flags && axis->wild == wild;
}

/* A range that rests on two values may rest on a spike. A third value right beside one end shows
 * the other end to be wild. */
static bool exposes_spike(art_axis *axis, art_number value, int32_t position) {
    bool upper = position > ART_TOP / 2;
    int32_t apart = position - (upper ? ART_TOP - ART_MARGIN : ART_MARGIN);
    uint8_t near_end = upper ? ART_AXIS_HIGH_SURE : ART_AXIS_LOW_SURE;
    bool far_is_sure = axis->flags & (ART_AXIS_SURE ^ near_end);
    axis->flags |= near_end;
    if (value == (upper ? axis->high : axis->low)) return false;
    axis->flags |= ART_AXIS_SURE;
    return !far_is_sure && apart <= ART_TOP / WILD_AT_FIRST && apart >= -ART_TOP / WILD_AT_FIRST;
}

/* Returns whether the boxes moved. */
static bool observe(art_model *model, art_axis *axis, uint16_t feature, art_number value) {
    if (axis->flags & ART_AXIS_GIVEN) return false;
    if (!(axis->flags & ART_AXIS_SEEN)) {
        axis->flags = ART_AXIS_SEEN;
        axis->low = axis->high = value;
        return false;
    }
    const int32_t position = art_position(axis, value);
    bool spike = false;
    if (!axis->scale) {
        if (value == axis->low) {
            axis->flags |= ART_AXIS_SURE;
            return false;
        }
        uint8_t new_end = value < axis->low ? ART_AXIS_LOW_SURE : ART_AXIS_HIGH_SURE;
        axis->flags = (uint8_t)(axis->flags & ~new_end);
    } else if (is_lone_wild(model, axis, value, position)) {
        return false;
    } else {
        spike = exposes_spike(axis, value, position);
        if (!spike && (uint32_t)position <= ART_TOP) return false;
    }
    /* The value replaces the end beside it, or else the spike. */
    const bool keep_low = (position > ART_TOP / 2) != spike;
    const art_number dropped = keep_low ? axis->high : axis->low;
    remap(model, axis, feature, keep_low ? axis->low : axis->high, value);
    if (spike) note_wild(model, axis, dropped);
    return true;
}

bool art_observe(art_model *model, art_scratch *scratch, const void *sample, art_type type) {
    art_axis *axes = art_axes(model);
    bool moved = false;
    const bool expiring = (uint8_t)model->samples % WILD_WINDOW == 0;
    for (size_t input = 0; expiring && input < model->config.n_inputs; input++) {
        axes[input].flags &= (uint8_t)~ART_AXIS_WILD_RECENT;
    }
    if (!scratch->unsettled) return false;
    for (uint16_t input = 0, feature = 0; input < model->config.n_inputs; input++) {
        art_number value = art_input(sample, type, input);
        if (art_table_of(model, input) != ART_NONE) {
            if (value != ART_MISSING) art_admit_code(model, scratch, input, value);
            feature = (uint16_t)(feature + model->config.max_values);
        } else {
            if (value != ART_MISSING) moved |= observe(model, &axes[input], feature, value);
            feature++;
        }
    }
    art_encode(model, scratch, sample, type);
    return moved;
}

void art_grid_transfer(art_file *file, art_model *model) {
    for (uint16_t input = 0; input < model->config.n_inputs; input++) {
        art_axis *axis = &art_axes(model)[input];
        art_file_number(file, &axis->low);
        art_file_number(file, &axis->high);
        art_file_u8(file, &axis->flags);
        art_file_u8(file, (uint8_t *)&axis->wild);
        if (!art_file_check(file, axis->low <= axis->high)) return;
        if (file->reading) art_axis_span(axis, axis->low, axis->high);
    }
}
