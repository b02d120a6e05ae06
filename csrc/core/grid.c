#include "grid.h"

#include "../kernels/kernel.h"
#include "file.h"
#include "nominal.h"

/* Parts of a range: the height of a pattern, which rules must not take for a code. */
#define PATTERN_PARTS 10

void art_axis_span(art_axis *axis, art_number low, art_number high) {
    art_amount span = art_minus(high, low);
    uint32_t width = axis->flags & ART_AXIS_GIVEN ? ART_TOP : ART_TOP - 2 * ART_MARGIN;
    int exponent = art_magnitude(span) - ART_SPAN_BITS;
    if (exponent < span.exponent) exponent = span.exponent, axis->bend = 0;
    uint32_t units = (uint32_t)(art_units(high, exponent) - art_units(low, exponent));
    if (axis->bend) units = (uint32_t)art_bent(units, axis->bend);
    axis->low = low;
    axis->high = high;
    axis->exponent = (int16_t)exponent;
    /* A range only a few doubles long takes up part of the axis. */
    axis->scale = units > width ? art_divide(width, 32, units) : units ? UINT32_MAX : 0;
}

int32_t art_position(const art_axis *axis, art_number value) {
    return axis->scale ? art_scaled(axis, art_units(value, axis->exponent)) : ART_TOP / 2;
}

uint16_t art_confine(const art_axis *axis, int32_t position) {
    const bool high = position > ART_TOP / 2;
    int32_t inset = high ? ART_TOP - position : position;
    if (inset < ART_FOLD && axis->flags & ART_AXIS_FOLDED) {
        inset = ART_FOLD - (int32_t)art_fold((uint32_t)(ART_FOLD - inset), ART_FOLD_BITS);
    }
    inset = ART_MAX(inset, 0);
    return (uint16_t)(high ? ART_TOP - inset : inset);
}

/* The middle of the sizes that art_fold gives this for, up to 2^27. */
static ART_HELPER uint32_t unfold(uint32_t folded, int bits) {
    const int octaves = (int)ART_MIN(ART_MAX(folded >> bits, 1) - 1, 26u - (unsigned)bits);
    const uint32_t size = ART_MIN(folded - ((uint32_t)octaves << bits), (uint32_t)2 << bits);
    return (2 * size + 1) << octaves >> 1;
}

int32_t art_unconfine(const art_axis *axis, uint16_t position) {
    const bool high = position > ART_TOP / 2;
    int32_t inset = high ? ART_TOP - position : position;
    if (inset < ART_FOLD && axis->flags & ART_AXIS_FOLDED) {
        inset = ART_FOLD - (int32_t)unfold((uint32_t)(ART_FOLD - inset), ART_FOLD_BITS);
    }
    return high ? ART_TOP - inset : inset;
}

art_number art_value_at(const art_axis *axis, uint16_t position) {
    if (axis->scale < 2) return axis->low;
    int32_t offset = art_unconfine(axis, position);
    if (!(axis->flags & ART_AXIS_GIVEN)) offset -= ART_MARGIN;
    /* In sixteens of units, so that the farthest fits. */
    const uint32_t steps =
        art_divide((uint32_t)(offset < 0 ? -offset : offset), 27, axis->scale / 2);
    int64_t units = (int64_t)steps << 4;
    if (axis->bend)
        units = unfold(ART_MIN(steps, UINT32_C(1) << 23) << 8 >> axis->bend,
                       ART_SPAN_BITS - axis->bend);
    units = art_units(axis->low, axis->exponent) + (offset < 0 ? -units : units);
    const art_number value = art_number_of((art_amount){units, axis->exponent});
    return art_finite(value) ? value : offset < 0 ? axis->low : axis->high;
}

