/* The default learner's update. Only the sample's own class gains, moves or merges a box. */
#include "../learner.h"
#include "stream.h"

#define ROOMY_CLASS 32
#define ALONE 32
#define ROOMY 768      /* boxes that a class keeps of its samples, however alike they are */
#define REPEAT_SHIFT 5 /* a sample this much nearer to a box than to the last voter repeats it */
#define CONTEST 256    /* log: a rival less than this much further than the own box contests it */
#define NOVEL 200      /* log strangeness past the reach */
#define CRAMPED 8      /* samples a box, from which a full model would rather move than add */
#define CRAMPED_CONTEST 128

/* Rates, in 1 / ART_UNIT. */
#define PULL 9000
#define CONTEST_PULL 13500 /* more, times the blame */
#define CRAMPED_PULL 2400
#define CRAMPED_CONTEST_PULL 27000
#define SHARED_PULL 0
#define INWARD 20000 /* of the pull, for a side that has the sample within it */
#define PUSH 3500
#define CRAMPED_PUSH 3500
#define HEAT_FALL 240
#define FORGIVENESS 8000 /* of the own box's doubt */

#define CREDIT 2       /* whole mistakes that a class may be blamed for, for each of its samples */
#define MAX_CREDIT 8
#define DISCREDITED 48 /* log standing below zero, at which a box gives up its place */
#define LONG_RUN 12     /* samples of one class, after which the others are rehearsed */
#define NOW_AND_THEN 1024
#define YOUTH 1000     /* samples that are all followed by a rehearsal */
#define MERGE_TRIES 1
#define MERGE_POLL 8

static void pull(art_model *model, uint16_t category, art_box sample, int rate) {
    const art_box box = art_category(model, category);
    const uint16_t full = art_full(&model->config);
    const int inward = art_step(rate, INWARD, 0);
    unsigned dither = (unsigned)art_lot(model, 0);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        art_sides sides = art_get(box, i), cells = art_get(sample, i);
        if (art_is_missing(cells, full)) continue;
        dither = art_next_dither(dither);
        if (art_has_words(&art_axes(model)[i])) {
            if ((int)dither < rate) art_put(box, i, cells);
            continue;
        }
        /* Both ends round in the same direction, so they cannot cross. */
        int up = (int)cells.below - (int)sides.below, down = (int)sides.above - (int)cells.above;
        sides.below = (uint16_t)((int)sides.below + art_step(up, up < 0 ? rate : inward, dither));
        sides.above =
            (uint16_t)((int)sides.above - art_step(down, down > 0 ? rate : inward, dither));
        art_put(box, i, sides);
    }
}

static void push(art_model *model, uint16_t category, art_box sample, int rate) {
    const art_box box = art_category(model, category);
    unsigned dither = (unsigned)art_lot(model, 0);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        if (art_has_words(&art_axes(model)[i])) continue;
        art_sides sides = art_get(box, i), cells = art_get(sample, i);
        int away =
            (int)art_over(sides.below, cells.below) - (int)art_over(sides.above, cells.above);
        dither = art_next_dither(dither);
        /* It stops short of the margins, where a cell stands for much more. */
        const uint16_t edge = art_cell_at(ART_FOLD, art_is_wide(box));
        const int lowest = -(int)art_over(sides.below, edge), highest = (int)art_over(sides.above, edge);
        const int step = art_step(away, rate, dither);
        const uint16_t shift = (uint16_t)ART_MAX(ART_MIN(step, highest), lowest);
        art_put(box, i,
                (art_sides){(uint16_t)(sides.below + shift), (uint16_t)(sides.above - shift)});
    }
}

static ART_HELPER uint16_t drawn_category(const art_model *model, unsigned lot) {
    return (uint16_t)(art_lot(model, lot) * model->count >> ART_UNIT_BITS);
}

/* Takes the middle of a box for a sample, and lists the others that are nearest to it. */
static art_box neighbours_of(const art_model *model, const art_scratch *scratch, uint16_t category, art_filter filter) {
    art_ballot *ballot = art_workspace(model, scratch);
    art_shortlist *list = &ballot->voters;
    const art_box middle = art_packed_box(model, art_at(ballot, ART_BALLOT_BYTES));
    const uint16_t full = art_full(&model->config);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        art_put(middle, i, filter.only || !art_is_clock(model, i) ? art_point_sides(art_middle(model, category, i), full) : (art_sides){full, full});
    }
    art_find_nearest(model, scratch, middle, list, filter);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (filter.only ? list->category[i] == category : !list->distance[i]) continue;
        list->category[kept] = list->category[i];
        list->distance[kept++] = list->distance[i];
    }
    list->count = (uint16_t)kept;
    return middle;
}

