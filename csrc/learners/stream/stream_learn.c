/* The default learner's update: move the two boxes that compete for a sample, or add one. */
#include "../../core/fixed.h"
#include "../learner.h"
#include "stream.h"

#define NOBODY ART_MAX_NEAREST /* no such voter */

/* Logs of ratios of distances. */
#define SAFE_MARGIN 256    /* by which the own class must beat the rival, or a box is added */
#define CRAMPED_MARGIN 128 /* by which it may lose, in a cramped model */
#define NOVEL 256          /* past the reach: a box is added */
#define UNTESTED_NOVEL 300 /* short of the reach: the same, in a long run */
#define CONTEST 600        /* the widest margin that is still a contest */
#define CONTEST_FALL 240   /* heat falls by this times the squared margin, in 256ths */

/* Samples for each box, from which a full model would rather move boxes than replace them. */
#define CRAMPED 8

#define ESTABLISHED 8 /* hits, past which a box was not just made for a repeated sample */

#define SEASON 16384 /* samples after which NOVEL counts once more */

/* Rates, in 1 / ART_UNIT. Those of a contest are scaled by its heat, which is 1 at a tie. */
#define PULL 9000
#define CONTEST_PULL 13500
#define CRAMPED_PULL 2400
#define CRAMPED_CONTEST_PULL 27000
#define INWARD 13000      /* of the pull, for a side that has the sample within it */
#define SHARED_PULL 20000 /* of the pull, when the sample gets a box of its own too */
#define PUSH 3500
#define CALM_URGENCY 6500   /* of learning the relevances */
#define ERROR_URGENCY 21500 /* more, times the share of wrong votes */
#define SHARPNESS_RATE 400
#define WARINESS_RATE 1000
#define FORGIVENESS 8000 /* of the own box's doubt */

#define MIN_SHARPNESS 2048
#define MIN_WARINESS 1500
#define MAX_POWER 32000  /* of either */
#define DISCREDITED 190  /* a box whose worth is this far below zero gives up its place */
#define DOUBT 18         /* for a wrong vote that is the whole ballot */
#define CONTRADICTION 60 /* instead, if the box holds the sample */

static int share_of(uint32_t votes, uint32_t total) {
    return (int)art_divide(votes, ART_UNIT_BITS, total + 1);
}

static void pull(art_model *model, uint16_t category, art_box sample, int rate) {
    const art_box box = art_category(model, category);
    const uint16_t full = art_full(&model->config);
    const int inward = art_step(rate, INWARD, 0);
    unsigned dither = art_first_dither(model);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        art_sides sides = art_get(box, i), cells = art_get(sample, i);
        if (art_is_missing(cells, full)) continue;
        dither = art_next_dither(dither);
        /* Both ends round in the same direction, so they cannot cross. */
        int up = (int)cells.below - (int)sides.below, down = (int)sides.above - (int)cells.above;
        sides.below = (uint16_t)((int)sides.below + art_step(up, up < 0 ? rate : inward, dither));
        sides.above =
            (uint16_t)((int)sides.above - art_step(down, down > 0 ? rate : inward, dither));
        art_put(box, i, sides);
    }
}

/* Stops short of the outermost cells, which stand for values beyond the range. */
static void push(art_model *model, uint16_t category, art_box sample, int rate) {
    const art_box box = art_category(model, category);
    unsigned dither = art_first_dither(model);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        art_sides sides = art_get(box, i), cells = art_get(sample, i);
        int away =
            (int)art_over(sides.below, cells.below) - (int)art_over(sides.above, cells.above);
        dither = art_next_dither(dither);
        const int lowest = -(int)art_over(sides.below, 1), highest = (int)art_over(sides.above, 1);
        const int step = art_step(away, rate, dither);
        const uint16_t shift = (uint16_t)ART_MAX(ART_MIN(step, highest), lowest);
        art_put(box, i,
                (art_sides){(uint16_t)(sides.below + shift), (uint16_t)(sides.above - shift)});
    }
}

