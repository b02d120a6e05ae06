/* Where motion starts and ends. A row moves if some channel leaves the level at which it rested by
 * much more than its noise. A gesture runs from one such row until `rest` rows have not moved. */
#include "gesture_state.h"

#define NOISE_ROWS 16 /* over which the noise is measured */
#define MOST_TRUST 30 /* about as many such measurements are averaged */
#define LEVEL_MEMORY 32
#define TO_START 6 /* times the noise */
#define TO_GO_ON 4
#define QUANTA 3       /* a coarse sensor flickers by a step or two, however still it lies */
#define TREMOR 20      /* what is this many times smaller than the gesture does not prolong it */
#define FEWEST_MOVES 4 /* a jump makes one */
#define FEWEST_AWAY 6  /* rows on end, which spikes do not last */
#define OUTLYING 10    /* times the noise */
#define LULL_PART 4    /* a lull is a measurement below this part of the noise */
#define FINE_ENOUGH (UINT32_C(1) << 16)
#define LONG_REST 7 /* times `rest`: more than that around a cut gesture is trimmed off */

size_t art_gesture_bytes(const art_front *front) {
    if (front->size < ART_GESTURE_MIN_POINTS || front->size > ART_GESTURE_MAX_POINTS ||
        !front->channels ||
        front->channels > ART_MAX_FEATURES / (front->size + ART_GESTURE_SIZES) || !front->hop ||
        front->hop > ART_GESTURE_MAX_REST) {
        return 0;
    }
    uint32_t channel = ART_CHANNEL_BYTES + 2 * ART_SLOTS_A_POINT * (uint32_t)front->size;
    uint32_t bytes = ART_GESTURE_HEADER_BYTES + channel * front->channels;
    return (size_t)bytes == bytes ? (size_t)bytes : 0;
}

art_status art_gesture_init(art_gesture **out, void *block, size_t length, const art_front *front) {
    size_t needed = art_gesture_bytes(front);
    if (!needed || !block || (uintptr_t)block % 8) return ART_ERR_ARG;
    if (length < needed) return ART_ERR_SPACE;
    art_clear(block, 0, (uint32_t)needed);
    art_gesture *gesture = *out = block;
    gesture->channels = front->channels, gesture->points = front->size, gesture->rest = front->hop;
    art_gesture_reset(gesture);
    return ART_OK;
}

void art_gesture_reset(art_gesture *gesture) {
    gesture->rows = gesture->still = gesture->quiet = 0;
    gesture->length = gesture->stride = 1;
    gesture->listening = false;
    for (uint16_t c = 0; c < gesture->channels; c++) {
        *art_channel_of(gesture, c) = (art_channel){.origin = ART_MISSING, .unit = ART_FINEST_UNIT};
    }
}

/* ---- Following each channel's scale ---- */

static void coarsen(art_gesture *gesture, uint16_t c, int unit) {
    art_channel *channel = art_channel_of(gesture, c);
    const int32_t by = (int32_t)1 << ART_MIN(unit - channel->unit, 30);
    channel->unit = (int16_t)unit;
    channel->latest /= by, channel->level /= by, channel->home /= by, channel->sum /= by;
    channel->noise /= (uint32_t)by, channel->stir /= (uint32_t)by, channel->peak /= (uint32_t)by;
    if (channel->quantum) channel->quantum = ART_MAX(channel->quantum / (uint32_t)by, 1);
    int16_t *slots = art_slots(gesture, c);
    for (uint16_t i = 0; i < art_slot_count(gesture); i++) slots[i] = (int16_t)(slots[i] / by);
}

