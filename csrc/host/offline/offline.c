#include "offline.h"

#include <math.h>
#include <string.h>

#include "../../core/grid.h"
#include "../../core/nominal.h"
#include "../../learners/cbe/cbe.h"
#include "../../learners/fuzzy.h"
#include "../../learners/learner.h"
#include "../../learners/probart.h"
#include "../../learners/stream/stream.h"

uint16_t art_feature_count(const art_model *model) { return model->n_features; }

static uint16_t *read_box(const art_model *model, art_box box, uint16_t *ends) {
    for (size_t feature = 0; feature < model->n_features; feature++) {
        art_sides sides = art_get(box, feature);
        *ends++ = sides.below;
        *ends++ = (uint16_t)(art_full(&model->config) - sides.above);
    }
    return ends;
}

const uint16_t *art_write_box(const art_model *model, art_box box, const uint16_t *ends) {
    for (size_t feature = 0; feature < model->n_features; feature++, ends += 2) {
        art_put(box, feature, (art_sides){ends[0], (uint16_t)(art_full(&model->config) - ends[1])});
    }
    return ends;
}

void art_get_boxes(const art_model *model, uint16_t first, uint16_t n, uint16_t *boxes,
                   uint16_t *records) {
    for (uint16_t j = first; j < first + n; j++) {
        boxes = read_box(model, art_category(model, j), boxes);
        *records++ = art_labels(model)[j];
        *records++ = art_tries(model)[j];
        *records++ = art_hits(model)[j];
    }
}

void art_get_labels(const art_model *model, uint16_t *labels, size_t n) {
    if (n) memcpy(labels, art_labels(model), n * sizeof *labels);
}

/* A small model keeps no watches. */
void art_copy_grid(art_model *model, const art_model *source) {
    model->samples = source->samples;
    memmove(art_at(model, model->nominal_at), art_at(source, source->nominal_at),
            model->state_at - model->nominal_at);
    for (uint16_t input = 0; input < model->config.n_inputs; input++) {
        art_axis *axis = &art_axes(model)[input];
        *axis = art_axes(source)[input];
        if (art_is_small(&model->config)) {
            axis->flags &= (uint8_t)~ART_AXIS_WATCHED;
        } else if (art_is_small(&source->config)) {
            art_start_watch(model, input);
        } else {
            art_last_values(model)[input] = art_last_values(source)[input];
            art_watches(model)[input] = art_watches(source)[input];
        }
    }
}

void art_start_watch(art_model *model, uint16_t input) {
    art_last_values(model)[input] = art_axes(model)[input].low;
    art_watches(model)[input] = (art_watch){.grain = INT8_MIN, .rises = -1};
}

void art_rebuild(art_model *model) {
    if (art_is(&model->config, ART_STREAM)) {
        art_stream_rebuild(model);
    } else {
        art_fuzzy_remapped(model);
    }
}

void art_set_boxes(art_model *model, const art_model *source, uint16_t n, const uint16_t *boxes,
                   const uint16_t *records) {
    art_copy_grid(model, source);
    model->count = 0;
    for (uint16_t j = 0; j < n; j++, records += 3) {
        boxes = art_write_box(model, art_category(model, j), boxes);
        art_commit(model, j, art_category(model, j), records[0], ART_NONE);
        art_tries(model)[j] = records[1];
        art_hits(model)[j] = records[2];
    }
    art_rebuild(model);
}

void art_keep_categories(art_model *model, const uint8_t *flags) {
    for (uint16_t j = 0; j < model->count; j++) {
        if (!flags[j]) art_labels(model)[j] = ART_NONE;
    }
    art_forget(model, ART_NONE);
}

void art_clear_records(art_model *model) {
    for (uint16_t j = 0; j < model->count; j++) art_tries(model)[j] = art_hits(model)[j] = 0;
}

void art_retune(art_model *model, art_scratch *scratch, const art_config *config) {
    model->config.vigilance = config->vigilance;
    model->config.alpha = config->alpha;
    model->config.beta = config->beta;
    model->config.choice = config->choice;
    model->config.match_tracking = config->match_tracking;
    model->config.seed = config->seed;
    for (uint16_t j = 0; art_is(config, ART_PROBART) && j < model->count; j++) {
        art_limits(model)[j] = art_size_limit(model, config->vigilance);
    }
    scratch->searched = scratch->decided = scratch->remembered = false;
}

/* The length of one position on a straight axis. */
static double position_length(const art_axis *axis) {
    return axis->scale ? ldexp(1.0, axis->exponent) * (4294967296.0 / axis->scale) : 0.0;
}

static double origin_of(const art_axis *axis) {
    const int margin = axis->flags & ART_AXIS_GIVEN ? 0 : ART_MARGIN;
    return art_as_double(axis->low) - margin * position_length(axis);
}

static double positions_a_cell(const art_model *model) {
    return art_wide(&model->config) ? 1 : 32768.0 / 255;
}

