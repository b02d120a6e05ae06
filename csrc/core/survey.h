/* Choosing an input's range by a few boxes that stand for all: the best range is the one that best
 * keeps their classes apart. So it depends on what the model holds, and not on the latest rows. */
#ifndef ART_SURVEY_H
#define ART_SURVEY_H

#include "grid.h"

#define ART_CLASS_GROUPS 16 /* classes that are drawn from apart */

/* The first pick is the sample itself. It lies in the workspace. */
typedef struct {
    uint16_t category[ART_PICKS];
    uint8_t mate[ART_PICKS], rival[ART_PICKS]; /* a pick of the same class, and one of another */
    uint16_t position[ART_PICKS];              /* on the axis as it is */
    union {
        uint32_t group_weights[ART_CLASS_GROUPS];
        uint16_t labels[ART_PICKS];
        uint16_t placed[ART_PICKS]; /* on the axis that is being tried */
    } work;
} art_picks;
ART_FITS(art_picks, ART_SURVEY_BYTES);

/* One value of a sample that is being learned. */
typedef struct {
    art_model *model;
    art_picks *picks;
    art_axis *axis;
    art_number value;
    uint16_t feature, label;
    uint16_t position; /* of the value's cell */
    uint16_t draws;    /* of picks, which serve all the sample's inputs */
} art_sighting;

/* Whether a position is at most this many ranges outside the axis. */
ART_SHARED bool art_is_within(int32_t position, uint16_t ranges) {
    return (uint32_t)(position + ranges * ART_UNIT) < (2u * ranges + 1) * (uint32_t)ART_UNIT;
}

/* The position of one end of a box. */
ART_SHARED uint16_t art_end_of(const art_sighting *seen, uint16_t category, bool high) {
    const art_config *config = &seen->model->config;
    const art_sides sides = art_get(art_category(seen->model, category), seen->feature);
    const uint16_t cell = high ? (uint16_t)(art_full(config) - sides.above) : sides.below;
    return art_cell_position(cell, art_wide(config));
}

/* The sample's own value is the best guess for all that shares its cell. */
ART_SHARED art_number art_value_of(const art_sighting *seen, uint16_t position) {
    return position == seen->position ? seen->value : art_value_at(seen->axis, position);
}

/* Where a position on the sighting's axis lies on another. */
ART_SHARED uint16_t art_moved(const art_sighting *seen, const art_axis *to, uint16_t position) {
    return art_confine(to, art_position(to, art_value_of(seen, position)));
}

ART_SHARED void art_take_in(art_axis *axis, art_number value) {
    art_axis_span(axis, ART_MIN(axis->low, value), ART_MAX(axis->high, value));
}

/* Moving boxes rounds them, so equal values may come to lie a cell or two apart. */
ART_SHARED bool art_coincide(const art_sighting *seen, uint16_t a, uint16_t b) {
    return (art_over(a, b) | art_over(b, a)) <=
           art_cell_position(2, art_wide(&seen->model->config));
}

/* Returns whether it has changed `better`, a copy of the sighting's axis, to one worth moving to.
 */
bool art_survey(art_sighting *seen, bool outside, bool far, art_axis *better);

/* Whether so many classes meet in the value's cell that the rest may be given up for it. */
bool art_is_crowded(art_sighting *seen);

#endif
