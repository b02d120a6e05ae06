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
