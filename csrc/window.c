#include "window.h"

#include "readings.h"

#define HEADER_BYTES 16
#define SWING_BITS 14 /* a channel's swing within a window is scaled to this many */
#define WAVE_BITS 14
#define BANDS 6 /* octaves below half the sample rate; the lowest reaches down to 0 */
#define RHYTHM_ROWS 128
#define RHYTHM_DIVISOR 8 /* so that as many products add up within 31 bits */
#define RATIO_BITS 14
#define MISSING_BITS (UINT64_C(0x7FF8) << 48)

/* Amplitudes are given as square roots. Those spread faint and strong signals as logarithms would,
 * but are defined for a dead sensor, and a change of units still only scales them. */
enum { MEAN, LEVEL, SPREAD, RISE, FALL, ABOVE, RHYTHM, PITCH, FIRST_BAND };
typedef char features_are_counted[FIRST_BAND + 2 * BANDS == ART_WINDOW_FEATURES ? 1 : -1];

/* The block: header, the ring of rows, then three arrays of `padded` values. */
struct art_window {
    uint16_t channels, size, hop;
    uint16_t padded; /* the first power of two that is not below size */
    uint16_t oldest; /* row of the ring */
    uint16_t due;    /* rows until the next window */
    uint16_t row_bytes;
    uint8_t type;
};
ART_FITS(art_window, HEADER_BYTES);

enum { COSINES, REAL, IMAGINARY, ARRAYS };

static uint32_t array_at(const art_window *window, unsigned array) {
    uint32_t ring = (uint32_t)window->size * window->row_bytes;
    return HEADER_BYTES + ring + 2 * (uint32_t)window->padded * array;
}

static int16_t *array_of(const art_window *window, unsigned array) {
    return art_at(window, array_at(window, array));
}

static art_window header_for(const art_front *front, art_type type) {
    uint16_t padded = ART_WINDOW_MIN_SIZE;
    while (padded < front->size) padded = (uint16_t)(2 * padded);
    uint16_t row_bytes = (uint16_t)(front->channels * (type == ART_FLOAT64 ? 8u : 4u));
    return (art_window){front->channels, front->size, front->hop,   padded, 0,
                        front->size,     row_bytes,   (uint8_t)type};
}

size_t art_window_bytes(const art_front *front, art_type type) {
    if (!front->channels || front->channels > ART_MAX_FEATURES / ART_WINDOW_FEATURES ||
        front->size < ART_WINDOW_MIN_SIZE || front->size > ART_WINDOW_MAX_SIZE || !front->hop ||
        type > ART_FLOAT64) {
        return 0;
    }
    art_window header = header_for(front, type);
    uint32_t bytes = array_at(&header, ARRAYS);
    return (size_t)bytes == bytes ? (size_t)bytes : 0;
}

/* sin(x * pi / 2) for x from -1 to 1, both with WAVE_BITS: a polynomial good to one part in 2^12.
 */
static int16_t sine(int32_t x) {
    int32_t square = x * x >> WAVE_BITS;
    int32_t slope = 25733 - (square * (10539 - (square * 1191 >> WAVE_BITS)) >> WAVE_BITS);
    return (int16_t)(x * slope / ((int32_t)1 << WAVE_BITS));
}

art_status art_window_init(art_window **out, void *block, size_t length, const art_front *front,
                           art_type type) {
    size_t needed = art_window_bytes(front, type);
    if (!needed || !block || (uintptr_t)block % 8) return ART_ERR_ARG;
    if (length < needed) return ART_ERR_SPACE;
    art_window *window = *out = block;
    *window = header_for(front, type);
    const int32_t quarter = (int32_t)1 << WAVE_BITS;
    for (uint16_t k = 0; k < window->padded; k++) {
        int32_t angle = 4 * quarter / window->padded * k;
        array_of(window, COSINES)[k] = sine((int32_t)art_distance(angle, 2 * quarter) - quarter);
    }
    return ART_OK;
}

void art_window_reset(art_window *window) { window->due = window->size; }

static void *row_of(const art_window *window, uint16_t row) {
    return art_at(window, HEADER_BYTES + (uint32_t)row * window->row_bytes);
}

