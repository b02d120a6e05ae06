/* A real Fourier transform in place. The values are a polynomial, which each stage reduces modulo
 * twice as many factors of x^n - 1. Part 0 stays real, and the others are complex, with their
 * conjugates left out. A part needs one twiddle a stage, so that compilers vectorise the loops.
 * Each stage halves, so nothing overflows. */
#include "spectrum.h"

#include "readings.h"

#define WAVE_BITS 14
#define QUARTER_TURN ((int32_t)1 << WAVE_BITS)

/* Where each array starts in the block, in quarters of the padded length. */
enum { REAL = 0, IMAGINARY = 2, COSINES = 4, SINES = 5, PLACES = 6, TAPER = 8 };

static size_t quarter_of(uint16_t size) {
    size_t quarter = 1;
    while (4 * quarter < size) quarter *= 2;
    return quarter;
}

uint32_t art_spectrum_bytes(uint16_t size) {
    return 2 * (TAPER * (uint32_t)quarter_of(size) + size);
}

/* The cosine, with WAVE_BITS, of up to a whole turn: a polynomial good to one part in 2^12. */
static int32_t cosine(int32_t angle) {
    const int32_t x = (int32_t)art_distance(angle, 2 * QUARTER_TURN) - QUARTER_TURN;
    const int32_t square = x * x >> WAVE_BITS;
    const int32_t slope = 25733 - (square * (10539 - (square * 1191 >> WAVE_BITS)) >> WAVE_BITS);
    return x * slope / QUARTER_TURN;
}

static int16_t limited(int32_t value) { return (int16_t)art_clamp(value, -INT16_MAX, INT16_MAX); }

/* A complex part is taken modulo a power of x less the root of unity at this angle. Its halves
 * have the two square roots of that. */
static int32_t angle_of(size_t part) {
    int32_t angle = 0, turn = 2 * QUARTER_TURN;
    for (; part > 1; part /= 2, turn /= 2) angle += part % 2 ? turn : 0;
    return angle + turn / 2;
}

void art_spectrum_init(int16_t *block, uint16_t size) {
    const size_t quarter = quarter_of(size), top = 2 * quarter;
    int16_t *places = block + PLACES * quarter;
    places[top - 1] = 0;
    for (size_t part = 1; part < top; part++) {
        const int32_t angle = angle_of(part);
        const size_t bin = (size_t)((uint32_t)angle * quarter >> WAVE_BITS);
        places[ART_MIN(bin, 2 * top - bin) - 1] = (int16_t)part;
        if (part % 2) continue;
        block[COSINES * quarter + part / 2] = limited(2 * cosine(angle));
        block[SINES * quarter + part / 2] =
            limited(2 * cosine((int32_t)art_distance(angle, QUARTER_TURN)));
    }
    for (uint16_t i = 0; i < size; i++) {
        block[TAPER * quarter + i] = limited(QUARTER_TURN - cosine(4 * QUARTER_TURN * i / size));
    }
}

/* Half the product with a factor of 15 fractional bits, rounded down. */
static ART_INLINE int16_t half_times(int16_t value, int16_t factor) {
    return (int16_t)((int32_t)value * factor >> 16);
}

static ART_INLINE void split(int16_t *restrict real, int16_t *restrict imaginary,
                             const int16_t *restrict cosines, size_t quarter, size_t half) {
    for (size_t i = 0; i < half; i++) {
        const int a = real[i] >> 1, b = real[half + i] >> 1;
        const int c = imaginary[i] >> 1, d = imaginary[half + i] >> 1;
        real[i] = (int16_t)(a + c), imaginary[i] = (int16_t)(b + d);
        real[half + i] = (int16_t)(a - c), imaginary[half + i] = (int16_t)(b - d);
    }
    for (size_t part = 1; part < quarter / half; part++) {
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

art_spectrum art_transform(int16_t *block, uint16_t size) {
    const size_t quarter = quarter_of(size);
    int16_t *real = block + REAL * quarter, *imaginary = block + IMAGINARY * quarter;
    const int16_t *taper = block + TAPER * quarter, *cosines = block + COSINES * quarter;
    for (size_t i = 0; i < size; i++)
        block[i] = (int16_t)((int32_t)block[i] * taper[i] >> WAVE_BITS);
    for (size_t i = size; i < 4 * quarter; i++) block[i] = 0;
    size_t half = quarter;
    for (; half > (ART_FOR_SPEED && quarter >= 8 ? 8 : 0); half /= 2)
        split(real, imaginary, cosines, quarter, half);
    if (ART_FOR_SPEED && half) { /* short loops are fast only when their length is known */
        split(real, imaginary, cosines, quarter, 8);
        split(real, imaginary, cosines, quarter, 4);
        split(real, imaginary, cosines, quarter, 2);
        split(real, imaginary, cosines, quarter, 1);
    }
    real[0] = (int16_t)(real[0] - imaginary[0]), imaginary[0] = 0;
    return (art_spectrum){real, imaginary, block + PLACES * quarter, 2 * quarter};
}
