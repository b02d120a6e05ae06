/* The vector searches for the nearest boxes, over the operations of vector.h: among all the boxes,
 * and through an index. */

#define LEAVES_AT_ONCE (8 / MINIMA) /* enough sums to fill the multipliers */
#define ALL UINT32_MAX              /* keys wanted */

#ifndef HAS_INSERT
/* Sorts an entry into a shortlist without a branch. */
INLINE void insert(art_entry *sorted, art_entry entry) {
    UNROLLED for (size_t i = 0; i < ART_MAX_NEAREST; i++) {
        const art_entry held = sorted[i];
        sorted[i] = ART_MIN(held, entry);
        entry = ART_MAX(held, entry);
    }
}
#endif

/* A key that at least `wanted` keys do not exceed: the wanted-th of 16 interleaved minima. */
INLINE uint32_t bound_for(const uint32_t *keys, size_t n, uint32_t wanted) {
    words minima[MINIMA], bound = every(ANY_KEY);
    uint32_t each[ART_MAX_LANES];
    for (size_t v = 0; v < MINIMA; v++) minima[v] = every(UINT32_MAX);
    for (size_t start = 0; start < n; start += ART_BLOCK) {
        for (size_t v = 0; v < MINIMA; v++) {
            const uint32_t *at = keys + start + v * LANES;
            words four =
                lesser(lesser(load(at), load(at + 16)), lesser(load(at + 32), load(at + 48)));
            minima[v] = lesser(minima[v], four);
        }
    }
    for (size_t v = 0; wanted == 1 && v < MINIMA; v++) bound = lesser(bound, minima[v]);
    if (wanted == 1) return least(bound);
    for (size_t v = 0; v < MINIMA; v++) store(each + v * LANES, minima[v]);
    for (size_t v = 0; v < MINIMA; v++) {
        words covered = {0};
        for (size_t i = 0; i < ART_MAX_LANES; i++) covered -= (words)(minima[v] >= each[i]);
        bound = lesser(bound, minima[v] | (words)(covered < wanted));
    }
    return least(bound);
}

INLINE uint32_t farthest_of(const art_entry *sorted, uint16_t wanted) {
    return (uint32_t)ART_MIN(sorted[wanted - 1] >> 16, ANY_KEY);
}

/* Lists the places of the `wanted` lowest keys, and a few more, as far as they are within `most`.
 */
TARGET static size_t lowest_places(uint32_t *keys, size_t n, uint32_t wanted, uint32_t most,
                                   uint16_t *places) {
    pad(keys, n);
    const uint32_t bound = wanted == ALL ? most : bound_for(keys, n, wanted);
    return places_within(keys, n, ART_MIN(bound, most), places);
}

/* Calls a function whose last two arguments are constants. */
#define FOR_THE_CELLS(model, function, ...)                                                        \
    ((model)->config.n_nominal                                                                     \
         ? (art_wide(&(model)->config) ? function(__VA_ARGS__, true, true)                         \
                                       : function(__VA_ARGS__, false, true))                       \
         : (art_wide(&(model)->config) ? function(__VA_ARGS__, true, false)                        \
                                       : function(__VA_ARGS__, false, false)))

INLINE void weigh_boxes(const art_model *model, size_t first, size_t n, art_box sample,
                        art_box weights, uint32_t most, uint32_t *keys, bool wide, bool marked) {
    if (!weights.first) __builtin_unreachable();
    scan(model, first, n, sample.first, weights.first, wide, marked, most, keys);
}

INLINE void apply_filter(const uint16_t *labels, size_t n, art_filter filter, uint32_t *keys) {
    for (size_t at = 0; (filter.count || filter.only) && at < n; at += LANES)
        store(keys + at, load(keys + at) | filtered_out(labels + at, filter));
}

/* The distances of n categories from `first` on; UINT32_MAX for those that fail the filter. */
TARGET static void weigh_chunk(const art_model *model, size_t first, size_t n, art_box sample,
                               art_box weights, art_filter filter, uint32_t most, uint32_t *keys) {
    FOR_THE_CELLS(model, weigh_boxes, model, first, n, sample, weights, most, keys);
    apply_filter(art_labels(model) + first, n, filter, keys);
}