int art_window_push(art_window *window, const void *row) {
    if (art_any_infinite(row, (art_type)window->type, window->channels)) return ART_ERR_VALUE;
    art_copy(row_of(window, window->oldest), row, window->row_bytes);
    if (++window->oldest == window->size) window->oldest = 0;
    if (--window->due) return 0;
    window->due = window->hop;
    return 1;
}

uint16_t art_window_feature_count(const art_front *front) {
    return (uint16_t)(front->channels * (unsigned)ART_WINDOW_FEATURES);
}

/* One channel's values in a window are low + REAL[i] * 2^unit, with REAL[i] from 0 to swing. */
typedef struct {
    art_number low;
    int16_t swing;
    int unit;
} scale;

static bool load_channel(art_window *window, uint16_t channel, scale *found) {
    const art_type type = (art_type)window->type;
    const uint16_t size = window->size;
    art_number low = ART_INFINITY, high = -ART_INFINITY;
    uint16_t present = 0;
    for (uint16_t row = 0; row < size; row++) {
        art_number value = art_input(row_of(window, row), type, channel);
        if (value == ART_MISSING) continue;
        low = ART_MIN(low, value), high = ART_MAX(high, value), present++;
    }
    if (present < size - present) return false;
    low = art_saturated(low);
    const art_amount swing = art_minus(art_saturated(high), low);
    const int shift = ART_MAX(art_magnitude(swing) - swing.exponent - SWING_BITS + 1, 0);
    const int64_t base = art_units(low, swing.exponent);
    *found = (scale){low, (int16_t)(swing.mantissa >> shift), swing.exponent + shift};

    int16_t *values = array_of(window, REAL), latest = (int16_t)(found->swing / 2);
    for (uint16_t i = 0, row = window->oldest; i < size; i++) {
        art_number value = art_input(row_of(window, row), type, channel);
        if (value != ART_MISSING) {
            latest = (int16_t)((art_units(art_saturated(value), swing.exponent) - base) >> shift);
        }
        values[i] = latest;
        if (++row == size) row = 0;
    }
    return true;
}

static art_number root_of(art_amount amount) { return art_number_of(art_root(amount)); }

static art_number fourth_root_of(uint64_t square, int unit) {
    return root_of(art_root((art_amount){(int64_t)square, 2 * unit}));
}

/* part / whole, which must be at most 1; 0 if the whole is 0. */
static art_amount share_of(uint64_t part, uint64_t whole) {
    while (whole >> (32 - RATIO_BITS)) part >>= 1, whole >>= 1;
    uint32_t share = whole ? ((uint32_t)part << RATIO_BITS) / (uint32_t)whole : 0;
    return (art_amount){share, -RATIO_BITS};
}

static art_number ratio(uint64_t part, uint64_t whole) {
    return art_number_of(share_of(part, whole));
}

/* Leaves the values less their mean. */
static void describe_values(art_window *window, const scale *at, art_number *features) {
    int16_t *values = array_of(window, REAL);
    const uint16_t size = window->size;
    uint32_t sum = 0, above = 0;
    uint64_t squares = 0;
    for (uint16_t i = 0; i < size; i++) sum += (uint16_t)values[i];
    const int16_t mean = (int16_t)((sum + size / 2u) / size);
    for (uint16_t i = 0; i < size; i++) {
        int32_t value = values[i] = (int16_t)(values[i] - mean);
        squares += (uint32_t)(value * value);
        above += value > 0;
    }
    const uint64_t variance = squares / size;
    features[MEAN] = art_offset(at->low, mean, at->unit);
    features[LEVEL] =
        (art_number)art_size_bits(features[MEAN]); /* the same when worn upside down */
    features[SPREAD] = fourth_root_of(variance, at->unit);
    features[RISE] = root_of((art_amount){at->swing - mean, at->unit});
    features[FALL] = root_of((art_amount){mean, at->unit});
    features[ABOVE] = ratio(above, size);
}

/* How well the values repeat: their best correlation with themselves, at lags from an eighth to
 * five eighths of the window. A long window is thinned, so the work is bounded. */
