/* Cuts a line of text into cells. Every line ends in '\n', so no loop here needs a length. */
#ifndef ART_HOST_CELLS_H
#define ART_HOST_CELLS_H

#include <math.h>
#include <string.h>

#include "decimal.h"
#include "rows.h"

static const char *const NAN_WORDS[] = {"nan",  "-nan", "na", "n/a", "#n/a", "null",
                                        "none", "-",    "--", "---", NULL};
static const char *const INFINITE_WORDS[] = {"inf",       "-inf", "+inf", "infinity",
                                             "-infinity", "ovf",  NULL};

static inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
static inline char lower(char c) { return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c; }

static inline bool ends_cell(char c, char separator) {
    return c == separator || c == '\n' || (separator == ' ' && c == '\t');
}

static inline const char *skip_padding(const char *at, char separator) {
    while (*at == ' ' || (*at == '\t' && separator != '\t')) at++;
    return at;
}

static inline rows_span trimmed(const char *start, const char *end) {
    while (start < end && is_blank(*start)) start++;
    while (start < end && is_blank(end[-1])) end--;
    return (rows_span){start, (uint32_t)(end - start)};
}

static inline bool same_but_for_case(rows_span a, rows_span b) {
    if (a.length != b.length) return false;
    for (uint32_t i = 0; i < a.length; i++)
        if (a.start[i] != b.start[i] && lower(a.start[i]) != lower(b.start[i])) return false;
    return true;
}

static bool is_one_of(rows_span text, const char *const *words) {
    for (; *words; words++)
        if (lower(*text.start) == **words &&
            same_but_for_case(text, (rows_span){*words, (uint32_t)strlen(*words)}))
            return true;
    return false;
}

/* Finds out what a cell holds that was taken as text. Only a column of numbers needs to know. */
static void classify(const rows_dialect *dialect, rows_cell *cell) {
    if (cell->kind != ROWS_TEXT) return;
    const rows_span text = cell->text;
    const bool comma = dialect->decimal_comma && memchr(text.start, ',', text.length);
    const char *end = decimal_read(text.start, dialect->decimal_point, comma, &cell->value);
    if (end == text.start + text.length)
        cell->kind = isinf(cell->value) ? ROWS_INFINITE : ROWS_NUMBER;
    else if (is_one_of(text, NAN_WORDS))
        cell->kind = ROWS_NAN;
    else if (is_one_of(text, INFINITE_WORDS))
        cell->kind = ROWS_INFINITE;
}

/* Returns where the value starts. A bare name never starts with a digit, so 12:30 is a value. */
static inline const char *read_key(const rows_dialect *dialect, const char *at, rows_span *key) {
    const char separator = dialect->separator;
    const char *end = at;
    *key = (rows_span){at, 0};
    if (decimal_is_digit(*at) || *at == '"') return at;
    for (; *end != ':' && *end != '='; end++)
        if (ends_cell(*end, separator)) return at;
    *key = trimmed(at, end);
    return skip_padding(end + 1, separator);
}

/* Takes a cell as empty or as text. Returns what follows it, or NULL for a stray quote. */
static inline const char *read_text(const rows_dialect *dialect, const char *at, rows_cell *cell) {
    const char separator = dialect->separator, *start = at;
    cell->quoted = false;
    if (*at == '"') {
        for (at++; *at != '"' || at[1] == '"'; at++) {
            if (*at == '\n') return NULL;
            if (*at == '"') cell->quoted = true, at++;
        }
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
    const bool is_unknown = cell->text.length == 1 && *cell->text.start == '?';
    cell->kind = !cell->text.length || is_unknown ? ROWS_EMPTY : ROWS_TEXT;
    return at;
}

typedef struct {
    uint32_t cells;   /* all of them */
    uint32_t filled;  /* up to the last that is not empty */
    const char *end;  /* the line's '\n', or NULL for a stray quote or broken JSON */
    bool is_json_row; /* even if it has no cells */
} split_line;

/* Stores the first `room` cells. */
static split_line split_cells(const rows_dialect *dialect, const char *at, rows_cell *cells,
                              uint32_t room) {
    split_line line = {0, 0, NULL, false};
    rows_cell spare;
    for (;; at++) {
        at = skip_padding(at, dialect->separator);
        if (dialect->separator == ' ' && *at == '\n') break;
        rows_cell *cell = line.cells < room ? cells + line.cells : &spare;
        cell->key = (rows_span){at, 0};
        if (dialect->keyed) at = read_key(dialect, at, &cell->key);
        if (!(at = read_text(dialect, at, cell))) return line;
        line.cells++;
        if (cell->text.length || cell->key.length) line.filled = line.cells;
        if (*at == '\n') break;
    }
    line.end = at;
    return line;
}

/* Writes the text and a '\n', and returns where they end. */
static char *spell(char *out, rows_span text, bool quoted) {
    for (uint32_t i = 0; i < text.length; i += 1u + (quoted && text.start[i] == '"'))
        *out++ = text.start[i];
    *out = '\n';
    return out + 1;
}

#endif
