#include "format1.h"

#include <math.h>

#include "../../core/file.h"
#include "../../core/nominal.h"
#include "../../learners/learner.h"
#include "../../learners/stream/stream.h"
#include "offline.h"
#include "refill.h"

#define WATCH_BYTES_1 4

static void read_axes(art_file *file, art_model *model) {
    for (uint16_t input = 0; input < model->config.n_inputs; input++) {
        art_axis *axis = &art_axes(model)[input];
        art_file_number(file, &axis->low);
        art_file_number(file, &axis->high);
        art_file_u8(file, &axis->flags);
        art_start_watch(model, input);
        art_file_bytes(file, &art_watches(model)[input].wild, 1);
        if (!art_file_check(file, axis->low <= axis->high)) return;
        const unsigned wild = axis->low < axis->high ? ART_AXIS_WILD_LOW | ART_AXIS_WILD_HIGH : 0;
        axis->flags &= (uint8_t)(ART_AXIS_SEEN | ART_AXIS_GIVEN | wild);
        if (wild) art_axis_span(axis, axis->low, axis->high);
    }
    uint8_t unused[WATCH_BYTES_1];
    for (uint16_t n = model->config.n_inputs; n; n--) art_file_bytes(file, unused, sizeof unused);
}

void art_read_boxes_1(art_file *file, art_model *model) {
    art_file_u64(file, &model->samples);
    art_file_u16(file, &model->count);
    art_file_u16(file, &model->label_limit);
    art_file_check(file, model->label_limit <= art_class_limit(&model->config));
    art_nominal_transfer(file, model);
    read_axes(file, model);
    art_boxes_transfer(file, model);
}

void art_read_learner_1(art_file *file, art_model *model) {
    if (file->status == ART_OK) ART_LEARNER(&model->config, transfer)(file, model);
    art_file_check(file, !file->left);
}

/* A cell of an old, straight axis on the same axis with folded margins. The outermost cells stood
 * for any value beyond, and the latest such value is the best guess. */
static uint16_t folded_cell(const art_model *model, const art_model *old, uint16_t input,
                            uint16_t cell) {
    const art_axis *axis = &art_axes(model)[input];
    const bool wide = art_wide(&model->config);
    const uint8_t wild = art_axes(old)[input].flags;
    int32_t position = art_cell_position(cell, wide);
    if (!(axis->flags & ART_AXIS_FOLDED) || !art_is_folded((uint16_t)position)) return cell;
    const double beyond = ldexp(1.5, art_watches(old)[input].wild);
    double value = NAN;
    if (!cell && wild & ART_AXIS_WILD_LOW) value = art_as_double(axis->low) - beyond;
    if (cell == art_full(&model->config) && wild & ART_AXIS_WILD_HIGH) {
        value = art_as_double(axis->high) + beyond;
    }
    if (isfinite(value)) {
        const int32_t guess = art_position(axis, art_input(&value, ART_FLOAT64, 0));
        position = cell ? ART_MAX(guess, position) : ART_MIN(guess, position);
    }
    return art_cell_at(art_confine(axis, position), wide);
}

static void convert_axes(art_model *model, const art_model *old) {
    for (uint16_t input = 0; input < model->config.n_inputs; input++) {
        art_axis *axis = &art_axes(model)[input];
        if (art_has_words(axis)) continue;
        *axis = art_axes(old)[input];
        axis->flags &= ART_AXIS_SEEN | ART_AXIS_GIVEN;
        if (axis->flags == ART_AXIS_SEEN) axis->flags |= ART_AXIS_FOLDED;
        if (!art_is_small(&model->config)) art_start_watch(model, input);
    }
}

static void convert_box(art_model *model, const art_model *old, uint16_t category,
                        const uint16_t *words) {
    const uint16_t full = art_full(&model->config);
    const art_box box = art_category(model, category);
    for (uint16_t input = 0, feature = 0; input < model->config.n_inputs; input++) {
        art_sides sides = art_get(art_category(old, category), feature);
        if (art_has_words(&art_axes(model)[input])) {
            sides = art_point_sides(words[input], full);
        } else {
            const uint16_t low = folded_cell(model, old, input, sides.below);
            const uint16_t high = folded_cell(model, old, input, (uint16_t)(full - sides.above));
            sides = (art_sides){ART_MIN(low, high), (uint16_t)(full - high)};
        }
        art_put(box, input, sides);
        feature = (uint16_t)(feature +
                             (art_table_of(old, input) == ART_NONE ? 1u : old->config.max_values));
    }
    art_commit(model, category, box, art_labels(old)[category], ART_NONE);
    art_tries(model)[category] = art_tries(old)[category];
    art_hits(model)[category] = art_hits(old)[category];
}

