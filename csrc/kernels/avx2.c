#include "kernel.h"

#if ART_HAS_X86
#include <immintrin.h>

#define NAME(operation) art_##operation##_avx2
#define LANES 8
#define TARGET __attribute__((target("avx2")))
#define INLINE TARGET static inline __attribute__((always_inline))

typedef uint32_t words __attribute__((vector_size(32)));
typedef __m256 reals;

INLINE words add_overlaps(words sum, words box, words sample, bool wide) {
    const __m256i a = (__m256i)box, b = (__m256i)sample;
    __m256i halves = wide ? _mm256_min_epu16(a, b)
                          : _mm256_maddubs_epi16(_mm256_min_epu8(a, b), _mm256_set1_epi8(1));
    return sum + (words)_mm256_madd_epi16(halves, _mm256_set1_epi16(1));
}

INLINE words gaps(words box, words sample, bool wide) {
    const __m256i a = (__m256i)box, b = (__m256i)sample;
    return (words)(wide ? _mm256_subs_epu16(a, b) : _mm256_subs_epu8(a, b));
}

INLINE words add_squares(words sum, words sides, words weights, bool wide) {
    __m256i terms = wide ? _mm256_mulhi_epu16((__m256i)sides, (__m256i)(weights + weights))
                         : _mm256_maddubs_epi16((__m256i)sides, (__m256i)weights);
    return sum + (words)_mm256_madd_epi16(terms, terms);
}

INLINE words add_products(words sum, words small, words bytes) {
    return sum + (words)_mm256_madd_epi16(_mm256_maddubs_epi16((__m256i)small, (__m256i)bytes),
                                          _mm256_set1_epi16(1));
}

INLINE uint32_t lane_sum(words a) {
    a += (words)_mm256_permute2x128_si256((__m256i)a, (__m256i)a, 1);
    a += (words)_mm256_shuffle_epi32((__m256i)a, 0x4E);
    return a[0] + a[1];
}

INLINE words lesser(words a, words b) { return (words)_mm256_min_epu32((__m256i)a, (__m256i)b); }

INLINE words greater(words a, words b) { return (words)_mm256_max_epu32((__m256i)a, (__m256i)b); }

INLINE uint32_t least(words a) {
    a = lesser(a, (words)_mm256_permute2x128_si256((__m256i)a, (__m256i)a, 1));
    a = lesser(a, (words)_mm256_shuffle_epi32((__m256i)a, 0x4E));
    return lesser(a, (words)_mm256_shuffle_epi32((__m256i)a, 0xB1))[0];
}

INLINE uint32_t at_most(words a, words b) {
    return (uint32_t)_mm256_movemask_ps((__m256)(lesser(a, b) == a));
}

INLINE words widen(const uint16_t *labels) {
    return (words)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)labels));
}

INLINE reals reciprocal(reals a) { return _mm256_rcp_ps(a); }

INLINE __m256i sort_in(__m256i held, __m256i before, __m256i entry) {
    const __m256i raised = _mm256_blendv_epi8(entry, before, _mm256_cmpgt_epi64(before, entry));
    return _mm256_blendv_epi8(held, raised, _mm256_cmpgt_epi64(held, entry));
}

#define HAS_INSERT
INLINE void insert(art_entry *sorted, art_entry entry) {
    __m256i *halves = (void *)sorted;
    const __m256i new_one = _mm256_set1_epi64x((long long)entry);
    const __m256i low = _mm256_loadu_si256(halves), high = _mm256_loadu_si256(halves + 1);
    const __m256i turned = _mm256_permute4x64_epi64(low, 0x93);
    _mm256_storeu_si256(halves, sort_in(low, _mm256_blend_epi32(turned, new_one, 3), new_one));
    _mm256_storeu_si256(halves + 1,
                        sort_in(high,
                                _mm256_blend_epi32(_mm256_permute4x64_epi64(high, 0x93), turned, 3),
                                new_one));
}

#include "vector.h"

#include "nearest.h"
#include "sift.h"
#include "sweep.h"
#endif
