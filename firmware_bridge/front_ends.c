/* The core's front ends, each fed one row at a time. */
#include "core/number.h"
#include "front_end.h"
#include "gesture.h"
#include "ink.h"
#include "sound.h"
#include "window.h"

static size_t window_bytes(const art_device *device) {
    return art_window_bytes(&device->front, device->row_type);
}

static void window_reset(art_device *device) {
    art_window *window;
    art_window_init(&window, device->front_state, SIZE_MAX, &device->front, device->row_type);
}

static int window_push(art_device *device, const void *row) {
    return art_window_push(device->front_state, row);
}

static void window_describe(art_device *device, uint8_t variant) {
    (void)variant;
    art_window_features(device->front_state, device->features);
}

const art_front_end art_window_front_end = {window_bytes,     art_window_feature_count,
                                            window_reset,     window_push,
                                            window_describe,  ART_FLOAT64,
                                            ART_FRONT_WINDOW, 1};

static size_t gesture_bytes(const art_device *device) { return art_gesture_bytes(&device->front); }

static void gesture_reset(art_device *device) {
    art_gesture *gesture;
    art_gesture_init(&gesture, device->front_state, SIZE_MAX, &device->front);
}

static int gesture_push(art_device *device, const void *row) {
    return art_gesture_push(device->front_state, row, device->row_type);
}

static void gesture_describe(art_device *device, uint8_t variant) {
    art_gesture_features(device->front_state, variant, device->features);
}

const art_front_end art_gesture_front_end = {
    gesture_bytes, art_gesture_feature_count, gesture_reset,       gesture_push, gesture_describe,
    ART_FLOAT32,   ART_FRONT_GESTURE,         ART_GESTURE_VARIANTS};

static size_t sound_bytes(const art_device *device) { return art_sound_bytes(&device->front); }

static uint16_t sound_feature_count(const art_front *front) {
    (void)front;
    return ART_SOUND_FEATURES;
}

static void sound_reset(art_device *device) {
    art_sound *sound;
    art_sound_init(&sound, device->front_state, SIZE_MAX, &device->front);
}

static int sound_push(art_device *device, const void *row) {
    size_t count = 1;
    return art_sound_push(device->front_state, row, device->row_type, &count);
}

static void sound_describe(art_device *device, uint8_t variant) {
    (void)variant;
    art_sound_features(device->front_state, device->features);
}

const art_front_end art_sound_front_end = {
    sound_bytes,    sound_feature_count, sound_reset,     sound_push,
    sound_describe, ART_INT32,           ART_FRONT_SOUND, 1};

typedef struct {
    art_point points[ART_INK_ROOM], lines;
    art_ink_scratch scratch;
    uint16_t lengths[ART_INK_MAX_STROKES], n_points, n_strokes;
    bool down, overflowed;
} character;

static size_t ink_bytes(const art_device *device) {
    (void)device;
    return sizeof(character);
}

static uint16_t ink_feature_count(const art_front *front) {
    (void)front;
    return ART_INK_FEATURES;
}

static void ink_reset(art_device *device) {
    character *ink = device->front_state;
    ink->n_points = ink->n_strokes = 0;
    ink->down = ink->overflowed = false;
}

static int ink_push(art_device *device, const void *row) {
    character *ink = device->front_state;
    int32_t values[ART_INK_CHANNELS];
    for (size_t i = 0; i < ART_INK_CHANNELS; i++) {
        art_number value = art_input(row, device->row_type, i);
        int64_t whole = art_finite(value) ? art_units(value, 0) : INT64_MAX;
        if (whole < -INT32_MAX || whole > INT32_MAX) return ART_ERR_VALUE;
        values[i] = (int32_t)whole;
    }
    if (device->found) ink_reset(device);
    art_point point = {values[0], values[1]};
    bool starts = !ink->down;
    ink->down = values[2] == ART_PEN_DOWN;
    if (ink->down) {
        ink->overflowed |=
            ink->n_points == ART_INK_ROOM || (starts && ink->n_strokes == ART_INK_MAX_STROKES);
        if (ink->overflowed) return 0;
        if (starts) ink->lengths[ink->n_strokes++] = 0;
        ink->lengths[ink->n_strokes - 1]++;
        ink->points[ink->n_points++] = point;
    }
    if (values[2] != ART_PEN_DONE) return 0;
    ink->lines = point;
    if (!ink->overflowed) return ink->n_points > 0;
    ink_reset(device);
    return ART_ERR_SPACE;
}

static void ink_describe(art_device *device, uint8_t variant) {
    character *ink = device->front_state;
    art_ink whole = {ink->points, ink->lengths, ink->n_strokes, ink->lines.x, ink->lines.y};
    (void)variant;
    art_ink_features(&whole, &ink->scratch, device->features);
}

const art_front_end art_ink_front_end = {ink_bytes,    ink_feature_count, ink_reset,     ink_push,
                                         ink_describe, ART_INT32,         ART_FRONT_INK, 1};

const art_front_end *const art_all_front_ends[5] = {&art_window_front_end, &art_gesture_front_end,
                                                    &art_sound_front_end, &art_ink_front_end, NULL};
