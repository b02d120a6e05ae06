/* The vector kernels, written once. An instruction set's file defines NAME(operation), LANES,
 * INLINE and TARGET, the types `words` and `reals` of LANES 32-bit lanes, and then:
 *
 *   add_overlaps(sum, box, sample, wide)         sum plus the lesser of each lane's cells
 *   gaps(box, sample, wide)                      how far each cell of box exceeds the sample's
 *   add_squares(sum, gaps, weights, wide)        sum plus each lane's squared weighted gaps
 *   add_products(sum, small, bytes)              sum plus each lane's four 7-bit by signed bytes
 *   lesser(a, b), greater(a, b)                  by lane
 *   least(a), lane_sum(a)                        of all lanes
 *   at_most(a, b)                                a bit for each lane where a <= b
 *   widen(labels)                                LANES 16-bit values as words
 *   reciprocal(a)                                1 / a, within 1 part in 2,500
 *
 * It may define HAS_INSERT, and its own `insert`. */

#include "index.h"

#define UNROLL (LANES == 8 ? 8 : 4) /* vectors summed at once: a whole block, except on NEON */
#define CHUNK ART_CHUNK
#define MINIMA (ART_MAX_LANES / LANES)
#define SLACK (1u << 15) /* between the bits of two floats: a ratio of at least 1 + 1/512 */
#define ANY_KEY (UINT32_MAX - 1)
#define STRETCH 32 /* rows, after which boxes that are all too far are given up */
#define UNROLLED _Pragma("GCC unroll 16")
#define ALIGNED __attribute__((aligned(64)))

typedef int32_t signed_words __attribute__((vector_size(4 * LANES)));

