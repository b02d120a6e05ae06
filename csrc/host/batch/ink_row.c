#include "ink_row.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../../core/model.h"

#define WHOLE_BITS 30

static double value_at(const char *xy, size_t index) {
    double value;
    memcpy(&value, xy + index * sizeof value, sizeof value);
    return value / 2; /* so that no difference overflows */
}

/* Moves the ink to the origin and scales it by a power of two, which the features ignore. */
static bool make_whole(const char *xy, size_t n, double top, double baseline, art_point *points,
                       art_ink *ink) {
    bool lined = top < baseline, finite = isfinite(top) && isfinite(baseline);
    double low[2] = {INFINITY, lined ? top / 2 : INFINITY};
    double high[2] = {-INFINITY, lined ? baseline / 2 : -INFINITY};
    for (size_t i = 0; i < n; i++)
        for (size_t axis = 0; axis < 2; axis++) {
            double value = value_at(xy, 2 * i + axis);
            finite &= isfinite(value) != 0;
            low[axis] = ART_MIN(low[axis], value), high[axis] = ART_MAX(high[axis], value);
        }
    if (!finite || !n) return finite;

    int exponent;
    frexp(ART_MAX(high[0] - low[0], high[1] - low[1]), &exponent);
    double scale = ldexp(1, ART_MIN(WHOLE_BITS - exponent, 1023));
    for (size_t i = 0; i < n; i++)
        points[i] = (art_point){(int32_t)((value_at(xy, 2 * i) - low[0]) * scale),
                                (int32_t)((value_at(xy, 2 * i + 1) - low[1]) * scale)};
    if (lined) {
        ink->top = (int32_t)((top / 2 - low[1]) * scale);
        ink->baseline = (int32_t)((baseline / 2 - low[1]) * scale);
    }
    return true;
}

static void write_row(const int32_t *features, size_t n, double *row) {
    for (size_t i = 0; i < n; i++) row[i] = features[i] == INT32_MIN ? NAN : (double)features[i];
}

art_status art_ink_row(const char *xy, size_t xy_bytes, const uint16_t *lengths, size_t n_strokes,
                       double top, double baseline, int by_strokes, double *row) {
    size_t n = 0;
    for (size_t stroke = 0; stroke < n_strokes; stroke++) n += lengths[stroke];
    if (n_strokes > ART_INK_MAX_STROKES || n > ART_INK_MAX_POINTS ||
        xy_bytes != 2 * n * sizeof(double))
        return ART_ERR_ARG;
    art_point *points = malloc((n + 1) * sizeof *points);
    if (!points) return ART_ERR_SPACE;

    art_ink ink = {points, lengths, (uint16_t)n_strokes, 0, 0};
    art_ink_scratch scratch;
    int32_t features[ART_MAX(ART_INK_FEATURES, ART_STROKES_FEATURES)];
    bool finite = make_whole(xy, n, top, baseline, points, &ink);
    if (finite && by_strokes) {
        art_stroke_features(&ink, features);
        write_row(features, ART_STROKES_FEATURES, row);
    } else if (finite) {
        art_ink_features(&ink, &scratch, features);
        write_row(features, ART_INK_FEATURES, row);
    }
    free(points);
    return finite ? ART_OK : ART_ERR_VALUE;
}
