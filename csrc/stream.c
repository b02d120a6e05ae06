/* The default learner: the nearest boxes vote, and boxes drift toward what they are taught. */
#include "file.h"
#include "fixed.h"
#include "kernels/kernel.h"
#include "learner.h"

#define VOTERS 3
#define USE_STEP 8

/* The state: the feature weights as a packed box, then how much each category is of use. */
static art_box weights_of(const art_model *model) {
    return art_packed_box(model, art_state(model));
}

static uint8_t *use_of(const art_model *model) {
    return art_at(art_state(model), 4 * (uint32_t)art_rows(&model->config, model->n_features));
}

bool art_stream_valid(const art_config *config) { return !config->max_classes; }

art_needs art_stream_needs(const art_config *config, uint16_t n_features) {
    uint32_t weights = 4 * (uint32_t)art_rows(config, n_features);
    return (art_needs){weights + config->max_categories, 6 * ART_MAX_NEAREST + 4};
}

void art_stream_init(art_model *model) {
    uint16_t weight = 32767;
    for (uint16_t fit = 3; fit < model->n_features; fit = (uint16_t)(fit * 4)) weight /= 2;
    if (!art_wide(&model->config)) weight = (uint16_t)ART_MAX(weight >> 8, 1);
    for (uint16_t feature = 0; feature < model->n_features; feature++) {
        art_put(weights_of(model), feature, (art_sides){weight, weight});
    }
}

static void nearest(const art_model *model, const art_scratch *scratch, art_filter filter,
                    art_shortlist *list) {
    ART_KERNEL(scratch, nearest)(model, art_sample(model, scratch), weights_of(model), filter,
                                 list);
}

void art_stream_search(const art_model *model, art_scratch *scratch) {
    art_shortlist *list = art_workspace(model, scratch);
    list->wanted = ART_MAX_NEAREST;
    nearest(model, scratch, (art_filter){NULL, 0, false}, list);
}

static uint32_t votes_for(const art_model *model, const art_shortlist *list, uint16_t label) {
    uint32_t votes = 0;
    for (uint16_t i = 0; i < list->count && i < VOTERS; i++) {
        uint16_t j = list->category[i];
        if (art_labels(model)[j] != label) continue;
        votes += art_times(art_sharpen(art_share(list->distance[0], list->distance[i])),
                           art_track_record(art_hits(model)[j], art_tries(model)[j]));
    }
    return votes;
}

void art_stream_decide(const art_model *model, art_scratch *scratch) {
    const art_shortlist *list = art_workspace(model, scratch);
    uint32_t most = 0;
    for (uint16_t i = 0; i < list->count && i < VOTERS; i++) {
        uint16_t label = art_labels(model)[list->category[i]];
        uint32_t votes = votes_for(model, list, label);
        if (!i || votes > most)
            most = votes, scratch->answer = (art_vote){label, list->category[i], 0};
    }
}

uint8_t art_stream_rank(const art_model *model, art_scratch *scratch, art_vote *ranking,
                        uint8_t n) {
    const art_shortlist *list = art_workspace(model, scratch);
    uint16_t listed[ART_MAX_RANKS] = {scratch->answer.label};
    uint32_t own = votes_for(model, list, listed[0]), against = 0;
    for (uint16_t i = 0; i < list->count; i++) {
        if (art_labels(model)[list->category[i]] == listed[0]) continue;
        against += art_sharpen(art_share(list->distance[0], list->distance[i])) / 2;
    }
    ranking[0] = scratch->answer;
    ranking[0].probability = art_times(art_share(own, against),
                                       art_sharpen(art_share(UINT32_MAX / 32, list->distance[0])));
    uint8_t count = 1;
    for (; count < n; count++) {
        art_shortlist rival = {.wanted = 1};
        nearest(model, scratch, (art_filter){listed, count, false}, &rival);
        if (!rival.count) break;
        listed[count] = art_labels(model)[rival.category[0]];
        ranking[count] = (art_vote){listed[count], rival.category[0],
                                    art_sharpen(art_share(list->distance[0], rival.distance[0]))};
    }
    return count;
}

/* Moves each side a fifth of the way out to the sample, or a third of that inward. */
static void attract(art_model *model, uint16_t category, art_box sample) {
    art_box box = art_category(model, category);
    for (size_t feature = 0, n = model->n_features; feature < n; feature++) {
        art_sides sides = art_get(box, feature), point = art_get(sample, feature);
        if (point.below + point.above > art_full(&model->config)) continue;
        int32_t down = (int32_t)point.below - sides.below, up = (int32_t)point.above - sides.above;
        sides.below = (uint16_t)(sides.below + down / (down < 0 ? 5 : 15));
        sides.above = (uint16_t)(sides.above + up / (up < 0 ? 5 : 15));
        art_put(box, feature, sides);
    }
}

void art_stream_learn(art_model *model, art_scratch *scratch, uint16_t label) {
    const art_shortlist *list = art_workspace(model, scratch);
    uint16_t own = ART_NONE;
    uint32_t own_distance = UINT32_MAX, rival_distance = UINT32_MAX;
    for (uint16_t i = list->count; i--;) {
        uint16_t j = list->category[i];
        if (art_labels(model)[j] == label) {
            own = j, own_distance = list->distance[i];
        } else {
            rival_distance = list->distance[i];
        }
    }
    if (list->count && list->category[0] != own) {
        art_tally(&art_hits(model)[list->category[0]], &art_tries(model)[list->category[0]], false);
    }
    if (own != ART_NONE && own_distance <= rival_distance / 2) {
        art_tally(&art_hits(model)[own], &art_tries(model)[own], true);
        use_of(model)[own] = (uint8_t)ART_MIN(use_of(model)[own] + USE_STEP, UINT8_MAX);
        attract(model, own, art_sample(model, scratch));
        return;
    }
    uint16_t fresh = model->count;
    if (fresh == model->config.max_categories) fresh = art_least_used(model, use_of(model), label);
    art_commit(model, fresh, art_sample(model, scratch), label, own);
    use_of(model)[fresh] = USE_STEP;
}

void art_stream_remapped(art_model *model) { (void)model; }

void art_stream_move(art_model *model, uint16_t to, uint16_t from) {
    use_of(model)[to] = use_of(model)[from];
}

void art_stream_transfer(art_file *file, art_model *model) {
    art_file_bytes(file, use_of(model), model->count);
}
