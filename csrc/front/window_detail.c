/* Octaves are too coarse for a machine's tones, and blind to a signal's shape. Equal bands tell the
 * first. The second shows in how differences are spread about zero, as the signal is smoothed. */
#include "window_detail.h"

#include "twice.h"

#define MOST_SCALES 8
#define SCALE_SPAN 4 /* a scale is less than this part of the window */
#define MOST_SLICES 32
#define FEWEST_SLICES 8 /* fewer say no more than the octaves */
#define SLICE_BINS 16   /* fewer would mostly measure noise */
#define MOST_POINTS 16
#define SHORT_WINDOW 32 /* rows: a longer one has scales enough, and its phase is mostly chance */
#define QUOTIENT_BITS 30
#define COUNT_BITS 16

#define ORDERS 2 /* of differences */
#define SHAPES 8
typedef char a_scale_is_counted[3 * ORDERS + SHAPES == ART_WINDOW_SCALE_FEATURES ? 1 : -1];

art_window_detail art_window_detail_of(const art_front *front) {
    art_window_detail detail = {0, 0, 0};
    const uint16_t size = front->size;
    if (!(front->options & ART_WINDOW_FINE)) return detail;
    if (size <= SHORT_WINDOW) detail.points = (uint8_t)ART_MIN(size, MOST_POINTS);
    while (detail.scales < MOST_SCALES && (unsigned)SCALE_SPAN << detail.scales < size)
        detail.scales++;
    const uint32_t slices = ART_MIN(art_padded(size) / 2 / SLICE_BINS, MOST_SLICES);
    if (slices >= FEWEST_SLICES) detail.slices = (uint8_t)slices;
    return detail;
}

art_number *art_describe_points(const int16_t *values, uint16_t size, uint8_t points,
                                art_number origin, int unit, art_number *features) {
    for (unsigned point = 1, at = 0; point <= points; point++) {
        const unsigned end = point * size / points;
        const int32_t count = (int32_t)(end - at);
        int32_t sum = 0;
        while (at < end) sum += values[at++];
        *features++ = art_offset(origin, sum / count, unit);
    }
    return features;
}

/* The values span 14 bits, so either difference fits 16. */
static ART_INLINE int16_t difference(const int16_t *values, size_t lag, unsigned order) {
    if (order == 1) return (int16_t)(values[lag] - values[0]);
    return (int16_t)(values[0] - 2 * values[lag] + values[2 * lag]);
}

typedef struct {
    uint32_t sizes[ORDERS];               /* the sum of the differences' sizes */
    uint16_t highs[ORDERS], lows[ORDERS]; /* how many lie further from 0 than the mean size */
    uint16_t shapes[SHAPES];
} scale_counts;

static ART_INLINE void count_differences(const int16_t *values, size_t size, size_t lag,
                                         unsigned order, scale_counts *counts) {
    const size_t count = size - order * lag;
    uint32_t sum = 0;
    uint16_t highs = 0, lows = 0;
    for (size_t i = 0; i < count; i++) {
        const int16_t value = difference(values + i, lag, order), opposite = (int16_t)-value;
        sum += (uint16_t)ART_MAX(value, opposite);
    }
    const int16_t above = (int16_t)(sum / (uint32_t)count), below = (int16_t)-above;
    for (size_t i = 0; i < count; i++) {
        const int16_t value = difference(values + i, lag, order);
        highs = (uint16_t)(highs + (value > above)), lows = (uint16_t)(lows + (value < below));
    }
    counts->sizes[order - 1] = sum, counts->highs[order - 1] = highs,
                          counts->lows[order - 1] = lows;
}

/* Four values in a row have a shape of three bits: they rise, bend up, and then bend up. */
static ART_INLINE void count_shapes(const int16_t *values, size_t size, size_t lag,
                                    scale_counts *counts) {
    uint16_t shapes[SHAPES] = {0};
    for (size_t i = 0; i < size - 3 * lag; i++) {
        const int16_t shape = (int16_t)((difference(values + i, lag, 1) > 0 ? 4 : 0) |
                                        (difference(values + i, lag, 2) > 0 ? 2 : 0) |
                                        (difference(values + i + lag, lag, 2) > 0));
        for (int16_t k = 0; k < SHAPES; k++) shapes[k] = (uint16_t)(shapes[k] + (shape == k));
    }
    art_copy(counts->shapes, shapes, sizeof shapes);
}

/* Each of the padded values is the mean of `lag` rows from its own on, and becomes that of twice as
 * many. */
static void count_scale(int16_t *padded, size_t size, size_t margin, size_t lag,
                        scale_counts *counts) {
    const int16_t *values = padded + margin - lag / 2;
    count_differences(values, size, lag, 1, counts);
    count_differences(values, size, lag, 2, counts);
    count_shapes(values, size, lag, counts);
    for (size_t i = 0; i < size + 2 * margin - lag; i++) {
        padded[i] = (int16_t)((int16_t)(padded[i] + padded[i + lag]) >> 1);
    }
}
ART_TWICE(count_scale_quickly, count_scale,
          (int16_t *padded, size_t size, size_t margin, size_t lag, scale_counts *counts),
          (padded, size, margin, lag, counts))

static size_t margin_for(uint8_t scales) { return ((size_t)1 << scales) / 4; }

size_t art_scales_room(uint16_t size, uint8_t scales) {
    return scales ? size + 2 * margin_for(scales) : 0;
}

static art_number count_share(uint16_t part, size_t whole) {
    return art_number_of(
        (art_amount){((uint32_t)part << COUNT_BITS) / (uint32_t)whole, -COUNT_BITS});
}

art_number *art_describe_scales(const int16_t *values, uint16_t size, uint8_t scales,
                                uint64_t variance, int16_t *room, art_number *features) {
    if (!scales) return features;
    const size_t margin = margin_for(scales);
    for (size_t i = 0; i < margin; i++)
        room[i] = values[0], room[margin + size + i] = values[size - 1];
    for (size_t i = 0; i < size; i++) room[margin + i] = values[i];
    const art_amount spread = art_root((art_amount){(int64_t)ART_MAX(variance, 1), 0});
    for (size_t lag = 1; scales--; lag *= 2) {
        scale_counts counts;
        count_scale_quickly(room, size, margin, lag, &counts);
        for (unsigned i = 0; i < ORDERS; i++) {
            const size_t count = size - (i + 1) * lag;
            const int64_t in_spreads =
                ((int64_t)counts.sizes[i] << QUOTIENT_BITS) / ((int32_t)count * spread.mantissa);
            *features++ =
                art_number_of(art_root((art_amount){in_spreads, -QUOTIENT_BITS - spread.exponent}));
            *features++ = count_share(counts.highs[i], count);
            *features++ = count_share(counts.lows[i], count);
        }
        for (unsigned i = 0; i < SHAPES; i++)
            *features++ = count_share(counts.shapes[i], size - 3 * lag);
    }
    return features;
}

art_number *art_describe_slices(const art_spectrum *spectrum, uint8_t slices, uint64_t total,
                                art_number *features) {
    for (size_t slice = 1, bin = 1; slice <= slices; slice++) {
        uint64_t power = 0;
        for (const size_t end = spectrum->top / slices * slice; bin <= end; bin++)
            power += art_power(spectrum, bin);
        const art_amount share = {(int64_t)((power << QUOTIENT_BITS) / ART_MAX(total, 1)),
                                  -QUOTIENT_BITS};
        *features++ = art_number_of(art_root(art_root(share)));
    }
    return features;
}
