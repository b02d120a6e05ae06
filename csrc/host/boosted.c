/* Boosted ARTMAP (Verzi, Heileman, Georgiopoulos and Healy, 1998). */
#include <string.h>

#include "offline.h"
#include "training.h"

static uint32_t mistakes_of(const art_model *model, uint16_t category) {
    const uint32_t *counts = art_counts(model, category);
    uint32_t total = 0;
    for (uint16_t label = 0; label < model->label_limit; label++) total += counts[label];
    return total - counts[art_labels(model)[category]];
}

/* Raises the vigilance of the boxes with the most mistakes. False if none can rise. */
static bool tighten(const art_rounds *rounds, uint32_t most) {
    const art_model *model = rounds->model;
    const uint32_t widest = (uint32_t)model->config.n_inputs * art_full(&model->config);
    bool tightened = false;
    for (uint16_t j = 0; j < model->count; j++) {
        uint32_t limit = ART_MIN(art_limits(model)[j], widest);
        if (mistakes_of(model, j) != most || !limit) continue;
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
    art_keep_categories(model, rounds->flags);
    uint32_t total = 0, most = 0;
    for (uint16_t j = 0; j < model->count; j++) {
        total += mistakes_of(model, j);
        most = ART_MAX(most, mistakes_of(model, j));
    }
    *level = rounds->n ? total / (double)rounds->n : 0;
    if (*level <= target) return ART_REACHED;
    bool full = model->count == model->config.max_categories;
    return !full && tighten(rounds, most) ? ART_GO_ON : ART_STUCK;
}