/* A little-used box of a large class, which is not its class's last. */
static uint16_t dispensable(const art_model *model, unsigned lot) {
    uint16_t found = 0;
    int most = INT16_MIN;
    for (uint8_t i = 0; i < MERGE_POLL; i++) {
        const uint16_t j = drawn_category(model, lot + i);
        const int score = art_log2(art_record_of(model, art_labels(model)[j])->boxes) - art_standing(model, j);
        if (score > most) most = score, found = j;
    }
    while (art_class_size(model, art_labels(model)[found]) < 2) found = (uint16_t)(found + 1 < model->count ? found + 1 : 0);
    return found;
}

uint16_t art_make_room(art_model *model, const art_scratch *scratch, unsigned tries) {
    const art_shortlist *list = art_workspace(model, scratch);
    uint16_t category = 0, heir = 0, *hits = art_hits(model), *answers = art_tries(model);
    int least = INT16_MAX;
    while (tries--) {
        const uint16_t j = dispensable(model, 8 + tries * MERGE_POLL + model->count);
        neighbours_of(model, scratch, j, (art_filter){&art_labels(model)[j], 1, true});
        const int cost = art_log2(list->distance[0]) + 2 * art_standing(model, j);
        if (cost < least) least = cost, category = j, heir = list->category[0];
    }
    const uint16_t own = ART_MIN(hits[category], ART_MATURE);
    const art_box box = art_category(model, category);
    pull(model, heir, box, art_share(own, ART_MIN(hits[heir], ART_MATURE)) / 2);
    const uint32_t all = (uint32_t)answers[heir] + answers[category];
    const uint8_t halve = all > UINT16_MAX;
    hits[heir] = (uint16_t)(((uint32_t)hits[heir] + hits[category]) >> halve);
    answers[heir] = (uint16_t)(all >> halve);
    return category;
}

bool art_stream_has_room(const art_model *model, uint16_t label) {
    return art_stream_of(model)->classes < model->config.max_categories || art_knows(model, label);
}

/* Puts a category at the sample, with its missing features from `donor`. It replaces a discredited
 * rival, so that outdated boxes do not crowd the ballot. This spoils the ballot. */
static void add_category(art_model *model, const art_scratch *scratch, uint16_t label, uint16_t donor, uint16_t rival) {
    uint16_t category = model->count;
    if (rival != ART_NONE && art_doubts(model)[rival] > DISCREDITED && art_class_size(model, art_labels(model)[rival]) > 1) {
        category = rival;
    } else if (category == model->config.max_categories) {
        category = art_make_room(model, scratch, MERGE_TRIES);
    }
    if (category < model->count) art_record_of(model, art_labels(model)[category])->boxes--;
    art_commit(model, category, art_sample(model, scratch), label, donor);
    art_record_of(model, label)->boxes++;
    art_doubts(model)[category] = 0;
}

void art_rehearse(art_model *model, const art_scratch *scratch, uint16_t category) {
    art_ballot *ballot = art_workspace(model, scratch);
    const uint16_t label = art_labels(model)[category];
    if (art_class_size(model, label) < 2) return;
    const art_box sample = neighbours_of(model, scratch, category, ART_ANY_CLASS);
    if (!ballot->voters.count) return;
    const size_t own = art_first_voter(model, &ballot->voters, label, false);
    if (own < ballot->voters.count) art_measure_reach(model, label, art_strangeness(model, sample, ballot->voters.category[own]));
    art_hold_vote(model, ballot, sample, label);
    art_review(model, ballot, sample, label, true);
}

/* Learns a sample of a class that has a box. Returns how often the box that took it has had the
 * same sample before. */
