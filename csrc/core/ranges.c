/* Learning each input's range (docs/default-learner.md): when to look at it, and moving the boxes
 * when it changes. */
#include "../kernels/kernel.h"
#include "nominal.h"
#include "survey.h"

#define UNRESOLVED (ART_RUN / 4 - 1) /* steps in a row within one cell that are no chance */

static ART_HELPER bool is_due(const art_model *model, unsigned lot, uint16_t age) {
    return art_lot(model, lot) * age <= (uint32_t)ART_SURVEYS * ART_UNIT;
}

bool art_survey_is_due(const art_model *model) {
    return is_due(model, ART_LOT_SURVEY,
                  (uint16_t)ART_MIN(model->samples, (uint32_t)ART_SURVEYS * ART_SURVEY_GAP));
}

static ART_HELPER uint16_t cell_position_of(const art_sighting *seen, art_number value) {
    const bool wide = art_wide(&seen->model->config);
    return art_cell_position(
        art_cell_at(art_confine(seen->axis, art_position(seen->axis, value)), wide), wide);
}

static void remap(const art_sighting *seen, const art_axis *to) {
    art_model *model = seen->model;
    const bool wide = art_wide(&model->config);
    for (uint16_t j = model->count; j--;) {
        const uint16_t from = art_end_of(seen, j, false), until = art_end_of(seen, j, true);
        const uint16_t low = art_cell_at(art_moved(seen, to, from), wide);
        const uint16_t high =
            ART_FOR_SPEED && from == until ? low : art_cell_at(art_moved(seen, to, until), wide);
        art_put(art_category(model, j), seen->feature,
                (art_sides){ART_MIN(low, high), (uint16_t)(art_full(&model->config) - high)});
    }
    *seen->axis = *to;
    if (art_is(&model->config, ART_STREAM)) seen->axis->flags |= ART_AXIS_MOVED;
}

/* Starts a range afresh between the value and one close to it. */
static ART_HELPER bool close_in(const art_sighting *seen, art_number other, art_axis *better) {
    better->bend = 0;
    better->low = better->high = other;
    art_take_in(better, seen->value);
    return true;
}

/* In a small model: a range takes in a mild value at once. It goes toward a wilder one if most of
 * the sample's class lies out there, but only while the boxes within it can spare the cells. */
static bool stretch(const art_sighting *seen, int32_t position, art_axis *better) {
    const art_model *model = seen->model;
    if ((uint32_t)position <= ART_TOP) {
        /* One of the first values was wild, if the next differ by less than a cell. */
        const art_number end = position < ART_TOP / 2 ? better->low : better->high;
        return model->samples <= UNRESOLVED && seen->value != end &&
               cell_position_of(seen, end) == seen->position && close_in(seen, end, better);
    }
    art_number goal = seen->value;
    if (!art_is_within(position, ART_MILD)) {
        uint16_t low = ART_TOP, high = 0, label = ART_NONE;
        int32_t out_there = 0;
        bool mixed = false;
        for (uint16_t j = 0; j < model->count; j++) {
            const uint16_t at = art_end_of(seen, j, false), own = art_labels(model)[j];
            const bool folded = art_is_folded(at);
            if (own == seen->label)
                out_there += folded ? art_hits(model)[j] : -(int32_t)art_hits(model)[j];
            if (folded) continue;
            mixed |= label != ART_NONE && label != own;
            label = own, low = ART_MIN(low, at), high = ART_MAX(high, at);
        }
        if (out_there <= 0 || (mixed && high - low < ART_TOP / ART_MILD)) return false;
        if (mixed)
            goal = art_value_at(seen->axis,
                                art_confine(seen->axis, art_clamp(position, -ART_MILD * ART_UNIT,
                                                                  (ART_MILD + 1) * ART_UNIT)));
    }
    art_take_in(better, goal);
    return true;
}

/* Takes in the step from the last value. Returns whether the axis is too coarse for the steps, and
 * that matters: one class may well keep to one cell, as a sensor at rest does. Outside the range,
 * it means that the values keep together far away, which scattered junk does not. */
static bool watch_step(const art_sighting *seen, art_watch *watch, art_number last, bool far) {
    const art_model *model = seen->model;
    bool unresolved = false;
    if (seen->value != last) {
        const int8_t step = art_log_step(seen->value, last);
        watch->grain = ART_MIN(watch->grain, step);
        if (seen->value < last) watch->rises = -1;
        if ((uint8_t)watch->rises < ART_RUN) watch->rises++;
        unresolved = far ? step + 2 <= art_wildness(seen->axis, seen->value)
                         : art_coincide(seen, cell_position_of(seen, last), seen->position);
    }
    /* Cells of 8 bits are so coarse that runs come by chance, at a feature's commonest value. The
     * longest of those grows with the log of the samples. */
    const int telling = art_wide(&model->config)
                            ? UNRESOLVED
                            : art_top_bit((uint16_t)ART_MIN(model->samples, UINT16_MAX) | 1u);
    const bool lasting = far ? watch->unresolved >= ART_RUN
                             : watch->unresolved >= telling || model->samples < ART_RUN;
    const bool shared = watch->label != (uint8_t)seen->label || model->label_limit < 2 ||
                        art_is(&model->config, ART_CLUSTER);
    watch->label = (uint8_t)seen->label;
    watch->unresolved = unresolved ? (uint8_t)(ART_MIN(watch->unresolved, ART_RUN) + 1) : 0;
    if (art_is(&model->config, ART_STREAM)) {
        seen->axis->flags &= (uint8_t)~ART_AXIS_WATCHED;
        if (watch->rises >= 0 || (unresolved && watch->unresolved <= telling))
            seen->axis->flags |= ART_AXIS_WATCHED;
    }
    return unresolved && lasting && shared;
}

