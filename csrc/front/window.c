#include "../window.h"

#include "twice.h"
#include "window_detail.h"

#define HEADER_BYTES 16
#define BANDS 6 /* octaves below half the sample rate; the lowest reaches down to 0 */
#define RHYTHM_ROWS 128
#define RHYTHM_DIVISOR 8 /* so that as many products add up within 31 bits */
#define RHYTHM_STEP 8    /* products are summed this many at a time, which suits vector units */
#define RATIO_BITS 14
#define MISSING_BITS (UINT64_C(0x7FF8) << 48)

/* Amplitudes are given as square roots. Those spread faint and strong signals as logarithms would,
 * but are defined for a dead sensor, and a change of units still only scales them. */
enum { MEAN, LEVEL, SPREAD, RISE, FALL, ABOVE, RHYTHM, PITCH, FIRST_BAND };
typedef char features_are_counted[FIRST_BAND + 2 * BANDS == ART_WINDOW_FEATURES ? 1 : -1];

/* The block: header, the ring of rows, the spectrum's block, and room for the rhythm or the scales.
 */
struct art_window {
    uint16_t channels, size, hop;
    uint16_t oldest; /* row of the ring */
    uint16_t due;    /* rows until the next window */
    uint16_t row_bytes;
    uint8_t type;
    art_window_detail detail;
};
ART_FITS(art_window, HEADER_BYTES);

static uint32_t row_at(const art_window *window, uint16_t row) {
    return HEADER_BYTES + (uint32_t)row * window->row_bytes;
}

static int16_t *spectrum_of(const art_window *window) {
    return art_at(window, row_at(window, window->size));
}

static uint32_t spare_at(const art_window *window) {
    return row_at(window, window->size) + art_spectrum_bytes(window->size);
}

static art_window header_for(const art_front *front, art_type type) {
    uint16_t row_bytes = (uint16_t)(front->channels * art_type_bytes(type));
    return (art_window){front->channels, front->size, front->hop,    0,
                        front->size,     row_bytes,   (uint8_t)type, art_window_detail_of(front)};
}

static unsigned channel_features(art_window_detail detail) {
    return (unsigned)ART_WINDOW_FEATURES + detail.points +
           detail.scales * (unsigned)ART_WINDOW_SCALE_FEATURES + detail.slices;
}

size_t art_window_bytes(const art_front *front, art_type type) {
    const art_window header = header_for(front, type);
    if (!front->channels || front->channels > ART_MAX_FEATURES / channel_features(header.detail) ||
        front->options > ART_WINDOW_FINE || front->size < ART_WINDOW_MIN_SIZE ||
        front->size > ART_WINDOW_MAX_SIZE || !front->hop || type > ART_FLOAT64) {
        return 0;
    }
    const size_t for_rhythm = ART_MIN((size_t)front->size, RHYTHM_ROWS) + RHYTHM_STEP;
    const size_t for_scales = art_scales_room(front->size, header.detail.scales);
    uint32_t bytes = spare_at(&header) + 2 * (uint32_t)ART_MAX(for_rhythm, for_scales);
    return (size_t)bytes == bytes ? (size_t)bytes : 0;
}

art_status art_window_init(art_window **out, void *block, size_t length, const art_front *front,
                           art_type type) {
    size_t needed = art_window_bytes(front, type);
    if (!needed || !block || (uintptr_t)block % 8) return ART_ERR_ARG;
    if (length < needed) return ART_ERR_SPACE;
    art_window *window = *out = block;
    *window = header_for(front, type);
    art_spectrum_init(spectrum_of(window), window->size);
    return ART_OK;
}

void art_window_reset(art_window *window) { window->due = window->size; }

int art_window_push(art_window *window, const void *row) {
    if (art_any_infinite(row, (art_type)window->type, window->channels)) return ART_ERR_VALUE;
    art_copy(art_at(window, row_at(window, window->oldest)), row, window->row_bytes);
    if (++window->oldest == window->size) window->oldest = 0;
    if (--window->due) return 0;
    window->due = window->hop;
    return 1;
}

uint16_t art_window_feature_count(const art_front *front) {
    return (uint16_t)(front->channels * channel_features(art_window_detail_of(front)));
}

/* One channel's values in a window are low + values[i] * 2^unit, with values[i] from 0 to swing. */
typedef struct {
    art_number low;
    int16_t swing;
    int unit;
} scale;

/* A window's rows, which go on from `oldest` and wrap around. */
typedef struct {
    const void *rows;
    uint16_t oldest;
} ring;

/* How a value is counted: in units of 2^exponent above `base`, of which 2^shift make a step. */
typedef struct {
    int64_t base;
    int exponent, shift;
} counting;

