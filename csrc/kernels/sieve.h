/* Part of dsp.c: the nearest of many 8-bit boxes, of which most are never measured.
 *
 * A parabola lies above its tangent, so (weight * gap)^2 >= slope * (gap - slack), where
 * slack = slope / (2 * weight)^2. The plain sum of the gaps from a sample that is widened by the
 * slacks thus gives a floor under a distance, for a third of the instructions. Categories are
 * sorted by their floors, and measured in that order until a floor passes the last of the
 * shortlist. */

/* Rows are taken two at a time. The last of an odd number is followed by other boxes or by their
 * records, which are read and count for nothing. */

/* These three trade stack for speed. */
#define SIEVE_BLOCKS 2 /* that are sorted together, as a batch */
#define SIEVE_ROWS 24
#define FLOORS 32 /* steps that a floor is counted in */

/* Stands for the list's last distance until there is one. */
#define USUAL_BOUND (UINT32_C(1) << 26)

/* Keeps a compiler from following a value in more registers than there are. */
#define IN_A_REGISTER(value) __asm__("" : "+r"(value))

typedef struct {
    /* For each floor, a chain of the batch's members. They are counted from 1. */
    union {
        uint8_t first[FLOORS];
        word words[FLOORS / 4];
    } chains;
    uint8_t next[1 + SIEVE_BLOCKS * ART_BLOCK];
    uint8_t rows, shift; /* the shift is from a sum of gaps to its floor */
    uint16_t strides[SIEVE_BLOCKS];
    uint8_t *blocks[SIEVE_BLOCKS];
    const word *end;
    word row[2 * SIEVE_ROWS]; /* the widened sample while sorting, and then pairs up to `end` */
} sieve;

/* Of a few boxes, too many get on the list. */
INLINE bool suits_sieve(const art_model *model) {
    return !art_wide(&model->config) && model->count > ART_SMALL_MODEL &&
           model->n_features <= 2 * SIEVE_ROWS;
}

INLINE uint32_t slack_of(uint32_t weight, int slope_bits) {
    if (!weight) return 255;
    const uint32_t slack = (UINT32_C(1) << (slope_bits - 2)) / (weight * weight) + 1;
    return (uint32_t)art_clamp((int32_t)slack, 0, 255);
}

/* Returns the log of a floor's step. Any slope gives the same list. This one fits a box at the
 * bound that has a gap in half of its features, as art_set_weights scales them. */
APART static int widen_sample(sieve *by, const word *sample, const weight_word *weights,
                              uint32_t bound) {
    const int root_bits = art_top_bit(bound | 1) / 2, row_bits = art_top_bit(by->rows);
    const int slope_bits = root_bits + 8 - row_bits;
    by->shift = (uint8_t)ART_MAX(root_bits + row_bits - 11, 0); /* the bound is 8 to 32 steps */
    by->row[(by->rows - 1) | 1] = UINT32_MAX; /* no gap in a row that is one too many */
    const word *end = sample + by->rows;
    for (word *widened = by->row; sample < end; weights++) {
        const uint32_t slacks =
            slack_of(*weights & 0xFF, slope_bits) | slack_of(*weights >> 24, slope_bits) << 16;
        *widened++ = uqadd8(*sample++, slacks | slacks << 8);
    }
    return slope_bits + by->shift;
}

/* Left to itself, a compiler fuses two of these and runs out of registers. */
INLINE uint32_t next_word(const word **from) {
    uint32_t value;
    __asm__ volatile("ldr %0, [%1], #4" : "=&r"(value), "+r"(*from) : : "memory");
    return value;
}

INLINE void chain(sieve *by, uint8_t *next, size_t member, uint32_t steps) {
    uint8_t *first = by->chains.first + art_clamp((int32_t)steps, 0, FLOORS - 1);
    *(volatile uint8_t *)next = *first; /* merged, four such stores take longer */
    *first = (uint8_t)member;
}

