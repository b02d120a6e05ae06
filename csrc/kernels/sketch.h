/* For many samples at once: a sketch of the default learner's boxes, with a byte a feature. A box
 * is never much nearer than its sketch, so most are ruled out at a quarter of the cost, and the
 * answers are those of a scan. */
#ifndef ART_SKETCH_H
#define ART_SKETCH_H

#include "kernel.h"

typedef struct {
    /* For each ART_BLOCK boxes and each four features, a word of signed bytes a box. */
    uint32_t *marks;
    uint32_t *offsets; /* of each box's key */
    size_t words;      /* of marks, a box */

    uint32_t *boxes; /* packed copies, since the model's own take a cache line a feature */
    size_t rows;     /* of each, with padding up to whole vectors */

    /* The sample. A box's key is its offset, less four times the product of the marks. */
    uint8_t *query; /* of seven bits, so that two products fit a half word */
    uint32_t *sample, *weights;
    /* No box within a distance has a key above base + distance * slope. */
    float slope;
    uint32_t base;

    bool backward; /* the way that the next search goes */
} art_sketch;

/* Fills the list as `nearest` would. Returns how many boxes it could not rule out. */
typedef size_t art_sifter(const art_model *model, art_sketch *sketch, art_filter filter,
                          art_shortlist *list);
art_sifter art_sift_neon, art_sift_avx2, art_sift_avx512;

#endif
