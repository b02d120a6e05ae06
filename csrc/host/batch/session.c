#include "session.h"

#include <string.h>

#include "../../learners/stream/stream.h"
#include "probabilities.h"

int art_predict_row(art_session *session, const char *row) {
    const size_t length = session->model->config.n_inputs;
    art_vote answer;
    art_status status =
        art_predict(session->model, session->scratch, row, ART_FLOAT64, length, &answer);
    memcpy(session->predicted, row, length * sizeof(double));
    session->scratch->remembered = status == ART_OK;
    return status == ART_OK ? answer.label : status;
}

int art_weigh_row(art_session *session, const char *row, uint8_t ranks, size_t n_classes,
                  uint16_t *labels, double *probabilities) {
    art_vote votes[ART_MAX_RANKS];
#if ART_ON_HOST
    art_memo memo;
    art_start_memo(session->model, session->scratch, &memo);
#endif
    ranks = art_predict_row(session, row) < 0
                ? 0
                : art_rank(session->model, session->scratch, votes, ranks);
#if ART_ON_HOST
    session->scratch->finder = NULL;
#endif
    for (uint8_t k = 0; k < ranks; k++) labels[k] = votes[k].label;
    if (ranks) probabilities[ranks] = art_spread_ranking(votes, ranks, n_classes, probabilities);
    return ranks;
}

int art_learn_row(art_session *session, const char *row, uint16_t label) {
    art_model *model = session->model;
    const uint16_t before = model->count;
    const size_t length = model->config.n_inputs;
    bool predicted = session->scratch->remembered &&
                     session->scratch->revision == art_revision(model) &&
                     !memcmp(session->predicted, row, length * sizeof(double));
    art_status status = predicted
                            ? art_learn_predicted(model, session->scratch, row, ART_FLOAT64, label)
                            : art_learn(model, session->scratch, row, ART_FLOAT64, length, label);
    if (status != ART_OK) return status;
    return (model->count != before && model->count == model->config.max_categories) ||
           session->scratch->overflow != ART_NONE;
}
