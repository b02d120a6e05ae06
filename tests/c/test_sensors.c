/* Tests of the sensor front ends. Blocks are allocated at their exact size, so that a sanitizer
 * sees any stray access. The digest covers every feature, and is the same on every target. */
#include "check.h"
#include "gesture.h"
#include "sound.h"
#include "window.h"

#define CHANNELS 3
#define ROWS 6000
#define MOST_FEATURES (CHANNELS * (ART_GESTURE_MAX_POINTS + 2))

static int32_t integers[ROWS][CHANNELS];
static float floats[ROWS][CHANNELS];
static double doubles[ROWS][CHANNELS];

static const void *row_at(art_type type, size_t row) {
    if (type == ART_INT32) return integers[row];
    return type == ART_FLOAT32 ? (const void *)floats[row] : doubles[row];
}

/* Noise with a triangle wave every 300 rows, and a few gaps, in all three types. */
static void make_gestures(void) {
    uint32_t state = 1;
    for (int32_t row = 0; row < ROWS; row++) {
        for (int32_t c = 0; c < CHANNELS; c++) {
            int32_t time = row % 300 - 200, wave = time > 0 ? 50 - abs(time - 50) : 0;
            int32_t value = 4000 * c + (int32_t)(next(&state) % 20) + wave * 40 * (c - 1);
            int gap = next(&state) % 200 == 0;
            integers[row][c] = gap ? INT32_MIN : value;
            doubles[row][c] = floats[row][c] = gap ? NAN : (float)value;
        }
    }
}

/* Stretches of random bits, of zeros, of full-scale swings and of noise at any scale. */
static void make_wild_doubles(uint32_t state) {
    uint32_t kind = 0;
    int exponent = 0;
    for (size_t row = 0; row < ROWS; row++) {
        if (next(&state) % 40 == 0)
            kind = next(&state) % 6, exponent = (int)(next(&state) % 400) - 260;
        for (size_t c = 0; c < CHANNELS; c++) {
            uint64_t bits = (uint64_t)next(&state) << 40;
            bits |= next(&state);
            double *value = &doubles[row][c];
            *value = kind == 1 ? 0 : ldexp(kind == 2 ? (double)(row % 2) : next(&state), exponent);
            if (kind == 0) memcpy(value, &bits, sizeof bits);
        }
    }
}

static uint32_t run_window(uint16_t size, uint8_t options, art_type type, int *found) {
    const art_front front = {
        .channels = CHANNELS, .size = size, .hop = (uint16_t)(size / 2), .options = options};
    const size_t bytes = art_window_bytes(&front, type);
    const size_t feature_bytes = art_window_feature_count(&front) * sizeof(uint64_t);
    uint64_t *features = malloc(feature_bytes);
    uint32_t sum = 0;
    art_window *window;
    void *block = memset(malloc(bytes), 0xA5, bytes);
    CHECK(art_window_init(&window, block, bytes - 1, &front, type) == ART_ERR_SPACE);
    CHECK(art_window_init(&window, block, bytes, &front, type) == ART_OK);
    for (size_t row = 0; row < ROWS; row++) {
        if (art_window_push(window, row_at(type, row)) != 1) continue;
        art_window_features(window, features);
        sum = digest(sum, features, feature_bytes), ++*found;
    }
    free(block), free(features);
    return sum;
}

static uint32_t describe(const art_gesture *gesture, const art_front *front, uint32_t sum) {
    uint32_t features[MOST_FEATURES];
    const uint16_t count = art_gesture_feature_count(front);
    for (uint8_t variant = 0; variant < ART_GESTURE_VARIANTS; variant++) {
        art_gesture_features(gesture, variant, features);
        for (uint16_t i = 0; i < count; i++) CHECK(features[i] << 1 != 0xFF000000); /* infinity */
        sum = digest(sum, features, count * sizeof *features);
    }
    return sum;
}

static uint32_t run_gesture(uint16_t points, uint16_t rest, art_type type, int *found) {
    const art_front front = {.channels = CHANNELS, .size = points, .hop = rest};
    const size_t bytes = art_gesture_bytes(&front);
    uint32_t sum = 0;
    art_gesture *gesture;
    void *block = memset(malloc(bytes), 0xA5, bytes);
    CHECK(art_gesture_init(&gesture, block, bytes - 1, &front) == ART_ERR_SPACE);
    CHECK(art_gesture_init(&gesture, block, bytes, &front) == ART_OK);
    for (size_t row = 0; row < ROWS; row++) {
        int ended = art_gesture_push(gesture, row_at(type, row), type) == 1;
        if (ended || (row == ROWS - 1 && art_gesture_finish(gesture))) {
            sum = describe(gesture, &front, sum), ++*found;
        }
    }
    for (uint16_t rows = 0; rows < ROWS / 2; rows = (uint16_t)(2 * rows + 1)) {
        if (art_gesture_take(gesture, row_at(type, rows), type, rows) != ART_OK) continue;
        sum = describe(gesture, &front, sum);
    }
    free(block);
    return sum;
}

