/* The default learner's state: its size, its first values and its saved form. */
#include "stream.h"

#include "../../core/file.h"
#include "../learner.h"

#define FIRST_SHARPNESS 150 /* log of the power, with one feature; it grows as their fourth root */
#define FIRST_SAY 2867
#define FIRST_WARINESS 512
#define FIRST_EVIDENCE 12 /* log of a feature's say, with one feature; it falls as their root */

bool art_stream_valid(const art_config *config) { return ART_WITH_PROFILES || !config->max_classes; }

/* A record for every eight categories, and for every class that has a profile. */
static uint16_t class_mask(const art_config *config) {
    const uint16_t wanted = ART_MAX(config->max_categories / 8, ART_MIN(config->max_classes, 8192));
    return (uint16_t)((2u << art_top_bit((wanted - !!wanted) | 7u)) - 1);
}

art_needs art_stream_needs(const art_config *config, uint16_t n_features) {
    const uint32_t box = 4 * (uint32_t)art_rows(config, n_features);
    uint64_t state = (uint32_t)sizeof(art_stream) + (class_mask(config) + 2ul) * (uint32_t)sizeof(art_record) +
                     (n_features + 1ul) * (uint32_t)sizeof(art_feature) + box + config->max_categories + 1;
    if (ART_WITH_PROFILES && config->max_classes) {
        state += (uint64_t)(config->max_classes + 1ul) * n_features * art_profile_bytes(config);
    }
    return (art_needs){state, ART_BALLOT_BYTES + box};
}

void art_stream_init(art_model *model) {
    const int width = art_log2(model->n_features);
    *art_stream_of(model) = (art_stream){.sharpness = (int16_t)((FIRST_SHARPNESS + width / 4) * (ART_FINE / ART_BIT)),
                                         .say = FIRST_SAY,
                                         .wariness = FIRST_WARINESS,
                                         .class_mask = class_mask(&model->config)};
    for (uint16_t feature = 0; ART_WITH_PROFILES && feature < model->n_features; feature++) {
        art_features(model)[feature].say = (int16_t)art_exp2(FIRST_EVIDENCE * ART_BIT - width / 2);
    }
}

void art_stream_remapped(art_model *model) { art_renew_metric(model, false); }

void art_stream_move(art_model *model, uint16_t to, uint16_t from) {
    art_doubts(model)[to] = art_doubts(model)[from];
}

static void count_boxes(art_model *model) {
    art_stream *stream = art_stream_of(model);
    for (uint16_t label = 0; label <= stream->class_mask; label++) art_record_of(model, label)->boxes = 0;
    for (uint16_t j = 0; j < model->count; j++) art_record_of(model, art_labels(model)[j])->boxes++;
    stream->classes = 0;
    for (uint16_t label = 0; label < model->label_limit; label++) {
        stream->classes = (uint16_t)(stream->classes + art_knows(model, label));
    }
}

void art_stream_rebuild(art_model *model) {
    count_boxes(model);
    for (uint16_t feature = 0; art_has_profiles(model) && feature < model->n_features; feature++) art_tally_boxes(model, feature);
    art_renew_metric(model, true);
}

void art_stream_forget(art_model *model, uint16_t label) {
    count_boxes(model);
    if (label == ART_NONE || label >= model->label_limit) return;
    if (!art_record_of(model, label)->boxes) art_clear(art_record_of(model, label), 0, sizeof(art_record));
    if (art_has_profiles(model)) art_forget_profiles(model, label);
    art_renew_metric(model, true);
}

static void transfer_words(art_file *file, void *first, size_t bytes) {
    for (uint16_t *word = first; bytes; bytes -= 2) art_file_u16(file, word++);
}

/* The fields may hold anything: no value can overflow or divide by zero. */
void art_stream_transfer(art_file *file, art_model *model) {
    art_stream *stream = art_stream_of(model);
    transfer_words(file, stream, offsetof(art_stream, classes));
    for (uint16_t id = 0; id <= model->label_limit && id <= stream->class_mask + 1u; id++) {
        transfer_words(file, &art_records(model)[id], offsetof(art_record, boxes));
    }
    transfer_words(file, art_features(model), model->n_features * sizeof(art_feature));
    art_file_bytes(file, art_doubts(model), model->count);
    if (art_has_profiles(model)) {
        const size_t row = model->n_features * art_profile_bytes(&model->config);
        transfer_words(file, art_profiles(model, ART_NONE), (model->label_limit + 1u) * row);
    }
    if (!file->reading) return;
    count_boxes(model);
    art_set_weights(model);
}
