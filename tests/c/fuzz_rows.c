/* libFuzzer target: three bytes choose a format and the rest is its text. Every buffer has exactly
 * the size that the headers ask for. The scanner's shortcuts must agree with the plain splitter,
 * and its numbers with strtod. */
#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/text/rows.h"

enum { MAX_WIDTH = 4, CAPACITY = 5, ROOM = 8 };
#define ARRAY(type, count) ((type *)malloc(sizeof(type) * (count)))

static double as_libc_reads(rows_span text) {
    char *copy = strndup(text.start, text.length), *comma = strchr(copy, ',');
    if (comma) *comma = '.';
    const double value = strtod(copy, NULL);
    free(copy);
    return value;
}

static void check_word(const rows_words *words, uint32_t slot, uint32_t code,
                       const rows_cell *cell) {
    const rows_word *word = words->entries;
    while (word->slot != slot || word->code != code) word++;
    assert(word < words->entries + words->count);
    assert(cell->quoted ||
           (word->length == cell->text.length &&
            !memcmp(words->spelling + word->offset, cell->text.start, word->length)));
}

static void check_row(const rows_format *format, const rows_words *words, const char *line,
                      size_t length, const double *values) {
    rows_cell cells[ROOM];
    const uint32_t size = rows_room(&format->dialect, length, ROOM);
    char *scratch = malloc(size), *spelling = malloc(size);
    const bool fits = rows_split(&format->dialect, line, cells, ROOM, scratch, spelling);
    for (uint32_t i = 0; values && fits && !format->dialect.keyed && i < format->width; i++) {
        const rows_column column = format->columns[i];
        if (column.slot < 0 || (uint32_t)column.slot == format->n_features) continue;
        const double value = values[column.slot];
        if (column.is_text) {
            assert(!isnan(value) == (cells[i].kind != ROWS_EMPTY));
            if (!isnan(value)) check_word(words, column.slot, value, cells + i);
        } else if (cells[i].kind == ROWS_NUMBER) {
            const double exact = as_libc_reads(cells[i].text);
            assert(!memcmp(&value, &exact, sizeof value));
        } else {
            assert(isnan(value) && cells[i].kind < ROWS_NUMBER);
        }
    }
    free(scratch);
    free(spelling);
}

static void scan(const rows_format *format, uint32_t text_columns, const char *text,
                 uint32_t length) {
    const uint32_t words = length * text_columns, n_features = format->n_features;
    rows_block block = {CAPACITY,
                        ARRAY(rows_record, CAPACITY),
                        ARRAY(double, CAPACITY *n_features),
                        ARRAY(int32_t, CAPACITY),
                        ARRAY(rows_cell, format->width),
                        ARRAY(uint32_t, format->width),
                        malloc(rows_room(&format->dialect, length, format->width)),
                        {ARRAY(rows_word, words),
                         ARRAY(uint32_t, ROWS_BUCKETS_PER_WORD *(words + 1)),
                         ARRAY(uint32_t, n_features + 1), malloc(length + ROWS_SPARE_BYTES)}};
    rows_quotes_pair_up(text, length);
    for (const rows_column *column = format->columns; column < format->columns + format->width;
         column++)
        if (column->slot >= 0 && !column->is_text)
            block.totals.columns[block.totals.count++] = (rows_sum){column->slot};
    for (uint32_t at = 0, used; at < length; at += used) {
        used = rows_scan(format, text, at, length, &block);
        assert(used && text[at + used - 1] == '\n');
        assert(block.n_lines >= block.n_records + block.n_comments);
        const double *values = block.values;
        for (const rows_record *record = block.records; record < block.records + block.n_records;
             record++) {
            const char *line = text + at + record->offset,
                       *end = memchr(line, '\n', text + length - line);
            check_row(format, &block.words, line, end - line,
                      record->status == ROWS_OK ? values : NULL);
            if (record->status <= ROWS_NO_LABEL) values += n_features;
        }
    }
    void *buffers[] = {block.records,       block.values,        block.labels,
                       block.cells,         block.owners,        block.scratch,
                       block.words.entries, block.words.buckets, block.words.slot_counts,
                       block.words.spelling};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) free(buffers[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 3) return 0;
    const uint8_t style = data[0], shape = data[1], roles = data[2];
    size_t length = size - 2;
    char *text = malloc(length);
    memcpy(text, data + 3, length - 1);
    text[length - 1] = '\n';

    static const uint32_t by_key[] = {0, 1, 2, 3};
    rows_column columns[MAX_WIDTH];
    const rows_dialect dialect = {",;\t "[style & 3], style & 4, !(style & 8), style & 24,
                                  style & 32};
    rows_format format = {dialect, columns, by_key, 1 + shape % MAX_WIDTH, 0, -1, shape & 4};
    uint32_t text_columns = 0;
    for (uint32_t i = 0; i < format.width; i++) {
        enum { NUMBER, WORD, LABEL, LEFT_OUT } role = roles >> 2 * i & 3;
        if (role == LABEL && format.label < 0) format.label = i;
        columns[i] = (rows_column){
            {&"abbc"[i], 1}, role <= WORD ? (int32_t)format.n_features++ : -1, role == WORD};
        text_columns += role == WORD || format.label == (int32_t)i;
    }
    if (format.label >= 0)
        columns[format.label].slot = format.n_features, columns[format.label].is_text = true;
    scan(&format, text_columns, text, length);
    free(text);
    return 0;
}
