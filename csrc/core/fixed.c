#include "fixed.h"

#if !ART_FOR_SPEED
uint32_t art_divide(uint32_t value, uint8_t shift, uint32_t divisor) {
    uint32_t quotient = 0, remainder = 0;
    for (int bits = 32 + shift; bits; bits--, value <<= 1) {
        remainder = remainder << 1 | value >> 31;
        quotient <<= 1;
        if (remainder >= divisor) remainder -= divisor, quotient++;
    }
    return quotient;
}
#endif

uint16_t art_share(uint32_t part, uint32_t rest) {
#if ART_FOR_SPEED
    const int excess = art_top_bit((part | rest) >> 15 | 1);
    part >>= excess, rest >>= excess;
#else
    while ((part | rest) >> 24) part >>= 8, rest >>= 8;
    while ((part | rest) >> 16) part >>= 1, rest >>= 1;
#endif
    return (uint16_t)(part | rest ? art_divide(part * ART_CERTAIN, 0, part + rest)
                                  : ART_CERTAIN / 2);
}

uint16_t art_sharpen(uint16_t probability) {
    uint32_t against = (uint32_t)ART_CERTAIN - probability;
    return art_share((uint32_t)probability * probability, against * against);
}