/* In any other model. Returns whether it has set a `better` axis. */
static bool reconsider(art_sighting *seen, uint16_t input, int32_t position, art_axis *better) {
    const art_model *model = seen->model;
    art_watch *watch = &art_watches(model)[input];
    const art_number last = art_last_values(model)[input];
    const bool outside = (uint32_t)position > ART_TOP, mild = art_is_within(position, ART_MILD);
    const bool coarse = watch_step(seen, watch, last, !mild);
    art_last_values(model)[input] = seen->value;
    *better = *seen->axis;
    if (!better->scale) return false;
    /* Values that have shifted are taken in, as long as the old ones keep a few cells. */
    const bool shifted = coarse && !mild && !better->bend &&
                         art_is_within(position, art_full(&model->config) / ART_RUN);
    if (shifted || (!model->count && outside && (mild || model->samples < ART_RUN))) {
        art_take_in(better, seen->value);
        return true;
    }
    if (coarse && (model->count ? art_is_crowded(seen) : !mild || model->samples < ART_RUN))
        return close_in(seen, last, better);
    if (!model->count) return false;
    const bool due =
        art_survey_is_due(model) ||
        (outside && (mild || is_due(model, ART_LOT_OUTSIDE, art_class_size(model, seen->label))));
    if (due && art_survey(seen, outside, !mild, better)) return true;
    if (outside && !art_is(&model->config, ART_STREAM)) {
        watch->wild = art_wildness(seen->axis, seen->value);
        seen->axis->flags = (uint8_t)(ART_AXIS_SEEN | art_wild_side(seen->axis, seen->value));
    }
    return false;
}

/* Returns whether the boxes moved. */
static ART_HELPER bool observe(art_sighting *seen, uint16_t input, art_follower *follow) {
    const art_model *model = seen->model;
    const bool stream = art_is(&model->config, ART_STREAM), small = art_is_small(&model->config);
    art_axis *axis = seen->axis;
    if (seen->value == ART_MISSING || axis->flags & (ART_AXIS_GIVEN | ART_AXIS_WORDS)) return false;
    if (!(axis->flags & ART_AXIS_SEEN)) {
        axis->low = axis->high = seen->value;
        axis->scale = 0; /* a file may have left one */
        axis->flags = stream ? ART_AXIS_SEEN | ART_AXIS_FOLDED : ART_AXIS_SEEN;
        if (small) return false;
        art_last_values(model)[input] = seen->value;
        art_watches(model)[input] = (art_watch){.grain = INT8_MAX, .rises = stream ? 0 : -1};
    }
    art_axis better = *axis;
    const int32_t position = art_position(axis, seen->value);
    seen->position = axis->scale ? cell_position_of(seen, seen->value) : ART_NONE;
    if (!(small ? stretch(seen, position, &better) : reconsider(seen, input, position, &better))) {
        if (axis->scale || seen->value == axis->low) return false;
        art_take_in(&better, seen->value);
    }
    if (ART_WITH_PROFILES && !ART_SMALL_ONLY && follow)
        follow(seen->model, seen->feature, axis, &better);
    remap(seen, &better);
    return true;
}

bool art_observe(art_model *model, art_scratch *scratch, const void *sample, art_type type,
                 uint16_t label, art_follower *follow) {
    const bool watching =
        model->samples < ART_RUN ||
        (!art_is_small(&model->config) &&
         (art_lot(model, ART_LOT_WATCH) < ART_UNIT / ART_RUN || art_survey_is_due(model)));
    if (!scratch->unsettled && !watching) return false;
    art_sighting seen = {
        .model = model, .picks = art_workspace(model, scratch), .axis = art_axes(model)};
    seen.label = art_is(&model->config, ART_CLUSTER) ? 0 : label;
    bool moved = false;
    for (uint16_t input = 0; input < model->config.n_inputs; input++, seen.axis++) {
        seen.value = art_input(sample, type, input);
        if (art_table_of(model, input) == ART_NONE) {
            const bool remapped = observe(&seen, input, follow);
            if (remapped) ART_FOLLOW(remap, model, scratch, seen.feature);
            moved |= remapped;
            seen.feature++;
        } else {
            if (seen.value != ART_MISSING) art_admit_code(model, input, seen.value);
            seen.feature = (uint16_t)(seen.feature + model->config.max_values);
        }
    }
    /* Picks take the place of the search. */
    if (scratch->unsettled || moved || seen.draws) art_encode(model, scratch, sample, type);
    return moved;
}
