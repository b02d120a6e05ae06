/* Ink features for a host, whose coordinates and rows are doubles. */
#ifndef ART_INK_ROW_H
#define ART_INK_ROW_H

#include "../../ink.h"

/* cdef-begin */
/* Writes the values of art_ink_features, or with `by_strokes` those of art_stroke_features. `xy`
 * holds the points, as pairs of doubles. Whole coordinates give what they give on a board.
 * ART_ERR_VALUE if one is not finite. */
art_status art_ink_row(const char *xy, size_t xy_bytes, const uint16_t *lengths, size_t n_strokes,
                       double top, double baseline, int by_strokes, double *row);
/* cdef-end */

#endif
