#include "batch.h"

#include <string.h>

#include "cue_blocks.h"
#include "index_rows.h"
#include "wide.h"

static ART_INLINE size_t first_infinite(const double *values, size_t n) {
    const size_t stretch = 1024;
    for (size_t start = 0; start < n; start += stretch) {
        size_t end = ART_MIN(start + stretch, n);
        /* Only an exponent of all ones carries into the sign bit. This loop vectorises. */
        uint64_t carries = 0, bits;
        for (size_t i = start; i < end; i++) {
            memcpy(&bits, &values[i], 8);
            carries |= (bits & (uint64_t)0x7FF << 52) + ((uint64_t)1 << 52);
        }
        for (size_t i = start; carries >> 63 && i < end; i++) {
            memcpy(&bits, &values[i], 8);
            if (bits << 1 == (uint64_t)0x7FF << 53) return i;
        }
    }
    return n;
}

ART_WIDE_VECTORS static size_t first_infinite_widely(const double *values, size_t n) {
    return first_infinite(values, n);
}

size_t art_first_infinite(const double *values, size_t n) {
    return art_has_wide_vectors() ? first_infinite_widely(values, n) : first_infinite(values, n);
}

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

void art_spread_probabilities(const art_vote *votes, size_t n, uint8_t ranks,
                              const uint16_t *columns, size_t n_classes, double *probabilities) {
    const double unit = 1.0 / ART_CERTAIN, classes = (double)n_classes;
    for (size_t i = 0; i < n; i++, votes += ranks, probabilities += n_classes) {
        double unclaimed = 1.0, to_winner = 0.0, to_each = 1.0 / classes;
        if (votes[0].label != ART_NONE) {
            for (uint8_t k = 0; k < ranks; k++) unclaimed -= votes[k].probability * unit;
            unclaimed = ART_MAX(unclaimed, 0.0);
            /* The rivals share what is unclaimed, until the winner's lead is down to a half. */
            double lead = (votes[0].probability - (ranks > 1 ? votes[1].probability : 0)) * unit;
            to_winner = ART_MAX((unclaimed - (classes - 1) * lead / 2) / classes, 0.0);
            to_each = n_classes > 1 ? (unclaimed - to_winner) / (classes - 1) : 0.0;
        }
        for (size_t column = 0; column < n_classes; column++) probabilities[column] = to_each;
        for (uint8_t k = 0; k < ranks && votes[k].label != ART_NONE; k++) {
            probabilities[columns[votes[k].label]] =
                votes[k].probability * unit + (k ? to_each : to_winner);
        }
    }
}

int art_predict_row(art_session *session, const char *row) {
    const size_t length = session->model->config.n_inputs;
    art_vote answer;
    art_status status =
        art_predict(session->model, session->scratch, row, ART_FLOAT64, length, &answer);
    memcpy(session->predicted, row, length * sizeof(double));
    session->scratch->remembered = status == ART_OK;
    return status == ART_OK ? answer.label : status;
}

int art_learn_row(art_session *session, const char *row, uint16_t label) {
    art_model *model = session->model;
    const uint16_t before = model->count;
    const size_t length = model->config.n_inputs;
    bool predicted =
        session->scratch->remembered && !memcmp(session->predicted, row, length * sizeof(double));
    art_status status = predicted
                            ? art_learn_predicted(model, session->scratch, row, ART_FLOAT64, label)
                            : art_learn(model, session->scratch, row, ART_FLOAT64, length, label);
    if (status != ART_OK) return status;
    return (model->count != before && model->count == model->config.max_categories) ||
           session->scratch->overflow != ART_NONE;
}

static int read_buffer(void *context, void *bytes, size_t n) {
    art_buffer *buffer = context;
    if (n > buffer->length - buffer->at) return -1;
    memcpy(bytes, buffer->bytes + buffer->at, n);
    buffer->at += n;
    return 0;
}

static int write_buffer(void *context, void *bytes, size_t n) {
    art_buffer *buffer = context;
    if (n > buffer->length - buffer->at) return -1;
    memcpy(buffer->bytes + buffer->at, bytes, n);
    buffer->at += n;
    return 0;
}

void art_open_buffer(art_file *file, int reading, art_buffer *buffer) {
    art_file_open(file, reading, reading ? read_buffer : write_buffer, buffer);
}
