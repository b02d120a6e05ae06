/* Tests of the C API. Blocks are allocated at their exact size, so that a sanitizer sees any stray
 * access. The digest printed at the end covers every model and answer, and is the same on every
 * target and kernel. */
#include "art.h"
#include "check.h"
#include "core/lanes.h"
#include "host/batch/batch.h"
#include "host/batch/buffer.h"

#define MAX_INPUTS 40
#define FILE_ROOM (1 << 20)

typedef struct {
    art_model *model;
    art_scratch *scratch;
} learner;

static learner build(const art_config *config) {
    learner made;
    size_t state = art_model_bytes(config), scratch = art_scratch_bytes(config);
    void *block = memset(malloc(state), 0xA5, state);
    CHECK(art_init(&made.model, block, state, config) == ART_OK);
    CHECK(art_init_scratch(&made.scratch, malloc(scratch), scratch, made.model) == ART_OK);
    return made;
}

static learner build_with_codes(const art_config *config) {
    learner made = build(config);
    for (uint16_t i = 0; i < config->n_nominal; i++) art_set_nominal(made.model, (uint16_t)(2 * i));
    return made;
}

static void discard(learner made) {
    free(made.model);
    free(made.scratch);
}

static size_t save(const art_model *model, uint8_t *bytes) {
    art_buffer buffer = {bytes, FILE_ROOM, 0};
    art_file file;
    art_open_buffer(&file, 0, &buffer);
    art_write_model(&file, model);
    CHECK(art_file_close(&file) == ART_OK);
    return buffer.at;
}

/* `sound` is whether the model's own section passed, whatever the checksum says. */
static art_status load(uint8_t *bytes, size_t length, learner *out, int *sound) {
    art_buffer buffer = {bytes, length, 0};
    art_file file;
    art_config config;
    uint32_t type = 0, size = 0;
    *sound = 0;
    art_open_buffer(&file, 1, &buffer);
    art_file_section(&file, &type, &size);
    art_read_config(&file, &config);
    if (file.status != ART_OK) return (art_status)file.status;
    if (art_model_bytes(&config) > FILE_ROOM) return ART_ERR_SPACE;
    *out = build(&config);
    art_read_model(&file, out->model);
    *sound = file.status == ART_OK;
    if (!*sound) discard(*out);
    art_file_section(&file, &type, &size);
    return art_file_close(&file);
}

/* A synthetic sample of whole numbers, with ties, gaps and the odd spike. Returns its label. */
static uint16_t draw(uint32_t *state, uint16_t n_inputs, double *sample) {
    uint16_t label = (uint16_t)(next(state) % 7);
    for (uint16_t i = 0; i < n_inputs; i++) {
        uint32_t luck = next(state) % 400;
        sample[i] = (double)(next(state) % 9 + (uint32_t)(label * (i % 3))) - 4.0;
        if (luck < 12) sample[i] = NAN;
        if (luck == 12) sample[i] *= 65536.0;
    }
    return label;
}

static uint32_t teach(learner pupil, uint32_t seed, int rounds, art_type type) {
    const uint16_t n = art_get_config(pupil.model)->n_inputs;
    uint32_t sum = 0;
    for (int round = 0; round < rounds && n <= MAX_INPUTS; round++) {
        double doubles[MAX_INPUTS];
        float floats[MAX_INPUTS];
        int32_t integers[MAX_INPUTS];
        uint16_t label = draw(&seed, n, doubles);
        for (uint16_t i = 0; i < n; i++) {
            floats[i] = (float)doubles[i];
            integers[i] = isnan(doubles[i]) ? INT32_MIN : (int32_t)doubles[i];
        }
        const void *samples[] = {integers, floats, doubles};
        art_vote votes[ART_MAX_RANKS];
        art_predict(pupil.model, pupil.scratch, samples[type], type, n, votes);
        sum = digest(sum, votes, sizeof votes[0] * art_rank(pupil.model, pupil.scratch, votes, 4));
        if (round % 2) {
            art_learn(pupil.model, pupil.scratch, samples[type], type, n, label);
        } else {
            art_learn_predicted(pupil.model, pupil.scratch, samples[type], type, label);
        }
        if (round == 400) art_forget(pupil.model, 3);
    }
    return sum;
}

