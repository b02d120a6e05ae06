#include "batch.h"

#include "cue_blocks.h"
#include "index_rows.h"

art_status art_run_rows(art_model *model, art_scratch *scratch, const double *rows, size_t n,
                        const uint16_t *labels, art_vote *votes, uint8_t ranks) {
    const size_t length = model->config.n_inputs;
    art_status status = ART_OK;
    if (votes && !ranks && !labels && art_eliminate_rows(model, rows, n, votes)) return ART_OK;
    size_t i = votes && !labels ? art_sweep_rows(model, scratch, rows, n, votes, ranks) : 0;
    if (i) votes += i * ART_MAX(ranks, 1u), rows += i * length;
    for (; i < n && status == ART_OK; i++, rows += length) {
        if (votes) {
            status = art_predict(model, scratch, rows, ART_FLOAT64, length, votes);
            votes = art_finish_votes(model, scratch, votes, ranks);
        }
        if (labels && labels[i] != ART_NONE && status == ART_OK) {
            status = votes ? art_learn_predicted(model, scratch, rows, ART_FLOAT64, labels[i])
                           : art_learn(model, scratch, rows, ART_FLOAT64, length, labels[i]);
        }
    }
    return status;
}