/* Chains the members after `at`, up to `last` and the end of its lanes. */
APART static void chain_block(sieve *by, size_t at, size_t last) {
    art_box lanes = {by->blocks[at / ART_BLOCK], by->strides[at / ART_BLOCK], false};
    const word *end = by->row + by->rows;
    for (; at < last; at += LANES, lanes.first += 4 * LANES) {
        const word *sample = by->row;
        art_box boxes = lanes;
        uint32_t gaps[LANES] = {0};
        do {
            add_row(gaps, &boxes, next_word(&sample), 0, false, false);
            add_row(gaps, &boxes, next_word(&sample), 0, false, false);
        } while (sample < end);
        const int shift = by->shift;
        IN_A_REGISTER(at);
        uint8_t *next = by->next + at;
        chain(by, next + 1, at + 1, gaps[0] >> shift);
        chain(by, next + 2, at + 2, gaps[1] >> shift);
        chain(by, next + 3, at + 3, gaps[2] >> shift);
        chain(by, next + 4, at + 4, gaps[3] >> shift);
    }
}

/* Puts each row of the sample beside its weights, so that one instruction loads two of each. */
INLINE void pair_with_weights(sieve *by, const word *sample, const weight_word *weights) {
    word *pair = by->row;
    for (const word *end = sample + by->rows; sample < end; pair += 2)
        pair[0] = *sample++, pair[1] = scales_of(*weights++, false);
    by->end = pair;
    if (by->rows % 2) pair[0] = pair[1] = 0;
}

APART static uint32_t weigh_member(const sieve *by, size_t at) {
    const uint8_t *box = by->blocks[at / ART_BLOCK] + 4 * (at % ART_BLOCK);
    const uint32_t stride = by->strides[at / ART_BLOCK];
    const word *pairs = by->row, *end = by->end;
    uint32_t sum = 0;
    do {
        register uint32_t a __asm__("r0"), b __asm__("r1"), c __asm__("r2"), d __asm__("r3");
        __asm__("ldm %4!, {%0, %1, %2, %3}"
                : "=&r"(a), "=&r"(b), "=&r"(c), "=&r"(d), "+r"(pairs)
                :
                : "memory");
        const uint32_t loaded[] = {a, b, c, d};
        sum = add_terms(sum, *(const word *)art_at(box, 0), loaded[0], loaded[1], true, false);
        const word second = *(const word *)art_at(box, stride);
        IN_A_REGISTER(box);
        sum = add_terms(sum, second, loaded[2], loaded[3], true, false);
        box += 2 * stride;
        IN_A_REGISTER(pairs);
    } while (pairs < end);
    return sum;
}

INLINE bool precedes(uint32_t distance, uint16_t category, const art_shortlist *list, size_t at) {
    return distance < list->distance[at] ||
           (distance == list->distance[at] && category < list->category[at]);
}

/* As art_offer, in any order. */
INLINE void offer(art_shortlist *list, uint32_t distance, uint16_t category) {
    size_t at = list->count;
    if (at < list->wanted) {
        list->count++;
    } else if (!precedes(distance, category, list, --at)) {
        return;
    }
    for (; at && precedes(distance, category, list, at - 1); at--) {
        list->distance[at] = list->distance[at - 1];
        list->category[at] = list->category[at - 1];
    }
    list->distance[at] = distance;
    list->category[at] = category;
}

APART static void sift(const art_model *model, const word *sample, const weight_word *weights,
                       art_shortlist *list) {
    sieve by;
    uint32_t bound = UINT32_MAX;
    by.rows = (uint8_t)art_rows(&model->config, model->n_features);
    for (size_t first = 0; first < model->count; first += SIEVE_BLOCKS * ART_BLOCK) {
        const size_t count = ART_MIN(model->count - first, SIEVE_BLOCKS * ART_BLOCK);
        const int step_bits =
            widen_sample(&by, sample, weights, bound < UINT32_MAX ? bound : USUAL_BOUND);
        for (size_t i = 0; i < FLOORS / 4; i++) by.chains.words[i] = 0;
        for (size_t at = 0; at < count; at += ART_BLOCK) {
            const art_box block = art_category(model, (uint16_t)(first + at));
            by.blocks[at / ART_BLOCK] = block.first, by.strides[at / ART_BLOCK] = block.stride;
            chain_block(&by, at, ART_MIN(at + ART_BLOCK, count));
        }
        pair_with_weights(&by, sample, weights);
        for (uint32_t floor = 0; floor < FLOORS && floor <= bound >> step_bits; floor++) {
            for (size_t member = by.chains.first[floor]; member; member = by.next[member]) {
                if (member > count) continue;
                const uint32_t distance = weigh_member(&by, member - 1);
                if (distance > bound) continue;
                offer(list, distance, (uint16_t)(first + member - 1));
                if (list->count == list->wanted) bound = list->distance[list->count - 1];
            }
        }
    }
}
