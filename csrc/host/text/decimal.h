/* Decimal text to the nearest double, whatever the locale. */
#ifndef ART_HOST_DECIMAL_H
#define ART_HOST_DECIMAL_H

#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DECIMAL_EXACT_DIGITS = 19,    /* always fit 64 bits */
    DECIMAL_EXACT_POWER = 22,     /* the largest power of ten that a double holds exactly */
    DECIMAL_DECIDING_DIGITS = 800 /* later digits can only break a tie */
};

static const double DECIMAL_POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                        1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                        1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
static const double DECIMAL_SIGNS[] = {1, -1}; /* a branch on the sign would be a coin toss */

static inline bool decimal_is_digit(char c) { return (unsigned char)(c - '0') < 10; }

/* The digits in [at, end) times 10^exponent. strtod gets no decimal mark, so no locale matters. */
static double decimal_round(const char *at, const char *end, long exponent) {
    char text[DECIMAL_DECIDING_DIGITS + 32];
    int n = 0;
    bool inexact = false;
    for (; at < end; at++) {
        if (!decimal_is_digit(*at) || (n == 0 && *at == '0')) continue;
        if (n < DECIMAL_DECIDING_DIGITS) {
            text[n++] = *at;
        } else {
            inexact |= *at != '0';
            exponent++;
        }
    }
    snprintf(text + n, sizeof text - (size_t)n, "%de%ld", inexact, exponent - 1);
    return strtod(text, NULL);
}

/* The same for `count` digits whose value, less any overflow, is known. Programs print 17 to 19 of
 * them, which a wide long double holds. Rounding that again errs only halfway between two doubles.
 */
static double decimal_long(const char *at, const char *end, long count, uint64_t digits,
                           long exponent) {
    for (const char *zero = at; zero < end && *zero <= '0'; zero++) count -= *zero == '0';
    if ((LDBL_MANT_DIG == 64 || LDBL_MANT_DIG == 113) && count <= DECIMAL_EXACT_DIGITS &&
        labs(exponent) <= DECIMAL_EXACT_POWER) {
        const long double whole = (long double)digits, power = DECIMAL_POWERS[labs(exponent)];
        const long double wide = exponent < 0 ? whole / power : whole * power;
        const double nearest = (double)wide;
        const long double mirrored = wide + (wide - nearest);
        if (wide == nearest || (double)mirrored != mirrored) return nearest;
    }
    return decimal_round(at, end, exponent);
}

/* Reads a number from text that ends in '\n'. Returns where it ends, or NULL if there is none. */
static inline const char *decimal_read(const char *at, bool point, bool comma, double *value) {
    bool negative = *at == '-';
    at += negative || *at == '+';

    const char *first = at;
    uint64_t digits = 0;
    for (; decimal_is_digit(*at); at++) digits = digits * 10 + (uint64_t)(*at - '0');
    long count = (long)(at - first), exponent = 0;
    if ((*at == '.' && point) || (*at == ',' && comma && decimal_is_digit(at[1]))) {
        for (at++; decimal_is_digit(*at); at++, exponent--)
            digits = digits * 10 + (uint64_t)(*at - '0');
        count -= exponent;
    }
    if (count == 0) return NULL;

    const char *last = at;
    if (*at == 'e' || *at == 'E') {
        bool down = at[1] == '-';
        long power = 0;
        at += 1 + (down || at[1] == '+');
        if (!decimal_is_digit(*at)) return NULL;
        for (; decimal_is_digit(*at); at++)
            if (power < 100000000) power = power * 10 + (*at - '0');
        exponent += down ? -power : power;
    }

    /* One operation on two exact doubles is correctly rounded (Clinger, 1990). */
    double size = (double)(int64_t)digits;
    if (FLT_EVAL_METHOD == 2 || count > DECIMAL_EXACT_DIGITS || digits >> DBL_MANT_DIG ||
        labs(exponent) > DECIMAL_EXACT_POWER)
        size = decimal_long(first, last, count, digits, exponent);
    else if (exponent)
        size = exponent < 0 ? size / DECIMAL_POWERS[-exponent] : size * DECIMAL_POWERS[exponent];
    *value = size * DECIMAL_SIGNS[negative];
    return at;
}

#endif
