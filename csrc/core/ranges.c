/* Learning each input's range (docs/default-learner.md). It is whatever best keeps the classes'
 * boxes apart, so it depends on what the model holds and not on the latest rows. */
#include "grid.h"
#include "logarithm.h"
#include "nominal.h"

#define SURVEYS 6        /* each time that a model, or a class that lies outside, grows e-fold */
#define SURVEY_GAP 2048  /* samples: the most between surveys, on average */
#define WATCH_ONE_IN 16  /* samples, once there are more than a survey's picks */
#define MILD 4           /* ranges outside, within which a value always calls for a survey */
#define RESOLUTION 1024  /* positions that count as noise, however tight a class is */
#define WORTH_MOVING 48  /* 256ths of a bit: the fall in confusion that repays moving the boxes */
#define COLLAPSE 2048
#define GEOM 0
#define LEFT_OUT 512
#define ROUNDING 2
#define BEND_STEP 3      /* octaves */
#define UNRESOLVED 3     /* steps in a row within one cell that call for a look at it */
#define CLASS_GROUPS 16  /* classes that are weighed apart */
#define PICKS 32

/* Boxes that stand for all. The first pick is the sample itself. */
typedef struct {
    uint16_t category[PICKS];
    uint8_t mate[PICKS], rival[PICKS]; /* another pick of the same class, and one of another */
    union {
        uint32_t group_weights[CLASS_GROUPS];
        uint16_t placed[PICKS]; /* on the axis that is being tried */
    } work;
    uint16_t position[PICKS]; /* on the axis as it is */
} survey;
ART_FITS(survey, ART_SURVEY_BYTES);

/* One value of a sample that is being learned. */
typedef struct {
    art_model *model;
    survey *picks;
    art_axis *axis;
    art_number value;
    uint16_t feature, label;
    uint16_t position; /* of the value */
    bool drawn;        /* the picks serve all the inputs of a sample */
} sighting;

bool art_survey_is_due(const art_model *model) {
    const uint32_t age = (uint32_t)ART_MIN(model->samples, (uint32_t)SURVEYS * SURVEY_GAP);
    return art_lot(model, 1) * age <= SURVEYS * ART_UNIT;
}

static ART_HELPER bool is_mild(int32_t position) {
    return (uint32_t)(position + MILD * ART_UNIT) < (2 * MILD + 1) * ART_UNIT;
}

/* Mistakes count in full, since classes that share a cell make many. Hits count only so far, or a
 * sensor at rest would outweigh all else. */
static ART_HELPER uint32_t weight_of(const art_model *model, uint16_t category) {
    const uint16_t hits = art_hits(model)[category];
    return (uint32_t)ART_MIN(hits, ART_MATURE) + (uint16_t)(art_tries(model)[category] - hits);
}

static ART_HELPER uint16_t class_of(const art_model *model, uint16_t category) {
    return art_is(&model->config, ART_CLUSTER) ? 0 : art_labels(model)[category];
}

/* Draws about as many boxes of each class, the weightier more often. */
static void draw(sighting *seen) {
    const art_model *model = seen->model;
    survey *picks = seen->picks;
    uint32_t *weights = picks->work.group_weights, due = art_lot(model, 2) << 8, groups = 0;
    art_clear(picks, 0, sizeof *picks);
    for (uint16_t j = 0; j < model->count; j++) {
        uint32_t *weight = &weights[class_of(model, j) % CLASS_GROUPS];
        groups += !*weight;
        *weight += weight_of(model, j) / 2 + 1;
    }
    for (uint8_t group = 0; group < CLASS_GROUPS; group++) {
        if (weights[group]) weights[group] = art_divide(art_divide(PICKS - 1, 23, groups), 0, weights[group]) + 1;
    }
    uint8_t n = 1;
    for (uint16_t j = 0; j < model->count; j++) {
        due += weights[class_of(model, j) % CLASS_GROUPS] * (weight_of(model, j) / 2 + 1);
        for (; due >> 23 && n < PICKS; due -= (uint32_t)1 << 23) picks->category[n++] = j;
    }
    uint16_t *labels = picks->work.placed;
    for (n = 0; n < PICKS; n++) labels[n] = n ? class_of(model, picks->category[n]) : seen->label;
    for (n = 0; n < PICKS; n++) {
        picks->mate[n] = n;
        picks->rival[n] = (n + PICKS / 2 + 1) % PICKS; /* with one class, its own boxes are kept apart */
        for (uint8_t step = 1, other = n; step < PICKS; step++) {
            other = (uint8_t)((other + 2 * n + 11) % PICKS);
            if (n && other && picks->category[other] == picks->category[n]) continue;
            *(labels[other] == labels[n] ? &picks->mate[n] : &picks->rival[n]) = other;
        }
    }
    seen->drawn = true;
}

