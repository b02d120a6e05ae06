/* Nominal inputs: each keeps the first max_values distinct codes that it learns. */
#ifndef ART_NOMINAL_H
#define ART_NOMINAL_H

#include "number.h"

/* Inputs that have a table. The default learner needs none: it keeps a code in one cell. */
static inline uint16_t art_table_count(const art_config *config) {
    return ART_WITH_NOMINAL && !art_is(config, ART_STREAM) ? config->n_nominal : 0;
}

/* The region: each table's codes, each table's length, then each input's table or ART_NONE. */
static inline art_number *art_codes(const art_model *model, uint16_t table) {
    return (art_number *)art_at(model, model->nominal_at) +
           (size_t)table * model->config.max_values;
}

static inline uint16_t *art_code_counts(const art_model *model) {
    return (uint16_t *)art_codes(model, model->config.n_nominal);
}

static inline uint16_t *art_tables(const art_model *model) {
    return art_code_counts(model) + model->config.n_nominal;
}

static inline uint16_t art_table_of(const art_model *model, uint16_t input) {
    return art_table_count(&model->config) ? art_tables(model)[input] : ART_NONE;
}

/* Where the code stands in its table, or ART_NONE. */
static inline uint16_t art_slot_of(const art_model *model, uint16_t table, art_number code) {
    const art_number *codes = art_codes(model, table);
    size_t found = 0; /* a sum, since the way out of a search is a branch that mispredicts */
    for (size_t slot = art_code_counts(model)[table]; slot; slot--) {
        found |= codes[slot - 1] == code ? slot : 0;
    }
    return (uint16_t)(found - 1);
}

uint32_t art_nominal_bytes(const art_config *config);
void art_nominal_init(art_model *model);

/* Adds the code if it is new. Without room it returns ART_NONE. */
uint16_t art_admit_code(art_model *model, uint16_t input, art_number code);

void art_nominal_transfer(art_file *file, art_model *model);

#endif
