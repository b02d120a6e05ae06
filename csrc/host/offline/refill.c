#include "refill.h"

#include <string.h>

#include "../../learners/probart.h"
#include "../../learners/stream/stream.h"
#include "offline.h"

void art_refill(art_model *model, const art_model *source, uint16_t n, const uint16_t *boxes,
                const uint16_t *records) {
    const bool same = n == source->count, stream = art_is(&model->config, ART_STREAM);
    if (stream) {
        memcpy(art_state(model), art_state(source), offsetof(art_stream, classes));
        memcpy(art_features(model), art_features(source), model->n_features * sizeof(art_feature));
    }
    art_set_boxes(model, source, n, boxes, records);
    model->label_limit = source->label_limit;
    if (same && stream) memcpy(art_doubts(model), art_doubts(source), n);
    if (same && !stream) memcpy(art_use(model), art_use(source), n);
    for (uint16_t j = 0; j < n && art_is(&model->config, ART_PROBART); j++) {
        uint32_t *counts = art_counts(model, j);
        counts[art_labels(model)[j]] = art_hits(model)[j];
        if (same) memcpy(counts, art_counts(source, j), model->label_limit * sizeof *counts);
    }
}
