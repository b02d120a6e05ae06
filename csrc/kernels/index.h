/* For many samples at once: a copy of the boxes, sorted into leaves of neighbours. No box is nearer
 * than its leaf's hull, so most leaves are ruled out unseen, and the answers are those of a scan.
 */
#ifndef ART_INDEX_H
#define ART_INDEX_H

#include "kernel.h"

#define ART_LEAF ART_MAX_LANES /* boxes */
#define ART_FEW_LEAVES 3       /* up to here, hulls cost more than they save */
#define ART_TILE 256           /* samples */
#define ART_MAX_LEAVES 4096

#ifdef __GNUC__ /* only the vector kernels need it, and no other compiler builds them */
#define ART_LINE_ALIGNED __attribute__((aligned(64)))
#else
#define ART_LINE_ALIGNED
#endif

typedef struct art_index art_index;
struct art_index {
    art_finder finder;
    size_t count, room; /* slots for boxes: those used, and all */
    size_t leaves, rows;
    uint32_t *words;      /* for each leaf and row, a word of each of its boxes */
    uint16_t *categories; /* in each slot. A vacant one repeats another's, */
    uint16_t *labels;     /* and has ART_NONE here. */
    uint32_t *slots;      /* of each category */
    uint32_t *hull_words; /* laid out as the boxes are */
    bool wide;

    /* For a search by squared distances. If there are no weights, the rest are for a sweep. */
    const uint8_t *weights;

    art_contest contest;
    uint32_t *hulls; /* packed boxes */
    uint32_t *sizes;
    uint32_t *hull_sizes, *least_sizes; /* of each leaf's hull, and of its smallest box */
};

static inline uint32_t *art_hull_word(const art_index *index, size_t leaf, size_t row) {
    return index->hull_words + (leaf / ART_LEAF * index->rows + row) * ART_LEAF + leaf % ART_LEAF;
}

/* Copies some rows of a leaf's boxes from the model, and works out their hull. */
void art_fill_leaf(const art_model *model, art_index *index, size_t leaf, size_t row, size_t end);

art_follow art_follow_move, art_follow_commit, art_follow_remap;

/* Fills the list as `nearest` would. */
art_searcher art_search_neon, art_search_avx2, art_search_avx512;

typedef struct {
    /* What has been found for each sample, and the highest key that is still of interest. */
    uint32_t bounds[ART_TILE], sizes[ART_TILE];
    art_entry found[ART_TILE];

    size_t count;
    uint32_t *samples; /* packed boxes, with room for ART_TILE */
    uint32_t *lanes;   /* room for one leaf */
    uint32_t *floors;  /* for each leaf, the least key that it can give each of ART_TILE samples */
} ART_LINE_ALIGNED art_tile;

/* Finds the category that ranks highest for each sample. */
void art_sweep_neon(const art_index *index, art_tile *tile);
void art_sweep_avx2(const art_index *index, art_tile *tile);
void art_sweep_avx512(const art_index *index, art_tile *tile);

#endif
