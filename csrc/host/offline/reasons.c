#include "reasons.h"

#include <math.h>

#include "../../learners/stream/stream.h"

#define LN_2 0.6931471805599453

/* ---- The default learner ---- */

static size_t place_on(const art_ballot *ballot, uint16_t label) {
    size_t at = 0;
    while (at + 1 < ballot->count && ballot->labels[at] != label) at++;
    return at; /* the last stands for the classes that are off the ballot */
}

static uint16_t nearest_of(const art_model *model, const art_scratch *scratch, uint16_t label) {
    const art_shortlist *voters = art_workspace(model, scratch);
    const size_t at = art_first_voter(model, voters, label, false);
    if (at < voters->count) return voters->category[at];
    art_shortlist own;
    art_find_nearest(model, scratch, art_sample(model, scratch), &own,
                     (art_filter){&label, 1, true});
    return own.category[0];
}

static double squared_gap(const art_model *model, art_box sample, uint16_t category,
                          size_t feature) {
    const uint16_t gap =
        art_gap(art_get(art_category(model, category), feature), art_get(sample, feature));
    const double term =
        art_weigh(gap, art_get(art_stream_weights(model), feature).below, sample.wide);
    return term * term;
}

/* Shares out among the features what the two nearest boxes' distances did for the vote. */
static void split_vote(const art_model *model, const art_scratch *scratch, uint16_t rival,
                       art_odds *odds) {
    const art_stream *stream = art_stream_of(model);
    const art_ballot *ballot = art_workspace(model, scratch);
    const art_box sample = art_sample(model, scratch);
    const uint16_t own = scratch->answer.category, other = nearest_of(model, scratch, rival);
    /* The vote adds a blur to every distance, which shows in the first voter's remoteness. */
    double near = 2 * exp2((double)ballot->remoteness[0] / ART_BIT) - ballot->voters.distance[0];
    double further = 0;
    for (size_t i = 0; i < model->n_features; i++) {
        const double term = squared_gap(model, sample, own, i);
        near += term;
        further += odds->nearness[i] = squared_gap(model, sample, other, i) - term;
    }
    const double say = (double)stream->say / ART_FINE,
                 power = exp2((double)stream->sharpness / ART_FINE);
    const int lead = art_log2(ballot->support[place_on(ballot, scratch->answer.label)]) -
                     art_log2(ballot->support[place_on(ballot, rival)]);
    const double vote = say * lead * (LN_2 / ART_BIT);
    double slope = say * power * (further != 0 ? log1p(further / near) / further : 1 / near);
    /* A class keeps some vote however far it is, so distance can do no more than the vote shows. */
    if (further * vote >= 0 && fabs(slope * further) > fabs(vote)) slope = vote / further;
    for (size_t i = 0; i < model->n_features; i++) odds->nearness[i] *= slope;
    odds->other_voters = vote - slope * further;
}

/* The odds when the vote has no say and the sample no value. */
static double bias_of(art_model *model, const art_scratch *scratch, uint16_t rival, art_box blank) {
    art_stream *stream = art_stream_of(model);
    art_ballot ballot = *(const art_ballot *)art_workspace(model, scratch);
    const int16_t say = stream->say;
    stream->say = 0;
    art_hold_vote(model, &ballot, blank, ART_NONE);
    stream->say = say;
    const size_t at = place_on(&ballot, rival);
    /* The first class off the ballot takes half of what is left to them all. */
    const double chance = (ballot.chances[at] + 0.5) / (ballot.labels[at] == rival ? 1 : 2);
    return log((ballot.chances[place_on(&ballot, scratch->answer.label)] + 0.5) / chance);
}

void art_split_odds(art_model *model, const art_scratch *scratch, uint16_t rival, art_odds *odds) {
    const art_ballot *ballot = art_workspace(model, scratch);
    const art_box sample = art_sample(model, scratch), alone = art_packed_box(model, odds->room);
    const art_vote answer = scratch->answer;
    const art_sides missing = {art_full(&model->config), art_full(&model->config)};
    for (size_t i = 0; i < model->n_features; i++) art_put(alone, i, missing);
    odds->familiarity =
        (double)art_stream_familiarity(model, scratch, answer.category) / ART_CERTAIN;
    if (rival != ART_NONE) {
        split_vote(model, scratch, rival, odds);
        odds->bias = bias_of(model, scratch, rival, alone);
    }
    const bool weighed = rival != ART_NONE && art_has_profiles(model);
    const bool is_listed = ballot->labels[place_on(ballot, rival)] == rival;
    for (size_t i = 0; i < model->n_features; i++) {
        art_put(alone, i, art_get(sample, i));
        if (weighed) {
            int32_t lead = art_evidence(model, alone, answer.label, ART_NONE);
            if (is_listed) lead -= art_evidence(model, alone, rival, ART_NONE);
            odds->evidence[i] = lead * (LN_2 / ART_BIT);
        }
        if (odds->familiarity < 0.5) {
            odds->strangeness[i] =
                exp2((double)art_strangeness(model, alone, answer.category) / ART_BIT);
        }
        art_put(alone, i, missing);
    }
    if (odds->familiarity >= 0.5) return;
    const double least = exp2((double)art_strangeness(model, alone, answer.category) / ART_BIT);
    for (size_t i = 0; i < model->n_features; i++) odds->strangeness[i] -= least;
}

