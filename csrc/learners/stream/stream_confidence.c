/* How familiar a sample is to a class. It is judged by that class's own spread and reach, so that
 * teaching another does not change it. */
#include "stream.h"

#define FIRST_SPREAD 4    /* a class of n samples borrows this over (n + 1)^2 of the deviation */
#define STEEP 4           /* spreads, past which a gap counts by its size and not its square */
#define CAP 16
#define LEAST_SPREAD 256
#define CLOSE 8           /* 256ths: a mean square gap that counts as none */
#define REACH_MEMORY 128  /* samples */
#define FIRST_SCATTER 200
#define FIRST_REACH 0
#define STRANGE 256       /* log: this and so many scatters past the reach, a sample is half */
#define STRANGE_SCATTERS 12 /* familiar */
#define STRANGENESS_POWER 4 /* the odds of being familiar fall as this power of strangeness */

#define GAP_BITS 4
#define MAX_RATIO (UINT32_C(1) << 12)

/* The gap in positions, as long as it really is where the axis is folded. One more step of the
 * size that the values take is no surprise: the year after the last one taught, say. */
static ART_INLINE uint32_t gap_along(const art_model *model, size_t feature, art_sides box, art_sides cells) {
    const bool wide = art_wide(&model->config);
    const uint16_t gap = art_gap(box, cells), position = art_cell_position(cells.below, wide);
    if (!gap || !art_is_folded(position)) return art_cell_position(gap, wide);
    const art_axis *axis = &art_axes(model)[feature];
    const uint16_t side = (uint16_t)(cells.below < box.below ? cells.below + gap : cells.below - gap);
    const int32_t way = art_unconfine(axis, position) - art_unconfine(axis, art_cell_position(side, wide));
    const int grain = axis->flags & ART_AXIS_FOLDED ? art_watches(model)[feature].grain - axis->exponent : -1;
    const uint32_t length = (uint32_t)(way < 0 ? -way : way), step = grain < 0 ? 0 : axis->scale >> (31 - ART_MIN(grain, ART_SPAN_BITS));
    return length - ART_MIN(length, step);
}

int art_strangeness(const art_model *model, art_box sample, uint16_t category) {
    const art_box box = art_category(model, category);
    const art_feature *features = art_features(model);
    const art_profile *profile = art_has_profiles(model) ? art_profiles(model, art_labels(model)[category]) : NULL;
    const uint32_t samples = profile ? ART_MIN(profile->total / ART_COUNT, 255u) + 1ul : 0;
    const int32_t borrowed = profile ? (int32_t)art_divide(FIRST_SPREAD * ART_UNIT, 0, ART_MAX(samples * samples, 4)) + LEAST_SPREAD : ART_UNIT;
    const uint16_t cell = art_cell_position(1, box.wide);
    uint32_t sum = 0;
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        const art_sides sides = art_get(box, i), cells = art_get(sample, i);
        uint32_t spread = (uint32_t)((features[i].deviation * borrowed >> ART_UNIT_BITS) + cell), ratio;
        if (profile) spread += profile->spread, profile = art_at(profile, (uint32_t)art_profile_bytes(&model->config));
        if (art_has_words(&art_axes(model)[i])) {
            ratio = art_gap(sides, cells) ? 1 << GAP_BITS : 0;
        } else {
            ratio = ART_MIN(art_divide(gap_along(model, i, sides, cells) << GAP_BITS, 0, spread), (art_is_folded(art_cell_position(cells.below, box.wide)) ? MAX_RATIO : CAP) << GAP_BITS);
        }
        const uint32_t term = ratio * ART_MIN(ratio, STEEP << GAP_BITS);
        sum += ART_MIN(term, UINT32_MAX / 2 - sum);
    }
    return art_log2(sum + CLOSE * (uint32_t)model->n_features) - art_log2(model->n_features) - 2 * GAP_BITS * ART_BIT;
}

/* A record starts as if one sample had been measured. */
static ART_HELPER int scatter_of(const art_record *record) { return record->measured ? record->scatter : FIRST_SCATTER; }

uint16_t art_stream_familiarity(const art_model *model, art_box sample, uint16_t category) {
    const art_record *record = art_record_of(model, art_labels(model)[category]);
    const int32_t room = (int32_t)record->reach + STRANGE + (int32_t)scatter_of(record) * STRANGE_SCATTERS / 4 - art_strangeness(model, sample, category);
    const int most = 15 * ART_BIT;
    return art_share(art_exp2(most + art_clamp(room * STRANGENESS_POWER, -most, most)), art_exp2(most));
}

void art_measure_reach(art_model *model, uint16_t label, int strangeness) {
    art_record *record = art_record_of(model, label);
    const int32_t rate = (int32_t)art_divide(ART_UNIT, 0, ART_MIN(record->measured, REACH_MEMORY) + 2u);
    const int off = (int)art_clamp((int32_t)strangeness - record->reach, -8 * ART_BIT, 8 * ART_BIT), scatter = scatter_of(record) & ART_TOP;
    const unsigned dither = (unsigned)art_lot(model, 0);
    art_nudge(&record->reach, art_step(off, rate, dither), INT16_MIN, INT16_MAX);
    record->scatter = (int16_t)(scatter + art_step((off < 0 ? -off : off) - scatter, rate, dither));
    if (record->measured < UINT16_MAX) record->measured++;
}
