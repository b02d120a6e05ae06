/* The default features of a character (docs/handwriting.md). Four maps say where the ink runs
 * which way, and where it bends, turns a corner and ends, whatever the order and direction of the
 * strokes. */
#include "ink_path.h"

#define UNIT 64         /* the length of a direction */
#define GENTLE 25       /* the most that one step counts as a bend */
#define SHARP 30        /* what a corner must exceed, over two steps each way */
#define END_STEPS 6     /* over which the direction of a stroke's end is taken */
#define BETWEEN 32      /* places from one node of a map to the next */
#define MIDDLE 128      /* of a feature's range */
#define LINE_HEIGHT 160 /* in a feature's range */

/* What a feature's step stands for in the path. The last three keep the real order and direction
 * of writing faint, so that they mostly part symbols which are otherwise alike. */
#define MARK_STEP 25
#define TRAVEL_STEP 300
#define TURN_STEP 2400
#define LIFT_STEP 200

/* A square of nodes, each with ART_INK_WAYS amounts, that reaches `half` from the centre. */
typedef struct {
    int32_t *amounts;
    int32_t side, half;
} map;

/* Shares two amounts, each for one of the ways, among the four nodes around a point. */
static ART_INLINE void spread(map to, art_point at, int way, int32_t amount, int other_way,
                              int32_t other_amount) {
    const int32_t last = (to.side - 1) * BETWEEN;
    const int32_t x = art_clamp((at.x + to.half) * last / (2 * to.half), 0, last - 1);
    const int32_t y = art_clamp((at.y + to.half) * last / (2 * to.half), 0, last - 1);
    for (int32_t row = 0; row < 2; row++)
        for (int32_t column = 0; column < 2; column++) {
            int32_t share = (row ? y % BETWEEN : BETWEEN - y % BETWEEN) *
                            (column ? x % BETWEEN : BETWEEN - x % BETWEEN);
            int32_t *node =
                to.amounts + ART_INK_WAYS * ((y / BETWEEN + row) * to.side + x / BETWEEN + column);
            node[way] += share * amount >> 4, node[other_way] += share * other_amount >> 4;
        }
}

/* The ways are right, left, down and up. */
static ART_INLINE void spread_pull(map to, art_point at, int32_t dx, int32_t dy) {
    spread(to, at, dx < 0, art_abs(dx), 2 + (dy < 0), art_abs(dy));
}

static art_point direction(art_point from, art_point to) {
    int32_t length = ART_MAX(art_point_distance(from, to), 1);
    return (art_point){(to.x - from.x) * UNIT / length, (to.y - from.y) * UNIT / length};
}

/* The ways are level, upright, falling and rising. */
static ART_INLINE void map_runs(const art_path *path, int first, int last, map runs) {
    for (int i = first; i < last; i++) {
        art_point from = art_path_point(path, i), to = art_path_point(path, i + 1);
        int32_t dx = art_abs(to.x - from.x), dy = art_abs(to.y - from.y);
        int32_t diagonal = ART_MIN(dx, dy) * 181 / 128; /* the square root of 2 */
        spread(runs, art_between(from, to, 1, 2), dx < dy, art_abs(dx - dy),
               2 + ((to.x < from.x) != (to.y < from.y)), diagonal);
    }
}

/* The sum of the directions from a point to its neighbours: nothing on a line, most at a cusp. */
static ART_INLINE void map_bends(const art_path *path, int first, int last, map bends) {
    art_point in = {0, 0};
    for (int i = first; i <= last; i++) {
        art_point at = art_path_point(path, i);
        art_point out = direction(at, art_path_point(path, ART_MIN(i + 1, last)));
        int32_t dx = out.x - in.x, dy = out.y - in.y;
        int32_t pull = ART_MAX(art_length(dx, dy), GENTLE);
        dx = dx * GENTLE / pull, dy = dy * GENTLE / pull;
        spread_pull(bends, at, dx, dy);
        in = out;
    }
}

/* Tells a V from a U, whose bends add up to the same. */
static ART_INLINE void map_corners(const art_path *path, int first, int last, map corners) {
    for (int i = first + 1; i < last; i++) {
        art_point at = art_path_point(path, i);
        art_point back = direction(at, art_path_point(path, ART_MAX(i - 2, first)));
        art_point on = direction(at, art_path_point(path, ART_MIN(i + 2, last)));
        int32_t dx = back.x + on.x, dy = back.y + on.y, pull = art_length(dx, dy);
        if (pull > SHARP)
            spread_pull(corners, at, dx * (pull - SHARP) / pull, dy * (pull - SHARP) / pull);
    }
}

/* The direction from each end into its stroke. A dot has every direction. */
static ART_INLINE void map_ends(const art_path *path, int first, int last, map ends) {
    const int steps = ART_MIN(END_STEPS, last - first);
    for (int end = 0; end < 2; end++) {
        art_point at = art_path_point(path, end ? last : first);
        art_point way = direction(at, art_path_point(path, end ? last - steps : first + steps));
        if (!steps) way.x = way.y = end ? UNIT : -UNIT;
        spread_pull(ends, at, way.x, way.y);
    }
}

/* Each node passes a sixteenth of itself to both neighbours, which are `stride` amounts away. */
static void blur(int32_t *amounts, int stride) {
    int32_t before = 0;
    for (int i = 0; i < ART_INK_RUN_SIDE; i++, amounts += stride) {
        int32_t own = *amounts, after = i + 1 < ART_INK_RUN_SIDE ? amounts[stride] : 0;
        *amounts = own + ((before + after - 2 * own) >> 4);
        before = own;
    }
}

