/* The power spectrum of a run of small integers, under a Hann taper. */
#ifndef ART_SPECTRUM_H
#define ART_SPECTRUM_H

#include "../core/model.h"

#define ART_SWING_BITS 14        /* the values and zero lie within a span of this many */
#define ART_SPECTRUM_GAIN_BITS 2 /* over the Fourier transform divided by its length */
#define ART_WAVE_BITS 14
#define ART_QUARTER_TURN ((int32_t)1 << ART_WAVE_BITS)

/* The cosine, with ART_WAVE_BITS, of up to a whole turn. */
int32_t art_cosine(int32_t angle);

/* The length of the transform of this many values. */
uint32_t art_padded(uint16_t size);

/* Bins run from 1 to `top`, which is half the sample rate. */
typedef struct {
    const int16_t *real, *imaginary, *places;
    size_t top;
} art_spectrum;

/* A block starts with room for `size` values, which is at least 4, and has tables after that. */
uint32_t art_spectrum_bytes(uint16_t size);
void art_spectrum_init(int16_t *block, uint16_t size);

/* Replaces the values with their spectrum. They are padded with zeros to a power of two. */
art_spectrum art_transform(int16_t *block, uint16_t size);

static inline uint32_t art_power(const art_spectrum *spectrum, size_t bin) {
    const int16_t place = spectrum->places[bin - 1];
    const int32_t x = spectrum->real[place], y = spectrum->imaginary[place];
    return (uint32_t)(x * x + y * y);
}

#endif
