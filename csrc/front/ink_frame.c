#include "ink_frame.h"

bool art_frame_of(const art_ink *ink, art_frame *frame) {
    if (!ink || ink->n_strokes > ART_INK_MAX_STROKES || (ink->n_strokes && !ink->lengths))
        return false;
    uint32_t n_points = 0;
    for (uint16_t stroke = 0; stroke < ink->n_strokes; stroke++) n_points += ink->lengths[stroke];
    if (n_points > ART_INK_MAX_POINTS || (n_points && !ink->points)) return false;

    art_point low = n_points ? ink->points[0] : (art_point){0, 0}, high = low;
    for (uint32_t i = 0; i < n_points; i++) {
        art_point point = ink->points[i];
        low = (art_point){ART_MIN(low.x, point.x), ART_MIN(low.y, point.y)};
        high = (art_point){ART_MAX(high.x, point.x), ART_MAX(high.y, point.y)};
    }
    frame->n_points = (uint16_t)n_points;
    frame->left = low.x, frame->width = (uint32_t)high.x - (uint32_t)low.x;
    frame->top = low.y, frame->height = (uint32_t)high.y - (uint32_t)low.y;

    uint32_t side = ART_MAX(ART_MAX(frame->width, frame->height), 1);
    for (frame->down = 0; side >> 16; side >>= 1) frame->down++;
    for (frame->up = 0; !(side >> 15); side <<= 1) frame->up++;
    frame->gain = ((uint32_t)ART_SIDE << 19) / side;
    return true;
}
