/* Brings ink of any position and size into one square, and measures in it. */
#ifndef ART_INK_FRAME_H
#define ART_INK_FRAME_H

#include "../core/model.h"
#include "../ink.h"

#define ART_SIDE 4096 /* of the square, whose centre is (0, 0) */

typedef struct {
    int32_t left, top;
    uint32_t width, height;
    uint32_t gain;
    uint8_t up, down; /* shifts that bring the longer side to 16 bits */
    uint16_t n_points;
} art_frame;

/* False if the ink is past the limits. */
bool art_frame_of(const art_ink *ink, art_frame *frame);

/* A distance within the ink, in the square's units. Scaling the ink by two changes nothing. */
static inline int32_t art_framed_length(const art_frame *frame, uint32_t length) {
    return (int32_t)((length << frame->up >> frame->down) * frame->gain >> 19);
}

static inline art_point art_framed(const art_frame *frame, art_point point) {
    return (art_point){art_framed_length(frame, (uint32_t)point.x - (uint32_t)frame->left) -
                           art_framed_length(frame, frame->width) / 2,
                       art_framed_length(frame, (uint32_t)point.y - (uint32_t)frame->top) -
                           art_framed_length(frame, frame->height) / 2};
}

/* 0 if the lines are not known. */
static inline uint32_t art_line_height(const art_ink *ink) {
    return ink->top < ink->baseline ? (uint32_t)ink->baseline - (uint32_t)ink->top : 0;
}

static inline int32_t art_abs(int32_t value) { return value < 0 ? -value : value; }

/* The length of (dx, dy) to within 1.3%, with no square root. */
static inline int32_t art_length(int32_t dx, int32_t dy) {
    int32_t most = ART_MAX(art_abs(dx), art_abs(dy)), least = ART_MIN(art_abs(dx), art_abs(dy));
    return ART_MAX(128 * most + 20 * least, 108 * most + 71 * least) >> 7;
}

static inline int32_t art_point_distance(art_point a, art_point b) {
    return art_length(b.x - a.x, b.y - a.y);
}

/* The point `part` of the way, out of `whole`, from a to b. */
static inline art_point art_between(art_point a, art_point b, int32_t part, int32_t whole) {
    if (!whole) return a;
    return (art_point){a.x + (b.x - a.x) * part / whole, a.y + (b.y - a.y) * part / whole};
}

/* The width's share of width and height together, out of ART_INK_TOP. */
static inline int32_t art_aspect(int32_t width, int32_t height) {
    return width + height ? ART_INK_TOP * width / (width + height) : ART_INK_TOP / 2;
}

static inline void art_fill(int32_t *features, int n, int32_t value) {
    for (int i = 0; i < n; i++) features[i] = value;
}

#endif
