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
    bool literal; /* as in JSON, names are quoted and "?" is a word */
} rows_dialect;

typedef enum {
    ROWS_EMPTY,    /* nothing, or ? */
    ROWS_NAN,      /* NaN, NA and the like: missing among numbers, a word among words */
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
    rows_kind kind;
    bool quoted; /* a doubled quote in text stands for one */
} rows_cell;

typedef struct {
    rows_span key; /* its name in keyed lines */
    int32_t slot;  /* its place in a row of values; n_features for the labels, -1 for none */
    bool is_text;
} rows_column;

typedef struct {
    rows_dialect dialect;
    const rows_column *columns;
    uint32_t width, n_features;
    int32_t label;           /* the column that a row may lack, or -1 */
    bool trailing_separator; /* rows end in a separator that starts no cell */
} rows_format;

typedef enum {
    ROWS_OK,
    ROWS_NO_LABEL, /* usable, with every column but the label's */
    ROWS_CUT,      /* no row, but an empty line or -,-,- between two samples */
    ROWS_BAD_QUOTE,
    ROWS_BAD_WIDTH,
    ROWS_BAD_KEY,
    ROWS_BAD_NUMBER
} rows_status;

typedef struct {
    uint32_t line, offset; /* lines and bytes before it in the text */
    uint32_t status, cell; /* a rows_status, and the cell at fault */
} rows_record;

/* A distinct text of one slot. Codes count from 0 in each slot, in order of appearance. */
typedef struct {
    rows_span text;
    uint32_t slot, code;
    bool quoted;
} rows_word;

/* The caller's memory for one scan of at most `capacity` rows. */
typedef struct {
    uint32_t capacity;
    rows_record *records; /* capacity: one for each line but the comments */
    double *values;       /* capacity * n_features: usable rows only; NaN is missing */
    int32_t *labels;      /* capacity: usable rows only; -1 is no label */
    rows_word *words;     /* capacity * text columns */
    uint32_t *buckets;    /* three times the room in words, plus one */
    uint32_t *slot_words; /* n_features + 1 */
    rows_cell *cells;     /* width */
    uint32_t *owners;     /* width */
    uint32_t n_buckets, n_records, n_usable, n_words, n_lines, n_comments,
        n_unlabelled; /* set by the scan */
} rows_block;

/* Whether the line, which must end in '\n', is a comment. */
bool rows_is_comment(const char *line);

/* Splits one line, which must end in '\n', and stores its first `room` cells. Returns how many it
 * has, or -1 if its quotes do not pair up. */
int32_t rows_split(const rows_dialect *dialect, const char *line, rows_cell *cells, uint32_t room);

/* Reads lines from text[start] until the block is full or text[stop - 1], which must be '\n', is
 * read. Returns the bytes used. Offsets count from start, and words point into the text. */
uint32_t rows_scan(const rows_format *format, const char *text, uint32_t start, uint32_t stop,
                   rows_block *block);
/* cdef-end */

#endif
