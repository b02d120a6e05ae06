/* The pen's path, traced in even steps and brought to a standard position, slant and size. */
#ifndef ART_INK_PATH_H
#define ART_INK_PATH_H

#include "ink_frame.h"

typedef art_ink_scratch art_path;

/* Fills the path from ink that has points. Returns the aspect ratio that the ink had. */
int32_t art_trace_path(const art_ink *ink, const art_frame *frame, art_path *path);

/* Lists the points in `order` as if the strokes went down or anticlockwise, from left to right. */
void art_order_path(art_path *path);

static inline art_point art_path_point(const art_path *path, int index) {
    return (art_point){path->x[index], path->y[index]};
}

static inline int art_path_count(const art_path *path) { return path->firsts[path->n_strokes]; }

/* The whole square root of a number below 4^bits. */
static inline int32_t art_whole_root(int32_t square, int bits) {
    int32_t root = 0;
    for (int32_t bit = (int32_t)1 << (2 * bits - 2); bit; bit >>= 2) {
        int32_t fits = square >= root + bit ? -1 : 0;
        square -= (root + bit) & fits;
        root = (root >> 1) + (bit & fits);
    }
    return root;
}

#endif
