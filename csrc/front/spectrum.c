/* A real Fourier transform in place. The values are a polynomial, which each stage reduces modulo
 * twice as many factors of x^n - 1. Part 0 stays real, and the others are complex, with their
 * conjugates left out. A part needs one twiddle a stage, so that compilers vectorise the loops.
 * Each stage halves, so nothing overflows. */
#include "spectrum.h"

#include "readings.h"
#include "twice.h"

#define SHORT 8

/* Where each array starts in the block, in quarters of the padded length. */
enum { REAL = 0, IMAGINARY = 2, COSINES = 4, SINES = 5, PLACES = 6, TAPER = 8 };

static size_t quarter_of(uint16_t size) {
    size_t quarter = 1;
    while (4 * quarter < size) quarter *= 2;
    return quarter;
}

uint32_t art_padded(uint16_t size) { return 4 * (uint32_t)quarter_of(size); }

uint32_t art_spectrum_bytes(uint16_t size) {
    return 2 * (TAPER * (uint32_t)quarter_of(size) + size);
}

/* A polynomial good to one part in 2^12. */
int32_t art_cosine(int32_t angle) {
    const int32_t x = (int32_t)art_distance(angle, 2 * ART_QUARTER_TURN) - ART_QUARTER_TURN;
    const int32_t square = x * x >> ART_WAVE_BITS;
    const int32_t slope =
        25733 - (square * (10539 - (square * 1191 >> ART_WAVE_BITS)) >> ART_WAVE_BITS);
    return x * slope / ART_QUARTER_TURN;
}

static int16_t limited(int32_t value) { return (int16_t)art_clamp(value, -INT16_MAX, INT16_MAX); }

/* A complex part is taken modulo a power of x less the root of unity at this angle. Its halves
 * have the two square roots of that. */
static int32_t angle_of(size_t part) {
    int32_t angle = 0, turn = 2 * ART_QUARTER_TURN;
    for (; part > 1; part /= 2, turn /= 2) angle += part % 2 ? turn : 0;
    return angle + turn / 2;
}

void art_spectrum_init(int16_t *block, uint16_t size) {
    const size_t quarter = quarter_of(size), top = 2 * quarter;
    int16_t *places = block + PLACES * quarter;
    places[top - 1] = block[COSINES * quarter] = block[SINES * quarter] = 0;
    for (size_t part = 1; part < top; part++) {
        const int32_t angle = angle_of(part);
        const size_t bin = (size_t)((uint32_t)angle * quarter >> ART_WAVE_BITS);
        places[ART_MIN(bin, 2 * top - bin) - 1] = (int16_t)part;
        if (part % 2) continue;
        block[COSINES * quarter + part / 2] = limited(2 * art_cosine(angle));
        block[SINES * quarter + part / 2] =
            limited(2 * art_cosine((int32_t)art_distance(angle, ART_QUARTER_TURN)));
    }
    for (uint16_t i = 0; i < size; i++) {
        block[TAPER * quarter + i] =
            limited(ART_QUARTER_TURN - art_cosine(4 * ART_QUARTER_TURN * i / size));
    }
}

/* Half the product with a factor of 15 fractional bits, rounded down. */
static ART_INLINE int16_t half_times(int16_t value, int16_t factor) {
    return (int16_t)((int32_t)value * factor >> 16);
}

static ART_INLINE void split_real(int16_t *ART_RESTRICT real, int16_t *ART_RESTRICT imaginary,
                                  size_t half) {
    for (size_t i = 0; i < half; i++) {
        const int a = real[i] >> 1, b = real[half + i] >> 1;
        const int c = imaginary[i] >> 1, d = imaginary[half + i] >> 1;
        real[i] = (int16_t)(a + c), imaginary[i] = (int16_t)(b + d);
        real[half + i] = (int16_t)(a - c), imaginary[half + i] = (int16_t)(b - d);
    }
}

static ART_INLINE void split_complex(int16_t *ART_RESTRICT real, int16_t *ART_RESTRICT imaginary,
                                     const int16_t *ART_RESTRICT cosines, size_t quarter,
                                     size_t half, size_t first) {
    for (size_t part = first; part < quarter / half; part++) {
        const int16_t c = cosines[part], s = cosines[quarter + part];
        int16_t *re = real + 2 * half * part, *im = imaginary + 2 * half * part;
        for (size_t i = 0; i < half; i++) {
            const int a = re[i] >> 1, b = im[i] >> 1;
            const int x = half_times(re[half + i], c) - half_times(im[half + i], s);
            const int y = half_times(re[half + i], s) + half_times(im[half + i], c) + 1;
            re[i] = (int16_t)(a + x), im[i] = (int16_t)(b + y);
            re[half + i] = (int16_t)(a - x), im[half + i] = (int16_t)(b - y);
        }
    }
}

/* Short parts are fast only when their length is known, and their number is a power of two. So part
 * 0 is set aside, and its place goes through the same loop as the others. */
static ART_INLINE void split_short(int16_t *real, int16_t *imaginary, const int16_t *cosines,
                                   size_t quarter, size_t half) {
    int16_t re[2 * SHORT], im[2 * SHORT];
    art_copy(re, real, 4 * half), art_copy(im, imaginary, 4 * half);
    split_real(re, im, half);
    split_complex(real, imaginary, cosines, quarter, half, 0);
    art_copy(real, re, 4 * half), art_copy(imaginary, im, 4 * half);
}

static void transform(int16_t *block, uint16_t size) {
    const size_t quarter = quarter_of(size);
    int16_t *real = block + REAL * quarter, *imaginary = block + IMAGINARY * quarter;
    const int16_t *taper = block + TAPER * quarter, *cosines = block + COSINES * quarter;
    for (size_t i = 0; i < size; i++)
        block[i] = (int16_t)((int32_t)block[i] * taper[i] >> ART_WAVE_BITS);
    for (size_t i = size; i < 4 * quarter; i++) block[i] = 0;
    size_t half = quarter;
    for (; half > (ART_FOR_SPEED && quarter >= SHORT ? SHORT : 0); half /= 2) {
        split_real(real, imaginary, half);
        split_complex(real, imaginary, cosines, quarter, half, 1);
    }
    if (ART_FOR_SPEED && half) {
        split_short(real, imaginary, cosines, quarter, 8);
        split_short(real, imaginary, cosines, quarter, 4);
        split_short(real, imaginary, cosines, quarter, 2);
        split_short(real, imaginary, cosines, quarter, 1);
    }
    real[0] = (int16_t)(real[0] - imaginary[0]), imaginary[0] = 0;
}
ART_TWICE(transform_quickly, transform, (int16_t *block, uint16_t size), (block, size))

art_spectrum art_transform(int16_t *block, uint16_t size) {
    const size_t quarter = quarter_of(size);
    transform_quickly(block, size);
    return (art_spectrum){block + REAL * quarter, block + IMAGINARY * quarter,
                          block + PLACES * quarter, 2 * quarter};
}
