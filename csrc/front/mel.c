/* Each hop has its own exponent, so a signal's units do not matter. The spectrum is that of the
 * steps between samples, which have no offset and suit the transform's 16 bits. */
#include "mel.h"

#include "../core/logarithm.h"
#include "../sound.h"
#include "spectrum.h"
#include "twice.h"

#define LOWEST_HZ 90
#define MEL_KNEE_HZ 700 /* the mel scale is the logarithm of the frequency plus this */
#define TOP_PERCENT 47  /* of the rate: recorders filter out what is nearer to half of it */
#define FRAME_DEPTH ART_DECIBELS(51)          /* below a frame's peak there is only rounding */
#define FLICKER_LEVEL (-8 * ART_OCTAVE_LEVEL) /* of a band, when samples flicker by 1 */
#define NO_UNIT (-200)
#define FLOAT_BIAS 127
#define TOP_EXPONENT 255
#define FRACTION_BITS 23
#define FIXED_BITS 29 /* of a hop's largest sample, above its leading one */
#define RAMP_BITS 8

static uint16_t hop_at(uint32_t rate) { return (uint16_t)(rate * ART_MEL_HOP_MS / 1000); }

static uint32_t *samples_of(const art_mel *mel) { return art_at(mel, ART_MEL_HEADER_BYTES); }

static int16_t *steps_of(const art_mel *mel) { return (int16_t *)(samples_of(mel) + mel->hop + 1); }

static int16_t *transform_of(const art_mel *mel) { return steps_of(mel) + mel->hop; }

/* The top bit is found by halving, which vectorises as counting leading zeros does not. */
static ART_INLINE int32_t level_of(uint32_t power, int unit) {
    power |= !power;
    for (int step = 0; step < 5; step++) {
        const int by = power >> (32 - (16 >> step)) ? 0 : 16 >> step;
        power <<= by, unit -= by;
    }
    return art_log2(power | UINT32_C(1) << 31) / (ART_BIT / ART_OCTAVE_LEVEL) +
           (int32_t)unit * ART_OCTAVE_LEVEL;
}

uint32_t art_mel_bytes(uint32_t rate) {
    const uint16_t hop = hop_at(rate);
    return ART_MEL_HEADER_BYTES + 4 + 6 * (uint32_t)hop + art_spectrum_bytes((uint16_t)(2 * hop));
}

void art_mel_init(art_mel *mel, uint32_t rate) {
    mel->hop = hop_at(rate);
    const uint16_t size = (uint16_t)(2 * mel->hop);
    art_spectrum_init(transform_of(mel), size);
    const uint32_t top = ART_MIN(rate, ART_SOUND_FULL_RATE) * TOP_PERCENT / 100;
    const int32_t low = art_log2(MEL_KNEE_HZ + LOWEST_HZ), high = art_log2(MEL_KNEE_HZ + top);
    for (uint32_t i = 0, bin = 0; i < ART_MEL_BANDS + 2; i++) {
        const uint32_t hz = art_exp2(low + (high - low) * (int32_t)i / (ART_MEL_BANDS + 1));
        const uint32_t nearest = ((hz - MEL_KNEE_HZ) * art_padded(size) + rate / 2) / rate;
        bin = ART_MAX(nearest, bin + 1);
        mel->edges[i] = (uint16_t)bin;
    }
    for (unsigned i = 0; i <= ART_MEL_BANDS; i++) {
        mel->ramps[i] = (uint16_t)((1 << RAMP_BITS) / (mel->edges[i + 1] - mel->edges[i]));
        mel->tilts[i] = (int16_t)level_of(mel->edges[i], 0);
    }
    art_mel_reset(mel);
}

void art_mel_reset(art_mel *mel) {
    for (size_t i = 0; i < mel->hop; i++) steps_of(mel)[i] = 0;
    mel->filled = 0, mel->step_unit = NO_UNIT, mel->flicker = -ART_SILENT;
    mel->has_begun = false;
    samples_of(mel)[0] = 0;
}

/* A double's bits as those of a float, cut short and not rounded. */
static ART_INLINE uint32_t packed(uint64_t bits) {
    const uint32_t sign = (uint32_t)(bits >> 32) >> 31 << 31;
    const int32_t exponent = (int32_t)((uint32_t)(bits >> 32) << 1 >> 21) - (1023 - FLOAT_BIAS);
    const uint32_t fraction = (uint32_t)(bits >> (52 - FRACTION_BITS)) << 9 >> 9;
    return sign | (uint32_t)ART_MIN(ART_MAX(exponent, 0), TOP_EXPONENT) << FRACTION_BITS | fraction;
}

/* With no branch, so that it vectorises. If a value may not be finite, `*count` becomes 0. */
static void pack_doubles(uint32_t *ART_RESTRICT to, const uint8_t *ART_RESTRICT doubles,
                         size_t *count) {
    uint32_t top = 0;
    for (size_t i = 0, n = *count; i < n; i++) {
        to[i] = packed(art_double_at(doubles, i));
        top = ART_MAX(top, to[i] << 1);
    }
    if (top >> (FRACTION_BITS + 1) == TOP_EXPONENT) *count = 0;
}
ART_TWICE(pack_quickly, pack_doubles, (uint32_t *to, const uint8_t *doubles, size_t *count),
          (to, doubles, count))

