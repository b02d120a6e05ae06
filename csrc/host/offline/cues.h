/* CBE's bins, for printing. */
#ifndef ART_HOST_CUES_H
#define ART_HOST_CUES_H

#include "../../art.h"

/* cdef-begin */
/* The share of the examples that this cue alone would have got right, before they were learned. */
double art_cue_validity(const art_model *model, uint16_t cue);

/* A class's low and high on a numeric cue, under any bins but least overlap. */
void art_cue_range(const art_model *model, uint16_t cue, uint16_t label, uint8_t tier,
                   double *ends);

/* Writes the least-overlap cuts, of which there are fewer than classes, and returns how many. */
size_t art_cue_cuts(const art_model *model, uint16_t cue, double *cuts);

/* Writes the labels in the bin that holds this value, and returns how many. */
size_t art_cue_bin(const art_model *model, art_scratch *scratch, uint16_t cue, double value,
                   uint16_t *labels);
/* cdef-end */

#endif
