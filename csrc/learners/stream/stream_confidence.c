/* How familiar a sample is to a class. It is judged by that class's own spread and reach, so that
 * teaching another does not change it. */
#include "stream.h"

#define FIRST_SPREAD 4 /* a class of n samples borrows this over (n + 1)^2 of the deviation */
#define CAP 8
#define LEAST_SPREAD 256
#define FAR_OUT 1
#define CLOSE 8          /* 256ths: a mean square gap that counts as none */
#define REACH_MEMORY 128 /* samples */
#define LEAN 8
#define STRANGE 700         /* log: this far past the reach, a sample is half familiar */
#define STRANGENESS_POWER 4 /* the odds of being familiar fall as this power of strangeness */

#define GAP_BITS 4
#define MAX_RATIO 1024u

/* The length of a gap from a box within the range to a sample where the axis is folded. One more
 * step of the size that the values take is no surprise: the year after the last one taught, say. */
static uint32_t unfolded_gap(const art_model *model, size_t feature, uint16_t side,
                             uint16_t position) {
    const art_axis *axis = &art_axes(model)[feature];
    const int32_t way = art_unconfine(axis, position) - side;
    const int grain = !art_is_small(&model->config) && axis->flags & ART_AXIS_FOLDED
                          ? art_watches(model)[feature].grain - axis->exponent
                          : -1;
    const uint32_t length = (uint32_t)(way < 0 ? -way : way),
                   step = grain < 0 ? 0 : axis->scale >> (31 - ART_MIN(grain, ART_SPAN_BITS));
    return length - ART_MIN(length, step);
}

/* How many spreads a sample lies from a box along one feature. Within the range it counts only so
 * far, since real classes have rare values on features that they mostly keep still. */
static ART_INLINE uint32_t spreads_apart(const art_model *model, size_t feature, art_sides box,
                                         art_sides cells, uint32_t spread) {
    const bool wide = art_wide(&model->config);
    uint32_t gap = art_cell_position(art_gap(box, cells), wide), most = CAP;
    if (art_has_words(&art_axes(model)[feature])) return gap ? 1 << GAP_BITS : 0;
    const uint16_t position = art_cell_position(cells.below, wide);
    if (art_is_folded(position) && gap && art_axes(model)[feature].flags & ART_AXIS_FOLDED) {
        const uint16_t side = (uint16_t)(cells.below < box.below ? position + gap : position - gap);
        if (!art_is_folded(side)) {
            gap = unfolded_gap(model, feature, side, position);
            if (gap > (uint32_t)ART_TOP * FAR_OUT) most = MAX_RATIO;
        }
    }
    return ART_MIN(art_divide(gap << GAP_BITS, 0, spread), most << GAP_BITS);
}

int art_strangeness(const art_model *model, art_box sample, uint16_t category) {
    const art_box box = art_category(model, category);
    const art_feature *features = art_features(model);
    const art_profile *profile =
        art_has_profiles(model) ? art_profiles(model, art_labels(model)[category]) : NULL;
    const uint32_t samples = profile ? ART_MIN(profile->total / ART_COUNT, 255u) + 1ul : 0;
    const int32_t borrowed =
        profile ? (int32_t)art_divide(FIRST_SPREAD * ART_UNIT, 0, ART_MAX(samples * samples, 4)) +
                      LEAST_SPREAD
                : ART_UNIT;
    const uint16_t cell = art_cell_position(1, box.wide);
    uint32_t sum = 0;
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        const art_sides sides = art_get(box, i), cells = art_get(sample, i);
        uint32_t spread = (uint32_t)((features[i].deviation * borrowed >> ART_UNIT_BITS) + cell),
                 ratio;
        if (profile)
            spread += profile->spread,
                profile = art_at(profile, (uint32_t)art_profile_bytes(&model->config));
        ratio = spreads_apart(model, i, sides, cells, spread);
        const uint32_t term = ratio * ratio;
        sum += ART_MIN(term, UINT32_MAX / 2 - sum);
    }
    return art_log2(sum + CLOSE * (uint32_t)model->n_features) - art_log2(model->n_features) -
           2 * GAP_BITS * ART_BIT;
}

uint16_t art_stream_familiarity(const art_model *model, art_box sample, uint16_t category) {
    const int32_t room = (int32_t)art_record_of(model, art_labels(model)[category])->reach +
                         STRANGE - art_strangeness(model, sample, category);
    const int most = 15 * ART_BIT;
    return art_share(art_exp2(most + art_clamp(room * STRANGENESS_POWER, -most, most)),
                     art_exp2(most));
}

void art_measure_reach(art_model *model, uint16_t label, int strangeness) {
    art_record *record = art_record_of(model, label);
    const int off = (int)art_clamp((int32_t)strangeness - record->reach, -2 * ART_BIT, 4 * ART_BIT);
    if (record->measured < REACH_MEMORY * LEAN) record->measured++;
    const unsigned memory =
        off > 0 ? ART_MIN(record->measured, record->measured / LEAN + 2u) : record->measured;
    art_nudge(&record->reach,
              art_step(off, (int32_t)art_divide(ART_UNIT, 0, memory + 1ul), art_dither(model)),
              INT16_MIN, INT16_MAX);
}
