/* The layout of the model and scratch blocks. Sizes are the same on every target. */
#ifndef ART_MODEL_H
#define ART_MODEL_H

#include <stdbool.h>

#include "../art.h"
#include "../options.h"
#include "tuning.h"

/* Whether hot loops are compiled once for each kind of input, which a board has no room for. */
#if defined(__GNUC__) && !defined(__OPTIMIZE_SIZE__)
#define ART_FOR_SPEED 1
#define ART_INLINE inline __attribute__((always_inline))
#else
#define ART_FOR_SPEED 0
#define ART_INLINE inline
#endif

/* MSVC knows the keyword only under /std:c11, which a user's project may not pass. */
#ifdef _MSC_VER
#define ART_RESTRICT __restrict
#else
#define ART_RESTRICT restrict
#endif

/* A helper that is long in 8-bit instructions, though an AVR's compiler thinks it short. */
#ifdef __AVR__
#define ART_HELPER __attribute__((noinline, unused))
#define ART_APART __attribute__((noinline)) /* the same for a function that is not static */
#else
#define ART_HELPER inline
#define ART_APART
#endif

/* A header's function that a small build calls from several files. The linker keeps one copy of a
 * weak function. Arduino's link-time optimiser merges static ones by itself, and does it better. */
#if defined(__OPTIMIZE_SIZE__) && defined(__ELF__) && !defined(__AVR__)
#define ART_SHARED __attribute__((weak))
#else
#define ART_SHARED static ART_HELPER
#endif

#if defined(__GNUC__) && defined(__x86_64__)
#define ART_HAS_X86 1
#else
#define ART_HAS_X86 0
#endif

/* A computer with vector kernels may search through an index (kernels/index.h). Its address needs
 * some of the room that the scratch's flags take on a board. */
#if defined(__GNUC__) &&                                                                           \
    (defined(__x86_64__) || defined(__ARM_NEON) || (defined(__arm__) && defined(__linux__)))
#define ART_ON_HOST 1
#define ART_FLAG : 1
#else
#define ART_ON_HOST 0
#define ART_FLAG
#endif

#define ART_HEADER_BYTES 64
#define ART_SCRATCH_HEADER_BYTES 32
#define ART_OVERREAD 64 /* a vector kernel may read this far past the array that it scans */

#define ART_FITS(type, bytes) typedef char type##_fits[sizeof(type) <= (bytes) ? 1 : -1]
#define ART_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ART_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The block: header, cells, category records, axes, nominal tables, the learner's own state. */
struct art_model {
    uint64_t samples;
    art_config config;
    uint32_t records_at, axes_at, nominal_at, state_at;
    uint16_t n_features;  /* inputs, with each nominal one counted max_values times */
    uint16_t count;       /* categories in use */
    uint16_t label_limit; /* above every label learned */
    uint16_t hand;        /* where the search for a category to replace goes on */
};
ART_FITS(art_model, ART_HEADER_BYTES);

/* The block: header, the sample as cells, the learner's own workspace. */
struct art_scratch {
    uint32_t revision; /* of the model that the search in the workspace was made on */
    uint32_t excess;   /* how far the worst value lay outside its range, in 1/32767 of a range */
    art_vote answer;
    uint16_t present; /* inputs that had a value */
    uint16_t overflow;
    uint16_t clocks; /* of the inputs present, those that are passed over */
    uint8_t kernel;
    bool searched;           /* the workspace holds the search for the cells */
    bool decided;            /* and `answer` is its outcome */
    bool unsettled ART_FLAG; /* the sample has something to teach the grid */
    bool remembered
        ART_FLAG; /* a caller has kept a copy of the sample; cleared when the cells go stale */
#if ART_ON_HOST
    struct art_finder *finder; /* null, except while ranking or on a long block of rows */
#endif
};
ART_FITS(art_scratch, ART_SCRATCH_HEADER_BYTES);

static inline bool art_has_avx2(const art_scratch *scratch) {
    return ART_HAS_X86 && scratch->kernel != ART_PLAIN;
}

/* True for any of the learners in the mask. A constant when the build leaves no choice. */
static inline bool art_is(const art_config *config, unsigned learners) {
    return (ART_LEARNERS & learners) && (!(ART_LEARNERS & ~learners) || config->learner & learners);
}

/* CBE and rule lists read a sample's own values. The other learners have a grid, and boxes on it.
 */
static inline bool art_has_boxes(const art_config *config) {
    return !art_is(config, ART_CBE | ART_RULE_LIST);
}

static inline bool art_wide(const art_config *config) {
    return (ART_BITS & 16) && (ART_BITS == 16 || config->bits == 16);
}

/* Too few boxes to rehearse or to survey. Leaving those out is what lets an Uno learn. */
static inline bool art_is_small(const art_config *config) {
    return art_is(config, ART_STREAM) &&
           (ART_SMALL_ONLY || config->max_categories <= ART_SMALL_MODEL);
}

static inline uint16_t art_class_limit(const art_config *config) {
    return config->max_classes && !art_is(config, ART_STREAM) ? config->max_classes
                                                              : ART_MAX_CLASSES;
}

static inline int32_t art_clamp(int32_t value, int32_t low, int32_t high) {
    return ART_MAX(ART_MIN(value, high), low);
}

static inline uint32_t art_align(uint32_t bytes) { return (bytes + 7) & ~(uint32_t)7; }

/* Drops const: one set of accessors serves the calls that read and those that write. */
static inline void *art_at(const void *block, uint32_t offset) {
    return (uint8_t *)(uintptr_t)block + (size_t)offset;
}

static inline void art_clear(void *block, uint32_t from, uint32_t to) {
    for (uint8_t *byte = art_at(block, from), *end = art_at(block, to); byte < end;) *byte++ = 0;
}

/* Changes with every sample learned and every class forgotten. */
static ART_HELPER uint32_t art_revision(const art_model *model) {
    return (uint32_t)model->samples - ((uint32_t)model->count << 16);
}

static inline void *art_state(const art_model *model) { return art_at(model, model->state_at); }

/* Words of four bytes that hold one box: a feature each at 16 bits, two at 8. */
static inline uint16_t art_rows(const art_config *config, uint16_t n_features) {
    return art_wide(config) ? n_features : (uint16_t)((n_features + 1u) / 2);
}

ART_SHARED void *art_workspace(const art_model *model, const art_scratch *scratch) {
    uint32_t rows = art_rows(&model->config, model->n_features);
    return art_at(scratch, ART_SCRATCH_HEADER_BYTES + art_align(4 * rows));
}

/* Bytes that a learner needs for its state and for its workspace. */
typedef struct {
    uint64_t state;
    uint32_t workspace;
} art_needs;

#endif