static uint8_t saved[FILE_ROOM], again[FILE_ROOM];

#define BLOCK_ROWS 300

/* A block is long enough to go through an index, and one row alone is not. */
static void check_a_block_against_its_rows(learner pupil, uint8_t ranks) {
    static double rows[BLOCK_ROWS * MAX_INPUTS];
    static art_vote together[BLOCK_ROWS * 3], alone[BLOCK_ROWS * 3];
    const size_t width = art_get_config(pupil.model)->n_inputs, depth = ranks ? ranks : 1;
    uint32_t seed = 2;
    for (size_t i = 0; i < BLOCK_ROWS; i++) {
        draw(&seed, (uint16_t)width, rows + i * width);
        art_run_rows(pupil.model, pupil.scratch, rows + i * width, 1, NULL, alone + i * depth,
                     ranks);
    }
    CHECK(art_run_rows(pupil.model, pupil.scratch, rows, BLOCK_ROWS, NULL, together, ranks) ==
          ART_OK);
    CHECK(!memcmp(together, alone, sizeof alone[0] * BLOCK_ROWS * depth));
}

static uint32_t outcome(const art_config *config, art_kernel kernel, art_type type) {
    learner pupil = build_with_codes(config);
    art_set_kernel(pupil.scratch, kernel);
    uint32_t sum = teach(pupil, 1, 600, type);
    check_a_block_against_its_rows(pupil, 0);
    check_a_block_against_its_rows(pupil, 3);
    sum = digest(sum, saved, save(pupil.model, saved));
    discard(pupil);
    return sum;
}

static uint32_t test_every_kernel_and_input_type_gives_the_same_bits(const art_config *config) {
    uint32_t expected = outcome(config, ART_PLAIN, ART_FLOAT64);
    CHECK(outcome(config, ART_NEON, ART_INT32) == expected);
    CHECK(outcome(config, ART_AVX2, ART_FLOAT32) == expected);
    CHECK(outcome(config, ART_AVX512, ART_FLOAT64) == expected);
    CHECK(outcome(config, ART_DSP, ART_FLOAT32) == expected);
    return expected;
}

#define LONG_BLOCK 900

static uint32_t after_a_long_block(uint16_t n_inputs, art_kernel kernel) {
    static double rows[LONG_BLOCK * MAX_INPUTS];
    static uint16_t labels[LONG_BLOCK];
    static art_vote votes[LONG_BLOCK * 3];
    const art_config config = {.learner = ART_STREAM,
                               .bits = 16,
                               .n_inputs = n_inputs,
                               .n_nominal = 2,
                               .max_values = 6,
                               .max_categories = 555,
                               .max_classes = 7};
    uint32_t seed = 3;
    for (size_t i = 0; i < LONG_BLOCK; i++) {
        double *row = rows + i * n_inputs;
        labels[i] = draw(&seed, n_inputs, row);
        for (size_t j = 4; j < n_inputs; j++) row[j] = isnan(row[j]) ? (double)i / 16 : row[j];
    }
    learner pupil = build_with_codes(&config);
    art_set_kernel(pupil.scratch, kernel);
    CHECK(art_run_rows(pupil.model, pupil.scratch, rows, LONG_BLOCK, labels, votes, 3) == ART_OK);
    CHECK(art_category_count(pupil.model) == config.max_categories);
    const uint32_t sum = digest(digest(0, votes, sizeof votes), saved, save(pupil.model, saved));
    discard(pupil);
    return sum;
}

static uint32_t test_an_index_or_a_sketch_learns_as_a_scan_does(uint16_t n_inputs) {
    const uint32_t expected = after_a_long_block(n_inputs, ART_PLAIN);
    CHECK(after_a_long_block(n_inputs, ART_NEON) == expected);
    CHECK(after_a_long_block(n_inputs, ART_AVX2) == expected);
    CHECK(after_a_long_block(n_inputs, ART_AVX512) == expected);
    return expected;
}

