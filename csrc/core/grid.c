#include "grid.h"

#include "../kernels/kernel.h"
#include "file.h"
#include "fixed.h"
#include "nominal.h"

#define SPAN_BITS 22 /* a range is between 2^22 and 2^23 units long */
#define PATTERN_PARTS                                                                              \
    10 /* of a range: the height of a pattern, which rules must not take for a code */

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
    if (!art_has_boxes(&model->config) || !art_finite(low) || !art_finite(high) || low > high) {
        return ART_ERR_ARG;
    }
    art_axes(model)[input].flags = ART_AXIS_SEEN | ART_AXIS_GIVEN;
    art_axis_span(&art_axes(model)[input], low, high);
    return ART_OK;
}

int8_t art_wildness(const art_axis *axis, art_number value) {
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
    if (axis->flags & art_wild_side(axis, value)) {
        int apart = art_wildness(axis, value) - axis->wild;
        if (apart >= -1 && apart <= 1) return 0; /* the model has been taught such a value */
    }
    return (uint32_t)(position < 0 ? -position : position - ART_TOP);
}

/* A code in the table has a feature to itself, at half height, so that two codes differ by one
 * range in all. One that found no room is a low pattern over all the features, from its hash. */
static void encode_code(const art_model *model, art_scratch *scratch, uint16_t table, size_t first,
                        art_number code) {
    const uint16_t full = art_full(&model->config), n = model->config.max_values;
    const uint16_t slot = art_slot_of(model, table, code);
    const bool room = art_code_counts(model)[table] < n;
    const bool missing = slot == ART_NONE && (room || code == ART_MISSING);
    uint32_t pattern = slot == ART_NONE && !missing ? art_hash_of(code) : 0;
    if (missing) {
        scratch->present--;
        scratch->unsettled |= !ART_PREDICT_ONLY && code != ART_MISSING;
    }
    for (uint16_t i = 0; i < n; i++, pattern >>= 1) {
        uint16_t cell = i == slot ? full / 2 : pattern & 1 ? full / PATTERN_PARTS : 0;
        art_sides sides = {missing ? full : cell, (uint16_t)(full - cell)};
        art_put(art_sample(model, scratch), first + i, sides);
    }
}

/* Any input, the slow way. Returns the number of its features. */
static size_t encode_unusual(const art_model *model, art_scratch *scratch, uint16_t input,
                             size_t feature, art_number value) {
    const art_axis *axis = &art_axes(model)[input];
    const uint16_t full = art_full(&model->config), table = art_table_of(model, input);
    if (table != ART_NONE) {
        encode_code(model, scratch, table, feature, value);
        return model->config.max_values;
    }
    art_sides sides = {full, full};
    if (value == ART_MISSING || !(axis->flags & ART_AXIS_SEEN)) {
        scratch->present--;
        scratch->unsettled |= !ART_PREDICT_ONLY && value != ART_MISSING;
    } else {
        int32_t position = art_position(axis, value);
        uint32_t excess = ART_PREDICT_ONLY ? 0 : art_excess(axis, value, position);
        scratch->excess = ART_MAX(scratch->excess, excess);
        bool settled = axis->scale ? (uint32_t)position <= ART_TOP : value == axis->low;
        scratch->unsettled |= !ART_PREDICT_ONLY && !settled && !(axis->flags & ART_AXIS_GIVEN);
        sides.below = art_cell_at(position, art_wide(&model->config));
        sides.above = (uint16_t)(full - sides.below);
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
        if (!axis->scale) break;
        art_number value = art_input(sample, type, input);
        if (art_size_bits(value) >= ART_INFINITY) break;
        int32_t position = art_scaled(axis, value);
        if ((uint32_t)position > ART_TOP) break;
        uint16_t cell = art_cell_at(position, wide);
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
    art_file_bytes(file, art_watches(model), model->config.n_inputs * sizeof(art_watch));
}
