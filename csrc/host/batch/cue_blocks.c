/* Row by row, most of CBE's time goes on mispredicting when a row is decided. Here each cue is
 * applied to all the undecided rows of a block, with no branch that depends on a row. */
#include "cue_blocks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../../core/fixed.h"
#include "../../learners/cbe/cbe.h"
#include "infinite.h"
#include "wide.h"

#define BLOCK 256
#define FEWEST_ROWS 32
#define MAX_CLASSES 32 /* one word */
#define MAX_CODES 48
#define HASH_BITS 10
#define HASH_ATTEMPTS 64

/* A perfect hash of a nominal cue's codes. Entry 0 stands for every other value. */
typedef struct {
    uint64_t multiplier;
    bool eliminates; /* some code rules out some class */
    uint64_t keys[MAX_CODES + 1];
    art_set bins[MAX_CODES + 1];
    uint8_t entries[1 << HASH_BITS];
} code_index;

/* The rows of a block that are still in play, side by side with the classes that each has left. */
typedef struct {
    size_t count;
    art_set contested; /* the classes that any undecided row has left */
    uint32_t rows[BLOCK];
    art_set left[BLOCK];
    art_set outcomes[BLOCK]; /* by row, once it is out of play */
} undecided;

/* Equal codes have equal keys: adding 0 turns -0 into 0. */
static uint64_t key_of(double code) {
    uint64_t bits;
    code += 0.0;
    memcpy(&bits, &code, sizeof bits);
    return bits;
}

static size_t hash_of(uint64_t key, uint64_t multiplier) {
    return (size_t)(key * multiplier >> (64 - HASH_BITS));
}

static bool index_codes(const art_model *model, uint16_t table, code_index *index) {
    const size_t count = art_code_counts(model)[table];
    for (uint32_t attempt = 1; count <= MAX_CODES && attempt <= HASH_ATTEMPTS; attempt++) {
        *index =
            (code_index){.multiplier = (uint64_t)art_hash(~attempt) << 32 | art_hash(attempt) | 1};
        uint8_t placed = 0;
        for (; placed < count; placed++) {
            uint64_t key = art_double_bits(art_codes(model, table)[placed]);
            uint8_t *entry = &index->entries[hash_of(key, index->multiplier)];
            if (*entry) break;
            *entry = (uint8_t)(placed + 1);
            index->keys[*entry] = key;
            index->bins[*entry] = *art_code_set(model, table, placed);
            index->eliminates |= index->bins[*entry] != *art_known(model);
        }
        if (placed == count) return true;
    }
    return false;
}

static inline size_t entry_of(const code_index *index, double code) {
    uint64_t key = key_of(code);
    size_t entry = index->entries[hash_of(key, index->multiplier)];
    return index->keys[entry] == key ? entry : 0;
}

static inline bool is_undecided(art_set left) { return left & (left - 1); }

/* Takes the decided rows out of play, and notes how every row stands. */
static ART_INLINE void drop_decided(undecided *open) {
    size_t kept = 0;
    for (size_t i = 0, count = open->count; i < count; i++) {
        const uint32_t row = open->rows[kept] = open->rows[i];
        const art_set left = open->left[kept] = open->outcomes[row] = open->left[i];
        kept += is_undecided(left);
    }
    open->count = kept;
}

/* Narrows each row's classes to its bin, unless that would leave none. A decided row is not changed
 * by later cues, so a few may as well stay in play. */
static ART_INLINE void narrow(undecided *open, const art_set *bins) {
    uint32_t still_open = 0;
    art_set contested = 0;
    for (size_t i = 0, count = open->count; i < count; i++) {
        const art_set both = open->left[i] & bins[i], left = both ? both : open->left[i];
        const art_set several = 0u - (art_set)is_undecided(left);
        open->left[i] = left;
        still_open -= several;
        contested |= left & several;
    }
    open->contested = contested;
    if (still_open <= open->count / 2) drop_decided(open);
}

static ART_INLINE void look_up_codes(const code_index *index, const double *column, size_t width,
                                     const undecided *open, art_set *bins) {
    for (size_t i = 0, count = open->count; i < count; i++) {
        bins[i] = index->bins[entry_of(index, column[open->rows[i] * width])];
    }
}

