#include "kernel.h"

#if ART_HAS_X86
#include <immintrin.h>

#include "../grid.h"

#define NAME(operation) art_##operation##_avx512
#define LANES 16
#define TARGET __attribute__((target("avx512f,avx512dq,avx512bw,avx512vnni")))
#define INLINE TARGET static inline __attribute__((always_inline))

typedef uint32_t words __attribute__((vector_size(64)));
typedef __m512 reals;

INLINE __m512i gaps(words box, words sample, bool wide) {
    return wide ? _mm512_subs_epu16((__m512i)box, (__m512i)sample)
                : _mm512_subs_epu8((__m512i)box, (__m512i)sample);
}

INLINE words add_gaps(words sum, words box, words sample, bool wide) {
    __m512i gap = gaps(box, sample, wide);
    return (words)(wide ? _mm512_dpwssd_epi32((__m512i)sum, gap, _mm512_set1_epi16(1))
                        : _mm512_dpbusd_epi32((__m512i)sum, gap, _mm512_set1_epi8(1)));
}

INLINE words add_squares(words sum, words box, words sample, words weights, bool wide) {
    __m512i gap = gaps(box, sample, wide);
    __m512i terms = wide ? _mm512_mulhi_epu16(gap, (__m512i)(weights + weights))
                         : _mm512_maddubs_epi16(gap, (__m512i)weights);
    return (words)_mm512_dpwssd_epi32((__m512i)sum, terms, terms);
}

INLINE words lesser(words a, words b) { return (words)_mm512_min_epu32((__m512i)a, (__m512i)b); }

INLINE uint32_t least(words a) { return _mm512_reduce_min_epu32((__m512i)a); }

INLINE uint32_t at_most(words a, words b) {
    return _mm512_cmple_epu32_mask((__m512i)a, (__m512i)b);
}

INLINE words widen(const uint16_t *labels) {
    return (words)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)labels));
}

INLINE reals reciprocal(reals a) { return _mm512_rcp14_ps(a); }

#include "vector.h"

/* The axes' words at `first`, first + 3 and so on: one field of eight axes. */
INLINE __m512i field_of(const __m512i *axes, long long first) {
    __m512i at =
        _mm512_add_epi64(_mm512_setr_epi64(0, 3, 6, 9, 12, 15, 18, 21), _mm512_set1_epi64(first));
    return _mm512_mask_permutexvar_epi64(_mm512_permutex2var_epi64(axes[0], at, axes[1]),
                                         _mm512_test_epi64_mask(at, _mm512_set1_epi64(16)), at,
                                         axes[2]);
}

/* art_units, since scaling by a power of two is exact. NaN, or too large a value, gives -2^63. */
INLINE __m512i units_of(__m512d values, __m512d exponents) {
    return _mm512_cvttpd_epi64(_mm512_scalef_pd(values, -exponents));
}

TARGET size_t art_place_avx512(const art_axis *axes, const void *doubles, size_t n, art_box cells) {
    typedef int64_t longs __attribute__((vector_size(64)));
    for (size_t done = 0; done < n; done += 8) {
        const size_t count = ART_MIN(n - done, 8);
        const uint32_t words_in_use = (1u << 3 * count) - 1;
        __m512i raw[3];
        for (size_t i = 0; i < 3; i++) {
            raw[i] = _mm512_maskz_loadu_epi64((__mmask8)(words_in_use >> 8 * i),
                                              (const int64_t *)(axes + done) + 8 * i);
        }
        /* The third word of an axis holds, from the low end: scale, exponent, wild, flags. */
        const longs ends = (longs)field_of(raw, 0), rest = (longs)field_of(raw, 2),
                    flags = rest >> 56;
        const __m512d low = (__m512d)((longs)_mm512_abs_epi64((__m512i)ends) | (ends & INT64_MIN));
        const __m512d scale = _mm512_cvtepi64_pd((__m512i)(rest & UINT32_MAX));
        const __m512d exponent =
            _mm512_cvtepi64_pd(_mm512_srai_epi64(_mm512_slli_epi64((__m512i)rest, 16), 48));
        const __m512d value = _mm512_maskz_loadu_pd((__mmask8)((1u << count) - 1),
                                                    (const uint8_t *)doubles + 8 * done);
        const __m512d units = _mm512_cvtepi64_pd(
            _mm512_sub_epi64(units_of(value, exponent), units_of(low, exponent)));
        /* Raised for a moment, so that every position in range is positive and rounds down. */
        const __m512d scaled = units * scale * 0x1p-32 + (0.5 + ART_MARGIN + 1);
        longs position = (longs)_mm512_cvttpd_epi64(_mm512_min_pd(
                             _mm512_max_pd(scaled, _mm512_setzero_pd()), _mm512_set1_pd(1e6))) -
                         (ART_MARGIN + 1);
        position += ((flags & ART_AXIS_GIVEN) == 0) & ART_MARGIN;
        const longs constant = (longs)(scale == 0), sure = (flags & ART_AXIS_SURE) == ART_AXIS_SURE;
        position = (position & ~constant) | (constant & (ART_TOP / 2));
        const longs within =
            (position >= 0) & (position <= ART_TOP) & (~constant | (longs)(value == low));
        const unsigned usual = _mm512_movepi64_mask((__m512i)(sure & within));
        const __mmask8 leading = (__mmask8)(usual & ~(usual + 1));
        if (cells.wide) {
            _mm512_mask_cvtepi64_storeu_epi32(cells.first + 4 * done, leading,
                                              (__m512i)(position | (ART_TOP - position) << 16));
        } else {
            position = ((longs)_mm512_mul_epu32((__m512i)position, _mm512_set1_epi64(255)) +
                        ART_TOP / 2) >>
                       15;
            _mm512_mask_cvtepi64_storeu_epi16(cells.first + 2 * done, leading,
                                              (__m512i)(position | (255 - position) << 8));
        }
        if (usual != 0xFF) return done + (size_t)__builtin_ctz(~usual);
    }
    return n;
}
#endif
