/* CBE over many rows at once. */
#ifndef ART_HOST_CUE_BLOCKS_H
#define ART_HOST_CUE_BLOCKS_H

#include "../../core/model.h"

/* Gives art_predict's answers for the rows. Returns false if a value is infinite, or if the model
 * is not one that this serves. */
bool art_eliminate_rows(const art_model *model, const double *rows, size_t n, art_vote *answers);

#endif
