#include "fixed.h"

uint16_t art_share(uint32_t part, uint32_t rest) {
    while ((part | rest) >> 24) part >>= 8, rest >>= 8;
    while ((part | rest) >> 16) part >>= 1, rest >>= 1;
    return (uint16_t)(part | rest ? part * ART_CERTAIN / (part + rest) : ART_CERTAIN / 2);
}

uint16_t art_sharpen(uint16_t probability) {
    uint32_t against = (uint32_t)ART_CERTAIN - probability;
    return art_share((uint32_t)probability * probability, against * against);
}
