/* Which category a full model gives up. */
#include "../core/fixed.h"
#include "fuzzy.h"
#include "learner.h"

#define CANDIDATES 16   /* categories looked at for one replacement */
#define MAX_ATTEMPTS 16 /* sets of candidates before a small class is no longer spared */

/* Being looked at halves a category's use, so that only recent use protects it. */
static int32_t recent_use(art_model *model, uint16_t category) {
    uint8_t use = art_use(model)[category];
    art_use(model)[category] = use / 2;
    return use;
}

static uint16_t next_candidate(art_model *model) {
    uint16_t least = ART_NONE;
    int32_t lowest = INT32_MAX;
    for (uint16_t seen = 0; seen < CANDIDATES && seen < model->count; seen++) {
        uint16_t j = model->hand < model->count ? model->hand : 0;
        model->hand = (uint16_t)(j + 1);
        int32_t worth = recent_use(model, j);
        if (worth < lowest) least = j, lowest = worth;
    }
    return least;
}

/* The newest category of the sample's own class, or else of any class that has two. */
static uint16_t last_resort(const art_model *model, uint16_t label, uint16_t fallback) {
    const uint16_t *labels = art_labels(model);
    for (uint16_t j = model->count; j--;) {
        if (labels[j] == label) return j;
    }
    for (uint16_t j = model->count; j-- && model->count >= model->label_limit;) {
        if (art_class_size(model, labels[j]) > 1) return j;
    }
    return fallback;
}

uint16_t art_least_used(art_model *model, uint16_t label) {
    uint32_t half_share = art_divide(model->count, 0, model->label_limit) / 2;
    half_share = ART_MAX(half_share, 1);
    uint16_t candidate = 0;
    for (uint8_t attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        candidate = next_candidate(model);
        uint16_t owner = art_labels(model)[candidate];
        if (art_is(&model->config, ART_CLUSTER) || art_class_size(model, owner) > half_share) {
            return candidate;
        }
    }
    return last_resort(model, label, candidate);
}
