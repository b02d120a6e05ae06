/* What the fuzzy ART family shares: the contest between boxes, and growing the winner. */
#ifndef ART_FUZZY_H
#define ART_FUZZY_H

#include "../kernels/kernel.h"

#define ART_NO_LIMIT (ART_EXCLUDED - 1)

/* The state: `art_sizes`, then how much each category has been of use lately. */
static inline uint8_t *art_use(const art_model *model) {
    return (uint8_t *)(art_sizes(model) + model->config.max_categories);
}

/* The workspace: each category's distance from the sample. */
static inline uint32_t *art_distances(const art_model *model, const art_scratch *scratch) {
    return art_workspace(model, scratch);
}

art_contest art_contest_of(const art_model *model, const art_scratch *scratch);

/* The size that a vigilance is a share of: one range for each input. */
static inline uint32_t art_widest(const art_model *model) {
    return (uint32_t)model->config.n_inputs * art_full(&model->config);
}

/* The largest size that a box may reach under this vigilance. */
uint32_t art_size_limit(const art_model *model, uint32_t vigilance);

/* The top-ranked category among those that pass the filter. */
art_vote art_best_of(const art_model *model, const art_scratch *scratch, art_filter filter);

/* The chance that the nearer of two distances is the right one: the odds go with the fourth power
 * of their ratio. */
uint16_t art_contrast(uint32_t distance, uint32_t rival);

/* Falls to a half when the sample is a quarter of a range from the box, on every feature. */
uint16_t art_familiarity(const art_model *model, const art_scratch *scratch, uint16_t category);

/* Lists after ranking[0] the other classes that have a score, up to n in all. Returns how many. */
uint8_t art_rank_scores(const art_model *model, const uint32_t *scores, art_vote *ranking,
                        uint8_t n);

/* Extends a ranking of `count` classes to n, with those of the n `others` that it lacks. */
uint8_t art_add_unranked(art_vote *ranking, uint8_t count, const art_vote *others, uint8_t n);

/* Distributed prediction: sets the answer, and ranks the classes. */
void art_distribute(const art_model *model, art_scratch *scratch);
uint8_t art_rank_distributed(const art_model *model, art_scratch *scratch, art_vote *ranking,
                             uint8_t n, const art_vote *by_box, uint8_t boxes);

/* Stretches a category toward the sample. */
void art_resonate(art_model *model, const art_scratch *scratch, uint16_t category);

/* Makes a category at the sample, in place of the least used one if the model is full. */
uint16_t art_recruit(art_model *model, const art_scratch *scratch, uint16_t label);

#endif