/* ---- The other box learners ---- */

static uint32_t distance_to(const art_model *model, art_box sample, uint16_t category) {
    const art_box box = art_category(model, category);
    uint32_t distance = 0;
    for (size_t i = 0; i < model->n_features; i++)
        distance += art_gap(art_get(box, i), art_get(sample, i));
    return distance;
}

/* The box that answered if it has the label, or else the label's nearest; or ART_NONE. */
static uint16_t best_box(const art_model *model, const art_scratch *scratch, uint16_t label) {
    uint16_t best = scratch->answer.category;
    if (best < model->count && scratch->answer.label == label) return best;
    uint32_t least = UINT32_MAX;
    best = ART_NONE;
    for (uint16_t j = 0; j < model->count && least; j++) {
        if (art_labels(model)[j] != label) continue;
        const uint32_t distance = distance_to(model, art_sample(model, scratch), j);
        if (distance < least) least = distance, best = j;
    }
    return best;
}

int art_compare_boxes(const art_model *model, const art_scratch *scratch, uint16_t label,
                      uint16_t rival, double *nearer, double *narrower) {
    const uint16_t own = best_box(model, scratch, label), other = best_box(model, scratch, rival);
    if (own == ART_NONE) return false;
    const art_box sample = art_sample(model, scratch);
    const uint16_t full = art_full(&model->config);
    for (size_t i = 0; i < model->n_features; i++) {
        const art_sides cells = art_get(sample, i), ours = art_get(art_category(model, own), i);
        const art_sides theirs =
            other == ART_NONE ? (art_sides){0, 0} : art_get(art_category(model, other), i);
        if (art_is_missing(cells, full)) continue;
        nearer[i] += (double)(art_gap(theirs, cells) - art_gap(ours, cells)) / full;
        narrower[i] += (double)(ours.below + ours.above - theirs.below - theirs.above) / full;
    }
    return !distance_to(model, sample, own);
}

/* ---- What is usual ---- */

size_t art_class_sides(const art_model *model, uint16_t label, uint16_t feature, uint16_t *sides) {
    size_t n = 0;
    for (uint16_t j = 0; j < model->count; j++) {
        if (art_labels(model)[j] != label) continue;
        const art_sides own = art_get(art_category(model, j), feature);
        sides[3 * n] = own.below;
        sides[3 * n + 1] = (uint16_t)(art_full(&model->config) - own.above);
        sides[3 * n++ + 2] = ART_MAX(art_hits(model)[j], 1);
    }
    return n;
}

/* The lowest cell up to which the lows have more than `weight`; or the same from the top for the
 * highs. It is found a byte at a time. */
static uint16_t quantile(const uint16_t *sides, size_t n, bool high, uint32_t weight) {
    const unsigned flip = high ? UINT16_MAX : 0;
    unsigned found = 0;
    for (int shift = 8; shift >= 0; shift -= 8) {
        uint32_t weights[256] = {0};
        for (size_t i = 0; i < n; i++) {
            const unsigned cell = (sides[3 * i + high] ^ flip) >> shift;
            if (cell >> 8 == found) weights[cell & 255] += sides[3 * i + 2];
        }
        unsigned byte = 0;
        while (byte < 255 && weights[byte] <= weight) weight -= weights[byte++];
        found = found << 8 | byte;
    }
    return (uint16_t)(found ^ flip);
}

void art_middle_cells(const uint16_t *sides, size_t n, double tail, uint16_t *cells) {
    uint32_t total = 0;
    for (size_t i = 0; i < n; i++) total += sides[3 * i + 2];
    cells[0] = quantile(sides, n, false, (uint32_t)(total * tail));
    cells[1] = quantile(sides, n, true, (uint32_t)(total * tail));
}
