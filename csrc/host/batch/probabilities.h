/* A probability for every class, from a ranking of a few. */
#ifndef ART_HOST_PROBABILITIES_H
#define ART_HOST_PROBABILITIES_H

#include "../../art.h"

/* Writes the probabilities of the ranked classes, and returns that of each other class. */
double art_spread_ranking(const art_vote *votes, uint8_t ranks, size_t n_classes, double *ranked);

/* cdef-begin */
/* Turns rankings into rows of n_classes probabilities that sum to 1. `columns` maps each label to
 * its column. A row with no answer is uniform. */
void art_spread_probabilities(const art_vote *votes, size_t n, uint8_t ranks,
                              const uint16_t *columns, size_t n_classes, double *probabilities);
/* cdef-end */

#endif
