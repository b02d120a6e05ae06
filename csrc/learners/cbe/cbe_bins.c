/* CBE's bins: which classes a cue's value leaves standing. */
#include "../../core/fixed.h"
#include "cbe.h"

#define FEWEST_FOR_A_FENCE 8
#define FENCE_BITS 2 /* an outlier is at least 4 to 8 spreads out */

static size_t kept_count(const art_model *model, uint16_t cue, size_t label) {
    return art_has(art_known(model), label) ? ART_MIN(art_seen(model, cue)[label], ART_KEPT) : 0;
}

art_extent art_class_range(const art_model *model, uint16_t cue, size_t label, uint8_t tier) {
    if (model->config.bins == ART_BINS_TRIMMED) tier = 1;
    size_t count = tier ? kept_count(model, cue, label) : 0;
    size_t trimmed = count / (tier == 1 ? 20 : 8);
    if (!trimmed) return art_extents(model, cue)[label];
    const art_number *kept = art_kept(model, cue, label);
    return (art_extent){kept[trimmed], kept[count - 1 - trimmed]};
}

/* The share of a class's kept values above `low` and up to `high`. */
static uint16_t share_within(const art_model *model, uint16_t cue, size_t label, art_extent bin) {
    size_t count = kept_count(model, cue, label), within = 0;
    const art_number *kept = art_kept(model, cue, label);
    for (size_t i = 0; i < count; i++) within += kept[i] > bin.low && kept[i] <= bin.high;
    return (uint16_t)(count ? within * (uint32_t)ART_CERTAIN / count : 0);
}

static void look_up_between_cuts(const art_model *model, uint16_t cue, art_number value,
                                 art_set *bin) {
    art_extent around = {-ART_INFINITY, ART_INFINITY};
    for (const art_number *cut = art_cuts(model, cue); *cut != ART_INFINITY; cut++) {
        if (*cut < value) around.low = ART_MAX(around.low, *cut);
        if (*cut >= value) around.high = ART_MIN(around.high, *cut);
    }
    size_t largest = 0;
    uint16_t largest_share = 0;
    for (size_t word = 0; word < art_set_words(model->label_limit); word++) bin[word] = 0;
    for (size_t label = 0; label < model->label_limit; label++) {
        uint16_t share = share_within(model, cue, label, around);
        bin[label / 32] |= (art_set)(share >= ART_CERTAIN / 10) << label % 32;
        if (share > largest_share) largest = label, largest_share = share;
    }
    bin[largest / 32] |= (art_set)(largest_share > 0) << largest % 32;
}

bool art_look_up(const art_model *model, uint16_t cue, art_number value, uint8_t tier,
                 const art_set *among, art_set *bin) {
    const size_t classes = model->label_limit;
    const uint16_t table = art_table_of(model, cue);
    if (value == ART_MISSING) return false;
    if (table != ART_NONE) {
        uint16_t slot = art_slot_of(model, table, value);
        if (slot == ART_NONE) return false;
        const art_set *seen_with = art_code_set(model, table, slot);
        for (size_t word = 0; word < art_set_words(model->label_limit); word++) {
            bin[word] = seen_with[word];
        }
    } else if (model->config.bins == ART_BINS_OVERLAP) {
        look_up_between_cuts(model, cue, value, bin);
    } else {
        const art_extent *extents = art_extents(model, cue);
        const bool whole = !tier && model->config.bins != ART_BINS_TRIMMED;
        for (size_t first = 0; first < classes; first += 32) {
            const art_set asked = among[first / 32];
            art_set word = 0;
            for (size_t label = ART_MIN(first + 32, classes); asked && label-- > first;) {
                art_extent range = extents[label];
                if (!whole && asked >> label % 32 & 1)
                    range = art_class_range(model, cue, label, tier);
                word = word << 1 | (art_set)((value >= range.low) & (value <= range.high));
            }
            bin[first / 32] = word & asked;
        }
    }
    return true;
}

static art_number midway(art_number low, art_number high) {
    art_amount sum = art_minus(low, -high);
    sum.exponent--;
    return art_number_of(sum);
}

