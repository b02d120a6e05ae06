/* Reads a cell such as -12.345 from one 64-bit load, with no branch that hangs on its length. */
#ifndef ART_HOST_SHORT_DECIMAL_H
#define ART_HOST_SHORT_DECIMAL_H

#include <string.h>

#include "decimal.h"

#define SHORT_BYTES 8

#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && FLT_EVAL_METHOD != 2
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* The lowest set bit is the top bit of the first byte that equals `byte`. */
static inline uint64_t short_find(uint64_t bytes, char byte) {
    bytes ^= EACH_BYTE(byte);
    return (bytes - EACH_BYTE(1)) & ~bytes & EACH_BYTE(0x80);
}

/* The separator or '\n' after a cell, or NULL if that is too close to the end of the text. */
static inline const char *short_cell_end(const char *at, const char *end, char separator) {
    for (uint64_t bytes; end - at >= SHORT_BYTES; at += SHORT_BYTES) {
        memcpy(&bytes, at, SHORT_BYTES);
        const uint64_t stops = short_find(bytes, separator) | short_find(bytes, '\n');
        if (stops) return at + __builtin_ctzll(stops) / 8;
    }
    return NULL;
}

/* Eight digits, the first in the lowest byte, joined in twos, in fours and then all. */
static inline uint64_t short_join(uint64_t digits) {
    digits = (digits * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return digits * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* Returns the separator or '\n' after the number, or NULL for a longer cell or another form. */
static inline const char *short_decimal(const char *at, char separator, char mark, double *value) {
    uint64_t bytes;
    memcpy(&bytes, at, SHORT_BYTES);
    const uint64_t stops = short_find(bytes, separator) | short_find(bytes, '\n');
    const bool negative = *at == '-';
    const int length = stops ? __builtin_ctzll(stops) / 8 : 0;
    if (length <= negative) return NULL;

    /* The sign becomes a leading zero, and the cell moves to the top. */
    uint64_t digits = (bytes ^ EACH_BYTE('0') ^ (uint64_t)(negative * ('-' ^ '0')))
                      << (64 - 8 * length);
    const uint64_t other = (((digits + EACH_BYTE(0x80 - 10)) | digits) & EACH_BYTE(0x80)) >> 7;
    int places = 0;
    if (other) {
        places = 7 - __builtin_ctzll(other) / 8;
        if (!places || (other & (other - 1)) || at[length - places - 1] != mark) return NULL;
        digits = (digits & (other - 1)) << 8 | (digits & (0 - (other << 8)));
    }
    *value = (double)(int32_t)short_join(digits) / DECIMAL_POWERS[places] * DECIMAL_SIGNS[negative];
    return at + length;
}
#else
#define short_cell_end(at, end, separator) NULL
#define short_decimal(at, separator, mark, value) NULL
#endif

#endif
