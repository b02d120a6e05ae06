/* A gesture as each channel's mean over equal stretches of its path, and its sizes.
 * Stretches are equal in distance travelled, not in time, so speed and pauses do not count. */
#include "gesture_state.h"

#define STEP_SHIFT 11    /* so that the steps of all channels add up within 32 bits */
#define PROBES 4         /* averaged for one point */
#define TRIM 16          /* this part of the path is left off at each end */
#define BRISK 6          /* a step at least this part of the longest is brisk */
#define JITTER 2         /* times its swing, which the path of noise exceeds */
#define VARIANT_SHIFT 50 /* a variant lies this part of the path plus the swing higher or lower */
#define WHOLE 4          /* or is larger or smaller by one such part */
#define HEIGHT_SHIFT 12  /* these keep a quotient precise and within 31 bits */
#define ROOT_SHIFT 4
#define SHARE_BITS 15
#define MISSING_FLOAT UINT32_C(0x7FC00000)

typedef struct {
    uint32_t path, swing, longest_step;
} travel;

static travel travel_of(const int16_t *slots, uint16_t used) {
    int16_t low = slots[0], high = slots[0];
    uint32_t path = 0, longest = 0;
    for (uint16_t i = 1; i < used; i++) {
        low = ART_MIN(low, slots[i]), high = ART_MAX(high, slots[i]);
        uint32_t step = art_distance(slots[i], slots[i - 1]);
        path += step, longest = ART_MAX(longest, step);
    }
    return (travel){path, art_distance(high, low), longest};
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
    const uint16_t used = art_slots_used(gesture);
    uint16_t from = used, to = 0;
    for (uint16_t c = 0; c < gesture->channels; c++) {
        const int16_t *slots = art_slots(gesture, c);
        const travel moved = travel_of(slots, used);
        const uint32_t least = moved.longest_step / BRISK;
        if (!least) continue;
        uint16_t a = 0, b = (uint16_t)(used - 1);
        while (art_distance(slots[a + 1], slots[a]) < least) a++;
        while (art_distance(slots[b - 1], slots[b]) < least) b--;
        bool is_noise = moved.path > JITTER * moved.swing && b - a > used - used / 4;
        if (!is_noise) from = ART_MIN(from, a), to = ART_MAX(to, b);
    }
    *first = (uint16_t)(from < to ? from * gesture->stride : 0);
    *end = gesture->length;
    if (from < to && to + 1 < used) *end = (uint16_t)((to + 1u) * gesture->stride);
}

static unsigned features_a_channel(const art_gesture *gesture) {
    return gesture->points + ART_GESTURE_SIZES;
}

/* Walks along the path, and adds each channel's values at a point's probes to its place in `sums`.
 */
static void probe_path(const art_gesture *gesture, int32_t *sums) {
    uint32_t path = 0;
    for (uint16_t i = 0; i + 1 < art_slots_used(gesture); i++) path += step_at(gesture, i);
    const uint32_t pace = (path - path / TRIM * 2) / gesture->points / PROBES;
    uint32_t distance = path / TRIM + pace / 2, passed = 0, step = path ? step_at(gesture, 0) : 0;
    for (uint16_t probe = 0, slot = 0; probe < gesture->points * PROBES;
         probe++, distance += pace) {
        while (passed + step < distance) passed += step, step = step_at(gesture, ++slot);
        uint32_t part = distance - passed, whole = step;
        while (whole >> SHARE_BITS) part >>= 1, whole >>= 1;
        const int32_t share = whole ? (int32_t)((part << SHARE_BITS) / whole) : 0;
        for (uint16_t c = 0; c < gesture->channels; c++) {
            const int16_t *at = art_slots(gesture, c) + slot;
            const int32_t rise =
                share ? ((int32_t)at[1] - at[0]) * share / ((int32_t)1 << SHARE_BITS) : 0;
            sums[c * features_a_channel(gesture) + probe / PROBES] += at[0] + rise;
        }
    }
}

static uint32_t float_bits(art_number value) {
    const uint64_t size = art_size_bits(value), smallest = (uint64_t)(1023 - 127) << 52;
    if (size >> 52 <= smallest >> 52) return 0;
    return (uint32_t)((size - smallest) >> 29) | (uint32_t)(value < 0) << 31;
}

/* A gesture is also learned a little higher, lower, larger and smaller than it was made. */
enum { AS_MADE, HIGHER, LOWER, LARGER, SMALLER };

/* Turns the channel's sums of probes into its features. */
static void describe_channel(const art_gesture *gesture, uint16_t c, uint8_t variant,
                             uint32_t *features) {
    const art_channel *channel = art_channel_of(gesture, c);
    const int16_t *slots = art_slots(gesture, c);
    const travel moved = travel_of(slots, art_slots_used(gesture));
    const int32_t shift = ((variant == HIGHER) - (variant == LOWER)) *
                          (int32_t)((moved.path + moved.swing) / VARIANT_SHIFT);
    const int32_t gain = WHOLE + (variant == LARGER) - (variant == SMALLER);
    const int32_t rest = ((int32_t)slots[0] + slots[art_slots_used(gesture) - 1]) / 2;
    const int unit = channel->unit + ART_SLOT_SHIFT;

    int32_t *points = (int32_t *)features, last = 0;
    for (uint16_t point = 0; point < gesture->points; point++) {
        points[point] = last = (points[point] - PROBES * rest) * gain / (PROBES * WHOLE);
    }
    /* Over the root of the swing, shape counts for more than size, yet a channel that barely
     * moves stays small. */
    const int32_t swing = (int32_t)moved.swing * gain / WHOLE;
    const art_amount root = art_root((art_amount){swing, unit});
    const int32_t divisor = (int32_t)root.mantissa >> ROOT_SHIFT;
    for (uint16_t point = 1; point < gesture->points; point++) {
        int32_t height = (*points++ - last + shift) * (1 << HEIGHT_SHIFT) / ART_MAX(divisor, 1);
        int exponent = unit - HEIGHT_SHIFT - ROOT_SHIFT - root.exponent;
        *features++ = float_bits(art_number_of((art_amount){divisor ? height : 0, exponent}));
    }
    *features++ = float_bits(art_offset(channel->origin, rest + last + shift, unit));
    *features++ =
        float_bits(art_number_of(art_root((art_amount){ART_MAX(swing + shift, 0), unit})));
    /* The path beyond once there and back tells a shake, which the points average away. */
    const int32_t wiggle = ((int32_t)moved.path - 2 * (int32_t)moved.swing) * gain / WHOLE;
    *features = float_bits(art_number_of((art_amount){wiggle + shift, unit}));
}

uint16_t art_gesture_feature_count(const art_front *front) {
    return (uint16_t)(front->channels * (front->size + ART_GESTURE_SIZES));
}

void art_gesture_features(const art_gesture *gesture, uint8_t variant, uint32_t *features) {
    const unsigned each = features_a_channel(gesture);
    for (unsigned i = 0; i < each * gesture->channels; i++) features[i] = 0;
    probe_path(gesture, (int32_t *)features);
    for (uint16_t c = 0; c < gesture->channels; c++, features += each) {
        if (art_channel_of(gesture, c)->origin != ART_MISSING) {
            describe_channel(gesture, c, variant, features);
        } else {
            for (unsigned i = 0; i < each; i++) features[i] = MISSING_FLOAT;
        }
    }
}