static ART_HELPER uint16_t end_of(const art_model *model, uint16_t category, uint16_t feature,
                                  bool high) {
    const art_sides sides = art_get(art_category(model, category), feature);
    const uint16_t cell = high ? (uint16_t)(art_full(&model->config) - sides.above) : sides.below;
    return art_cell_position(cell, art_wide(&model->config));
}

static const survey *read_picks(sighting *seen) {
    survey *picks = seen->picks;
    if (!seen->drawn) draw(seen);
    picks->position[0] = seen->position;
    for (uint8_t n = 1; n < PICKS; n++) picks->position[n] = end_of(seen->model, picks->category[n], seen->feature, n % 2);
    return picks;
}

/* The sample's value is the best guess for all that shares its cell. */
static ART_HELPER art_number value_at(const sighting *seen, uint16_t position) {
    return position == seen->position ? seen->value : art_value_at(seen->axis, position);
}

static ART_HELPER uint16_t gap_between(uint16_t a, uint16_t b) {
    return art_over(a, b) | art_over(b, a);
}

/* Moving boxes rounds them, so equal values may come to lie a cell or two apart. */
static ART_HELPER bool coincide(const sighting *seen, uint16_t a, uint16_t b) {
    return gap_between(a, b) <= art_cell_position(ROUNDING, art_wide(&seen->model->config));
}

/* How badly the picks' classes run together at these positions: the mean log of one plus the
 * noise within a class over the gap between two. */
static int confusion(const sighting *seen, const uint16_t *positions, uint16_t resolution) {
    const survey *picks = seen->picks;
    uint32_t noise = 0, mated = 1;
    int32_t sum = 0;
    for (uint8_t n = 0; n < PICKS; n++) {
        if (picks->mate[n] != n) noise += GEOM ? art_log2(gap_between(positions[n], positions[picks->mate[n]]) + resolution + 1u) : gap_between(positions[n], positions[picks->mate[n]]);
        mated += picks->mate[n] != n;
    }
    noise = GEOM ? (mated > 1 ? art_exp2(art_divide(noise, 0, mated - 1)) : resolution) : art_divide(noise, 0, mated) + resolution;
    for (uint8_t n = 0; n < PICKS; n++) {
        const uint8_t rival = picks->rival[n];
        if (art_is_folded(positions[n]) && !art_is_folded(picks->position[n])) sum += LEFT_OUT;
        if (coincide(seen, picks->position[n], picks->position[rival])) continue;
        if (coincide(seen, positions[n], positions[rival]) && !art_is_folded(picks->position[n])) sum += COLLAPSE;
        const uint32_t gap = gap_between(positions[n], positions[rival]) + 1u;
        sum += art_log2(gap + noise) - art_log2(gap);
    }
    return (int)(sum / PICKS);
}

/* Where one of the picks, or any other position of the old axis, lies on a trial one. */
static ART_HELPER int32_t moved(const sighting *seen, const art_axis *trial, uint16_t position) {
    return art_position(trial, value_at(seen, position));
}

typedef struct {
    art_axis axis;
    int confusion;
} choice;

static void try_axis(const sighting *seen, const art_axis *trial, int bonus, choice *best) {
    survey *picks = seen->picks;
    if (!trial->scale) return;
    for (uint8_t n = 0; n < PICKS; n++) {
        picks->work.placed[n] = art_confine(trial, moved(seen, trial, picks->position[n]));
    }
    const int found = confusion(seen, picks->work.placed, RESOLUTION) - bonus;
    if (found < best->confusion) *best = (choice){*trial, found};
}

static ART_HELPER void take_in(art_axis *axis, art_number value) {
    art_axis_span(axis, ART_MIN(axis->low, value), ART_MAX(axis->high, value));
}

/* The position of the pick with this many below it. */
static uint16_t ranked(const survey *picks, uint8_t rank) {
    uint16_t found = 0;
    for (uint16_t bit = (ART_TOP + 1u) / 2; bit; bit /= 2) {
        uint8_t below = 0;
        for (uint8_t n = 0; n < PICKS; n++) below = (uint8_t)(below + (picks->position[n] < (found | bit)));
        if (below <= rank) found |= bit;
    }
    return found;
}

