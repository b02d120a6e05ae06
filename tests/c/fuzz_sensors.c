/* libFuzzer target: a front end's section of the model file, the type of its rows, and then steps
 * that make readings. No feature may be infinite, and a gesture or sound must lie within the rows
 * given. */
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "gesture.h"
#include "host/batch/buffer.h"
#include "sound.h"
#include "window.h"

#define SECTION_BYTES 12
#define MAX_VALUES 4096 /* in all rows */
#define MAX_WORK 20000  /* values described */

/* A step is one of these, a count, and eight bytes. */
enum { BITS, REPEAT, WIGGLE, RAMP, BREAK, STEPS };
#define STEP_BYTES 10

typedef struct {
    art_front front;
    art_type type;
    size_t count, width;
    uint8_t values[MAX_VALUES * 8];
    bool breaks[MAX_VALUES]; /* before this row */
} recording;

/* Moves the last bytes of a value on, which is a small change in any type. */
static uint64_t nudged(uint64_t bits, const uint8_t *step, size_t i) {
    int64_t by = step[0] % STEPS == WIGGLE ? (int8_t)step[3 + i % 7] : (int8_t)step[3];
    return bits + ((uint64_t)by << step[2] % 56);
}

static void make_values(recording *made, const uint8_t *steps, size_t size) {
    const size_t channels = made->front.channels;
    for (; size >= STEP_BYTES; steps += STEP_BYTES, size -= STEP_BYTES) {
        const int kind = steps[0] % STEPS;
        const size_t n = kind == BITS ? 1 : kind == BREAK ? 0 : steps[1];
        if (kind == BREAK && made->count < MAX_VALUES) made->breaks[made->count / channels] = true;
        for (size_t i = 0; i < n && made->count < MAX_VALUES; i++) {
            uint8_t *value = made->values + made->count++ * made->width;
            uint64_t bits = 0;
            if (made->count > channels) memcpy(&bits, value - channels * made->width, made->width);
            if (kind == BITS) memcpy(&bits, steps + 2, sizeof bits);
            if (kind == WIGGLE || kind == RAMP) bits = nudged(bits, steps, i);
            memcpy(value, &bits, made->width);
        }
    }
}

static const void *row_of(const recording *made, size_t row) {
    return made->values + row * made->front.channels * made->width;
}

static void run_window(const recording *made, size_t rows, void *block, size_t bytes) {
    const uint16_t count = art_window_feature_count(&made->front);
    double *features = malloc(count * sizeof *features);
    art_window *window;
    assert(art_window_init(&window, block, bytes, &made->front, made->type) == ART_OK);
    for (size_t row = 0, work = 0; row < rows && work < MAX_WORK; row++) {
        if (made->breaks[row]) art_window_reset(window);
        if (art_window_push(window, row_of(made, row)) != 1) continue;
        art_window_features(window, (uint64_t *)features);
        for (uint16_t i = 0; i < count; i++) assert(!isinf(features[i]));
        work += (size_t)made->front.size * made->front.channels + count;
    }
    free(features);
}

static void check_gesture(const art_gesture *gesture, const art_front *front, size_t rows) {
    const uint16_t count = art_gesture_feature_count(front);
    float *features = malloc(count * sizeof *features);
    assert((size_t)art_gesture_rows(gesture) + art_gesture_rest(gesture) <= rows);
    for (uint8_t variant = 0; variant < ART_GESTURE_VARIANTS; variant++) {
        art_gesture_features(gesture, variant, (uint32_t *)features);
        for (uint16_t i = 0; i < count; i++) assert(!isinf(features[i]));
    }
    free(features);
}

static void run_gesture(const recording *made, size_t rows, void *block, size_t bytes) {
    art_gesture *gesture;
    assert(art_gesture_init(&gesture, block, bytes, &made->front) == ART_OK);
    for (size_t row = 0; row < rows; row++) {
        if (made->breaks[row]) {
            if (art_gesture_finish(gesture)) check_gesture(gesture, &made->front, row);
            art_gesture_reset(gesture);
        }
        if (art_gesture_push(gesture, row_of(made, row), made->type) == 1)
            check_gesture(gesture, &made->front, row + 1);
    }
    if (rows && art_gesture_take(gesture, made->values, made->type, (uint16_t)rows) == ART_OK)
        check_gesture(gesture, &made->front, rows);
}

static void check_sound(const art_sound *sound, size_t rows) {
    int32_t features[ART_SOUND_FEATURES];
    assert(art_sound_samples(sound) && art_sound_samples(sound) + art_sound_rest(sound) <= rows);
    art_sound_features(sound, features);
}

/* The rows are played again and again, to outlast the longest sound. */
static void run_sound(const recording *made, size_t rows, void *block, size_t bytes) {
    art_sound *sound;
    assert(art_sound_init(&sound, block, bytes, &made->front) == ART_OK);
    for (size_t at = 0, count; rows && at < MAX_WORK; at += count) {
        count = rows - at % rows;
        const int outcome = art_sound_push(sound, row_of(made, at % rows), made->type, &count);
        if (outcome == 1) check_sound(sound, at + count);
        count += outcome == ART_ERR_VALUE;
    }
    if (art_sound_finish(sound)) check_sound(sound, SIZE_MAX);
    if (art_sound_take(sound, made->values, made->type, rows) == 1) check_sound(sound, SIZE_MAX);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static recording made;
    if (size <= SECTION_BYTES) return 0;
    memset(&made, 0, sizeof made);
    art_buffer buffer = {(uint8_t *)(uintptr_t)data, SECTION_BYTES, 0};
    art_file file;
    art_open_buffer(&file, 1, &buffer);
    buffer.at = 0, file.status = ART_OK, file.left = SECTION_BYTES; /* as within the section */
    art_file_front(&file, &made.front);
    made.type = data[SECTION_BYTES] % 3, made.width = made.type == ART_FLOAT64 ? 8 : 4;
    const bool is_window = made.front.kind == ART_FRONT_WINDOW;
    const bool is_sound = made.front.kind == ART_FRONT_SOUND;
    const size_t bytes = is_window  ? art_window_bytes(&made.front, made.type)
                         : is_sound ? art_sound_bytes(&made.front)
                                    : art_gesture_bytes(&made.front);
    if (file.status != ART_OK || !bytes || bytes > 1 << 20) return 0;
    make_values(&made, data + SECTION_BYTES + 1, size - SECTION_BYTES - 1);
    void *block = memset(malloc(bytes), 0xA5, bytes);
    (is_window  ? run_window
     : is_sound ? run_sound
                : run_gesture)(&made, made.count / made.front.channels, block, bytes);
    free(block);
    return 0;
}
