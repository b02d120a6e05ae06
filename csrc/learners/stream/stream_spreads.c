/* What is usual along each feature: where a class lies, its noise, and how the stream moves. */
#include "../learner.h"
#include "stream.h"

static ART_INLINE int position_in(const art_model *model, uint16_t cell) {
    return (int)art_cell_position(cell, art_wide(&model->config));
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

void art_measure_spreads(art_model *model, art_box sample, uint16_t label, uint16_t own) {
    art_profile *first = art_profiles(model, label);
    const uint16_t full = art_full(&model->config),
                   measured = art_record_of(model, label)->measured;
    /* A handful of samples show no states within their class, so they go by its mean. */
    const bool by_box = own != ART_NONE && measured >= ART_MATURE / 2;
    const art_box box = art_category(model, by_box ? own : 0);
    const int32_t rate = rate_after(measured + UINT32_C(1)),
                  falling = measured < ART_RUN ? rate : rate / ART_LEAN;
    const unsigned dither = art_dither(model);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        const art_sides cells = art_get(sample, i);
        if (art_is_missing(cells, full)) continue;
        art_profile *profile = art_profile_after(model, first, i);
        const int at = position_in(model, cells.below), spread = profile->spread & ART_TOP;
        if (profile->total <= ART_COUNT) profile->mean = (uint16_t)at;
        int gap = apart_by(at - (int)(profile->mean & ART_TOP));
        if (by_box) gap = position_in(model, art_gap(art_get(box, i), cells));
        /* Two words are a range apart. */
        if (art_has_words(&art_axes(model)[i])) gap = by_box && gap ? (int)ART_TOP : 0;
        approach(&profile->mean, at, rate, dither);
        approach(&profile->spread, gap, gap < spread ? falling : rate, dither);
    }
}

void art_spreads_from_boxes(art_model *model) {
    for (uint16_t label = 0; label < model->label_limit; label++) {
        for (uint16_t j = 0, seen = 0; j < model->count; j++) {
            if (art_labels(model)[j] != label) continue;
            const int32_t rate = rate_after(++seen);
            for (size_t i = 0; i < model->n_features; i++) {
                art_profile *profile = art_profile_after(model, art_profiles(model, label), i);
                const int at = position_in(model, art_middle(model, j, i));
                approach(&profile->spread, seen > 1 ? apart_by(at - (int)profile->mean) : 0, rate,
                         ART_UNIT / 2);
                approach(&profile->mean, at, rate, ART_UNIT / 2);
            }
        }
    }
}

void art_follow_course(art_model *model, art_box sample) {
    const uint16_t full = art_full(&model->config);
    const bool steps = art_has_profiles(model) && art_stream_of(model)->classes == 1;
    const int32_t rate = steps ? rate_after((uint32_t)ART_MIN(model->samples, ART_MEMORY)) : 0;
    const unsigned dither = art_dither(model);
    art_feature *feature = art_features(model);
    for (size_t i = 0, n = model->n_features; i < n; i++, feature++) {
        const art_sides cells = art_get(sample, i);
        if (art_is_missing(cells, full)) continue;
        if (steps) {
            const int step =
                position_in(model, cells.below) - position_in(model, feature->last & full);
            approach(art_mean_step(model, i), apart_by(step), rate, dither);
            uint16_t *level = &art_profile_after(model, art_profiles(model, ART_NONE), i)->mean;
            approach(level, position_in(model, cells.below),
                     ART_MAX(rate, ART_UNIT / ART_LEVEL_ROWS), dither);
            const int mean =
                art_profile_after(model, art_profiles(model, art_labels(model)[0]), i)->mean &
                ART_TOP;
            if (model->samples >= ART_RUN)
                feature->peak = ART_MAX(feature->peak, (uint16_t)apart_by((int)*level - mean));
        }
        feature->run =
            cells.below == feature->last ? (uint8_t)ART_MIN(feature->run + 1, UINT8_MAX) : 1;
        if (feature->longest) feature->longest = ART_MAX(feature->longest, feature->run);
        feature->last = cells.below;
    }
}

uint32_t art_slowness(const art_model *model, size_t feature) {
    const uint32_t ratio = art_divide(art_features(model)[feature].deviation, 4,
                                      *art_mean_step(model, feature) + UINT32_C(1));
    return ART_MIN(ratio, 256) * ART_MIN(ratio, 256) >> 4;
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
    const int first = art_profile_after(model, art_profiles(model, 0), feature)->mean & ART_TOP;
    uint16_t *peak = &art_features(model)[feature].peak;
    *peak = art_stretched(from, to, first, *peak & ART_TOP);
    for (uint16_t label = ART_NONE; label != model->label_limit; label++) {
        art_profile *profile = art_profile_after(model, art_profiles(model, label), feature);
        /* The level may be in the fold, where a step has not its usual length. */
        const int middle = label == ART_NONE ? first : (int)(profile->mean & ART_TOP);
        profile->spread = art_stretched(from, to, middle, profile->spread & ART_TOP);
        profile->mean = moved_to(from, to, profile->mean & ART_TOP);
    }
}