/* A trial axis over a run of the picks, in order of position, and any others near it. */
static void span_picks(const sighting *seen, art_axis *trial, uint8_t first, uint8_t count) {
    const survey *picks = seen->picks;
    trial->bend = 0;
    art_axis_span(trial, value_at(seen, ranked(picks, first)),
                  ART_MAX(value_at(seen, ranked(picks, first)), value_at(seen, ranked(picks, (uint8_t)(first + count - 1)))));
    const art_axis run = *trial;
    for (uint8_t n = 0; n < PICKS && run.scale; n++) {
        const art_number value = value_at(seen, picks->position[n]);
        if ((uint32_t)(art_position(&run, value) + 2 * ART_UNIT) < 5 * ART_UNIT) take_in(trial, value);
    }
}

static void try_bends(const sighting *seen, art_axis *trial, choice *best) {
    const uint8_t most = trial->flags & ART_AXIS_FOLDED ? ART_MAX_BEND : 0;
    for (uint8_t bend = 0; bend <= most; bend += BEND_STEP) {
        trial->bend = bend;
        art_axis_span(trial, trial->low, trial->high);
        try_axis(seen, trial, -WORTH_MOVING, best);
    }
}

/* Returns whether it found a better axis than the sighting's. */
static bool choose_axis(sighting *seen, bool outside, choice *best) {
    const art_model *model = seen->model;
    const survey *picks = read_picks(seen);
    const int now = best->confusion = confusion(seen, picks->position, RESOLUTION);
    art_axis trial = *seen->axis;
    if (outside) {
        /* A few boxes are little reason to doubt a value. */
        take_in(&trial, seen->value);
        try_axis(seen, &trial, WORTH_MOVING + (int)art_divide(8 * ART_BIT, 0, model->count + 2ul), best);
    }
    /* No other axis can do much better unless the picks are crowded. */
    if (best->confusion - confusion(seen, picks->position, 0) > WORTH_MOVING || (outside && best->confusion == now)) {
        try_bends(seen, &trial, best);
        for (uint8_t count = PICKS; count >= PICKS / 4; count /= 2) {
            for (uint8_t first = 0; first + count <= PICKS; first = (uint8_t)(first + count / 2)) {
                span_picks(seen, &trial, first, count);
                if (count == PICKS) {
                    try_bends(seen, &trial, best);
                } else {
                    try_axis(seen, &trial, -WORTH_MOVING, best);
                }
            }
        }
    }
    return best->confusion < now;
}

static void remap(const sighting *seen, const art_axis *to) {
    art_model *model = seen->model;
    const uint16_t full = art_full(&model->config);
    for (uint16_t j = model->count; j--;) {
        uint16_t cells[2], before = ART_NONE;
        for (uint8_t high = 0; high < 2; high++) {
            const uint16_t position = end_of(model, j, seen->feature, high);
            cells[high] = position == before ? cells[0] : art_cell_at(art_confine(to, moved(seen, to, position)), art_wide(&model->config));
            before = position;
        }
        art_put(art_category(model, j), seen->feature,
                (art_sides){ART_MIN(cells[0], cells[1]), (uint16_t)(full - cells[1])});
    }
    *seen->axis = *to;
    if (art_is(&model->config, ART_STREAM)) seen->axis->flags |= ART_AXIS_MOVED;
}

/* Whether so many classes meet in the value's cell that the rest may be given up for it. Closing
 * in on a cell within the range loses less than leaving for one outside. */
static bool is_crowded(sighting *seen) {
    const survey *picks = read_picks(seen);
    uint8_t meetings = 0;
    for (uint8_t n = 0; n < PICKS; n++) {
        meetings = (uint8_t)(meetings + (coincide(seen, picks->position[n], seen->position) &&
                                         coincide(seen, picks->position[picks->rival[n]], seen->position)));
    }
    return meetings >= (!is_mild(art_position(seen->axis, seen->value)) ? PICKS * 7 / 8 : PICKS / 4);
}

static ART_HELPER uint16_t cell_position_of(const sighting *seen, art_number value) {
    const bool wide = art_wide(&seen->model->config);
    const uint16_t position = art_confine(seen->axis, art_position(seen->axis, value));
    return art_cell_position(art_cell_at(position, wide), wide);
}

/* Takes in the step from the last value. Returns whether the cells are too coarse to show it, and
 * that matters: one class may well keep to one cell, as a sensor at rest does. */
