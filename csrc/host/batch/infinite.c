#include "infinite.h"

#include <string.h>

#include "wide.h"

static ART_INLINE size_t first_infinite(const double *values, size_t n) {
    const size_t stretch = 1024;
    for (size_t start = 0; start < n; start += stretch) {
        size_t end = ART_MIN(start + stretch, n);
        /* Only an exponent of all ones carries into the sign bit. This loop vectorises. */
        uint64_t carries = 0, bits;
        for (size_t i = start; i < end; i++) {
            memcpy(&bits, &values[i], 8);
            carries |= (bits & (uint64_t)0x7FF << 52) + ((uint64_t)1 << 52);
        }
        for (size_t i = start; carries >> 63 && i < end; i++) {
            memcpy(&bits, &values[i], 8);
            if (bits << 1 == (uint64_t)0x7FF << 53) return i;
        }
    }
    return n;
}

ART_WIDE_VECTORS static size_t first_infinite_widely(const double *values, size_t n) {
    return first_infinite(values, n);
}

size_t art_first_infinite(const double *values, size_t n) {
    return art_has_wide_vectors() ? first_infinite_widely(values, n) : first_infinite(values, n);
}
