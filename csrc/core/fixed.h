/* Arithmetic on probabilities, where ART_CERTAIN is 1. */
#ifndef ART_FIXED_H
#define ART_FIXED_H

#include "model.h"

/* (value << shift) / divisor, for a divisor from 1 to 2^31 and a result that fits. A board gets
 * one short loop in place of the compiler's division routines, which take 2 KB on a Cortex-M0. */
#if ART_FOR_SPEED
static inline uint32_t art_divide(uint32_t value, uint8_t shift, uint32_t divisor) {
    return shift ? (uint32_t)(((uint64_t)value << shift) / divisor) : value / divisor;
}
#else
uint32_t art_divide(uint32_t value, uint8_t shift, uint32_t divisor);
#endif

/* Rates and shares are fractions of this. */
#define ART_UNIT_BITS 15
#define ART_UNIT (INT32_C(1) << ART_UNIT_BITS)

/* The place of the highest bit of a value that is not 0. */
ART_SHARED int art_top_bit(uint32_t value) {
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__ARM_FEATURE_CLZ))
    return 31 ^ __builtin_clz(value);
#else
    int bit = 0;
    for (; value >> 8; value >>= 8) bit += 8;
    for (; value >> 1; value >>= 1) bit++;
    return bit;
#endif
}

/* part / (part + rest); a half when both are zero. */
uint16_t art_share(uint32_t part, uint32_t rest);

/* The probability whose odds are the square of this one's. */
uint16_t art_sharpen(uint16_t probability);

static inline uint16_t art_times(uint16_t a, uint16_t b) {
    return (uint16_t)(((uint32_t)a * b + a) >> 16);
}

/* The chance of being right next time, after `hits` right answers in `tries`. */
static inline uint16_t art_track_record(uint16_t hits, uint16_t tries) {
    return art_share(4 * (uint32_t)hits + 1, 4 * (uint32_t)(tries - hits) + 1);
}

/* Counts one more try. Both counts are halved when they run out of room. */
static inline void art_tally(uint16_t *hits, uint16_t *tries, bool hit) {
    if (*tries == UINT16_MAX) *tries /= 2, *hits /= 2;
    ++*tries;
    *hits = (uint16_t)(*hits + hit);
}

/* A well-mixed word, for choices that must look random and be the same on every run. */
ART_SHARED uint32_t art_hash(uint32_t word) {
    word = (word ^ word >> 16) * UINT32_C(0x85EBCA6B);
    word = (word ^ word >> 13) * UINT32_C(0xC2B2AE35);
    return word ^ word >> 16;
}

/* What a lot is drawn for. The last two take as many numbers as they need. */
enum {
    ART_LOT_DITHER,
    ART_LOT_SURVEY,
    ART_LOT_OUTSIDE,
    ART_LOT_WATCH,
    ART_LOT_REHEARSAL,

    ART_LOT_DRAWS,
    ART_LOT_MERGES = 16384
};

/* The nth number below ART_UNIT that is drawn for this sample. Choices go by lot and not by count,
 * lest classes that come in turn be always skipped. */
ART_SHARED uint32_t art_lot(const art_model *model, unsigned n) {
    return art_hash((uint32_t)model->samples + n * UINT32_C(0x9E3779B9)) >> (32 - ART_UNIT_BITS);
}

#endif
