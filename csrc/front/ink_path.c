#include "ink_path.h"

#define FIRST_STEP (ART_SIDE / 20)
#define DOT_STEP (4 * (int32_t)ART_SIDE) /* leaves one point of each stroke */
#define DOTS_TO_A_LINE 12
#define UPRIGHTING 160 /* in 256ths: the share of the slant that is taken out, and the most */
#define ASPECT_KEPT 20 /* in 100ths: what each axis takes from the other's variance */
#define DEVIATION 600  /* of the scaled path */
#define LEAST_DEVIATION 16
#define FARTHEST 4096
#define TAPER_SCALE 4096 /* larger takes less of a taper out */

static void put(art_path *path, int index, art_point point) {
    path->x[index] = (int16_t)point.x, path->y[index] = (int16_t)point.y;
}

/* Puts a point wherever the pen gets one step from the last, so that neither jitter nor the
 * sampling rate leaves a mark. False if there is no room. */
static bool trace_path(const art_ink *ink, const art_frame *frame, int32_t step, art_path *path) {
    const art_point *raw = ink->points;
    int count = 0;
    path->n_strokes = 0;
    for (uint16_t stroke = 0; stroke < ink->n_strokes; raw += ink->lengths[stroke++]) {
        if (!ink->lengths[stroke]) continue;
        if (count + 2 > ART_INK_PATH) return false;
        art_point last = art_framed(frame, *raw), from = last;
        int32_t gone = 0, reach;
        const int first = path->firsts[path->n_strokes++] = (uint8_t)count;
        put(path, count++, last);
        for (uint16_t i = 1; i < ink->lengths[stroke]; i++) {
            art_point to = art_framed(frame, raw[i]);
            for (; (reach = art_point_distance(last, to)) >= step; gone = 0) {
                if (count + 2 > ART_INK_PATH) return false;
                from = last = art_between(from, to, step - gone, reach - gone);
                put(path, count++, last);
            }
            from = to, gone = reach;
        }
        /* The stroke's end takes the place of a point less than half a step before it. */
        if (gone >= step / 2) count++;
        if (count - 1 > first) put(path, count - 1, from);
    }
    path->firsts[path->n_strokes] = (uint8_t)count;
    return true;
}

static void smooth(int16_t *values, int first, int last) {
    int32_t before = values[first];
    for (int i = first + 1; i < last; i++) {
        int32_t value = values[i];
        values[i] = (int16_t)((before + 2 * value + values[i + 1]) / 4);
        before = value;
    }
}

/* From a variance in sixteenths to a factor in 1024ths. */
static int32_t scale_for(int32_t variance, int32_t other) {
    int32_t deviation = art_whole_root(variance + (other - variance) * ASPECT_KEPT / 100, 11);
    return (int32_t)DEVIATION * 256 / ART_MAX(deviation, LEAST_DEVIATION);
}

/* Centres the path, takes out part of its slant, and evens out part of its aspect ratio. */
static int32_t normalize(art_path *path) {
    const int count = art_path_count(path);
    art_point centre = {0, 0};
    int32_t xx = 0, yy = 0, xy = 0;
    for (int i = 0; i < count; i++) centre.x += path->x[i], centre.y += path->y[i];
    centre.x /= count, centre.y /= count;
    for (int i = 0; i < count; i++) {
        int32_t x = (path->x[i] - centre.x) / 4, y = (path->y[i] - centre.y) / 4;
        xx += x * x, yy += y * y, xy += x * y;
    }
    xx /= count, yy /= count, xy /= count;

    const int32_t lean = art_clamp(xy * UPRIGHTING / (yy + 1), -UPRIGHTING, UPRIGHTING);
    xx = ART_MAX(xx + (lean * (yy / 16) / 256 - xy / 8) * lean / 16, 0);
    const int32_t across = scale_for(xx, yy), down = scale_for(yy, xx);
    for (int i = 0; i < count; i++) {
        int32_t y = path->y[i] - centre.y, x = path->x[i] - centre.x - y * lean / 256;
        path->x[i] = (int16_t)art_clamp(x * across / 1024, -FARTHEST, FARTHEST);
        path->y[i] = (int16_t)art_clamp(y * down / 1024, -FARTHEST, FARTHEST);
    }
    return art_aspect(art_whole_root(xx, 11), art_whole_root(yy, 11));
}

