#include "rows.h"

#include "cells.h"
#include "json.h"
#include "short_decimal.h"
#include "totals.h"
#include "words.h"

#define NO_CELL UINT32_MAX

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

bool rows_quotes_pair_up(const char *text, uint32_t length) {
    enum { STEP = 16 }; /* a loop of fixed length becomes a few vector instructions */
    static const unsigned char masks[2 * STEP] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    for (const char *end = text + length, *stop; text < end; text = stop + 1) {
        unsigned char lanes[STEP] = {0}, quotes = 0;
        stop = memchr(text, '\n', (size_t)(end - text));
        if (*text == '{') continue;
        for (; text < stop && end - text >= STEP; text += STEP) {
            const unsigned char *mask = masks + (stop - text < STEP ? STEP - (stop - text) : 0);
            for (int i = 0; i < STEP; i++) lanes[i] ^= (text[i] == '"') & mask[i];
        }
        for (int i = 0; i < STEP; i++) quotes ^= lanes[i];
        for (; text < stop; text++) quotes ^= *text == '"';
        if (quotes) return false;
    }
    return true;
}

uint32_t rows_room(const rows_dialect *dialect, uint32_t length, uint32_t cells) {
    return length + cells * (3u + (dialect->json ? ROWS_JSON_NAME : 0)) + ROWS_SPARE_BYTES;
}

static split_line split(const rows_dialect *dialect, const char *line, rows_cell *cells,
                        uint32_t room, char *scratch) {
    return dialect->json ? json_split(dialect, line, cells, room, scratch)
                         : split_cells(dialect, line, cells, room);
}

uint32_t rows_split(const rows_dialect *dialect, const char *line, rows_cell *cells, uint32_t room,
                    char *scratch, char *spelling) {
    const split_line found = split(dialect, line, cells, room, scratch);
    if (!found.end || found.cells > room) return 0;
    char *out = spelling;
    for (rows_cell *cell = cells; cell < cells + found.cells; cell++) {
        classify(dialect, cell);
        out = spell(spell(out, cell->key, false), cell->text, cell->quoted);
    }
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
    bool has_feature = false;
    for (uint32_t cell = 0, column = 0; cell < line.filled; cell++, column++) {
        const rows_span key = block->cells[cell].key;
        const bool is_next = column < format->width && block->owners[column] == NO_CELL &&
                             same_but_for_case(format->columns[column].key, key);
        if (!is_next && (column = find_key(format, key, block->owners)) == NO_CELL) {
            *fault = cell;
            return ROWS_BAD_KEY;
        }
        block->owners[column] = cell;
        has_feature |= (uint32_t)format->columns[column].slot < format->n_features;
    }
    return has_feature ? ROWS_OK : ROWS_NO_FEATURES;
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
    if (line.is_json_row || line.filled > format->width) return false;
    for (const rows_cell *cell = cells; cell < cells + line.filled; cell++) {
        if (cell->key.length) return false;
        for (uint32_t i = 0; i < cell->text.length; i++)
            if (cell->text.start[i] != '-') return false;
    }
    return true;
}

