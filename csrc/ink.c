/* The default features of a character. The pen's path is traced in even steps and scaled by its
 * moments. Two maps then say where it runs which way and where it bends or ends, whatever the
 * order and direction of the strokes; a few points along the path add those. */
#include "ink_frame.h"

#define FIRST_STEP (ART_SIDE / 16)
#define HALF 1024 /* from the centre to the edge of the scaled ink */
#define UNIT 64   /* the length of a direction */
#define RUN_SIDE 4
#define BEND_SIDE 3
#define MARKS 10
#define WAYS 4

typedef art_ink_scratch path;

static art_point point_at(const path *ink, int index) {
    return (art_point){ink->x[index], ink->y[index]};
}

static bool append(path *ink, art_point point, bool starts) {
    if (ink->count == ART_INK_PATH) return false;
    ink->x[ink->count] = (int16_t)point.x, ink->y[ink->count] = (int16_t)point.y;
    ink->starts[ink->count++] = starts;
    return true;
}

/* Puts a point wherever the pen gets one step from the last, so that neither jitter nor the
 * sampling rate leaves a mark. False if there is no room. */
static bool trace(const art_ink *ink, const art_frame *frame, int32_t step, path *out) {
    const art_point *raw = ink->points;
    out->count = 0;
    for (uint16_t stroke = 0; stroke < ink->n_strokes; raw += ink->lengths[stroke++]) {
        if (!ink->lengths[stroke]) continue;
        art_point last = art_framed(frame, *raw), from = last;
        int32_t gone = 0;
        if (!append(out, last, true)) return false;
        for (uint16_t i = 1; i < ink->lengths[stroke]; i++) {
            art_point to = art_framed(frame, raw[i]);
            int32_t reach;
            for (; (reach = art_distance(last, to)) >= step; gone = 0) {
                from = last = art_between(from, to, step - gone, reach - gone);
                if (!append(out, last, false)) return false;
            }
            from = to, gone = reach;
        }
        if (gone < step / 2 && !out->starts[out->count - 1]) out->count--;
        if (gone >= step / 2 || out->x[out->count - 1] != last.x ||
            out->y[out->count - 1] != last.y)
            if (!append(out, from, false)) return false;
    }
    return true;
}

static int32_t root(uint32_t square) {
    uint32_t found = 0;
    for (uint32_t bit = (uint32_t)1 << 15; bit; bit >>= 1)
        if ((found | bit) * (found | bit) <= square) found |= bit;
    return (int32_t)found;
}

/* Slants and turns the ink a little, as another hand might. */
static void distort(path *ink, uint8_t variant) {
    int32_t sign = variant % 2 ? 1 : -1;
    int32_t lean = sign * (variant <= 2 ? 50 : 0);
    int32_t tilt = sign * (variant <= 2 ? -30 : 40);
    for (int i = 0; i < ink->count; i++) {
        art_point point = point_at(ink, i);
        ink->x[i] = (int16_t)(point.x + point.y * lean / 256);
        ink->y[i] = (int16_t)(point.y + point.x * tilt / 256);
    }
}

/* Centres the ink, takes out part of its slant, and evens out part of its aspect ratio. */
static int32_t normalize(path *ink, int32_t least_spread) {
    int32_t n = ink->count, sx = 0, sy = 0, xx = 0, yy = 0, xy = 0;
    for (int i = 0; i < n; i++) sx += ink->x[i], sy += ink->y[i];
    sx /= n, sy /= n;
    for (int i = 0; i < n; i++) {
        int32_t x = (ink->x[i] - sx) / 4, y = (ink->y[i] - sy) / 4;
        xx += x * x, yy += y * y, xy += x * y;
    }
    xx /= n, yy /= n, xy /= n;
    int32_t lean = art_clamp(xy * 100 / (yy + xx * 0 / 16 + 1), -100, 100);
    xx += (lean * (yy / 16) / 256 - xy / 8) * lean / 16;
    xx = ART_MAX(xx, 0);
    int32_t wide = root((uint32_t)(xx + (yy - xx) * 15 / 100));
    int32_t tall = root((uint32_t)(yy + (xx - yy) * 15 / 100));
    int32_t across = 150 * (int32_t)1024 / ART_MAX(wide, least_spread);
    int32_t down = 150 * (int32_t)1024 / ART_MAX(tall, least_spread);
    for (int i = 0; i < n; i++) {
        int32_t y = ink->y[i] - sy, x = ink->x[i] - sx - y * lean / 256;
        ink->x[i] = (int16_t)art_clamp(x * across / 1024, -4 * HALF, 4 * HALF);
        ink->y[i] = (int16_t)art_clamp(y * down / 1024, -4 * HALF, 4 * HALF);
    }
    return art_aspect(root((uint32_t)xx), root((uint32_t)yy));
}

/* Shares two amounts, each for one of the WAYS, among the four map nodes around a point. */
static ART_INLINE void spread(int32_t *map, int32_t side, int32_t half, art_point at, int way,
                              int32_t amount, int other_way, int32_t other_amount) {
    int32_t last = (side - 1) * 32;
    int32_t x = art_clamp((at.x + half) * last / (2 * half), 0, last - 1);
    int32_t y = art_clamp((at.y + half) * last / (2 * half), 0, last - 1);
    for (int32_t row = 0; row < 2; row++)
        for (int32_t column = 0; column < 2; column++) {
            int32_t share = (row ? y % 32 : 32 - y % 32) * (column ? x % 32 : 32 - x % 32);
            int32_t *node = map + WAYS * ((y / 32 + row) * side + x / 32 + column);
            node[way] += share * amount / 16, node[other_way] += share * other_amount / 16;
        }
}

