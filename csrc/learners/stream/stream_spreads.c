/* What is usual along each feature: where a class lies, its noise, and how the stream moves. */
#include "../learner.h"
#include "stream.h"

static ART_INLINE int position_of(uint16_t cell, bool wide) {
    return (int)art_cell_position(cell, wide);
}

static ART_INLINE int apart_by(int value) { return value < 0 ? -value : value; }

/* Moves a position toward another. Its top bit is dropped, since a file may hold anything. */
static ART_INLINE void approach(uint16_t *position, int goal, int32_t rate, unsigned dither) {
    const int from = *position & ART_TOP;
    *position = (uint16_t)(from + art_step(goal - from, rate, dither));
}

/* For a mean over this many samples, or over the latest. */
static ART_HELPER int32_t rate_after(uint32_t samples) {
    return (int32_t)art_divide(ART_UNIT, 0, ART_MAX(ART_MIN(samples, ART_MEMORY), 1));
}

static ART_TEMPLATE void measure_spreads(art_model *model, art_box sample, uint16_t label,
                                         uint16_t own) {
    const uint16_t *totals = art_profile(model, label, ART_TOTALS);
    uint16_t *means = art_profile(model, label, ART_MEANS),
             *spreads = art_profile(model, label, ART_SPREADS);
    const uint16_t full = art_full(&model->config),
                   measured = art_record_of(model, label)->measured;
    /* A handful of samples show no states within their class, so they go by its mean. */
    const bool by_box = own != ART_NONE && measured >= ART_MATURE / 2, wide = art_is_wide(sample);
    const art_box box = art_category(model, by_box ? own : 0), weights = art_stream_weights(model);
    const int32_t rate = rate_after(measured + UINT32_C(1)),
                  falling = measured < ART_RUN ? rate : rate / ART_LEAN;
    const unsigned dither = art_dither(model);
    const size_t n = model->n_features;
    ART_IN_LANES for (size_t i = 0; i < n; i++) {
        const art_sides cells = art_get(sample, i);
        ART_PASS_OVER(art_is_missing(cells, full), present);
        const int at = position_of(cells.below, wide), spread = spreads[i] & ART_TOP;
        uint16_t mean = means[i];
        if (present & (totals[i] <= ART_COUNT)) mean = (uint16_t)at;
        const int from_box = position_of(art_gap(art_get(box, i), cells), wide) & -by_box;
        int gap = from_box | (apart_by(at - (int)(mean & ART_TOP)) & -!by_box);
        /* Two words are a range apart. */
        if (art_weighs_words(weights, i)) gap = from_box ? (int)ART_TOP : 0;
        approach(&mean, at, rate & present, dither);
        means[i] = mean;
        approach(&spreads[i], gap, (gap < spread ? falling : rate) & present, dither);
    }
}

ART_VECTORISED void art_measure_spreads(art_model *model, art_box sample, uint16_t label,
                                        uint16_t own) {
    ART_FOR_CELLS(model, sample, measure_spreads(model, sample, label, own));
}

void art_spreads_from_boxes(art_model *model) {
    for (uint16_t label = 0; label < model->label_limit; label++) {
        uint16_t *means = art_profile(model, label, ART_MEANS),
                 *spreads = art_profile(model, label, ART_SPREADS);
        for (uint16_t j = 0, seen = 0; j < model->count; j++) {
            if (art_labels(model)[j] != label) continue;
            const int32_t rate = rate_after(++seen);
            for (size_t i = 0; i < model->n_features; i++) {
                const int at = position_of(art_middle(model, j, i), art_wide(&model->config));
                approach(&spreads[i], seen > 1 ? apart_by(at - (int)means[i]) : 0, rate,
                         ART_UNIT / 2);
                approach(&means[i], at, rate, ART_UNIT / 2);
            }
        }
    }
}

/* For a lone class. */
static void follow_levels(art_model *model, art_box sample) {
    const uint16_t full = art_full(&model->config), *lasts = art_traits(model, ART_LAST);
    const uint16_t *means = art_profile(model, art_labels(model)[0], ART_MEANS);
    uint16_t *levels = art_profile(model, ART_NONE, ART_MEANS), *steps = art_mean_steps(model),
             *peaks = art_traits(model, ART_PEAK);
    const int32_t rate = rate_after((uint32_t)ART_MIN(model->samples, ART_MEMORY));
    const unsigned dither = art_dither(model);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        const art_sides cells = art_get(sample, i);
        if (art_is_missing(cells, full)) continue;
        const int at = position_of(cells.below, art_is_wide(sample));
        approach(&steps[i], apart_by(at - position_of(lasts[i] & full, art_is_wide(sample))), rate,
                 dither);
        approach(&levels[i], at, ART_MAX(rate, ART_UNIT / ART_LEVEL_ROWS), dither);
        if (model->samples >= ART_RUN)
            peaks[i] =
                ART_MAX(peaks[i], (uint16_t)apart_by((int)levels[i] - (int)(means[i] & ART_TOP)));
    }
}

