#include "rows.h"

#include <math.h>
#include <string.h>

#include "decimal.h"

/* Every line ends in '\n', so no loop below needs a length. */

static const char *const NAN_WORDS[] = {"nan", "-nan", "na", "n/a", "#n/a", "null", "none", NULL};
static const char *const INFINITE_WORDS[] = {"inf",       "-inf", "+inf", "infinity",
                                             "-infinity", "ovf",  NULL};
static const char *const SPREADSHEET_ERRORS[] = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                                 "#NAME?", "#NUM!",   "#NULL!",  NULL};

static inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
static inline char lower(char c) { return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c; }

static inline bool ends_cell(char c, char separator) {
    return c == separator || c == '\n' || (separator == ' ' && c == '\t');
}

static inline const char *skip_padding(const char *at, char separator) {
    while (*at == ' ' || (*at == '\t' && separator != '\t')) at++;
    return at;
}

static rows_span trimmed(const char *start, const char *end) {
    while (start < end && is_blank(*start)) start++;
    while (start < end && is_blank(end[-1])) end--;
    return (rows_span){start, (uint32_t)(end - start)};
}

static bool same_but_for_case(rows_span a, rows_span b) {
    if (a.length != b.length) return false;
    for (uint32_t i = 0; i < a.length; i++)
        if (lower(a.start[i]) != lower(b.start[i])) return false;
    return true;
}

static bool is_one_of(rows_span text, const char *const *words) {
    for (; *words; words++)
        if (lower(*text.start) == **words &&
            same_but_for_case(text, (rows_span){*words, (uint32_t)strlen(*words)}))
            return true;
    return false;
}

static bool starts_with(const char *line, const char *prefix) {
    while (*prefix && *line == *prefix) line++, prefix++;
    return !*prefix;
}

bool rows_is_comment(const char *line) {
    line = skip_padding(line, ',');
    if (*line != '#') return starts_with(line, "//") || starts_with(line, "```");
    for (const char *const *error = SPREADSHEET_ERRORS; *error; error++)
        if (starts_with(line, *error)) return false;
    return line[1] != ',' && line[1] != ';';
}

static rows_kind classify(const rows_dialect *dialect, rows_span text, double *value) {
    if (text.length == 0 || (text.length == 1 && *text.start == '?')) return ROWS_EMPTY;
    const char *end = text.start + text.length;
    bool comma = dialect->decimal_comma && memchr(text.start, ',', text.length);
    if (decimal_read(text.start, dialect->decimal_point, comma, value) == end)
        return isinf(*value) ? ROWS_INFINITE : ROWS_NUMBER;
    if (text.length == 1) return ROWS_TEXT;
    if (is_one_of(text, NAN_WORDS)) return ROWS_NAN;
    return is_one_of(text, INFINITE_WORDS) ? ROWS_INFINITE : ROWS_TEXT;
}

/* Returns where the value starts. A bare name never starts with a digit, so 12:30 is a value. */
static const char *read_key(const rows_dialect *dialect, const char *at, rows_span *key) {
    const char separator = dialect->separator;
    const char *end = at;
    *key = (rows_span){at, 0};
    if (*at == '"' && dialect->literal) {
        for (end++; *end != '"' && *end != '\n';) end++;
        if (*end != '"' || end[1] != ':') return at;
        *key = trimmed(at + 1, end);
        return skip_padding(end + 2, separator);
    }
    if (decimal_is_digit(*at) || *at == '"') return at;
    for (; *end != ':' && *end != '='; end++)
        if (ends_cell(*end, separator)) return at;
    *key = trimmed(at, end);
    return skip_padding(end + 1, separator);
}

