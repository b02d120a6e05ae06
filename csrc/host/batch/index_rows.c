#include "index_rows.h"

#include <stdlib.h>
#include <string.h>

#include "../../core/grid.h"
#include "../../learners/learner.h"
#include "../../learners/stream/stream.h"

#define FEWEST_ROWS 32          /* to repay copying a few boxes */
#define FEWEST_ROWS_TO_SORT 256 /* and sorting many */

art_vote *art_finish_votes(const art_model *model, art_scratch *scratch, art_vote *votes,
                           uint8_t ranks) {
    for (uint8_t k = ranks ? art_rank(model, scratch, votes, ranks) : 0; k < ranks; k++) {
        votes[k] = (art_vote){ART_NONE, ART_NONE, 0};
    }
    return votes + (ranks ? ranks : 1);
}

/* Only the vector kernels can search an index. */
typedef void (*sweeper)(const art_index *, art_tile *);
static const sweeper art_sweep_plain = NULL;
#define art_sweep_dsp art_sweep_plain

/* Fills the tile, and keeps what encoding says of each row. False for an infinite value. */
static bool encode_tile(const art_model *model, art_scratch *scratch, const double *rows,
                        size_t words, art_tile *tile, art_scratch *notes) {
    const size_t width = model->config.n_inputs;
    const art_scratch usual = {.present = model->config.n_inputs,
                               .overflow = scratch->overflow,
                               .kernel = scratch->kernel};
    uint32_t placed = 0;
    for (size_t i = 0; i < tile->count; i++, rows += width, placed >>= 1) {
        uint32_t *cells = tile->samples + i * words;
#if ART_HAS_X86
        if (i % ART_LEAF == 0 && scratch->kernel == ART_AVX512 && !model->config.n_nominal) {
            placed = art_place_rows_avx512(model, rows, ART_MIN(tile->count - i, ART_LEAF), cells);
        }
#endif
        notes[i] = usual;
        if (placed & 1) continue;
        if (art_encode(model, scratch, rows, ART_FLOAT64) != ART_OK) return false;
        memcpy(cells, art_sample(model, scratch).first, 4 * words);
        notes[i] = *scratch;
    }
    return true;
}

/* Leaves the scratch as art_predict would, given the voters. */
static void hold_vote(const art_model *model, art_scratch *scratch, const art_entry *voters) {
    art_ballot *ballot = art_workspace(model, scratch);
    art_list_entries(&ballot->voters, voters, ART_MAX_NEAREST);
    art_stream_decide(model, scratch);
    scratch->revision = art_revision(model);
    scratch->decided = true;
}

static art_vote *answer_tile(const art_model *model, art_scratch *scratch, const art_index *index,
                             const art_tile *tile, const art_scratch *notes, art_vote *votes,
                             uint8_t ranks) {
    for (size_t i = 0; i < tile->count; i++) {
        const uint16_t category = (uint16_t)tile->found[i][0];
        *votes = notes[i].present ? (art_vote){art_labels(model)[category], category, 0}
                                  : (art_vote){ART_NONE, ART_NONE, 0};
        if (!index->weights) {
            votes++;
            continue;
        }
        *scratch = notes[i];
        memcpy(art_sample(model, scratch).first, tile->samples + i * index->rows, 4 * index->rows);
        if (scratch->present) {
            hold_vote(model, scratch, tile->found[i]);
            *votes = scratch->answer;
        }
        votes = art_finish_votes(model, scratch, votes, ranks);
    }
    return votes;
}

/* The fuzzy family's confidence, and its distributed answer, need every distance. Words
 * have no order by which to sort boxes. */
static bool index_pays(const art_model *model, size_t n, uint8_t ranks) {
    const art_config *config = &model->config;
    if (!art_has_boxes(config) || !model->count) return false;
    if (art_is(config, ART_STREAM) ? config->n_nominal : ranks || config->power) return false;
    return n >= (model->count > ART_FEW_LEAVES * ART_LEAF ? FEWEST_ROWS_TO_SORT : FEWEST_ROWS);
}

size_t art_sweep_rows(const art_model *model, art_scratch *scratch, const double *rows, size_t n,
                      art_vote *votes, uint8_t ranks) {
    const sweeper sweep = ART_KERNEL(scratch, sweep);
    if (!sweep || !index_pays(model, n, ranks)) return 0;
    art_index index;
    art_scratch notes[ART_TILE];
    size_t done = 0;
    const bool built = art_build_index(model, scratch, &index);
    void *memory = calloc((ART_TILE + ART_LEAF) * index.rows + ART_TILE * index.leaves + 16, 4);
    if (built && memory) {
        art_tile tile = {.lanes = (uint32_t *)(((uintptr_t)memory + 63) & ~(uintptr_t)63)};
        tile.floors = tile.lanes + ART_LEAF * index.rows;
        tile.samples = tile.floors + ART_TILE * index.leaves;
        for (; done < n; done += tile.count) {
            tile.count = ART_MIN(n - done, ART_TILE);
            const double *block = rows + done * model->config.n_inputs;
            if (!encode_tile(model, scratch, block, index.rows, &tile, notes)) break;
            sweep(&index, &tile);
            votes = answer_tile(model, scratch, &index, &tile, notes, votes, ranks);
        }
    }
    free(memory);
    art_free_index(&index);
    scratch->searched = scratch->decided = scratch->remembered = false;
    return done;
}
