#include "rows.h"

#include "cells.h"
#include "short_decimal.h"
#include "totals.h"

#define NO_CELL UINT32_MAX
#define GOLDEN UINT64_C(0x9E3779B97F4A7C15) /* 2^64 over the golden ratio, for hashing */

static const char *const SPREADSHEET_ERRORS[] = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                                 "#NAME?", "#NUM!",   "#NULL!",  NULL};

static bool starts_with(const char *line, const char *prefix) {
    while (*prefix && *line == *prefix) line++, prefix++;
    return !*prefix;
}

static inline bool may_start_comment(char c) {
    return (c == '#') | (c == '/') | (c == '`') | is_blank(c);
}

bool rows_is_comment(const char *line) {
    line = skip_padding(line, ',');
    if (*line != '#') return starts_with(line, "//") || starts_with(line, "```");
    for (const char *const *error = SPREADSHEET_ERRORS; *error; error++)
        if (starts_with(line, *error)) return false;
    return line[1] != ',' && line[1] != ';';
}

uint32_t rows_split(const rows_dialect *dialect, const char *line, rows_cell *cells, uint32_t room,
                    char *spelling) {
    const split_line found = split(dialect, line, cells, room);
    if (!found.end || found.cells > room) return 0;
    char *out = spelling;
    for (const rows_cell *cell = cells; cell < cells + found.cells; cell++)
        out = spell(spell(out, cell->key, false), cell->text, cell->quoted);
    for (uint32_t i = 0; i < found.cells; i++) *out++ = (char)cells[i].kind;
    return (uint32_t)(out - spelling);
}

/* ---- Which cell each column takes: the match_ functions say so in block->owners ---- */

static int compare_keys(rows_span a, rows_span b) {
    if (a.length != b.length) return a.length < b.length ? -1 : 1;
    for (uint32_t i = 0; i < a.length; i++)
        if (lower(a.start[i]) != lower(b.start[i]))
            return (unsigned char)lower(a.start[i]) - (unsigned char)lower(b.start[i]);
    return 0;
}

/* The first free column with this key. */
static uint32_t find_key(const rows_format *format, rows_span key, const uint32_t *owners) {
    uint32_t low = 0;
    for (uint32_t high = format->width; low < high;) {
        const uint32_t middle = (low + high) / 2;
        const uint32_t column = format->by_key[middle];
        const int order = compare_keys(format->columns[column].key, key);
        if (order < 0 || (order == 0 && owners[column] != NO_CELL))
            low = middle + 1;
        else
            high = middle;
    }
    const uint32_t column = low < format->width ? format->by_key[low] : NO_CELL;
    return column != NO_CELL && same_but_for_case(format->columns[column].key, key) ? column
                                                                                    : NO_CELL;
}

static rows_status match_by_key(const rows_format *format, split_line line, rows_block *block,
                                uint32_t *fault) {
    if (line.filled > format->width) return ROWS_BAD_WIDTH;
    for (uint32_t column = 0; column < format->width; column++) block->owners[column] = NO_CELL;
    for (*fault = 0; *fault < line.filled; ++*fault) {
        const uint32_t column = find_key(format, block->cells[*fault].key, block->owners);
        if (column == NO_CELL) return ROWS_BAD_KEY;
        block->owners[column] = *fault;
    }
    return ROWS_OK;
}

static rows_status match_by_place(const rows_format *format, split_line line, rows_block *block) {
    const uint32_t width = format->width;
    uint32_t count = line.cells - (format->trailing_separator && line.filled < line.cells);
    bool lacks_label = format->label >= 0 && count + 1 == width;
    if (line.filled > width || (count < width && !lacks_label)) return ROWS_BAD_WIDTH;
    for (uint32_t column = 0; column < width; column++) block->owners[column] = column;
    if (!lacks_label) return ROWS_OK;
    block->owners[format->label] = NO_CELL;
    for (uint32_t column = (uint32_t)format->label + 1; column < width; column++)
        block->owners[column]--;
    return ROWS_NO_LABEL;
}

/* ---- A row's numbers, with its words left in their cells ---- */

static inline bool takes_number(const rows_column *column) {
    return !column->is_text && column->slot >= 0;
}

static bool is_cut(const rows_format *format, split_line line, const rows_cell *cells) {
    for (uint32_t i = 0; i < line.filled; i++)
        if (i == format->width || cells[i].text.length != 1 || *cells[i].text.start != '-')
            return false;
    return true;
}

