/* A training set held as cells, which microARTMAP and Boosted ARTMAP go over many times. */
#ifndef ART_HOST_TRAINING_H
#define ART_HOST_TRAINING_H

#include "../../learners/probart.h"
#include "rounds.h"

#define ART_LOG_BITS 24 /* fraction bits of a logarithm */

typedef struct {
    uint32_t distance; /* to the winner */
    uint16_t label, present;
    uint16_t taken_by, winner; /* ART_NONE when it has yet to be learned, or evaluated */
} art_example;

struct art_rounds {
    art_model *model;
    art_scratch *scratch;
    size_t n, bytes; /* examples, and the size of each one's cells */
    uint8_t *cells;  /* with room for one box more */
    art_example *examples;
    uint32_t step, base; /* as box sizes */
    uint8_t *flags;      /* one for each category */
    uint32_t *mistakes;  /* likewise, in Boosted ARTMAP */
    uint32_t crowded;    /* epochs that have filled the model */

    /* microARTMAP alone */
    uint64_t *n_log_n; /* for every count that can occur */
    uint32_t *won;     /* for each category, the examples of each class that it wins */
    uint32_t learned;  /* the sum of all learning counts */
    double h_max;
    uint16_t worst;
};

static inline art_box art_example_box(const art_rounds *rounds, size_t example) {
    return art_packed_box(rounds->model, rounds->cells + example * rounds->bytes);
}

/* Puts an example in the scratch and measures its distances. */
void art_search_example(art_rounds *rounds, size_t example);

#endif
