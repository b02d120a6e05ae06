/* Calls on one row, where learning reuses the search of the prediction before it. */
#ifndef ART_HOST_SESSION_H
#define ART_HOST_SESSION_H

#include "../../art.h"

/* cdef-begin */
/* A model with its scratch, so that a call on one sample has few arguments. */
typedef struct {
    art_model *model;
    art_scratch *scratch;
    char *predicted; /* room for the row last predicted */
} art_session;

/* `row` is doubles as bytes. Returns the label, or a negative status. */
int art_predict_row(art_session *session, const char *row);

/* Predicts, and writes the labels and probabilities of up to `ranks` classes, and after them the
 * probability of each other class. Returns how many it ranked: none if there is no answer. */
int art_weigh_row(art_session *session, const char *row, uint8_t ranks, size_t n_classes,
                  uint16_t *labels, double *probabilities);

/* Returns a negative status; or 1 if the sample took the last free category, or had a code that
 * found no room; or 0. */
int art_learn_row(art_session *session, const char *row, uint16_t label);
/* cdef-end */

#endif
