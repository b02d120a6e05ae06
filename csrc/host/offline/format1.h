/* Reading the models of file format 1, which only a host does (docs/model-file.md). */
#ifndef ART_HOST_FORMAT1_H
#define ART_HOST_FORMAT1_H

#include "../../art.h"

/* cdef-begin */
/* art_read_model for a box learner, up to the end of its boxes; then the same for the rest of one
 * that is not the default learner. */
void art_read_boxes_1(art_file *file, art_model *model);
void art_read_learner_1(art_file *file, art_model *model);

/* What the old default learner knew beside its boxes. */
typedef struct {
    const double *weights; /* for each input, of a gap of one cell */
    const uint8_t *doubts; /* for each box */
    double power;          /* of distance, by which a vote fell */
    double horizon;        /* the distance at which a sample was half familiar */
} art_stream_1;

/* Fills an empty default learner with the old one's boxes, for which it must have room.
 * `words` has a cell for each box and input, of which those of word inputs are read. */
void art_convert_stream_1(art_model *model, art_scratch *scratch, const art_model *old,
                          const art_stream_1 *learned, const uint16_t *words);
/* cdef-end */

#endif
