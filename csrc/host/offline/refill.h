/* Moving what a box model has learned into one of another size. */
#ifndef ART_HOST_REFILL_H
#define ART_HOST_REFILL_H

#include "../../art.h"

/* cdef-begin */
/* Fills an empty model of the source's learner and bits, which has room for all its boxes. */
void art_copy_model(art_model *model, const art_model *source);

/* Whether such a copy would answer as its source does. The default learner keeps less in less room.
 */
int art_is_faithful(const art_model *model, const art_model *source);

/* Fills an empty model of the source's learner with boxes as art_set_boxes takes them. If there
 * are as many as in the source they are taken to be the same, and keep the learner's data. */
void art_refill(art_model *model, const art_model *source, uint16_t n, const uint16_t *boxes,
                const uint16_t *records);

/* The rest are for the default learner. */

/* Merges boxes until `count` are left, which must be enough for one of each class. */
void art_merge_boxes(art_model *model, art_scratch *scratch, uint16_t count);

/* For each box, the n nearest others of its class. Fewer are repeated; a lone box lists itself. */
void art_list_kin(const art_model *model, art_scratch *scratch, uint16_t *kin, size_t n);

/* Fits the vote and the profiles' say to boxes that were changed from outside. */
void art_settle(art_model *model, art_scratch *scratch);

/* Takes over how long each feature stands still and how slowly it moves, if that is more than the
 * model has, or in any case for the `first` source. */
void art_take_course(art_model *model, const art_model *source, int first);

/* Takes over the spreads and the reach of one of the source's classes, as those of `label`. Unless
 * it is the `first` to give them, they are mixed with those before. Both models need profiles. */
void art_take_calibration(art_model *model, uint16_t label, const art_model *source, uint16_t from,
                          int first);

/* Calibrates familiarity anew, on samples that are given as boxes. Each is measured from its
 * nearest box, after so many have been `passed_over`. */
void art_calibrate(art_model *model, art_scratch *scratch, const uint16_t *boxes,
                   const uint16_t *labels, size_t n, size_t passed_over);

/* Learns samples that are given as boxes. They move no range, and do not count as samples. */
void art_replay(art_model *model, art_scratch *scratch, const uint16_t *boxes,
                const uint16_t *labels, size_t n);
/* cdef-end */

#endif