INLINE bool any_passes(const uint16_t *labels, size_t n, art_filter filter) {
    size_t at = 0;
    while (at < n && !art_passes(filter, labels[at])) at++;
    return at < n;
}

/* Sorts the nearest of n categories from `first` on into a shortlist. */
INLINE void sort_chunk(uint32_t *keys, size_t first, size_t n, uint16_t wanted, art_entry *sorted) {
    uint16_t places[CHUNK];
    const size_t count = lowest_places(keys, n, wanted, farthest_of(sorted, wanted), places);
    for (size_t i = 0; i < count; i++)
        insert(sorted, (art_entry)keys[places[i]] << 16 | (first + places[i]));
}

TARGET void NAME(nearest)(const art_model *model, art_box sample, art_box weights,
                          art_filter filter, art_shortlist *list) {
    uint32_t keys[CHUNK] ALIGNED;
    art_entry sorted[ART_MAX_NEAREST];
    for (size_t i = 0; i < ART_MAX_NEAREST; i++) sorted[i] = ART_NO_ENTRY;
    /* Wide boxes go a block at a time, newest first, so that the nearest so far rule out others. */
    const size_t chunk =
        art_rows(&model->config, model->n_features) > 2 * STRETCH ? ART_BLOCK : CHUNK;
    for (size_t end = model->count, first; end; end = first) {
        first = (end - 1) & ~(chunk - 1);
        const size_t n = end - first;
        const uint32_t most = farthest_of(sorted, list->wanted);
        if (!any_passes(art_labels(model) + first, n, filter)) continue;
        weigh_chunk(model, first, n, sample, weights, filter, most, keys);
        sort_chunk(keys, first, n, list->wanted, sorted);
    }
    art_list_entries(list, sorted, list->wanted);
}

TARGET void NAME(recall)(const art_model *model, art_finder *finder, art_box sample,
                         art_filter filter, art_shortlist *list) {
    art_memo *memo = (art_memo *)finder;
    const size_t n = model->count;
    uint32_t passed[CHUNK] ALIGNED, *keys = filter.count ? passed : memo->distances;
    art_entry sorted[ART_MAX_NEAREST];
    for (size_t i = 0; i < ART_MAX_NEAREST; i++) sorted[i] = ART_NO_ENTRY;
    if (!finder->searches++)
        weigh_chunk(model, 0, n, sample, memo->weights, ART_ANY_CLASS, ANY_KEY, memo->distances);
    for (size_t at = 0; filter.count && at < n; at += LANES)
        store(passed + at,
              load(memo->distances + at) | filtered_out(art_labels(model) + at, filter));
    sort_chunk(keys, 0, n, list->wanted, sorted);
    art_list_entries(list, sorted, list->wanted);
}

/* The distances to `at_once` leaves of `lanes`, which holds boxes or hulls. */
INLINE void weigh_some(const art_index *index, const uint32_t *lanes, const uint16_t *leaves,
                       size_t at_once, const uint8_t *sample, uint32_t *keys, bool wide,
                       bool marked) {
    const uint32_t *starts[LEAVES_AT_ONCE];
    words sums[LEAVES_AT_ONCE * MINIMA] = {{0}}, cells[LEAVES_AT_ONCE * MINIMA];
    UNROLLED for (size_t i = 0; i < at_once; i++) starts[i] =
        lanes + leaves[i] * index->rows * ART_LEAF;
    for (size_t row = 0; row < index->rows; row++) {
        UNROLLED for (size_t v = 0; v < at_once * MINIMA; v++) {
            cells[v] = load(starts[v / MINIMA] + row * ART_LEAF + v % MINIMA * LANES);
        }
        add_weighted(sums, cells, at_once * MINIMA, sample + 4 * row, index->weights + 4 * row,
                     wide, marked);
    }
    UNROLLED for (size_t v = 0; v < at_once * MINIMA; v++) store(keys + v * LANES, sums[v]);
}