static ART_INLINE counting fit_scale(art_number low, art_number high, scale *found) {
    const art_amount swing = art_minus(high, low);
    const int shift = ART_MAX(art_magnitude(swing) - swing.exponent - ART_SWING_BITS + 1, 0);
    *found = (scale){low, (int16_t)(swing.mantissa >> shift), swing.exponent + shift};
    return (counting){art_units(low, swing.exponent), swing.exponent, shift};
}

static bool load_any(art_window *window, const ring *from, uint16_t channel, scale *found) {
    const size_t size = window->size, channels = window->channels;
    const art_type type = (art_type)window->type;
    art_number low = ART_INFINITY, high = -ART_INFINITY;
    size_t missing = 0;
    for (size_t row = 0; row < size; row++) {
        art_number value = art_input(from->rows, type, row * channels + channel);
        if (value == ART_MISSING) {
            missing++;
        } else {
            low = ART_MIN(low, value), high = ART_MAX(high, value);
        }
    }
    if (missing > size - missing) return false;
    const counting by = fit_scale(art_saturated(low), art_saturated(high), found);
    int16_t *values = spectrum_of(window), latest = (int16_t)(found->swing / 2);
    for (size_t i = 0, row = from->oldest; i < size; i++) {
        art_number value = art_input(from->rows, type, row * channels + channel);
        if (value != ART_MISSING) {
            latest =
                (int16_t)((art_units(art_saturated(value), by.exponent) - by.base) >> by.shift);
        }
        values[i] = latest;
        if (++row == size) row = 0;
    }
    return true;
}

static ART_INLINE int64_t with_sign_of(uint64_t bits, uint64_t size) {
    const uint64_t negative = 0 - (bits >> 63);
    return (int64_t)((size ^ negative) - negative);
}

static ART_INLINE void count_doubles(const uint8_t *ART_RESTRICT doubles, size_t stride,
                                     size_t count, counting by, int16_t *ART_RESTRICT values) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = art_double_at(doubles, i * stride);
        const int64_t shift = by.exponent + 1084 - (int64_t)(bits << 1 >> 53);
        const uint64_t size = (bits << 11 | (uint64_t)1 << 63) >> 2 >> ART_MIN(shift, 63);
        values[i] = (int16_t)((uint64_t)(with_sign_of(bits, size) - by.base) >> by.shift);
    }
}

/* The same for doubles of which none is missing or huge, with no branch, so that it vectorises. */
static ART_INLINE bool load_plain(art_window *window, const ring *from, uint16_t channel,
                                  scale *found) {
    const size_t size = window->size, stride = window->channels, newer = from->oldest;
    const uint8_t *doubles = (const uint8_t *)from->rows + 8 * (size_t)channel;
    art_number low = INT64_MAX, high = INT64_MIN;
    for (size_t row = 0; row < size; row++) {
        const uint64_t bits = art_double_at(doubles, row * stride);
        const art_number value = with_sign_of(bits, bits << 1 >> 1);
        low = ART_MIN(low, value), high = ART_MAX(high, value);
    }
    if (low < -ART_MAX_READING || high > ART_MAX_READING) return false;
    const counting by = fit_scale(low, high, found);
    int16_t *values = spectrum_of(window);
    count_doubles(doubles + 8 * newer * stride, stride, size - newer, by, values);
    count_doubles(doubles, stride, newer, by, values + size - newer);
    return true;
}

static art_number root_of(art_amount amount) { return art_number_of(art_root(amount)); }

static art_number fourth_root_of(uint64_t square, int unit) {
    return root_of(art_root((art_amount){(int64_t)square, 2 * unit}));
}

/* part / whole, which must be at most 1; 0 if the whole is 0. */
static art_amount fraction_of(uint64_t part, uint64_t whole) {
    const int excess = ART_MAX(art_magnitude((art_amount){(int64_t)whole, RATIO_BITS - 31}), 0);
    part >>= excess, whole >>= excess;
    uint32_t share = whole ? ((uint32_t)part << RATIO_BITS) / (uint32_t)whole : 0;
    return (art_amount){share, -RATIO_BITS};
}

static art_number ratio(uint64_t part, uint64_t whole) {
    return art_number_of(fraction_of(part, whole));
}

