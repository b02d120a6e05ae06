/* Base-2 logarithms in fixed point. Each is a line with one parabolic correction, good to 1%. */
#ifndef ART_LOGARITHM_H
#define ART_LOGARITHM_H

#include "fixed.h"

#define ART_BIT 256 /* the logarithm of 2 */

/* How far the logarithm lies above the line, `part` 256ths of the way through an octave. */
#define art_bulge(part) (int)((part) * (256 - (part)) * UINT32_C(89) >> 16)

/* Zero counts as one. */
ART_SHARED int art_log2(uint32_t value) {
    value |= !value;
    const int whole = art_top_bit(value);
    value <<= 31 - whole;
    unsigned part = (unsigned)(value >> 16) >> 7 & 255;
    return whole * ART_BIT + (int)part + art_bulge(part);
}

/* Rounded down. The logarithm must be below 32 bits. */
ART_SHARED uint32_t art_exp2(int32_t logarithm) {
    if (logarithm < 0) return 0;
    unsigned part = (unsigned)logarithm & 255;
    uint32_t mantissa = ((uint32_t)(256 + part) << 16) - part * (256 - part) * UINT32_C(88);
    return mantissa << 7 >> (31 - (unsigned)logarithm / ART_BIT);
}

#endif
