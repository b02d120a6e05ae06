/* The default learner's answer: the nearest categories vote. */
#include "fixed.h"
#include "learner.h"
#include "stream.h"

#define TOP_VOTE (24 * ART_BIT) /* log of the strongest vote */
#define BLUR 700                /* distances this far below the typical one count alike */
#define MATURITY_POWER 77       /* a vote grows as this power of its category's hits, in 256ths */
#define NOVICE 200              /* and loses this much more if there has been only one */
#define FADE 6                  /* lost for each multiple of the nearest voter's distance */
#define MAX_FADE (10 * ART_BIT)

void art_find_nearest(const art_model *model, const art_scratch *scratch, art_box sample,
                      art_filter filter, art_shortlist *list) {
    list->wanted = ART_MAX_NEAREST;
    ART_KERNEL(scratch, nearest)(model, sample, art_stream_weights(model), filter, list);
}

void art_stream_search(const art_model *model, art_scratch *scratch) {
    art_find_nearest(model, scratch, art_sample(model, scratch), (art_filter){NULL, 0, false},
                     art_workspace(model, scratch));
}

/* The log of a category's vote. `beyond` is its remoteness less that of the nearest. */
static int32_t score_of(const art_model *model, uint16_t category, int32_t beyond) {
    uint16_t maturity = art_maturity(model, category);
    return (art_log2(maturity) * MATURITY_POWER >> 8) - (maturity == 1) * NOVICE -
           art_doubts(model)[category] * (ART_BIT / ART_DOUBT_BIT) -
           (beyond * art_stream_of(model)->sharpness) / (ART_BIT * ART_FINE) -
           FADE * (int32_t)art_exp2(ART_MIN(beyond, MAX_FADE));
}

static int32_t remoteness_of(const art_model *model, uint32_t distance) {
    const art_stream *stream = art_stream_of(model);
    int32_t blur = art_clamp((int32_t)stream->gain + stream->typical - BLUR, 0, 30 * ART_BIT);
    uint32_t blurred = distance + art_exp2(blur);
    return art_log2(blurred < distance ? UINT32_MAX : blurred);
}

uint32_t art_votes_for(const art_model *model, const art_ballot *ballot, uint16_t label) {
    uint32_t votes = 0;
    for (uint8_t i = 0; i < ballot->voters.count; i++) {
        votes += art_labels(model)[ballot->voters.category[i]] == label ? ballot->votes[i] : 0;
    }
    return votes;
}

/* The class with the most votes that passes the filter, with its nearest category. */
static uint32_t elect(const art_model *model, const art_ballot *ballot, art_filter filter,
                      art_vote *elected) {
    uint32_t most = 0;
    elected->label = ART_NONE;
    for (uint8_t i = 0; i < ballot->voters.count && most <= ballot->total / 2; i++) {
        uint16_t category = ballot->voters.category[i], label = art_labels(model)[category];
        if (!art_passes(filter, label)) continue;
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
    const uint8_t count = (uint8_t)ballot->voters.count;
    int32_t scores[ART_MAX_NEAREST], top = INT32_MIN;
    for (uint8_t i = 0; i < count; i++) {
        ballot->remoteness[i] = (int16_t)remoteness_of(model, ballot->voters.distance[i]);
        scores[i] = score_of(model, ballot->voters.category[i],
                             ballot->remoteness[i] - ballot->remoteness[0]);
        top = ART_MAX(top, scores[i]);
    }
    uint32_t total = 0;
    for (uint8_t i = 0; i < count; i++) {
        total += ballot->votes[i] = art_exp2(TOP_VOTE + scores[i] - top);
    }
    ballot->top_score = top;
    ballot->total = total;
    ballot->winning = elect(model, ballot, (art_filter){NULL, 0, false}, &scratch->answer);
}

/* The nearest class that passes the filter, and the vote that it would have had. */
static uint32_t runner_up(const art_model *model, const art_scratch *scratch, art_filter filter,
                          art_vote *found) {
    const art_ballot *ballot = art_workspace(model, scratch);
    art_shortlist list;
    art_find_nearest(model, scratch, art_sample(model, scratch), filter, &list);
    if (!list.count) return 0;
    *found = (art_vote){art_labels(model)[list.category[0]], list.category[0], 0};
    int32_t beyond = remoteness_of(model, list.distance[0]) - ballot->remoteness[0];
    return art_exp2(TOP_VOTE +
                    ART_MIN(score_of(model, found->category, beyond) - ballot->top_score, 0));
}

uint8_t art_stream_rank(const art_model *model, art_scratch *scratch, art_vote *ranking,
                        uint8_t n) {
    const art_ballot *ballot = art_workspace(model, scratch);
    uint16_t listed[ART_MAX_RANKS];
    ranking[0] = scratch->answer;
    ranking[0].probability = art_confidence(model, ballot);
    uint8_t count = 1;
    for (; count < n; count++) {
        art_vote *next = &ranking[count];
        listed[count - 1] = next[-1].label;
        art_filter unlisted = {listed, count, false};
        uint32_t votes = elect(model, ballot, unlisted, next);
        if (next->label == ART_NONE) votes = runner_up(model, scratch, unlisted, next);
        if (next->label == ART_NONE) break;
        next->probability = art_share(votes, ballot->winning - votes);
    }
    return count;
}
