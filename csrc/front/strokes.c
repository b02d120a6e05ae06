/* The stroke features of Gomez-Sanchez et al., IEEE Trans. Neural Networks 13(1), 2002.
 * Nothing is stored: the smoothed points are worked out again whenever they are needed. */
#include "ink_frame.h"

#define SHORTEST_TRACE (ART_SIDE / 20)
#define SHORTEST_PIECE (ART_SIDE * INT32_C(15) / 100)
#define LONGEST_PIECE (3 * (int32_t)ART_SIDE)
#define STEPS 12 /* a piece is resampled to 13 points */
#define REACH 4

typedef struct {
    const art_frame *frame;
    const art_point *points;
    int32_t count;
} trace;

/* A Gaussian with a deviation of 1.5 samples, whose weights sum to 256. */
static art_point smoothed(const trace *pen, int32_t index) {
    art_point sum = {0, 0};
    for (int32_t offset = -REACH; offset <= REACH; offset++) {
        int32_t away = art_abs(offset);
        int32_t weight = away == 0 ? 68 : away == 1 ? 55 : away == 2 ? 28 : away == 3 ? 9 : 2;
        art_point point = pen->points[art_clamp(index + offset, 0, pen->count - 1)];
        point = art_framed(pen->frame, point);
        sum.x += weight * point.x, sum.y += weight * point.y;
    }
    return (art_point){sum.x / 256, sum.y / 256};
}

static int32_t speed(const trace *pen, int32_t index) {
    return art_point_distance(smoothed(pen, index), smoothed(pen, index + 1));
}

static int32_t length_between(const trace *pen, int32_t first, int32_t last) {
    int32_t length = 0;
    for (int32_t i = first; i < last; i++) length += speed(pen, i);
    return length;
}

/* The first speed minimum after `first` that is at most half of the peaks on both sides, and not
 * close to either end; else the last point. `left` is the length from `first` to that. */
static int32_t next_cut(const trace *pen, int32_t first, int32_t left) {
    int32_t last = pen->count - 1, walked = 0, peak = 0, before = 0;
    int32_t coming = INT32_MAX; /* no speed ahead is higher, so a search need not be repeated */
    for (int32_t i = first; i + 1 < last; i++) {
        int32_t now = speed(pen, i);
        if (walked >= SHORTEST_PIECE && left - walked >= SHORTEST_PIECE && 2 * now <= peak &&
            2 * now <= coming && now <= before && now < speed(pen, i + 1)) {
            coming = 0;
            for (int32_t j = i + 1; j < last; j++)
                if (2 * now <= (coming = ART_MAX(coming, speed(pen, j)))) return i;
        }
        walked += now, peak = ART_MAX(peak, now), before = now;
    }
    return last;
}

static int32_t coordinate(int32_t value) {
    return art_clamp((value + ART_SIDE / 2) * ART_INK_TOP / ART_SIDE, 0, ART_INK_TOP);
}

static int32_t sine(int32_t side, int32_t length) {
    if (!length) return ART_INK_TOP / 2;
    return art_clamp((length + side) * ART_INK_TOP / (2 * length), 0, ART_INK_TOP);
}

static void describe_stroke(const trace *pen, int32_t first, int32_t last, int32_t length,
                            int32_t *out) {
    art_point corner = smoothed(pen, first), sum = corner;
    int32_t index = first, walked = 0;
    *out++ = ART_MIN(length, LONGEST_PIECE) * ART_INK_TOP / LONGEST_PIECE;
    for (int32_t step = 1; step <= STEPS; step++) {
        int32_t goal = length / STEPS * step + length % STEPS * step / STEPS, ahead = 0;
        while (index < last && walked + (ahead = speed(pen, index)) < goal)
            walked += ahead, index++;
        art_point point =
            art_between(smoothed(pen, index), smoothed(pen, index + 1), goal - walked, ahead);
        sum.x += point.x, sum.y += point.y;
        if (step % (STEPS / 3) == 0) {
            *out++ = sine(point.y - corner.y, art_point_distance(corner, point));
            *out++ = sine(point.x - corner.x, art_point_distance(corner, point));
            corner = point;
        }
    }
    *out++ = coordinate(corner.y);
    *out++ = coordinate(sum.x / (STEPS + 1));
    *out++ = coordinate(sum.y / (STEPS + 1));
    *out = ((first == 0) + 2 * (last == pen->count - 1)) * (ART_INK_TOP / 3);
}

/* Describes the traces that are at least this long, and stops at one piece too many. */
static int describe_traces(const art_ink *ink, const art_frame *frame, int32_t shortest,
                           int32_t *features) {
    trace pen = {frame, ink->points, 0};
    int pieces = 0;
    for (uint16_t stroke = 0; stroke < ink->n_strokes; stroke++, pen.points += pen.count) {
        pen.count = ink->lengths[stroke];
        int32_t first = 0, left = length_between(&pen, 0, pen.count - 1);
        if (!pen.count || left < shortest) continue;
        do {
            if (pieces == ART_STROKES_MAX) return pieces + 1;
            int32_t last = next_cut(&pen, first, left), length = length_between(&pen, first, last);
            describe_stroke(&pen, first, last, length, features + ART_STROKE_FEATURES * pieces++);
            first = last, left -= length;
        } while (first < pen.count - 1);
    }
    return pieces;
}

int art_stroke_features(const art_ink *ink, int32_t *features) {
    art_frame frame;
    if (!features || !art_frame_of(ink, &frame)) return ART_ERR_ARG;
    int pieces = frame.n_points ? describe_traces(ink, &frame, SHORTEST_TRACE, features) : 0;
    if (frame.n_points && !pieces) pieces = describe_traces(ink, &frame, 0, features);
    if (pieces > ART_STROKES_MAX) pieces = 0;

    int used = ART_STROKE_FEATURES * pieces;
    art_fill(features + used, ART_STROKES_FEATURES - used, INT32_MIN);
    if (pieces)
        features[used] = art_aspect(art_framed_length(&frame, frame.width),
                                    art_framed_length(&frame, frame.height));
    return pieces;
}
