/* Features of handwriting. Both kinds are whole numbers from 0 to ART_INK_TOP, to be learned as
 * ART_INT32 with that range on every input. */
#ifndef ART_INK_H
#define ART_INK_H

#include "art.h"

#ifdef __cplusplus
extern "C" {
#endif

/* cdef-begin */
#define ART_INK_MAX_STROKES 100
#define ART_INK_MAX_POINTS 65535 /* in all of a character's strokes */
#define ART_INK_TOP 255

#define ART_INK_FEATURES 235
#define ART_INK_WAYS 4      /* amounts at each node of a map */
#define ART_INK_RUN_SIDE 5  /* nodes along the map of runs */
#define ART_INK_PULL_SIDE 3 /* and along those of bends, corners and ends */
#define ART_INK_MARKS 8
#define ART_INK_PATH 255

#define ART_STROKES_MAX 6
#define ART_STROKE_FEATURES 11
#define ART_STROKES_FEATURES 67

/* y grows downward. */
typedef struct {
    int32_t x, y;
} art_point;

/* One character. Capitals reach from `top` down to `baseline`; make them equal if unknown. */
typedef struct {
    const art_point *points; /* of all strokes, in order */
    const uint16_t *lengths; /* the points in each stroke */
    uint16_t n_strokes;
    int32_t top, baseline;
} art_ink;

/* Working memory, with nothing to set up or keep. */
typedef struct {
    int16_t x[ART_INK_PATH], y[ART_INK_PATH];
    int16_t places[ART_INK_MAX_STROKES];
    uint8_t firsts[ART_INK_MAX_STROKES + 1]; /* each stroke's first point, and then the count */
    uint8_t order[ART_INK_PATH];
    uint8_t n_strokes;
} art_ink_scratch;

/* Writes ART_INK_FEATURES values. With no ink, all of them are missing. */
art_status art_ink_features(const art_ink *ink, art_ink_scratch *scratch, int32_t *features);

/* Cuts the ink at minima of the pen's speed, and writes ART_STROKES_FEATURES values: eleven for
 * each piece, the aspect ratio, and then missing ones. Returns the number of pieces, which is 0
 * for no ink or more than ART_STROKES_MAX, or else ART_ERR_ARG. */
int art_stroke_features(const art_ink *ink, int32_t *features);
/* cdef-end */

#ifdef __cplusplus
}
#endif

#endif
