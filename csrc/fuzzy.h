/* What the fuzzy ART family shares: the contest between boxes, and growing the winner. */
#ifndef ART_FUZZY_H
#define ART_FUZZY_H

#include "kernels/kernel.h"

#define ART_NO_LIMIT (ART_EXCLUDED - 1)
#define ART_ANY_CLASS ((art_filter){NULL, 0, false})

/* The state: each category's size, then how much it has been of use lately. */
static inline uint32_t *art_sizes(const art_model *model) { return art_state(model); }
static inline uint8_t *art_use(const art_model *model) {
    return (uint8_t *)(art_sizes(model) + model->config.max_categories);
}

/* The workspace: each category's distance from the sample. */
static inline uint32_t *art_distances(const art_model *model, const art_scratch *scratch) {
    return art_workspace(model, scratch);
}

art_contest art_contest_of(const art_model *model, const art_scratch *scratch);

/* The largest size that a box may reach under this vigilance. */
uint32_t art_size_limit(const art_model *model, uint32_t vigilance);

/* Stretches a category toward the sample. */
void art_resonate(art_model *model, const art_scratch *scratch, uint16_t category);

/* Makes a category at the sample, in place of the least used one if the model is full. */
uint16_t art_recruit(art_model *model, const art_scratch *scratch, uint16_t label);

#endif