/* Returns the separator or line end that follows the cell, or NULL for a stray quote. */
static const char *read_any_cell(const rows_dialect *dialect, const char *at, rows_cell *cell) {
    const char separator = dialect->separator, *start = at;
    cell->quoted = *at == '"';
    if (cell->quoted) {
        for (at++; *at != '"' || at[1] == '"'; at += 1 + (*at == '"'))
            if (*at == '\n') return NULL;
        cell->text = trimmed(start + 1, at++);
        if (separator != ' ') at = skip_padding(at, separator);
        if (!ends_cell(*at, separator)) return NULL;
    } else {
        while (!ends_cell(*at, separator)) at++;
        cell->text = trimmed(start, at);
        /* The second half of a quoted cell with a line break in it. */
        if (at > start && at[-1] == '"' && memchr(start, '"', (size_t)(at - start)) == at - 1)
            return NULL;
    }
    cell->kind = classify(dialect, cell->text, &cell->value);
    if (dialect->literal && cell->quoted && cell->text.length && cell->kind == ROWS_EMPTY)
        cell->kind = ROWS_TEXT;
    return at;
}

typedef struct {
    uint32_t cells;  /* all of them */
    uint32_t filled; /* up to the last that is not empty */
    const char *end; /* the line's '\n', or NULL for a stray quote */
} split_line;

static inline split_line split(const rows_dialect *shared, const char *at, rows_cell *cells,
                               uint32_t room) {
    const rows_dialect dialect = *shared;
    const char separator = dialect.separator;
    const bool comma = dialect.decimal_comma && separator != ',';
    split_line line = {0, 0, NULL};
    rows_cell spare;
    for (;; at++) {
        at = skip_padding(at, separator);
        if (separator == ' ' && *at == '\n') break;
        rows_cell *cell = line.cells < room ? cells + line.cells : &spare;
        if (dialect.keyed) at = read_key(shared, at, &cell->key);
        const char *end = decimal_read(at, dialect.decimal_point, comma, &cell->value);
        if (end && ends_cell(*end, separator) && !isinf(cell->value)) {
            cell->text = (rows_span){at, (uint32_t)(end - at)};
            cell->kind = ROWS_NUMBER;
            cell->quoted = false;
        } else if (!(end = read_any_cell(shared, at, cell))) {
            return line;
        }
        line.cells++;
        if (cell->text.length || (dialect.keyed && cell->key.length)) line.filled = line.cells;
        at = end;
        if (*at == '\n') break;
    }
    line.end = at;
    return line;
}

int32_t rows_split(const rows_dialect *dialect, const char *line, rows_cell *cells, uint32_t room) {
    split_line found = split(dialect, line, cells, room);
    return found.end ? (int32_t)found.cells : -1;
}

static uint32_t intern(rows_block *block, uint32_t slot, const rows_cell *cell) {
    const rows_span text = cell->text;
    uint32_t hash = 2166136261u + slot * 0x9E3779B9u; /* FNV-1a, seeded by the slot */
    for (uint32_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.start[i]) * 16777619u;
    for (hash ^= hash >> 15;; hash++) {
        uint32_t *bucket = block->buckets + (hash & (block->n_buckets - 1));
        if (!*bucket) {
            block->words[block->n_words] =
                (rows_word){text, slot, block->slot_words[slot]++, cell->quoted};
            *bucket = ++block->n_words;
        }
        const rows_word *word = block->words + *bucket - 1;
        if (word->slot == slot && word->quoted == cell->quoted &&
            word->text.length == text.length && !memcmp(word->text.start, text.start, text.length))
            return word->code;
    }
}

#define NO_CELL UINT32_MAX

