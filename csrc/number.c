#include "number.h"

static uint64_t size_of(art_amount amount) {
    return amount.mantissa < 0 ? 0 - (uint64_t)amount.mantissa : (uint64_t)amount.mantissa;
}

int art_magnitude(art_amount amount) {
    int exponent = amount.exponent;
    for (uint64_t size = size_of(amount); size > 1; size >>= 1) exponent++;
    return exponent;
}

art_number art_number_of(art_amount amount) {
    int biased = art_magnitude(amount) + 1023;
    uint64_t size = size_of(amount);
    if (!size || biased <= 0) return 0;
    int top = biased - 1023 - amount.exponent;
    art_number number = (art_number)((uint64_t)biased << 52 | size << (63 - top) << 1 >> 12);
    return amount.mantissa < 0 ? -number : number;
}

art_number art_number_of_float(uint32_t bits) {
    int biased = (int)(bits >> 23 & 0xFF);
    int32_t fraction = (int32_t)(bits & 0x7FFFFF);
    if (biased == 0xFF && fraction) return ART_MISSING;
    art_amount amount = {fraction | (biased ? (int32_t)1 << 23 : 0), ART_MAX(biased, 1) - 150};
    art_number size = biased == 0xFF ? ART_INFINITY : art_number_of(amount);
    return bits >> 31 ? -size : size;
}
