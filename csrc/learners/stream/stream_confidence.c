/* How familiar a sample is to a class. It is judged by that class's own spread and reach, so that
 * teaching another does not change it. */
#include "stream.h"

#define MOST_SPREADS 256u /* so that the squares fit */
#define MOST_TERMS 4096   /* of up to ART_STRANGEST spreads, that sum to less than 2^31 */

/* The odds of familiarity are the square of the share of samples that lie farther, in percent. */
#define LOG_ODDS_A_TAIL 739 /* 2 log e */

/* The length of a gap to a sample where the axis is folded, at the scale that it has at the box.
 * One more step of the size that the values take is no surprise: the year after the last one
 * taught, say. */
static uint32_t unfolded_gap(const art_model *model, size_t feature, uint16_t side,
                             uint16_t position) {
    const art_axis *axis = &art_axes(model)[feature];
    const bool small = art_is_small(&model->config); /* its boxes are seldom in the fold */
    const int32_t way = art_unconfine(axis, position) - (small ? side : art_unconfine(axis, side));
    uint32_t length = (uint32_t)(way < 0 ? -way : way);
    if (small) return length;
    const int32_t slope = art_unconfine(axis, side | 1) - art_unconfine(axis, side & (ART_TOP - 1));
    length = art_divide(length, 0, (uint32_t)ART_MAX(slope, 1));
    const int grain = art_watches(model)[feature].grain - axis->exponent;
    const uint32_t step = grain < 0 ? 0 : axis->scale >> (31 - ART_MIN(grain, ART_SPAN_BITS));
    return length - ART_MIN(length, step);
}

/* Sums the features' squared spreads. Unless it is `thorough` it can run in lanes, and gives
 * UINT32_MAX for a sample that lies in a fold. */
static ART_TEMPLATE uint32_t sum_spreads(const art_model *model, art_box sample, uint16_t category,
                                         bool profiled, bool wanders, bool thorough) {
    const art_box box = art_category(model, category), weights = art_stream_weights(model);
    const uint16_t *deviations = art_traits(model, ART_DEVIATION), *spreads = NULL;
    const bool wide = art_is_wide(box);
    /* A class borrows the deviation of all the boxes, less and less once it has two samples. */
    uint32_t borrowed = ART_UNIT, sum = 0, folded = 0;
    if (profiled) {
        const uint16_t *totals = art_profile(model, art_labels(model)[category], ART_TOTALS);
        const uint32_t samples = ART_MAX(*totals / ART_COUNT, 1) + UINT32_C(1);
        borrowed = art_divide(4 * ART_UNIT, 0, samples * samples) + ART_SLIGHT;
        spreads = totals + ART_SPREADS * (size_t)model->n_features;
    }
    const uint16_t cell = art_cell_position(1, wide);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        const art_sides ends = art_get(box, i), cells = art_get(sample, i);
        const bool words = art_weighs_words(weights, i);
        uint32_t spread = (deviations[i] * borrowed >> ART_UNIT_BITS) + cell;
        if (profiled) spread += spreads[i];
        if (wanders && !words) {
            /* What it showed while it was taught is only part of where it goes. */
            spread += deviations[i] * ART_MIN(art_lag(model, i), 16u * ART_MILD) >> 4;
        }
        const uint16_t position = art_cell_position(cells.below, wide);
        uint32_t gap = art_cell_position(art_gap(ends, cells), wide);
        const uint32_t in_fold = (art_is_folded(position) & !words) ? gap : 0;
        folded |= in_fold;
        if (thorough && in_fold && art_axes(model)[i].flags & ART_AXIS_FOLDED) {
            const uint16_t side =
                (uint16_t)(cells.below < ends.below ? position + gap : position - gap);
            if (!art_is_small(&model->config) || !art_is_folded(side))
                gap = unfolded_gap(model, i, side, position);
        }
        /* Up to a range away a feature counts only so far, since real classes have rare values on
         * features that they mostly keep still. */
        const uint32_t most = (gap > ART_TOP ? MOST_SPREADS : ART_STRANGEST) << ART_GAP_BITS;
        uint32_t ratio = thorough ? art_divide(gap << ART_GAP_BITS, 0, spread)
                                  : art_lane_ratio(gap << ART_GAP_BITS, spread);
        ratio = ART_MIN(ratio, most);
        ratio ^= (ratio ^ ART_MIN(gap, 1) << ART_GAP_BITS) & -(uint32_t)words;
        /* With no other class to prefer, another word counts for more the rarer that has been. */
        if (wanders && words) ratio *= ART_MIN(art_divide(ART_UNIT, 0, spread) + 1, ART_STRANGEST);
        /* A few features that are well off must show through the noise of hundreds. */
        const uint32_t off = ratio - ART_MIN(ratio, (uint32_t)ART_NOISE << ART_GAP_BITS);
        const uint32_t term = ratio * ratio + (off * off << ART_GAP_BITS);
        sum += thorough ? ART_MIN(term, UINT32_MAX / 2 - sum) : term;
    }
    return folded && !thorough ? UINT32_MAX : sum;
}