static rows_status read_any_row(const rows_format *format, split_line line, rows_block *block,
                                double *values, uint32_t *fault) {
    if (!line.end) return ROWS_BAD_QUOTE;
    if (is_cut(format, line, block->cells)) return ROWS_CUT;
    rows_status status = format->dialect.keyed ? match_by_key(format, line, block, fault)
                                               : match_by_place(format, line, block);
    for (uint32_t i = 0; i < format->width && status <= ROWS_NO_LABEL; i++) {
        if (!takes_number(format->columns + i)) continue;
        *fault = block->owners[i];
        const rows_kind kind = *fault == NO_CELL ? ROWS_EMPTY : block->cells[*fault].kind;
        if (kind > ROWS_NUMBER) return ROWS_BAD_NUMBER;
        values[format->columns[i].slot] = kind == ROWS_NUMBER ? block->cells[*fault].value : NAN;
    }
    return status;
}

/* Where in a line the next column starts. */
typedef struct {
    const char *at;
    const rows_column *column;
} cursor;

/* Reads on for as long as the cells are short numbers with a separator after them. */
static cursor read_short_numbers(const rows_format *format, cursor next, const char *end,
                                 double *values) {
    const char separator = format->dialect.separator;
    const char mark = format->dialect.decimal_point ? '.' : ',';
    const rows_column *last = format->columns + format->width - 1;
    for (; next.column < last && takes_number(next.column); next.column++) {
        while (*next.at == ' ') next.at++;
        if (end - next.at < SHORT_BYTES) break;
        const char *stop = short_decimal(next.at, separator, mark, values + next.column->slot);
        if (!stop || *stop == '\n') break;
        next.at = stop + 1;
    }
    return next;
}

/* A shortcut to the same result for a row with every cell in its place and no number missing.
 * Returns the line's '\n', or NULL for any other line. */
static inline const char *read_usual_row(const rows_format *format, const char *at, const char *end,
                                         rows_block *block, double *values) {
    const rows_dialect dialect = format->dialect;
    const char separator = dialect.separator;
    const rows_column *column = format->columns, *last = column + format->width - 1;
    for (;; column++, at++) {
        if (!dialect.keyed && *at != '"' && takes_number(column)) {
            const cursor next = read_short_numbers(format, (cursor){at, column}, end, values);
            at = next.at, column = next.column;
        }
        at = skip_padding(at, separator);
        if (dialect.keyed) {
            rows_span key;
            at = read_key(&dialect, at, &key);
            if (!same_but_for_case(key, column->key)) return NULL;
        }
        if (takes_number(column)) {
            const bool quoted = *at == '"';
            const bool comma = dialect.decimal_comma && (quoted || separator != ',');
            if (quoted) at++;
            at = decimal_read(at, dialect.decimal_point, comma, values + column->slot);
            if (!at || isinf(values[column->slot]) || (quoted && *at++ != '"')) return NULL;
        } else {
            const uint32_t i = (uint32_t)(column - format->columns);
            rows_cell *cell = block->cells + (block->owners[i] = i);
            if (!(at = read_text(&dialect, at, cell))) return NULL;
            /* These may be a cut, or the nothing after a last separator. */
            if (!i && cell->text.length < 2 && (!cell->text.length || *cell->text.start == '-'))
                return NULL;
            if (!cell->text.length && (format->trailing_separator || separator == ' ')) return NULL;
        }
        if (column == last) break;
        if (*at != separator && (separator != ' ' || *at != '\t')) return NULL;
    }
    at += *at == separator;
    return *at == '\n' ? at : NULL;
}

/* ---- Words ---- */

/* A word's first eight bytes, which for most words is all. The text goes on until `end`. */
static inline uint64_t head_of(rows_span word, const char *end) {
    static const unsigned char masks[2 * SHORT_BYTES] = {255, 255, 255, 255, 255, 255, 255, 255};
    const size_t length = word.length < SHORT_BYTES ? word.length : SHORT_BYTES;
    uint64_t head = 0, mask;
    if (end - word.start >= SHORT_BYTES)
        memcpy(&head, word.start, SHORT_BYTES);
    else
        memcpy(&head, word.start, length);
    memcpy(&mask, masks + SHORT_BYTES - length, SHORT_BYTES);
    return head & mask;
}

static void add_word(rows_block *block, rows_word word) {
    char *end = spell(block->spelling + block->n_spelled, word.text, word.quoted);
    block->n_spelled = (uint32_t)(end - block->spelling);
    block->totals.caption_is_data |= is_one_of(word.text, TOTALS_CAPTIONS);
    block->slots[block->n_words] = word.slot;
    word.code = block->slot_words[word.slot]++;
    block->words[block->n_words++] = word;
}