/* Each match_ function says in block->owners which cell each column takes. */
static rows_status match_by_key(const rows_format *format, split_line line, rows_block *block,
                                uint32_t *fault) {
    const uint32_t width = format->width;
    if (line.filled > width) return ROWS_BAD_WIDTH;
    for (uint32_t column = 0; column < width; column++) block->owners[column] = NO_CELL;
    for (*fault = 0; *fault < line.filled; ++*fault) {
        uint32_t column = *fault, tries = width;
        while (block->owners[column] != NO_CELL ||
               !same_but_for_case(format->columns[column].key, block->cells[*fault].key)) {
            if (!--tries) return ROWS_BAD_KEY;
            column = (column + 1) % width;
        }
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

/* Numbers go first, so that a rejected row leaves no word behind. */
static bool store_row(const rows_format *format, rows_block *block, uint32_t *fault) {
    double *values = block->values + (size_t)block->n_usable * format->n_features;
    uint32_t first_text = format->width, end_text = 0;
    for (uint32_t i = 0; i < format->width; i++) {
        const rows_column *column = format->columns + i;
        const uint32_t owner = block->owners[i];
        if (column->slot < 0) continue;
        if (column->is_text) {
            if (!end_text) first_text = i;
            end_text = i + 1;
        } else if (owner == NO_CELL || block->cells[owner].kind < ROWS_NUMBER) {
            values[column->slot] = NAN;
        } else if (block->cells[owner].kind == ROWS_NUMBER) {
            values[column->slot] = block->cells[owner].value;
        } else {
            *fault = owner;
            return false;
        }
    }
    int32_t label = -1;
    for (uint32_t i = first_text; i < end_text; i++) {
        const int32_t slot = format->columns[i].slot;
        const uint32_t owner = block->owners[i];
        if (slot < 0 || !format->columns[i].is_text) continue;
        bool missing = owner == NO_CELL || block->cells[owner].kind == ROWS_EMPTY;
        int32_t code = missing ? -1 : (int32_t)intern(block, (uint32_t)slot, block->cells + owner);
        if ((uint32_t)slot == format->n_features)
            label = code;
        else
            values[slot] = missing ? (double)NAN : code;
    }
    block->labels[block->n_usable++] = label;
    return true;
}

static bool is_cut(const rows_format *format, split_line line, const rows_cell *cells) {
    for (uint32_t i = 0; i < line.filled; i++)
        if (i == format->width || cells[i].text.length != 1 || *cells[i].text.start != '-')
            return false;
    return true;
}

static rows_status read_row(const rows_format *format, split_line line, rows_block *block,
                            uint32_t *fault) {
    if (!line.end) return ROWS_BAD_QUOTE;
    if (is_cut(format, line, block->cells)) return ROWS_CUT;
    rows_status status = format->dialect.keyed ? match_by_key(format, line, block, fault)
                                               : match_by_place(format, line, block);
    if (status > ROWS_NO_LABEL) return status;
    return store_row(format, block, fault) ? status : ROWS_BAD_NUMBER;
}

/* Clears only as much of the word table as this many bytes can fill. */
static void reset(const rows_format *format, uint32_t length, rows_block *block) {
    uint32_t words = 0;
    for (uint32_t i = 0; i < format->width; i++)
        if (format->columns[i].is_text && format->columns[i].slot >= 0) words += block->capacity;
    if (words > length) words = length;
    for (block->n_buckets = 1; block->n_buckets <= words + words / 2;) block->n_buckets *= 2;
    memset(block->buckets, 0, block->n_buckets * sizeof *block->buckets);
    memset(block->slot_words, 0, (format->n_features + 1) * sizeof *block->slot_words);
    block->n_records = block->n_usable = block->n_words = 0;
    block->n_lines = block->n_comments = block->n_unlabelled = 0;
}

uint32_t rows_scan(const rows_format *format, const char *text, uint32_t start, uint32_t stop,
                   rows_block *block) {
    const char *const first = text + start, *const end = text + stop, *at = first;
    reset(format, stop - start, block);
    for (; at < end && block->n_records < block->capacity; block->n_lines++) {
        split_line line = {0, 0, NULL};
        if (!decimal_is_digit(*at) && rows_is_comment(at)) {
            block->n_comments++;
        } else {
            rows_record *record = block->records + block->n_records++;
            *record = (rows_record){block->n_lines, (uint32_t)(at - first), ROWS_OK, 0};
            line = split(&format->dialect, at, block->cells, format->width);
            record->status = read_row(format, line, block, &record->cell);
            block->n_unlabelled += record->status == ROWS_NO_LABEL;
        }
        at = (line.end ? line.end : (const char *)memchr(at, '\n', (size_t)(end - at))) + 1;
    }
    return (uint32_t)(at - first);
}
