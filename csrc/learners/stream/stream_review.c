/* Learning the metric and the vote: one step up the gradient of the label's log likelihood. */
#include "stream.h"

/* First rates, in 1 / ART_UNIT. Those that all the classes share fall as the root of the reviews. */
#define RELEVANCE_RATE 1200
#define SHARPNESS_RATE 1000
#define SAY_RATE 450
#define EVIDENCE_RATE 2300
#define SETTLING 300 /* reviews, after which the rates have fallen by the root of two */
#define WARINESS_RATE 1000
#define BIAS_RATE 600

#define LIMIT 2000
#define SLIP 128
#define FADE 4000
#define DOUBT 18 /* for a wrong vote that is the whole ballot */
#define NEGLIGIBLE 256 /* of ART_UNIT: an error that is not worth a pass over the features */

#define MIN_RELEVANCE (4 * ART_FINE)
#define MAX_RELEVANCE (3 * ART_FINE)
#define LENGTH_BITS 28 /* of fraction, in the reciprocal of a length */

/* Moves each relevance by `rate` times the feature's part in the distance to one voter. */
static void learn_relevance(art_model *model, const art_ballot *ballot, art_box sample, size_t voter, int32_t rate) {
    const art_box box = art_category(model, ballot->voters.category[voter]), weights = art_stream_weights(model);
    const uint32_t per_length = art_exp2(LENGTH_BITS * ART_BIT - (ballot->remoteness[voter] + ART_BIT) / 2);
    art_feature *feature = art_features(model);
    unsigned dither = (unsigned)art_lot(model, (unsigned)voter);
    for (size_t i = 0, n = model->n_features; i < n; i++, feature++) {
        const uint32_t term = art_weigh(art_gap(art_get(box, i), art_get(sample, i)), art_get(weights, i).below, art_is_wide(box));
        const int root = (int)ART_MIN(term * per_length >> (LENGTH_BITS - ART_UNIT_BITS), ART_TOP);
        dither = art_next_dither(dither);
        art_nudge(&feature->relevance, art_step(art_step(root, root, 0), rate, dither), -MIN_RELEVANCE, MAX_RELEVANCE);
    }
}

int art_review(art_model *model, const art_ballot *ballot, art_box sample, uint16_t label, bool stored) {
    art_stream *stream = art_stream_of(model);
    int errors[ART_CANDIDATES], blame = 0;
    size_t own = ballot->count;
    while (own && ballot->labels[own - 1] != label) own--;
    /* The true class may be one of those off the ballot, or on no ballot at all. */
    if (!own && ballot->labels[(own = ballot->count) - 1] != ART_NONE) return 0;
    own--;
    for (size_t i = 0; i < ballot->count; i++) {
        art_record *record = art_record_of(model, ballot->labels[i]);
        unsigned taken = i == own ? 0 : ballot->chances[i] / 2;
        if (!stored) {
            taken = (unsigned)ART_MIN(taken, (uint32_t)record->credit * 8);
            record->credit = (uint16_t)(record->credit - (taken + 7) / 8);
        }
        blame += (int)taken;
        errors[i] = -(int)taken;
    }
    if (blame < NEGLIGIBLE) return 0;
    errors[own] = blame;

    if (stream->reviews < UINT16_MAX) stream->reviews++;
    const int trust = art_log2(ballot->chances[own] + 1u) - art_log2(ballot->chances[own] + 1u + SLIP);
    const int pace = trust + (art_log2(SETTLING) - art_log2(stream->reviews + (uint32_t)SETTLING)) / 2;
    const int width = art_log2(model->n_features) / 2;
    const int power = stream->sharpness / (ART_FINE / ART_BIT);
    const unsigned dither = (unsigned)art_lot(model, 0);
    const int32_t settled = (int32_t)art_exp2(ART_UNIT_BITS * ART_BIT + pace);

    /* What each voter's log vote should gain, and first the part of it that all share. */
    int32_t gains[ART_MAX_NEAREST], mean_gain = 0, by_say = 0;
    for (size_t i = 0; i < ballot->count; i++) {
        const uint16_t candidate = ballot->labels[i];
        for (size_t j = 0; j < ballot->voters.count; j++) {
            if (art_labels(model)[ballot->voters.category[j]] != candidate) continue;
            mean_gain += gains[j] = art_part(errors[i], (int32_t)art_divide(ballot->votes[j], ART_UNIT_BITS, ballot->support[i]));
        }
        by_say += art_part(art_log2(ballot->support[i]), errors[i]);
        if (!stored) art_nudge(&art_record_of(model, candidate)->bias, art_step(errors[i] / 8, BIAS_RATE, dither), -6 * ART_FINE, 6 * ART_FINE);
        if (art_has_profiles(model) && candidate != ART_NONE && (errors[i] > NEGLIGIBLE || errors[i] < -NEGLIGIBLE)) {
            const int rate = (int)art_exp2(art_log2(EVIDENCE_RATE) + 4 * ART_BIT + pace - width);
            art_learn_evidence(model, sample, candidate, stored ? label : ART_NONE, art_part(errors[i], ART_MIN(rate, ART_UNIT)));
        }
    }
    const int32_t relevance_rate = (int32_t)art_exp2(art_log2(RELEVANCE_RATE) - 3 * ART_BIT + pace + width + power);
    int32_t by_distance = 0, by_doubt = 0;
    for (size_t j = 0; j < ballot->voters.count; j++) {
        const int gain = (int)art_clamp(gains[j] - (mean_gain * ballot->votes[j] >> ART_UNIT_BITS), -ART_TOP, ART_TOP);
        int8_t *doubt = &art_doubts(model)[ballot->voters.category[j]];
        by_distance += art_part(ballot->remoteness[j] - ballot->remoteness[0], gain);
        by_doubt += art_part(*doubt * 8, gain);
        if (gain > NEGLIGIBLE || gain < -NEGLIGIBLE) learn_relevance(model, ballot, sample, j, -art_part(gain, ART_MIN(relevance_rate, ART_UNIT)));
        if (!stored) *doubt = (int8_t)art_clamp(*doubt - art_step(DOUBT, gain, dither) - art_step(*doubt, art_part(FADE, gain < 0 ? -gain : gain), dither), -INT8_MAX, INT8_MAX);
    }
    const int limit = LIMIT;
    by_distance = art_clamp(by_distance * (int32_t)art_exp2(4 * ART_BIT + power) >> 4, -limit, limit);
    art_nudge(&stream->sharpness, art_step((int)by_distance * -16, art_part(SHARPNESS_RATE, settled), dither), -ART_FINE / 2, 5 * ART_FINE);
    art_nudge(&stream->say, art_step((int)art_clamp(by_say, -limit, limit) * 16, art_part(SAY_RATE, settled), dither), ART_FINE / 8, 4 * ART_FINE);
    if (!stored) art_nudge(&stream->wariness, art_step((int)by_doubt, -16 * WARINESS_RATE, dither), 0, 7 * ART_FINE);
    art_set_weights(model);
    return blame;
}
