/* Time and frequency features of the latest `size` rows of a sensor, once every `hop` rows. */
#ifndef ART_WINDOW_H
#define ART_WINDOW_H

#include "front.h"

#ifdef __cplusplus
extern "C" {
#endif

/* cdef-begin */
#define ART_WINDOW_MIN_SIZE 4
#define ART_WINDOW_MAX_SIZE 16384
#define ART_WINDOW_FEATURES 20 /* the basic ones, for each channel */
#define ART_WINDOW_FINE                                                                            \
    1 /* in `front->options`: the fine features follow each channel's basic ones */
#define ART_WINDOW_SCALE_FEATURES 14

/* The fine features, in their order: one for each point, those of each scale, one for each slice.
 */
typedef struct {
    uint8_t points, scales, slices;
} art_window_detail;

art_window_detail art_window_detail_of(const art_front *front);

typedef struct art_window art_window;

/* Bytes needed for rows of this type, or 0 if `front` is invalid. */
size_t art_window_bytes(const art_front *front, art_type type);

/* Builds an empty window in `block`, which must be 8-byte aligned. */
art_status art_window_init(art_window **out, void *block, size_t length, const art_front *front,
                           art_type type);

/* Forgets the rows so far. Call it after a gap in the data. */
void art_window_reset(art_window *window);

/* Takes one row. Returns 1 if that completes a window, or 0, or ART_ERR_VALUE for an infinite
 * value, in which case the row is not taken. */
int art_window_push(art_window *window, const void *row);

uint16_t art_window_feature_count(const art_front *front);

/* After a push that returned 1: the features, as a sample of ART_FLOAT64. A missing value repeats
 * the one before it, and a channel that lacks over half of its values has missing features. */
void art_window_features(art_window *window, uint64_t *features);

/* The same for `size` rows of your own, with no infinity. Rows that were pushed stay as they are.
 */
void art_window_describe(art_window *window, const void *rows, uint64_t *features);
/* cdef-end */

#ifdef __cplusplus
}
#endif

#endif