static bool watch_step(sighting *seen, art_watch *watch, art_number last) {
    const art_model *model = seen->model;
    bool unresolved = false;
    if (seen->value != last) {
        const int8_t step = art_log_step(seen->value, last);
        watch->grain = ART_MIN(watch->grain, step);
        if (seen->value < last) watch->rises = -1;
        if ((uint8_t)watch->rises < ART_CLOCK_RISES) watch->rises++;
        unresolved = coincide(seen, cell_position_of(seen, last), seen->position);
    }
    const bool lasting = watch->unresolved >= UNRESOLVED || model->samples < PICKS;
    const bool shared = watch->label != (uint8_t)seen->label || model->label_limit < 2 || art_is(&model->config, ART_CLUSTER);
    watch->label = (uint8_t)seen->label;
    watch->unresolved = unresolved ? (uint8_t)(ART_MIN(watch->unresolved, UNRESOLVED) + 1) : 0;
    if (art_is(&model->config, ART_STREAM)) {
        seen->axis->flags &= (uint8_t)~ART_AXIS_WATCHED;
        if (watch->rises >= 0 || (unresolved && watch->unresolved <= UNRESOLVED)) seen->axis->flags |= ART_AXIS_WATCHED;
    }
    return unresolved && lasting && shared && model->count && is_crowded(seen);
}

/* Returns whether the boxes moved. */
static ART_HELPER bool observe(sighting *seen, uint16_t input, bool due) {
    art_model *model = seen->model;
    art_axis *axis = seen->axis;
    art_watch *watch = &art_watches(model)[input];
    const art_number value = seen->value, last = art_last_values(model)[input];
    if (value == ART_MISSING || axis->flags & (ART_AXIS_GIVEN | ART_AXIS_WORDS)) return false;
    art_last_values(model)[input] = value;
    if (!(axis->flags & ART_AXIS_SEEN)) {
        const bool stream = art_is(&model->config, ART_STREAM);
        *axis = (art_axis){value, value, .flags = ART_AXIS_SEEN | (stream ? ART_AXIS_FOLDED | ART_AXIS_WATCHED : 0)};
        *watch = (art_watch){.grain = INT8_MAX, .rises = stream ? 0 : -1};
        return false;
    }
    const int32_t position = art_position(axis, value);
    const bool outside = (uint32_t)position > ART_TOP;
    seen->position = cell_position_of(seen, value);
    const bool coarse = watch_step(seen, watch, last);
    choice best = {*axis, 0};
    if (!axis->scale) {
        if (value == axis->low) return false;
        seen->position = ART_NONE;
        take_in(&best.axis, value);
    } else if (coarse) {
        best.axis.bend = 0;
        art_axis_span(&best.axis, ART_MIN(value, last), ART_MAX(value, last));
    } else {
        const bool mild = is_mild(position);
        due = due || (outside && (mild || art_lot(model, 3) * art_class_size(model, seen->label) <= SURVEYS * ART_UNIT));
        if (!model->count && outside && mild) {
            take_in(&best.axis, value);
        } else if (!due || !model->count || !choose_axis(seen, outside, &best)) {
            if (outside && !art_is(&model->config, ART_STREAM)) {
                watch->wild = art_wildness(axis, value);
                axis->flags = (uint8_t)(ART_AXIS_SEEN | art_wild_side(axis, value));
            }
            return false;
        }
    }
    remap(seen, &best.axis);
    return true;
}

bool art_observe(art_model *model, art_scratch *scratch, const void *sample, art_type type,
                 uint16_t label) {
    const bool due = art_survey_is_due(model);
    const bool watching = model->samples < PICKS || art_lot(model, 4) < ART_UNIT / WATCH_ONE_IN;
    if (!scratch->unsettled && !due && !watching) return false;
    sighting seen = {.model = model, .picks = art_workspace(model, scratch), .axis = art_axes(model)};
    seen.label = art_is(&model->config, ART_CLUSTER) ? 0 : label;
    bool moved = false;
    for (uint16_t input = 0; input < model->config.n_inputs; input++, seen.axis++) {
        seen.value = art_input(sample, type, input);
        if (art_table_of(model, input) == ART_NONE) {
            moved |= observe(&seen, input, due);
            seen.feature++;
        } else {
            if (seen.value != ART_MISSING) art_admit_code(model, input, seen.value);
            seen.feature = (uint16_t)(seen.feature + model->config.max_values);
        }
    }
    if (scratch->unsettled || moved || seen.drawn) art_encode(model, scratch, sample, type);
    return moved;
}