static art_number rhythm_of(art_window *window) {
    const int16_t *values = array_of(window, REAL);
    int16_t *thinned = array_of(window, IMAGINARY);
    const size_t stride = (window->size - 1u) / RHYTHM_ROWS + 1, n = window->size / stride;
    int32_t energy = 0, best = 0;
    for (size_t i = 0; i < n; i++) {
        thinned[i] = (int16_t)(values[i * stride] / RHYTHM_DIVISOR);
        energy += (int32_t)thinned[i] * thinned[i];
    }
    for (size_t lag = (n + 7) / 8; lag < 5 * n / 8; lag++) {
        int32_t sum = 0;
        for (size_t i = 0; i < n - lag; i++) sum += (int32_t)thinned[i] * thinned[i + lag];
        best = ART_MAX(best, sum);
    }
    return ratio((uint32_t)best, (uint32_t)energy);
}

/* Tapers the values with a Hann window, pads them with zeros, and leaves their Fourier transform,
 * divided by its length, in bit-reversed order. Each stage halves, so nothing overflows. */
static void transform(art_window *window) {
    const int16_t *cosines = array_of(window, COSINES);
    int16_t *real = array_of(window, REAL), *imaginary = array_of(window, IMAGINARY);
    const size_t n = window->padded;
    const int32_t one = (int32_t)1 << WAVE_BITS;
    const uint32_t pace = ((uint32_t)n << 16) / window->size;
    for (size_t i = 0; i < n; i++) {
        int32_t taper = i < window->size ? one - cosines[(uint32_t)i * pace >> 16] : 0;
        real[i] = (int16_t)(taper ? (real[i] * taper + one) >> (WAVE_BITS + 1) : 0);
        imaginary[i] = 0;
    }
    for (size_t half = n / 2, stride = 1; half; half /= 2, stride *= 2) {
        for (size_t k = 0; k < half; k++) {
            const int32_t c = cosines[k * stride], s = cosines[(k * stride + n / 4) & (n - 1)];
            for (size_t a = k, b = k + half; a < n; a += 2 * half, b += 2 * half) {
                int32_t x = real[a] - real[b], y = imaginary[a] - imaginary[b];
                real[a] = (int16_t)((real[a] + real[b]) / 2);
                imaginary[a] = (int16_t)((imaginary[a] + imaginary[b]) / 2);
                real[b] = (int16_t)((x * c - y * s + one) >> (WAVE_BITS + 1));
                imaginary[b] = (int16_t)((x * s + y * c + one) >> (WAVE_BITS + 1));
            }
        }
    }
}

static void describe_spectrum(const art_window *window, int unit, art_number *features) {
    const int16_t *real = array_of(window, REAL), *imaginary = array_of(window, IMAGINARY);
    const size_t top = window->padded / 2u;
    uint64_t powers[BANDS], total = 0, moment = 0;
    size_t bin = 1, place = 0;
    for (unsigned band = 0; band < BANDS; band++) {
        uint64_t power = 0;
        for (; bin <= top >> (BANDS - 1 - band); bin++) {
            size_t bit = top; /* adds one to `place`, from the highest bit down */
            while (!((place ^= bit) & bit)) bit /= 2;
            int32_t x = real[place], y = imaginary[place];
            power += (uint32_t)(x * x + y * y);
            moment += (uint64_t)(uint32_t)(x * x + y * y) * bin;
        }
        features[FIRST_BAND + band] = fourth_root_of(power, unit);
        total += powers[band] = power;
    }
    for (unsigned band = 0; band < BANDS; band++) {
        features[FIRST_BAND + BANDS + band] = root_of(share_of(powers[band], total));
    }
    features[PITCH] = ratio(moment, total * window->padded);
}

void art_window_features(art_window *window, uint64_t *features) {
    for (uint16_t channel = 0; channel < window->channels; channel++) {
        art_number *numbers = (art_number *)features;
        scale at = {0, 0, 0};
        bool known = load_channel(window, channel, &at);
        if (known) {
            describe_values(window, &at, numbers);
            numbers[RHYTHM] = rhythm_of(window);
            transform(window);
            describe_spectrum(window, at.unit, numbers);
        }
        for (unsigned i = 0; i < ART_WINDOW_FEATURES; i++) {
            *features = known ? art_size_bits(numbers[i]) | *features >> 63 << 63 : MISSING_BITS;
            features++;
        }
    }
}