art_status art_set_range(art_model *model, uint16_t input, const void *ends, art_type type) {
    if (!model || !ends || model->samples || input >= model->config.n_inputs) return ART_ERR_ARG;
    if (!art_takes(type) || !art_has_boxes(&model->config)) return ART_ERR_ARG;
    art_number low = art_input(ends, type, 0), high = art_input(ends, type, 1);
    if (!art_finite(low) || !art_finite(high) || low > high) return ART_ERR_ARG;
    art_axis *axis = &art_axes(model)[input];
    if (art_has_words(axis)) return ART_OK;
    axis->flags = ART_AXIS_SEEN | ART_AXIS_GIVEN;
    art_axis_span(axis, low, high);
    return ART_OK;
}

int8_t art_log_step(art_number value, art_number other) {
    int magnitude = art_magnitude(art_minus(value, other));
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
    if ((uint32_t)position <= ART_TOP || axis->flags & ART_AXIS_FOLDED) return 0;
    return (uint32_t)(position < 0 ? -position : position - ART_TOP);
}

/* Whether the model has been taught a value about as far outside the range. */
static bool was_taught(const art_model *model, uint16_t input, art_number value) {
    const art_axis *axis = &art_axes(model)[input];
    if (art_is(&model->config, ART_STREAM) || !(axis->flags & art_wild_side(axis, value)))
        return false;
    const int apart = art_wildness(axis, value) - art_watches(model)[input].wild;
    return apart >= -1 && apart <= 1;
}

static ART_HELPER uint32_t hash_of(art_number value) {
    return art_hash((uint32_t)value ^ (uint32_t)(value >> 32));
}

/* Whole codes that are close together get cells of their own. Those of text, which lie at the
 * bottom of an int32, come half an axis away from small numbers. Any other code is hashed. */
static inline uint16_t word_cell(art_number code, uint16_t full) {
    const int64_t fine = art_units(code, -20);
    if (fine & 0xFFFFF) return (uint16_t)(hash_of(code) & full);
    const uint64_t whole = (uint64_t)(fine >> 20);
    return (uint16_t)((whole + (uint32_t)(whole >> 24) * 129) & full);
}

/* A code in the table has a feature to itself, at half height, so that two codes differ by one
 * range in all. One that found no room is a low pattern over all the features, from its hash. */
static void encode_code(const art_model *model, art_scratch *scratch, uint16_t table, size_t first,
                        art_number code) {
    const uint16_t full = art_full(&model->config), n = model->config.max_values;
    const uint16_t slot = art_slot_of(model, table, code);
    const bool room = art_code_counts(model)[table] < n;
    const bool missing = slot == ART_NONE && (room || code == ART_MISSING);
    uint32_t pattern = slot == ART_NONE && !missing ? hash_of(code) : 0;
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
    bool settled;
    if (value == ART_MISSING || !(axis->flags & ART_AXIS_SEEN)) {
        scratch->present--;
        settled = value == ART_MISSING;
    } else if (art_has_words(axis)) {
        sides = art_point_sides(word_cell(value, full), full);
        settled = true;
    } else {
        const bool watched = !art_is_small(&model->config) && axis->flags & ART_AXIS_WATCHED;
        const art_number last = watched ? art_last_values(model)[input] : value;
        const int32_t position = art_position(axis, value);
        settled = axis->scale ? (uint32_t)position <= ART_TOP : value == axis->low;
        if (watched) settled = value == last && art_watches(model)[input].rises >= 0;
        /* A clock says nothing of a time still to come. One input must be left to go by. */
        if (value <= last || !art_is_clock(model, input) ||
            ++scratch->clocks == model->config.n_inputs) {
            const uint32_t excess = ART_PREDICT_ONLY || was_taught(model, input, value)
                                        ? 0
                                        : art_excess(axis, value, position);
            scratch->excess = ART_MAX(scratch->excess, excess);
            sides = art_point_sides(
                art_cell_at(art_confine(axis, position), art_wide(&model->config)), full);
        }
    }
    scratch->unsettled |= !ART_PREDICT_ONLY && !settled && !(axis->flags & ART_AXIS_GIVEN);
    art_put(art_sample(model, scratch), feature, sides);
    return 1;
}

