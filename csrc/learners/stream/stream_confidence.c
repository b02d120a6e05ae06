/* How familiar a sample is to a class. It is judged by that class's own spread and reach, so that
 * teaching another does not change it. */
#include "stream.h"

#define GAP_BITS 4         /* of fraction, in a number of spreads */
#define MOST_SPREADS 1024u /* spreads, so that the squares fit */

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

/* How many spreads a sample lies from a box along one feature. Up to a range away it counts only so
 * far, since real classes have rare values on features that they mostly keep still. */
static ART_INLINE uint32_t spreads_apart(const art_model *model, size_t feature, art_sides box,
                                         art_sides cells, uint32_t spread) {
    const bool wide = art_wide(&model->config);
    const art_axis *axis = &art_axes(model)[feature];
    const uint16_t position = art_cell_position(cells.below, wide);
    uint32_t gap = art_cell_position(art_gap(box, cells), wide);
    if (art_has_words(axis)) return gap ? 1 << GAP_BITS : 0;
    if (art_is_folded(position) && gap && axis->flags & ART_AXIS_FOLDED) {
        const uint16_t side = (uint16_t)(cells.below < box.below ? position + gap : position - gap);
        if (!art_is_small(&model->config) || !art_is_folded(side))
            gap = unfolded_gap(model, feature, side, position);
    }
    const uint32_t most = gap > ART_TOP ? MOST_SPREADS : ART_STRANGEST;
    return ART_MIN(art_divide(gap << GAP_BITS, 0, spread), most << GAP_BITS);
}

int art_strangeness(const art_model *model, art_box sample, uint16_t category) {
    const art_box box = art_category(model, category);
    const art_feature *feature = art_features(model);
    const art_profile *profile =
        art_has_profiles(model) ? art_profiles(model, art_labels(model)[category]) : NULL;
    /* A class borrows the deviation of all the boxes, less and less once it has two samples. */
    uint32_t borrowed = ART_UNIT, sum = 0;
    if (profile) {
        const uint32_t samples = ART_MAX(profile->total / ART_COUNT, 1) + UINT32_C(1);
        borrowed = art_divide(4 * ART_UNIT, 0, samples * samples) + ART_SLIGHT;
    }
    const uint16_t cell = art_cell_position(1, art_is_wide(box));
    for (size_t i = 0, n = model->n_features; i < n; i++, feature++) {
        uint32_t spread = (feature->deviation * borrowed >> ART_UNIT_BITS) + cell;
        if (profile) spread += art_profile_after(model, profile, i)->spread;
        const uint32_t ratio = spreads_apart(model, i, art_get(box, i), art_get(sample, i), spread);
        sum += ART_MIN(ratio * ratio, UINT32_MAX / 2 - sum);
    }
    const uint32_t least = (uint32_t)model->n_features << (2 * GAP_BITS - ART_CLOSE);
    return art_log2(sum + least) - art_log2(model->n_features) - 2 * GAP_BITS * ART_BIT;
}

/* The odds fall as the cube of the strangeness. */
uint16_t art_stream_familiarity(const art_model *model, art_box sample, uint16_t category) {
    const int reach = art_record_of(model, art_labels(model)[category])->reach, most = 15 * ART_BIT;
    const int32_t room = (int32_t)reach + ART_STRANGE - art_strangeness(model, sample, category);
    return art_share(art_exp2(most + art_clamp(3 * room, -most, most)), art_exp2(most));
}

/* An expectile, which no one sample moves far. */
void art_measure_reach(art_model *model, uint16_t label, int strangeness) {
    art_record *record = art_record_of(model, label);
    const int off = (int)art_clamp((int32_t)strangeness - record->reach, -2 * ART_BIT, 4 * ART_BIT);
    if (record->measured < ART_MEMORY) record->measured++;
    const unsigned memory =
        off > 0 ? ART_MIN(record->measured, record->measured / ART_LEAN + 2u) : record->measured;
    const int32_t rate = (int32_t)art_divide(ART_UNIT, 0, memory + UINT32_C(1));
    art_nudge(&record->reach, art_step(off, rate, art_dither(model)), INT16_MIN, INT16_MAX);
}
