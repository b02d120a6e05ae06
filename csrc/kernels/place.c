/* The grid's usual case, four doubles at a time with AVX2. art_scaled defines the answer. */
#include "kernel.h"

#if ART_HAS_X86
#include <immintrin.h>

#include "../core/grid.h"

#define TARGET __attribute__((target("avx2")))
#define INLINE TARGET static inline __attribute__((always_inline))

#define AHEAD 32 /* rows */

typedef int64_t longs __attribute__((vector_size(32)));
typedef int32_t ints __attribute__((vector_size(16)));

/* Four axes. A position must lie from `least` to below `most`, which are equal on an unusual axis.
 */
typedef struct {
    __m256d per_unit, low_units, scale, start, least, most;
    longs bend;
} ruler;

/* From the low end: scale, exponent, bend, flags. */
INLINE int64_t last_word(const art_axis *axis) {
    int64_t word;
    __builtin_memcpy(&word, (const char *)axis + offsetof(art_axis, scale), sizeof word);
    return word;
}

/* For numbers from 0 to below 2^52. */
INLINE __m256d as_doubles(longs whole) {
    return (__m256d)(whole | (longs)_mm256_set1_pd(0x1p52)) - 0x1p52;
}

/* art_units, since scaling by a power of two is exact. */
INLINE __m256d units_of(__m256d values, __m256d per_unit) {
    return _mm256_round_pd(values * per_unit, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

INLINE ruler ruler_of(const art_axis *axes) {
    const longs low = {axes[0].low, axes[1].low, axes[2].low, axes[3].low};
    const longs rest = {last_word(axes), last_word(axes + 1), last_word(axes + 2),
                        last_word(axes + 3)};
    const longs negative = low < 0, scale = rest & UINT32_MAX;
    const __m256d start = (__m256d)(((low ^ negative) - negative) | (low & INT64_MIN));
    const __m256d per_unit = (__m256d)_mm256_slli_epi64(
        (__m256i)(1023 - (longs)_mm256_srli_epi64((__m256i)rest, 32)), 52);
    const longs given = (rest & (int64_t)ART_AXIS_GIVEN << 56) != 0,
                folded = (rest & (int64_t)ART_AXIS_FOLDED << 56) != 0;
    const longs usual = ((rest & (int64_t)ART_AXIS_WATCHED << 56) == 0) & (scale != 0);
    const __m256d inset = (__m256d)(folded & (longs)_mm256_set1_pd(ART_FOLD));
    return (ruler){per_unit,
                   units_of(start, per_unit),
                   as_doubles(scale) * 0x1p-32,
                   (__m256d)(~given & (longs)_mm256_set1_pd(ART_MARGIN)) + 0.5,
                   inset,
                   (__m256d)(usual & (longs)(ART_TOP + 1 - inset)),
                   (longs)_mm256_srli_epi64((__m256i)rest, 48) & 0xFF};
}

INLINE __m256d power_of_two(longs exponent) { return (__m256d)((exponent + 1023) << 52); }

/* art_bent, in the lanes that have a bend. */
INLINE __m256d bent(__m256d units, longs bend) {
    const __m256d size =
        _mm256_min_pd((__m256d)((longs)units & INT64_MAX), _mm256_set1_pd(UINT32_MAX));
    const longs bits = ART_SPAN_BITS - bend,
                above = (longs)_mm256_srli_epi64((__m256i)size, 52) - 1023 - bits;
    const longs octaves = above & (above > 0);
    const __m256d folded =
        as_doubles(octaves) * power_of_two(bits) + units_of(size, power_of_two(-octaves));
    const longs curved =
        (longs)units_of(folded, power_of_two(bend - 4)) | ((longs)units & INT64_MIN);
    return _mm256_blendv_pd((__m256d)curved, units, (__m256d)(bend == 0));
}

/* Writes four cells, and returns a bit for each that is right: whose value lies within a settled
 * range. */
INLINE unsigned place(ruler axes, const void *doubles, uint8_t *cells, bool wide) {
    const __m256d units = units_of(_mm256_loadu_pd(doubles), axes.per_unit);
    __m256d offset = units - axes.low_units;
    if (!_mm256_testz_si256((__m256i)axes.bend, (__m256i)axes.bend))
        offset = bent(offset, axes.bend);
    const __m256d scaled = offset * axes.scale + axes.start;
    const longs usual = (scaled >= axes.least) & (scaled < axes.most) &
                        ((__m256d)((longs)units & INT64_MAX) < 0x1p61);
    ints position = (ints)_mm256_cvttpd_epi32((__m256d)((longs)scaled & usual));
    if (wide) {
        _mm_storeu_si128((void *)cells, (__m128i)(position | (ART_TOP - position) << 16));
    } else {
        position = (position * 255 + ART_TOP / 2) >> 15;
        const __m128i sides = (__m128i)(position | (255 - position) << 8);
        _mm_storel_epi64((void *)cells, _mm_packus_epi32(sides, sides));
    }
    return (unsigned)_mm256_movemask_pd((__m256d)usual);
}

TARGET size_t art_place_avx2(const art_axis *axes, const void *doubles, size_t n, art_box cells) {
    size_t done = 0;
    for (; done + 4 <= n; done += 4) {
        const unsigned usual = place(ruler_of(axes + done), (const uint8_t *)doubles + 8 * done,
                                     cells.first + done * (cells.wide ? 4 : 2), cells.wide);
        if (usual != 0xF) return done + (size_t)__builtin_ctz(~usual);
    }
    return done;
}

TARGET uint32_t art_place_rows_avx2(const art_model *model, const double *rows, size_t n,
                                    void *boxes) {
    const size_t width = model->config.n_inputs,
                 bytes = 4u * art_rows(&model->config, model->n_features);
    const bool wide = art_wide(&model->config);
    uint32_t unusual = 0;
    if (width < 4) return 0;
    for (size_t next = 0; next < width; next += 4) {
        const size_t first = ART_MIN(next, width - 4);
        const ruler axes = ruler_of(art_axes(model) + first);
        uint8_t *cells = (uint8_t *)boxes + first * (wide ? 4 : 2);
        for (size_t i = 0; i < n; i++, cells += bytes) {
            /* The CPU does not foresee this order: ask for the same place in the next rows. */
            __builtin_prefetch((const void *)((uintptr_t)rows + 8 * ((i + AHEAD) * width + first)),
                               0, 2);
            unusual |= (uint32_t)(place(axes, rows + i * width + first, cells, wide) != 0xF) << i;
        }
    }
    return ~unusual;
}
#endif