/* Sets the channel's latest value. At rest the origin follows it, and the unit may shrink. */
static void take_reading(art_gesture *gesture, uint16_t c, art_number reading) {
    art_channel *channel = art_channel_of(gesture, c);
    if (reading == ART_MISSING) return;
    reading = art_saturated(reading);
    if (channel->origin == ART_MISSING) channel->origin = reading;
    const art_amount offset = art_minus(reading, channel->origin);
    int32_t value = 0;
    if (offset.mantissa) {
        int unit = ART_MAX(art_magnitude(offset) - ART_VALUE_BITS + 1, offset.exponent);
        if (unit > channel->unit) coarsen(gesture, c, unit);
        int shift = ART_MIN(channel->unit - offset.exponent, 63);
        value = (int32_t)(art_size_bits(offset.mantissa) >> shift);
        if (offset.mantissa < 0) value = -value;
    }
    const uint32_t step = art_distance(value, channel->latest);
    gesture->repeated &= !step;
    if (step && (!channel->quantum || step < channel->quantum)) channel->quantum = step;
    channel->latest = value;
    if (gesture->rows) return;
    if (offset.mantissa && !value && !channel->noise) { /* a wild spike left the unit too coarse */
        art_gesture_reset(gesture);
        return;
    }
    channel->origin = reading, channel->level -= value, channel->latest = 0;
    uint32_t sizes = art_distance(channel->level, 0) | channel->noise | channel->stir;
    if (channel->quantum && (sizes | channel->quantum) < FINE_ENOUGH &&
        channel->unit > ART_FINEST_UNIT) {
        channel->unit--;
        channel->level *= 2, channel->noise *= 2, channel->stir *= 2, channel->quantum *= 2;
    }
}

static bool take_row(art_gesture *gesture, const void *row, art_type type) {
    if (art_any_infinite(row, type, gesture->channels)) return false;
    gesture->repeated = true;
    for (uint16_t c = 0; c < gesture->channels; c++) {
        take_reading(gesture, c, art_input(row, type, c));
    }
    return true;
}

/* ---- Recording ---- */

static void record(art_gesture *gesture) {
    const uint16_t count = art_slot_count(gesture);
    if (!gesture->rows) gesture->stride = 1, gesture->moves = gesture->away = 0;
    const bool full = gesture->rows / gesture->stride == count;
    if (full) gesture->stride = (uint16_t)(2 * gesture->stride);
    const uint16_t slot = gesture->rows / gesture->stride, before = gesture->rows % gesture->stride;
    bool away = false;
    for (uint16_t c = 0; c < gesture->channels; c++) {
        art_channel *channel = art_channel_of(gesture, c);
        int16_t *slots = art_slots(gesture, c);
        for (uint16_t i = 0; full && i < count; i += 2) {
            slots[i / 2] = (int16_t)((slots[i] + slots[i + 1]) / 2);
        }
        channel->sum = (before ? channel->sum : 0) + channel->latest / (1 << ART_SLOT_SHIFT);
        slots[slot] = (int16_t)(channel->sum / (before + 1));
        if (!gesture->rows) channel->home = channel->level, channel->peak = 0;
        uint32_t size = art_distance(channel->latest, channel->home);
        channel->peak = ART_MAX(channel->peak, size);
        away |= size > ART_MAX(OUTLYING * channel->noise, QUANTA * channel->quantum);
    }
    if (gesture->away < FEWEST_AWAY && !gesture->repeated) {
        gesture->away = (uint8_t)(away ? gesture->away + 1 : 0);
    }
    gesture->rows++;
}

/* ---- Telling motion from rest ---- */

static bool has_moved(const art_gesture *gesture) {
    for (uint16_t c = 0; gesture->listening && c < gesture->channels; c++) {
        const art_channel *channel = art_channel_of(gesture, c);
        uint32_t limit = gesture->rows ? ART_MAX(TO_GO_ON * channel->noise, channel->peak / TREMOR)
                                       : TO_START * channel->noise;
        limit = ART_MAX(limit, QUANTA * channel->quantum);
        if (art_distance(channel->latest, channel->level) > limit) return true;
    }
    return false;
}

/* What is left of a gesture raises the noise at once, so that it does not start another. Such a
 * guess also falls at once. One that has held does not, since slow noise has lulls. */