static uint16_t adapt(art_model *model, art_scratch *scratch, uint16_t label) {
    art_ballot *ballot = art_workspace(model, scratch);
    art_shortlist *voters = &ballot->voters;
    const art_box sample = art_sample(model, scratch);
    const art_record *record = art_record_of(model, label);
    if (!scratch->decided) art_stream_decide(model, scratch);
    const size_t own = art_first_voter(model, voters, label, false), other = art_first_voter(model, voters, label, true);
    const uint16_t rival = other < voters->count ? voters->category[other] : ART_NONE;
    const bool answerable = rival != ART_NONE && art_record_of(model, art_labels(model)[rival])->credit;
    const bool full = model->count == model->config.max_categories;
    const bool spare = art_stream_of(model)->classes < model->config.max_categories;
    if (scratch->answer.label != label) art_tally(&art_hits(model)[scratch->answer.category], &art_tries(model)[scratch->answer.category], false);
    if (own == voters->count) {
        art_review(model, ballot, sample, label, false);
        if (spare) {
            add_category(model, scratch, label, voters->category[0], answerable ? rival : ART_NONE);
            return 0;
        }
        return 0;
    }
    const uint16_t category = voters->category[own];
    const bool repeat = voters->distance[own] <= voters->distance[voters->count - 1] >> REPEAT_SHIFT && (!voters->distance[own] || voters->count == ART_MAX_NEAREST);
    const int margin = rival == ART_NONE ? INT16_MAX : ballot->remoteness[other] - ballot->remoteness[own];
    const bool cramped = full && art_stream_of(model)->run < ALONE && record->boxes * 2u * art_stream_of(model)->classes > model->count && (uint16_t)ART_MIN(model->samples / CRAMPED, UINT16_MAX) >= model->count;
    bool adding = !repeat && spare && (cramped ? margin < -CRAMPED_CONTEST : margin < CONTEST || (!full && (model->count < ROOMY || record->boxes < ROOMY_CLASS)) || (art_stream_of(model)->run >= ALONE && (!full || (uint32_t)record->boxes * art_stream_of(model)->classes < model->count)));
    if (!repeat) {
        const int strangeness = art_strangeness(model, sample, category);
        adding |= spare && !cramped && strangeness > record->reach + NOVEL;
        if (adding) art_measure_reach(model, label, strangeness);
    }
    int heat = 0;
    if (margin < 600 && margin > -600) heat = (int)art_exp2(ART_UNIT_BITS * ART_BIT - 1 - ((int32_t)margin * margin * HEAT_FALL >> 16));
    art_review(model, ballot, sample, label, false);
    if (answerable && heat) push(model, rival, sample, art_part(cramped ? CRAMPED_PUSH : PUSH, heat));
    if (!answerable) heat = 0;
    const uint16_t hits = art_hits(model)[category];
    int rate = cramped ? CRAMPED_PULL + art_part(CRAMPED_CONTEST_PULL, heat) : PULL + art_part(CONTEST_PULL, heat);
    rate = (int)art_exp2(art_log2((unsigned)rate) - art_log2(ART_MIN(hits, ART_MATURE)) / 2);
    if (adding) {
        if (SHARED_PULL) pull(model, category, sample, art_part(rate, SHARED_PULL));
        add_category(model, scratch, label, category, answerable ? rival : ART_NONE);
        return 0;
    }
    pull(model, category, sample, rate);
    art_tally(&art_hits(model)[category], &art_tries(model)[category], true);
    return repeat ? hits : 0;
}

static ART_HELPER void give_credit(art_record *record) {
    record->credit = (uint16_t)ART_MIN(record->credit + (uint32_t)CREDIT * ART_FINE, (uint32_t)MAX_CREDIT * ART_FINE);
}

void art_stream_learn(art_model *model, art_scratch *scratch, uint16_t label) {
    art_stream *stream = art_stream_of(model);
    uint16_t repeats = 0;
    const bool known = art_knows(model, label);
    if (known) {
        repeats = adapt(model, scratch, label);
    } else {
        const art_shortlist *voters = art_workspace(model, scratch);
        add_category(model, scratch, label, voters->count ? voters->category[0] : ART_NONE, ART_NONE);
        stream->classes++;
    }
    /* One row that comes again and again must not become most of its class. */
    if (art_has_profiles(model) && repeats <= 8u + art_profiles(model, label)->total / (16 * ART_COUNT)) {
        art_tally_sample(model, art_sample(model, scratch), label);
    }
    if (label != stream->last_label) {
        if (known) give_credit(art_record_of(model, label)), give_credit(art_record_of(model, ART_NONE));
        stream->run = 0;
    }
    stream->last_label = label;
    if (stream->run < UINT16_MAX) stream->run++;
    if (art_survey_is_due(model)) art_renew_metric(model, true);
    if (model->samples < YOUTH || (!repeats && (stream->run >= LONG_RUN || art_lot(model, 6) < NOW_AND_THEN))) art_rehearse(model, scratch, drawn_category(model, 5));
}
