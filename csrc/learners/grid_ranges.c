/* Learning each input's range (docs/default-learner.md): it follows the values, and not junk. */
#include "../core/grid.h"
#include "../core/nominal.h"
#include "stream/stream.h"

/* In rows. */
#define RANGE_YOUTH 32   /* of a model, or of a range's trust */
#define REVIEW_ONE_IN 16 /* of the later ones */
#define HUDDLE 240       /* that must keep to one spot before the range starts afresh there */
#define AGE_STEP 4       /* a younger model asks for one in this many of all its rows */
#define MILD_RUN 4       /* mild values in a row that widen the range */

/* In ranges outside the range. */
#define WILD_AT_FIRST 256 /* from which a value is wild, in a new model */
#define WILD_AT_LAST 2    /* and once the ranges have had time to form */
#define MILD 8            /* below which making room for a value blurs little */
#define FAR 2048          /* from which it leaves the old values too few cells */
#define FAR_NARROW 64     /* the same at 8 bits */

#define SPOT_BITS 7       /* a spot is 2^7 positions wide */
#define CLASS_GROUPS 16   /* classes that are weighed apart */
#define MAX_MISSES 30000u /* that count for one box, so that the sum fits */
#define CAUTION 4         /* times that a box away from the spot outweighs one in it */

/* One value of a sample that is being learned. */
typedef struct {
    art_model *model;
    art_axis *axis;
    art_watch *watch;
    art_number value;
    uint16_t feature;
    uint16_t first, last; /* the cells that stay on the axis */
    uint8_t age;          /* of the model, in AGE_STEPs, up to HUDDLE */
    uint8_t rows;         /* that this one is reviewed for, or 0 */
    uint8_t mark;         /* the value's hash */
    bool newcomer;
} sighting;

/* Gives the axis two new ends and moves the boxes with it. What is not kept goes to the edges. */
static ART_HELPER void remap(const sighting *seen, const art_number *low, const art_number *high) {
    art_model *model = seen->model;
    const art_number old_low = seen->axis->low, old_high = seen->axis->high;
    art_axis_span(seen->axis, *low, *high);
    const bool wide = art_wide(&model->config);
    const uint16_t full = art_full(&model->config), margin = art_cell_at(ART_MARGIN, wide);
    const int start = (int)art_position(seen->axis, old_low);
    const int length = (int)art_position(seen->axis, old_high) - start;
    if (art_is(&model->config, ART_STREAM))
        art_rescale_feature(model, seen->feature, start, length);
    const int32_t slope = (int32_t)art_divide((unsigned)length, ART_UNIT_BITS, full - 2u * margin);
    for (uint16_t j = model->count; j--;) {
        const art_box box = art_category(model, j);
        const art_sides sides = art_get(box, seen->feature);
        uint16_t ends[2] = {sides.below, (uint16_t)(full - sides.above)};
        for (uint16_t *end = ends; end < ends + 2; end++) {
            if (*end < seen->first || *end > seen->last) {
                *end = *end >= seen->first ? full : 0;
            } else {
                *end = art_cell_at(
                    (int32_t)start + art_step((int)*end - (int)margin, slope, ART_UNIT / 2), wide);
            }
        }
        art_put(box, seen->feature, (art_sides){ends[0], (uint16_t)(full - ends[1])});
    }
}

/* Whether a value so many whole ranges outside may be junk. Short of a run of mild ones, wild
 * values must wear down the range's trust, and then each needs an earlier one to vouch for it. */
static ART_HELPER bool is_suspect(const sighting *seen, unsigned ranges) {
    art_axis *axis = seen->axis;
    art_watch *watch = seen->watch;
    const uint8_t flags = axis->flags;
    unsigned tolerated = flags & ART_AXIS_WILD_RECENT ? 0 : WILD_AT_LAST;
    if (seen->age < RANGE_YOUTH / AGE_STEP) tolerated = (unsigned)WILD_AT_FIRST >> seen->age;
    if (ranges < tolerated) return false;
    const int8_t before = seen->newcomer ? INT8_MAX : axis->wild;
    axis->wild = art_wildness(axis, seen->value);
    axis->flags = (uint8_t)((flags & ~ART_AXIS_WILD) | ART_AXIS_WILD_RECENT |
                            art_wild_side(axis, seen->value));
    if (ranges >= MILD || !(flags & ART_AXIS_WILD_RECENT)) watch->huddle = 0;
    if (ranges < MILD && ++watch->huddle >= MILD_RUN) return false;
    const bool repeated = seen->mark == watch->mark; /* an error code, which the edge can hold */
    watch->mark = seen->mark;
    if (watch->trust >= RANGE_YOUTH) {
        watch->trust--;
        return true;
    }
    /* Scattered junk must not pair up, so only a new class may call on an old witness. */
    const bool far = ranges >= WILD_AT_FIRST && !seen->newcomer;
    return repeated || !(flags & (far ? ART_AXIS_WILD_RECENT : ART_AXIS_WILD)) ||
           axis->wild > before + 1;
}

/* Reviews a value within the range. Returns whether the values have long kept to one spot though
 * they vary, as they do once junk has stretched the range. */
