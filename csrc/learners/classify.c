/* Predicting, learning and forgetting: the steps that all learners share. */
#include "../core/fixed.h"
#include "../core/grid.h"
#include "cbe/cbe.h"
#include "learner.h"
#include "probart.h"
#include "rule_list.h"

#define HALVING_EXCESS ((uint32_t)ART_TOP) /* a value one range outside halves the confidence */
/* Until so many samples some range is bound to be too short. For each that is lacking, so much of
 * an excess is let pass. */
#define FORMED 32u
#define LEEWAY UINT32_C(3072)

static art_status take_sample(const art_model *model, art_scratch *scratch, const void *sample,
                              art_type type, size_t length) {
    if (!model || !scratch || !sample || length != model->config.n_inputs) return ART_ERR_ARG;
    if (!art_takes(type)) return ART_ERR_ARG;
    return art_has_boxes(&model->config) ? art_encode(model, scratch, sample, type) : ART_OK;
}

static void search(const art_model *model, art_scratch *scratch) {
    ART_LEARNER(&model->config, search)(model, scratch);
    if (ART_PREDICT_ONLY) return;
    scratch->revision = art_revision(model);
    scratch->searched = true;
}

art_status art_predict(const art_model *model, art_scratch *scratch, const void *sample,
                       art_type type, size_t length, art_vote *answer) {
    art_status status = answer ? take_sample(model, scratch, sample, type, length) : ART_ERR_ARG;
    if (status != ART_OK) return status;
    if (art_is(&model->config, ART_CBE)) {
        return art_cbe_predict(model, scratch, sample, type, answer);
    }
    if (art_is(&model->config, ART_RULE_LIST)) {
        return art_rule_list_predict(model, scratch, sample, type, answer);
    }
    if (!model->count || !scratch->present) {
        *answer = (art_vote){ART_NONE, ART_NONE, 0};
        return ART_OK;
    }
    search(model, scratch);
    ART_LEARNER(&model->config, decide)(model, scratch);
    if (!ART_PREDICT_ONLY) scratch->decided = true;
    *answer = scratch->answer;
    return ART_OK;
}

#if !ART_PREDICT_ONLY
uint8_t art_rank(const art_model *model, art_scratch *scratch, art_vote *ranking, uint8_t n) {
    if (!model || !scratch || !ranking || !n || !scratch->decided) return 0;
    if (scratch->revision != art_revision(model)) return 0;
    n = ART_WITH_RIVALS ? ART_MIN(n, ART_MAX_RANKS) : 1;
    if (art_is(&model->config, ART_CBE)) {
        n = art_cbe_rank(model, scratch, ranking, n);
    } else if (art_is(&model->config, ART_RULE_LIST)) {
        n = art_rule_list_rank(model, scratch, ranking, n);
    } else {
        n = ART_LEARNER(&model->config, rank)(model, scratch, ranking, n);
    }
    uint16_t confidence = ranking[0].probability, missing = model->config.n_inputs;
    missing = (uint16_t)(missing - scratch->present);
    if (missing) confidence = art_times(confidence, art_share(scratch->present, missing));
    if (scratch->excess) {
        const uint32_t leeway = (FORMED - (uint8_t)ART_MIN(model->samples, FORMED)) * LEEWAY;
        const uint32_t excess = ART_MAX(scratch->excess, leeway) - leeway;
        confidence = art_times(confidence, art_sharpen(art_share(HALVING_EXCESS, excess)));
    }
    ranking[0].probability = confidence = ART_MAX(confidence, 1);

    /* Each rival gets its share of the confidence, as far as that is left to give. */
    uint16_t left = (uint16_t)(ART_CERTAIN - confidence), ceiling = (uint16_t)(confidence - 1);
    uint32_t claimed = 0;
    for (uint8_t i = 1; i < n; i++) {
        claimed += ranking[i].probability = art_times(ranking[i].probability, confidence);
    }
    for (uint8_t i = 1; i < n; i++) {
        uint32_t claim = ranking[i].probability;
        if (claimed > left) claim = art_divide(claim * left, 0, claimed);
        ranking[i].probability = ceiling = (uint16_t)ART_MIN(claim, ceiling);
    }
    return n;
}

art_status art_learn(art_model *model, art_scratch *scratch, const void *sample, art_type type,
                     size_t length, uint16_t label) {
    art_status status = take_sample(model, scratch, sample, type, length);
    return status == ART_OK ? art_learn_predicted(model, scratch, sample, type, label) : status;
}

art_status art_learn_predicted(art_model *model, art_scratch *scratch, const void *sample,
                               art_type type, uint16_t label) {
    const art_config *config = &model->config;
    if (art_is(config, ART_FROZEN | ART_RULE_LIST)) return ART_ERR_FROZEN;
    if (!art_is(config, ART_CLUSTER) && label >= art_class_limit(config)) return ART_ERR_CLASS;
    if (art_is(config, ART_CBE)) return art_cbe_learn(model, scratch, sample, type, label);
    if (art_is(config, ART_STREAM) && !art_stream_has_room(model, label)) return ART_ERR_CLASS;
    art_follower *follow = ART_WITH_PROFILES && !ART_SMALL_ONLY && art_is(config, ART_STREAM)
                               ? art_stream_remap
                               : NULL;
    if (art_observe(model, scratch, sample, type, label, follow))
        ART_LEARNER(config, remapped)(model);
    if (scratch->present) {
        if (!scratch->searched || scratch->revision != art_revision(model)) search(model, scratch);
        ART_LEARNER(config, learn)(model, scratch, label);
        model->samples++;
    }
    scratch->searched = scratch->decided = scratch->remembered = false;
    return ART_OK;
}

void art_forget(art_model *model, uint16_t label) {
    if (art_is(&model->config, ART_CBE)) {
        art_cbe_forget(model, label);
        return;
    }
    if (art_is(&model->config, ART_RULE_LIST)) {
        art_rule_list_forget(model, label);
        return;
    }
    if (art_is(&model->config, ART_PROBART)) art_probart_forget(model, label);
    uint16_t kept = 0;
    for (uint16_t j = 0; j < model->count; j++) {
        if (art_labels(model)[j] == label) continue;
        if (kept != j) {
            art_move_category(model, kept, j);
            ART_LEARNER(&model->config, move)(model, kept, j);
        }
        kept++;
    }
    model->count = kept;
    if (art_is(&model->config, ART_STREAM)) art_stream_forget(model, label);
}
#endif
