/* The default learner's answer: the nearest categories vote. */
#include "../../core/fixed.h"
#include "../learner.h"
#include "stream.h"

#define TOP_VOTE (24 * ART_BIT) /* log of the strongest vote */
#define BLUR 850                /* distances this far below the reach count alike */
#define MAX_BLUR (30 * ART_BIT)
#define MATURITY_POWER 8960 /* a vote grows as this power of its category's hits */
#define NOVICE_PARTS 8      /* where the first hit counts as one part of this many */

void art_find_nearest(const art_model *model, const art_scratch *scratch, const void *sample,
                      art_shortlist *list, const uint16_t *listed, uint8_t n_listed) {
    list->wanted = ART_MAX_NEAREST;
    ART_KERNEL(scratch, nearest)(model, art_packed_box(model, sample), art_stream_weights(model),
                                 (art_filter){listed, n_listed, false}, list);
}

void art_stream_search(const art_model *model, art_scratch *scratch) {
    art_find_nearest(model, scratch, art_sample(model, scratch).first,
                     art_workspace(model, scratch), NULL, 0);
}

/* The part of a category's log vote that comes from its record. */
static ART_INLINE int32_t worth_of(const art_model *model, uint16_t category) {
    unsigned experience = NOVICE_PARTS * (art_maturity(model, category) - 1u) + 1;
    int32_t doubt = (int32_t)art_doubts(model)[category] * art_stream_of(model)->wariness;
    return art_step(art_log2(experience), MATURITY_POWER, 0) -
           (doubt >> (ART_FINE_BITS + ART_DOUBT_BITS - 8));
}

int32_t art_stream_worth(art_model *model, uint16_t category) { return worth_of(model, category); }

/* The log of a category's vote. `beyond` is its remoteness less that of the nearest. */
static ART_INLINE int32_t score_of(const art_model *model, uint16_t category, int beyond) {
    return worth_of(model, category) -
           ((int32_t)beyond * art_stream_of(model)->sharpness >> ART_FINE_BITS);
}

/* A box's remoteness is the log of its distance plus this. */
static uint32_t blur_of(const art_model *model) {
    const art_stream *stream = art_stream_of(model);
    int blur = stream->gain + stream->reach - BLUR;
    return art_exp2(ART_MIN(blur, MAX_BLUR));
}

ART_APART uint32_t art_votes_for(const art_model *model, const art_ballot *ballot, uint16_t label) {
    uint32_t votes = 0;
    for (size_t i = 0; i < ballot->voters.count; i++) {
        votes += art_labels(model)[ballot->voters.category[i]] == label ? ballot->votes[i] : 0;
    }
    return votes;
}

/* The unlisted class with the most votes, and its nearest category. */
static uint32_t elect(const art_model *model, const art_ballot *ballot, const uint16_t *listed,
                      uint8_t n_listed, art_vote *elected) {
    uint32_t most = 0;
    elected->label = ART_NONE;
    for (size_t i = 0; i < ballot->voters.count; i++) {
        if (ART_FOR_SPEED && most > ballot->total / 2) break;
        uint16_t category = ballot->voters.category[i], label = art_labels(model)[category];
        if (!art_passes((art_filter){listed, n_listed, false}, label)) continue;
        uint32_t votes = art_votes_for(model, ballot, label);
        if (elected->label == ART_NONE || votes > most) {
            most = votes;
            *elected = (art_vote){label, category, 0};
        }
    }
    return most;
}

void art_stream_decide(const art_model *model, art_scratch *scratch) {
    art_ballot *ballot = art_workspace(model, scratch);
    const size_t count = ballot->voters.count;
    const uint32_t blur = blur_of(model);
    int32_t scores[ART_MAX_NEAREST], top = INT32_MIN;
    for (size_t i = 0; i < count; i++) {
        ballot->remoteness[i] = (int16_t)art_log2(ballot->voters.distance[i] + blur);
        scores[i] = score_of(model, ballot->voters.category[i],
                             ballot->remoteness[i] - ballot->remoteness[0]);
        top = ART_MAX(top, scores[i]);
    }
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += ballot->votes[i] = art_exp2(TOP_VOTE + scores[i] - top);
    }
    ballot->top_score = top;
    ballot->total = total;
    ballot->winning = elect(model, ballot, NULL, 0, &scratch->answer);
}

#if !ART_PREDICT_ONLY
/* The nearest unlisted class, and the vote that it would have had. `list` has what the last search
 * found, which serves until all its classes are listed. */
static uint32_t runner_up(const art_model *model, const art_scratch *scratch, art_filter unlisted,
                          art_shortlist *list, art_vote *found) {
    const art_ballot *ballot = art_workspace(model, scratch);
    size_t at = 0;
    while (ART_FOR_SPEED && at < list->count &&
           !art_passes(unlisted, art_labels(model)[list->category[at]]))
        at++;
    if (!ART_FOR_SPEED || at == list->count) {
        art_find_nearest(model, scratch, art_sample(model, scratch).first, list, unlisted.labels,
                         unlisted.count);
        if (!list->count) return 0;
        at = 0;
    }
    *found = (art_vote){art_labels(model)[list->category[at]], list->category[at], 0};
    int beyond = art_log2(list->distance[at] + blur_of(model)) - ballot->remoteness[0];
    return art_exp2(TOP_VOTE +
                    ART_MIN(score_of(model, found->category, beyond) - ballot->top_score, 0));
}

uint8_t art_stream_rank(const art_model *model, art_scratch *scratch, art_vote *ranking,
                        uint8_t n) {
    const art_ballot *ballot = art_workspace(model, scratch);
    uint16_t listed[ART_MAX_RANKS];
    art_shortlist list;
    list.count = 0;
    ranking[0] = scratch->answer;
    ranking[0].probability = art_confidence(model, ballot);
    uint8_t count = 1;
    for (; count < n; count++) {
        art_vote *next = &ranking[count];
        listed[count - 1] = next[-1].label;
        uint32_t votes = elect(model, ballot, listed, count, next);
        if (next->label == ART_NONE)
            votes = runner_up(model, scratch, (art_filter){listed, count, false}, &list, next);
        if (next->label == ART_NONE) break;
        next->probability = art_share(votes, ballot->winning - votes);
    }
    return count;
}
#endif