static void revise_noise(const art_gesture *gesture, art_channel *channel, uint32_t measured) {
    const uint32_t noise = channel->noise;
    const bool lull = LULL_PART * measured < noise;
    if (!gesture->listening || (gesture->rows && measured > 2 * noise)) {
        channel->noise = measured, channel->trust = 0;
    } else if (lull && !channel->trust) {
        channel->noise = ART_MAX(2 * measured, noise / 4);
    } else {
        const uint32_t memory = channel->trust + 2u;
        channel->noise = noise - noise / memory + measured / memory;
        channel->trust =
            (uint8_t)(lull ? channel->trust / 2 : ART_MIN(channel->trust + 1, MOST_TRUST));
    }
}

static void settle(art_gesture *gesture, bool moved, bool ending) {
    gesture->quiet = (uint8_t)(moved ? 0 : gesture->quiet + 1);
    const bool measured = gesture->rows ? ending : gesture->quiet >= NOISE_ROWS;
    for (uint16_t c = 0; c < gesture->channels; c++) {
        art_channel *channel = art_channel_of(gesture, c);
        channel->stir = moved ? 0 : channel->stir + art_distance(channel->latest, channel->level);
        int32_t memory = ART_MIN(gesture->still + 1, LEVEL_MEMORY);
        channel->level += (channel->latest - channel->level) / memory;
        if (measured) revise_noise(gesture, channel, channel->stir / gesture->quiet);
        if (measured || gesture->quiet == UINT8_MAX) channel->stir = 0;
    }
    if (measured) gesture->listening = true;
    if (measured || gesture->quiet == UINT8_MAX) gesture->quiet = 0;
}

int art_gesture_finish(art_gesture *gesture) {
    if (!gesture->rows) return 0;
    gesture->length = (uint16_t)(gesture->rows - gesture->still);
    gesture->rows = 0;
    art_weigh_channels(gesture);
    return gesture->moves >= FEWEST_MOVES && gesture->away == FEWEST_AWAY;
}

int art_gesture_push(art_gesture *gesture, const void *row, art_type type) {
    if (!take_row(gesture, row, type)) return ART_ERR_VALUE;
    const bool moved = has_moved(gesture);
    gesture->still = (uint16_t)(moved ? 0 : ART_MIN(gesture->still + 1, ART_GESTURE_MAX_REST));
    if (moved || gesture->rows) record(gesture);
    gesture->moves = (uint16_t)(gesture->moves + moved);
    const bool ending = gesture->rows && gesture->still >= gesture->rest;
    settle(gesture, moved, ending);
    if (ending) return art_gesture_finish(gesture);
    /* Motion that goes on and on is the new rest. */
    if (gesture->rows / ART_GESTURE_LONGEST > gesture->rest) art_gesture_reset(gesture);
    return 0;
}

/* ---- Gestures that are already cut ---- */

static art_status take_rows(art_gesture *gesture, const uint8_t *rows, art_type type,
                            uint16_t first, uint16_t end) {
    const size_t row_bytes = gesture->channels * art_type_bytes(type);
    art_gesture_reset(gesture);
    for (uint16_t row = first; row < end; row++) {
        if (!take_row(gesture, rows + row * row_bytes, type)) return ART_ERR_VALUE;
        record(gesture);
    }
    art_gesture_finish(gesture);
    return ART_OK;
}

art_status art_gesture_take(art_gesture *gesture, const void *rows, art_type type,
                            uint16_t n_rows) {
    uint16_t first, end;
    if (take_rows(gesture, rows, type, 0, n_rows)) return ART_ERR_VALUE;
    art_brisk_rows(gesture, &first, &end);
    if (n_rows - (end - first) > LONG_REST * gesture->rest)
        take_rows(gesture, rows, type, first, end);
    return ART_OK;
}

uint16_t art_gesture_rows(const art_gesture *gesture) { return gesture->length; }

uint16_t art_gesture_rest(const art_gesture *gesture) { return gesture->still; }
