/* The sensor front ends over blocks of doubles, so that Python makes one call for a block. */
#ifndef ART_HOST_SENSING_H
#define ART_HOST_SENSING_H

#include "../../gesture.h"
#include "../../window.h"

/* cdef-begin */
/* Takes n rows that hold no infinity, of which the first `due` complete a window. Each window's
 * features go into the next row of `features`. */
void art_window_run(art_window *window, const art_front *front, const double *rows, size_t n,
                    size_t due, uint64_t *features);

/* The features of n whole windows that lie one after another. */
void art_window_describe_each(art_window *window, const art_front *front, const double *rows,
                              size_t n, uint64_t *features);

/* Pushes rows that hold no infinity until a gesture ends. Returns the index of the row that ended
 * it, or n. */
size_t art_gesture_run(art_gesture *gesture, const art_front *front, const double *rows, size_t n);
/* cdef-end */

#endif
