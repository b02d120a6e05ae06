/* For many samples at once: a copy of the boxes, sorted into leaves of neighbours. No box is nearer
 * than its leaf's hull, so most leaves are ruled out unseen, and the answers are those of a scan.
 */
#ifndef ART_INDEX_H
#define ART_INDEX_H

#include "kernel.h"

#define ART_LEAF ART_MAX_LANES /* boxes */
#define ART_FEW_LEAVES 3       /* up to here, hulls cost more than they save */
#define ART_TILE 256           /* samples */

#ifdef __GNUC__ /* only the vector kernels need it, and no other compiler builds them */
#define ART_LINE_ALIGNED __attribute__((aligned(64)))
#else
#define ART_LINE_ALIGNED
#endif

typedef struct {
    void *memory;
    size_t count, leaves, rows;
    uint32_t *words; /* for each leaf and row, a word of each of its boxes */
    uint16_t *categories;
    uint32_t *hulls; /* packed boxes */
    bool wide;

    const uint8_t *weights; /* for squared distances. If null, the rest rank summed distances. */
    art_contest contest;
    uint32_t *sizes;
    uint32_t *hull_sizes, *least_sizes; /* of each leaf's hull, and of its smallest box */
} art_index;

typedef struct {
    /* What has been found for each sample, and the highest key that is still of interest. */
    uint32_t bounds[ART_TILE], sizes[ART_TILE];
    art_entry found[ART_TILE][ART_MAX_NEAREST];

    size_t count;
    uint32_t *samples; /* packed boxes, with room for ART_TILE */
    uint32_t *lanes;   /* room for one leaf */
    uint32_t *floors;  /* for each leaf, the least key that it can give each of ART_TILE samples */
} ART_LINE_ALIGNED art_tile;

/* Finds each sample's nearest categories, or as its first entry the one that ranks highest. */
void art_sweep_neon(const art_index *index, art_tile *tile);
void art_sweep_avx2(const art_index *index, art_tile *tile);
void art_sweep_avx512(const art_index *index, art_tile *tile);

#endif