static ART_INLINE void look_up_amounts(const art_model *model, uint16_t cue, uint8_t tier,
                                       const double *column, const undecided *open, art_set *bins) {
    const size_t width = model->config.n_inputs, count = (open->count + 7) / 8 * 8;
    double values[BLOCK];
    uint64_t holding[BLOCK]; /* as wide as a value, so that the loop vectorises */
    for (size_t i = 0; i < count; i++) values[i] = column[open->rows[i] * width], holding[i] = 0;
    for (uint16_t label = 0; label < model->label_limit; label++) {
        if (!art_has(&open->contested, label)) continue;
        const art_extent range = art_class_range(model, cue, label, tier);
        const double low = art_as_double(range.low), high = art_as_double(range.high);
        for (size_t i = 0; i < count; i++) {
            holding[i] |= ((values[i] >= low) & (values[i] <= high)) ? (uint64_t)1 << label : 0;
        }
    }
    for (size_t i = 0; i < count; i++) bins[i] = (art_set)holding[i];
}

static ART_INLINE void eliminate(const art_model *model, const code_index *indexes,
                                 const double *rows, undecided *open) {
    const uint16_t *order = ART_CBE_ARRAY(model, uint16_t, order), width = model->config.n_inputs;
    art_set bins[BLOCK];
    open->contested = *art_known(model);
    for (uint32_t row = 0; row < BLOCK; row++) {
        open->rows[row] = row < (uint32_t)open->count ? row : 0;
        open->left[row] = open->contested;
    }
    for (uint8_t tier = 0; tier < art_tiers(&model->config); tier++) {
        for (uint16_t step = 0; step < width && open->count; step++) {
            const uint16_t cue = order[step], table = art_table_of(model, cue);
            if (table == ART_NONE) {
                look_up_amounts(model, cue, tier, rows + cue, open, bins);
            } else if (!tier && indexes[table].eliminates) {
                look_up_codes(&indexes[table], rows + cue, width, open, bins);
            } else {
                continue;
            }
            narrow(open, bins);
        }
    }
    drop_decided(open);
}

ART_WIDE_VECTORS static void eliminate_widely(const art_model *model, const code_index *indexes,
                                              const double *rows, undecided *open) {
    eliminate(model, indexes, rows, open);
}

/* Whether a row has a value that is not missing; unknown codes count as missing. */
static bool has_value(const art_model *model, const code_index *indexes, const double *row) {
    for (uint16_t cue = 0; cue < model->config.n_inputs; cue++) {
        uint16_t table = art_table_of(model, cue);
        if (table == ART_NONE ? !isnan(row[cue]) : entry_of(&indexes[table], row[cue]) != 0)
            return true;
    }
    return false;
}

bool art_eliminate_rows(const art_model *model, const double *rows, size_t n, art_vote *answers) {
    const art_config *config = &model->config;
    if (config->learner != ART_CBE || config->bins == ART_BINS_OVERLAP || config->seed ||
        model->count < 2 || model->label_limit > MAX_CLASSES || n < FEWEST_ROWS) {
        return false;
    }
    code_index *indexes = malloc(sizeof *indexes * (config->n_nominal + 1u));
    bool served = indexes != NULL;
    for (uint16_t table = 0; served && table < config->n_nominal; table++) {
        served = index_codes(model, table, &indexes[table]);
    }
    /* The answer for each set of classes left, remembered since few different sets occur. */
    art_set sets[256] = {0};
    uint16_t picks[256];
    undecided open;
    for (size_t start = 0; served && start < n; start += BLOCK) {
        const size_t count = open.count = ART_MIN(n - start, BLOCK), width = config->n_inputs;
        const double *block = rows + start * width;
        /* This also brings the block into the cache. */
        served = art_first_infinite(block, count * width) == count * width;
        art_has_wide_vectors() ? eliminate_widely(model, indexes, block, &open)
                               : eliminate(model, indexes, block, &open);
        for (size_t i = 0; i < count; i++) {
            art_set left = open.outcomes[i];
            size_t at = (art_set)(left * UINT32_C(0x9E3779B1)) >> 24;
            if (sets[at] != left) sets[at] = left, picks[at] = art_commonest(model, &left);
            answers[start + i] = (art_vote){picks[at], ART_NONE, 0};
        }
        for (size_t i = 0; i < open.count; i++) {
            if (!has_value(model, indexes, block + open.rows[i] * width))
                answers[start + open.rows[i]].label = ART_NONE;
        }
    }
    free(indexes);
    return served;
}
