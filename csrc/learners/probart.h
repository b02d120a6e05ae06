/* Boxes that count the classes they take in, each under a vigilance of its own. That is PROBART,
 * and the step that microARTMAP and Boosted ARTMAP repeat in rounds. */
#ifndef ART_PROBART_H
#define ART_PROBART_H

#include "fuzzy.h"

/* After the fuzzy state: the largest size that each box may reach, then its row of counts. */
static inline uint32_t *art_limits(const art_model *model) {
    return art_at(art_state(model), art_align(5 * (uint32_t)model->config.max_categories));
}

static inline uint32_t *art_counts(const art_model *model, uint16_t category) {
    return art_limits(model) + model->config.max_categories +
           (size_t)category * model->config.max_classes;
}

/* How a sample finds its box. */
typedef struct {
    uint32_t limit; /* for a new box */
    bool inherit;   /* a new box has the limit of the top-ranked one instead */
    bool own_class; /* only boxes of the sample's class may take it */
    bool (*accepts)(void *context, uint16_t category, uint16_t label); /* a further test, or null */
    void *context;
} art_admission;

/* After the search: learns the sample, and returns the category that took it. */
uint16_t art_present(art_model *model, art_scratch *scratch, uint16_t label,
                     const art_admission *admission);

/* Sets a category's label and record from a row of counts. The lowest label wins a tie. */
void art_label_by(art_model *model, uint16_t category, const uint32_t *counts);

/* Takes a class out of the counts. A category that knew no other keeps it as its label. */
void art_probart_forget(art_model *model, uint16_t label);

#endif
