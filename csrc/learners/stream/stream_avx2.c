/* The default learner's slowest loops over a sample's features, eight features at a time. The plain
 * functions of the same names define the results, and say what they mean. */
#include "stream.h"

#if ART_HAS_X86
#include <immintrin.h>

#define ART_AVX2_CODE __attribute__((target("avx2")))
#define ART_AVX2_INLINE ART_AVX2_CODE static inline __attribute__((always_inline))

typedef uint32_t eight __attribute__((vector_size(32)));
typedef int32_t signed_eight __attribute__((vector_size(32)));

ART_AVX2_INLINE eight lower_of(eight a, eight b) {
    return (eight)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

ART_AVX2_INLINE eight each(uint32_t word) { return (eight){0} + word; }

ART_AVX2_INLINE eight words_from(const void *first) { return (eight)_mm256_loadu_si256(first); }

#define LANE_NUMBERS ((eight){0, 1, 2, 3, 4, 5, 6, 7})

ART_AVX2_INLINE eight words_at(const void *first, eight offsets) {
    return (eight)_mm256_i32gather_epi32(first, (__m256i)offsets, 1);
}

/* art_divide, for values and results below 2^31. A double holds the quotient closely enough to
 * round down rightly. */
ART_AVX2_INLINE eight quotients(eight values, int shift, eight divisors) {
    __m128i halves[2];
    for (int half = 0; half < 2; half++) {
        const __m256i a = (__m256i)values, b = (__m256i)divisors;
        halves[half] = _mm256_cvttpd_epi32(
            _mm256_cvtepi32_pd(half ? _mm256_extracti128_si256(a, 1) : _mm256_castsi256_si128(a)) *
            (double)(1 << shift) /
            _mm256_cvtepi32_pd(half ? _mm256_extracti128_si256(b, 1) : _mm256_castsi256_si128(b)));
    }
    return (eight)_mm256_set_m128i(halves[1], halves[0]);
}

/* art_log2 of values from 2^10 up, from the bits of floats. With the tenth bit from the top
 * cleared, rounding cannot reach the nine above it. */
ART_AVX2_INLINE signed_eight logs_of(eight values) {
    const eight halved = (values & ~(values >> 9)) >> 1;
    const eight bits = (eight)_mm256_cvtepi32_ps((__m256i)halved) >> 15, part = bits & 255;
    const __m256i bulge = _mm256_mullo_epi16((__m256i)part, (__m256i)(256 - part));
    return (signed_eight)(bits - 126 * ART_BIT +
                          (eight)_mm256_mulhi_epu16(bulge, (__m256i)each(89)));
}

/* Eight features of a sample. The last eight may overlap those before them. */
typedef struct {
    size_t first;
    eight cells;
    eight counting; /* all ones for a value that is present, and not among the eight before */
    eight words;    /* and for a feature of words */
} feature_group;

ART_AVX2_INLINE feature_group group_at(const art_model *model, art_box sample, size_t next) {
    const size_t first = ART_MIN(next, model->n_features - 8u);
    const eight sides = words_from(sample.first + 4 * first), cells = sides & 0xFFFF;
    const signed_eight lanes = (signed_eight)LANE_NUMBERS,
                       room = (signed_eight)(cells + (sides >> 16));
    const eight weights = words_from(art_stream_weights(model).first + 4 * first);
    return (feature_group){first, cells,
                           (eight)((lanes >= (int)(next - first)) & (room <= ART_TOP)),
                           (eight)((signed_eight)weights >> 31)};
}

typedef struct {
    eight there, total;
} frequencies;

ART_AVX2_INLINE frequencies frequencies_in(const art_profile *first, size_t bytes, eight bins,
                                           eight upper, bool counted) {
    const eight starts = LANE_NUMBERS * (uint32_t)bytes, lower = ART_COUNT - upper;
    const eight counts = words_at(first->counts, starts + 2 * bins);
    const __m256i shares = (__m256i)(lower | upper << 16);
    /* The multiplier takes signed counts. */
    frequencies found = {(eight)_mm256_madd_epi16((__m256i)(counts ^ 0x80008000), shares) +
                             0x8000 * ART_COUNT,
                         words_at(first, starts) & 0xFFFF};
    if (counted) {
        found.there -= lower_of(found.there, (eight)_mm256_madd_epi16(shares, shares));
        found.total -= lower_of(found.total, each(ART_COUNT));
    }
    return found;
}

ART_AVX2_INLINE signed_eight log_ratios(const art_model *model, feature_group group, uint16_t label,
                                        uint16_t counted) {
    const size_t bytes = art_profile_bytes(&model->config);
    const eight place = group.cells * ((ART_KNOTS - 1) * ART_COUNT) >> ART_UNIT_BITS;
    const eight word = group.cells & (art_bin_count(&model->config) - 1u),
                later = (eight)(word != 0);
    const eight bins = (group.words & (word + later)) | (~group.words & place / ART_COUNT);
    const eight upper = (group.words & later & ART_COUNT) | (~group.words & place % ART_COUNT);
    const frequencies in_all =
        frequencies_in(art_profile_after(model, art_profiles(model, ART_NONE), group.first), bytes,
                       bins, upper, counted != ART_NONE);
    const frequencies in_own =
        frequencies_in(art_profile_after(model, art_profiles(model, label), group.first), bytes,
                       bins, upper, counted == label);
    const eight usual =
        lower_of(quotients(in_all.there + ART_COUNT * ART_COUNT / 2, 11, in_all.total + ART_COUNT) +
                     ART_SLIGHT,
                 each(ART_UNIT));
    return logs_of((in_own.there << 11) + ART_SMOOTHING * ART_COUNT * usual) -
           logs_of((in_own.total + ART_SMOOTHING * ART_COUNT) * usual);
}

ART_AVX2_CODE int32_t art_evidence_avx2(const art_model *model, art_box sample, uint16_t label,
                                        uint16_t counted) {
    signed_eight sums = {0};
    for (size_t next = 0; next < model->n_features; next += 8) {
        const feature_group group = group_at(model, sample, next);
        const signed_eight says =
            (signed_eight)words_at(&art_features(model)[group.first].relevance,
                                   LANE_NUMBERS * (uint32_t)sizeof(art_feature)) >>
            16;
        sums += (says * log_ratios(model, group, label, counted) >> ART_FINE_BITS) &
                (signed_eight)group.counting;
    }
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

ART_AVX2_CODE void art_learn_evidence_avx2(art_model *model, art_box sample, uint16_t label,
                                           uint16_t counted, int rate) {
    unsigned dither = (unsigned)art_lot(model, label);
    art_feature *features = art_features(model);
    for (size_t next = 0; next < model->n_features; next += 8) {
        const feature_group group = group_at(model, sample, next);
        const signed_eight ratios = log_ratios(model, group, label, counted);
        for (size_t i = 0; i < 8; i++) {
            if (!group.counting[i]) continue;
            art_nudge(&features[group.first + i].say,
                      art_step(ratios[i], rate, dither = art_next_dither(dither)), 0, 4 * ART_FINE);
        }
    }
}

ART_AVX2_CODE size_t art_add_spreads_avx2(const art_model *model, art_box sample, art_box box,
                                          const art_profile *profile, uint32_t borrowed,
                                          size_t next, uint32_t *sum) {
    const eight features = LANE_NUMBERS * (uint32_t)sizeof(art_feature),
                profiles = LANE_NUMBERS * (uint32_t)art_profile_bytes(&model->config);
    eight sums = {0}; /* a term has 19 bits, and a lane takes up to 2^11 */
    unsigned folded = 0;
    while (next < model->n_features && !folded) {
        const feature_group group = group_at(model, sample, next);
        const eight ends =
            words_at(box.first + group.first * box.stride, LANE_NUMBERS * box.stride);
        const eight sides = (eight)_mm256_subs_epu16(
            (__m256i)ends, (__m256i)words_from(sample.first + 4 * group.first));
        const eight gaps = (sides | sides >> 16) & 0xFFFF & group.counting,
                    apart = (eight)(gaps != 0);
        const eight deviations =
            words_at(&art_features(model)[group.first].deviation, features) & 0xFFFF;
        const eight own =
            words_at(&art_profile_after(model, profile, group.first)->spread, profiles) & 0xFFFF;
        const eight spreads = (deviations * borrowed >> ART_UNIT_BITS) + 1 + own;
        eight ratios =
            lower_of(quotients(gaps, ART_GAP_BITS, spreads), each(ART_STRANGEST << ART_GAP_BITS));
        ratios = (group.words & apart & 1 << ART_GAP_BITS) | (~group.words & ratios);
        const eight off = ratios - lower_of(ratios, each(ART_NOISE << ART_GAP_BITS));
        const eight at_edge = (eight)(group.cells - ART_FOLD > ART_TOP - 2 * ART_FOLD);
        folded = (unsigned)_mm256_movemask_ps((__m256)(at_edge & apart & ~group.words));
        eight terms = ratios * ratios + (off * off << ART_GAP_BITS);
        next = group.first + 8;
        if (folded) {
            const uint32_t lane = (uint32_t)__builtin_ctz(folded);
            terms &= (eight)(LANE_NUMBERS < lane);
            next = group.first + lane;
        }
        sums += terms;
    }
    uint64_t total = *sum;
    for (size_t i = 0; i < 8; i++) total += sums[i];
    *sum = (uint32_t)ART_MIN(total, UINT32_MAX / 2);
    return next;
}
#endif
