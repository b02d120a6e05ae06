/* The default learner's update. Only the sample's own class gains, moves or merges a box. */
#include "../learner.h"
#include "stream.h"

#define ROOMY 768      /* boxes up to which every sample is kept, however alike they are */
#define REPEAT_SHIFT 6 /* a sample this much nearer to a box than to the last voter repeats it */
#define CONTEST 256    /* log: a rival less than this much further than the own box contests it */
#define CONTEST_SLOPE 64
#define TWIN 900
#define CLEAN 512
#define NOVEL 0   /* log strangeness past the reach */
#define CRAMPED 8 /* samples a box, from which a full model would rather move than add */
#define CRAMPED_CONTEST 128

/* Rates, in 1 / ART_UNIT. */
#define PULL 9000
#define CRAMPED_PULL 3000
#define CRAMPED_CONTEST_PULL 27000
#define INWARD 20000 /* of the pull, for a side that has the sample within it */
#define PUSH 3000

#define CREDIT 2 /* whole mistakes that a class may be blamed for, for each of its samples */
#define MAX_CREDIT 8
#define YOUTH 768 /* samples that are all followed by a rehearsal */
#define NOW_AND_THEN 1024
#define MERGE_POLL 8

static void pull(art_model *model, uint16_t category, art_box sample, int rate) {
    const art_box box = art_category(model, category);
    const uint16_t full = art_full(&model->config);
    const int inward = art_step(rate, INWARD, 0);
    unsigned dither = art_dither(model);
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
    unsigned dither = art_dither(model);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        if (art_has_words(&art_axes(model)[i])) continue;
        art_sides sides = art_get(box, i), cells = art_get(sample, i);
        int away =
            (int)art_over(sides.below, cells.below) - (int)art_over(sides.above, cells.above);
        dither = art_next_dither(dither);
        /* It stops short of the margins, where a cell stands for much more. */
        const uint16_t edge = art_cell_at(ART_FOLD, art_is_wide(box));
        const int lowest = -(int)art_over(sides.below, edge),
                  highest = (int)art_over(sides.above, edge);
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
static art_box neighbours_of(const art_model *model, const art_scratch *scratch, uint16_t category,
                             art_filter filter) {
    art_ballot *ballot = art_workspace(model, scratch);
    art_shortlist *list = &ballot->voters;
    const art_box middle = art_packed_box(model, art_at(ballot, ART_BALLOT_BYTES));
    const uint16_t full = art_full(&model->config);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        art_put(middle, i,
                filter.only || art_is_small(&model->config) || !art_is_clock(model, i)
                    ? art_point_sides(art_middle(model, category, i), full)
                    : (art_sides){full, full});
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

/* A little-used box of a large class, which is not its class's last if any is not. */
static uint16_t dispensable(const art_model *model, unsigned lot) {
    uint16_t found = 0, size = 0;
    int most = INT16_MIN;
    for (uint16_t polled = 0;
         polled < MERGE_POLL || (size < 2 && polled - MERGE_POLL < model->count); polled++) {
        const uint16_t j = polled < MERGE_POLL
                               ? drawn_category(model, lot + polled)
                               : (uint16_t)(model->count + MERGE_POLL - 1u - polled);
        const uint16_t boxes = art_class_size(model, art_labels(model)[j]);
        const int score = art_log2(boxes) - art_standing(model, j);
        if (boxes > 1 && score > most) most = score, found = j, size = boxes;
    }
    return found;
}

uint16_t art_make_room(art_model *model, const art_scratch *scratch, unsigned tries) {
    const art_shortlist *list = art_workspace(model, scratch);
    uint16_t category = 0, heir = 0, *hits = art_hits(model), *answers = art_tries(model);
    int least = INT16_MAX;
    while (tries--) {
        const uint16_t j = dispensable(model, ART_LOT_MERGES + tries * MERGE_POLL + model->count);
        neighbours_of(model, scratch, j, (art_filter){&art_labels(model)[j], 1, true});
        if (!list->count) return j; /* a forged file has counted its classes wrong */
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
    return art_stream_of(model)->classes < model->config.max_categories ||
           art_has_class(model, label);
}

/* Puts a category at the sample, with its missing features from `donor`. This spoils the ballot. */
static void add_category(art_model *model, const art_scratch *scratch, uint16_t label,
                         uint16_t donor) {
    const uint16_t category = model->count < model->config.max_categories
                                  ? model->count
                                  : art_make_room(model, scratch, 1);
    art_commit(model, category, art_sample(model, scratch), label, donor);
    art_doubts(model)[category] = 0;
}

void art_rehearse(art_model *model, const art_scratch *scratch, uint16_t category) {
    art_ballot *ballot = art_workspace(model, scratch);
    const uint16_t label = art_labels(model)[category];
    if (art_class_size(model, label) < 2) return;
    const art_box sample = neighbours_of(model, scratch, category, ART_ANY_CLASS);
    if (!ballot->voters.count) return;
    const size_t own = art_first_voter(model, &ballot->voters, label, false);
    if (own < ballot->voters.count)
        art_measure_reach(model, label,
                          art_strangeness(model, sample, ballot->voters.category[own]));
    art_hold_vote(model, ballot, sample, label);
    art_review(model, ballot, sample, label, true);
}

/* Whether the nearest box of its class fails to account for a sample, which is `margin` further
 * from the nearest rival. */
static bool needs_category(art_model *model, art_box sample, uint16_t category, int margin,
                           bool *cramped) {
    const art_stream *stream = art_stream_of(model);
    const uint16_t label = art_labels(model)[category];
    const bool full = model->count == model->config.max_categories;
    const bool alone = stream->run == ART_RUN && label == stream->last_label;
    const uint32_t share = full ? (uint32_t)art_class_size(model, label) * stream->classes : 0;
    /* A class that is taught alone has yet to meet its rivals, so it keeps all that it can. */
    const bool roomy = alone ? share < model->count : !full && model->count < ROOMY;
    *cramped =
        !alone && 2 * share > model->count && model->samples >= (uint32_t)CRAMPED * model->count;
    if (*cramped) return margin < -CRAMPED_CONTEST;
    const int strangeness = art_strangeness(model, sample, category);
    const int noise = ART_MAX(CLEAN - stream->sharpness / (ART_FINE / ART_BIT), 0);
    if (margin >= CONTEST - noise * CONTEST_SLOPE / 64 &&
        strangeness <= art_record_of(model, label)->reach - (roomy ? TWIN : NOVEL))
        return false;
    art_measure_reach(model, label, strangeness);
    return true;
}

/* Learns a sample that has a box of its class among the voters. Returns whether that took it. */
static bool adapt(art_model *model, art_scratch *scratch, size_t own, int blame, bool repeat) {
    const art_ballot *ballot = art_workspace(model, scratch);
    const art_shortlist *voters = &ballot->voters;
    const art_box sample = art_sample(model, scratch);
    const uint16_t category = voters->category[own];
    const size_t other = art_first_voter(model, voters, art_labels(model)[category], true);
    const int margin =
        other < voters->count ? ballot->remoteness[other] - ballot->remoteness[own] : INT16_MAX;
    bool cramped = false;
    const bool adding = !repeat && needs_category(model, sample, category, margin, &cramped) &&
                        art_stream_of(model)->classes < model->config.max_categories;
    int rate = PULL;
    if (cramped && !art_is_small(&model->config)) {
        if (other == voters->count ||
            !art_record_of(model, art_labels(model)[voters->category[other]])->credit)
            blame = 0;
        if (blame) push(model, voters->category[other], sample, art_part(PUSH, blame));
        rate = CRAMPED_PULL + art_part(CRAMPED_CONTEST_PULL, blame);
    }
    if (adding) return false;
    pull(model, category, sample,
         (int)art_exp2(art_log2((unsigned)rate) -
                       art_log2(ART_MIN(art_hits(model)[category], ART_MATURE)) / 2));
    art_tally(&art_hits(model)[category], &art_tries(model)[category], true);
    return true;
}

/* A class earns credit each time that teaching comes back to it. One that is absent runs out. */
static void note_turn(art_model *model, uint16_t label, bool known) {
    art_stream *stream = art_stream_of(model);
    if (label != stream->last_label) {
        for (uint8_t turn = 0; known && turn < 2 && !art_is_small(&model->config); turn++) {
            art_record *record = art_record_of(model, turn ? label : ART_NONE);
            record->credit = (uint16_t)ART_MIN(record->credit + (uint32_t)CREDIT * ART_FINE,
                                               (uint32_t)MAX_CREDIT * ART_FINE);
        }
        stream->last_label = label;
        stream->run = 0;
    }
    if (stream->run < ART_RUN) stream->run++;
}

void art_stream_learn(art_model *model, art_scratch *scratch, uint16_t label) {
    art_stream *stream = art_stream_of(model);
    const art_ballot *ballot = art_workspace(model, scratch);
    const art_shortlist *voters = &ballot->voters;
    const art_box sample = art_sample(model, scratch);
    const bool small = art_is_small(&model->config);
    const size_t own = art_first_voter(model, voters, label, false);
    const bool near = own < voters->count, known = near || art_has_class(model, label);
    const uint16_t nearest = voters->count ? voters->category[near ? own : 0] : ART_NONE;
    const bool repeat = near && voters->distance[own] <=
                                    (voters->count < ART_MAX_NEAREST
                                         ? 0
                                         : voters->distance[ART_MAX_NEAREST - 1] >> REPEAT_SHIFT);
    bool taken = false;
    /* No box is to blame for a class that is new. */
    if (known) {
        if (!scratch->decided) art_stream_decide(model, scratch);
        const uint16_t answering = scratch->answer.category;
        if (scratch->answer.label != label)
            art_tally(&art_hits(model)[answering], &art_tries(model)[answering], false);
        const int blame = small ? 0 : art_review(model, ballot, sample, label, false);
        taken = near ? adapt(model, scratch, own, blame, repeat)
                     : stream->classes == model->config.max_categories;
    }
    /* One row that comes again and again must not become most of its class. */
    if (art_has_profiles(model) && label < model->config.max_classes &&
        !(repeat && art_hits(model)[nearest] >
                        (art_profiles(model, label)->total / ART_COUNT + 128) / ART_RUN)) {
        art_tally_sample(model, sample, label, !taken);
    }
    if (!taken) add_category(model, scratch, label, nearest);
    stream->classes = (uint16_t)(stream->classes + !known);
    note_turn(model, label, known);
    if (art_survey_is_due(model)) art_renew_metric(model, true);
    if (!small && (model->samples < YOUTH ||
                   (!repeat && (stream->run == ART_RUN ||
                                art_lot(model, ART_LOT_REHEARSAL) < NOW_AND_THEN)))) {
        art_rehearse(model, scratch, drawn_category(model, ART_LOT_REHEARSED));
    }
}
