#include "training.h"

#include <stdlib.h>
#include <string.h>

#include "../../core/grid.h"
#include "../../learners/learner.h"

#define STAND_INS 256

/* log2 by repeated squaring: libm's last bit, and so the order of near ties, varies by platform. */
static uint64_t fixed_log2(uint32_t value) {
    uint64_t log = 31, mantissa = value;
    for (; mantissa >> 31 == 0; mantissa <<= 1) log--;
    for (int bit = 0; bit < ART_LOG_BITS; bit++) {
        mantissa = mantissa * mantissa >> 31;
        log = log << 1 | mantissa >> 32;
        mantissa >>= mantissa >> 32;
    }
    return log;
}

/* Ranges are chosen by the boxes, so some of the rows stand in for those. They are taken in long
 * strides, which scatter a stretch of junk, wherever that lies. */
static void learn_ranges(art_model *model, art_scratch *scratch, const double *rows, size_t n,
                         const uint16_t *labels) {
    const uint64_t prime = 2654435761;
    const uint16_t room = ART_MIN(model->config.max_categories, STAND_INS);
    for (uint64_t turn = 0; turn < n; turn++) {
        const size_t i = (size_t)((n / 2 + turn * prime) % n);
        if (labels[i] == ART_NONE) continue;
        const double *row = rows + i * model->config.n_inputs;
        art_encode(model, scratch, row, ART_FLOAT64);
        art_observe(model, scratch, row, ART_FLOAT64, labels[i], NULL);
        if (!scratch->present) continue;
        const uint16_t donor = model->count ? 0 : ART_NONE;
        art_commit(model, (uint16_t)(model->samples++ % room), art_sample(model, scratch),
                   labels[i], donor);
    }
    model->count = model->label_limit = 0;
}

static void keep_examples(art_rounds *rounds, const double *rows, size_t n,
                          const uint16_t *labels) {
    art_model *model = rounds->model;
    art_scratch *scratch = rounds->scratch;
    const size_t width = model->config.n_inputs;
    learn_ranges(model, scratch, rows, n, labels);
    for (size_t i = 0; i < n; i++) {
        art_encode(model, scratch, rows + i * width, ART_FLOAT64);
        if (labels[i] == ART_NONE || !scratch->present) continue;
        memcpy(art_example_box(rounds, rounds->n).first, art_sample(model, scratch).first,
               rounds->bytes);
        rounds->examples[rounds->n++] =
            (art_example){0, labels[i], scratch->present, ART_NONE, ART_NONE};
    }
}

art_rounds *art_start_rounds(art_model *model, art_scratch *scratch, const double *rows, size_t n,
                             const uint16_t *labels, uint32_t step) {
    const size_t capacity = model->config.max_categories;
    const size_t bytes = 4u * art_rows(&model->config, model->n_features);
    art_rounds *rounds = malloc(sizeof *rounds);
    if (!rounds) return NULL;
    uint64_t widest = art_widest(model);
    *rounds = (art_rounds){.model = model,
                           .scratch = scratch,
                           .bytes = bytes,
                           .cells = calloc(n + 1, bytes),
                           .examples = calloc(n + 1, sizeof(art_example)),
                           .step = (uint32_t)ART_MAX(widest * step / ART_ONE, 1),
                           .base = art_size_limit(model, model->config.vigilance),
                           .flags = calloc(capacity, 1),
                           .mistakes = calloc(capacity, sizeof(uint32_t)),
                           .n_log_n = calloc(n + 2, sizeof(uint64_t)),
                           .won = calloc(capacity, sizeof(uint32_t) * model->config.max_classes),
                           .worst = ART_NONE};
    if (!rounds->cells || !rounds->examples || !rounds->flags || !rounds->mistakes ||
        !rounds->n_log_n || !rounds->won) {
        art_end_rounds(rounds);
        return NULL;
    }
    for (uint32_t count = 2; count < n + 2; count++)
        rounds->n_log_n[count] = count * fixed_log2(count);
    keep_examples(rounds, rows, n, labels);
    return rounds;
}

void art_end_rounds(art_rounds *rounds) {
    free(rounds->cells);
    free(rounds->examples);
    free(rounds->flags);
    free(rounds->mistakes);
    free(rounds->n_log_n);
    free(rounds->won);
    free(rounds);
}

void art_search_example(art_rounds *rounds, size_t example) {
    memcpy(art_sample(rounds->model, rounds->scratch).first, art_example_box(rounds, example).first,
           rounds->bytes);
    rounds->scratch->present = rounds->examples[example].present;
    art_fuzzy_search(rounds->model, rounds->scratch);
}
