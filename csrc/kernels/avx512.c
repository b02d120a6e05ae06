#include "kernel.h"

#if ART_HAS_X86
#include <immintrin.h>

#define NAME(operation) art_##operation##_avx512
#define LANES 16
#define TARGET __attribute__((target("avx512f,avx512dq,avx512bw,avx512vnni")))
#define INLINE TARGET static inline __attribute__((always_inline))

typedef uint32_t words __attribute__((vector_size(64)));
typedef __m512 reals;

INLINE words add_overlaps(words sum, words box, words sample, bool wide) {
    const __m512i a = (__m512i)box, b = (__m512i)sample;
    return (
        words)(wide
                   ? _mm512_dpwssd_epi32((__m512i)sum, _mm512_min_epu16(a, b), _mm512_set1_epi16(1))
                   : _mm512_dpbusd_epi32((__m512i)sum, _mm512_min_epu8(a, b), _mm512_set1_epi8(1)));
}

INLINE words gaps(words box, words sample, bool wide) {
    const __m512i a = (__m512i)box, b = (__m512i)sample;
    return (words)(wide ? _mm512_subs_epu16(a, b) : _mm512_subs_epu8(a, b));
}

INLINE words add_squares(words sum, words sides, words weights, bool wide) {
    __m512i terms = wide ? _mm512_mulhi_epu16((__m512i)sides, (__m512i)(weights + weights))
                         : _mm512_maddubs_epi16((__m512i)sides, (__m512i)weights);
    return (words)_mm512_dpwssd_epi32((__m512i)sum, terms, terms);
}

INLINE words add_products(words sum, words small, words bytes) {
    return (words)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)small, (__m512i)bytes);
}

INLINE uint32_t lane_sum(words a) { return (uint32_t)_mm512_reduce_add_epi32((__m512i)a); }

INLINE words lesser(words a, words b) { return (words)_mm512_min_epu32((__m512i)a, (__m512i)b); }

INLINE words greater(words a, words b) { return (words)_mm512_max_epu32((__m512i)a, (__m512i)b); }

INLINE uint32_t least(words a) { return _mm512_reduce_min_epu32((__m512i)a); }

INLINE uint32_t at_most(words a, words b) {
    return _mm512_cmple_epu32_mask((__m512i)a, (__m512i)b);
}

INLINE words widen(const uint16_t *labels) {
    return (words)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)labels));
}

INLINE reals reciprocal(reals a) { return _mm512_rcp14_ps(a); }

#define HAS_INSERT
INLINE void insert(art_entry *sorted, art_entry entry) {
    const __m512i held = _mm512_loadu_si512(sorted), new_one = _mm512_set1_epi64((long long)entry);
    const __m512i before = _mm512_alignr_epi64(held, _mm512_setzero_si512(), 7);
    _mm512_storeu_si512(sorted, _mm512_min_epu64(held, _mm512_max_epu64(before, new_one)));
}

#include "vector.h"

#include "nearest.h"
#include "sift.h"
#include "sweep.h"
#endif
