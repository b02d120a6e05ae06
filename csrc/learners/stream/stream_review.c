/* Learning the metric and the vote: one step up the gradient of the label's log likelihood. */
#include "stream.h"

#define MIN_RELEVANCE (4 * ART_FINE)
#define MAX_RELEVANCE (3 * ART_FINE)
#define LENGTH_BITS 28 /* of fraction, in the reciprocal of a length */

/* Moves each relevance by `rate` times the feature's part in the distance to one voter. */
static ART_TEMPLATE void nudge_relevances(art_model *model, const art_ballot *ballot,
                                          art_box sample, size_t voter, int32_t rate) {
    const art_box box = art_category(model, ballot->voters.category[voter]),
                  weights = art_stream_weights(model);
    const uint32_t per_length =
        art_exp2(LENGTH_BITS * ART_BIT - (ballot->remoteness[voter] + ART_BIT) / 2);
    int16_t *relevances = art_relevances(model);
    const size_t n = model->n_features;
    const unsigned dither = (unsigned)art_lot(model, (unsigned)voter);
    ART_IN_LANES for (size_t i = 0; i < n; i++) {
        const uint32_t term = art_weigh(art_gap(art_get(box, i), art_get(sample, i)),
                                        art_get(weights, i).below, art_is_wide(box));
        const int root = (int)ART_MIN(term * per_length >> (LENGTH_BITS - ART_UNIT_BITS), ART_TOP);
        art_nudge(&relevances[i], art_step(art_step(root, root, 0), rate, art_dither_at(dither, i)),
                  -MIN_RELEVANCE, MAX_RELEVANCE);
    }
}

ART_VECTORISED static void learn_relevance(art_model *model, const art_ballot *ballot,
                                           art_box sample, size_t voter, int32_t rate) {
    ART_FOR_CELLS(model, sample, nudge_relevances(model, ballot, sample, voter, rate));
}

/* Each class takes the chance that it was wrongly given, as far as its credit goes, and the right
 * one gains the sum. Returns the right one's place, or the ballot's count if it has none. */
static size_t share_blame(art_model *model, const art_ballot *ballot, uint16_t label, bool stored,
                          int *errors) {
    size_t own = 0;
    while (own < ballot->count && ballot->labels[own] != label && ballot->labels[own] != ART_NONE)
        own++;
    int blame = 0;
    for (size_t i = 0; i < ballot->count; i++) {
        uint16_t *credit = &art_record_of(model, ballot->labels[i])->credit;
        unsigned taken = i == own ? 0 : ballot->chances[i] / (2 * ART_UNIT / ART_FINE);
        if (!stored) *credit = (uint16_t)(*credit - (taken = ART_MIN(taken, *credit)));
        errors[i] = -(int)(taken * (ART_UNIT / ART_FINE));
        blame -= errors[i];
    }
    errors[own] = blame;
    return own;
}

/* Moves one of the learned factors by `rate` times a gradient that is a logarithm. */
static ART_HELPER void descend(const art_model *model, int16_t *factor, int32_t gradient, int rate,
                               int low, int high) {
    const int most = INT16_MAX / (ART_FINE / ART_BIT);
    art_nudge(factor,
              art_step((int)art_clamp(gradient, -most, most) * (ART_FINE / ART_BIT), rate,
                       art_dither(model)),
              low, high);
}

static ART_HELPER int scaled_rate(int logarithm) {
    return (int)ART_MIN(art_exp2(art_log2(ART_RATE) + logarithm), ART_TOP);
}

static inline bool matters(int error) { return error > ART_SLIGHT || error < -ART_SLIGHT; }

/* `gains` has what each voter's class should gain by its vote, before the others lose by it. */
static void review_voters(art_model *model, const art_ballot *ballot, art_box sample,
                          const int *gains, int pace, bool stored) {
    art_stream *stream = art_stream_of(model);
    const int power = stream->sharpness / (ART_FINE / ART_BIT);
    const int rate = scaled_rate(pace + art_log2(model->n_features) / 2 + power - 3 * ART_BIT);
    int32_t shared = 0, by_distance = 0, by_doubt = 0;
    for (size_t i = 0; i < ballot->voters.count; i++) shared += gains[i];
    for (size_t i = 0; i < ballot->voters.count; i++) {
        const int gain = (int)art_clamp(gains[i] - (shared * ballot->votes[i] >> ART_UNIT_BITS),
                                        -ART_TOP, ART_TOP);
        int8_t *doubt = &art_doubts(model)[ballot->voters.category[i]];
        by_distance -= art_part(ballot->remoteness[i] - ballot->remoteness[0], gain);
        by_doubt -= art_part(*doubt * (ART_BIT >> ART_DOUBT_BITS), gain);
        if (matters(gain)) learn_relevance(model, ballot, sample, i, -art_part(gain, rate));
        if (!stored)
            *doubt = (int8_t)art_clamp(*doubt - art_step(ART_DOUBT, gains[i], art_dither(model)), 0,
                                       INT8_MAX);
    }
    descend(model, &stream->sharpness, by_distance, scaled_rate(pace + power), -ART_FINE / 2,
            5 * ART_FINE);
    if (!stored) descend(model, &stream->wariness, by_doubt, ART_RATE, 0, 7 * ART_FINE);
}

int art_review(art_model *model, const art_ballot *ballot, art_box sample, uint16_t label,
               bool stored) {
    art_stream *stream = art_stream_of(model);
    int errors[ART_CANDIDATES + 1], gains[ART_MAX_NEAREST];
    const size_t own = share_blame(model, ballot, label, stored, errors);
    if (own == ballot->count || !matters(errors[own])) return 0;
    if (stream->reviews < UINT16_MAX) stream->reviews++;
    /* A label that had next to no chance is more likely a slip than a lesson. */
    const int trust =
        art_log2(art_share(ballot->chances[own] + UINT32_C(1), ART_SLIGHT / 2)) - 16 * ART_BIT;
    const int pace =
        trust + (art_log2(ART_SETTLING) - art_log2(stream->reviews + (uint32_t)ART_SETTLING)) / 2;
    int32_t by_say = 0;
    for (size_t i = 0; i < ballot->count; i++) {
        const uint16_t candidate = ballot->labels[i];
        for (size_t j = 0; j < ballot->voters.count; j++) {
            if (art_labels(model)[ballot->voters.category[j]] != candidate) continue;
            gains[j] = art_part(errors[i], (int32_t)art_divide(ballot->votes[j], ART_UNIT_BITS,
                                                               ballot->support[i]));
        }
        by_say += art_part(art_log2(ballot->support[i]), errors[i]);
        if (!stored)
            descend(model, &art_record_of(model, candidate)->bias, errors[i] / (ART_UNIT / ART_BIT),
                    ART_RATE, -6 * ART_FINE, 6 * ART_FINE);
        if (art_has_profiles(model) && candidate != ART_NONE && matters(errors[i])) {
            const int rate = scaled_rate(pace - art_log2(model->n_features) / 2 + 5 * ART_BIT);
            art_learn_evidence(model, sample, candidate, stored ? label : ART_NONE,
                               art_part(errors[i], rate));
        }
    }
    /* This gradient spans several bits, and the factor sets every confidence: it moves slowest. */
    descend(model, &stream->say, by_say, scaled_rate(pace - 2 * ART_BIT), ART_SLIGHT, 4 * ART_FINE);
    review_voters(model, ballot, sample, gains, pace, stored);
    art_set_weights(model);
    return errors[own];
}
