/* The fuzzy family's search of an index, over the operations of vector.h. It takes one leaf at a
 * time to all the samples that may need it, so that a load serves several and no branch depends on
 * one. */

#define PASS (8 / MINIMA) /* samples matched at once: enough sums to fill the multipliers */
#define TWICE (1u << 23)  /* between the bits of two floats */

/* The overlaps of ART_LEAF boxes that lie in lanes with PASS packed ones. */
INLINE void sum_pass(const art_index *index, const uint32_t *lanes, const uint32_t *packed,
                     const uint16_t *list, bool wide, words *sums) {
    const size_t rows = index->rows;
    const uint32_t *others[PASS];
    UNROLLED for (size_t i = 0; i < PASS; i++) others[i] = packed + list[i] * rows;
    UNROLLED for (size_t i = 0; i < PASS * MINIMA; i++) sums[i] = every(0);
    for (size_t row = 0; row < rows; row++, lanes += ART_LEAF) {
        UNROLLED for (size_t i = 0; i < PASS * MINIMA; i++) {
            sums[i] = add_overlaps(sums[i], load(lanes + i % MINIMA * LANES),
                                   every(others[i / MINIMA][row]), wide);
        }
    }
}

/* Sets the floors of ART_LEAF samples, and their goals: keys that only the nearest hulls reach. */
INLINE void find_floors(const art_index *index, art_tile *tile, size_t first, bool wide,
                        uint32_t *goals) {
    const art_contest contest = index->contest;
    const pricing prices = pricing_of(&contest, contest.choice != ART_DIFFERENCE);
    const size_t rows = index->rows, last = index->leaves - 1;
    for (size_t row = 0; row < rows; row++) {
        UNROLLED for (size_t lane = 0; lane < ART_LEAF; lane++) {
            tile->lanes[row * ART_LEAF + lane] = tile->samples[(first + lane) * rows + row];
        }
    }
    words lowest[MINIMA], sums[PASS * MINIMA];
    for (size_t v = 0; v < MINIMA; v++) lowest[v] = every(UINT32_MAX);
    for (size_t start = 0; start <= last; start += PASS) {
        uint16_t leaves[PASS];
        UNROLLED for (size_t i = 0; i < PASS; i++) leaves[i] = (uint16_t)ART_MIN(start + i, last);
        sum_pass(index, tile->lanes, index->hulls, leaves, wide, sums);
        UNROLLED for (size_t i = 0; i < PASS * MINIMA; i++) {
            const size_t leaf = leaves[i / MINIMA], v = i % MINIMA;
            const words key = cost(prices, contest.total - index->hull_sizes[leaf] - sums[i],
                                   every(index->least_sizes[leaf]));
            store(tile->floors + leaf * ART_TILE + first + v * LANES, key);
            lowest[v] = lesser(lowest[v], key);
        }
    }
    for (size_t v = 0; v < MINIMA; v++) {
        store(goals + first + v * LANES, lowest[v] + TWICE);
    }
}

/* Lists the samples for which a leaf is within both goal and bound, each only once. */
INLINE size_t take_visitors(art_tile *tile, size_t leaf, const uint32_t *goals,
                            uint16_t *visitors) {
    uint32_t *floors = tile->floors + leaf * ART_TILE;
    size_t count = 0;
    for (size_t start = 0; start < tile->count; start += 64) {
        uint64_t wanted = 0;
        UNROLLED for (size_t lane = 0; lane < 64; lane += LANES) {
            const size_t at = start + lane;
            const words floor = load(floors + at),
                        limit = lesser(load(goals + at), load(tile->bounds + at));
            wanted |= (uint64_t)at_most(floor, limit) << lane;
            store(floors + at, floor | (words)(floor <= limit));
        }
        wanted &= UINT64_MAX >> (64 - ART_MIN(tile->count - start, 64));
        for (; wanted; wanted &= wanted - 1)
            visitors[count++] = (uint16_t)(start + (size_t)__builtin_ctzll(wanted));
    }
    return count;
}

/* Keeps the better of a sample's best box and another. Only a near tie takes integers. */
INLINE void challenge(const art_index *index, art_tile *tile, size_t sample, art_entry entry,
                      uint32_t size, uint32_t key) {
    const art_entry held = tile->found[sample];
    const uint32_t bound = tile->bounds[sample], held_size = tile->sizes[sample];
    bool wins = key + 2 * SLACK < bound;
    if (__builtin_expect(bound - key <= 2 * SLACK, false)) {
        wins = art_wins(&index->contest, (uint16_t)entry, (uint32_t)(entry >> 16), size,
                        (uint16_t)held, (uint32_t)(held >> 16), held_size);
    }
    const uint64_t taken = 0 - (uint64_t)wins;
    tile->found[sample] = held ^ ((held ^ entry) & taken);
    tile->sizes[sample] = held_size ^ ((held_size ^ size) & (uint32_t)taken);
    tile->bounds[sample] = bound ^ ((bound ^ (key + SLACK)) & (uint32_t)taken);
}

