/* Input values, handled with integer instructions alone, so that every target agrees. */
#ifndef ART_NUMBER_H
#define ART_NUMBER_H

#include "model.h"

/* The bits of an IEEE double's magnitude, negated for a negative value: equal values are equal
 * numbers, and numbers compare as their values do. */
typedef int64_t art_number;

#define ART_MISSING INT64_MIN
#define ART_INFINITY ((art_number)0x7FF << 52)
#define ART_FINEST_UNIT (-1020) /* so that zero and the subnormals are no units at all */

/* mantissa * 2^exponent */
typedef struct {
    int64_t mantissa;
    int exponent;
} art_amount;

art_number art_number_of(art_amount amount);
art_number art_number_of_integer(int32_t value);
art_number art_number_of_float(uint32_t bits);

/* The exponent of the amount's highest bit. */
int art_magnitude(art_amount amount);

static inline void art_copy(void *to, const void *from, size_t n) {
    for (size_t i = 0; i < n; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

static inline art_number art_number_of_double(uint64_t bits) {
    art_number size = (art_number)(bits << 1 >> 1);
    return size > ART_INFINITY ? ART_MISSING : (int64_t)bits < 0 ? -size : size;
}

static inline bool art_takes(art_type type) { return ART_WITH_FLOATS || type == ART_INT32; }

static inline art_number art_input(const void *sample, art_type type, size_t input) {
    if (ART_WITH_FLOATS && type == ART_FLOAT64) {
        uint64_t bits;
        art_copy(&bits, (const uint8_t *)sample + 8 * input, 8);
        return art_number_of_double(bits);
    }
    if (!ART_WITH_FLOATS || type == ART_INT32) {
        return art_number_of_integer(((const int32_t *)sample)[input]);
    }
    uint32_t bits;
    art_copy(&bits, (const uint8_t *)sample + 4 * input, 4);
    return art_number_of_float(bits);
}

static ART_HELPER uint64_t art_size_bits(art_number value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static inline bool art_infinite(art_number value) { return art_size_bits(value) == ART_INFINITY; }
static inline bool art_finite(art_number value) { return art_size_bits(value) < ART_INFINITY; }

/* It also turns a finite double's bits back into its number. */
static ART_HELPER uint64_t art_double_bits(art_number value) {
    return value < 0 ? ((uint64_t)1 << 63) - (uint64_t)value : (uint64_t)value;
}

/* For hosts, where a double has 64 bits. */
static inline double art_as_double(art_number value) {
    uint64_t bits = art_double_bits(value);
    double result;
    art_copy(&result, &bits, sizeof result);
    return result;
}

/* The exponent of the finest unit in which the value is below 2^61. */
static inline int art_finest_unit(art_number value) {
    int exponent = (int)(art_size_bits(value) >> 52) - 1083;
    return ART_MAX(exponent, ART_FINEST_UNIT);
}

/* The value in whole units of 2^exponent, rounded toward zero; +-2^62 if it is larger. */
static inline int64_t art_units(art_number value, int exponent) {
    uint64_t bits = art_size_bits(value);
    int shift = exponent + 1084 - (int)(bits >> 52);
    if (ART_FOR_SPEED && sizeof(size_t) < 8 && shift >= 32) { /* the same, in one register */
        const uint32_t top = (uint32_t)(bits >> 21) | UINT32_C(1) << 31;
        const int32_t units = shift < 62 ? (int32_t)(top >> (shift - 30)) : 0;
        return value < 0 ? -units : units;
    }
    uint64_t size = (bits << 11 | (uint64_t)1 << 63) >> 2;
    size = shift < 0 ? (uint64_t)1 << 62 : size >> ART_MIN(shift, 63);
    return value < 0 ? -(int64_t)size : (int64_t)size;
}

/* The same for an input that is not missing. An integer needs only a product. */
static ART_INLINE int64_t art_input_units(const void *sample, art_type type, size_t input,
                                          int exponent) {
    if (type == ART_INT32 && exponent <= 0 && exponent > -31)
        return (int64_t)((const int32_t *)sample)[input] * (INT32_C(1) << -exponent);
    return art_units(art_input(sample, type, input), exponent);
}

static inline art_amount art_minus(art_number a, art_number b) {
    int exponent = art_finest_unit(a), other = art_finest_unit(b);
    exponent = ART_MAX(exponent, other);
    return (art_amount){art_units(a, exponent) - art_units(b, exponent), exponent};
}

#endif
