/* The sensor front ends over blocks of doubles, so that Python makes one call for a block. */
#ifndef ART_HOST_SENSING_H
#define ART_HOST_SENSING_H

#include "../gesture.h"
#include "../window.h"

/* cdef-begin */
/* Pushes n rows that hold no infinity, with the features of each window that they complete going
 * into the next row of `features`. */
void art_window_run(art_window *window, const art_front *front, const double *rows, size_t n,
                    uint64_t *features);

/* Pushes rows that hold no infinity until a gesture ends. Returns the index of the row that ended
 * it, or n. */
size_t art_gesture_run(art_gesture *gesture, const art_front *front, const double *rows, size_t n);
/* cdef-end */

#endif