static ART_TEMPLATE void count_runs(art_model *model, art_box sample) {
    const uint16_t full = art_full(&model->config);
    const size_t n = model->n_features;
    uint16_t *lasts = art_traits(model, ART_LAST), *runs = lasts + n * (ART_RUNS - ART_LAST);
    ART_IN_LANES for (size_t i = 0; i < n; i++) {
        const art_sides cells = art_get(sample, i);
        ART_PASS_OVER(art_is_missing(cells, full), present);
        const uint16_t last = lasts[i], before = runs[i];
        const uint8_t run = (uint8_t)before, longer = (uint8_t)(run + (run < UINT8_MAX)),
                      longest = (uint8_t)(before >> 8);
        const uint8_t now = cells.below == last ? longer : 1;
        const uint16_t after =
            (uint16_t)((unsigned)(longest ? ART_MAX(longest, now) : 0) << 8 | now);
        runs[i] = present ? after : before;
        lasts[i] = present ? cells.below : last;
    }
}

ART_VECTORISED void art_follow_course(art_model *model, art_box sample) {
    if (art_has_profiles(model) && art_stream_of(model)->classes == 1) follow_levels(model, sample);
    ART_FOR_CELLS(model, sample, count_runs(model, sample));
}

uint32_t art_slowness(const art_model *model, size_t feature) {
    const uint32_t ratio = art_divide(art_traits(model, ART_DEVIATION)[feature], 4,
                                      art_mean_steps(model)[feature] + UINT32_C(1));
    return ART_MIN(ratio, 256) * ART_MIN(ratio, 256) >> 4;
}

uint16_t art_visit_length(const art_model *model) {
    uint32_t sum = 0;
    for (size_t i = 0; i < model->n_features; i++) {
        if (art_axes(model)[i].scale) sum += art_lag(model, i); /* not of words, or a constant */
    }
    /* Twice the mean, by when the autocorrelation has fallen to a fifth. */
    return (uint16_t)ART_MIN(art_divide(sum / 8, 0, model->n_features), (model->count - 1u) / 2);
}

uint16_t art_nearest_apart(art_model *model, const art_scratch *scratch, art_box sample,
                           size_t first, size_t end) {
    uint16_t *labels = art_labels(model);
    const uint16_t label = labels[0];
    art_shortlist list;
    list.wanted = 1;
    for (size_t j = first; j < end; j++) labels[j] = ART_NONE;
    /* Not through a finder, which may have its own copy of the labels. */
    ART_KERNEL(scratch, nearest)(model, sample, art_stream_weights(model),
                                 (art_filter){&label, 1, true}, &list);
    for (size_t j = first; j < end; j++) labels[j] = label;
    return list.count ? list.category[0] : 0;
}

static uint16_t moved_to(const art_axis *from, const art_axis *to, int position) {
    return art_confine(
        to, art_position(to, art_value_at(from, (uint16_t)art_clamp(position, 0, ART_TOP))));
}

uint16_t art_stretched(const art_axis *from, const art_axis *to, int middle, int length) {
    const int32_t start = ART_MAX(middle - length / 2, 0), end = ART_MIN(start + length, ART_TOP);
    return art_over(moved_to(from, to, (int)end), moved_to(from, to, (int)start));
}

void art_stream_remap(art_model *model, uint16_t feature, const art_axis *from,
                      const art_axis *to) {
    if (!art_has_profiles(model)) return;
    const int first = art_profile(model, 0, ART_MEANS)[feature] & ART_TOP;
    uint16_t *peak = &art_traits(model, ART_PEAK)[feature];
    *peak = art_stretched(from, to, first, *peak & ART_TOP);
    for (uint16_t label = ART_NONE; label != model->label_limit; label++) {
        uint16_t *means = art_profile(model, label, ART_MEANS),
                 *spreads = art_profile(model, label, ART_SPREADS);
        const int mean = means[feature] & ART_TOP;
        /* The level may be in the fold, where a step has not its usual length. */
        spreads[feature] =
            art_stretched(from, to, label == ART_NONE ? first : mean, spreads[feature] & ART_TOP);
        means[feature] = moved_to(from, to, mean);
    }
}