ART_VECTORISED int art_strangeness(const art_model *model, art_box sample, uint16_t category) {
    const bool profiled = art_has_profiles(model), wanders = art_wanders(model);
    uint32_t sum = UINT32_MAX;
    if (ART_ON_HOST && profiled && !wanders && model->n_features <= MOST_TERMS)
        sum =
            ART_FOR_CELLS(model, sample, sum_spreads(model, sample, category, true, false, false));
    if (sum == UINT32_MAX) sum = sum_spreads(model, sample, category, profiled, wanders, true);
    const uint32_t least = (uint32_t)model->n_features << (2 * ART_GAP_BITS - ART_CLOSE);
    return art_log2(sum + least) - art_log2(model->n_features) - 2 * ART_GAP_BITS * ART_BIT;
}

/* A few samples say little of the next, so what they showed is mixed with a first guess. */
static ART_HELPER int as_far_as_known(const art_record *record, int guess, int32_t shown) {
    const uint32_t n = record->measured;
    const uint16_t known = art_share(n * n, (uint32_t)ART_MATURE * ART_MATURE);
    return guess + art_part((int)art_clamp(shown - guess, INT16_MIN / 2, INT16_MAX / 2), known / 2);
}

static int shown_tail(const art_record *record) {
    return (record->tail & INT16_MAX) / (ART_FINE / ART_BIT) + ART_BIT / 6;
}

static ART_HELPER int tail_of(const art_record *record) {
    return as_far_as_known(record, ART_BIT, shown_tail(record));
}

int32_t art_past_reach(const art_record *record, int tails) {
    return (int32_t)record->reach + tails * tail_of(record);
}

uint16_t art_stream_familiarity(const art_model *model, const art_scratch *scratch,
                                uint16_t category) {
    const art_record *record = art_record_of(model, art_labels(model)[category]);
    const int limit = as_far_as_known(
        record, ART_STRANGE, (int32_t)record->reach + ART_TAILS_TO_ALARM * shown_tail(record));
    const int32_t room = (int32_t)limit - art_sample_strangeness(model, scratch, category);
    int32_t odds = (int32_t)art_divide((uint32_t)(room < 0 ? -room : room) * LOG_ODDS_A_TAIL, 0,
                                       (uint32_t)tail_of(record));
    if (room < 0) odds = -odds;
    return art_chance_at(odds);
}

/* The reach is an expectile, which no one sample moves far. The first samples met a model that knew
 * little, so the latest half counts most. */
void art_measure_reach(art_model *model, uint16_t label, int strangeness) {
    art_record *record = art_record_of(model, label);
    const int off =
        (int)art_clamp((int32_t)strangeness - record->reach, -2 * ART_BIT,
                       ART_MIN((ART_TAILS_TO_ALARM + 1) * tail_of(record), 7 * ART_BIT));
    if (record->measured < 8 * ART_MEMORY) record->measured++;
    const unsigned all = record->measured / 2u,
                   memory = off > 0 ? ART_MIN(all, all / ART_LEAN + 2) : all;
    const int32_t rate = (int32_t)art_divide(ART_UNIT, 0, memory + UINT32_C(1));
    const unsigned dither = art_dither(model);
    art_nudge(&record->reach, art_step(off, rate, dither), INT16_MIN, INT16_MAX);
    if (off <= 0 || !all) return;
    const int way = off * (ART_FINE / ART_BIT) - (record->tail & INT16_MAX);
    art_nudge(&record->tail, art_step(way, rate, dither), 0, INT16_MAX);
}
