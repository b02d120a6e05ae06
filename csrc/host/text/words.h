/* Gives each distinct text of a column a code, through one hash table for all the columns. */
#ifndef ART_HOST_WORDS_H
#define ART_HOST_WORDS_H

#include "cells.h"
#include "short_decimal.h"

#define GOLDEN UINT64_C(0x9E3779B97F4A7C15) /* 2^64 over the golden ratio, for hashing */
#ifdef __GNUC__
#define WORDS_PREFETCH __builtin_prefetch
#else
#define WORDS_PREFETCH (void)
#endif

static void words_fill_buckets(rows_words *words, uint32_t n_buckets) {
    words->n_buckets = n_buckets;
    memset(words->buckets, 0, n_buckets * sizeof *words->buckets);
    for (uint32_t i = 0; i < words->count; i++) {
        uint32_t place = words->entries[i].hash;
        while (words->buckets[place & (n_buckets - 1)]) place++;
        words->buckets[place & (n_buckets - 1)] = i + 1;
    }
}

static void words_clear(rows_words *words, uint32_t n_slots) {
    words->count = words->n_spelled = 0;
    memset(words->slot_counts, 0, n_slots * sizeof *words->slot_counts);
    words_fill_buckets(words, ROWS_BUCKETS_PER_WORD);
}

/* The first eight bytes, which for most words is all. Only the text's `end` has none to spare. */
static inline uint64_t words_head(rows_span word, const char *end) {
    static const unsigned char masks[2 * SHORT_BYTES] = {255, 255, 255, 255, 255, 255, 255, 255};
    const size_t length = word.length < SHORT_BYTES ? word.length : SHORT_BYTES;
    uint64_t head = 0, mask;
    if ((uintptr_t)end - (uintptr_t)word.start >= SHORT_BYTES)
        memcpy(&head, word.start, SHORT_BYTES);
    else
        memcpy(&head, word.start, length);
    memcpy(&mask, masks + SHORT_BYTES - length, SHORT_BYTES);
    return head & mask;
}

static uint32_t words_add(rows_words *words, rows_word word, rows_span text, uint32_t *bucket) {
    memmove(words->spelling + words->n_spelled, text.start, text.length);
    word.offset = words->n_spelled;
    words->n_spelled += text.length;
    words->spelling[words->n_spelled++] = '\n';
    word.code = words->slot_counts[word.slot]++;
    words->entries[words->count++] = word;
    *bucket = words->count;
    if (words->count > words->n_buckets / (ROWS_BUCKETS_PER_WORD / 2))
        words_fill_buckets(words, 2 * words->n_buckets);
    return word.code;
}

static inline void words_hash(const rows_words *words, uint32_t slot, rows_cell *cell,
                              const char *end) {
    const rows_span text = cell->text;
    cell->head = words_head(text, end);
    uint64_t mixed = (cell->head ^ slot * GOLDEN) * GOLDEN;
    for (uint32_t i = SHORT_BYTES; i < text.length; i += SHORT_BYTES) {
        const rows_span rest = {text.start + i, text.length - i};
        mixed = (mixed ^ mixed >> 32 ^ words_head(rest, end)) * GOLDEN;
    }
    cell->hash = (uint32_t)((mixed ^ mixed >> 32) * GOLDEN >> 32);
    WORDS_PREFETCH(words->buckets + (cell->hash & (words->n_buckets - 1)));
}

/* Of a cell that has been hashed. A word has one code for each way that its quotes are written. */
static inline uint32_t words_code(rows_words *words, uint32_t slot, const rows_cell *cell) {
    rows_span text = cell->text;
    if (cell->quoted) { /* spelled where it will stay if it is new */
        char *next = words->spelling + words->n_spelled;
        text = (rows_span){next, (uint32_t)(spell(next, text, true) - next - 1)};
    }
    for (uint32_t place = cell->hash;; place++) {
        uint32_t *bucket = words->buckets + (place & (words->n_buckets - 1));
        if (!*bucket) {
            const rows_word word = {cell->head, cell->hash, text.length, slot, 0, 0};
            return words_add(words, word, text, bucket);
        }
        const rows_word *word = words->entries + *bucket - 1;
        if (word->hash == cell->hash && word->head == cell->head && word->slot == slot &&
            word->length == text.length &&
            (cell->text.length <= SHORT_BYTES ||
             !memcmp(words->spelling + word->offset, text.start, text.length)))
            return word->code;
    }
}

#endif
