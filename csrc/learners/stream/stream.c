/* The default learner's state: its size, its first values and its saved form. */
#include "stream.h"

#include "../../core/file.h"
#include "../learner.h"

bool art_stream_valid(const art_config *config) {
    if (ART_SMALL_ONLY && config->max_categories > ART_SMALL_MODEL) return false;
    return !config->max_classes || (ART_WITH_PROFILES && !art_is_small(config));
}

/* A record for every eight categories, and for every class that has a profile. */
static uint16_t record_mask(const art_config *config) {
    if (art_is_small(config)) return 0;
    const uint16_t wanted = ART_MAX(config->max_categories / 8, ART_MIN(config->max_classes, 8192));
    return (uint16_t)((2u << art_top_bit((wanted - 1u) | 15u)) - 1);
}

art_needs art_stream_needs(const art_config *config, uint16_t n_features) {
    const uint32_t box = 4 * (uint32_t)art_rows(config, n_features);
    uint64_t state = (uint32_t)sizeof(art_stream) +
                     (record_mask(config) + UINT32_C(2)) * (uint32_t)sizeof(art_record) +
                     (n_features + UINT32_C(1)) * 2 * ART_TRAITS + box + config->max_categories + 1;
    if (ART_WITH_PROFILES && config->max_classes) {
        state +=
            (uint64_t)(config->max_classes + UINT32_C(1)) * n_features * art_profile_bytes(config);
    }
    return (art_needs){state, ART_BALLOT_BYTES + box};
}

/* With more features, distances differ less and each feature's evidence says less that is new. */
void art_stream_init(art_model *model) {
    const int width = art_log2(model->n_features);
    *art_stream_of(model) = (art_stream){
        .sharpness = (int16_t)((ART_FIRST_SHARPNESS + width / 3) * (ART_FINE / ART_BIT)),
        .say = ART_FINE,
        .wariness = ART_FINE / 4,
        .record_mask = record_mask(&model->config)};
    for (size_t i = 0; i < model->n_features; i++) {
        if (ART_WITH_PROFILES)
            art_says(model)[i] = (int16_t)art_exp2(ART_FINE_BITS * ART_BIT - width / 2);
        art_traits(model, ART_RUNS)[i] = 1 << 8;
    }
}

void art_stream_remapped(art_model *model) { art_renew_metric(model, false); }

void art_stream_move(art_model *model, uint16_t to, uint16_t from) {
    art_doubts(model)[to] = art_doubts(model)[from];
}

/* For after any boxes at all have gone or come. */
static void count_classes(art_model *model) {
    uint16_t classes = 0;
    for (uint16_t label = 0; label < model->label_limit; label++)
        classes = (uint16_t)(classes + art_has_class(model, label));
    art_stream_of(model)->classes = classes;
}

void art_stream_rebuild(art_model *model) {
    count_classes(model);
    for (uint16_t feature = 0; art_has_profiles(model) && feature < model->n_features; feature++)
        art_tally_boxes(model, feature);
    if (art_has_profiles(model)) art_spreads_from_boxes(model);
    art_renew_metric(model, true);
}

void art_stream_forget(art_model *model, uint16_t label) {
    count_classes(model);
    if (label >= model->label_limit) return;
    if (model->label_limit - 1u <= art_record_mask(model))
        art_clear(art_record_of(model, label), 0, sizeof(art_record));
    if (art_has_profiles(model)) art_forget_profiles(model, label);
    art_renew_metric(model, true);
}

static void transfer_words(art_file *file, void *first, size_t bytes) {
    for (uint16_t *word = first; bytes; bytes -= 2) art_file_u16(file, word++);
}

/* Arrays of a word a feature are saved a feature at a time. */
static void transfer_across(art_file *file, uint16_t *word, uint8_t arrays, size_t n_features) {
    for (; arrays--; word += n_features) art_file_u16(file, word);
}

static void transfer_profile(art_file *file, art_model *model, uint16_t label) {
    const size_t bins = art_bin_count(&model->config);
    for (size_t i = 0; i < model->n_features; i++) {
        transfer_across(file, art_profile(model, label, ART_TOTALS) + i, ART_BINS,
                        model->n_features);
        transfer_words(file, art_profile(model, label, ART_BINS) + i * bins, 2 * bins);
    }
}

/* The fields may hold anything: no value can overflow or divide by zero. */
void art_stream_transfer(art_file *file, art_model *model) {
    art_stream *stream = art_stream_of(model);
    transfer_words(file, stream, offsetof(art_stream, record_mask));
    art_file_check(file, stream->classes <= model->count && !stream->classes == !model->count);
    transfer_words(file, art_records(model),
                   (ART_MIN(model->label_limit, stream->record_mask + 1u) + 1u) *
                       sizeof(art_record));
    for (size_t i = 0; i < model->n_features; i++)
        transfer_across(file, art_traits(model, 0) + i, ART_TRAITS, model->n_features);
    art_file_bytes(file, art_doubts(model), model->count);
    for (uint16_t label = ART_NONE; art_has_profiles(model) && label != model->label_limit; label++)
        transfer_profile(file, model, label);
    if (file->reading) art_set_weights(model);
}
