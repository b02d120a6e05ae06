/* libFuzzer target: the bytes are the content of a model section, so no checksum stands in the way.
 * Whatever the loader accepts must predict, learn and forget safely, and then save and load. */
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "art.h"
#include "host/batch/batch.h"
#include "host/batch/buffer.h"
#include "host/offline/offline.h"
#include "monitor.h"

#define MAX_BYTES (1 << 20)
#define MAX_INPUTS 16
#define ROWS 40

static art_model *load(uint8_t *bytes, size_t length) {
    art_buffer buffer = {bytes, length, 0};
    art_file file;
    art_config config;
    art_model *model;
    uint32_t type = 0, size = 0;
    art_open_buffer(&file, 1, &buffer);
    art_file_section(&file, &type, &size);
    art_read_config(&file, &config);
    size_t needed = file.status == ART_OK ? art_model_bytes(&config) : 0;
    if (!needed || needed > MAX_BYTES || config.n_inputs > MAX_INPUTS) return NULL;
    art_init(&model, malloc(needed), needed, &config);
    art_read_model(&file, model);
    if (file.status == ART_OK) return model;
    free(model);
    return NULL;
}

/* As rules and plots do. */
static void look_inside(const art_model *model) {
    static uint16_t ends[2 * ART_MAX_FEATURES];
    static double axes[5 * ART_MAX_FEATURES];
    double numbers[ART_MAX_VALUES];
    uint16_t record[3];
    const bool boxes = art_get_config(model)->bits;
    for (uint16_t input = 0; input < art_get_config(model)->n_inputs; input++)
        art_get_codes(model, input, numbers);
    if (boxes) art_get_axes(model, axes);
    for (uint16_t j = 0; boxes && j < art_category_count(model); j++) {
        art_get_boxes(model, j, 1, ends, record);
    }
}

static void use(art_model *model) {
    static const double values[] = {0,   1,      0.5,    -3,  2.25,       1e9,
                                    NAN, -1e300, 1e-300, 1.5, -2147483647};
    size_t bytes = art_scratch_bytes(art_get_config(model));
    art_scratch *scratch;
    art_init_scratch(&scratch, malloc(bytes), bytes, model);
    double rows[ROWS * MAX_INPUTS];
    uint16_t labels[ROWS];
    art_vote votes[ROWS * ART_MAX_RANKS];
    for (size_t i = 0; i < ROWS * MAX_INPUTS; i++) rows[i] = values[i * i % 13 % 11];
    for (uint16_t i = 0; i < ROWS; i++) labels[i] = i / 2 % 4;
    art_run_rows(model, scratch, rows, ROWS, NULL, votes, 0);
    art_run_rows(model, scratch, rows, ROWS / 4, NULL, votes, ART_MAX_RANKS);
    art_run_rows(model, scratch, rows, ROWS / 2, labels, votes, ART_MAX_RANKS);
    art_trace traces[MAX_INPUTS] = {0};
    for (size_t i = 0; i < ROWS; i++) art_monitor(model, traces, rows + i, ART_FLOAT64);
    art_forget(model, 1);
    art_set_kernel(scratch, ART_PLAIN);
    art_run_rows(model, scratch, rows, ROWS / 4, labels, votes, 2);
    free(scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint8_t bytes[4 * MAX_BYTES];
    art_buffer buffer = {bytes, sizeof bytes, 0};
    art_file file;
    uint32_t type = ART_SECTION_MODEL, length = (uint32_t)size;
    art_open_buffer(&file, 0, &buffer);
    art_file_section(&file, &type, &length);
    art_file_bytes(&file, (void *)(uintptr_t)data, size);
    art_model *model = load(bytes, buffer.at);
    if (!model) return 0;
    look_inside(model);
    use(model);
    buffer.at = 0;
    art_open_buffer(&file, 0, &buffer);
    art_write_model(&file, model);
    art_model *again = load(bytes, buffer.at);
    if (!again) abort();
    free(model);
    free(again);
    return 0;
}
