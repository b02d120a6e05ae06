/* ARM's instructions on the bytes and halves of one register: Cortex-M4, M7 and M33, and ARMv6. */
#include "kernel.h"

#if ART_HAS_DSP
#define INLINE static inline __attribute__((always_inline))
#define LANES 4 /* categories summed at once, which share the loads of sample and weights */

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
INSTRUCTION(smulbb)
INSTRUCTION(smultt)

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
    uint32_t first = smulbb(gaps, weights), second = smultt(gaps, weights);
    return sum + first * first + second * second;
}

/* The distances of LANES categories from `first` on; squared if there are weights. */
INLINE void sum_rows(const art_model *model, uint16_t first, const word *sample,
                     const word *weights, bool squared, bool wide, uint32_t *distances) {
    const art_box boxes = art_category(model, first);
    const word *end = sample + art_rows(&model->config, model->n_features);
    const uint8_t *row = boxes.first;
    uint32_t a = 0, b = 0, c = 0, d = 0;
    do {
        const word *box = (const word *)(const void *)row;
        uint32_t cells = *sample++, scale = squared ? *weights++ : 0;
        if (!wide) scale &= 0x00FF00FF;
        a = squared ? add_squares(a, box[0], cells, scale, wide) : add_gaps(a, box[0], cells, wide);
        b = squared ? add_squares(b, box[1], cells, scale, wide) : add_gaps(b, box[1], cells, wide);
        c = squared ? add_squares(c, box[2], cells, scale, wide) : add_gaps(c, box[2], cells, wide);
        d = squared ? add_squares(d, box[3], cells, scale, wide) : add_gaps(d, box[3], cells, wide);
        row += boxes.stride;
    } while (sample < end);
    distances[0] = a, distances[1] = b, distances[2] = c, distances[3] = d;
}

/* Never inlined, so that the loop has all the registers to itself. */
__attribute__((noinline)) static void sum_squares(const art_model *model, uint16_t first,
                                                  const void *sample, const void *weights,
                                                  uint32_t *distances) {
    if (art_wide(&model->config)) {
        sum_rows(model, first, sample, weights, true, true, distances);
    } else {
        sum_rows(model, first, sample, weights, true, false, distances);
    }
}

void art_nearest_dsp(const art_model *model, art_box sample, art_box weights, art_filter filter,
                     art_shortlist *list) {
    uint32_t distances[LANES], bound = UINT32_MAX;
    list->count = 0;
    for (size_t j = 0, n = model->count; j < n; j++) {
        if (j % LANES == 0) sum_squares(model, (uint16_t)j, sample.first, weights.first, distances);
        if (distances[j % LANES] >= bound || !art_passes(filter, art_labels(model)[j])) continue;
        art_offer(list, distances[j % LANES], (uint16_t)j);
        if (list->count == list->wanted) bound = list->distance[list->count - 1];
    }
}

void art_measure_dsp(const art_model *model, art_box sample, uint32_t *distances) {
    const void *cells = sample.first;
    for (size_t j = 0; j < model->count; j += LANES) {
        if (art_wide(&model->config)) {
            sum_rows(model, (uint16_t)j, cells, NULL, false, true, distances + j);
        } else {
            sum_rows(model, (uint16_t)j, cells, NULL, false, false, distances + j);
        }
    }
}
#endif
