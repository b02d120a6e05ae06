/* Arithmetic on a sensor's readings, whose scale is not known beforehand. */
#ifndef ART_READINGS_H
#define ART_READINGS_H

#include "../core/number.h"

#define ART_MAX_READING ((art_number)(1023 + 120) << 52) /* 2^120, so that sums fit a float */

static inline size_t art_type_bytes(art_type type) { return type == ART_FLOAT64 ? 8 : 4; }

/* The bits of a double in an array, read in a way that compilers vectorise. */
static ART_INLINE uint64_t art_double_at(const void *doubles, size_t index) {
    uint64_t bits;
#if ART_FOR_SPEED
    __builtin_memcpy(&bits, (const uint8_t *)doubles + 8 * index, 8);
#else
    art_copy(&bits, (const uint8_t *)doubles + 8 * index, 8);
#endif
    return bits;
}

/* Whether the row holds an infinite value. */
bool art_any_infinite(const void *row, art_type type, uint16_t channels);

static inline art_number art_saturated(art_number value) {
    return ART_MAX(ART_MIN(value, ART_MAX_READING), -ART_MAX_READING);
}

static inline uint32_t art_distance(int32_t a, int32_t b) {
    return (uint32_t)(a > b ? a - b : b - a);
}

/* origin + count * 2^unit */
art_number art_offset(art_number origin, int32_t count, int unit);

/* The square root of an amount that is not negative, to 15 bits. */
art_amount art_root(art_amount amount);

#endif
