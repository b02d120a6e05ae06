/* For loops that the compiler spreads over vector lanes. Each is written once, with no branch and
 * nothing carried from one turn to the next but a sum, and gives the same bits however it runs. */
#ifndef ART_LANES_H
#define ART_LANES_H

#include "boxes.h"
#include "logarithm.h"

/* A function with such a loop. x86-64 has AVX2 only by asking, which glibc does at load time. */
#if ART_HAS_X86 && ART_FOR_SPEED && defined(__GLIBC__) && !defined(__clang__)
#define ART_VECTORISED __attribute__((target_clones("avx2", "default"), flatten))
#else
#define ART_VECTORISED
#endif

/* Goes before the loop: what one turn writes, no other reads. */
#if ART_ON_HOST && !defined(__clang__)
#define ART_IN_LANES _Pragma("GCC ivdep")
#else
#define ART_IN_LANES
#endif

/* Skips a turn, or in lanes declares a `mask` of zeros for it, and of ones for the others. */
#if ART_ON_HOST
#define ART_PASS_OVER(condition, mask) const int mask = -!(condition)
#else
#define ART_PASS_OVER(condition, mask)                                                             \
    if (condition) continue;                                                                       \
    const int mask = -1
#endif

/* Turns of a loop whose results are kept on the stack, for a loop after it. */
#define ART_STRIP (ART_ON_HOST ? 64 : 1)

/* A function that is compiled anew at each call, for what the caller knows. */
#ifdef __GNUC__
#define ART_TEMPLATE inline __attribute__((always_inline))
#else
#define ART_TEMPLATE inline
#endif

/* Calls a template, whose first copy knows that its cells have 16 bits and the sample is packed. */
#define ART_FOR_CELLS(model, sample, call)                                                         \
    (ART_ON_HOST && art_wide(&(model)->config) && (sample).wide && (sample).stride == 4 ? (call)   \
                                                                                        : (call))

/* Two neighbouring words, the first in the low half. */
static inline uint32_t art_pair_at(const uint16_t *words, unsigned at) {
#if ART_IN_WORDS
    return *(const art_word *)(words + (int)at);
#else
    return words[at] | (uint32_t)words[at + 1] << 16;
#endif
}

static inline void art_add_pair(uint16_t *words, unsigned at, uint32_t more) {
    const uint32_t sum = art_pair_at(words, at) + more;
#if ART_IN_WORDS
    *(art_word *)(words + (int)at) = sum;
#else
    words[at] = (uint16_t)sum, words[at + 1] = (uint16_t)(sum >> 16);
#endif
}

/* Vector units neither divide integers nor count their bits, so a host goes through floats. */
#if ART_ON_HOST && !defined(__arm__) && !defined(__FAST_MATH__)
/* For a value below 2^23, whose quotient no rounding can take to the next whole number. */
static inline uint32_t art_lane_ratio(uint32_t value, uint32_t divisor) {
    return (uint32_t)(int32_t)((float)(int32_t)value / (float)(int32_t)divisor);
}

/* art_divide, for arguments and a result below 2^31, and a shift of up to 20. */
static inline uint32_t art_lane_divide(uint32_t value, uint8_t shift, uint32_t divisor) {
    return (uint32_t)(int32_t)((double)(int32_t)value * (1 << shift) / (int32_t)divisor);
}

/* art_log2. With the tenth bit from the top cleared, rounding cannot reach the nine above it. */
static inline int art_lane_log2(uint32_t value) {
    const union {
        float real;
        uint32_t bits;
    } cast = {(float)(ART_MAX(value, 1) & ~(value >> 9))};
    return (int)(cast.bits >> 15) - 127 * ART_BIT + art_bulge(cast.bits >> 15 & 255);
}
#else
#define art_lane_ratio(value, divisor) art_divide(value, 0, divisor)
#define art_lane_divide art_divide
#define art_lane_log2 art_log2
#endif

#endif
