/* Finds gestures in a sensor's rows, and describes each one whatever its duration. */
#ifndef ART_GESTURE_H
#define ART_GESTURE_H

#include "front.h"

#ifdef __cplusplus
extern "C" {
#endif

/* cdef-begin */
#define ART_GESTURE_MIN_POINTS 2
#define ART_GESTURE_MAX_POINTS 32
#define ART_GESTURE_MAX_REST 1000
#define ART_GESTURE_LONGEST 40 /* times the rest: longer motion is no gesture */
#define ART_GESTURE_VARIANTS 5

typedef struct art_gesture art_gesture;

/* `front->size` is the points kept of each channel, and `front->hop` the rows of rest that end a
 * gesture. Returns the bytes needed, or 0 if `front` is invalid. */
size_t art_gesture_bytes(const art_front *front);

/* `block` must be 8-byte aligned. */
art_status art_gesture_init(art_gesture **out, void *block, size_t length, const art_front *front);

/* Drops any gesture under way, and measures the noise anew. Call it after a gap in the data. */
void art_gesture_reset(art_gesture *gesture);

/* Takes one row, in which a missing value repeats the one before. Returns 1 if a gesture has just
 * ended, or 0, or ART_ERR_VALUE for an infinite value, in which case the row is not taken. */
int art_gesture_push(art_gesture *gesture, const void *row, art_type type);

/* The data ends here. Returns 1 if that ends a gesture, or 0. */
int art_gesture_finish(art_gesture *gesture);

/* Takes rows that are one gesture, already cut out, in place of all before. Reset before the next
 * push. */
art_status art_gesture_take(art_gesture *gesture, const void *rows, art_type type, uint16_t n_rows);

/* The gesture that has just ended lasted this many rows, and was followed by that many of rest. */
uint16_t art_gesture_rows(const art_gesture *gesture);
uint16_t art_gesture_rest(const art_gesture *gesture);

uint16_t art_gesture_feature_count(const art_front *front);

/* Its features, as a sample of ART_FLOAT32. Predict from variant 0, and learn every variant: the
 * others show a model with few examples how much one gesture may vary. */
void art_gesture_features(const art_gesture *gesture, uint8_t variant, uint32_t *features);
/* cdef-end */

#ifdef __cplusplus
}
#endif

#endif
