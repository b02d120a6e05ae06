/* The default learner's answer: the nearest categories vote, and the profiles add their evidence.
 */
#include "../learner.h"
#include "stream.h"

#define BLUR_SHIFT 4     /* distances below 2^-3 of the last voter's count alike */
#define HITS_POWER 10000 /* a vote grows as this power of its category's hits, in 1 / ART_UNIT */
#define UNHEARD 200      /* of ART_UNIT: the vote of a class's boxes that are off the ballot */
#define UNHEARD_LAST 8000
#define PRIOR_POWER 6500 /* a class's odds grow as this power of its samples, in 1 / ART_UNIT */
#define FEW_CLASSES 3    /* up to which all are weighed, whether they have a voter or not */

void art_find_nearest(const art_model *model, const art_scratch *scratch, art_box sample,
                      art_shortlist *list, art_filter filter) {
    list->wanted = ART_MAX_NEAREST;
    ART_KERNEL(scratch, nearest)(model, sample, art_stream_weights(model), filter, list);
}

void art_stream_search(const art_model *model, art_scratch *scratch) {
    art_find_nearest(model, scratch, art_sample(model, scratch), art_workspace(model, scratch),
                     ART_ANY_CLASS);
}

ART_APART int art_standing(const art_model *model, uint16_t category) {
    const int32_t doubt = art_is_small(&model->config) ? 0
                                                       : (int32_t)art_doubts(model)[category] *
                                                             art_stream_of(model)->wariness;
    return art_part(art_log2(art_hits(model)[category]), HITS_POWER) -
           (int)(doubt >> (ART_FINE_BITS + ART_DOUBT_BITS - 8));
}

ART_APART size_t art_first_voter(const art_model *model, const art_shortlist *voters,
                                 uint16_t label, bool other) {
    size_t at = 0;
    while (at < voters->count && (art_labels(model)[voters->category[at]] == label) == other) at++;
    return at;
}

/* Turns logs into shares of 2^bits, less one so that they fit. */
static ART_HELPER void normalise(int32_t *logs, size_t n, uint8_t bits, uint16_t *shares) {
    int32_t top = INT32_MIN;
    uint32_t total = 0;
    for (size_t i = 0; i < n; i++) top = ART_MAX(top, logs[i]);
    for (size_t i = 0; i < n; i++)
        total += (uint32_t)(logs[i] = (int32_t)art_exp2(20 * ART_BIT + logs[i] - top));
    const uint32_t scale = art_divide(1, (uint8_t)(bits + 20), total + 1);
    for (size_t i = 0; i < n; i++) shares[i] = (uint16_t)((uint32_t)logs[i] / 32 * scale >> 15);
}

static ART_HELPER void nominate(art_ballot *ballot, uint16_t label, uint16_t votes,
                                uint16_t unheard) {
    size_t at = 0;
    while (at < ballot->count && ballot->labels[at] != label) at++;
    if (at == ballot->count) ballot->labels[ballot->count++] = label, ballot->support[at] = unheard;
    ballot->support[at] = (uint16_t)(ballot->support[at] + votes);
}

void art_hold_vote(const art_model *model, art_ballot *ballot, art_box sample, uint16_t counted) {
    const art_stream *stream = art_stream_of(model);
    const size_t n = ballot->voters.count;
    const int32_t power = (int32_t)art_exp2(8 * ART_BIT + stream->sharpness / (ART_FINE / ART_BIT));
    int32_t logs[ART_CANDIDATES];
    const uint32_t blur = ballot->voters.distance[n - 1] >> BLUR_SHIFT;
    for (size_t i = 0; i < n; i++) {
        ballot->remoteness[i] = (int16_t)art_log2(ballot->voters.distance[i] / 2 + blur / 2 + 1);
        logs[i] = art_standing(model, ballot->voters.category[i]) -
                  ((ballot->remoteness[i] - ballot->remoteness[0]) * power >> 8);
    }
    normalise(logs, n, ART_UNIT_BITS, ballot->votes);

    const uint16_t unheard = (uint16_t)(UNHEARD + art_part(ballot->votes[n - 1], UNHEARD_LAST));
    ballot->count = 0;
    for (size_t i = 0; i < n; i++)
        nominate(ballot, art_labels(model)[ballot->voters.category[i]], ballot->votes[i], unheard);
    for (uint16_t label = 0; !art_is_small(&model->config) && model->label_limit <= FEW_CLASSES &&
                             label < model->label_limit;
         label++) {
        if (ballot->count < stream->classes && art_has_class(model, label))
            nominate(ballot, label, 0, unheard);
    }
    if (ballot->count < stream->classes) nominate(ballot, ART_NONE, 0, unheard);

    for (size_t i = 0; i < ballot->count; i++) {
        const uint16_t label = ballot->labels[i];
        logs[i] = ((int32_t)stream->say * art_log2(ballot->support[i]) >> ART_FINE_BITS) +
                  art_record_of(model, label)->bias / (ART_FINE / ART_BIT);
        if (!art_has_profiles(model) || ballot->count == 1) continue;
        logs[i] += art_part(art_log2(art_profiles(model, label)->total + 1u), PRIOR_POWER);
        if (label != ART_NONE) logs[i] += art_evidence(model, sample, label, counted);
    }
    normalise(logs, ballot->count, 16, ballot->chances);
}

