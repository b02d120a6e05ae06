/* Turns samples into frames: the levels of mel bands over 32 ms, once every 16 ms. */
#ifndef ART_MEL_H
#define ART_MEL_H

#include "readings.h"

#define ART_MEL_BANDS 20
#define ART_MEL_HOP_MS 16
#define ART_MEL_HEADER_BYTES 144

/* A level is a logarithm of power, in these steps for each doubling. */
#define ART_OCTAVE_LEVEL 64
#define ART_DECIBELS(n) ((n) * ART_OCTAVE_LEVEL / 3)
#define ART_SILENT (-20000) /* below the level of any float */

typedef struct {
    int16_t levels[ART_MEL_BANDS];
} art_bands;

/* The block: header, this hop's samples after the one before them, the last hop's steps from
 * sample to sample, and the spectrum's block. */
typedef struct {
    uint16_t edges[ART_MEL_BANDS + 2]; /* bins: a band peaks at one, between its neighbours */
    uint16_t ramps[ART_MEL_BANDS + 1]; /* the slope of the filters after each edge */
    int16_t tilts[ART_MEL_BANDS + 1];  /* the logarithm of each edge */
    uint16_t hop, filled;              /* samples */
    int16_t step_unit;                 /* the exponent of the last hop's steps */
    int16_t flicker;                   /* the level of a signal that moves by its smallest step */
    bool has_begun;
} art_mel;
ART_FITS(art_mel, ART_MEL_HEADER_BYTES);

uint32_t art_mel_bytes(uint32_t rate);
void art_mel_init(art_mel *mel, uint32_t rate);
void art_mel_reset(art_mel *mel);

/* Takes samples until the hop is filled or one is infinite, and returns how many. */
size_t art_mel_fill(art_mel *mel, const void *samples, art_type type, size_t count);

/* Ends the hop. Samples that it lacks repeat the last. */
void art_mel_frame(art_mel *mel, art_bands *frame);

#endif
