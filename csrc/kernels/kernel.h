/* The hot loops: one sample against all boxes. Plain C defines the answers, and each vector kernel
 * gives the same bits. */
#ifndef ART_KERNEL_H
#define ART_KERNEL_H

#include "../core/boxes.h"

/* A 32-bit Pi's compiler assumes no NEON, so GCC builds that kernel apart and Linux is asked. */
#if defined(__arm__) && defined(__linux__) && defined(__ARM_FP) && !defined(__ARM_NEON) &&         \
    __GNUC__ >= 8
#define ART_ASKS_FOR_NEON 1
#else
#define ART_ASKS_FOR_NEON 0
#endif
#if defined(__GNUC__) && (defined(__ARM_NEON) || ART_ASKS_FOR_NEON)
#define ART_HAS_NEON 1
#else
#define ART_HAS_NEON 0
#endif
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FEATURE_SIMD32) &&                      \
    !defined(__ARM_BIG_ENDIAN)
#define ART_HAS_DSP 1
#else
#define ART_HAS_DSP 0
#endif

#define ART_MAX_NEAREST 8
#define ART_MAX_LANES 16
#define ART_EXCLUDED UINT32_C(0x7FFFFFFF) /* a distance that keeps a category out of art_choose */

/* The state of a learner with a choice function starts with each category's size. */
static inline uint32_t *art_sizes(const art_model *model) { return art_state(model); }

/* Classes that a search leaves out, or with `only`, the ones it keeps. */
typedef struct {
    const uint16_t *labels;
    uint8_t count;
    bool only;
} art_filter;

#define ART_ANY_CLASS ((art_filter){NULL, 0, false})

static inline bool art_passes(art_filter filter, uint16_t label) {
    bool listed = false;
    for (uint8_t i = 0; i < filter.count; i++) listed |= filter.labels[i] == label;
    return listed == filter.only;
}

/* ---- Squared distances, for the learners that weigh their features ---- */

/* Nearest first; of equals, the lower category. */
typedef struct {
    uint32_t distance[ART_MAX_NEAREST];
    uint16_t category[ART_MAX_NEAREST];
    uint16_t count, wanted;
} art_shortlist;

/* `weights` is a packed box with a feature's weight on both sides: up to 32767 at 16 bits, where a
 * term is gap * weight >> 15, and up to 127 at 8 bits, where it is gap * weight. The distance is
 * the sum of the squared terms, and the weights must keep it below UINT32_MAX. The next bit of a
 * weight marks a feature of words, on which any gap counts as a whole range. */
static inline uint16_t art_words_mark(bool wide) { return wide ? 0x8000 : 0x80; }

static inline uint32_t art_weigh(uint32_t gap, uint16_t weight, bool wide) {
    if (ART_WITH_NOMINAL) {
        const uint32_t range = wide ? 32767 : 255;
        gap = ART_MAX(gap, weight >= art_words_mark(wide) ? ART_MIN(gap, 1) * range : 0);
        weight &= (uint16_t)(art_words_mark(wide) - 1);
    }
    return wide ? gap * weight >> 15 : gap * weight;
}

/* Categories must be offered in rising order. */
static inline void art_offer(art_shortlist *list, uint32_t distance, uint16_t category) {
    size_t at = list->count;
    if (at < list->wanted) {
        list->count++;
    } else if (distance >= list->distance[--at]) {
        return;
    }
    for (; at && distance < list->distance[at - 1]; at--) {
        list->distance[at] = list->distance[at - 1];
        list->category[at] = list->category[at - 1];
    }
    list->distance[at] = distance;
    list->category[at] = category;
}

/* Distance * 2^16 + category: entries order as a shortlist does, however they come. */
typedef uint64_t art_entry;
#define ART_NO_ENTRY (UINT64_MAX >> 16)

static inline void art_list_entries(art_shortlist *list, const art_entry *sorted, uint16_t wanted) {
    uint16_t count = 0;
    for (size_t i = 0; i < ART_MAX_NEAREST; i++) {
        list->distance[i] = (uint32_t)(sorted[i] >> 16);
        list->category[i] = (uint16_t)sorted[i];
        count = (uint16_t)(count + (sorted[i] != ART_NO_ENTRY));
    }
    list->wanted = wanted;
    list->count = ART_MIN(count, wanted);
}

/* ---- Summed distances, for the fuzzy ART family ---- */

/* What art_choose ranks: each category's distance from the sample, and its size. */
typedef struct {
    const uint32_t *distances, *sizes;
    uint32_t total; /* the size of the box that holds everything */
    uint32_t alpha; /* Weber: in cells times `unit`; difference: in units of 1 / ART_ONE */
    uint16_t unit;
    uint8_t choice;
} art_contest;