static void test_lanes_reckon_as_integers_do(void) {
    uint32_t seed = 4, wrong = 0;
    for (uint32_t i = 0; i < 100000; i++) {
        /* Just under a step, where a float would round up. */
        const uint32_t value = ((next(&seed) & 511) << i % 24) - i % 2,
                       divisor = next(&seed) % 65551 + 1;
        const uint32_t small = (next(&seed) % (1u << 22) / divisor + 1) * divisor - i % 2;
        wrong += art_lane_log2(value) != art_log2(value);
        wrong += art_lane_ratio(small, divisor) != small / divisor;
        wrong += art_lane_divide(small / 8, 11, divisor) != art_divide(small / 8, 11, divisor);
    }
    CHECK(!wrong);
}

static void test_a_loaded_model_goes_on_as_the_saved_one_does(const art_config *config) {
    learner first = build_with_codes(config), second;
    int sound;
    teach(first, 2, 150, ART_FLOAT64);
    CHECK(load(saved, save(first.model, saved), &second, &sound) == ART_OK);
    CHECK(teach(first, 3, 150, ART_FLOAT64) == teach(second, 3, 150, ART_FLOAT64));
    size_t length = save(first.model, saved);
    CHECK(length == save(second.model, again) && !memcmp(saved, again, length));
    discard(first);
    discard(second);
}

static void test_a_refused_call_leaves_the_model_unchanged(const art_config *config) {
    learner pupil = build_with_codes(config);
    double sample[MAX_INPUTS] = {1e6};
    const size_t n = config->n_inputs;
    teach(pupil, 4, 50, ART_FLOAT64);
    size_t length = save(pupil.model, saved);
    CHECK(art_learn(pupil.model, pupil.scratch, sample, ART_FLOAT64, n + 1, 0) == ART_ERR_ARG);
    if (config->learner != ART_CLUSTER) {
        CHECK(art_learn(pupil.model, pupil.scratch, sample, ART_FLOAT64, n, ART_NONE) ==
              ART_ERR_CLASS);
    }
    sample[n - 1] = -INFINITY;
    CHECK(art_learn(pupil.model, pupil.scratch, sample, ART_FLOAT64, n, 0) == ART_ERR_VALUE);
    CHECK(length == save(pupil.model, again) && !memcmp(saved, again, length));
    discard(pupil);
}

static void test_a_changed_file_is_refused_and_is_safe_even_if_not(const art_config *config) {
    learner pupil = build_with_codes(config), loaded;
    uint32_t state = 5;
    teach(pupil, 5, 25, ART_FLOAT64);
    size_t length = save(pupil.model, saved);
    for (int attempt = 0; attempt < 40; attempt++) {
        size_t at = next(&state) % (attempt % 2 ? length : length / 8);
        int sound;
        memcpy(again, saved, length);
        again[at] ^= (uint8_t)(1 + next(&state) % 255);
        CHECK(load(again, length, &loaded, &sound) != ART_OK);
        if (!sound) continue;
        teach(loaded, 6, 10, ART_FLOAT64);
        discard(loaded);
    }
    discard(pupil);
}

static void test_one_kilobyte_is_usable(void) {
    art_config config = {.learner = ART_STREAM, .bits = 8, .n_inputs = 6};
    config.max_categories = art_capacity(&config, 1024);
    CHECK(config.max_categories >= 16);
    CHECK(art_model_bytes(&config) + art_scratch_bytes(&config) <= 1024);
    config.max_categories++;
    CHECK(art_model_bytes(&config) + art_scratch_bytes(&config) > 1024);
}

static void test_bad_blocks_and_configs_are_refused(void) {
    static uint64_t block[256];
    art_config config = {.learner = ART_STREAM, .bits = 8, .n_inputs = 2, .max_categories = 4};
    art_model *model;
    CHECK(art_init(&model, block, 16, &config) == ART_ERR_SPACE);
    CHECK(art_init(&model, (char *)block + 1, sizeof block - 1, &config) == ART_ERR_ARG);
    config.n_inputs = ART_MAX_FEATURES + 1;
    CHECK(art_model_bytes(&config) == 0);
    config.n_inputs = ART_MAX_FEATURES;
    config.max_categories = ART_MAX_CATEGORIES;
    CHECK(art_model_bytes(&config) == 0);
}

