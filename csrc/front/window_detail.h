/* A window's fine features. Each call returns the place after those that it wrote. */
#ifndef ART_WINDOW_DETAIL_H
#define ART_WINDOW_DETAIL_H

#include "../window.h"
#include "readings.h"
#include "spectrum.h"

/* The values' means over equal stretches, where a value stands for origin + value * 2^unit. */
art_number *art_describe_points(const int16_t *values, uint16_t size, uint8_t points,
                                art_number origin, int unit, art_number *features);

/* The values that art_describe_scales needs room for. */
size_t art_scales_room(uint16_t size, uint8_t scales);

/* How the values rise and bend at each scale. They have a mean of 0 and this variance. */
art_number *art_describe_scales(const int16_t *values, uint16_t size, uint8_t scales,
                                uint64_t variance, int16_t *room, art_number *features);

/* The share of the total power in each of some equal bands. */
art_number *art_describe_slices(const art_spectrum *spectrum, uint8_t slices, uint64_t total,
                                art_number *features);

#endif
