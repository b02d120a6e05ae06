/* libFuzzer target: the bytes are a header, then the pen's reports. Any ink must give features
 * within the range, the same from doubles as from integers, and leave the segmenter whole. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/fixed.h"
#include "host/batch/ink_row.h"
#include "segmenter.h"

#define ROOM (ART_INK_MAX_POINTS + 2)
#define LONG_ONE_IN 2000 /* inputs are repeated up to the limit of points, which is slow */

typedef struct {
    int32_t top, baseline;
    uint32_t pause;
    uint8_t x_shift, y_shift, pause_only, unused;
} header;

typedef struct {
    int32_t x, y;
    uint16_t wait;
    uint8_t lifts, unused;
} report;

static void require(int holds) {
    if (!holds) abort();
}

static void check(const int32_t *features, const double *row, int n) {
    for (int i = 0; i < n; i++) {
        int is_missing = features[i] == INT32_MIN;
        require(is_missing || (features[i] >= 0 && features[i] <= ART_INK_TOP));
        require(!row || (is_missing ? isnan(row[i]) : row[i] == features[i]));
    }
}

static void describe(const art_ink *ink, size_t n, int fits_a_host) {
    static double xy[2 * ROOM];
    double row[ART_INK_FEATURES];
    int32_t features[ART_INK_FEATURES];
    art_ink_scratch scratch;
    for (size_t i = 0; i < n; i++) xy[2 * i] = ink->points[i].x, xy[2 * i + 1] = ink->points[i].y;
    for (int by_strokes = 0; by_strokes < 2; by_strokes++) {
        int failed = by_strokes ? art_stroke_features(ink, features) < 0
                                : art_ink_features(ink, &scratch, features) != ART_OK;
        require(failed == (n > ART_INK_MAX_POINTS || ink->n_strokes > ART_INK_MAX_STROKES));
        require(failed == (art_ink_row((char *)xy, 16 * n, ink->lengths, ink->n_strokes, ink->top,
                                       ink->baseline, by_strokes, row) != ART_OK));
        if (!failed)
            check(features, fits_a_host ? row : NULL,
                  by_strokes ? ART_STROKES_FEATURES : ART_INK_FEATURES);
    }
}

static void take_characters(art_segmenter *segmenter, uint64_t *waiting) {
    for (uint64_t slots; (slots = art_segmenter_take(segmenter)) != 0; *waiting &= ~slots)
        require((*waiting & slots) == slots);
}

/* The same bytes as doubles, which reach infinities and the smallest numbers. */
static void describe_doubles(const uint8_t *data, size_t size) {
    double lines[2], row[ART_INK_FEATURES];
    const uint16_t length = (uint16_t)(size / 16 - 1);
    memcpy(lines, data, sizeof lines);
    art_ink_row((const char *)data + 16, 16u * length, &length, 1, lines[0], lines[1], size & 1,
                row);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static art_point points[ROOM];
    uint16_t lengths[ART_INK_MAX_STROKES + 2] = {0};
    header head;
    if (size < sizeof head) return 0;
    memcpy(&head, data, sizeof head);
    const int x_shift = head.x_shift % 32, y_shift = head.y_shift % 32;
    const size_t reports = (size - sizeof head) / sizeof(report);
    uint32_t digest = 0;
    for (size_t i = 0; i < size; i++) digest = art_hash(digest + data[i]);
    const size_t rounds = digest % LONG_ONE_IN ? 1 : ROOM;

    art_segmenter segmenter = {.pause = head.pause, .pause_only = head.pause_only & 1};
    uint64_t waiting = 0;
    uint32_t time = (uint32_t)head.top;
    uint16_t stroke = 0;
    size_t n = 0;
    for (; n < rounds * reports && n < ART_INK_MAX_POINTS + (head.pause & 1); n++) {
        report pen;
        memcpy(&pen, data + sizeof head + n % reports * sizeof pen, sizeof pen);
        points[n] = (art_point){pen.x >> x_shift, pen.y >> y_shift};
        if (lengths[stroke] == UINT16_MAX) stroke++;
        lengths[stroke]++;
        waiting |= (uint64_t)1 << segmenter.slot;
        art_segmenter_feed(&segmenter, points[n], 1, time += pen.wait);
        take_characters(&segmenter, &waiting);
        if (pen.lifts < 192) continue;
        art_segmenter_feed(&segmenter, points[n], 0, time);
        take_characters(&segmenter, &waiting);
        if (stroke < ART_INK_MAX_STROKES && n < reports) stroke++;
    }
    art_segmenter_flush(&segmenter);
    take_characters(&segmenter, &waiting);
    require(!waiting);

    const art_ink ink = {points, lengths, stroke + 1, head.top >> y_shift,
                         head.baseline >> y_shift};
    describe(&ink, n, x_shift > 2 && y_shift > 2);
    describe_doubles(data, size);
    return 0;
}