static inline uint32_t intern(rows_block *block, uint32_t slot, const rows_cell *cell,
                              const char *end) {
    const rows_span text = cell->text;
    const uint64_t head = head_of(text, end);
    uint64_t hash = (head ^ slot * GOLDEN) * GOLDEN;
    for (uint32_t i = SHORT_BYTES; i < text.length; i += SHORT_BYTES)
        hash = (hash ^ hash >> 32 ^ head_of((rows_span){text.start + i, text.length - i}, end)) *
               GOLDEN;
    for (uint32_t place = (uint32_t)((hash ^ hash >> 32) * GOLDEN >> 32);; place++) {
        uint32_t *bucket = block->buckets + (place & (block->n_buckets - 1));
        if (!*bucket) {
            add_word(block, (rows_word){head, text, slot, 0, cell->quoted});
            *bucket = block->n_words;
        }
        const rows_word *word = block->words + *bucket - 1;
        if (word->head == head && word->slot == slot && word->quoted == cell->quoted &&
            word->text.length == text.length &&
            (text.length <= SHORT_BYTES || !memcmp(word->text.start, text.start, text.length)))
            return word->code;
    }
}

/* The columns from the first to the last that is stored as words. */
typedef struct {
    uint32_t first, end;
} word_columns;

static inline void store_words(const rows_format *format, word_columns among, const char *end,
                               rows_block *block, double *values) {
    int32_t label = -1;
    for (uint32_t i = among.first; i < among.end; i++) {
        const int32_t slot = format->columns[i].slot;
        if (slot < 0 || !format->columns[i].is_text) continue;
        const uint32_t owner = block->owners[i];
        bool missing = owner == NO_CELL || block->cells[owner].kind == ROWS_EMPTY;
        int32_t code =
            missing ? -1 : (int32_t)intern(block, (uint32_t)slot, block->cells + owner, end);
        if ((uint32_t)slot == format->n_features)
            label = code;
        else
            values[slot] = missing ? (double)NAN : code;
    }
    block->labels[block->n_usable++] = label;
}

static bool has_caption(const rows_format *format, const rows_block *block) {
    for (uint32_t i = 0; i < format->width; i++)
        if (!takes_number(format->columns + i) && block->owners[i] != NO_CELL &&
            is_one_of(block->cells[block->owners[i]].text, TOTALS_CAPTIONS))
            return true;
    return false;
}

static inline bool is_totals(const rows_format *format, rows_block *block, const double *values) {
    rows_totals *totals = &block->totals;
    const unsigned signs = totals_judge(totals, values);
    if (signs & TOTALS_SURE || (signs && !totals->caption_is_data && has_caption(format, block))) {
        totals->found |= signs;
        return true;
    }
    totals_add(totals, values);
    return false;
}

/* ---- Blocks ---- */

/* Clears only as much of the word table as this many bytes can fill. */
static word_columns reset(const rows_format *format, uint32_t length, rows_block *block) {
    word_columns among = {0, 0};
    uint32_t words = 0;
    for (uint32_t i = 0; i < format->width; i++) {
        if (!format->columns[i].is_text || format->columns[i].slot < 0) continue;
        among = (word_columns){words ? among.first : i, i + 1};
        words += block->capacity;
    }
    if (words > length) words = length;
    for (block->n_buckets = 1; block->n_buckets <= words + words / 2;) block->n_buckets *= 2;
    memset(block->buckets, 0, block->n_buckets * sizeof *block->buckets);
    memset(block->slot_words, 0, (format->n_features + 1) * sizeof *block->slot_words);
    block->n_records = block->n_usable = block->n_words = block->n_spelled = 0;
    block->n_lines = block->n_comments = block->n_unlabelled = 0;
    return among;
}

uint32_t rows_scan(const rows_format *format, const char *text, uint32_t start, uint32_t stop,
                   rows_block *block) {
    const char *const first = text + start, *const end = text + stop, *at = first;
    const word_columns among = reset(format, stop - start, block);
    for (; at < end && block->n_records < block->capacity; block->n_lines++) {
        const char *line_end = NULL;
        if (may_start_comment(*at) && rows_is_comment(at)) {
            block->n_comments++;
        } else {
            double *values = block->values + (size_t)block->n_usable * format->n_features;
            rows_record *record = block->records + block->n_records++;
            *record = (rows_record){block->n_lines, (uint32_t)(at - first), ROWS_OK, 0};
            if (!*at) {
                record->status = ROWS_BAD_WIDTH;
            } else if (!(line_end = read_usual_row(format, at, end, block, values))) {
                const split_line line = split(&format->dialect, at, block->cells, format->width);
                record->status = read_any_row(format, line, block, values, &record->cell);
            }
            if (record->status <= ROWS_NO_LABEL && is_totals(format, block, values))
                record->status = ROWS_TOTALS;
            if (record->status <= ROWS_NO_LABEL) store_words(format, among, end, block, values);
            block->n_unlabelled += record->status == ROWS_NO_LABEL;
        }
        at = (line_end ? line_end : (const char *)memchr(at, '\n', (size_t)(end - at))) + 1;
    }
    return (uint32_t)(at - first);
}
