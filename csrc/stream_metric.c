/* The default learner's feature weights: a learned relevance over the standard deviation. */
#include "grid.h"
#include "learner.h"
#include "stream.h"

#define WARM_UP 256   /* samples before the statistics may skip some */
#define TRACK_EVERY 5 /* a prime, so that classes taught in turn are all met */
#define WEIGH_EVERY 32
#define FEATURE_MEMORY 256   /* tracked samples */
#define PRIOR_DEVIATION 7000 /* in positions: what fills a range */
#define PRIOR_SAMPLES 16     /* that it counts for */
#define MIN_DEVIATION 400

#define FIRST_RATE 9830 /* of the relevances, in 1 / ART_UNIT */
#define LAST_RATE 600
#define RATE_HALVING 400 /* contests */
#define EVENNESS 26      /* in 256ths: holds back features that fill the distance within a class */
#define SHRINKAGE 16     /* in 4096ths: draws the relevances together */
#define MIN_RELEVANCE 20000
#define MAX_RELEVANCE 14000

#define SUM_BITS 16 /* of fraction, when squared weights are summed */

/* The log of a weight, up to a term that all share. */
static int32_t log_weight(const art_model *model, const art_feature *feature) {
    const uint32_t prior = (uint32_t)PRIOR_DEVIATION * PRIOR_DEVIATION;
    uint32_t variance = prior;
    if (feature->variance) {
        uint32_t all = PRIOR_SAMPLES + (uint32_t)ART_MIN(model->samples, UINT16_MAX);
        variance = feature->variance - feature->variance / all * PRIOR_SAMPLES +
                   prior / all * PRIOR_SAMPLES + (uint32_t)MIN_DEVIATION * MIN_DEVIATION;
    }
    return feature->relevance / ART_FINE - art_log2(variance) / 2;
}

/* Sets the weights as high as they can be with no distance much above 2^31. */
void art_stream_remapped(art_model *model) {
    const art_feature *features = art_features(model);
    const art_box weights = art_stream_weights(model);
    const uint16_t n = model->n_features;
    int32_t top = INT32_MIN;
    uint32_t squares = 0;
    for (uint16_t i = 0; i < n; i++) top = ART_MAX(top, log_weight(model, &features[i]));
    for (uint16_t i = 0; i < n; i++) {
        squares += art_exp2(SUM_BITS * ART_BIT + 2 * (log_weight(model, &features[i]) - top)) + 1;
    }
    /* At 8 bits a weight has 7, and the product is not shifted: the same scale. */
    int32_t ceiling =
        ART_MIN(((31 + SUM_BITS) * ART_BIT - art_log2(squares)) / 2, 15 * ART_BIT - 2);
    for (uint16_t i = 0; i < n; i++) {
        uint16_t weight = (uint16_t)art_exp2(ceiling + log_weight(model, &features[i]) - top);
        if (!weights.wide) weight = (uint16_t)((weight + 128u) >> 8);
        weight = ART_MAX(weight, 1);
        art_put(weights, i, (art_sides){weight, weight});
    }
    art_stream_of(model)->gain = (int16_t)(2 * (ceiling - top - 15 * ART_BIT));
}

static void track(art_model *model, art_box sample, int32_t count) {
    art_feature *feature = art_features(model);
    const uint16_t full = art_full(&model->config);
    const int32_t rate = ART_UNIT / count, dither = art_first_dither(model);
    for (size_t i = 0, n = model->n_features; i < n; i++, feature++) {
        art_sides cells = art_get(sample, i);
        if (art_is_missing(cells, full)) continue;
        int32_t position = sample.wide ? cells.below : (int32_t)cells.below * 257 / 2;
        int32_t before = position - feature->mean;
        feature->mean = (uint16_t)(feature->mean + art_step(before, rate, dither));
        int32_t surplus = before * (position - feature->mean) - (int32_t)feature->variance;
        feature->variance += (uint32_t)(surplus / count);
    }
}

void art_track_features(art_model *model, art_box sample) {
    const bool young = model->samples < WARM_UP;
    const uint16_t tick = (uint16_t)model->samples;
    if (young || tick % TRACK_EVERY == 0) track(model, sample, young ? tick + 1 : FEATURE_MEMORY);
    if (young || tick % WEIGH_EVERY == 0) art_stream_remapped(model);
}

void art_rescale_feature(art_model *model, uint16_t index, int32_t start, int32_t length) {
    art_feature *feature = &art_features(model)[index];
    if (length < 0 || length > ART_TOP) {
        /* The range has dropped a spike, which was all that the statistics showed. */
        *feature = (art_feature){0, ART_TOP / 2, 0};
        return;
    }
    int32_t slope = ART_MIN(length * ART_UNIT / (ART_TOP - 2 * ART_MARGIN), ART_UNIT);
    int32_t mean = start + art_step((int32_t)feature->mean - ART_MARGIN, slope, 0);
    feature->mean = (uint16_t)art_clamp(mean, 0, ART_TOP);
    feature->variance = (feature->variance >> ART_UNIT_BITS) * (uint32_t)art_step(slope, slope, 0);
}

/* What turns a weighted gap into its part of the voter's whole distance, in 2^-28. */
static uint32_t per_length(const art_ballot *ballot, uint8_t voter) {
    return art_exp2(28 * ART_BIT - ballot->remoteness[voter] / 2);
}

void art_learn_relevance(art_model *model, art_box sample, const art_ballot *ballot, uint8_t own,
                         uint8_t rival, int32_t urgency) {
    art_stream *stream = art_stream_of(model);
    if (stream->contests < UINT16_MAX) stream->contests++;
    int32_t rate =
        LAST_RATE + (int32_t)FIRST_RATE * RATE_HALVING / ((int32_t)stream->contests + RATE_HALVING);
    rate = art_step(rate, urgency, 0);

    const art_box weights = art_stream_weights(model);
    const art_box near = art_category(model, ballot->voters.category[own]);
    const art_box far = art_category(model, ballot->voters.category[rival]);
    const uint32_t per_far = per_length(ballot, rival);
    const uint32_t per_near = per_length(ballot, own) / 256 * (256 + EVENNESS);
    art_feature *features = art_features(model);
    int32_t dither = art_first_dither(model), sum = 0, moving = 0;
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        if (!features[i].variance) continue;
        art_sides cells = art_get(sample, i);
        uint32_t weight = art_get(weights, i).below;
        uint8_t shift = sample.wide ? 15 : 0;
        int32_t merit =
            (int32_t)((art_gap(art_get(far, i), cells) * weight >> shift) * per_far >> 16) -
            (int32_t)((art_gap(art_get(near, i), cells) * weight >> shift) * per_near >> 16);
        merit -= (int32_t)features[i].relevance * SHRINKAGE / 4096;
        dither = art_next_dither(dither);
        int32_t relevance = features[i].relevance + art_step(merit, rate, dither);
        features[i].relevance = (int16_t)art_clamp(relevance, -MIN_RELEVANCE, MAX_RELEVANCE);
        sum += features[i].relevance;
        moving++;
    }
    /* Their mean stays at zero, where a feature that starts to vary joins them. */
    int32_t mean = moving ? sum / moving : 0;
    for (size_t i = 0, n = model->n_features; mean && i < n; i++) {
        if (features[i].variance) features[i].relevance = (int16_t)(features[i].relevance - mean);
    }
}
