/* What each feature had to do with the latest prediction of a box learner, and what is usual for
 * a class. */
#ifndef ART_HOST_REASONS_H
#define ART_HOST_REASONS_H

#include "../../art.h"

/* cdef-begin */
/* ART_STREAM: the parts of the natural log of the odds of the answer against a rival. */
typedef struct {
    double *nearness, *evidence; /* each feature's, through the vote and through the profiles */
    double *strangeness;         /* each feature's; set only if the familiarity is below a half */
    uint32_t *room;              /* for one word a feature */
    double other_voters;         /* the rest of the vote: its numbers, and its boxes' records */
    double bias, familiarity;
} art_odds;

/* With a rival whose label is ART_NONE, only the familiarity and strangeness can be other than 0.
 */
void art_split_odds(art_model *model, const art_scratch *scratch, uint16_t rival, art_odds *odds);

/* For the other box learners, with each class's nearest box: adds to `nearer` how much nearer the
 * sample is to the label's along each feature, and to `narrower` how much shorter that box's side
 * is, both in ranges. Returns whether the label's box holds the sample. */
int art_compare_boxes(const art_model *model, const art_scratch *scratch, uint16_t label,
                      uint16_t rival, double *nearer, double *narrower);

/* Writes (low, high, weight) along one feature for each box of a class, and returns how many. The
 * weight is the samples of its own that the box has answered for. */
size_t art_class_sides(const art_model *model, uint16_t label, uint16_t feature, uint16_t *sides);

/* The two cells that leave at most `tail` of the weight of those sides below, and above. */
void art_middle_cells(const uint16_t *sides, size_t n, double tail, uint16_t *cells);
/* cdef-end */

#endif