/* Hands what a category stood for to a close neighbour of its class, if it has one. */
static void bequeath(art_model *model, const art_scratch *scratch, uint16_t category) {
    art_ballot *ballot = art_workspace(model, scratch);
    const art_box box = art_category(model, category);
    const art_box centre = art_packed_box(model, art_at(ballot, ART_BALLOT_BYTES));
    const uint16_t full = art_full(&model->config);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        art_sides sides = art_get(box, i);
        uint16_t middle = (uint16_t)(((uint32_t)sides.below + full - sides.above) / 2);
        art_put(centre, i, (art_sides){middle, (uint16_t)(full - middle)});
    }
    art_find_nearest(model, scratch, centre.first, &ballot->voters, NULL, 0);
    uint16_t *hits = art_hits(model), *tries = art_tries(model);
    for (size_t i = 0; i < ballot->voters.count; i++) {
        uint16_t heir = ballot->voters.category[i];
        if (heir == category || art_labels(model)[heir] != art_labels(model)[category]) continue;
        uint16_t own = art_maturity(model, category);
        pull(model, heir, centre, share_of(own, own + art_maturity(model, heir) - 1u));
        uint32_t all_tries = (uint32_t)tries[heir] + tries[category];
        uint8_t halve = all_tries > UINT16_MAX;
        hits[heir] = (uint16_t)(((uint32_t)hits[heir] + hits[category]) >> halve);
        tries[heir] = (uint16_t)(all_tries >> halve);
        return;
    }
}

/* Puts a category at the sample, with its missing features from `donor`. It replaces a discredited
 * rival, so that outdated boxes do not crowd the ballot. This spoils the ballot. */
static void add_category(art_model *model, const art_scratch *scratch, uint16_t label,
                         uint16_t donor, uint16_t rival) {
    uint16_t category = model->count;
    if (rival != ART_NONE && art_stream_worth(model, rival) < -DISCREDITED &&
        art_class_size(model, art_labels(model)[rival]) > 1) {
        category = rival;
    } else if (category == model->config.max_categories) {
        category = art_least_used(model, label);
        bequeath(model, scratch, category);
    }
    art_commit(model, category, art_sample(model, scratch), label, donor);
    art_doubts(model)[category] = 0;
}

/* Doubts the wrong voters. Sharpness and wariness take a step up the gradient of the label's log
 * likelihood. Returns the share of the votes that were wrong. */
static int review_votes(art_model *model, const art_ballot *ballot, uint16_t label) {
    const uint32_t right = art_votes_for(model, ballot, label);
    /* In a long run, the other classes have no chance to earn back what doubt takes. */
    const int usual_cost = art_in_long_run(model) ? 0 : DOUBT;
    int32_t by_distance = 0, by_doubt = 0;
    for (size_t i = 0; i < ballot->voters.count; i++) {
        uint8_t *doubt = &art_doubts(model)[ballot->voters.category[i]];
        int undue = share_of(ballot->votes[i], ballot->total), cost = 0;
        if (art_labels(model)[ballot->voters.category[i]] == label) {
            undue -= share_of(ballot->votes[i], right);
        } else {
            cost = ballot->voters.distance[i] ? usual_cost : CONTRADICTION;
        }
        by_distance += (int32_t)undue * (ballot->remoteness[i] - ballot->remoteness[0]);
        by_doubt += (int32_t)undue * *doubt;
        *doubt =
            (uint8_t)ART_MIN(*doubt + art_step(cost, undue, art_first_dither(model)), UINT8_MAX);
    }
    if (right) {
        art_stream *stream = art_stream_of(model);
        art_nudge(&stream->sharpness, art_step(SHARPNESS_RATE, by_distance >> 8, ART_UNIT / 2),
                  MIN_SHARPNESS, MAX_POWER);
        art_nudge(&stream->wariness,
                  art_step(WARINESS_RATE, by_doubt >> ART_DOUBT_BITS, ART_UNIT / 2), MIN_WARINESS,
                  MAX_POWER);
    }
    return share_of(ballot->total - right, ballot->total);
}

static bool is_cramped(const art_model *model) {
    return model->count == model->config.max_categories &&
           art_stream_of(model)->age / CRAMPED >= model->count;
}

/* Whether the nearest category of the sample's class fails to account for it. In a long run its
 * rivals may be still to come, so boxes are laid more densely. */
static bool needs_category(const art_model *model, const art_ballot *ballot, size_t own,
                           int margin) {
    const art_stream *stream = art_stream_of(model);
    if (!ballot->voters.distance[own]) return false;
    int novelty = ballot->remoteness[own] - stream->gain - stream->reach;
    if (art_in_long_run(model) && novelty > -UNTESTED_NOVEL) return true;
    /* Each box added lowers the reach, so a steady stream would fill any model unless the bar rose.
     */
    int bar = NOVEL * (1 + (int)(stream->age / SEASON));
    return is_cramped(model) ? margin < -CRAMPED_MARGIN : margin < SAFE_MARGIN || novelty > bar;
}

