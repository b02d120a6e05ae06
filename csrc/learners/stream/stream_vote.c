/* The default learner's answer: the nearest categories vote, and the profiles add their evidence.
 */
#include "../learner.h"
#include "stream.h"

#define FEW_CLASSES 3 /* up to which all are weighed, whether they have a voter or not */

void art_find_nearest(const art_model *model, const art_scratch *scratch, art_box sample,
                      art_shortlist *list, art_filter filter) {
    list->wanted = ART_MAX_NEAREST;
#if ART_ON_HOST
    if (scratch->finder) {
        scratch->finder->search(model, scratch->finder, sample, filter, list);
        return;
    }
#endif
    ART_KERNEL(scratch, nearest)(model, sample, art_stream_weights(model), filter, list);
}

#if ART_ON_HOST
void art_start_memo(const art_model *model, art_scratch *scratch, art_memo *memo) {
    memo->finder = (art_finder){.search = ART_KERNEL(scratch, recall)};
    if (!memo->finder.search || !art_is(&model->config, ART_STREAM) || model->count > ART_CHUNK)
        return;
    memo->weights = art_stream_weights(model);
    scratch->finder = &memo->finder;
}
#endif

void art_stream_search(const art_model *model, art_scratch *scratch) {
    if (ART_ON_HOST) art_gauge_of(model, scratch)->category = ART_NONE;
    art_find_nearest(model, scratch, art_sample(model, scratch), art_workspace(model, scratch),
                     ART_ANY_CLASS);
}

/* Where the vote alone decides it has a ceiling, or an absent class's boxes would be outgrown. */
ART_APART int art_standing(const art_model *model, uint16_t category) {
    const uint16_t most = art_has_profiles(model) ? UINT16_MAX : ART_CRAMPED;
    return art_log2(ART_MIN(art_hits(model)[category], most)) / 2 - art_distrust(model, category);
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

/* Every class starts with a little, for its boxes that are off the ballot. */
static ART_HELPER void nominate(art_ballot *ballot, uint16_t label, uint16_t votes) {
    size_t at = 0;
    while (at < ballot->count && ballot->labels[at] != label) at++;
    if (at == ballot->count)
        ballot->labels[ballot->count++] = label, ballot->support[at] = 2 * ART_SLIGHT;
    ballot->support[at] = (uint16_t)(ballot->support[at] + votes);
}

ART_VECTORISED void art_hold_vote(const art_model *model, art_ballot *ballot, art_box sample,
                                  uint16_t counted) {
    const art_stream *stream = art_stream_of(model);
    const size_t n = ballot->voters.count;
    const int32_t power = (int32_t)art_exp2(8 * ART_BIT + stream->sharpness / (ART_FINE / ART_BIT));
    int32_t logs[ART_CANDIDATES];
    /* Distances far below that of the nearest class's last voter count alike. */
    size_t kin = n - 1;
    while (art_labels(model)[ballot->voters.category[kin]] !=
           art_labels(model)[ballot->voters.category[0]])
        kin--;
    const uint32_t blur = ballot->voters.distance[ART_MAX(kin, n > 1)] >> (ART_CLOSE - 1);
    for (size_t i = 0; i < n; i++) {
        ballot->remoteness[i] = (int16_t)art_log2(ballot->voters.distance[i] / 2 + blur / 2 + 1);
        logs[i] = art_standing(model, ballot->voters.category[i]) -
                  ((ballot->remoteness[i] - ballot->remoteness[0]) * power >> 8);
    }
    normalise(logs, n, ART_UNIT_BITS, ballot->votes);

    ballot->count = 0;
    for (size_t i = 0; i < n; i++)
        nominate(ballot, art_labels(model)[ballot->voters.category[i]], ballot->votes[i]);
    for (uint16_t label = 0; !art_is_small(&model->config) && model->label_limit <= FEW_CLASSES &&
                             label < model->label_limit;
         label++) {
        if (ballot->count < stream->classes && art_has_class(model, label))
            nominate(ballot, label, 0);
    }
    if (ballot->count < stream->classes) nominate(ballot, ART_NONE, 0);

    for (size_t i = 0; i < ballot->count; i++) {
        const uint16_t label = ballot->labels[i];
        logs[i] = ((int32_t)stream->say * art_log2(ballot->support[i]) >> ART_FINE_BITS) +
                  art_record_of(model, label)->bias / (ART_FINE / ART_BIT);
        if (!art_has_profiles(model) || ballot->count == 1) continue;
        logs[i] += art_log2(*art_profile(model, label, ART_TOTALS)) / 4;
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
/* The nearest category of an unlisted class. `list` has what the last search found, which serves
 * until all its classes are listed. */
static uint16_t runner_up(const art_model *model, const art_scratch *scratch, art_filter unlisted,
                          art_shortlist *list) {
    for (size_t at = 0; ART_FOR_SPEED && at < list->count; at++) {
        if (art_passes(unlisted, art_labels(model)[list->category[at]])) return list->category[at];
    }
#if ART_ON_HOST
    if (scratch->finder) {
        list->wanted = 1;
        scratch->finder->search(model, scratch->finder, art_sample(model, scratch), unlisted, list);
        return list->count ? list->category[0] : ART_NONE;
    }
#endif
    art_find_nearest(model, scratch, art_sample(model, scratch), list, unlisted);
    return list->count ? list->category[0] : ART_NONE;
}

/* The ratio test: an untaught kind of sample is about as far from the next class as from the
 * nearest. The odds rise as the 11th power of the ratio. */
static uint16_t clearness(const art_model *model, const art_scratch *scratch, uint16_t label) {
    int32_t margin = -(int32_t)(model->config.vigilance / (ART_ONE / ART_BIT));
    for (uint8_t own = 0; own < 2; own++) {
        art_shortlist nearest;
        art_find_nearest(model, scratch, art_sample(model, scratch), &nearest,
                         (art_filter){&label, 1, own});
        if (!nearest.count) return ART_CERTAIN;
        margin += (own ? -1 : 1) * art_log2(nearest.distance[0]);
    }
    return art_chance_at(11 * margin);
}

static ART_TEMPLATE uint8_t rank(const art_model *model, art_scratch *scratch, art_vote *ranking,
                                 uint8_t n) {
    const art_ballot *ballot = art_workspace(model, scratch);
    const uint16_t winning = scratch->answer.probability;
    uint16_t listed[ART_MAX_RANKS], rest = ballot->chances[ballot->count - 1];
    art_shortlist list;
    list.count = 0;
    ranking[0] = scratch->answer;
    uint16_t familiarity = art_stream_familiarity(model, scratch, ranking[0].category);
    if (!art_is_small(&model->config) && model->config.vigilance) {
        const uint16_t clear = clearness(model, scratch, ranking[0].label);
        familiarity = ART_MIN(familiarity, clear);
    }
    ranking[0].probability = art_times(winning, familiarity);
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

uint8_t art_stream_rank(const art_model *model, art_scratch *scratch, art_vote *ranking,
                        uint8_t n) {
#if ART_ON_HOST
    /* One scan serves all the ranks, unless a search for each has been cheaper. */
    art_finder *finder = scratch->finder;
    art_memo memo;
    if (n > 2 &&
        (!finder || n * (uint64_t)finder->work > (uint64_t)finder->searches * model->count))
        art_start_memo(model, scratch, &memo);
    n = rank(model, scratch, ranking, n);
    scratch->finder = finder;
    return n;
#else
    return rank(model, scratch, ranking, n);
#endif
}
#endif