/* Matches a leaf with its visitors. At the `start` they have no bounds yet to thin its boxes. */
INLINE void visit(const art_index *index, art_tile *tile, size_t leaf, uint16_t *visitors, size_t n,
                  bool start, bool wide) {
    uint32_t keys[ART_TILE * ART_LEAF] ALIGNED, distances[ART_TILE * ART_LEAF] ALIGNED;
    uint32_t finds[ART_TILE]; /* a visitor's place times 2^16, and a bit for each box of interest */
    size_t count = 0;
    const size_t first = leaf * ART_LEAF;
    const pricing prices = pricing_of(&index->contest, index->contest.choice != ART_DIFFERENCE);
    words sizes[MINIMA], rooms[MINIMA], unused[MINIMA], sums[PASS * MINIMA];
    for (size_t v = 0; v < MINIMA; v++) {
        sizes[v] = load(index->sizes + first + v * LANES);
        rooms[v] = index->contest.total - sizes[v];
        unused[v] = unused_lanes(index->count - ART_MIN(first + v * LANES, index->count));
    }
    for (size_t i = 0; i < PASS; i++) visitors[n + i] = visitors[0];
    for (size_t done = 0; done < n; done += PASS) {
        sum_pass(index, index->words + first * index->rows, tile->samples, visitors + done, wide,
                 sums);
        UNROLLED for (size_t i = 0; i < PASS; i++) {
            const size_t at = (done + i) * ART_LEAF;
            uint32_t bound = tile->bounds[visitors[done + i]];
            words key[MINIMA], lowest = every(UINT32_MAX);
            UNROLLED for (size_t v = 0; v < MINIMA; v++) {
                const words distance = rooms[v] - sums[i * MINIMA + v];
                key[v] = cost(prices, distance, sizes[v]) | unused[v];
                lowest = lesser(lowest, key[v]);
                store(distances + at + v * LANES, distance);
                store(keys + at + v * LANES, key[v]);
            }
            if (start) bound = ART_MIN(least(lowest) + SLACK, bound);
            uint32_t bits = 0;
            UNROLLED for (size_t v = 0; v < MINIMA; v++) {
                bits |= at_most(key[v], every(bound)) << v * LANES;
            }
            finds[count] = (uint32_t)(done + i) << 16 | bits;
            count += bits != 0;
        }
    }
    while (count && finds[count - 1] >> 16 >= n) count--;
    /* A box for each visitor in turn: two in a row for one would wait on each other. */
    for (size_t left = 0; count; count = left, left = 0) {
        for (size_t i = 0; i < count; i++) {
            const uint32_t find = finds[i], rest = find & (find - 1);
            const size_t lane = (size_t)__builtin_ctz(find), at = (find >> 16) * ART_LEAF + lane;
            const size_t sample = visitors[find >> 16];
            const art_entry entry =
                (art_entry)distances[at] << 16 | index->categories[first + lane];
            challenge(index, tile, sample, entry, index->sizes[first + lane], keys[at]);
            finds[left] = rest;
            left += (uint16_t)rest != 0;
        }
    }
}

INLINE void sweep(const art_index *index, art_tile *tile, bool wide) {
    uint32_t goals[ART_TILE] ALIGNED = {0};
    uint16_t visitors[ART_TILE + PASS];
    const bool few = index->leaves <= ART_FEW_LEAVES;
    for (size_t i = 0; i < ART_TILE; i++) tile->bounds[i] = ANY_KEY;
    for (size_t i = 0; i < tile->count; i++) tile->found[i] = ART_NO_ENTRY;
    for (size_t i = 0; few && i < index->leaves * ART_TILE; i++) tile->floors[i] = 0;
    for (size_t first = 0; !few && first < tile->count; first += ART_LEAF) {
        find_floors(index, tile, first, wide, goals);
    }
    /* The nearest hulls go first, so that the bounds are tight when the others are judged. */
    for (size_t round = 0; round < (few ? 1 : 2); round++) {
        for (size_t leaf = 0; leaf < index->leaves; leaf++) {
            const size_t n = take_visitors(tile, leaf, goals, visitors);
            if (n) visit(index, tile, leaf, visitors, n, !round, wide);
        }
        for (size_t i = 0; i < ART_TILE; i++) goals[i] = ANY_KEY;
    }
}

TARGET void NAME(sweep)(const art_index *index, art_tile *tile) {
    index->wide ? sweep(index, tile, true) : sweep(index, tile, false);
}
