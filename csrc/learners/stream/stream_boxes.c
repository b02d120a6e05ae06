/* Moving and merging the default learner's boxes. */
#include "stream.h"

static ART_TEMPLATE void pull(art_model *model, uint16_t category, art_box sample, int rate) {
    const art_box box = art_category(model, category), weights = art_stream_weights(model);
    const uint16_t full = art_full(&model->config);
    const int inward = art_step(rate, ART_INWARD, 0);
    const size_t n = model->n_features;
    const unsigned first_dither = art_dither(model);
    ART_IN_LANES for (size_t i = 0; i < n; i++) {
        const art_sides sides = art_get(box, i), cells = art_get(sample, i);
        ART_PASS_OVER(art_is_missing(cells, full), present);
        const unsigned dither = art_dither_at(first_dither, i);
        const int up = (int)cells.below - (int)sides.below,
                  down = (int)sides.above - (int)cells.above;
        /* Both ends round in the same direction, so they cannot cross. */
        int rise = art_step(up, up < 0 ? rate : inward, dither),
            fall = art_step(down, down > 0 ? rate : inward, dither);
        const int words = -art_weighs_words(weights, i), swap = -((int)dither < rate) & words;
        rise = ((rise & ~words) | (up & swap)) & present;
        fall = ((fall & ~words) | (down & swap)) & present;
        art_put(
            box, i,
            (art_sides){(uint16_t)((int)sides.below + rise), (uint16_t)((int)sides.above - fall)});
    }
}

ART_VECTORISED void art_pull(art_model *model, uint16_t category, art_box sample, int rate) {
    ART_FOR_CELLS(model, sample, pull(model, category, sample, rate));
}

/* It stops at the ends of the range, so that a rule keeps to values that occur. */
void art_push(art_model *model, uint16_t category, art_box sample, int rate) {
    const art_box box = art_category(model, category);
    const art_axis *axis = art_axes(model);
    const unsigned dither = art_dither(model);
    for (size_t i = 0, n = model->n_features; i < n; i++, axis++) {
        if (art_has_words(axis)) continue;
        const art_sides sides = art_get(box, i), cells = art_get(sample, i);
        const uint16_t edge =
            axis->flags & ART_AXIS_GIVEN ? 0 : art_cell_at(ART_MARGIN, art_is_wide(box));
        const int away =
            (int)art_over(sides.below, cells.below) - (int)art_over(sides.above, cells.above);
        const int step = art_step(away, rate, art_dither_at(dither, i));
        const uint16_t shift = (uint16_t)art_clamp(step, -(int)art_over(sides.below, edge),
                                                   art_over(sides.above, edge));
        art_put(box, i,
                (art_sides){(uint16_t)(sides.below + shift), (uint16_t)(sides.above - shift)});
    }
}

art_box art_find_neighbours(const art_model *model, const art_scratch *scratch, uint16_t category,
                            bool kin) {
    art_ballot *ballot = art_workspace(model, scratch);
    art_shortlist *list = &ballot->voters;
    const art_box middle = art_packed_box(model, art_at(ballot, ART_BALLOT_BYTES));
    const uint16_t full = art_full(&model->config);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        art_put(middle, i,
                kin || !art_is_clock(model, i)
                    ? art_point_sides(art_middle(model, category, i), full)
                    : (art_sides){full, full});
    }
    art_find_nearest(model, scratch, middle, list,
                     (art_filter){&art_labels(model)[category], kin, kin});
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (kin ? list->category[i] == category : !list->distance[i]) continue;
        list->category[kept] = list->category[i];
        list->distance[kept++] = list->distance[i];
    }
    list->count = (uint16_t)kept;
    return middle;
}

/* Of a few boxes drawn by lot, one of the largest class, and then a little-used one. If each is its
 * class's last, the newest box that is not. */
static uint16_t dispensable(const art_model *model, unsigned lot) {
    uint16_t found = ART_NONE, unseen = model->count;
    int most = INT16_MIN;
    for (uint8_t draws = ART_MAX_NEAREST; draws || (found == ART_NONE && unseen);) {
        const uint16_t j = draws ? art_drawn_category(model, lot + draws--) : --unseen;
        const uint16_t boxes = art_class_size(model, art_labels(model)[j]);
        const int score = art_log2(boxes) - (art_standing(model, j) >> 3);
        if (boxes > 1 && (found == ART_NONE || score > most)) most = score, found = j;
    }
    return found;
}

uint16_t art_make_room(art_model *model, const art_scratch *scratch, unsigned tries) {
    const art_shortlist *list = art_workspace(model, scratch);
    uint16_t category = 0, heir = 0, *hits = art_hits(model), *answers = art_tries(model);
    int least = INT16_MAX;
    while (tries--) {
        const uint16_t j =
            dispensable(model, ART_LOT_MERGES + tries * ART_MAX_NEAREST + model->count);
        if (j == ART_NONE) return 0; /* a forged file has counted its classes wrong */
        art_find_neighbours(model, scratch, j, true);
        const int cost = art_log2(list->distance[0]) + 2 * art_standing(model, j);
        if (cost < least) least = cost, category = j, heir = list->category[0];
    }
    const uint16_t share =
        art_share(ART_MIN(hits[category], ART_MATURE), ART_MIN(hits[heir], ART_MATURE));
    art_pull(model, heir, art_category(model, category), (int)(share / 2));
    ART_FOLLOW(move, model, scratch, heir);
    const uint32_t all = (uint32_t)answers[heir] + answers[category];
    const uint8_t halve = all > UINT16_MAX;
    hits[heir] = (uint16_t)(((uint32_t)hits[heir] + hits[category]) >> halve);
    answers[heir] = (uint16_t)(all >> halve);
    return category;
}