void art_get_axes(const art_model *model, double *ends) {
    for (uint16_t input = 0; input < model->config.n_inputs; input++, ends += 5) {
        const art_axis *axis = &art_axes(model)[input];
        ends[0] = art_as_double(axis->low);
        ends[1] = art_as_double(axis->high);
        ends[2] = origin_of(axis);
        ends[3] =
            axis->flags & ART_AXIS_SEEN ? position_length(axis) * positions_a_cell(model) : NAN;
        ends[4] = axis->bend;
    }
}

int art_has_only_risen(const art_model *model, uint16_t input) {
    return art_is_clock(model, input);
}

static double value_near(const art_axis *axis, int32_t position) {
    return art_as_double(art_value_at(axis, (uint16_t)art_clamp(position, 0, ART_TOP)));
}

void art_get_values(const art_model *model, uint16_t input, const uint16_t *cells, size_t n,
                    double *values, double *tolerances) {
    const art_axis *axis = &art_axes(model)[input];
    const double width = positions_a_cell(model), length = position_length(axis);
    const double range = art_as_double(axis->high) - art_as_double(axis->low);
    const int32_t reach = (int32_t)fmax(width / 2, 4);
    for (size_t i = 0; i < n; i++) {
        const uint16_t position = art_cell_position(cells[i], art_wide(&model->config));
        if (axis->bend || (axis->flags & ART_AXIS_FOLDED && art_is_folded(position))) {
            values[i] = value_near(axis, position);
            tolerances[i] =
                value_near(axis, position + reach) / 2 - value_near(axis, position - reach) / 2;
        } else {
            values[i] = origin_of(axis) + cells[i] * (length * width);
            tolerances[i] = fmax(length * width / 2, range / 8192);
        }
    }
}

void art_hold_words(art_model *model, art_scratch *scratch, uint16_t input) {
    if (art_set_nominal(model, input) == ART_OK) art_renew_metric(model, false);
    scratch->searched = scratch->decided = scratch->remembered = false;
}

int art_is_blank(const art_model *model, uint16_t input) {
    if (art_is(&model->config, ART_RULE_LIST)) return false;
    if (!art_is(&model->config, ART_CBE)) return !(art_axes(model)[input].flags & ART_AXIS_SEEN);
    for (uint16_t label = 0; label < model->label_limit; label++) {
        if (art_has(art_known(model), label) && art_seen(model, input)[label]) return false;
    }
    return true;
}

int art_is_nominal(const art_model *model, uint16_t input) {
    if (art_is(&model->config, ART_STREAM)) return art_has_words(&art_axes(model)[input]);
    return art_table_of(model, input) != ART_NONE;
}

int art_get_codes(const art_model *model, uint16_t input, double *codes) {
    uint16_t table = art_table_of(model, input);
    if (table == ART_NONE) return -1;
    for (uint16_t slot = 0; slot < art_code_counts(model)[table]; slot++) {
        codes[slot] = art_as_double(art_codes(model, table)[slot]);
    }
    return art_code_counts(model)[table];
}

void art_encode_rows(const art_model *model, art_scratch *scratch, const double *rows, size_t n,
                     uint16_t *boxes) {
    for (size_t i = 0; i < n; i++, rows += model->config.n_inputs) {
        art_encode(model, scratch, rows, ART_FLOAT64);
        boxes = read_box(model, art_sample(model, scratch), boxes);
    }
}

void art_match_boxes(const art_model *model, art_scratch *scratch, const uint16_t *boxes, size_t n,
                     uint16_t *winners) {
    scratch->present = model->config.n_inputs;
    scratch->excess = 0;
    for (size_t i = 0; i < n; i++) {
        boxes = art_write_box(model, art_sample(model, scratch), boxes);
        ART_LEARNER(&model->config, search)(model, scratch);
        ART_LEARNER(&model->config, decide)(model, scratch);
        winners[i] = scratch->answer.category;
    }
    scratch->searched = scratch->decided = scratch->remembered = false;
}

void art_get_weights(const art_model *model, uint16_t *weights) {
    for (uint16_t feature = 0; feature < model->n_features; feature++) {
        const uint16_t marked = art_get(art_stream_weights(model), feature).below;
        weights[feature] = marked & (uint16_t)~art_words_mark(art_wide(&model->config));
    }
}

size_t art_get_voters(const art_model *model, const art_scratch *scratch, uint16_t *categories,
                      double *shares) {
    const art_ballot *ballot = art_workspace(model, scratch);
    size_t count = scratch->decided ? ballot->voters.count : 0;
    for (size_t i = 0; i < count; i++) {
        categories[i] = ballot->voters.category[i];
        shares[i] = (double)ballot->votes[i] / ART_UNIT;
    }
    return count;
}

int art_uses_profiles(const art_model *model) { return art_has_profiles(model); }