INLINE void weigh_all(const art_index *index, const uint32_t *lanes, const uint16_t *leaves,
                      size_t n, const uint8_t *sample, uint32_t *keys, bool wide, bool marked) {
    size_t i = 0;
    for (; i + LEAVES_AT_ONCE <= n; i += LEAVES_AT_ONCE)
        weigh_some(index, lanes, leaves + i, LEAVES_AT_ONCE, sample, keys + i * ART_LEAF, wide,
                   marked);
    for (; i < n; i++)
        weigh_some(index, lanes, leaves + i, 1, sample, keys + i * ART_LEAF, wide, marked);
}

TARGET static void weigh_leaves(const art_model *model, const art_index *index,
                                const uint32_t *lanes, const uint16_t *leaves, size_t n,
                                art_box sample, uint32_t *keys) {
    FOR_THE_CELLS(model, weigh_all, index, lanes, leaves, n, sample.first, keys);
}

/* Sorts the nearest boxes of up to CHUNK / ART_LEAF leaves into a shortlist. */
INLINE void search_leaves(const art_model *model, const art_index *index, const uint16_t *leaves,
                          size_t n, art_box sample, art_filter filter, uint16_t wanted,
                          art_entry *sorted) {
    uint32_t keys[CHUNK] ALIGNED;
    uint16_t places[CHUNK];
    weigh_leaves(model, index, index->words, leaves, n, sample, keys);
    for (size_t at = 0; at < n * ART_LEAF; at += LANES) {
        const uint16_t *labels = index->labels + leaves[at / ART_LEAF] * ART_LEAF + at % ART_LEAF;
        words out = (words)(widen(labels) == ART_NONE);
        if (filter.count || filter.only) out |= filtered_out(labels, filter);
        store(keys + at, load(keys + at) | out);
    }
    const uint32_t most = farthest_of(sorted, wanted);
    const size_t count =
        lowest_places(keys, n * ART_LEAF, most == ANY_KEY ? wanted : ALL, most, places);
    for (size_t i = 0; i < count; i++) {
        const size_t at = places[i],
                     slot = leaves[at / ART_LEAF] * (size_t)ART_LEAF + at % ART_LEAF;
        insert(sorted, (art_entry)keys[at] << 16 | index->categories[slot]);
    }
}

/* The leaves with the nearest hulls go first, until the list is full. That rules out most. */
TARGET void NAME(search)(const art_model *model, art_finder *finder, art_box sample,
                         art_filter filter, art_shortlist *list) {
    art_index *index = (art_index *)finder;
    uint32_t floors[ART_MAX_LEAVES] ALIGNED;
    uint16_t leaves[ART_MAX_LEAVES];
    art_entry sorted[ART_MAX_NEAREST];
    for (size_t i = 0; i < ART_MAX_NEAREST; i++) sorted[i] = ART_NO_ENTRY;
    const size_t groups = (index->leaves + ART_LEAF - 1) / ART_LEAF;
    for (size_t i = 0; i < groups; i++) leaves[i] = (uint16_t)i;
    weigh_leaves(model, index, index->hull_words, leaves, groups, sample, floors);
    for (bool last = false; !last;) {
        const uint32_t most = farthest_of(sorted, list->wanted);
        const size_t n = lowest_places(floors, index->leaves,
                                       most == ANY_KEY ? ART_MAX_NEAREST : ALL, most, leaves);
        last = most != ANY_KEY || !n;
        for (size_t i = 0; i < n; i++) floors[leaves[i]] = UINT32_MAX;
        for (size_t i = 0; i < n; i += CHUNK / ART_LEAF) {
            search_leaves(model, index, leaves + i, ART_MIN(n - i, CHUNK / ART_LEAF), sample,
                          filter, list->wanted, sorted);
        }
        finder->work += n * ART_LEAF;
    }
    finder->searches++;
    art_list_entries(list, sorted, list->wanted);
}
