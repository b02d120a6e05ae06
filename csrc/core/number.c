#include "number.h"

static uint64_t size_of(art_amount amount) {
    return amount.mantissa < 0 ? 0 - (uint64_t)amount.mantissa : (uint64_t)amount.mantissa;
}

int art_magnitude(art_amount amount) {
    int exponent = amount.exponent;
#if ART_FOR_SPEED
    exponent += 63 - __builtin_clzll(size_of(amount) | 1);
#else
    for (uint64_t size = size_of(amount); size > 1; size >>= 1) exponent++;
#endif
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

/* size * 2^exponent, by 32-bit steps, which a small CPU does in a fraction of the code. */
static art_number number_of_word(uint32_t size, int exponent, bool negative) {
    if (!size) return 0;
#ifdef __ARM_FEATURE_CLZ
    exponent -= __builtin_clz(size);
    size <<= __builtin_clz(size);
#else
    for (; !(size >> 31); size <<= 1) exponent--;
#endif
    /* The top bit adds 1 to the exponent. */
    art_number number =
        (art_number)(((uint64_t)(unsigned)(exponent + 1053) << 52) + ((uint64_t)size << 21));
    return negative ? -number : number;
}

art_number art_number_of_integer(int32_t value) {
    if (value == INT32_MIN) return ART_MISSING;
    return number_of_word((uint32_t)(value < 0 ? -value : value), 0, value < 0);
}

art_number art_number_of_float(uint32_t bits) {
    int biased = (int)(bits >> 23 & 0xFF);
    uint32_t fraction = bits & 0x7FFFFF;
    if (biased == 0xFF) return fraction ? ART_MISSING : bits >> 31 ? -ART_INFINITY : ART_INFINITY;
    if (biased) fraction |= UINT32_C(1) << 23;
    return number_of_word(fraction, ART_MAX(biased, 1) - 150, bits >> 31);
}