/* Square roots keep a little ink from counting for nothing. `gain` is in sixteenths. */
static ART_INLINE void level(map of, int32_t gain) {
    for (int32_t i = 0; i < ART_INK_WAYS * of.side * of.side; i++) {
        int32_t square = (of.amounts[i] >> 4) * gain;
        of.amounts[i] = art_whole_root(ART_MIN(square, (int32_t)ART_INK_TOP * ART_INK_TOP), 8);
    }
}

static int32_t *write_maps(const art_path *path, int32_t *out) {
    enum { ROW = ART_INK_WAYS * ART_INK_RUN_SIDE };
    enum { PULLS = ART_INK_WAYS * ART_INK_PULL_SIDE * ART_INK_PULL_SIDE };
    const map runs = {out, ART_INK_RUN_SIDE, 900};
    const map bends = {out + ROW * ART_INK_RUN_SIDE, ART_INK_PULL_SIDE, 700};
    const map corners = {bends.amounts + PULLS, ART_INK_PULL_SIDE, 700};
    const map ends = {corners.amounts + PULLS, ART_INK_PULL_SIDE, 700};
    for (int stroke = 0; stroke < path->n_strokes; stroke++) {
        const int first = path->firsts[stroke], last = path->firsts[stroke + 1] - 1;
        map_runs(path, first, last, runs);
        map_bends(path, first, last, bends);
        map_corners(path, first, last, corners);
        map_ends(path, first, last, ends);
    }
    for (int i = 0; i < ROW; i++) blur(out + i, ROW);
    for (int i = 0; i < ROW; i++)
        blur(out + i / ART_INK_WAYS * ROW + i % ART_INK_WAYS, ART_INK_WAYS);
    level(runs, 6), level(bends, 10), level(corners, 10), level(ends, 10);
    return ends.amounts + PULLS;
}

static int32_t centred(int32_t value) { return art_clamp(MIDDLE + value, 0, ART_INK_TOP); }

static art_point ordered_point(const art_path *path, int index) {
    return art_path_point(path, path->order[ART_MIN(index, art_path_count(path) - 1)]);
}

static int32_t step_after(const art_path *path, int index) {
    return art_point_distance(ordered_point(path, index), ordered_point(path, index + 1));
}

/* Points at even distances along the ordered path, pen lifts included. */
static int32_t *write_marks(const art_path *path, int32_t *out) {
    int32_t total = 0, walked = 0, ahead;
    for (int i = 0; i < art_path_count(path); i++) total += step_after(path, i);
    for (int mark = 0, i = 0; mark < ART_INK_MARKS; mark++) {
        const int32_t goal = total * mark / (ART_INK_MARKS - 1);
        for (; walked + (ahead = step_after(path, i)) < goal; i++) walked += ahead;
        art_point at =
            art_between(ordered_point(path, i), ordered_point(path, i + 1), goal - walked, ahead);
        *out++ = centred(at.x / MARK_STEP), *out++ = centred(at.y / MARK_STEP);
    }
    return out;
}

/* How far the pen went right and down, and round the centre; where it began and finished. */
static int32_t *write_travel(const art_path *path, int32_t *out) {
    int32_t dx = 0, dy = 0, turn = 0;
    for (int stroke = 0; stroke < path->n_strokes; stroke++)
        for (int i = path->firsts[stroke]; i + 1 < path->firsts[stroke + 1]; i++) {
            art_point from = art_path_point(path, i), to = art_path_point(path, i + 1);
            dx += to.x - from.x, dy += to.y - from.y;
            turn += (from.x * to.y - to.x * from.y) / 256;
        }
    *out++ = centred(dx / TRAVEL_STEP), *out++ = centred(dy / TRAVEL_STEP);
    *out++ = centred(turn / TURN_STEP);
    for (int end = 0; end < 2; end++) {
        art_point at = art_path_point(path, end ? art_path_count(path) - 1 : 0);
        *out++ = centred(at.x / LIFT_STEP), *out++ = centred(at.y / LIFT_STEP);
    }
    return out;
}

static int32_t against_lines(int64_t length, uint32_t line_height) {
    if (!line_height) return INT32_MIN;
    return centred((int32_t)ART_MAX(ART_MIN(length * LINE_HEIGHT / line_height, MIDDLE), -MIDDLE));
}

/* A capital is at the middle of each range, which is what a learner takes for ink with no lines. */
static void write_place(const art_ink *ink, const art_frame *frame, int32_t *out) {
    const uint32_t line = art_line_height(ink);
    const int64_t top = (int64_t)frame->top - ink->top;
    const int64_t bottom = (int64_t)frame->top + frame->height - ink->baseline;
    *out++ = against_lines(top, line);
    *out++ = against_lines(bottom, line);
    *out = against_lines(bottom - top, line);
}

art_status art_ink_features(const art_ink *ink, art_ink_scratch *scratch, int32_t *features) {
    art_frame frame;
    if (!scratch || !features || !art_frame_of(ink, &frame)) return ART_ERR_ARG;
    art_fill(features, ART_INK_FEATURES, frame.n_points ? 0 : INT32_MIN);
    if (!frame.n_points) return ART_OK;
    *features++ = art_trace_path(ink, &frame, scratch);
    art_order_path(scratch);
    write_place(ink, &frame,
                write_travel(scratch, write_marks(scratch, write_maps(scratch, features))));
    return ART_OK;
}
