/* Cuts a JSON object or array, on one line, into cells. A nested value is named by its path. */
#ifndef ART_HOST_JSON_H
#define ART_HOST_JSON_H

#include "cells.h"

/* JSON's own, and those of Python's printed dicts. */
static const char *const JSON_NOTHING[] = {"null", "none", NULL};
static const char *const JSON_WORDS[] = {"true", "false", "nan", NULL};

typedef struct {
    rows_cell *cells;
    uint32_t room, count;
    char *scratch; /* the next free byte, for paths and for strings with escapes */
    char path[ROWS_JSON_NAME];
} json_reader;

static inline const char *json_skip_blanks(const char *at) { return skip_padding(at, ','); }

/* The value of four hexadecimal digits, or -1. */
static long json_code_unit(const char *at) {
    long unit = 0;
    for (int i = 0; i < 4; i++) {
        const char digit = lower(at[i]);
        if (!decimal_is_digit(digit) && (digit < 'a' || digit > 'f')) return -1;
        unit = 16 * unit + (digit >= 'a' ? digit - 'a' + 10 : digit - '0');
    }
    return unit;
}

static char *json_write_utf8(char *out, long code) {
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

/* Reads what follows a backslash. Returns where that ends, or NULL. */
static const char *json_escape(const char *at, long *code) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (*at != 'u') {
        const char *found = memchr(letters, *at, sizeof letters - 1);
        if (found) *code = meanings[found - letters];
        return found ? at + 1 : NULL;
    }
    if ((*code = json_code_unit(at + 1)) < 0) return NULL;
    at += 5;
    const long low = at[0] == '\\' && at[1] == 'u' ? json_code_unit(at + 2) : 0;
    if ((*code & 0xFC00) != 0xD800 || (low & 0xFC00) != 0xDC00) return at;
    *code = 0x10000 + ((*code & 0x3FF) << 10 | (low & 0x3FF));
    return at + 6;
}

/* A line break becomes a space, as it does in a quoted cell. */
static const char *json_escaped_string(json_reader *reader, const char *at, rows_span *text) {
    char *out = reader->scratch;
    while (*at != '"') {
        long code;
        if ((unsigned char)*at < ' ') return NULL;
        if (*at != '\\')
            *out++ = *at++;
        else if ((at = json_escape(at + 1, &code)))
            out = json_write_utf8(out, code == '\n' || code == '\r' ? ' ' : code);
        else
            return NULL;
    }
    *text = trimmed(reader->scratch, out);
    *out = '\n';
    reader->scratch = out + 1;
    return at + 1;
}

/* From the opening quote. Returns what follows the closing one, or NULL. */
static inline const char *json_string(json_reader *reader, const char *at, rows_span *text) {
    const char *start = ++at;
    for (; *at != '"'; at++)
        if (*at == '\\' || (unsigned char)*at < ' ')
            return json_escaped_string(reader, start, text);
    *text = trimmed(start, at);
    return at + 1;
}

static inline const char *json_scalar(json_reader *reader, const char *at, rows_cell *cell) {
    cell->quoted = false;
    if (*at == '"') {
        at = json_string(reader, at, &cell->text);
        cell->kind = at && cell->text.length ? ROWS_TEXT : ROWS_EMPTY;
        return at;
    }
    const char *end = decimal_read(at, true, false, &cell->value);
    if (end) {
        cell->text = (rows_span){at, (uint32_t)(end - at)};
        cell->kind = isinf(cell->value) ? ROWS_INFINITE : ROWS_NUMBER;
        return end;
    }
    for (end = at + (*at == '-'); lower(*end) >= 'a' && lower(*end) <= 'z';) end++;
    cell->text = (rows_span){at, (uint32_t)(end - at)};
    cell->kind = is_one_of(cell->text, JSON_NOTHING) ? ROWS_EMPTY : ROWS_TEXT;
    const bool is_known = cell->kind == ROWS_EMPTY || is_one_of(cell->text, JSON_WORDS) ||
                          is_one_of(cell->text, INFINITE_WORDS);
    return is_known ? end : NULL;
}

/* Adds a key to the first `length` bytes of the path. Returns the new length, or -1. */
static int json_extend_path(json_reader *reader, int length, rows_span key) {
    if ((uint32_t)length + (length > 0) + key.length > ROWS_JSON_NAME) return -1;
    if (length) reader->path[length++] = '.';
    memcpy(reader->path + length, key.start, key.length);
    return length + (int)key.length;
}

/* Writes the number before `end`. */
static rows_span json_index(uint32_t number, char *end) {
    char *at = end;
    for (; number; number /= 10) *--at = (char)('0' + number % 10);
    return (rows_span){at, (uint32_t)(end - at)};
}

/* Reads an object or array whose path has `named` bytes. Returns what follows it, or NULL. */
static const char *json_members(json_reader *reader, const char *at, int named, int depth) {
    const bool is_object = *at == '{';
    const char closing = is_object ? '}' : ']';
    for (uint32_t number = 1;; number++) {
        if (*(at = json_skip_blanks(at + 1)) == closing) return at + 1; /* even after a comma */
        char digits[sizeof "4294967295"];
        rows_span key = {at, 0};
        if (is_object) {
            if (*at != '"' || !(at = json_string(reader, at, &key))) return NULL;
            if (*(at = json_skip_blanks(at)) != ':' || key.length > ROWS_JSON_NAME) return NULL;
            at = json_skip_blanks(at + 1);
        } else if (depth > 1) {
            key = json_index(number, digits + sizeof digits);
        }
        const bool is_nested = *at == '{' || *at == '[';
        const int length = is_nested || depth > 1 ? json_extend_path(reader, named, key) : 0;
        if (length < 0) return NULL;
        if (is_nested) {
            if (depth == ROWS_JSON_DEPTH || (depth == 1 && !is_object)) return NULL;
            at = json_members(reader, at, length, depth + 1);
        } else {
            rows_cell spare;
            rows_cell *cell = reader->count < reader->room ? reader->cells + reader->count : &spare;
            if (depth > 1 && cell != &spare) {
                key = (rows_span){memcpy(reader->scratch, reader->path, (size_t)length),
                                  (uint32_t)length};
                reader->scratch += length;
            }
            cell->key = key;
            reader->count++;
            at = json_scalar(reader, at, cell);
        }
        if (!at) return NULL;
        if (*(at = json_skip_blanks(at)) != ',') return *at == closing ? at + 1 : NULL;
    }
}

/* A file may be one array with a row on each line, so its brackets and commas are passed over. */
static split_line json_split(const rows_dialect *dialect, const char *at, rows_cell *cells,
                             uint32_t room, char *scratch) {
    json_reader reader;
    reader.cells = cells, reader.room = room, reader.count = 0, reader.scratch = scratch;
    const char opening = dialect->keyed ? '{' : '[';
    if (*(at = json_skip_blanks(at)) == '[') {
        const char *inside = json_skip_blanks(at + 1);
        if (*inside == opening || *inside == '\n') at = inside;
    }
    const bool is_row = *at == opening;
    if (is_row && !(at = json_members(&reader, at, 0, 1))) return (split_line){0, 0, NULL, false};
    if (*(at = json_skip_blanks(at)) == ',' || *at == ']') at = json_skip_blanks(at + 1);
    return (split_line){reader.count, reader.count, *at == '\n' ? at : NULL, is_row};
}

#endif
