/* The grid's usual case, eight doubles at a time. art_scaled defines the answer. */
#include "kernel.h"

#if ART_HAS_X86
#include <immintrin.h>

#include "../core/grid.h"

#define TARGET __attribute__((target("avx512f,avx512dq,avx512bw")))
#define INLINE TARGET static inline __attribute__((always_inline))

#define AHEAD 32 /* rows */

typedef int64_t longs __attribute__((vector_size(64)));

/* Up to eight axes. */
typedef struct {
    __m512d low, shift, scale, start;
    __m512i low_units, inset;
    __mmask8 in_use, straight, constant;
} ruler;

/* The axes' words at `first`, first + 3 and so on: one field of eight axes. */
INLINE __m512i field_of(const __m512i *axes, long long first) {
    __m512i at =
        _mm512_add_epi64(_mm512_setr_epi64(0, 3, 6, 9, 12, 15, 18, 21), _mm512_set1_epi64(first));
    return _mm512_mask_permutexvar_epi64(_mm512_permutex2var_epi64(axes[0], at, axes[1]),
                                         _mm512_test_epi64_mask(at, _mm512_set1_epi64(16)), at,
                                         axes[2]);
}

/* art_units, since scaling by a power of two is exact. NaN, or too large a value, gives -2^63. */
INLINE __m512i units_of(__m512d values, __m512d shifts) {
    return _mm512_cvttpd_epi64(_mm512_scalef_pd(values, shifts));
}

INLINE ruler ruler_of(const art_axis *axes, size_t n) {
    const size_t count = ART_MIN(n, 8);
    const uint32_t words_in_use = (1u << 3 * count) - 1;
    __m512i raw[3];
    for (size_t i = 0; i < 3; i++) {
        raw[i] = _mm512_maskz_loadu_epi64((__mmask8)(words_in_use >> 8 * i),
                                          (const int64_t *)axes + 8 * i);
    }
    /* The third word of an axis holds, from the low end: scale, exponent, bend, flags. */
    const longs ends = (longs)field_of(raw, 0), rest = (longs)field_of(raw, 2), flags = rest >> 56;
    const __m512d low = (__m512d)((longs)_mm512_abs_epi64((__m512i)ends) | (ends & INT64_MIN));
    const __m512d shift =
        -_mm512_cvtepi64_pd(_mm512_srai_epi64(_mm512_slli_epi64((__m512i)rest, 16), 48));
    const longs scale = rest & UINT32_MAX, constant = scale == 0;
    const longs margin = ((flags & ART_AXIS_GIVEN) == 0) & ART_MARGIN;
    const longs start = (margin & ~constant) | (constant & (ART_TOP / 2));
    const longs kind = flags & (ART_AXIS_SEEN | ART_AXIS_WATCHED | ART_AXIS_WORDS);
    const longs straight = (kind == ART_AXIS_SEEN) & ((rest >> 48 & 0xFF) == 0);
    return (ruler){low,
                   shift,
                   _mm512_cvtepi64_pd((__m512i)scale) * 0x1p-32,
                   _mm512_cvtepi64_pd((__m512i)start) + 0.5,
                   units_of(low, shift),
                   (__m512i)(((flags & ART_AXIS_FOLDED) != 0) & ART_FOLD),
                   (__mmask8)((1u << count) - 1),
                   _mm512_movepi64_mask((__m512i)straight),
                   _mm512_movepi64_mask((__m512i)constant)};
}

/* Writes the cells of the values that lie within a settled range, and returns a bit for each. */
INLINE unsigned place(ruler axes, const void *doubles, uint8_t *cells, bool wide) {
    const __m512d value = _mm512_maskz_loadu_pd(axes.in_use, doubles);
    const __m512i units = _mm512_sub_epi64(units_of(value, axes.shift), axes.low_units);
    const __m512d scaled = _mm512_fmadd_pd(_mm512_cvtepi64_pd(units), axes.scale, axes.start);
    longs position =
        (longs)_mm512_cvt_roundpd_epi64(scaled, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
    const __mmask8 moved = _mm512_mask_cmp_pd_mask(axes.constant, value, axes.low, _CMP_NEQ_UQ);
    const __mmask8 usual = _mm512_mask_cmple_epu64_mask(_kandn_mask8(moved, axes.straight),
                                                        (__m512i)(position - (longs)axes.inset),
                                                        (__m512i)(ART_TOP - 2 * (longs)axes.inset));
    if (wide) {
        _mm512_mask_cvtepi64_storeu_epi32(cells, usual,
                                          (__m512i)(position | (ART_TOP - position) << 16));
    } else {
        position = ((position << 8) - position + ART_TOP / 2) >> 15;
        _mm512_mask_cvtepi64_storeu_epi16(cells, usual,
                                          (__m512i)(position | (255 - position) << 8));
    }
    return usual;
}

TARGET size_t art_place_avx512(const art_axis *axes, const void *doubles, size_t n, art_box cells) {
    for (size_t done = 0; done < n; done += 8) {
        const unsigned usual =
            place(ruler_of(axes + done, n - done), (const uint8_t *)doubles + 8 * done,
                  cells.first + done * (cells.wide ? 4 : 2), cells.wide);
        if (usual != 0xFF) return done + (size_t)__builtin_ctz(~usual);
    }
    return n;
}

TARGET uint32_t art_place_rows_avx512(const art_model *model, const double *rows, size_t n,
                                      void *boxes) {
    const size_t width = model->config.n_inputs,
                 bytes = 4u * art_rows(&model->config, model->n_features);
    const bool wide = art_wide(&model->config);
    uint32_t unusual = 0;
    for (size_t done = 0; done < width; done += 8) {
        const ruler axes = ruler_of(art_axes(model) + done, width - done);
        uint8_t *cells = (uint8_t *)boxes + done * (wide ? 4 : 2);
        for (size_t i = 0; i < n; i++, cells += bytes) {
            /* The CPU does not foresee this order: ask for the same place in the next rows. */
            __builtin_prefetch((const void *)((uintptr_t)rows + 8 * ((i + AHEAD) * width + done)),
                               0, 2);
            unusual |= (uint32_t)(place(axes, rows + i * width + done, cells, wide) != axes.in_use)
                       << i;
        }
    }
    return ~unusual;
}
#endif
