/* The points of a stroke, as UNIPEN and InkML write them. */
#ifndef ART_INK_TEXT_H
#define ART_INK_TEXT_H

#include "../../ink.h"

/* cdef-begin */
enum {
    ART_POINTS_NO_NUMBER = -1,
    ART_POINTS_BAD_WIDTH = -2,
    ART_POINTS_INFINITE = -3,
    ART_POINTS_TOO_MANY = -4
};

/* With a `width`, each line is a point of that many numbers. With none, the text is an InkML trace.
 * Takes the values in columns `x` and `y`, times their scales, and returns the count of points or
 * one of the faults above. `text[size]` must be 0, and `xy` must hold ART_INK_MAX_POINTS pairs. */
int art_read_points(const char *text, size_t size, size_t width, size_t x, size_t y, double x_scale,
                    double y_scale, double *xy);
/* cdef-end */

#endif