static ART_HELPER bool is_huddled(const sighting *seen, uint8_t spot) {
    art_watch *watch = seen->watch;
    const uint8_t flags = seen->axis->flags, huddle = watch->huddle;
    const uint8_t mark = seen->mark & ART_AXIS_MARK;
    seen->axis->flags = (uint8_t)((flags & ~(ART_AXIS_MARK | ART_AXIS_WILD_RECENT)) | mark);
    watch->trust = (uint8_t)ART_MIN(watch->trust + seen->rows, UINT8_MAX);
    if (spot > watch->spot + 1 || spot < watch->spot - 1) {
        watch->spot = spot;
        watch->huddle = 0;
        return false;
    }
    if ((flags & ART_AXIS_MARK) == mark) return false;
    watch->huddle = huddle < seen->age ? (uint8_t)(huddle + seen->rows) : 0;
    return !watch->huddle;
}

/* Whether little is lost with only the cells to keep: each class has a box there, and its others
 * have done no better than junk would. */
static ART_HELPER bool can_cut(const sighting *seen) {
    const art_model *model = seen->model;
    const uint16_t full = art_full(&model->config);
    /* Without boxes nothing speaks for the earlier values, and only a first one may be dropped. */
    if (!model->count) return !seen->age;
    for (uint8_t group = 0; group < CLASS_GROUPS; group++) {
        int32_t balance = 0;
        bool learned = false, there = false;
        for (uint16_t j = model->count; j--;) {
            const uint16_t label = art_is(&model->config, ART_CLUSTER) ? 0 : art_labels(model)[j];
            if (label % CLASS_GROUPS != group) continue;
            const art_sides sides = art_get(art_category(model, j), seen->feature);
            const uint16_t from = sides.below, to = (uint16_t)(full - sides.above);
            const uint16_t misses = (uint16_t)(art_tries(model)[j] - art_hits(model)[j]);
            learned = true;
            if (to >= seen->first && from <= seen->last) there = true;
            const int hits = (int)art_maturity(model, j);
            if (from >= seen->first && to <= seen->last) {
                balance += (int)ART_MIN(misses, MAX_MISSES) + hits;
            } else if (seen->age >= RANGE_YOUTH / AGE_STEP && to && from < full) {
                balance += CAUTION * ((uint8_t)ART_MIN(misses, ART_MATURE) + 1 - hits);
            }
        }
        if (balance < 0 || learned != there) return false;
    }
    return true;
}

/* Returns whether the boxes moved. */
static ART_HELPER bool observe(sighting *seen) {
    art_axis *axis = seen->axis;
    if (seen->value == ART_MISSING || axis->flags & ART_AXIS_GIVEN) return false;
    if (!(axis->flags & ART_AXIS_SEEN)) {
        axis->flags = ART_AXIS_SEEN;
        axis->low = axis->high = seen->value;
        axis->scale = 0; /* a file may have left one */
        return false;
    }
    const bool wide = art_wide(&seen->model->config);
    const int32_t position = art_position(axis, seen->value);
    const art_number *low = &seen->value, *high = low;
    const bool spans = axis->scale;
    seen->mark = (uint8_t)art_hash_of(seen->value);
    seen->first = art_cell_at(position - (2 << SPOT_BITS), wide);
    seen->last = art_cell_at(position + (2 << SPOT_BITS), wide);
    if (spans && (uint32_t)position <= ART_TOP) {
        if (!seen->rows || !is_huddled(seen, (uint8_t)((unsigned)position >> SPOT_BITS)) ||
            !can_cut(seen))
            return false;
    } else {
        const unsigned ranges =
            (unsigned)((uint32_t)(position < 0 ? ART_TOP - position : position) / ART_UNIT - 1);
        if (seen->newcomer) seen->watch->trust = 0;
        if (spans ? is_suspect(seen, ranges) : seen->value == axis->low) return false;
        /* The range widens, unless the values have moved far off for good. */
        if (seen->watch->trust != RANGE_YOUTH - 1 || ranges < (wide ? FAR : FAR_NARROW)) {
            seen->first = 0;
            seen->last = UINT16_MAX;
            if (seen->value < axis->low) {
                high = &axis->high;
            } else {
                low = &axis->low;
            }
        }
    }
    if (low == high) seen->watch->trust = 0;
    /* What lay beyond stays beyond. */
    seen->first = ART_MAX(seen->first, 1);
    seen->last = (uint16_t)ART_MIN(seen->last, art_full(&seen->model->config) - 1u);
    remap(seen, low, high);
    return true;
}

bool art_observe(art_model *model, art_scratch *scratch, const void *sample, art_type type,
                 bool newcomer) {
    sighting seen;
    seen.age = (uint8_t)((unsigned)ART_MIN(model->samples, HUDDLE * AGE_STEP) / AGE_STEP);
    /* By lot and not by count, lest classes that come in turn be always skipped. */
    seen.rows = art_first_dither(model) < ART_UNIT / REVIEW_ONE_IN ? REVIEW_ONE_IN : 0;
    if (seen.age < RANGE_YOUTH / AGE_STEP) seen.rows = 1;
    if (!scratch->unsettled && !seen.rows) return false;
    seen.model = model;
    seen.axis = art_axes(model);
    seen.watch = art_watches(model);
    seen.feature = 0;
    seen.newcomer = newcomer;
    bool moved = false;
    for (uint16_t input = 0; input < model->config.n_inputs; input++, seen.axis++, seen.watch++) {
        seen.value = art_input(sample, type, input);
        if (art_table_of(model, input) == ART_NONE) {
            moved |= observe(&seen);
            seen.feature++;
        } else {
            if (seen.value != ART_MISSING) art_admit_code(model, input, seen.value);
            seen.feature = (uint16_t)(seen.feature + model->config.max_values);
        }
    }
    if (scratch->unsettled || moved) art_encode(model, scratch, sample, type);
    return moved;
}
