/* ARM's instructions on the bytes and halves of one register: Cortex-M4, M7 and M33, and ARMv6. */
#include "kernel.h"

#if ART_HAS_DSP
#define INLINE static inline __attribute__((always_inline))
#define LANES 4  /* categories summed at once, which share the loads of sample and weights */
#define BATCH 32 /* distances held on the stack; it divides ART_BLOCK */

/* As assembly, since arm_acle.h has these only from GCC 10 on. */
#define INSTRUCTION(name)                                                                          \
    INLINE uint32_t name(uint32_t a, uint32_t b) {                                                 \
        uint32_t result;                                                                           \
        __asm__(#name " %0, %1, %2" : "=r"(result) : "r"(a), "r"(b));                              \
        return result;                                                                             \
    }
INSTRUCTION(uqsub8)
INSTRUCTION(uqsub16)
INSTRUCTION(usad8)
INSTRUCTION(smuad)

#define ACCUMULATING(name)                                                                         \
    INLINE uint32_t name(uint32_t a, uint32_t b, uint32_t sum) {                                   \
        __asm__(#name " %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b));                             \
        return sum;                                                                                \
    }
ACCUMULATING(smlabb)
ACCUMULATING(smlad)

typedef uint32_t __attribute__((may_alias)) word;

INLINE uint32_t add_gaps(uint32_t sum, uint32_t box, uint32_t sample, bool wide) {
    return sum + (wide ? smuad(uqsub16(box, sample), 0x00010001) : usad8(uqsub8(box, sample), 0));
}

/* Of a feature's two sides at most one has a gap. */
INLINE uint32_t add_squares(uint32_t sum, uint32_t box, uint32_t sample, uint32_t weights,
                            bool wide) {
    if (wide) {
        uint32_t term = smuad(uqsub16(box, sample), weights) >> 15;
        return sum + term * term;
    }
    uint32_t sides = uqsub8(box, sample), gaps = (sides | sides >> 8) & 0x00FF00FF;
    /* Both gaps times the second weight; then the first is put right. */
    uint32_t second = weights >> 24, terms = smlabb(gaps, (weights & 0xFF) - second, gaps * second);
    return smlad(terms, terms, sum);
}

/* The distances of LANES categories from `row` on; squared if there are weights. */
INLINE void sum_rows(const uint8_t *row, size_t stride, const word *sample, const word *end,
                     const word *weights, bool squared, bool wide, uint32_t *distances) {
    uint32_t a = 0, b = 0, c = 0, d = 0;
    do {
        const word *box = (const word *)(const void *)row;
        uint32_t cells = *sample++, scale = squared ? *weights++ : 0;
        a = squared ? add_squares(a, box[0], cells, scale, wide) : add_gaps(a, box[0], cells, wide);
        b = squared ? add_squares(b, box[1], cells, scale, wide) : add_gaps(b, box[1], cells, wide);
        c = squared ? add_squares(c, box[2], cells, scale, wide) : add_gaps(c, box[2], cells, wide);
        d = squared ? add_squares(d, box[3], cells, scale, wide) : add_gaps(d, box[3], cells, wide);
        row += stride;
    } while (sample < end);
    distances[0] = a, distances[1] = b, distances[2] = c, distances[3] = d;
}

/* The distances of BATCH categories from `first` on, or of those that there are. */
INLINE void sum_batch(const art_model *model, size_t first, const word *sample, const word *weights,
                      bool squared, uint32_t *distances) {
    const art_box boxes = art_category(model, (uint16_t)first);
    const word *end = sample + art_rows(&model->config, model->n_features);
    const uint32_t *stop = distances + ART_MIN(model->count - first, BATCH);
    for (const uint8_t *row = boxes.first; distances < stop; distances += LANES, row += 4 * LANES) {
        if (art_is_wide(boxes)) {
            sum_rows(row, boxes.stride, sample, end, weights, squared, true, distances);
        } else {
            sum_rows(row, boxes.stride, sample, end, weights, squared, false, distances);
        }
    }
}

/* Never inlined, so that the loop has all the registers to itself. */
__attribute__((noinline)) static void sum_squares(const art_model *model, size_t first,
                                                  const void *sample, const void *weights,
                                                  uint32_t *distances) {
    sum_batch(model, first, sample, weights, true, distances);
}

void art_nearest_dsp(const art_model *model, art_box sample, art_box weights, art_filter filter,
                     art_shortlist *list) {
    uint32_t distances[BATCH], bound = UINT32_MAX;
    if (ART_WITH_NOMINAL && model->config.n_nominal) {
        art_nearest_plain(model, sample, weights, filter, list);
        return;
    }
    list->count = 0;
    for (size_t first = 0; first < model->count; first += BATCH) {
        sum_squares(model, first, sample.first, weights.first, distances);
        for (size_t i = 0, n = ART_MIN(model->count - first, BATCH); i < n; i++) {
            if (distances[i] >= bound) continue;
            if ((filter.count || filter.only) && !art_passes(filter, art_labels(model)[first + i]))
                continue;
            art_offer(list, distances[i], (uint16_t)(first + i));
            if (list->count == list->wanted) bound = list->distance[list->count - 1];
        }
    }
}

void art_measure_dsp(const art_model *model, art_box sample, uint32_t *distances) {
    for (size_t first = 0; first < model->count; first += BATCH) {
        sum_batch(model, first, (const void *)sample.first, NULL, false, distances + first);
    }
}
#endif