static art_point direction(art_point from, art_point to) {
    int32_t length = ART_MAX(art_distance(from, to), 1);
    return (art_point){(to.x - from.x) * UNIT / length, (to.y - from.y) * UNIT / length};
}

/* How much ink lies level, upright, falling and rising near each node. */
static void map_runs(const path *ink, int32_t *map) {
    for (int i = 1; i < ink->count; i++) {
        art_point from = point_at(ink, i - 1), to = point_at(ink, i);
        int32_t dx = to.x - from.x, dy = to.y - from.y;
        if (ink->starts[i]) continue;
        int32_t straight = art_abs(art_abs(dx) - art_abs(dy));
        int32_t diagonal = ART_MIN(art_abs(dx), art_abs(dy)) * 181 / 128;
        spread(map, RUN_SIDE, 900, art_between(from, to, 1, 2), art_abs(dx) < art_abs(dy), straight,
               2 + ((dx < 0) != (dy < 0)), diagonal);
    }
}

/* How hard the ink pulls right, left, down and up near each node: the sum of the directions from
 * a point to its neighbours. That is nothing on a line, and most at a cusp; an end counts too. */
static void map_bends(const path *ink, int32_t *map) {
    art_point in = {0, 0};
    for (int i = 0; i < ink->count; i++) {
        art_point at = point_at(ink, i), out = {0, 0};
        bool ends = i + 1 == ink->count || ink->starts[i + 1];
        if (!ends) out = direction(at, point_at(ink, i + 1));
        int32_t dx = out.x - in.x, dy = out.y - in.y;
        if (ends || ink->starts[i]) dx = dx * 16 / 16, dy = dy * 16 / 16;
        if (ends && ink->starts[i]) { /* a dot ends in every direction */
            spread(map, BEND_SIDE, 900, at, 0, UNIT, 1, UNIT);
            spread(map, BEND_SIDE, 900, at, 2, UNIT, 3, UNIT);
        }
        spread(map, BEND_SIDE, 900, at, dx < 0, art_abs(dx), 2 + (dy < 0), art_abs(dy));
        in = out;
    }
}

/* Square roots keep a little ink from counting for nothing. */
static void level(int32_t *map, int n, int32_t gain) {
    for (int i = 0; i < n; i++) map[i] = ART_MIN(root((uint32_t)map[i]) * gain / 256, ART_INK_TOP);
}

static int32_t centred(int32_t value) { return art_clamp(128 + value, 0, ART_INK_TOP); }

/* Points at even distances along the path, pen lifts included, and the directions between them. */
static void mark_path(const path *ink, int32_t *out) {
    int32_t total = 0, walked = 0, ahead = 0;
    for (int i = 1; i < ink->count; i++)
        total += art_distance(point_at(ink, i - 1), point_at(ink, i));
    art_point before = {0, 0};
    for (int32_t mark = 0, i = 0; mark < MARKS; mark++) {
        int32_t goal = total * mark / (MARKS - 1);
        art_point at = point_at(ink, (int)i);
        for (; i + 1 < ink->count; walked += ahead, at = point_at(ink, (int)++i))
            if (walked + (ahead = art_distance(at, point_at(ink, (int)i + 1))) > goal) {
                at = art_between(at, point_at(ink, (int)i + 1), goal - walked, ahead);
                break;
            }
        *out++ = centred(at.x * 40 / HALF), *out++ = centred(at.y * 40 / HALF);
        if (mark) {
            art_point way = direction(before, at);
            *out++ = centred(way.x * 30 / UNIT), *out++ = centred(way.y * 30 / UNIT);
        }
        before = at;
    }
}

art_status art_ink_features(const art_ink *ink, uint8_t variant, art_ink_scratch *scratch,
                            int32_t *features) {
    art_frame frame;
    if (!scratch || !features || variant >= ART_INK_VARIANTS || !art_frame_of(ink, &frame))
        return ART_ERR_ARG;
    art_fill(features, ART_INK_FEATURES, frame.n_points ? 0 : INT32_MIN);
    if (!frame.n_points) return ART_OK;

    for (int32_t step = FIRST_STEP; !trace(ink, &frame, step, scratch);) step *= 2;
    if (variant) distort(scratch, variant);
    int32_t *runs = features + 3, *bends = runs + WAYS * RUN_SIDE * RUN_SIDE;
    int32_t *marks = bends + WAYS * BEND_SIDE * BEND_SIDE;
    features[2] = centred((normalize(scratch, 16) - 128) * 16 / 16);
    features[0] = features[1] = INT32_MIN;
    int64_t height = (int64_t)ink->baseline - ink->top;
    if (height > 0) {
        int64_t top = (int64_t)frame.top - ink->top;
        features[0] = (int32_t)ART_MIN(ART_MAX(top * 160 / height + 40, 0), 255);
        features[1] = (int32_t)ART_MIN(ART_MAX((top + frame.height) * 160 / height, 0), 255);
    }
    map_runs(scratch, runs), level(runs, WAYS * RUN_SIDE * RUN_SIDE, 128);
    map_bends(scratch, bends), level(bends, WAYS * BEND_SIDE * BEND_SIDE, 200);
    mark_path(scratch, marks);
    return ART_OK;
}