static void fetch_counted(void *context, uint16_t input, void *value) {
    ((int *)context)[input]++;
    *(int32_t *)value = 10;
}

static void test_cbe_fetches_only_the_cue_that_it_needs(void) {
    art_config config = {.learner = ART_CBE, .n_inputs = 3, .max_classes = 2};
    learner pupil = build(&config);
    for (int32_t i = 0; i < 20; i++) {
        int32_t sample[3] = {i / 2, i % 2 * 10, 10};
        art_learn(pupil.model, pupil.scratch, sample, ART_INT32, 3, (uint16_t)(i % 2));
    }
    int fetched[3] = {0};
    art_vote answer;
    art_predict_lazily(pupil.model, pupil.scratch, fetch_counted, fetched, ART_INT32, &answer);
    CHECK(answer.label == 1 && fetched[0] == 0 && fetched[1] == 1 && fetched[2] == 0);
    CHECK(art_cues_read(pupil.scratch) == 1 &&
          art_eliminations(pupil.model, pupil.scratch)[0] == 0);
    discard(pupil);
}

int main(void) {
    static const art_config learners[] = {
        {.learner = ART_STREAM},
        {.learner = ART_FUZZY,
         .alpha = ART_ONE / 1000,
         .beta = ART_ONE,
         .vigilance = ART_ONE / 10 * 9},
        {.learner = ART_FUZZY, .choice = ART_LIMIT, .beta = ART_ONE, .match_tracking = ART_MT_PLUS},
        {.learner = ART_FUZZY,
         .choice = ART_DIFFERENCE,
         .alpha = ART_ONE / 100,
         .beta = ART_ONE / 2},
        {.learner = ART_CLUSTER, .alpha = ART_ONE, .beta = ART_ONE, .vigilance = ART_ONE / 10 * 9},
        {.learner = ART_CBE, .max_classes = 40},
        {.learner = ART_CBE, .max_classes = 7, .bins = ART_BINS_OVERLAP, .seed = 9},
    };
    /* inputs, nominal inputs, categories, bits: partial words, vectors and blocks */
    static const uint16_t shapes[][4] = {{1, 0, 1, 16},    {3, 0, 13, 8},   {5, 2, 70, 16},
                                         {16, 0, 200, 16}, {17, 1, 131, 8}, {13, 0, 171, 8},
                                         {4, 0, 65, 8}};
    uint32_t sum = 0;
    for (size_t i = 0; i < sizeof learners / sizeof learners[0]; i++) {
        for (size_t j = 0; j < sizeof shapes / sizeof shapes[0]; j++) {
            art_config config = learners[i];
            config.n_inputs = shapes[j][0];
            config.n_nominal = shapes[j][1];
            config.max_values = config.n_nominal ? 6 : 0;
            if (config.learner != ART_CBE) {
                config.max_categories = shapes[j][2];
                config.bits = (uint8_t)shapes[j][3];
            }
            sum = sum * 31 + test_every_kernel_and_input_type_gives_the_same_bits(&config);
            test_a_loaded_model_goes_on_as_the_saved_one_does(&config);
            test_a_refused_call_leaves_the_model_unchanged(&config);
            test_a_changed_file_is_refused_and_is_safe_even_if_not(&config);
        }
    }
    sum = sum * 31 + test_an_index_or_a_sketch_learns_as_a_scan_does(13);
    sum = sum * 31 + test_an_index_or_a_sketch_learns_as_a_scan_does(37);
    test_lanes_reckon_as_integers_do();
    test_one_kilobyte_is_usable();
    test_bad_blocks_and_configs_are_refused();
    test_cbe_fetches_only_the_cue_that_it_needs();

    art_config any = {.learner = ART_STREAM, .bits = 8, .n_inputs = 1, .max_categories = 1};
    learner probe = build(&any);
    printf("kernel %d\n", (int)art_get_kernel(probe.scratch));
    discard(probe);
    return report(sum);
}