INLINE words load(const void *from) {
    words lanes;
    __builtin_memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

INLINE void store(void *to, words lanes) { __builtin_memcpy(to, &lanes, sizeof lanes); }

INLINE words every(uint32_t word) { return (words){0} + word; }

INLINE words every_at(const uint8_t *from) {
    uint32_t word;
    __builtin_memcpy(&word, from, sizeof word);
    return every(word);
}

INLINE reals as_reals(words lanes) { return __builtin_convertvector((signed_words)lanes, reals); }

/* Adds one row of n vectors of boxes to their weighted distances. `marked` weights may stand for
 * words. */
INLINE void add_weighted(words *sums, const words *boxes, size_t n, const uint8_t *sample,
                         const uint8_t *weight, bool wide, bool marked) {
    typedef int8_t bytes __attribute__((vector_size(4 * LANES)));
    const words cells = every_at(sample), weights = every_at(weight);
    const uint16_t first = ((const art_sides *)(const void *)weight)->below;
    if (marked && wide && first & art_words_mark(true)) {
        const uint32_t term = art_weigh(1, first, true);
        UNROLLED for (size_t v = 0; v < n; v++) {
            sums[v] += (words)(gaps(boxes[v], cells, true) != 0) & term * term;
        }
    } else if (marked && !wide) {
        UNROLLED for (size_t v = 0; v < n; v++) {
            words sides = gaps(boxes[v], cells, false);
            sides |= (words)((bytes)sides != 0) & (words)((bytes)weights < 0);
            sums[v] = add_squares(sums[v], sides, weights & 0x7F7F7F7F, false);
        }
    } else {
        UNROLLED for (size_t v = 0; v < n; v++) {
            sums[v] = add_squares(sums[v], gaps(boxes[v], cells, wide), weights, wide);
        }
    }
}

/* All ones in the lanes from `first` on whose category fails the filter. */
INLINE words filtered_out(const uint16_t *labels, art_filter filter) {
    words listed = {0}, own = widen(labels);
    for (uint8_t i = 0; i < filter.count; i++) listed |= (words)(own == filter.labels[i]);
    return filter.only ? ~listed : listed;
}

INLINE words lane_numbers(void) {
    static const uint32_t lane[ART_MAX_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
    return load(lane);
}

/* All ones in the lanes from `used` on. */
INLINE words unused_lanes(size_t used) { return (words)(lane_numbers() >= (uint32_t)used); }

/* The distances of `vectors` vectors of categories that lie side by side in one block. A summed
 * distance is the room around a box less its overlap with the sample's, which is quicker to get.
 * A weighted one above `most` may be left short, but still above it. */
INLINE void sum_rows(const art_model *model, size_t first, const uint8_t *sample,
                     const uint8_t *weights, bool wide, bool marked, size_t vectors, uint32_t most,
                     uint32_t *distances) {
    const art_box boxes = art_category(model, (uint16_t)first);
    const size_t rows = art_rows(&model->config, model->n_features);
    const uint32_t total = (uint32_t)model->n_features * art_full(&model->config);
    words sums[UNROLL] = {{0}};
    const uint8_t *row = boxes.first;
#pragma GCC unroll 2
    for (size_t i = 0; i < rows; i++, row += boxes.stride) {
        words cells[UNROLL];
        UNROLLED for (size_t v = 0; v < vectors; v++) cells[v] = load(row + v * sizeof *cells);
        if (weights) {
            add_weighted(sums, cells, vectors, sample + 4 * i, weights + 4 * i, wide, marked);
        } else {
            UNROLLED for (size_t v = 0; v < vectors; v++) {
                sums[v] = add_overlaps(sums[v], cells[v], every_at(sample + 4 * i), wide);
            }
        }
        if (weights && vectors > 1 && i % STRETCH == STRETCH - 1) {
            words nearest = sums[0];
            UNROLLED for (size_t v = 1; v < vectors; v++) nearest = lesser(nearest, sums[v]);
            if (!at_most(nearest, every(most))) break;
        }
        if (vectors == 1) { /* the sums take turns instead */
            words latest = sums[0];
            sums[0] = sums[1], sums[1] = sums[2], sums[2] = sums[3], sums[3] = latest;
        }
    }
    if (vectors == 1) sums[0] += sums[1] + sums[2] + sums[3];
    UNROLLED for (size_t v = 0; v < vectors; v++) {
        if (!weights) sums[v] = total - load(art_sizes(model) + first + v * LANES) - sums[v];
        store(distances + v * LANES, sums[v]);
    }
}

INLINE void scan(const art_model *model, size_t first, size_t n, const uint8_t *sample,
                 const uint8_t *weights, bool wide, bool marked, uint32_t most,
                 uint32_t *distances) {
    size_t done = 0;
    for (; done + UNROLL * LANES - ART_MAX_LANES < n; done += UNROLL * LANES) {
        sum_rows(model, first + done, sample, weights, wide, marked, UNROLL, most,
                 distances + done);
    }
    for (; done < n; done += ART_MAX_LANES) {
        sum_rows(model, first + done, sample, weights, wide, marked, MINIMA, most,
                 distances + done);
    }
}

TARGET void NAME(measure)(const art_model *model, art_box sample, uint32_t *distances) {
    if (sample.wide) {
        scan(model, 0, model->count, sample.first, NULL, true, false, ANY_KEY, distances);
    } else {
        scan(model, 0, model->count, sample.first, NULL, false, false, ANY_KEY, distances);
    }
}

/* Fills the keys up to a whole block with UINT32_MAX, which no search accepts. */
INLINE void pad(uint32_t *keys, size_t n) {
    size_t at = n - n % LANES;
    if (at == n && n % ART_BLOCK == 0) return;
    store(keys + at, (at < n ? load(keys + at) : every(0)) | unused_lanes(n - at));
    for (at += LANES; at % ART_BLOCK; at += LANES) store(keys + at, every(UINT32_MAX));
}

/* Lists the places whose key is at most `bound`, in rising order. It gathers bits first, since a
 * branch for each find would mispredict. */
INLINE size_t places_within(const uint32_t *keys, size_t n, uint32_t bound, uint16_t *places) {
    uint64_t found[CHUNK / ART_BLOCK + 1];
    uint16_t starts[CHUNK / ART_BLOCK + 1];
    size_t blocks = 0, count = 0;
    for (size_t start = 0; start < n; start += ART_BLOCK) {
        uint64_t bits = 0;
        UNROLLED for (size_t at = 0; at < ART_BLOCK; at += LANES) {
            bits |= (uint64_t)at_most(load(keys + start + at), every(bound)) << at;
        }
        found[blocks] = bits;
        starts[blocks] = (uint16_t)start;
        blocks += bits != 0;
    }
    for (size_t block = 0; block < blocks; block += found[block] == 0) {
        places[count++] = (uint16_t)(starts[block] + __builtin_ctzll(found[block]));
        found[block] &= found[block] - 1;
    }
    return count;
}

/* Floats estimate each category's cost, which falls as its rank rises. Their bits order as they
 * do, and integers then decide among the few that come within SLACK of the lowest. */
typedef struct {
    bool ratio;
    float above, below;
    uint32_t total;
} pricing;

INLINE pricing pricing_of(const art_contest *contest, bool ratio) {
    const float alpha = (float)contest->alpha / (ratio ? (float)contest->unit : (float)ART_ONE);
    /* In the limit, these put every box that holds the sample first, and the smallest on top. */
    if (contest->choice == ART_LIMIT) return (pricing){ratio, 0x1p-60f, 0x1p-14f, contest->total};
    /* With no alpha, size only breaks ties. */
    return (pricing){ratio, contest->alpha ? alpha : 0x1p-42f, alpha, contest->total};
}

INLINE words cost(pricing prices, words distance, words size) {
    if (!prices.ratio) return (words)(as_reals(distance) + as_reals(size) * prices.above);
    const reals room = as_reals(prices.total - size) + prices.below;
    return (words)((as_reals(distance) + prices.above) * reciprocal(room));
}

/* The two lowest keys in each lane. A key has its place in the bits that rounding has spoiled. */
typedef struct {
    words first, second;
} leaders;

INLINE leaders admit(leaders lowest, words key) {
    return (leaders){lesser(lowest.first, key), lesser(lowest.second, greater(lowest.first, key))};
}

INLINE leaders estimate_costs(const art_model *model, const art_contest *contest, size_t first,
                              size_t n, uint32_t limit, art_filter filter, bool ratio,
                              bool filtered, uint32_t *keys) {
    const uint32_t *distances = contest->distances + first, *sizes = contest->sizes + first;
    const uint16_t *labels = art_labels(model) + first;
    const pricing prices = pricing_of(contest, ratio);
    const size_t last = (n - 1) / LANES * LANES;
    words key = every(UINT32_MAX), place = lane_numbers();
    leaders lowest = {key, key};
#pragma GCC unroll 2
    for (size_t at = 0; at <= last; at += LANES, place += LANES) {
        const words distance = load(distances + at), size = load(sizes + at);
        lowest = admit(lowest, key); /* a step behind: the last vector has unused lanes */
        key = (cost(prices, distance, size) & ~(CHUNK - 1u)) | place;
        key |= (words)(distance + size > limit);
        if (filtered) key |= filtered_out(labels + at, filter);
        store(keys + at, key);
    }
    return admit(lowest, key | unused_lanes(n - last));
}

TARGET uint16_t NAME(choose)(const art_model *model, const art_contest *contest, uint32_t limit,
                             art_filter filter) {
    uint32_t keys[CHUNK] ALIGNED;
    uint16_t places[CHUNK], best = ART_NONE;
    for (size_t first = 0; first < model->count; first += CHUNK) {
        const size_t n = ART_MIN(model->count - first, CHUNK);
        const bool ratio = contest->choice != ART_DIFFERENCE;
        const leaders lowest =
            filter.count || filter.only
                ? estimate_costs(model, contest, first, n, limit, filter, ratio, true, keys)
            : ratio ? estimate_costs(model, contest, first, n, limit, filter, true, false, keys)
                    : estimate_costs(model, contest, first, n, limit, filter, false, false, keys);
        const uint32_t top = least(lowest.first);
        if (top == UINT32_MAX) continue;
        const words bound = every(top + SLACK);
        const uint32_t close = at_most(lowest.first, bound);
        if (!((close & (close - 1)) | at_most(lowest.second, bound))) {
            best = art_better(contest, best, (uint16_t)(first + top % CHUNK));
            continue;
        }
        pad(keys, n);
        for (size_t i = 0, count = places_within(keys, n, top + SLACK, places); i < count; i++) {
            best = art_better(contest, best, (uint16_t)(first + places[i]));
        }
    }
    return best;
}