static uint32_t describe_sound(const art_sound *sound, uint32_t sum) {
    int32_t features[ART_SOUND_FEATURES];
    art_sound_features(sound, features);
    return digest(sum, features, sizeof features);
}

/* All channels' values in turn are its samples. */
static uint32_t run_sound(uint32_t rate, art_type type, int *found) {
    const art_front front = {.channels = 1, .rate = 1000 * rate, .hop = ART_SOUND_MIN_REST};
    const size_t bytes = art_sound_bytes(&front), width = type == ART_FLOAT64 ? 8 : 4;
    const uint8_t *samples = row_at(type, 0);
    uint32_t sum = 0;
    art_sound *sound;
    void *block = memset(malloc(bytes), 0xA5, bytes);
    CHECK(art_sound_init(&sound, block, bytes - 1, &front) == ART_ERR_SPACE);
    CHECK(art_sound_init(&sound, block, bytes, &front) == ART_OK);
    for (size_t at = 0, count; at < ROWS * CHANNELS; at += count) {
        count = 1 + at % (ROWS * CHANNELS - at);
        const int outcome = art_sound_push(sound, samples + at * width, type, &count);
        if (outcome == 1) sum = describe_sound(sound, sum), ++*found;
        count += outcome == ART_ERR_VALUE;
    }
    if (art_sound_finish(sound)) sum = describe_sound(sound, sum), ++*found;
    for (size_t count = 0; count < ROWS * CHANNELS; count = 2 * count + 1) {
        if (art_sound_take(sound, samples, type, count) == 1) sum = describe_sound(sound, sum);
    }
    free(block);
    return sum;
}

/* Noise, with a louder stretch in every thousand rows. */
static void make_sounds(void) {
    uint32_t state = 1;
    for (int32_t row = 0; row < ROWS; row++) {
        for (int32_t c = 0; c < CHANNELS; c++) {
            int32_t value = ((int32_t)(next(&state) % 41) - 20) * (row % 1000 / 100 == 5 ? 90 : 1);
            doubles[row][c] = floats[row][c] = (float)(integers[row][c] = value);
        }
    }
}

static void test_every_type_of_sample_gives_the_same_sounds(uint32_t *sum) {
    int sounds = 0;
    make_sounds();
    const uint32_t first = run_sound(8000, ART_INT32, &sounds);
    CHECK(run_sound(8000, ART_FLOAT32, &sounds) == first);
    CHECK(run_sound(8000, ART_FLOAT64, &sounds) == first);
    CHECK(sounds == 3 * 6);
    *sum += first;
}

static void test_every_input_type_gives_the_same_bits(uint32_t *sum) {
    int windows = 0, gestures = 0;
    uint32_t sums[3];
    make_gestures();
    for (art_type type = ART_INT32; type <= ART_FLOAT64; type++) {
        sums[type] =
            run_window(100, ART_WINDOW_FINE, type, &windows) ^ run_gesture(8, 24, type, &gestures);
        CHECK(sums[type] == sums[ART_INT32]);
    }
    CHECK(windows == 3 * 119 && gestures == 3 * 20);
    *sum += sums[ART_INT32];
}

static void test_no_values_overflow(uint32_t *sum) {
    static const uint16_t shapes[][3] = {
        {4, 2, 1}, {37, 8, 24}, {4096, 32, 1000}, {300, 3, 5}, {17, 4, 9}};
    int found = 0;
    for (uint32_t seed = 0; seed < 40; seed++) {
        const uint16_t *shape = shapes[seed % 5];
        make_wild_doubles(seed);
        *sum = *sum * 31 + run_window(shape[0], seed % 3 != 0, ART_FLOAT64, &found);
        *sum = *sum * 31 + run_gesture(shape[1], shape[2], ART_FLOAT64, &found);
        *sum = *sum * 31 + run_sound(ART_SOUND_MIN_RATE + seed * seed * 111, ART_FLOAT64, &found);
    }
}

static void test_bad_settings_are_refused(void) {
    static const art_front bad[] = {{.size = 8, .hop = 8},
                                    {.channels = 1, .size = 1, .hop = 8},
                                    {.channels = 1, .size = 8},
                                    {.channels = 1, .size = 20000, .hop = 8},
                                    {.channels = 9000, .size = 8, .hop = 8}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        CHECK(!art_sound_bytes(&bad[i]));
        CHECK(!art_window_bytes(&bad[i], ART_INT32) && !art_gesture_bytes(&bad[i]));
    }
}

int main(void) {
    uint32_t sum = 0;
    test_every_input_type_gives_the_same_bits(&sum);
    test_every_type_of_sample_gives_the_same_sounds(&sum);
    test_no_values_overflow(&sum);
    test_bad_settings_are_refused();
    return report(sum);
}
