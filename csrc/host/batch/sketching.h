/* A sketch for a block of rows. It lasts only as long as the call. */
#ifndef ART_HOST_SKETCHING_H
#define ART_HOST_SKETCHING_H

#include "../../kernels/kernel.h"

/* Of a model of 16 bits, for a vector kernel, with room for `spare` new boxes. NULL if memory is
 * short; or else free it afterwards. */
art_finder *art_draw_sketch(const art_model *model, const art_scratch *scratch, size_t spare);

#endif