static double log_relevance(const art_model *model, const double *weights, uint16_t feature) {
    return log2(weights[feature] * art_traits(model, ART_DEVIATION)[feature]);
}

/* Relevances that give these weights, and are nothing on average. */
static void take_weights(art_model *model, const double *weights) {
    double mean = 0;
    for (uint16_t i = 0; i < model->n_features; i++) {
        mean += log_relevance(model, weights, i) / model->n_features;
    }
    for (uint16_t i = 0; i < model->n_features; i++) {
        const double relevance = (log_relevance(model, weights, i) - mean) * ART_FINE;
        art_relevances(model)[i] = (int16_t)fmin(fmax(relevance, INT16_MIN), INT16_MAX);
    }
    art_set_weights(model);
}

/* The vote stays as it was, and the profiles get only the say that rehearsal shows them to earn. */
static void take_vote(art_model *model, art_scratch *scratch, double power) {
    art_stream *stream = art_stream_of(model);
    const int16_t sharpness = (int16_t)(log2(power) * ART_FINE), say = stream->say;
    stream->sharpness = sharpness;
    for (uint16_t i = 0; i < model->n_features; i++) art_says(model)[i] = 0;
    art_settle(model, scratch);
    stream->sharpness = sharpness;
    stream->say = say;
}

static double deviation_in_cells(const art_model *model, uint16_t feature) {
    const double deviation =
        art_axes(model)[feature].scale ? art_traits(model, ART_DEVIATION)[feature] : 0;
    return deviation * art_full(&model->config) / ART_TOP;
}

/* Makes the scratch's sample one that lies off a box by so many deviations on every amount. */
static void place_beside(const art_model *model, art_scratch *scratch, uint16_t category,
                         double deviations) {
    const uint16_t full = art_full(&model->config);
    const double edge = art_cell_at(ART_MARGIN, art_wide(&model->config));
    for (uint16_t i = 0; i < model->n_features; i++) {
        const art_sides sides = art_get(art_category(model, category), i);
        const double room = ART_MAX(sides.below, sides.above),
                     gap = deviations * deviation_in_cells(model, i);
        const uint16_t left = (uint16_t)fmax(room - gap, fmin(edge, room));
        const uint16_t cell = sides.below > sides.above ? left : (uint16_t)(full - left);
        art_put(art_sample(model, scratch), i, art_point_sides(cell, full));
    }
    art_gauge_of(model, scratch)->category = ART_NONE;
}

static void calibrate_on_boxes(art_model *model, art_scratch *scratch) {
    const art_shortlist *kin = art_workspace(model, scratch);
    for (uint16_t j = 0; j < model->count; j++) {
        const art_box middle = art_find_neighbours(model, scratch, j, true);
        if (kin->count)
            art_measure_reach(model, art_labels(model)[j],
                              art_strangeness(model, middle, kin->category[0]));
    }
}

/* Boxes lie closer to each other than samples do to them, so each class reaches at least as far as
 * the old model did. */
static void take_horizon(art_model *model, art_scratch *scratch, const art_stream_1 *learned) {
    double one_deviation = 0;
    for (uint16_t i = 0; i < model->n_features; i++) {
        const double term = learned->weights[i] * deviation_in_cells(model, i);
        one_deviation += term * term;
    }
    const int step = ART_BIT / 16;
    for (uint16_t j = 0; j < model->count && one_deviation > 0; j++) {
        art_record *record = art_record_of(model, art_labels(model)[j]);
        int16_t *reach = &record->reach;
        if (record->measured < ART_MATURE) *reach = ART_MAX(*reach, ART_STRANGE);
        record->measured = ART_MAX(record->measured, ART_MEMORY); /* so that the reach counts */
        place_beside(model, scratch, j, sqrt(learned->horizon / one_deviation));
        while (*reach < INT16_MAX - step &&
               art_stream_familiarity(model, scratch, j) < ART_CERTAIN / 2) {
            *reach = (int16_t)(*reach + step);
        }
    }
}

void art_convert_stream_1(art_model *model, art_scratch *scratch, const art_model *old,
                          const art_stream_1 *learned, const uint16_t *words) {
    convert_axes(model, old);
    for (uint16_t j = 0; j < old->count; j++) {
        convert_box(model, old, j, words + (size_t)j * model->config.n_inputs);
        art_doubts(model)[j] = (int8_t)ART_MIN(learned->doubts[j], INT8_MAX);
    }
    model->label_limit = old->label_limit;
    art_stream_rebuild(model);
    for (uint16_t i = 0; i < model->n_features; i++) art_traits(model, ART_RUNS)[i] = 0;
    take_weights(model, learned->weights);
    take_vote(model, scratch, learned->power);
    calibrate_on_boxes(model, scratch);
    take_horizon(model, scratch, learned);
    model->samples = old->samples;
}
