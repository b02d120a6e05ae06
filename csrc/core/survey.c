#include "survey.h"

#include "logarithm.h"

#define CONFUSED 1024 /* two picks that cannot be told apart */
#define BEND_STEP 3   /* octaves between the bends that are tried */
#define DRAW_BITS 23  /* of fraction, in a number of picks */

/* Mistakes count in full, since classes that share a cell make many. Hits count only so far, or a
 * sensor at rest would outweigh all else. */
static ART_HELPER uint32_t draw_weight(const art_model *model, uint16_t category) {
    const uint16_t hits = art_hits(model)[category];
    return (ART_MIN(hits, ART_MATURE) + (uint32_t)(art_tries(model)[category] - hits)) / 2 + 1;
}

static ART_HELPER uint16_t class_of(const art_model *model, uint16_t category) {
    return art_is(&model->config, ART_CLUSTER) ? 0 : art_labels(model)[category];
}

/* With one class, its own boxes are each other's rivals. */
static void pair_up(const art_sighting *seen) {
    art_picks *picks = seen->picks;
    uint16_t *labels = picks->work.labels;
    for (uint8_t n = 0; n < ART_PICKS; n++)
        labels[n] = n ? class_of(seen->model, picks->category[n]) : seen->label;
    for (uint8_t n = 0; n < ART_PICKS; n++) {
        picks->mate[n] = n;
        picks->rival[n] = (uint8_t)((n + ART_PICKS / 2 + 1) % ART_PICKS);
        /* An odd stride visits every other pick, in an order of its own. */
        for (uint8_t step = 1, other = n; step < ART_PICKS; step++) {
            other = (uint8_t)((other + 2 * n + 11) % ART_PICKS);
            if (picks->category[other] == picks->category[n]) continue;
            *(labels[other] == labels[n] ? &picks->mate[n] : &picks->rival[n]) = other;
        }
    }
}

/* Draws about as many boxes of each class, the weightier more often. */
static void draw_picks(art_sighting *seen) {
    const art_model *model = seen->model;
    art_picks *picks = seen->picks;
    uint32_t *weights = picks->work.group_weights, groups = 0;
    art_clear(picks, 0, sizeof *picks);
    for (uint16_t j = 0; j < model->count; j++) {
        uint32_t *weight = &weights[class_of(model, j) % ART_CLASS_GROUPS];
        groups += !*weight;
        *weight += draw_weight(model, j);
    }
    const uint32_t each = art_divide(ART_PICKS - 1, DRAW_BITS, groups);
    for (uint32_t *weight = weights; weight < weights + ART_CLASS_GROUPS; weight++) {
        if (*weight) *weight = art_divide(each, 0, *weight) + 1;
    }
    uint32_t due = art_lot(model, ART_LOT_DRAWS + seen->draws++) << (DRAW_BITS - ART_UNIT_BITS);
    picks->category[0] = ART_NONE;
    for (uint16_t j = 0, n = 1; j < model->count; j++) {
        due += weights[class_of(model, j) % ART_CLASS_GROUPS] * draw_weight(model, j);
        for (; due >> DRAW_BITS && n < ART_PICKS; due -= (uint32_t)1 << DRAW_BITS)
            picks->category[n++] = j;
    }
    pair_up(seen);
}

static void read_picks(art_sighting *seen, bool afresh) {
    art_picks *picks = seen->picks;
    if (afresh || !seen->draws) draw_picks(seen);
    picks->position[0] = seen->position;
    for (uint8_t n = 1; n < ART_PICKS; n++)
        picks->position[n] = art_end_of(seen, picks->category[n], n % 2);
}

bool art_is_crowded(art_sighting *seen) {
    const art_picks *picks = seen->picks;
    uint8_t meetings = 0;
    read_picks(seen, false);
    for (uint8_t n = 0; n < ART_PICKS; n++) {
        meetings = (uint8_t)(meetings + (art_coincide(seen, picks->position[n], seen->position) &&
                                         art_coincide(seen, picks->position[picks->rival[n]],
                                                      seen->position)));
    }
    return meetings >= ART_PICKS / 4;
}

static ART_HELPER uint16_t gap_between(const uint16_t *positions, uint8_t a, uint8_t b) {
    return art_over(positions[a], positions[b]) | art_over(positions[b], positions[a]);
}

/* How much the picks' classes run together at these positions: the noise within a class, as a share
 * of that and the gap between two. What these positions would lose of the picks' own adds to it. */