/* The cut between two classes that leaves the smallest shares on the wrong side. */
static art_number best_cut(const art_model *model, uint16_t cue, size_t lower, size_t upper) {
    const art_number *a = art_kept(model, cue, lower), *b = art_kept(model, cue, upper);
    const size_t n_a = kept_count(model, cue, lower), n_b = kept_count(model, cue, upper);
    size_t least = SIZE_MAX, ties = 0;
    /* The first walk counts the tied cuts and the second stops at the middle one. */
    for (uint8_t walk = 0; walk < 2; walk++, ties /= 2) {
        art_number previous = ART_MIN(a[0], b[0]);
        for (size_t i = 0, j = 0; i < n_a || j < n_b;) {
            bool from_a = j == n_b || (i < n_a && a[i] <= b[j]);
            art_number next = from_a ? a[i] : b[j];
            size_t misplaced = (n_a - i) * n_b + j * n_a;
            if (next != previous && misplaced <= least) {
                if (walk && !ties--) return midway(previous, next);
                if (!walk) ties = misplaced < least ? 1 : ties + 1;
                least = misplaced;
            }
            previous = next;
            from_a ? i++ : j++;
        }
    }
    return a[0];
}

static bool median_before(const art_model *model, uint16_t cue, uint16_t a, uint16_t b) {
    size_t n_a = kept_count(model, cue, a), n_b = kept_count(model, cue, b);
    art_number median_a = n_a ? art_kept(model, cue, a)[n_a / 2] : ART_INFINITY;
    art_number median_b = n_b ? art_kept(model, cue, b)[n_b / 2] : ART_INFINITY;
    return median_a != median_b ? median_a < median_b : a < b;
}

void art_place_cuts(art_model *model, uint16_t cue) {
    if (model->config.bins != ART_BINS_OVERLAP || art_table_of(model, cue) != ART_NONE) return;
    uint16_t *order = ART_CBE_ARRAY(model, uint16_t, by_median) + art_cue_row(model, cue);
    art_number *cut = art_cuts(model, cue);
    for (size_t i = 1; i < model->label_limit; i++) {
        uint16_t label = order[i];
        size_t at = i;
        for (; at && median_before(model, cue, label, order[at - 1]); at--)
            order[at] = order[at - 1];
        order[at] = label;
    }
    for (size_t i = 1; i < model->label_limit && kept_count(model, cue, order[i]); i++) {
        *cut++ = best_cut(model, cue, order[i - 1], order[i]);
    }
    *cut = ART_INFINITY;
}

/* Reservoir sampling: every value so far has the same chance of being among those kept. */
static void keep(art_model *model, uint16_t cue, uint16_t label, art_number value) {
    const uint16_t seen = art_seen(model, cue)[label];
    art_number *kept = art_kept(model, cue, label);
    size_t count = ART_MIN(seen, ART_KEPT), at = count - 1;
    if (seen > ART_KEPT) at = (size_t)(art_hash(art_hash((uint32_t)model->samples) + cue) % seen);
    if (at >= ART_KEPT) return;
    for (; at && value < kept[at - 1]; at--) kept[at] = kept[at - 1];
    for (; at + 1 < count && value > kept[at + 1]; at++) kept[at] = kept[at + 1];
    kept[at] = value;
    art_place_cuts(model, cue);
}

/* Whether a value lies many times their spread outside all the kept values but the outermost. */
static bool is_outlier(const art_number *kept, size_t count, art_number value) {
    if (count < FEWEST_FOR_A_FENCE) return false;
    art_number low = kept[1], high = kept[count - 2];
    if (low == high || (value >= low && value <= high)) return false;
    return art_magnitude(art_minus(value, value < low ? low : high)) >
           art_magnitude(art_minus(high, low)) + FENCE_BITS;
}

void art_widen_bins(art_model *model, uint16_t cue, uint16_t label, art_number value) {
    art_extent *extent = &art_extents(model, cue)[label];
    uint16_t *seen = &art_seen(model, cue)[label];
    if (*seen < UINT16_MAX) ++*seen;
    if (model->config.bins != ART_BINS_RANGE) keep(model, cue, label, value);
    if (model->config.bins == ART_BINS_NESTED) {
        const art_number *kept = art_kept(model, cue, label);
        const size_t count = ART_MIN(*seen, ART_KEPT);
        if (*seen <= ART_KEPT) { /* an early value can still turn out to be an outlier */
            extent->low = kept[is_outlier(kept, count, kept[0])];
            extent->high = kept[count - 1 - is_outlier(kept, count, kept[count - 1])];
        }
        if (is_outlier(kept, count, value)) return;
    }
    *extent = (art_extent){ART_MIN(extent->low, value), ART_MAX(extent->high, value)};
}
