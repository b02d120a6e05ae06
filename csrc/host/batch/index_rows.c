#include "index_rows.h"

#include <stdlib.h>
#include <string.h>

#include "../../core/grid.h"

#define FEWEST_ROWS 32          /* to repay copying a few boxes */
#define FEWEST_ROWS_TO_SORT 256 /* and sorting many */

#if ART_ON_HOST
/* Only the vector kernels can search an index. */
typedef void (*sweeper)(const art_index *, art_tile *);
static const sweeper art_sweep_plain = NULL;
#define art_sweep_dsp art_sweep_plain

/* Fills the tile, and notes which rows have no value at all. False for an infinite value. */
static bool encode_tile(const art_model *model, art_scratch *scratch, const double *rows,
                        size_t words, art_tile *tile, bool *empty) {
    const size_t width = model->config.n_inputs;
    uint32_t placed = 0;
    for (size_t i = 0; i < tile->count; i++, rows += width, placed >>= 1) {
        uint32_t *cells = tile->samples + i * words;
#if ART_HAS_X86
        if (i % ART_LEAF == 0 && art_has_avx2(scratch) && !model->config.n_nominal) {
            placed = art_place_rows_avx2(model, rows, ART_MIN(tile->count - i, ART_LEAF), cells);
        }
#endif
        empty[i] = false;
        if (placed & 1) continue;
        if (art_encode(model, scratch, rows, ART_FLOAT64) != ART_OK) return false;
        memcpy(cells, art_sample(model, scratch).first, 4 * words);
        empty[i] = !scratch->present;
    }
    return true;
}

/* A distributed answer needs every distance. */
static bool sweep_pays(const art_model *model, size_t n) {
    const art_config *config = &model->config;
    if (!art_has_boxes(config) || art_is(config, ART_STREAM) || config->power || !model->count)
        return false;
    return n >= (model->count > ART_FEW_LEAVES * ART_LEAF ? FEWEST_ROWS_TO_SORT : FEWEST_ROWS);
}

size_t art_sweep_rows(const art_model *model, art_scratch *scratch, const double *rows, size_t n,
                      art_vote *votes) {
    const sweeper sweep = ART_KERNEL(scratch, sweep);
    if (!sweep || !sweep_pays(model, n)) return 0;
    art_index *index = art_build_index(model, scratch, 0);
    if (!index) return 0;
    bool empty[ART_TILE];
    size_t done = 0;
    void *memory = calloc((ART_TILE + ART_LEAF) * index->rows + ART_TILE * index->leaves + 16, 4);
    if (memory) {
        art_tile tile = {.lanes = (uint32_t *)(((uintptr_t)memory + 63) & ~(uintptr_t)63)};
        tile.floors = tile.lanes + ART_LEAF * index->rows;
        tile.samples = tile.floors + ART_TILE * index->leaves;
        for (; done < n; done += tile.count) {
            tile.count = ART_MIN(n - done, ART_TILE);
            const double *block = rows + done * model->config.n_inputs;
            if (!encode_tile(model, scratch, block, index->rows, &tile, empty)) break;
            sweep(index, &tile);
            for (size_t i = 0; i < tile.count; i++) {
                const uint16_t category = (uint16_t)tile.found[i];
                *votes++ = empty[i] ? (art_vote){ART_NONE, ART_NONE, 0}
                                    : (art_vote){art_labels(model)[category], category, 0};
            }
        }
    }
    free(memory);
    free(index);
    scratch->searched = scratch->decided = scratch->remembered = false;
    return done;
}
#endif