/* The hot path: encodes inputs from `input` on, up to the first unusual one, and returns that. */
static ART_INLINE size_t encode_usual(const art_model *model, art_scratch *scratch,
                                      const void *sample, art_type type, bool wide, size_t input,
                                      size_t feature) {
    const art_box cells = {.first = art_sample(model, scratch).first, .stride = 4, .wide = wide};
    const art_axis *axis = art_axes(model) + input;
    const uint16_t full = wide ? ART_TOP : 255;
    if (!ART_FOR_SPEED) return input; /* the other path serves every value */
    for (size_t n = model->config.n_inputs; input < n; input++, axis++, feature++) {
        art_number value = art_input(sample, type, input);
        if (art_size_bits(value) >= ART_INFINITY) break;
        uint16_t cell;
        if (axis->scale && !(axis->flags & ART_AXIS_WATCHED)) {
            const uint32_t position =
                (uint32_t)art_scaled(axis, art_input_units(sample, type, input, axis->exponent));
            const uint32_t inset = axis->flags & ART_AXIS_FOLDED ? ART_FOLD : 0;
            if (position - inset > ART_TOP - 2 * inset) break;
            cell = art_cell_at((uint16_t)position, wide);
        } else if (art_has_words(axis)) {
            cell = word_cell(value, full);
        } else {
            break;
        }
        art_put(cells, feature, art_point_sides(cell, full));
    }
    return input;
}

art_status art_encode(const art_model *model, art_scratch *scratch, const void *sample,
                      art_type type) {
    const bool wide = art_wide(&model->config);
    scratch->present = model->config.n_inputs;
    scratch->clocks = 0;
    if (!ART_PREDICT_ONLY) {
        scratch->excess = 0;
        scratch->unsettled = scratch->searched = scratch->decided = scratch->remembered = false;
    }
    for (size_t input = 0, feature = 0;; input++) {
        const size_t from = input;
#if ART_HAS_X86
        if (ART_FOR_SPEED && type == ART_FLOAT64 && art_has_avx2(scratch)) {
            art_box cells = art_sample(model, scratch);
            cells.first += feature * (wide ? 4 : 2);
            input += art_place_avx2(art_axes(model) + from, (const uint8_t *)sample + 8 * from,
                                    model->config.n_inputs - from, cells);
        }
#endif
        feature += input - from;
        const size_t placed = input;
        if (!ART_FOR_SPEED || type != ART_FLOAT64) {
            input = encode_usual(model, scratch, sample, type, wide, input, feature);
        } else if (wide) {
            input = encode_usual(model, scratch, sample, ART_FLOAT64, true, input, feature);
        } else {
            input = encode_usual(model, scratch, sample, ART_FLOAT64, false, input, feature);
        }
        if (input == model->config.n_inputs) return ART_OK;
        art_number value = art_input(sample, type, input);
        if (art_infinite(value)) return ART_ERR_VALUE;
        feature += input - placed;
        feature += encode_unusual(model, scratch, (uint16_t)input, feature, value);
    }
}

void art_grid_transfer(art_file *file, art_model *model) {
    const unsigned others = ART_AXIS_SEEN | ART_AXIS_GIVEN | ART_AXIS_WILD_LOW | ART_AXIS_WILD_HIGH;
    for (uint16_t input = 0; input < model->config.n_inputs; input++) {
        art_axis *axis = &art_axes(model)[input];
        art_file_number(file, &axis->low);
        art_file_number(file, &axis->high);
        if (!art_is_small(&model->config)) art_file_number(file, &art_last_values(model)[input]);
        art_file_u8(file, &axis->bend);
        art_file_u8(file, &axis->flags);
        if (!art_is_small(&model->config))
            art_file_bytes(file, &art_watches(model)[input], sizeof(art_watch));
        art_file_check(file, art_is(&model->config, ART_STREAM) || axis->flags <= others);
        art_file_check(file, !(axis->flags & ART_AXIS_WORDS) ||
                                 (model->config.n_nominal && axis->low == axis->high));
        if (art_file_check(file, axis->low <= axis->high && axis->bend <= ART_MAX_BEND) &&
            file->reading && axis->low != axis->high) {
            art_axis_span(axis, axis->low, axis->high);
        }
    }
}