/* The likeliest class of the ballot that is not yet listed, or the ballot's count. */
static size_t elect(const art_ballot *ballot, const uint16_t *listed, uint8_t n_listed) {
    size_t best = ballot->count;
    for (size_t i = 0; i < ballot->count; i++) {
        if (ballot->labels[i] == ART_NONE ||
            !art_passes((art_filter){listed, n_listed, false}, ballot->labels[i]))
            continue;
        if (best == ballot->count || ballot->chances[i] > ballot->chances[best]) best = i;
    }
    return best;
}

static art_vote vote_for(const art_model *model, const art_ballot *ballot, size_t candidate) {
    const uint16_t label = ballot->labels[candidate];
    const size_t voter = art_first_voter(model, &ballot->voters, label, false);
    return (art_vote){label,
                      voter < ballot->voters.count ? ballot->voters.category[voter] : ART_NONE,
                      ballot->chances[candidate]};
}

void art_stream_decide(const art_model *model, art_scratch *scratch) {
    art_ballot *ballot = art_workspace(model, scratch);
    art_vote *answer = &scratch->answer;
    art_hold_vote(model, ballot, art_sample(model, scratch), ART_NONE);
    *answer = vote_for(model, ballot, elect(ballot, NULL, 0));
    if (art_is_small(&model->config) || answer->category != ART_NONE) return;
    art_shortlist own;
    art_find_nearest(model, scratch, art_sample(model, scratch), &own,
                     (art_filter){&answer->label, 1, true});
    answer->category = own.category[0];
}

#if !ART_PREDICT_ONLY
/* The nearest unlisted class. `list` has what the last search found, which serves until all its
 * classes are listed. */
static uint16_t runner_up(const art_model *model, const art_scratch *scratch, art_filter unlisted,
                          art_shortlist *list) {
    for (size_t at = 0; ART_FOR_SPEED && at < list->count; at++) {
        if (art_passes(unlisted, art_labels(model)[list->category[at]])) return list->category[at];
    }
    art_find_nearest(model, scratch, art_sample(model, scratch), list, unlisted);
    return list->count ? list->category[0] : ART_NONE;
}

uint8_t art_stream_rank(const art_model *model, art_scratch *scratch, art_vote *ranking,
                        uint8_t n) {
    const art_ballot *ballot = art_workspace(model, scratch);
    const uint16_t winning = scratch->answer.probability;
    uint16_t listed[ART_MAX_RANKS], rest = ballot->chances[ballot->count - 1];
    art_shortlist list;
    list.count = 0;
    ranking[0] = scratch->answer;
    ranking[0].probability = art_times(
        winning, art_stream_familiarity(model, art_sample(model, scratch), ranking[0].category));
    n = (uint8_t)ART_MIN(n, art_stream_of(model)->classes);
    for (uint8_t count = 1; ART_WITH_RIVALS && count < n; count++) {
        art_vote *next = &ranking[count];
        listed[count - 1] = next[-1].label;
        const size_t candidate = elect(ballot, listed, count);
        if (candidate < ballot->count) {
            *next = vote_for(model, ballot, candidate);
        } else {
            /* The classes off the ballot take half of what is left to them, each in turn. */
            const uint16_t category =
                runner_up(model, scratch, (art_filter){listed, count, false}, &list);
            if (category == ART_NONE) return count;
            *next = (art_vote){art_labels(model)[category], category, rest /= 2};
        }
        next->probability = art_share(next->probability, art_over(winning, next->probability));
    }
    return n;
}
#endif
