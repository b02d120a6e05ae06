/* A gesture as each channel's mean over equal stretches of its path, and each channel's swing.
 * Stretches are equal in distance travelled, not in time, so speed and pauses do not count. */
#include "gesture_state.h"

#define STEP_SHIFT 11  /* so that the steps of all channels add up within 32 bits */
#define PROBES 4       /* averaged for one point */
#define TRIM 16        /* this part of the path is left off at each end */
#define BRISK 8        /* a step at least this part of the longest is brisk */
#define PATH_LEEWAY 40 /* a variant lies these parts of a channel's path and swing off */
#define SWING_LEEWAY 24
#define MISSING_BITS UINT32_C(0x7FC00000)

typedef struct {
    uint32_t path, swing;
} travel;

static travel travel_of(const int16_t *slots, uint16_t used) {
    int16_t low = slots[0], high = slots[0];
    uint32_t path = 0;
    for (uint16_t i = 1; i < used; i++) {
        low = ART_MIN(low, slots[i]), high = ART_MAX(high, slots[i]);
        path += art_distance(slots[i], slots[i - 1]);
    }
    return (travel){path, art_distance(high, low)};
}

/* How far all channels move from slot `i` to the next. Each counts by the share of its own path, so
 * units do not matter, and less if it only jitters. Nothing is stored, to spare a board's stack. */
static uint32_t step_at(const art_gesture *gesture, uint16_t i) {
    uint32_t sum = 0;
    for (uint16_t c = 0; c < gesture->channels; c++) {
        const int16_t *slots = art_slots(gesture, c);
        const art_channel *channel = art_channel_of(gesture, c);
        sum += art_distance(slots[i + 1], slots[i]) * channel->weight >> STEP_SHIFT;
    }
    return sum;
}

void art_weigh_channels(art_gesture *gesture) {
    for (uint16_t c = 0; c < gesture->channels; c++) {
        const travel moved = travel_of(art_slots(gesture, c), art_slots_used(gesture));
        uint32_t weight = 0;
        if (moved.path) {
            uint32_t directness = (moved.swing << 15) / moved.path;
            weight = directness * directness / moved.path;
        }
        art_channel_of(gesture, c)->weight = weight;
    }
}

void art_brisk_rows(const art_gesture *gesture, uint16_t *first, uint16_t *end) {
    const uint16_t steps = (uint16_t)(art_slots_used(gesture) - 1);
    uint32_t longest = 0;
    uint16_t from = 0, to = steps;
    for (uint16_t i = 0; i < steps; i++) longest = ART_MAX(longest, step_at(gesture, i));
    while (from < to && step_at(gesture, from) < longest / BRISK) from++;
    while (from < to && step_at(gesture, (uint16_t)(to - 1)) < longest / BRISK) to--;
    *first = (uint16_t)(from * gesture->stride);
    *end = (uint16_t)ART_MIN(((uint32_t)to + 1) * gesture->stride, gesture->length);
}

/* A walk along the path: it has passed `slot`, which lies `passed` from the start. */
typedef struct {
    uint32_t passed, step;
    uint16_t slot;
} walk;

/* Walks on to this distance from the start, and gives one channel's value there. */
static int32_t value_at(const art_gesture *gesture, const int16_t *slots, walk *at,
                        uint32_t distance) {
    while (at->passed + at->step < distance) {
        at->passed += at->step;
        at->step = step_at(gesture, ++at->slot);
    }
    const int32_t value = slots[at->slot];
    if (!at->step) return value;
    uint32_t part = distance - at->passed, whole = at->step;
    while (whole >> 15) part >>= 1, whole >>= 1;
    return value + (slots[at->slot + 1] - value) * (int32_t)part / (int32_t)whole;
}

static uint32_t float_bits(art_number value) {
    const uint64_t size = art_size_bits(value), smallest = (uint64_t)(1023 - 127) << 52;
    if (size >> 52 <= smallest >> 52) return 0;
    return (uint32_t)((size - smallest) >> 29) | (uint32_t)(value < 0) << 31;
}

static void describe_channel(const art_gesture *gesture, uint16_t c, uint32_t path, int8_t side,
                             uint32_t *features) {
    const art_channel *channel = art_channel_of(gesture, c);
    const int16_t *slots = art_slots(gesture, c);
    const travel moved = travel_of(slots, art_slots_used(gesture));
    const int32_t shift = side * (int32_t)(moved.path / PATH_LEEWAY + moved.swing / SWING_LEEWAY);
    const int unit = channel->unit + ART_SLOT_SHIFT;
    const uint32_t pace = (path - path / TRIM * 2) / gesture->points / PROBES;
    uint32_t distance = path / TRIM + pace / 2;
    walk at = {0, path ? step_at(gesture, 0) : 0, 0};
    for (uint16_t point = 0; point < gesture->points; point++) {
        int32_t sum = 0;
        for (uint8_t probe = 0; probe < PROBES; probe++, distance += pace) {
            sum += value_at(gesture, slots, &at, distance);
        }
        *features++ = float_bits(art_offset(channel->origin, sum / PROBES + shift, unit));
    }
    const int32_t swing = ART_MAX((int32_t)moved.swing + 3 * shift, 0);
    *features = float_bits(art_number_of(art_root((art_amount){swing, unit})));
}

uint16_t art_gesture_feature_count(const art_front *front) {
    return (uint16_t)(front->channels * (front->size + 1u));
}

void art_gesture_features(const art_gesture *gesture, uint8_t variant, uint32_t *features) {
    const int8_t side = (int8_t)(variant == 2 ? -1 : variant == 1);
    uint32_t path = 0;
    for (uint16_t i = 0; i + 1 < art_slots_used(gesture); i++) path += step_at(gesture, i);
    for (uint16_t c = 0; c < gesture->channels; c++, features += gesture->points + 1) {
        for (uint16_t i = 0; i <= gesture->points; i++) features[i] = MISSING_BITS;
        if (art_channel_of(gesture, c)->origin == ART_MISSING) continue;
        describe_channel(gesture, c, path, side, features);
    }
}
