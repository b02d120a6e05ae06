#include "batch.h"

#include <stdlib.h>

#include "cue_blocks.h"
#include "index_rows.h"
#include "sketching.h"

#define FEWEST_ROWS 128   /* to repay building a finder */
#define FEWEST_BOXES 512  /* to repay searching it */
#define TRIAL 64          /* searches that show whether it rules out enough */
#define FEWEST_NUMBERS 24 /* features, from which a sketch rules out more than hulls do */

/* A block of rows, of which the first `done` are finished. */
typedef struct {
    const double *rows;
    const uint16_t *labels;
    art_vote *votes;
    uint8_t ranks;
    size_t count, done;
} block;

static art_status run_row(art_model *model, art_scratch *scratch, block *work) {
    const size_t length = model->config.n_inputs, i = work->done++;
    const double *row = work->rows + i * length;
    if (work->votes) {
        art_vote *votes = work->votes + i * ART_MAX(work->ranks, 1u);
        const art_status status = art_predict(model, scratch, row, ART_FLOAT64, length, votes);
        if (status != ART_OK) return status;
        uint8_t ranked = work->ranks ? art_rank(model, scratch, votes, work->ranks) : 0;
        while (ranked < work->ranks) votes[ranked++] = (art_vote){ART_NONE, ART_NONE, 0};
    }
    if (!work->labels || work->labels[i] == ART_NONE) return ART_OK;
    return work->votes ? art_learn_predicted(model, scratch, row, ART_FLOAT64, work->labels[i])
                       : art_learn(model, scratch, row, ART_FLOAT64, length, work->labels[i]);
}

#if ART_ON_HOST
static art_finder *new_finder(const art_model *model, const art_scratch *scratch, const block *work,
                              bool sketch) {
    if (sketch) return art_draw_sketch(model, scratch, work->labels ? work->count - work->done : 0);
    return (art_finder *)art_build_index(model, scratch,
                                         work->labels ? FEWEST_ROWS + model->count / 16u : 1);
}

static bool rules_out_enough(const art_model *model, const art_finder *finder) {
    return finder->searches < TRIAL ||
           4 * (uint64_t)finder->work < 3 * (uint64_t)finder->searches * model->count;
}

/* The default learner goes through a finder for as long as that pays. It is built anew when new
 * boxes have filled it. */
static art_status run_with_finder(art_model *model, art_scratch *scratch, block *work,
                                  bool sketch) {
    art_status status = ART_OK;
    bool pays = scratch->kernel != ART_PLAIN && scratch->kernel != ART_DSP &&
                art_is(&model->config, ART_STREAM);
    while (pays && status == ART_OK && work->count - work->done >= FEWEST_ROWS) {
        if (model->count < FEWEST_BOXES) {
            status = run_row(model, scratch, work);
            continue;
        }
        art_finder *finder = scratch->finder = new_finder(model, scratch, work, sketch);
        pays = finder && !finder->full;
        while (pays && status == ART_OK && work->done < work->count && !finder->full) {
            status = run_row(model, scratch, work);
            pays = rules_out_enough(model, finder);
        }
        scratch->finder = NULL;
        free(finder);
    }
    return status;
}
#endif

art_status art_run_rows(art_model *model, art_scratch *scratch, const double *rows, size_t n,
                        const uint16_t *labels, art_vote *votes, uint8_t ranks) {
    if (votes && !ranks && !labels && art_eliminate_rows(model, rows, n, votes)) return ART_OK;
    block work = {rows, labels, votes, ranks, n, 0};
    art_status status = ART_OK;
#if ART_ON_HOST
    if (votes && !ranks && !labels) work.done = art_sweep_rows(model, scratch, rows, n, votes);
    if (art_wide(&model->config) && model->n_features - model->config.n_nominal >= FEWEST_NUMBERS)
        status = run_with_finder(model, scratch, &work, true);
    /* A sketch is of little use where many values are missing, say. */
    if (status == ART_OK) status = run_with_finder(model, scratch, &work, false);
#endif
    while (status == ART_OK && work.done < n) status = run_row(model, scratch, &work);
    return status;
}
