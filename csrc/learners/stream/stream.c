/* The default learner's state: its size, its first values and its saved form. */
#include "stream.h"

#include "../../core/file.h"
#include "../../core/grid.h"
#include "../learner.h"

#define FIRST_SHARPNESS 18000
#define FEW_FEATURES (4 * ART_BIT) /* log; with more, distances differ less, */
#define MANY_FEATURES 2000         /* up to here, */
#define SHARPENING 14              /* and a vote starts this much sharper for each step */
#define FIRST_WARINESS 2048
#define FIRST_REACH 128 /* below the distance of a sample from the mean */

bool art_stream_valid(const art_config *config) { return !config->max_classes; }

art_needs art_stream_needs(const art_config *config, uint16_t n_features) {
    uint32_t box = 4 * (uint32_t)art_rows(config, n_features);
    uint32_t features = n_features * (uint32_t)sizeof(art_feature);
    return (art_needs){ART_STREAM_BYTES + features + box + config->max_categories,
                       ART_BALLOT_BYTES + box};
}

void art_stream_init(art_model *model) {
    art_stream *stream = art_stream_of(model);
    const int features = art_log2(model->n_features);
    const int width = ART_MAX(ART_MIN(features, MANY_FEATURES), FEW_FEATURES) - FEW_FEATURES;
    stream->reach = (int16_t)(features - FIRST_REACH);
    stream->sharpness = (int16_t)(FIRST_SHARPNESS + SHARPENING * width);
    stream->wariness = FIRST_WARINESS;
}

void art_stream_move(art_model *model, uint16_t to, uint16_t from) {
    art_doubts(model)[to] = art_doubts(model)[from];
}

/* Returns the square of the feature's weight. */
static uint32_t transfer_feature(art_file *file, art_model *model, uint16_t index) {
    art_feature *feature = &art_features(model)[index];
    art_box weights = art_stream_weights(model);
    uint16_t weight = art_get(weights, index).below;
    art_file_u32(file, &feature->variance);
    art_file_u16(file, &feature->mean);
    art_file_u16(file, (uint16_t *)&feature->relevance);
    art_file_u16(file, &weight);
    art_file_check(file, feature->variance <= (uint32_t)ART_TOP * ART_TOP &&
                             feature->mean <= ART_TOP && weight <= (weights.wide ? 32767 : 127));
    if (file->reading) art_put(weights, index, (art_sides){weight, weight});
    return (uint32_t)weight * weight;
}

/* The header's fields may hold anything: no value can overflow or divide by zero. */
void art_stream_transfer(art_file *file, art_model *model) {
    for (uint32_t at = 0; at < sizeof(art_stream); at += 2) {
        art_file_u16(file, art_at(art_state(model), at));
    }
    /* No distance may reach UINT32_MAX. */
    uint32_t room = art_wide(&model->config) ? UINT32_MAX : UINT32_MAX / (UINT32_C(255) * 255);
    for (uint16_t feature = 0; feature < model->n_features; feature++) {
        uint32_t square = transfer_feature(file, model, feature);
        art_file_check(file, square < room);
        room -= square;
    }
    art_file_bytes(file, art_doubts(model), model->count);
}
