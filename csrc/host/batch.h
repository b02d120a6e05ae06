/* Loops over rows of doubles, so that Python makes one call for a block. */
#ifndef ART_HOST_BATCH_H
#define ART_HOST_BATCH_H

#include "../art.h"

/* cdef-begin */
/* The place of the first infinite value, or n. */
size_t art_first_infinite(const double *values, size_t n);

/* With `votes`, predicts each row into `ranks` votes, or with no ranks into one vote that has no
 * probability. Then, with `labels`, learns the row unless its label is ART_NONE. It stops at an
 * infinite value. */
art_status art_run_rows(art_model *model, art_scratch *scratch, const double *rows, size_t n,
                        const uint16_t *labels, art_vote *votes, uint8_t ranks);

/* Turns rankings into rows of n_classes probabilities that sum to 1. `columns` maps each label to
 * its column. A row with no answer is uniform. */
void art_spread_probabilities(const art_vote *votes, size_t n, uint8_t ranks,
                              const uint16_t *columns, size_t n_classes, double *probabilities);

/* A model with its scratch, so that a call on one sample has few arguments. */
typedef struct {
    art_model *model;
    art_scratch *scratch;
    char *predicted; /* room for the row last predicted */
} art_session;

/* `row` is doubles as bytes. Returns the label, or a negative status. */
int art_predict_row(art_session *session, const char *row);

/* Returns a negative status; or 1 if the sample took the last free category, or had a code that
 * found no room; or 0. */
int art_learn_row(art_session *session, const char *row, uint16_t label);

/* A model file in memory. */
typedef struct {
    uint8_t *bytes;
    size_t length, at;
} art_buffer;
void art_open_buffer(art_file *file, int reading, art_buffer *buffer);
/* cdef-end */

#endif
