/* ARM's instructions on the bytes and halves of one register: Cortex-M4, M7 and M33, and ARMv6. */
#include "../core/fixed.h"
#include "kernel.h"

#if ART_HAS_DSP
#define INLINE static inline __attribute__((always_inline))
#define APART __attribute__((noinline)) /* so that a loop has all the registers to itself */
#define LANES 4  /* categories summed at once, which share the loads of sample and weights */
#define BATCH 32 /* distances held on the stack; it divides ART_BLOCK */

/* As assembly, since arm_acle.h has these only from GCC 10 on. */
#define INSTRUCTION(name)                                                                          \
    INLINE uint32_t name(uint32_t a, uint32_t b) {                                                 \
        uint32_t result;                                                                           \
        __asm__(#name " %0, %1, %2" : "=r"(result) : "r"(a), "r"(b));                              \
        return result;                                                                             \
    }
INSTRUCTION(uqadd8)
INSTRUCTION(uqsub8)
INSTRUCTION(uqsub16)
INSTRUCTION(smuad)

#define ACCUMULATING(name)                                                                         \
    INLINE uint32_t name(uint32_t a, uint32_t b, uint32_t sum) {                                   \
        __asm__ volatile(#name " %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b));                    \
        return sum;                                                                                \
    }
ACCUMULATING(smlabb)
ACCUMULATING(smlad)
ACCUMULATING(usada8)

typedef uint32_t __attribute__((may_alias)) word;
typedef uint32_t __attribute__((may_alias, aligned(2))) weight_word;

INLINE const word *words_of(art_box box) { return (const void *)box.first; }

/* A row's two weights, one in each half. */
INLINE uint32_t scales_of(uint32_t weights, bool wide) {
    return wide ? weights : weights & 0x00FF00FF;
}

/* Adds one row's gaps, or their weighted squares. Of a feature's two sides at most one has a gap.
 */
INLINE uint32_t add_terms(uint32_t sum, uint32_t box, uint32_t sample, uint32_t weights,
                          bool squared, bool wide) {
    const uint32_t sides = wide ? uqsub16(box, sample) : uqsub8(box, sample);
    if (!squared) return wide ? smlad(sides, 0x00010001, sum) : usada8(sides, 0, sum);
    if (wide) {
        const uint32_t term = smuad(sides, weights) >> 15;
        return sum + term * term;
    }
    /* One term in the lowest 16 bits, the other in the upper word, and no carry from between. */
    const uint64_t terms = (uint64_t)((sides | sides >> 8) & 0x00FF00FF) * weights;
    const uint32_t first = (uint32_t)terms, second = (uint32_t)(terms >> 32);
    return smlabb(first, first, sum) + second * second;
}

/* The same for LANES categories, which it leaves at their next row. One instruction loads all four,
 * but compilers do not choose registers that allow it. */
INLINE void add_row(uint32_t *sums, art_box *boxes, uint32_t sample, uint32_t weights, bool squared,
                    bool wide) {
    register uint32_t a __asm__("r0"), b __asm__("r1"), c __asm__("r2"), d __asm__("r3");
    __asm__("ldm %4, {%0, %1, %2, %3}\n\tadd %4, %4, %5"
            : "=&r"(a), "=&r"(b), "=&r"(c), "=&r"(d), "+r"(boxes->first)
            : "r"((size_t)boxes->stride)
            : "memory");
    const uint32_t row[LANES] = {a, b, c, d};
    sums[0] = add_terms(sums[0], row[0], sample, weights, squared, wide);
    sums[1] = add_terms(sums[1], row[1], sample, weights, squared, wide);
    sums[2] = add_terms(sums[2], row[2], sample, weights, squared, wide);
    sums[3] = add_terms(sums[3], row[3], sample, weights, squared, wide);
}

INLINE void sum_rows(art_box boxes, const word *sample, const word *end, const weight_word *weights,
                     bool squared, bool wide, uint32_t *distances) {
    uint32_t sums[LANES] = {0};
    do {
        add_row(sums, &boxes, *sample++, squared ? scales_of(*weights++, wide) : 0, squared, wide);
    } while (sample < end);
    distances[0] = sums[0], distances[1] = sums[1], distances[2] = sums[2], distances[3] = sums[3];
}

INLINE bool is_choosy(const art_filter *filter) { return filter->count || filter->only; }

#include "sieve.h"

/* The distances of BATCH categories from `first` on, or of those that there are. */
INLINE void sum_batch(const art_model *model, size_t first, const word *sample,
                      const weight_word *weights, bool squared, uint32_t *distances) {
    art_box boxes = art_category(model, (uint16_t)first);
    const word *end = sample + art_rows(&model->config, model->n_features);
    const uint32_t *stop = distances + ART_MIN(model->count - first, BATCH);
    for (; distances < stop; distances += LANES, boxes.first += 4 * LANES) {
        if (art_is_wide(boxes)) {
            sum_rows(boxes, sample, end, weights, squared, true, distances);
        } else {
            sum_rows(boxes, sample, end, weights, squared, false, distances);
        }
    }
}

APART static void sum_squares(const art_model *model, size_t first, const void *sample,
                              const void *weights, uint32_t *distances) {
    sum_batch(model, first, sample, weights, true, distances);
}

APART static void measure_all(const art_model *model, const word *sample,
                              const weight_word *weights, const art_filter *filter,
                              art_shortlist *list) {
    uint32_t distances[BATCH], bound = UINT32_MAX;
    for (size_t first = 0; first < model->count; first += BATCH) {
        sum_squares(model, first, sample, weights, distances);
        for (size_t i = 0, n = ART_MIN(model->count - first, BATCH); i < n; i++) {
            if (distances[i] >= bound) continue;
            if (is_choosy(filter) && !art_passes(*filter, art_labels(model)[first + i])) continue;
            art_offer(list, distances[i], (uint16_t)(first + i));
            if (list->count == list->wanted) bound = list->distance[list->count - 1];
        }
    }
}

void art_nearest_dsp(const art_model *model, art_box sample, art_box weights, art_filter filter,
                     art_shortlist *list) {
    const weight_word *scales = (const void *)weights.first;
    list->count = 0;
    if (ART_WITH_NOMINAL && model->config.n_nominal) {
        art_nearest_plain(model, sample, weights, filter, list);
    } else if (!is_choosy(&filter) && suits_sieve(model)) {
        sift(model, words_of(sample), scales, list);
    } else {
        measure_all(model, words_of(sample), scales, &filter, list);
    }
}

void art_measure_dsp(const art_model *model, art_box sample, uint32_t *distances) {
    for (size_t first = 0; first < model->count; first += BATCH) {
        sum_batch(model, first, words_of(sample), NULL, false, distances + first);
    }
}
#endif
