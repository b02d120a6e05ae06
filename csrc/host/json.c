#include "json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "rows.h"

/* Each read_ function returns where its part of the line ends, or NULL if it is not JSON. */

typedef struct {
    char *bytes;
    size_t room, length; /* the length goes on counting past the room */
} writer;

typedef struct {
    writer out, name;
    size_t line_start;
    bool keyed;
} flattener;

static inline void put(writer *to, char byte) {
    if (to->length < to->room) to->bytes[to->length] = byte;
    to->length++;
}

static inline void put_all(writer *to, const char *bytes, size_t count) {
    if (to->length + count <= to->room) memcpy(to->bytes + to->length, bytes, count);
    to->length += count;
}

static inline const char *skip_blanks(const char *at) {
    while (*at == ' ' || *at == '\t') at++;
    return at;
}

static inline const char *read_digits(const char *at) {
    const char *start = at;
    while (*at >= '0' && *at <= '9') at++;
    return at > start ? at : NULL;
}

static const char *read_number(const char *at) {
    at += *at == '-';
    at = *at == '0' ? at + 1 : read_digits(at);
    if (at && *at == '.') at = read_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E')) at = read_digits(at + 1 + (at[1] == '-' || at[1] == '+'));
    return at;
}

static const char *read_hex_escape(const char *at, unsigned long *code) {
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u') return NULL;
    for (int i = 0; i < 4; i++)
        if (!isxdigit((unsigned char)(digits[i] = at[2 + i]))) return NULL;
    *code = strtoul(digits, NULL, 16);
    return at + 6;
}

static const char *read_escape(const char *at, unsigned long *code) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, at[1], sizeof letters - 1);
    if (letter) {
        *code = (unsigned char)meanings[letter - letters];
        return at + 2;
    }
    unsigned long second;
    const char *end = read_hex_escape(at, code),
               *pair_end = end ? read_hex_escape(end, &second) : NULL;
    if (!pair_end || (*code & 0xFC00) != 0xD800 || (second & 0xFC00) != 0xDC00) return end;
    *code = 0x10000 + ((*code & 0x3FF) << 10 | (second & 0x3FF)); /* a surrogate pair */
    return pair_end;
}

static void put_utf8(writer *to, unsigned long code) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF);
    put(to, (char)(leads[more] | code >> 6 * more));
    while (more--) put(to, (char)(0x80 | (code >> 6 * more & 0x3F)));
}

/* Starts at the opening quote. A quote within is written as `quote`. */
static inline const char *read_string(const char *at, writer *to, const char *quote) {
    for (at++; *at != '"';) {
        unsigned long code;
        if ((unsigned char)*at < ' ') return NULL;
        if (*at != '\\')
            put(to, *at++);
        else if (!(at = read_escape(at, &code)))
            return NULL;
        else if (code == '"')
            put_all(to, quote, strlen(quote));
        else
            put_utf8(to, code == '\n' || code == '\r' ? 0 : code);
    }
    return at + 1;
}

static const char *read_word(const char *at, writer *out) {
    static const char *const words[][2] = {{"null", "?"},          {"true", "\"true\""},
                                           {"false", "\"false\""}, {"NaN", "NaN"},
                                           {"Infinity", "inf"},    {"-Infinity", "-inf"}};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        const char *word = words[i][0], *end = at;
        while (*word && *word == *end) word++, end++;
        if (*word) continue;
        put_all(out, words[i][1], strlen(words[i][1]));
        return end;
    }
    return NULL;
}

static inline const char *read_cell(flattener *flat, const char *at) {
    writer *out = &flat->out;
    if (flat->name.length > flat->name.room) return NULL;
    if (out->length > flat->line_start) put(out, ',');
    if (flat->keyed) {
        put(out, '"');
        put_all(out, flat->name.bytes, flat->name.length);
        put_all(out, "\":", 2);
    }
    if (*at == '"') {
        put(out, '"');
        at = read_string(at, out, "\"\"");
        put(out, '"');
        return at;
    }
    const char *end = read_number(at);
    if (!end) return read_word(at, out);
    put_all(out, at, (size_t)(end - at));
    return end;
}

static void put_count(writer *to, unsigned long count) {
    if (count > 9) put_count(to, count / 10);
    put(to, (char)('0' + count % 10));
}

/* Starts at the bracket of an object or an array. */
static const char *read_members(flattener *flat, const char *at, int depth) {
    const char closing = *at == '{' ? '}' : ']';
    const size_t path = flat->name.length;
    if (depth > (flat->keyed ? JSON_MAX_DEPTH : 1)) return NULL;
    if (*(at = skip_blanks(at + 1)) == closing) return at + 1;
    for (unsigned long count = 1;; count++, at = skip_blanks(at + 1)) {
        flat->name.length = path;
        if (path) put(&flat->name, '.');
        if (closing == ']') {
            put_count(&flat->name, count);
        } else {
            if (*at != '"' || !(at = read_string(at, &flat->name, "'"))) return NULL;
            if (*(at = skip_blanks(at)) != ':') return NULL;
            at = skip_blanks(at + 1);
        }
        at = *at == '{' || *at == '[' ? read_members(flat, at, depth + 1) : read_cell(flat, at);
        if (!at) return NULL;
        if (*(at = skip_blanks(at)) != ',') return *at == closing ? at + 1 : NULL;
    }
}

/* A file may be one array with a row on each line, so a lone bracket and a last comma are let be.
 */
static bool read_line(flattener *flat, const char *at) {
    at = skip_blanks(at);
    if (*skip_blanks(at + (*at == '[' || *at == ']')) == '\n') return true;
    flat->keyed = *at == '{';
    flat->name.length = 0;
    if ((*at != '{' && *at != '[') || !(at = read_members(flat, at, 1))) return false;
    while (*at == ',' || *at == ' ' || *at == '\t') at++;
    return *at == '\n';
}

size_t json_flatten(const char *text, size_t length, const char *mark, size_t mark_length,
                    char *out, size_t room) {
    char name[JSON_MAX_NAME];
    flattener flat = {{out, room, 0}, {name, sizeof name, 0}, 0, false};
    for (const char *at = text, *end; at < text + length; at = end + 1) {
        end = memchr(at, '\n', (size_t)(text + length - at));
        flat.line_start = flat.out.length;
        if (!read_line(&flat, at)) {
            flat.out.length = flat.line_start;
            if (*at && !rows_is_comment(at)) put_all(&flat.out, mark, mark_length);
            put_all(&flat.out, at, (size_t)(end - at));
        }
        put(&flat.out, '\n');
    }
    return flat.out.length;
}