/* `own` is the nearest voter with the sample's label, and `rival` the nearest with another. */
static void adapt(art_model *model, const art_scratch *scratch, uint16_t label, size_t own,
                  size_t rival) {
    const art_ballot *ballot = art_workspace(model, scratch);
    const uint16_t *voters = ballot->voters.category;
    const art_box sample = art_sample(model, scratch);
    int error = rival == NOBODY ? 0 : review_votes(model, ballot, label);
    if (own == NOBODY) {
        add_category(model, scratch, label, voters[0], voters[0]);
        return;
    }
    int margin = INT16_MAX;
    int32_t heat = 0;
    if (rival != NOBODY) margin = ballot->remoteness[rival] - ballot->remoteness[own];
    if (margin < CONTEST && margin > -CONTEST) {
        heat = (int32_t)art_exp2(ART_UNIT_BITS * ART_BIT -
                                 ((int32_t)margin * margin * CONTEST_FALL >> 16));
        int urgency = CALM_URGENCY + art_step(error, ERROR_URGENCY, 0);
        art_learn_relevance(model, sample.first, ballot, own, rival, art_step(urgency, heat, 0));
        push(model, voters[rival], sample, art_step(PUSH, heat, 0));
    }
    const uint16_t category = voters[own];
    const bool adding = needs_category(model, ballot, own, margin);

    int rate = is_cramped(model) ? CRAMPED_PULL + art_step(CRAMPED_CONTEST_PULL, heat, 0)
                                 : PULL + art_step(CONTEST_PULL, heat, 0);
    rate = (int)art_exp2(art_log2((unsigned)rate) - art_log2(art_maturity(model, category)) / 2);
    pull(model, category, sample, adding ? art_step(rate, SHARED_PULL, 0) : rate);
    uint8_t *doubt = &art_doubts(model)[category];
    *doubt = (uint8_t)(*doubt - art_step(*doubt, FORGIVENESS, art_first_dither(model)));
    if (!adding) return;
    add_category(model, scratch, label, category, rival == NOBODY ? ART_NONE : voters[rival]);
}

/* Scores the answer that the sample got, and learns from it. */
static void review(art_model *model, art_scratch *scratch, uint16_t label) {
    const art_ballot *ballot = art_workspace(model, scratch);
    const art_shortlist *voters = &ballot->voters;
    uint16_t nearest = ART_NONE;
    if (voters->count) {
        if (!scratch->decided) art_stream_decide(model, scratch);
        art_measure_reach(model, ballot);
        nearest = voters->category[0];
    }
    size_t own = NOBODY, rival = NOBODY;
    for (size_t i = voters->count; i--;) {
        bool right = art_labels(model)[voters->category[i]] == label;
        own = right ? i : own;
        rival = right ? rival : i;
    }
    if (own == NOBODY && !art_class_size(model, label)) {
        /* No box is to blame for a class that is new. If the next sample has it too, it is being
         * taught by itself. */
        art_stream_of(model)->run = ART_LONG_RUN;
        add_category(model, scratch, label, nearest, ART_NONE);
        return;
    }
    const art_vote *answer = &scratch->answer;
    const bool right = answer->label == label;
    /* Junk, and a stuck sensor, get each class in turn at one place, which shows no swap. */
    const bool telling = !scratch->unsettled &&
                         (right || voters->distance[0] || art_hits(model)[nearest] > ESTABLISHED);
    if (telling && art_watch_for_swap(model, ballot, answer->label, label)) return;
    art_calibrate(model, ballot, right);
    art_tally(&art_hits(model)[answer->category], &art_tries(model)[answer->category], right);
    adapt(model, scratch, label, own, rival);
}

void art_stream_learn(art_model *model, art_scratch *scratch, uint16_t label) {
    art_stream *stream = art_stream_of(model);
    stream->run =
        label == stream->last_label ? (uint16_t)(ART_MIN(stream->run, ART_LONG_RUN) + 1) : 1;
    stream->last_label = label;
    review(model, scratch, label);
    art_track_features(model, art_sample(model, scratch));
}
