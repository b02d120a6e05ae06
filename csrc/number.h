/* Input values, handled with integer instructions alone, so that every target agrees. */
#ifndef ART_NUMBER_H
#define ART_NUMBER_H

#include "model.h"

/* The bits of an IEEE double's magnitude, negated for a negative value: equal values are equal
 * numbers, and numbers compare as their values do. */
typedef int64_t art_number;

#define ART_MISSING INT64_MIN
#define ART_INFINITY ((art_number)0x7FF << 52)

/* mantissa * 2^exponent */
typedef struct {
    int64_t mantissa;
    int exponent;
} art_amount;

art_number art_number_of(art_amount amount);
art_number art_number_of_float(uint32_t bits);

/* The exponent of the amount's highest bit. */
int art_magnitude(art_amount amount);

static inline void art_copy(void *to, const void *from, size_t n) {
    for (size_t i = 0; i < n; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

static inline art_number art_input(const void *sample, art_type type, size_t input) {
    if (type == ART_FLOAT64) {
        uint64_t bits;
        art_copy(&bits, (const uint8_t *)sample + 8 * input, 8);
        art_number size = (art_number)(bits & INT64_MAX);
        return size > ART_INFINITY ? ART_MISSING : bits >> 63 ? -size : size;
    }
    int32_t word;
    art_copy(&word, (const uint8_t *)sample + 4 * input, 4);
    if (type == ART_FLOAT32) return art_number_of_float((uint32_t)word);
    return word == INT32_MIN ? ART_MISSING : art_number_of((art_amount){word, 0});
}

static inline bool art_infinite(art_number value) {
    return value == ART_INFINITY || value == -ART_INFINITY;
}

static inline bool art_finite(art_number value) {
    return value > -ART_INFINITY && value < ART_INFINITY;
}

static inline int art_biased_exponent(art_number value) {
    return (int)((value < 0 ? -value : value) >> 52);
}

/* The value in 61 bits, for a biased exponent at or above its own. Subnormals count as zero. */
static inline int64_t art_aligned(art_number value, int biased) {
    uint64_t size = (uint64_t)(value < 0 ? -value : value);
    int own = (int)(size >> 52);
    uint64_t leading = own ? size << 11 | (uint64_t)1 << 63 : 0;
    int64_t aligned = (int64_t)(leading >> ART_MIN(biased - own + 3, 63));
    if (biased - own > 60) aligned = 0;
    return value < 0 ? -aligned : aligned;
}

static inline art_amount art_minus(art_number a, art_number b) {
    int biased = ART_MAX(art_biased_exponent(a), art_biased_exponent(b));
    return (art_amount){art_aligned(a, biased) - art_aligned(b, biased), biased - 1083};
}

/* The amount in whole units of 2^exponent, rounded down, and held within +-2^36. */
static inline int64_t art_units(art_amount amount, int exponent) {
    const int64_t limit = (int64_t)1 << 36;
    int shift = exponent - amount.exponent;
    int64_t units = amount.mantissa >> ART_MIN(ART_MAX(shift, 0), 63);
    for (; shift < 0 && units && units < limit && units > -limit; shift++) units *= 2;
    return ART_MAX(ART_MIN(units, limit), -limit);
}

#endif
