/* Categorization by Elimination (Berretty, Todd and Blythe, 1997): its state and its parts. */
#ifndef ART_CBE_H
#define ART_CBE_H

#include "../../core/nominal.h"

#define ART_KEPT 40 /* values kept, in order, of each class on each cue, to take quantiles from */

/* A set of classes is an array of these, a bit for each. */
typedef uint32_t art_set;
static inline size_t art_set_words(uint16_t classes) {
    return classes / 32u + (classes % 32u != 0);
}
static inline bool art_has(const art_set *set, size_t label) {
    return set[label / 32] >> label % 32 & 1;
}

typedef struct {
    art_number low, high; /* low > high until a value is seen */
} art_extent;

typedef struct {
    uint32_t examples;
    uint16_t hits[2], tries[2]; /* as the only class left, and as the pick from a tie */
} art_class;

/* The state starts with where its arrays are. Those from `extents` on have a part for each
 * numeric cue or each class, and a class's parts are set when it is first seen. */
typedef struct {
    uint32_t validity, order, columns, known, classes, code_sets;
    uint32_t extents, seen, kept, cuts, by_median;
} art_cbe_layout;

static inline void *art_cbe_array(const art_model *model, uint32_t offset) {
    return art_at(model, model->state_at + offset);
}
#define ART_CBE_ARRAY(model, type, name)                                                           \
    ((type *)art_cbe_array(model, ((const art_cbe_layout *)art_state(model))->name))

static inline const art_set *art_known(const art_model *model) {
    return ART_CBE_ARRAY(model, art_set, known);
}

/* Where a numeric cue's row starts in the arrays that have an entry for each class. */
static inline size_t art_cue_row(const art_model *model, uint16_t cue) {
    return (size_t)ART_CBE_ARRAY(model, uint16_t, columns)[cue] * model->config.max_classes;
}

static inline art_extent *art_extents(const art_model *model, uint16_t cue) {
    return ART_CBE_ARRAY(model, art_extent, extents) + art_cue_row(model, cue);
}

static inline uint16_t *art_seen(const art_model *model, uint16_t cue) {
    return ART_CBE_ARRAY(model, uint16_t, seen) + art_cue_row(model, cue);
}

static inline art_number *art_kept(const art_model *model, uint16_t cue, size_t label) {
    return ART_CBE_ARRAY(model, art_number, kept) + (art_cue_row(model, cue) + label) * ART_KEPT;
}

/* Least-overlap bins: the cuts between the classes, ended by ART_INFINITY. */
static inline art_number *art_cuts(const art_model *model, uint16_t cue) {
    return ART_CBE_ARRAY(model, art_number, cuts) + art_cue_row(model, cue);
}

static inline art_set *art_code_set(const art_model *model, uint16_t table, uint16_t slot) {
    size_t code = (size_t)table * model->config.max_values + slot;
    return ART_CBE_ARRAY(model, art_set, code_sets) +
           code * art_set_words(model->config.max_classes);
}

/* ---- Bins (cbe_bins.c) ---- */

/* How many times the cues may be gone over, each time with narrower bins. */
static inline uint8_t art_tiers(const art_config *config) {
    return config->bins == ART_BINS_NESTED ? 3 : 1;
}

/* A class's range on a numeric cue, under any bins but least overlap. */
art_extent art_class_range(const art_model *model, uint16_t cue, size_t label, uint8_t tier);

/* The classes whose bin holds the value; those not `among` these may be left out.
 * False if the value counts as missing. */
bool art_look_up(const art_model *model, uint16_t cue, art_number value, uint8_t tier,
                 const art_set *among, art_set *bin);

void art_widen_bins(art_model *model, uint16_t cue, uint16_t label, art_number value);

/* Does nothing unless the cue has least-overlap bins. */
void art_place_cuts(art_model *model, uint16_t cue);

/* ---- Deciding (cbe_decide.c) ---- */

uint32_t art_cbe_workspace_bytes(const art_config *config);
art_set *art_spare_set(const art_model *model, const art_scratch *scratch);
uint16_t art_set_size(const art_model *model, const art_set *set);
uint16_t art_commonest(const art_model *model, const art_set *set);
bool art_was_tie(const art_scratch *scratch);
art_status art_cbe_predict(const art_model *model, art_scratch *scratch, const void *sample,
                           art_type type, art_vote *answer);
uint8_t art_cbe_rank(const art_model *model, art_scratch *scratch, art_vote *ranking, uint8_t n);

/* ---- Learning and saving (cbe.c) ---- */

bool art_cbe_valid(const art_config *config);
art_needs art_cbe_needs(const art_config *config);
void art_cbe_init(art_model *model);
art_status art_cbe_learn(art_model *model, art_scratch *scratch, const void *sample, art_type type,
                         uint16_t label);
void art_cbe_forget(art_model *model, uint16_t label);
void art_cbe_transfer(art_file *file, art_model *model);

#endif
