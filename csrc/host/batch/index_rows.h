/* Predicting a block of rows through an index, which lasts only as long as the call. */
#ifndef ART_HOST_INDEX_ROWS_H
#define ART_HOST_INDEX_ROWS_H

#include "../../kernels/index.h"

/* Sorts the boxes into an index. False if memory is short; either way, free it afterwards. */
bool art_build_index(const art_model *model, const art_scratch *scratch, art_index *index);
void art_free_index(art_index *index);

/* Answers as art_run_rows does. Returns how many rows it took: none where an index would not pay,
 * and none from a tile with an infinite value on. */
size_t art_sweep_rows(const art_model *model, art_scratch *scratch, const double *rows, size_t n,
                      art_vote *votes, uint8_t ranks);

/* After a prediction, completes its `ranks` votes. Returns the place of the next row's. */
art_vote *art_finish_votes(const art_model *model, art_scratch *scratch, art_vote *votes,
                           uint8_t ranks);

#endif
