/* What a device needs of a front end. */
#ifndef ART_FRONT_END_H
#define ART_FRONT_END_H

#include "device.h"
#include "front/readings.h"

#define ART_INK_CHANNELS 3

struct art_front_end {
    size_t (*state_bytes)(const art_device *device); /* 0 if the settings are invalid */
    uint16_t (*feature_count)(const art_front *front);
    void (*reset)(art_device *device);
    int (*push)(art_device *device, const void *row);
    void (*describe)(art_device *device, uint8_t variant); /* into device->features */
    art_type feature_type;
    uint8_t kind, variants;
};

static inline size_t art_row_bytes(const art_device *device) {
    size_t channels =
        device->front.kind == ART_FRONT_INK ? ART_INK_CHANNELS : device->front.channels;
    return channels * art_type_bytes(device->row_type);
}

#endif