static rows_status read_any_row(const rows_format *format, split_line line, rows_block *block,
                                double *values, uint32_t *fault) {
    if (!line.end) return ROWS_BAD_SYNTAX;
    if (is_cut(format, line, block->cells)) return ROWS_CUT;
    const rows_status status = format->dialect.keyed ? match_by_key(format, line, block, fault)
                                                     : match_by_place(format, line, block);
    for (uint32_t i = 0; i < format->width && status <= ROWS_NO_LABEL; i++) {
        if (!takes_number(format->columns + i)) continue;
        double *value = values + format->columns[i].slot;
        *value = NAN;
        if (block->owners[i] == NO_CELL) continue;
        rows_cell *cell = block->cells + block->owners[i];
        classify(&format->dialect, cell);
        if (cell->kind == ROWS_NUMBER) *value = cell->value;
        if (cell->kind > ROWS_NUMBER) {
            *fault = block->owners[i];
            return ROWS_BAD_NUMBER;
        }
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

/* The same for short numbers in quotes. */
static cursor read_quoted_numbers(const rows_format *format, cursor next, const char *end,
                                  double *values) {
    const char mark = format->dialect.decimal_point ? '.' : ',';
    const rows_column *last = format->columns + format->width - 1;
    for (; next.column < last && takes_number(next.column); next.column++) {
        if (*next.at != '"' || end - next.at <= SHORT_BYTES) break;
        const char *stop = short_decimal(next.at + 1, '"', mark, values + next.column->slot);
        if (!stop || *stop == '\n' || stop[1] != format->dialect.separator) break;
        next.at = stop + 2;
    }
    return next;
}

/* Reads on for as long as the cells are bare words with a separator after them. */
static cursor read_bare_words(const rows_format *format, cursor next, const char *end,
                              rows_block *block) {
    const char separator = format->dialect.separator;
    const rows_column *last = format->columns + format->width - 1;
    for (; next.column < last && !takes_number(next.column); next.column++) {
        const char *stop = short_cell_end(next.at, end, separator);
        /* Blanks and quotes are below '#'. Dashes alone may be a cut, and ? is missing. */
        if (!stop || *stop == '\n' || stop == next.at || (unsigned char)*next.at < '#' ||
            (unsigned char)stop[-1] < '#' || *next.at == '-' || *next.at == '?')
            break;
        const uint32_t i = (uint32_t)(next.column - format->columns);
        rows_cell *cell = block->cells + (block->owners[i] = i);
        cell->text = (rows_span){next.at, (uint32_t)(stop - next.at)};
        cell->kind = ROWS_TEXT, cell->quoted = false;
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
        if (!dialect.keyed) {
            cursor next = {at, column};
            if (*at == '"')
                next = read_quoted_numbers(format, next, end, values);
            else if (takes_number(column))
                next = read_short_numbers(format, next, end, values);
            else if (separator != ' ')
                next = read_bare_words(format, next, end, block);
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
            if (!i && (!cell->text.length || *cell->text.start == '-')) return NULL;
            if (!cell->text.length && (format->trailing_separator || separator == ' ')) return NULL;
        }
        if (column == last) break;
        if (*at != separator && (separator != ' ' || *at != '\t')) return NULL;
    }
    at += *at == separator;
    return *at == '\n' ? at : NULL;
}

/* The same shortcut for a JSON object that has just the table's keys, in their order. */
static const char *read_usual_object(const rows_format *format, const char *at, const char *end,
                                     rows_block *block, double *values) {
    json_reader reader;
    reader.scratch = block->scratch;
    for (uint32_t i = 0; i < format->width; i++) {
        const rows_column *column = format->columns + i;
        const rows_span key = column->key;
        if (*at != (i ? ',' : '{')) return NULL;
        at += 1 + (at[1] == ' ');
        if ((size_t)(end - at) < key.length + sizeof "\"\": " || *at++ != '"') return NULL;
        for (const char *letter = key.start; letter < key.start + key.length;)
            if (*at++ != *letter++) return NULL;
        if (at[0] != '"' || at[1] != ':') return NULL;
        at += 2 + (at[2] == ' ');
        const bool may_be_short = takes_number(column) && end - at >= SHORT_BYTES;
        const char *stop = may_be_short ? short_decimal(at, ',', '.', values + column->slot) : NULL;
        if (!stop) {
            rows_cell *cell = block->cells + (block->owners[i] = i);
            if (!(stop = json_scalar(&reader, at, cell))) return NULL;
            if (takes_number(column) && cell->kind != ROWS_NUMBER) return NULL;
            if (takes_number(column)) values[column->slot] = cell->value;
        }
        at = stop;
    }
    return at[0] == '}' && at[1] == '\n' ? at + 1 : NULL;
}

/* ---- Words ---- */

/* The columns from the first to the last that is stored as words. */
typedef struct {
    uint32_t first, end;
} word_columns;

static inline bool takes_word(const rows_column *column) {
    return column->is_text && column->slot >= 0;
}

/* All the row's words are hashed before any is looked up, so that the waits for memory overlap. */
static inline void store_words(const rows_format *format, word_columns among, const char *end,
                               rows_block *block, double *values) {
    rows_words *words = &block->words;
    for (uint32_t i = among.first; i < among.end; i++)
        if (takes_word(format->columns + i) && block->owners[i] != NO_CELL)
            words_hash(words, (uint32_t)format->columns[i].slot, block->cells + block->owners[i],
                       end);
    int32_t label = -1;
    for (uint32_t i = among.first; i < among.end; i++) {
        if (!takes_word(format->columns + i)) continue;
        const uint32_t slot = (uint32_t)format->columns[i].slot, known = words->count;
        const rows_cell *cell =
            block->owners[i] == NO_CELL ? NULL : block->cells + block->owners[i];
        const bool missing = !cell || cell->kind == ROWS_EMPTY;
        const int32_t code = missing ? -1 : (int32_t)words_code(words, slot, cell);
        if (words->count > known && block->totals.count)
            block->totals.caption_is_data |= totals_is_caption(cell->text);
        if (slot == format->n_features)
            label = code;
        else
            values[slot] = missing ? (double)NAN : code;
    }
    block->labels[block->n_usable++] = label;
}

static bool has_caption(const rows_format *format, const rows_block *block) {
    for (uint32_t i = 0; i < format->width; i++)
        if (!takes_number(format->columns + i) && block->owners[i] != NO_CELL &&
            totals_is_caption(block->cells[block->owners[i]].text))
            return true;
    return false;
}

static inline bool is_totals(const rows_format *format, rows_block *block, const double *values) {
    rows_totals *totals = &block->totals;
    const bool adds_up = totals_add_up(totals, values, false) ||
                         (totals->has_groups && totals_add_up(totals, values, true));
    if (adds_up && !totals->caption_is_data && has_caption(format, block)) {
        totals_end_group(totals);
        return true;
    }
    totals_add(totals, values);
    return false;
}

/* ---- Blocks ---- */

static word_columns find_word_columns(const rows_format *format) {
    word_columns among = {0, 0};
    for (uint32_t i = 0; i < format->width; i++)
        if (takes_word(format->columns + i))
            among = (word_columns){among.end ? among.first : i, i + 1};
    return among;
}

/* Fills in the record's status, and returns the line's '\n' if it was reached. */
static inline const char *read_row(const rows_format *format, const char *at, const char *end,
                                   rows_block *block, double *values, rows_record *record) {
    if (!*at) {
        record->status = ROWS_BAD_WIDTH;
        return NULL;
    }
    const char *usual = !format->dialect.json   ? read_usual_row(format, at, end, block, values)
                        : format->dialect.keyed ? read_usual_object(format, at, end, block, values)
                                                : NULL;
    if (usual) return usual;
    const split_line line =
        split(&format->dialect, at, block->cells, format->width, block->scratch);
    record->status = read_any_row(format, line, block, values, &record->cell);
    return line.end;
}

uint32_t rows_scan(const rows_format *format, const char *text, uint32_t start, uint32_t stop,
                   rows_block *block) {
    const char *const first = text + start, *const end = text + stop, *at = first;
    const word_columns among = find_word_columns(format);
    if (!block->words.count) words_clear(&block->words, format->n_features + 1);
    block->n_records = block->n_usable = 0;
    block->n_lines = block->n_comments = block->n_unlabelled = 0;
    for (; at < end && block->n_records < block->capacity; block->n_lines++) {
        const char *line_end = NULL;
        if (may_start_comment(*at) && rows_is_comment(at)) {
            block->n_comments++;
        } else if (*at != ROWS_CONTINUED || at[1] != '\n') {
            double *values = block->values + (size_t)block->n_usable * format->n_features;
            rows_record *record = block->records + block->n_records++;
            *record = (rows_record){block->n_lines, (uint32_t)(at - first), ROWS_OK, 0};
            line_end = read_row(format, at, end, block, values, record);
            if (record->status <= ROWS_NO_LABEL && is_totals(format, block, values))
                record->status = ROWS_TOTALS;
            if (record->status <= ROWS_NO_LABEL) store_words(format, among, end, block, values);
            block->n_unlabelled += record->status == ROWS_NO_LABEL;
        }
        at = (line_end ? line_end : (const char *)memchr(at, '\n', (size_t)(end - at))) + 1;
    }
    return (uint32_t)(at - first);
}