/* Leaves the values less their mean, and returns their variance. */
static uint64_t describe_values(art_window *window, const scale *at, art_number *features) {
    int16_t *values = spectrum_of(window);
    const size_t size = window->size;
    uint32_t sum = 0, above = 0;
    uint64_t squares = 0;
    for (size_t i = 0; i < size; i++) sum += (uint16_t)values[i];
    const int16_t mean = (int16_t)((sum + size / 2u) / size);
    for (size_t i = 0; i < size; i++) {
        int32_t value = values[i] = (int16_t)(values[i] - mean);
        squares += (uint32_t)(value * value);
        above += value > 0;
    }
    const uint64_t variance = squares / size;
    features[MEAN] = art_offset(at->low, mean, at->unit);
    features[LEVEL] = (art_number)art_size_bits(features[MEAN]); /* the same upside down */
    features[SPREAD] = fourth_root_of(variance, at->unit);
    features[RISE] = root_of((art_amount){at->swing - mean, at->unit});
    features[FALL] = root_of((art_amount){mean, at->unit});
    features[ABOVE] = ratio(above, size);
    return variance;
}

/* How well the values repeat: their best correlation with themselves, at lags from an eighth to
 * five eighths of the window. A long window is thinned, so the work is bounded. */
static art_number rhythm_of(art_window *window) {
    const int16_t *values = spectrum_of(window);
    int16_t *thinned = art_at(window, spare_at(window));
    const size_t stride = (window->size - 1u) / RHYTHM_ROWS + 1, n = window->size / stride;
    int32_t energy = 0, best = 0;
    for (size_t i = 0; i < n; i++) {
        thinned[i] = (int16_t)(values[i * stride] / RHYTHM_DIVISOR);
        energy += (int32_t)thinned[i] * thinned[i];
    }
    for (size_t i = 0; i < RHYTHM_STEP; i++) thinned[n + i] = 0;
    for (size_t lag = (n + 7) / 8; lag < 5 * n / 8; lag++) {
        int32_t sum = 0;
        const size_t count = (n - lag + RHYTHM_STEP - 1) / RHYTHM_STEP * RHYTHM_STEP;
        for (size_t i = 0; i < count; i++) sum += (int32_t)thinned[i] * thinned[i + lag];
        best = ART_MAX(best, sum);
    }
    return ratio((uint32_t)best, (uint32_t)energy);
}

static void describe_spectrum(art_window *window, int unit, art_number *features,
                              art_number *slices) {
    const art_spectrum spectrum = art_transform(spectrum_of(window), window->size);
    uint64_t powers[BANDS], total = 0, moment = 0;
    size_t bin = 1;
    for (unsigned band = 0; band < BANDS; band++) {
        uint64_t power = 0;
        for (; bin <= spectrum.top >> (BANDS - 1 - band); bin++) {
            power += art_power(&spectrum, bin);
            moment += (uint64_t)art_power(&spectrum, bin) * bin;
        }
        features[FIRST_BAND + band] = fourth_root_of(power, unit - ART_SPECTRUM_GAIN_BITS);
        total += powers[band] = power;
    }
    for (unsigned band = 0; band < BANDS; band++) {
        features[FIRST_BAND + BANDS + band] = root_of(fraction_of(powers[band], total));
    }
    features[PITCH] = ratio(moment, total * 2 * spectrum.top);
    art_describe_slices(&spectrum, window->detail.slices, total, slices);
}

static void describe_loaded(art_window *window, const scale *at, art_number *features) {
    const art_window_detail detail = window->detail;
    const int16_t *values = spectrum_of(window);
    art_number *fine = art_describe_points(values, window->size, detail.points, at->low, at->unit,
                                           features + ART_WINDOW_FEATURES);
    const uint64_t variance = describe_values(window, at, features);
    features[RHYTHM] = rhythm_of(window);
    int16_t *room = art_at(window, spare_at(window));
    fine = art_describe_scales(values, window->size, detail.scales, variance, room, fine);
    describe_spectrum(window, at->unit, features, fine);
}

static void describe(art_window *window, ring from, uint64_t *features) {
    for (uint16_t channel = 0; channel < window->channels; channel++) {
        art_number *numbers = (art_number *)features;
        scale at = {0, 0, 0};
        const bool is_plain =
            ART_FOR_SPEED && window->type == ART_FLOAT64 && load_plain(window, &from, channel, &at);
        const bool known = is_plain || load_any(window, &from, channel, &at);
        if (known) describe_loaded(window, &at, numbers);
        for (unsigned i = 0, count = channel_features(window->detail); i < count; i++) {
            *features = known ? art_size_bits(numbers[i]) | *features >> 63 << 63 : MISSING_BITS;
            features++;
        }
    }
}
ART_TWICE(describe_quickly, describe, (art_window * window, ring from, uint64_t *features),
          (window, from, features))

void art_window_features(art_window *window, uint64_t *features) {
    describe_quickly(window, (ring){art_at(window, HEADER_BYTES), window->oldest}, features);
}

void art_window_describe(art_window *window, const void *rows, uint64_t *features) {
    describe_quickly(window, (ring){rows, 0}, features);
}
