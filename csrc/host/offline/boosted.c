/* Boosted ARTMAP (Verzi, Heileman, Georgiopoulos and Healy, 1998). */
#include <string.h>

#include "offline.h"
#include "training.h"

/* Far from the target this tightens every box, or each in turn would take over the worst's rows. */
#define OVERSHOOT 1.25
#define MAX_CROWDED 8 /* epochs that may fill the model; after them new boxes only oust others */

static uint32_t mistakes_of(const art_model *model, uint16_t category) {
    const uint32_t *counts = art_counts(model, category);
    uint32_t total = 0;
    for (uint16_t label = 0; label < model->label_limit; label++) total += counts[label];
    return total - counts[art_labels(model)[category]];
}

/* The mistakes of the boxes that make at least `each`. */
static double mistakes_from(const art_rounds *rounds, uint32_t each) {
    uint32_t total = 0;
    for (size_t j = 0; j < rounds->model->count; j++) {
        total += rounds->mistakes[j] >= each ? rounds->mistakes[j] : 0;
    }
    return total;
}

/* Raises the vigilance of the worst boxes, as many as account for the `excess` of mistakes. Near
 * the target that is the worst alone, as in the paper. False if none can rise. */
static bool tighten(const art_rounds *rounds, double excess, double target) {
    const art_model *model = rounds->model;
    uint32_t each = 0;
    for (uint32_t bit = UINT32_C(1) << 31; bit; bit >>= 1) {
        if (mistakes_from(rounds, each | bit) >= OVERSHOOT * excess) each |= bit;
    }
    bool tightened = false;
    for (uint16_t j = 0; j < model->count; j++) {
        uint32_t limit = ART_MIN(art_limits(model)[j], art_widest(model));
        const uint16_t tries = art_tries(model)[j];
        const bool good_enough = tries - art_hits(model)[j] <= target * tries;
        if (rounds->mistakes[j] < each || good_enough || !limit) continue;
        art_limits(model)[j] = limit > rounds->step ? limit - rounds->step : 0;
        tightened = true;
    }
    return tightened;
}

art_verdict art_boosted_round(art_rounds *rounds, double target, double *level) {
    art_model *model = rounds->model;
    const art_admission admission = {.limit = rounds->base, .inherit = true};
    memset(art_counts(model, 0), 0, sizeof(uint32_t) * model->count * model->config.max_classes);
    memset(rounds->flags, 0, model->config.max_categories);
    for (size_t i = 0; i < rounds->n; i++) {
        art_search_example(rounds, i);
        rounds->flags[art_present(model, rounds->scratch, rounds->examples[i].label, &admission)] =
            1;
    }
    rounds->crowded += model->count == model->config.max_categories;
    art_keep_categories(model, rounds->flags);
    for (uint16_t j = 0; j < model->count; j++) rounds->mistakes[j] = mistakes_of(model, j);
    const double examples = (double)ART_MAX(rounds->n, 1);
    *level = mistakes_from(rounds, 0) / examples;
    if (*level <= target) return ART_REACHED;
    if (rounds->crowded > MAX_CROWDED) return ART_STUCK;
    if (tighten(rounds, (*level - target) * examples, target)) return ART_GO_ON;
    /* The boxes with the most mistakes may be large and good enough, while small ones are not. */
    return tighten(rounds, examples, target) ? ART_GO_ON : ART_STUCK;
}
