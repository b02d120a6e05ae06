/* Whole-model access for the offline steps: rules, pruning, compaction and regression. A box is
 * given as n_features pairs of (low, high) cells. */
#ifndef ART_HOST_OFFLINE_H
#define ART_HOST_OFFLINE_H

#include "../../core/boxes.h"

/* cdef-begin */
uint16_t art_feature_count(const art_model *model);

/* `records` has (label, tries, hits) for each category from `first` on. */
void art_get_boxes(const art_model *model, uint16_t first, uint16_t n, uint16_t *boxes,
                   uint16_t *records);

/* Of the first n categories. */
void art_get_labels(const art_model *model, uint16_t *labels, size_t n);

/* Replaces the categories of a model, which takes over the source's grid too. */
void art_set_boxes(art_model *model, const art_model *source, uint16_t n, const uint16_t *boxes,
                   const uint16_t *records);

/* Removes each category whose flag is 0, and keeps the order of the rest. */
void art_keep_categories(art_model *model, const uint8_t *flags);
void art_clear_records(art_model *model);

/* Takes the vigilance, alpha, beta, choice, match tracking and seed of a valid config. None of them
 * changes the model's layout. */
void art_retune(art_model *model, art_scratch *scratch, const art_config *config);

/* On a straight axis a value's cell is round((value - origin) / step), kept within the grid. The
 * step is 0 while the range is one value, and NaN before any. `ends` gets each input's low, high,
 * origin, step and bend, which is 0 if it is straight. */
void art_get_axes(const art_model *model, double *ends);

/* The values that `n` cells of a numeric input stand for, on any axis, and for each how near a
 * value must be to count as the same: half a cell, but no less than 1 / 8192 of the axis. */
void art_get_values(const art_model *model, uint16_t input, const uint16_t *cells, size_t n,
                    double *values, double *tolerances);

/* ART_STREAM: art_set_nominal, for a model that may have learned. */
void art_hold_words(art_model *model, art_scratch *scratch, uint16_t input);

/* Whether a numeric input of any learner has yet to learn a value. */
int art_is_blank(const art_model *model, uint16_t input);

/* Whether an input of a box learner has only ever risen, so that later values are passed over. */
int art_has_only_risen(const art_model *model, uint16_t input);

/* Whether an input's values are codes, with or without a table of them. */
int art_is_nominal(const art_model *model, uint16_t input);

/* Writes a nominal input's codes, and returns how many; -1 for an input with no table. */
int art_get_codes(const art_model *model, uint16_t input, double *codes);

/* Turns rows into boxes of no size. A missing feature has low above high. */
void art_encode_rows(const art_model *model, art_scratch *scratch, const double *rows, size_t n,
                     uint16_t *boxes);

/* For samples given as boxes: the winning category. */
void art_match_boxes(const art_model *model, art_scratch *scratch, const uint16_t *boxes, size_t n,
                     uint16_t *winners);

/* ART_STREAM: each feature's weight; and after a prediction the voters, of which it returns how
 * many there are, at most ART_MAX_RANKS. */
void art_get_weights(const art_model *model, uint16_t *weights);
size_t art_get_voters(const art_model *model, const art_scratch *scratch, uint16_t *categories,
                      double *shares);
int art_uses_profiles(const art_model *model);
/* cdef-end */

/* Returns the end of the cells that it read. */
const uint16_t *art_write_box(const art_model *model, art_box box, const uint16_t *ends);

/* Takes over the source's axes, codes and count of samples. */
void art_copy_grid(art_model *model, const art_model *source);

/* Works out all that follows from the boxes, once they have been set from outside. */
void art_rebuild(art_model *model);

/* For an axis whose values no watch has seen: it is no clock, and its steps may be of any size. */
void art_start_watch(art_model *model, uint16_t input);

#endif
