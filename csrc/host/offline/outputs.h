/* The regressor's ART-b: fuzzy ART on the outputs. Its boxes are kept in the outputs' own units, so
 * that one far outside the ranges is neither clipped nor coarsens the rest. */
#ifndef ART_HOST_OUTPUTS_H
#define ART_HOST_OUTPUTS_H

#include "../../art.h"

/* cdef-begin */
typedef struct {
    art_model *grid; /* has no boxes, and only learns the ranges */
    art_scratch *scratch;
    double *boxes; /* for each, all its lows and then all its highs */
    size_t count, capacity;
    double vigilance;
} art_outputs;

/* Learns each row under the number of the box that takes in its row of targets. */
void art_learn_targets(art_model *model, art_scratch *scratch, art_outputs *outputs,
                       const double *rows, const double *targets, size_t n);
/* cdef-end */

#endif
