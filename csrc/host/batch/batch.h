/* Loops over rows of doubles, so that Python makes one call for a block. */
#ifndef ART_HOST_BATCH_H
#define ART_HOST_BATCH_H

#include "../../art.h"

/* cdef-begin */
/* With `votes`, predicts each row into `ranks` votes, or with no ranks into one vote that has no
 * probability. Then, with `labels`, learns the row unless its label is ART_NONE. It stops at an
 * infinite value. */
art_status art_run_rows(art_model *model, art_scratch *scratch, const double *rows, size_t n,
                        const uint16_t *labels, art_vote *votes, uint8_t ranks);
/* cdef-end */

#endif
