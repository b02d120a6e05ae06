/* Ranking boxes and classes by the choice function, for the whole fuzzy ART family. */
#include "../core/fixed.h"
#include "fuzzy.h"

art_contest art_contest_of(const art_model *model, const art_scratch *scratch) {
    const art_config *config = &model->config;
    art_contest contest = {art_distances(model, scratch),
                           art_sizes(model),
                           (uint32_t)model->n_features * art_full(config),
                           config->alpha,
                           art_wide(config) ? 2 : 256,
                           config->choice};
    /* A range is about 2^16 units long at either width. */
    if (config->choice == ART_WEBER) contest.alpha = ART_MAX((config->alpha + 128) >> 8, 1);
    if (config->choice == ART_LIMIT) contest.alpha = 0;
    return contest;
}

art_vote art_best_of(const art_model *model, const art_scratch *scratch, art_filter filter) {
    art_contest contest = art_contest_of(model, scratch);
    uint16_t best = ART_KERNEL(scratch, choose)(model, &contest, ART_NO_LIMIT, filter);
    return (art_vote){best == ART_NONE ? ART_NONE : art_labels(model)[best], best, 0};
}

uint16_t art_contrast(uint32_t distance, uint32_t rival) {
    return art_sharpen(art_sharpen(art_share(rival, distance)));
}

uint16_t art_familiarity(const art_model *model, const art_scratch *scratch, uint16_t category) {
    uint32_t unfamiliar = (uint32_t)scratch->present * art_full(&model->config) / 4;
    return art_contrast(art_distances(model, scratch)[category], unfamiliar);
}

uint8_t art_rank_scores(const art_model *model, const uint32_t *scores, art_vote *ranking,
                        uint8_t n) {
    uint8_t count = 1;
    for (uint16_t label = 0; label < model->label_limit; label++) {
        if (!scores[label] || label == ranking[0].label) continue;
        uint8_t at = count;
        for (; at > 1 && scores[label] > scores[ranking[at - 1].label]; at--) {
            if (at < n) ranking[at] = ranking[at - 1];
        }
        uint32_t best = ART_MAX(scores[ranking[0].label], scores[label]);
        if (at < n)
            ranking[at] =
                (art_vote){label, ART_NONE, art_share(scores[label], best - scores[label])};
        if (count < n) count++;
    }
    return count;
}

uint8_t art_add_unranked(art_vote *ranking, uint8_t count, const art_vote *others, uint8_t n) {
    for (uint8_t i = 0; i < n && count < n; i++) {
        uint8_t at = 0;
        while (at < count && ranking[at].label != others[i].label) at++;
        if (at == count) ranking[count++] = others[i];
    }
    return count;
}
