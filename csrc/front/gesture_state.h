/* The layout of a gesture's block, shared by the search for motion and the features. */
#ifndef ART_GESTURE_STATE_H
#define ART_GESTURE_STATE_H

#include "../gesture.h"
#include "readings.h"

#define ART_GESTURE_HEADER_BYTES 24
#define ART_CHANNEL_BYTES 48
#define ART_SLOTS_A_POINT 4
#define ART_GESTURE_SIZES 2u /* features of a channel besides its points */
#define ART_VALUE_BITS 21
#define ART_SLOT_SHIFT 7 /* from a value to a slot */

/* The block: header, channels, then each channel's slots. A slot is the mean of `stride` rows.
 * When they run out, pairs are merged and the stride doubles, so any duration fits. */
struct art_gesture {
    uint16_t channels, points, rest;
    uint16_t rows; /* recorded so far; 0 at rest */
    uint16_t stride;
    uint16_t still;  /* rows since the last that moved */
    uint16_t moves;  /* rows of this gesture that moved */
    uint16_t length; /* rows of the gesture that has ended */
    uint8_t away;    /* rows on end spent far from home, until that is long enough */
    uint8_t quiet;   /* rows summed in each channel's `stir` */
    bool repeated;   /* the latest row is the one before, from a sensor that is polled too often */
    bool listening;  /* the noise has been measured */
};
ART_FITS(art_gesture, ART_GESTURE_HEADER_BYTES);

/* Values are counted from `origin` in steps of 2^unit, and both follow the signal. */
typedef struct {
    art_number origin; /* ART_MISSING until there is a reading */
    int32_t latest;
    int32_t level;    /* where the channel has been resting */
    int32_t home;     /* the level before this gesture */
    int32_t sum;      /* for the slot being filled */
    uint32_t noise;   /* the mean distance from the level, at rest */
    uint32_t stir;    /* the sum of the latest such distances */
    uint32_t quantum; /* the smallest step seen, or 0 */
    uint32_t peak;    /* the greatest distance from home in this gesture */
    uint32_t weight;  /* of its steps in the path of the ended gesture */
    int16_t unit;
    uint8_t trust; /* in the noise: it grows with each measurement, and halves in a lull */
} art_channel;
ART_FITS(art_channel, ART_CHANNEL_BYTES);

static inline art_channel *art_channel_of(const art_gesture *gesture, uint16_t channel) {
    return art_at(gesture, ART_GESTURE_HEADER_BYTES + (uint32_t)ART_CHANNEL_BYTES * channel);
}

static inline uint16_t art_slot_count(const art_gesture *gesture) {
    return (uint16_t)(gesture->points * ART_SLOTS_A_POINT);
}

static inline int16_t *art_slots(const art_gesture *gesture, uint16_t channel) {
    int16_t *first = (int16_t *)art_channel_of(gesture, gesture->channels);
    return first + (size_t)art_slot_count(gesture) * channel;
}

/* The slots that the ended gesture takes. */
static inline uint16_t art_slots_used(const art_gesture *gesture) {
    return (uint16_t)((gesture->length - 1u) / gesture->stride + 1);
}

/* Readies the ended gesture for the calls that follow its path. */
void art_weigh_channels(art_gesture *gesture);

/* The rows from `first` to before `end` hold all of the ended gesture's brisk motion. */
void art_brisk_rows(const art_gesture *gesture, uint16_t *first, uint16_t *end);

#endif
