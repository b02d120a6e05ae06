#include "readings.h"

#define NEWTON_STEPS 3

bool art_any_infinite(const void *row, art_type type, uint16_t channels) {
    bool found = false;
    for (uint16_t c = 0; c < channels; c++) found |= art_infinite(art_input(row, type, c));
    return found;
}

art_number art_offset(art_number origin, int32_t count, int unit) {
    return art_number_of(art_minus(origin, art_number_of((art_amount){-count, unit})));
}

art_amount art_root(art_amount amount) {
    if (!amount.mantissa) return amount;
    int shift = art_magnitude(amount) - amount.exponent - 31;
    shift += (amount.exponent + shift) & 1;
    uint32_t rest = (uint32_t)(shift < 0 ? amount.mantissa << -shift : amount.mantissa >> shift);
    uint32_t root = (rest >> 17) + (UINT32_C(1) << 15); /* at most a quarter too large */
    for (int step = 0; step < NEWTON_STEPS; step++) root = (root + rest / root) / 2;
    return (art_amount){root, (amount.exponent + shift) / 2};
}
