/* An index for a block of rows. It lasts only as long as the call. */
#ifndef ART_HOST_INDEX_ROWS_H
#define ART_HOST_INDEX_ROWS_H

#include "../../kernels/index.h"

/* Sorts the boxes into an index, with room for about `spare` new ones. NULL if memory is short; or
 * else free it afterwards. */
art_index *art_build_index(const art_model *model, const art_scratch *scratch, size_t spare);

/* Answers for the fuzzy family as art_run_rows does with no ranks. Returns how many rows it took:
 * none where an index would not pay, and none from a tile with an infinite value on. */
size_t art_sweep_rows(const art_model *model, art_scratch *scratch, const double *rows, size_t n,
                      art_vote *votes);

#endif