static int confusion(const art_sighting *seen, const uint16_t *positions, uint16_t resolution) {
    const art_picks *picks = seen->picks;
    uint32_t noise = 0, mated = 1, sum = 0;
    for (uint8_t n = 0; n < ART_PICKS; n++) {
        noise += gap_between(positions, n, picks->mate[n]);
        mated += picks->mate[n] != n;
    }
    noise = art_divide(noise, 0, mated) + resolution;
    for (uint8_t n = 0; n < ART_PICKS; n++) {
        const uint8_t rival = picks->rival[n];
        const bool exact = !art_is_folded(picks->position[n]);
        if (exact && art_is_folded(positions[n])) sum += CONFUSED / 2;
        if (art_coincide(seen, picks->position[n], picks->position[rival])) continue;
        if (exact && art_coincide(seen, positions[n], positions[rival])) sum += ART_COLLAPSE;
        sum += art_divide(noise * CONFUSED, 0, noise + gap_between(positions, n, rival) + 1);
    }
    return (int)(sum / ART_PICKS);
}

typedef struct {
    art_axis axis;
    int price;     /* of moving to it */
    int confusion; /* with the price */
} axis_choice;

static void try_axis(const art_sighting *seen, const art_axis *trial, int price,
                     axis_choice *best) {
    art_picks *picks = seen->picks;
    if (!trial->scale) return;
    for (uint8_t n = 0; n < ART_PICKS; n++)
        picks->work.placed[n] = art_moved(seen, trial, picks->position[n]);
    if (art_is_folded(picks->work.placed[0]) && !art_is_folded(seen->position)) return;
    const int found = confusion(seen, picks->work.placed, ART_RESOLUTION) + price;
    if (found < best->confusion) best->axis = *trial, best->price = price, best->confusion = found;
}

/* The position of the pick that has this many below it. */
static uint16_t ranked(const art_picks *picks, uint8_t rank) {
    uint16_t found = 0;
    for (uint16_t bit = (ART_TOP + 1u) / 2; bit; bit /= 2) {
        uint8_t below = 0;
        for (uint8_t n = 0; n < ART_PICKS; n++)
            below = (uint8_t)(below + (picks->position[n] < (found | bit)));
        if (below <= rank) found |= bit;
    }
    return found;
}

static void try_bends(const art_sighting *seen, art_axis trial, axis_choice *best) {
    /* A log scale has no room below its start. */
    for (uint8_t n = 0; n < ART_PICKS; n++) {
        const uint16_t position = seen->picks->position[n];
        if (position < ART_MARGIN && !art_is_folded(position))
            art_take_in(&trial, art_value_of(seen, position));
    }
    for (uint8_t bend = 0; trial.flags & ART_AXIS_FOLDED && bend <= ART_MAX_BEND;
         bend = (uint8_t)(bend + BEND_STEP)) {
        trial.bend = bend;
        art_axis_span(&trial, trial.low, trial.high);
        try_axis(seen, &trial, ART_WORTH_MOVING, best);
    }
}

bool art_survey(art_sighting *seen, bool outside, bool far, art_axis *better) {
    const uint16_t *positions = seen->picks->position;
    read_picks(seen, false);
    const int now = confusion(seen, positions, ART_RESOLUTION);
    axis_choice best = {*seen->axis, 0, now};
    if (outside) {
        /* Widening earns its price, the more so while there are few boxes to doubt the value. */
        art_take_in(better, seen->value);
        try_axis(seen, better,
                 -ART_WORTH_MOVING -
                     (int)art_divide(2 * CONFUSED, 0, seen->model->count + UINT32_C(2)),
                 &best);
    }
    const bool widening = best.confusion < now && !far;
    /* No other axis can do much better, unless the picks are crowded or the value is left out. */
    const int at_stake = outside && best.confusion == now
                             ? CONFUSED
                             : best.confusion - confusion(seen, positions, 0);
    const bool tailed = better->bend || far || ranked(seen->picks, ART_PICKS * 3 / 4) < ART_TOP / 3;
    if (at_stake > ART_WORTH_MOVING && tailed) try_bends(seen, *better, &best);
    if (best.confusion == now || (widening && best.price < 0)) return widening;
    /* The choice may be due to chance, so other picks must agree. */
    read_picks(seen, true);
    const int again = best.confusion = confusion(seen, positions, ART_RESOLUTION);
    try_axis(seen, &best.axis, best.price, &best);
    if (best.confusion == again) return widening;
    *better = best.axis;
    return true;
}
