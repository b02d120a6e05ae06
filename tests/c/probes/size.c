/* Calls what a firmware would, so that the linker keeps just that. It is measured, never run. */
#include "art.h"

typedef struct {
    art_config config;
    art_model *model;
    art_scratch *scratch;
    void *model_block, *scratch_block;
    size_t size;
    const int32_t *sample;
    art_vote votes[2];
    art_file file;
} job;

void predicting(job *j) {
    art_predict(j->model, j->scratch, j->sample, ART_INT32, j->size, j->votes);
}

void learning(job *j) {
    art_init(&j->model, j->model_block, j->size, &j->config);
    art_init_scratch(&j->scratch, j->scratch_block, j->size, j->model);
    art_predict(j->model, j->scratch, j->sample, ART_INT32, j->size, j->votes);
    art_rank(j->model, j->scratch, j->votes, 2);
    art_learn(j->model, j->scratch, j->sample, ART_INT32, j->size, j->votes->label);
    art_forget(j->model, j->votes->label);
}
