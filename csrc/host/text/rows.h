/* Turns lines of text into rows of numbers. Host only: firmware never builds this. */
#ifndef ART_HOST_ROWS_H
#define ART_HOST_ROWS_H

#include <stdbool.h>
#include <stdint.h>

/* cdef-begin */
typedef struct {
    char separator; /* ' ' stands for any run of spaces and tabs */
    bool keyed;     /* cells are name:value or name=value */
    bool decimal_point, decimal_comma;
    bool json; /* a row is an object if keyed, and else an array */
} rows_dialect;

#define ROWS_JSON_DEPTH 32
#define ROWS_JSON_NAME 200 /* bytes, with its path */
#define ROWS_SPARE_BYTES 8 /* after a word, which is read eight bytes at a time */
#define ROWS_CONTINUED 30  /* a line of just this byte stands for one that was joined to another */

typedef enum {
    ROWS_EMPTY,    /* nothing, or ? */
    ROWS_NAN,      /* NaN, NA, - and the like: missing among numbers, a word among words */
    ROWS_NUMBER,   /* a finite decimal number */
    ROWS_INFINITE, /* inf, or a number past the range of a double */
    ROWS_TEXT
} rows_kind;

typedef struct {
    const char *start;
    uint32_t length;
} rows_span;

typedef struct {
    rows_span key, text; /* without surrounding blanks and quotes */
    double value;
    uint64_t head; /* of a word: its first bytes, and its hash */
    uint32_t hash;
    rows_kind kind;
    bool quoted; /* the text has doubled quotes, which stand for one each */
} rows_cell;

typedef struct {
    rows_span key; /* its name in keyed lines */
    int32_t slot;  /* its place in a row of values; n_features for the labels, -1 for none */
    bool is_text;
} rows_column;

typedef struct {
    rows_dialect dialect;
    const rows_column *columns;
    const uint32_t *by_key; /* the columns, by their keys' length and then by their lower case */
    uint32_t width, n_features;
    int32_t label;           /* the column that a row may lack, or -1 */
    bool trailing_separator; /* rows end in a separator that starts no cell */
} rows_format;

typedef enum {
    ROWS_OK,
    ROWS_NO_LABEL,   /* usable, with every column but the label's */
    ROWS_CUT,        /* no row, but an empty line or -,-,- between two samples */
    ROWS_TOTALS,     /* no row, but the sums or means of those above */
    ROWS_BAD_SYNTAX, /* a stray quote, or broken JSON */
    ROWS_BAD_WIDTH,  /* also a line that starts with a zero byte, which marks it as spoiled */
    ROWS_BAD_KEY,
    ROWS_NO_FEATURES, /* none of its keys is a feature's */
    ROWS_BAD_NUMBER
} rows_status;

typedef struct {
    uint32_t line, offset; /* lines and bytes before it in the text */
    uint32_t status, cell; /* a rows_status, and the cell at fault */
} rows_record;

/* A distinct text of one slot. Codes count from 0 in each slot, in order of appearance. */
typedef struct {
    uint64_t head; /* its first bytes */
    uint32_t hash, length, slot, code;
    uint32_t offset; /* in the spelling */
} rows_word;

#define ROWS_BUCKETS_PER_WORD 8

/* The words of all scans since `count` was last set to 0. A scan adds at most one for each row and
 * column of text, and spells them in at most as many bytes as it reads. */
typedef struct {
    rows_word *entries;
    uint32_t *buckets;     /* ROWS_BUCKETS_PER_WORD * (the room in entries + 1) */
    uint32_t *slot_counts; /* n_features + 1 */
    char *spelling;        /* each word and a '\n', and then ROWS_SPARE_BYTES */
    uint32_t count, n_buckets, n_spelled;
} rows_words;

#define ROWS_SUMMED 8

typedef struct {
    uint32_t slot;
    double largest, sum, count;
    double sum_before_group, count_before_group; /* a group ends with a row of totals */
} rows_sum;

/* The first few columns of numbers, summed over all scans. With none, no row is ROWS_TOTALS. */
typedef struct {
    rows_sum columns[ROWS_SUMMED];
    uint32_t count;
    bool has_groups;      /* there has been a row of totals */
    bool caption_is_data; /* a word such as "average" has stood in an ordinary row */
} rows_totals;

/* The caller's memory for one scan of at most `capacity` rows. */
typedef struct {
    uint32_t capacity;
    rows_record *records; /* capacity: one for each line but the comments */
    double *values;       /* capacity * n_features: usable rows only; NaN is missing */
    int32_t *labels;      /* capacity: usable rows only; -1 is no label */
    rows_cell *cells;     /* width */
    uint32_t *owners;     /* width */
    char *scratch;        /* for JSON: rows_room of the text and the width */
    rows_words words;
    rows_totals totals;
    /* Set by the scan: */
    uint32_t n_records, n_usable, n_lines, n_comments, n_unlabelled;
} rows_block;

/* Whether the line, which must end in '\n', is a comment. */
bool rows_is_comment(const char *line);

/* Whether each of the lines has an even number of quotes, or opens a JSON object. */
bool rows_quotes_pair_up(const char *text, uint32_t length);

/* The most bytes that the keys and texts of so many cells, cut from so many bytes, may take. */
uint32_t rows_room(const rows_dialect *dialect, uint32_t length, uint32_t cells);

/* Splits a line, which must end in '\n', and spells it: each cell's key and text with a '\n' after
 * either, and then a byte for each cell's kind. `scratch` and `spelling` each have rows_room.
 * Returns the bytes spelled, or 0 if the line has bad syntax or the cells have no room. */
uint32_t rows_split(const rows_dialect *dialect, const char *line, rows_cell *cells, uint32_t room,
                    char *scratch, char *spelling);

/* Reads lines from text[start] until the block is full or text[stop - 1], which must be '\n', is
 * read. Returns the bytes used. Offsets count from start. */
uint32_t rows_scan(const rows_format *format, const char *text, uint32_t start, uint32_t stop,
                   rows_block *block);
/* cdef-end */

#endif
