#include "refill.h"

#include <string.h>

#include "../../learners/learner.h"
#include "../../learners/probart.h"
#include "../../learners/stream/stream.h"
#include "offline.h"

#define MERGE_TRIES 16 /* pairs that are weighed for each merge */
#define MAX_DRAWS 16384
#define DRAWS_A_BOX 8
#define TYPICAL_HITS                                                                               \
    4 /* a box with fewer stands for an odd sample, and is rehearsed less often                    \
       */
#define LATE_IN_LIFE                                                                               \
    (UINT64_C(1) << 24) /* samples, by which a full model would rather move a box */

static void copy_stream(art_model *model, const art_model *source, bool same) {
    memcpy(art_state(model), art_state(source), offsetof(art_stream, classes));
    *art_record_of(model, ART_NONE) = *art_record_of(source, ART_NONE);
    for (uint16_t label = model->label_limit; label--;) {
        *art_record_of(model, label) = *art_record_of(source, label);
    }
    memcpy(art_traits(model, 0), art_traits(source, 0), 2u * ART_TRAITS * model->n_features);
    if (same) memcpy(art_doubts(model), art_doubts(source), model->count);
    if (art_has_profiles(model) && art_has_profiles(source)) {
        const size_t row = model->n_features * art_profile_bytes(&model->config);
        memcpy(art_profile(model, ART_NONE, ART_TOTALS), art_profile(source, ART_NONE, ART_TOTALS),
               (model->label_limit + 1u) * row);
    }
    art_set_weights(model);
}

static void copy_fuzzy(art_model *model, const art_model *source, bool same) {
    if (same) memcpy(art_use(model), art_use(source), model->count);
    if (same) model->hand = source->hand;
    for (uint16_t j = 0; j < model->count && art_is(&model->config, ART_PROBART); j++) {
        uint32_t *counts = art_counts(model, j);
        art_limits(model)[j] = art_size_limit(model, model->config.vigilance);
        counts[art_labels(model)[j]] = art_hits(model)[j];
        if (same) memcpy(counts, art_counts(source, j), model->label_limit * sizeof *counts);
    }
}

static void copy_learner(art_model *model, const art_model *source) {
    const bool same = model->count == source->count;
    if (art_is(&model->config, ART_STREAM)) {
        copy_stream(model, source, same);
    } else {
        copy_fuzzy(model, source, same);
    }
}

void art_copy_model(art_model *model, const art_model *source) {
    art_copy_grid(model, source);
    for (uint16_t j = 0; j < source->count; j++) {
        art_commit(model, j, art_category(source, j), art_labels(source)[j], ART_NONE);
        art_tries(model)[j] = art_tries(source)[j];
        art_hits(model)[j] = art_hits(source)[j];
    }
    model->label_limit = source->label_limit;
    art_rebuild(model);
    copy_learner(model, source);
}

int art_is_faithful(const art_model *model, const art_model *source) {
    if (!art_is(&model->config, ART_STREAM)) return true;
    const uint32_t records = ART_MIN(art_record_mask(source) + 1u, source->label_limit);
    return art_is_small(&model->config) == art_is_small(&source->config) &&
           (!art_has_profiles(source) ||
            model->config.max_classes >= ART_MAX(source->label_limit, 1)) &&
           art_record_mask(model) + 1u >= records;
}

void art_refill(art_model *model, const art_model *source, uint16_t n, const uint16_t *boxes,
                const uint16_t *records) {
    model->label_limit = source->label_limit;
    art_set_boxes(model, source, n, boxes, records);
    copy_learner(model, source);
}

void art_merge_boxes(art_model *model, art_scratch *scratch, uint16_t count) {
    const uint64_t samples = model->samples;
    for (; model->count > count; model->samples++) { /* for fresh lots */
        const uint16_t freed = art_make_room(model, scratch, MERGE_TRIES);
        const uint16_t last = (uint16_t)(model->count - 1);
        art_move_category(model, freed, last);
        art_stream_move(model, freed, last);
        model->count = last;
    }
    model->samples = samples;
}

void art_list_kin(const art_model *model, art_scratch *scratch, uint16_t *kin, size_t n) {
    const art_shortlist *list = art_workspace(model, scratch);
    for (uint16_t j = 0; j < model->count; j++) {
        art_find_neighbours(model, scratch, j, true);
        for (size_t i = 0; i < n; i++) *kin++ = list->count ? list->category[i % list->count] : j;
    }
    scratch->searched = scratch->decided = scratch->remembered = false;
}

/* The weights were learned from real samples, which boxes cannot better, so they stay. */
void art_settle(art_model *model, art_scratch *scratch) {
    if (art_is_small(&model->config)) return;
    const uint64_t samples = model->samples;
    int16_t relevances[ART_MAX_FEATURES];
    memcpy(relevances, art_relevances(model), 2u * model->n_features);
    const uint32_t draws = ART_MIN(DRAWS_A_BOX * (uint32_t)model->count, MAX_DRAWS);
    for (model->samples = 0; model->samples < draws; model->samples++) {
        const uint32_t j = art_drawn_category(model, ART_LOT_REHEARSAL);
        if (art_lot(model, ART_LOT_REHEARSAL) % TYPICAL_HITS >= art_hits(model)[j]) continue;
        art_rehearse(model, scratch, (uint16_t)j);
        memcpy(art_relevances(model), relevances, 2u * model->n_features);
        art_set_weights(model);
    }
    model->samples = samples;
}

