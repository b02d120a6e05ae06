/* Moving what a box model has learned into one of another size, for a board. */
#ifndef ART_HOST_REFILL_H
#define ART_HOST_REFILL_H

#include "../../art.h"

/* cdef-begin */
/* Fills an empty model of the source's learner with boxes as art_set_boxes takes them. If there
 * are as many as in the source they are taken to be the same, and keep the learner's data. */
void art_refill(art_model *model, const art_model *source, uint16_t n, const uint16_t *boxes,
                const uint16_t *records);
/* cdef-end */

#endif
