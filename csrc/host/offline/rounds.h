/* The rounds of microARTMAP and Boosted ARTMAP, on an ART_PROBART model and a whole training set.
 */
#ifndef ART_HOST_ROUNDS_H
#define ART_HOST_ROUNDS_H

#include "../../art.h"

/* cdef-begin */
typedef struct art_rounds art_rounds;

typedef enum { ART_GO_ON, ART_REACHED, ART_STUCK } art_verdict;

/* Fits the empty model's grid to the rows and keeps them as cells. Rows with the label ART_NONE
 * are left out. `step` is in units of 1 / ART_ONE. Null if memory is short. */
art_rounds *art_start_rounds(art_model *model, art_scratch *scratch, const double *rows, size_t n,
                             const uint16_t *labels, uint32_t step);
void art_end_rounds(art_rounds *rounds);

/* Refines what the round before left, then learns and evaluates. Both leave the model labelled and
 * ready to use, and give the entropy in bits, or the training error, in `level`. */
art_verdict art_micro_round(art_rounds *rounds, double h_max, double target, double *level);
art_verdict art_boosted_round(art_rounds *rounds, double target, double *level);

/* Labels each box of microARTMAP by what it wins, rather than by what it took in. */
void art_finish_micro(art_rounds *rounds);
/* cdef-end */

#endif