/* Where along the ink it is wide: the mean of `along`, weighted by the square of `across`. */
static int32_t taper(const int16_t *across, const int16_t *along, int count) {
    int32_t spread = 24 * (int32_t)count, skew = 0; /* thin ink has no taper to speak of */
    for (int i = 0; i < count; i++) {
        int32_t square = (int32_t)across[i] * across[i] / 1024;
        spread += square, skew += square * along[i] / 16;
    }
    return skew / (spread / 16 + 1);
}

/* Evens out part of the difference between a wide top and a narrow foot, and likewise sideways. */
static void square_up(art_path *path) {
    const int count = art_path_count(path);
    const int32_t down = taper(path->x, path->y, count), across = taper(path->y, path->x, count);
    for (int i = 0; i < count; i++) {
        art_point at = art_path_point(path, i);
        int32_t both = at.x * at.y / 512;
        path->x[i] = (int16_t)art_clamp(at.x - both * down / TAPER_SCALE, -FARTHEST, FARTHEST);
        path->y[i] = (int16_t)art_clamp(at.y - both * across / TAPER_SCALE, -FARTHEST, FARTHEST);
    }
}

int32_t art_trace_path(const art_ink *ink, const art_frame *frame, art_path *path) {
    /* Against writing lines a speck is a dot, whatever the pen did inside it. */
    const uint32_t line = art_line_height(ink);
    bool is_dot = line && ART_MAX(frame->width, frame->height) <= (line - 1) / DOTS_TO_A_LINE;
    for (int32_t step = is_dot ? DOT_STEP : FIRST_STEP; !trace_path(ink, frame, step, path);)
        step *= 2;
    for (int stroke = 0; stroke < path->n_strokes; stroke++) {
        smooth(path->x, path->firsts[stroke], path->firsts[stroke + 1] - 1);
        smooth(path->y, path->firsts[stroke], path->firsts[stroke + 1] - 1);
    }
    int32_t aspect = normalize(path);
    square_up(path);
    return aspect;
}

/* Whether a stroke goes up, to the left or clockwise, with the three weighed together. */
static bool runs_backward(const art_path *path, int first, int last) {
    int32_t length = 1, area = 0;
    art_point before = {0, 0};
    for (int i = first + 1; i <= last; i++) {
        art_point at = {path->x[i] - path->x[first], path->y[i] - path->y[first]};
        area += (before.x * at.y - at.x * before.y) / 32;
        length += art_point_distance(before, at);
        before = at;
    }
    return 10 * before.x + 16 * before.y - area / (length / 512 + 1) < 0;
}

void art_order_path(art_path *path) {
    for (int stroke = 0; stroke < path->n_strokes; stroke++) {
        int32_t sum = 0, first = path->firsts[stroke], end = path->firsts[stroke + 1];
        for (int32_t i = first; i < end; i++) sum += 2 * path->x[i] + path->y[i];
        path->places[stroke] = (int16_t)(sum / (end - first));
    }
    for (int count = 0; count < art_path_count(path);) {
        int next = 0;
        for (int stroke = 1; stroke < path->n_strokes; stroke++)
            if (path->places[stroke] < path->places[next]) next = stroke;
        path->places[next] = INT16_MAX;
        const int first = path->firsts[next], last = path->firsts[next + 1] - 1;
        const bool backward = runs_backward(path, first, last);
        for (int i = first; i <= last; i++)
            path->order[count++] = (uint8_t)(backward ? first + last - i : i);
    }
}
