/* Ink features for a host, whose coordinates and rows are doubles. */
#ifndef ART_INK_ROWS_H
#define ART_INK_ROWS_H

#include "../ink.h"

/* cdef-begin */
/* Writes a row for each of the first `variants` variants of art_ink_features, or with 0 variants
 * one row of art_stroke_features. `xy` holds the points, as pairs of doubles. Whole coordinates
 * give what they give on a board. ART_ERR_VALUE if one is not finite. */
art_status art_ink_rows(const char *xy, size_t xy_bytes, const uint16_t *lengths, size_t n_strokes,
                        double top, double baseline, uint8_t variants, double *rows);
/* cdef-end */

#endif