/* A length of the source's, by the model's own deviation. */
static uint16_t rescaled(const art_model *model, const art_model *source, size_t feature,
                         uint32_t length) {
    length *= art_traits(model, ART_DEVIATION)[feature];
    return (uint16_t)ART_MIN(length / (art_traits(source, ART_DEVIATION)[feature] + 1u), ART_TOP);
}

void art_take_course(art_model *model, const art_model *source, int first) {
    uint16_t *runs = art_traits(model, ART_RUNS), *peaks = art_traits(model, ART_PEAK);
    for (size_t i = 0; i < model->n_features; i++) {
        const unsigned own = runs[i] >> 8, other = art_traits(source, ART_RUNS)[i] >> 8;
        if (first || !other || (own && other > own))
            runs[i] = (uint16_t)(other << 8 | (runs[i] & UINT8_MAX));
        const uint16_t peak = rescaled(model, source, i, art_traits(source, ART_PEAK)[i]);
        if (first || peak > peaks[i]) peaks[i] = peak;
        if (!art_has_profiles(model) || !art_has_profiles(source)) continue;
        const uint16_t step = rescaled(model, source, i, art_mean_steps(source)[i]);
        if (first || step < art_mean_steps(model)[i]) art_mean_steps(model)[i] = step;
    }
}

void art_take_calibration(art_model *model, uint16_t label, const art_model *source, uint16_t from,
                          int first) {
    if (!art_has_profiles(model) || !art_has_profiles(source)) return;
    art_record *own = art_record_of(model, label);
    const art_record *other = art_record_of(source, from);
    const uint32_t before = first ? 0 : own->measured;
    const int32_t share = before ? art_share(other->measured, before) / 2 : ART_UNIT;
    for (size_t i = 0; i < model->n_features; i++) {
        const int spread = art_stretched(&art_axes(source)[i], &art_axes(model)[i],
                                         art_profile(source, from, ART_MEANS)[i] & ART_TOP,
                                         art_profile(source, from, ART_SPREADS)[i] & ART_TOP);
        uint16_t *ours = &art_profile(model, label, ART_SPREADS)[i];
        *ours = (uint16_t)(*ours + art_part(spread - *ours, share));
    }
    own->reach = (int16_t)(own->reach + art_part(other->reach - own->reach, share));
    own->tail = (int16_t)(own->tail + art_part(other->tail - own->tail, share));
    own->measured = (uint16_t)ART_MIN(before + other->measured, UINT16_MAX);
}

void art_calibrate(art_model *model, art_scratch *scratch, const uint16_t *boxes,
                   const uint16_t *labels, size_t n, size_t passed_over) {
    const uint64_t samples = model->samples;
    const size_t n_records = art_record_mask(model) + 2u;
    art_record *records = art_records(model);
    uint16_t measured[UINT16_MAX / 8 + 3];
    for (size_t i = 0; i < n_records; i++)
        measured[i] = records[i].measured, records[i].measured = 0;
    const art_box sample = art_sample(model, scratch);
    const uint16_t visit = art_wanders(model) ? art_visit_length(model) : 0;
    for (size_t i = 0; i < n; i++, model->samples++) { /* for fresh lots */
        art_shortlist own;
        boxes = art_write_box(model, sample, boxes);
        art_find_nearest(model, scratch, sample, &own, (art_filter){&labels[i], 1, true});
        if (!own.count) continue;
        /* A sample that is one of the boxes, or several, stands for the next, which will not be. */
        size_t at = own.count > 1 && own.distance[0] <= own.distance[1] >> ART_CLOSE;
        while (at + 1 < own.count && !own.distance[at]) at++;
        at = ART_MIN(at + passed_over, own.count - 1u);
        const uint16_t nearest = own.category[0];
        const uint16_t box =
            visit ? art_nearest_apart(model, scratch, sample, art_over(nearest, visit),
                                      ART_MIN((size_t)nearest + visit, model->count))
                  : own.category[at];
        art_measure_reach(model, labels[i], art_strangeness(model, sample, box));
    }
    for (size_t i = 0; i < n_records; i++) records[i].measured = measured[i];
    model->samples = samples;
    scratch->searched = scratch->decided = scratch->remembered = false;
}

void art_replay(art_model *model, art_scratch *scratch, const uint16_t *boxes,
                const uint16_t *labels, size_t n) {
    const uint64_t samples = model->samples;
    scratch->present = model->config.n_inputs;
    for (size_t i = 0; i < n; i++) {
        model->samples = LATE_IN_LIFE + i;
        boxes = art_write_box(model, art_sample(model, scratch), boxes);
        art_stream_search(model, scratch);
        art_stream_learn(model, scratch, labels[i]);
        scratch->searched = scratch->decided = scratch->remembered = false;
    }
    model->samples = samples;
}