size_t art_mel_fill(art_mel *mel, const void *samples, art_type type, size_t count) {
    uint32_t *to = samples_of(mel) + mel->filled;
    count = ART_MIN(count, (size_t)(mel->hop - mel->filled));
    size_t taken = ART_FOR_SPEED && type == ART_FLOAT64 ? count : 0;
    if (taken) pack_quickly(to + 1, samples, &taken);
    for (; taken < count; taken++) {
        const art_number value = art_input(samples, type, taken);
        if (art_infinite(value)) break;
        to[taken + 1] = value == ART_MISSING ? to[taken] : packed(art_double_bits(value));
    }
    if (taken && !mel->has_begun) to[0] = to[1], mel->has_begun = true;
    mel->filled = (uint16_t)(mel->filled + taken);
    return taken;
}

static ART_INLINE int32_t exponent_of(uint32_t bits) {
    return (int32_t)(bits << 1 >> (FRACTION_BITS + 1));
}

/* Turns `count` floats into integers, and returns the exponent of their unit. */
static int make_fixed(uint32_t *values, size_t count) {
    int32_t top = 0;
    for (size_t i = 0; i < count; i++) top = ART_MAX(top, exponent_of(values[i]));
    top = ART_MAX(top, FIXED_BITS + 1); /* so that zero stays zero */
    for (size_t i = 0; i < count; i++) {
        const uint32_t mantissa = (values[i] << 8 | UINT32_C(1) << 31) >> (31 - FIXED_BITS);
        const uint32_t size = mantissa >> ART_MIN(top - exponent_of(values[i]), 31);
        const uint32_t negative = 0 - (values[i] >> 31);
        values[i] = (size ^ negative) - negative;
    }
    return (int)top - FLOAT_BIAS - FIXED_BITS;
}

/* Replaces the last hop's steps with this one's. */
static void take_steps(art_mel *mel) {
    const size_t hop = mel->hop;
    uint32_t *samples = samples_of(mel);
    for (size_t i = mel->filled; i < hop; i++) samples[i + 1] = samples[i];
    const uint32_t last = samples[hop];
    const int unit = make_fixed(samples, hop + 1);
    const int32_t *values = (const int32_t *)samples;
    uint32_t sizes = 0;
    for (size_t i = 0; i < hop; i++) sizes |= art_distance(values[i + 1], values[i]);
    const int shift = ART_MAX(art_log2(sizes) / ART_BIT - (ART_SWING_BITS - 2), 0);
    int16_t *steps = steps_of(mel);
    for (size_t i = 0; i < hop; i++) steps[i] = (int16_t)((values[i + 1] - values[i]) >> shift);
    mel->step_unit = (int16_t)(sizes ? unit + shift : NO_UNIT);
    if (sizes) { /* every step is a multiple of their lowest bit */
        const int32_t flicker = 2 * level_of(sizes & (0 - sizes), unit) + FLICKER_LEVEL;
        mel->flicker = (int16_t)ART_MIN(mel->flicker, flicker);
    }
    samples[0] = last, mel->filled = 0;
}

static void copy_shifted(int16_t *ART_RESTRICT to, const int16_t *ART_RESTRICT from, size_t n,
                         int shift) {
    shift = ART_MIN(shift, 15);
    for (size_t i = 0; i < n; i++) to[i] = (int16_t)(from[i] >> shift);
}

/* The filters are triangles. Each level is divided by its frequency, which undoes half of the tilt
 * that taking steps gave. The whole power fits 32 bits, as the transform halves at each stage. */
static void measure_bands(const art_mel *mel, const art_spectrum *spectrum, int unit,
                          art_bands *frame) {
    uint64_t rising = 0;
    uint32_t powers[ART_MEL_BANDS];
    for (unsigned edge = 0; edge <= ART_MEL_BANDS; edge++) {
        const uint16_t first = mel->edges[edge], end = mel->edges[edge + 1];
        uint64_t sum = 0, sum_of_sums = 0;
        for (size_t bin = first; bin < end; bin++) sum_of_sums += sum += art_power(spectrum, bin);
        const uint64_t falling = sum_of_sums * mel->ramps[edge];
        if (edge) powers[edge - 1] = (uint32_t)((rising + falling) >> RAMP_BITS);
        rising = (sum << RAMP_BITS) - falling;
    }
    int32_t peak = ART_SILENT;
    for (unsigned band = 0; band < ART_MEL_BANDS; band++) {
        const int32_t level = level_of(powers[band], 2 * unit) - mel->tilts[band + 1];
        frame->levels[band] = (int16_t)level;
        peak = ART_MAX(peak, level);
    }
    for (unsigned band = 0; band < ART_MEL_BANDS; band++) {
        frame->levels[band] = (int16_t)ART_MAX(frame->levels[band], peak - FRAME_DEPTH);
    }
}

static void make_frame(art_mel *mel, art_bands *frame) {
    int16_t *values = transform_of(mel);
    const int older = mel->step_unit;
    copy_shifted(values + mel->hop, steps_of(mel), mel->hop, 0);
    take_steps(mel);
    const int unit = ART_MAX(older, mel->step_unit);
    if (unit == NO_UNIT) {
        for (unsigned band = 0; band < ART_MEL_BANDS; band++) frame->levels[band] = ART_SILENT;
        return;
    }
    copy_shifted(values, values + mel->hop, mel->hop, unit - older);
    copy_shifted(values + mel->hop, steps_of(mel), mel->hop, unit - mel->step_unit);
    const art_spectrum spectrum = art_transform(values, (uint16_t)(2 * mel->hop));
    measure_bands(mel, &spectrum, unit, frame);
}
ART_TWICE(make_frame_quickly, make_frame, (art_mel * mel, art_bands *frame), (mel, frame))

void art_mel_frame(art_mel *mel, art_bands *frame) { make_frame_quickly(mel, frame); }
