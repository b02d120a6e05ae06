/* The default learner's feature weights: a learned relevance over the standard deviation. */
#include "../../core/fixed.h"
#include "../../core/grid.h"
#include "../learner.h"
#include "stream.h"

#define YOUTH 256      /* samples that are all tracked */
#define TRACK_ONE_IN 8 /* of the later ones */
#define WEIGH_ONE_IN 32
#define FEATURE_MEMORY 1024 /* tracked samples */

/* In squared positions. */
#define UNKNOWN_VARIANCE 49000000 /* of a feature that has not varied yet */
#define PRIOR_SCATTER 1000000000  /* added to each sum of squares, which few samples understate */
#define MIN_VARIANCE 160000

#define FIRST_RATE 18000 /* of the relevances, in 1 / ART_UNIT */
#define LAST_RATE 1000
#define RATE_HALVING 450 /* contests */
#define RUN_SLOWING 2    /* lest the class being taught set the weights for all */
#define EVENNESS 7168    /* holds back features that fill the distance within a class */
#define MIN_RELEVANCE 20000
#define MAX_RELEVANCE 14000

#define LENGTH_BITS 28 /* of fraction, in the reciprocal of a length */
#define SUM_BITS 16    /* of fraction, when squared weights are summed */

/* The log of a weight, up to a term that all share. */
static int log_weight(const art_feature *feature, uint32_t prior) {
    uint32_t variance = feature->variance ? feature->variance + prior : UNKNOWN_VARIANCE;
    return feature->relevance / ART_FINE - art_log2(variance) / 2;
}

/* Sets the weights as high as they can be with no distance much above 2^31. */
void art_stream_remapped(art_model *model) {
    const art_feature *features = art_features(model);
    const art_box weights = art_stream_weights(model);
    const size_t n = model->n_features;
    const uint32_t prior =
        MIN_VARIANCE + art_divide(PRIOR_SCATTER, 0, art_stream_of(model)->age + UINT32_C(1));
    int top = INT16_MIN;
    uint32_t squares = 0;
    for (size_t i = 0; i < n; i++) top = ART_MAX(top, log_weight(&features[i], prior));
    for (size_t i = 0; i < n; i++) {
        squares += art_exp2(SUM_BITS * ART_BIT + 2 * (log_weight(&features[i], prior) - top)) + 1;
    }
    /* At 8 bits a weight has 7, and the product is not shifted: the same scale. */
    int ceiling = ART_MIN(((31 + SUM_BITS) * ART_BIT - art_log2(squares)) / 2, 15 * ART_BIT - 2);
    for (size_t i = 0; i < n; i++) {
        uint16_t weight = (uint16_t)art_exp2(ceiling + log_weight(&features[i], prior) - top);
        if (!weights.wide) weight = (uint16_t)((weight + 128u) >> 8);
        weight = ART_MAX(weight, 1);
        art_put(weights, i, (art_sides){weight, weight});
    }
    art_stream_of(model)->gain = (int16_t)(2 * (ceiling - top - 15 * ART_BIT));
}

static void track(art_model *model, art_box sample, unsigned count) {
    art_feature *feature = art_features(model);
    const uint16_t full = art_full(&model->config);
    const int32_t rate = (int32_t)art_divide(ART_UNIT, 0, count);
    const unsigned dither = art_next_dither(art_first_dither(model) * TRACK_ONE_IN);
    for (size_t i = 0, n = model->n_features; i < n; i++, feature++) {
        art_sides cells = art_get(sample, i);
        if (art_is_missing(cells, full)) continue;
        int position = (int)(sample.wide ? cells.below : cells.below * 257u / 2);
        int before = position - (int)feature->mean;
        feature->mean = (uint16_t)((int)feature->mean + art_step(before, rate, dither));
        int32_t surplus =
            (int32_t)before * (position - (int)feature->mean) - (int32_t)feature->variance;
        feature->variance += (uint32_t)((int64_t)surplus * rate >> ART_UNIT_BITS);
    }
}

void art_track_features(art_model *model, art_box sample) {
    art_stream *stream = art_stream_of(model);
    if (stream->age < UINT16_MAX) stream->age++;
    /* By lot and not by count, lest classes that come in turn be always skipped. */
    const unsigned lot = stream->age <= YOUTH ? 0 : art_first_dither(model);
    if (lot < ART_UNIT / TRACK_ONE_IN) {
        unsigned tracked = YOUTH + (unsigned)stream->age / TRACK_ONE_IN;
        track(model, sample, ART_MIN(ART_MIN(tracked, stream->age), FEATURE_MEMORY));
    }
    if (lot < ART_UNIT / WEIGH_ONE_IN) art_stream_remapped(model);
}

void art_rescale_feature(art_model *model, uint16_t index, int start, int length) {
    art_feature *feature = &art_features(model)[index];
    if (!length) feature->relevance = 0; /* what it was learned on has shrunk to a point */
    int slope = art_step(length, ART_UNIT * ART_TOP / (ART_TOP - 2 * ART_MARGIN + 1), 0);
    int32_t mean = (int32_t)start + art_step((int)feature->mean - ART_MARGIN, slope, 0);
    feature->mean = (uint16_t)art_clamp(mean, 0, ART_TOP);
    feature->variance = (feature->variance >> ART_UNIT_BITS) * (uint32_t)art_step(slope, slope, 0);
}

/* Moves each relevance by `rate` times the feature's part in the distance to one voter. */
static void credit(art_model *model, const uint8_t *sample, const art_ballot *ballot, size_t voter,
                   int rate) {
    art_stream *stream = art_stream_of(model);
    const art_box box = art_category(model, ballot->voters.category[voter]);
    const art_box point = art_packed_box(model, sample), weights = art_stream_weights(model);
    const uint32_t per_length = art_exp2(LENGTH_BITS * ART_BIT - ballot->remoteness[voter] / 2);
    const int drift = stream->drift;
    art_feature *feature = art_features(model);
    unsigned dither = art_first_dither(model);
    int32_t sum = 0;
    for (size_t i = 0, n = model->n_features; i < n; i++, feature++) {
        if (!feature->variance) continue;
        uint32_t term = art_gap(art_get(box, i), art_get(point, i));
        term = term * art_get(weights, i).below >> (box.wide ? 15 : 0);
        int32_t part = (int32_t)(term * per_length >> (LENGTH_BITS - ART_FINE_BITS));
        dither = art_next_dither(dither);
        art_nudge(&feature->relevance, art_step(rate, part, dither) - drift, -MIN_RELEVANCE,
                  MAX_RELEVANCE);
        sum += feature->relevance;
    }
    stream->drift = (int16_t)(sum >> (art_log2(model->n_features) / ART_BIT + 2));
}

void art_learn_relevance(art_model *model, const uint8_t *sample, const art_ballot *ballot,
                         size_t own, size_t rival, int urgency) {
    art_stream *stream = art_stream_of(model);
    if (stream->contests < UINT16_MAX) stream->contests++;
    uint32_t early = art_divide((uint32_t)FIRST_RATE * RATE_HALVING, 0,
                                (uint32_t)stream->contests + RATE_HALVING);
    int rate = art_step(LAST_RATE + (int)early, urgency, 0);
    if (art_in_long_run(model)) rate /= RUN_SLOWING;
    credit(model, sample, ballot, rival, rate);
    credit(model, sample, ballot, own, -rate - art_step(rate, EVENNESS, 0));
}