/* Whether a box ranks strictly above another under the contest's choice function. */
static inline bool art_outranks(const art_contest *contest, uint32_t distance, uint32_t size,
                                uint32_t rival_distance, uint32_t rival_size) {
    int64_t nearer = (int64_t)rival_distance - distance, smaller = (int64_t)rival_size - size;
    bool difference = contest->choice == ART_DIFFERENCE;
    if (difference && contest->alpha) return nearer * ART_ONE + smaller * contest->alpha > 0;
    if (difference || (contest->choice == ART_LIMIT && !(distance && rival_distance))) {
        return nearer ? nearer > 0 : smaller > 0;
    }
    /* (alpha + distance) / (alpha + total - size), cross-multiplied. Weber's is 1 less it. */
    int64_t cross = (int64_t)rival_distance * (contest->total - size) -
                    (int64_t)distance * (contest->total - rival_size);
    return cross * contest->unit + (nearer + smaller) * contest->alpha > 0;
}

/* The same, where the lower category takes a tie. */
static inline bool art_wins(const art_contest *contest, uint16_t category, uint32_t distance,
                            uint32_t size, uint16_t rival, uint32_t rival_distance,
                            uint32_t rival_size) {
    return category < rival ? !art_outranks(contest, rival_distance, rival_size, distance, size)
                            : art_outranks(contest, distance, size, rival_distance, rival_size);
}

/* The better of two categories; `best` may be ART_NONE, and keeps its place in a tie. */
static inline uint16_t art_better(const art_contest *contest, uint16_t best, uint16_t other) {
    return best == ART_NONE ||
                   art_outranks(contest, contest->distances[other], contest->sizes[other],
                                contest->distances[best], contest->sizes[best])
               ? other
               : best;
}

/* ---- What each instruction set provides ----
 * nearest: fills the list with its `wanted` nearest categories by squared distance.
 * measure: writes each category's summed distance, and up to ART_MAX_LANES - 1 words more.
 * choose:  the top-ranked category whose size plus distance is at most `limit`, or ART_NONE. */
#define ART_DECLARE_KERNEL(name)                                                                   \
    void art_nearest_##name(const art_model *model, art_box sample, art_box weights,               \
                            art_filter filter, art_shortlist *list);                               \
    void art_measure_##name(const art_model *model, art_box sample, uint32_t *distances);          \
    uint16_t art_choose_##name(const art_model *model, const art_contest *contest, uint32_t limit, \
                               art_filter filter);

ART_DECLARE_KERNEL(plain)
ART_DECLARE_KERNEL(neon)
ART_DECLARE_KERNEL(avx2)
ART_DECLARE_KERNEL(avx512)
ART_DECLARE_KERNEL(dsp)
#define art_choose_dsp art_choose_plain

/* The scratch's kernel for one of the operations. */
#if ART_HAS_X86
#define ART_KERNEL(scratch, operation)                                                             \
    ((scratch)->kernel == ART_AVX512 ? art_##operation##_avx512                                    \
     : (scratch)->kernel == ART_AVX2 ? art_##operation##_avx2                                      \
                                     : art_##operation##_plain)
#elif ART_HAS_NEON
#define ART_KERNEL(scratch, operation)                                                             \
    ((scratch)->kernel == ART_NEON ? art_##operation##_neon : ART_SCALAR(scratch, operation))
#else
#define ART_KERNEL(scratch, operation) ART_SCALAR(scratch, operation)
#endif
#if ART_HAS_DSP
#define ART_SCALAR(scratch, operation)                                                             \
    ((scratch)->kernel == ART_DSP ? art_##operation##_dsp : art_##operation##_plain)
#else
#define ART_SCALAR(scratch, operation) ((void)(scratch), art_##operation##_plain)
#endif

art_kernel art_fastest_kernel(void);

/* For a long block of rows, a host puts a quicker way to find the nearest boxes in the scratch. It
 * follows the lessons: a box that has moved, one that is new, and all the boxes along a feature. */
typedef struct art_finder art_finder;
typedef void art_searcher(const art_model *model, art_finder *finder, art_box sample,
                          art_filter filter, art_shortlist *list);
typedef void art_follow(const art_model *model, art_finder *finder, uint16_t which);
struct art_finder {
    art_searcher *search;
    art_follow *move, *commit, *remap;
    size_t searches, work; /* made, and what they cost, in boxes of a scan */
    bool full;             /* it has no room for another lesson */
};

/* For several searches around one sample: the first keeps its distances for the others. */
#define ART_CHUNK 4096 /* categories whose distances are held on the stack at a time */
typedef struct {
    art_finder finder;
    art_box weights;
    uint32_t distances[ART_CHUNK];
} art_memo;

art_searcher art_recall_neon, art_recall_avx2, art_recall_avx512;
#define art_recall_plain ((art_searcher *)NULL)
#define art_recall_dsp art_recall_plain

#if ART_ON_HOST
#define ART_FOLLOW(change, model, scratch, which)                                                  \
    ((scratch)->finder ? (scratch)->finder->change(model, (scratch)->finder, which) : (void)0)
#else
#define ART_FOLLOW(change, model, scratch, which) ((void)0)
#endif

#endif
