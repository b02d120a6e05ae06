/* Uses only instructions that 32-bit and 64-bit ARM share. */
#include "kernel.h"

#if ART_HAS_NEON
#if ART_ASKS_FOR_NEON
#pragma GCC target("arch=armv7-a", "fpu=neon")
#endif
#include <arm_neon.h>

#define NAME(operation) art_##operation##_neon
#define LANES 4
#define TARGET
#define INLINE static inline __attribute__((always_inline))

typedef uint32_t words __attribute__((vector_size(16)));
typedef float reals __attribute__((vector_size(16)));

INLINE words gaps(words box, words sample, bool wide) {
    if (wide) return (words)vqsubq_u16((uint16x8_t)box, (uint16x8_t)sample);
    return (words)vqsubq_u8((uint8x16_t)box, (uint8x16_t)sample);
}

INLINE words add_overlaps(words sum, words box, words sample, bool wide) {
    const uint16x8_t halves = wide ? vminq_u16((uint16x8_t)box, (uint16x8_t)sample)
                                   : vpaddlq_u8(vminq_u8((uint8x16_t)box, (uint8x16_t)sample));
    return (words)vpadalq_u16((uint32x4_t)sum, halves);
}

INLINE words add_squares(words sum, words sides, words weights, bool wide) {
    /* At 16 bits every other lane is zero. */
    uint16x8_t gap = wide ? (uint16x8_t)sides : vpaddlq_u8((uint8x16_t)sides);
    if (wide) {
        words term =
            (words)vpaddlq_u16((uint16x8_t)vqdmulhq_s16((int16x8_t)gap, (int16x8_t)weights));
        return sum + term * term;
    }
    words terms = (words)vmulq_u16(gap, (uint16x8_t)(weights & 0x00FF00FF));
    words first = terms & 0xFFFF, second = terms >> 16;
    return sum + first * first + second * second;
}

INLINE words add_products(words sum, words small, words bytes) {
    const int8x16_t a = (int8x16_t)small, b = (int8x16_t)bytes;
    const int16x8_t low = vmull_s8(vget_low_s8(a), vget_low_s8(b)),
                    high = vmull_s8(vget_high_s8(a), vget_high_s8(b));
    const int16x8_t pairs = vcombine_s16(vpadd_s16(vget_low_s16(low), vget_high_s16(low)),
                                         vpadd_s16(vget_low_s16(high), vget_high_s16(high)));
    return (words)vpadalq_s16((int32x4_t)sum, pairs);
}

INLINE uint32_t lane_sum(words a) { return a[0] + a[1] + a[2] + a[3]; }

INLINE words lesser(words a, words b) { return (words)vminq_u32((uint32x4_t)a, (uint32x4_t)b); }

INLINE words greater(words a, words b) { return (words)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b); }

INLINE uint32_t least(words a) {
    uint32x2_t two = vmin_u32(vget_low_u32((uint32x4_t)a), vget_high_u32((uint32x4_t)a));
    return vget_lane_u32(vpmin_u32(two, two), 0);
}

INLINE uint32_t at_most(words a, words b) {
    uint32x4_t bits = (uint32x4_t)((words)(a <= b) & (words){1, 2, 4, 8});
    uint32x2_t two = vorr_u32(vget_low_u32(bits), vget_high_u32(bits));
    return vget_lane_u32(vpadd_u32(two, two), 0);
}

INLINE words widen(const uint16_t *labels) { return (words)vmovl_u16(vld1_u16(labels)); }

INLINE reals reciprocal(reals a) {
    float32x4_t rough = vrecpeq_f32((float32x4_t)a); /* 8 bits; one Newton step doubles them */
    return (reals)vmulq_f32(rough, vrecpsq_f32((float32x4_t)a, rough));
}

#include "vector.h"

#include "nearest.h"
#include "sift.h"
#include "sweep.h"
#endif
