/* Drawing a sketch (kernels/sketch.h), and keeping it true while the model learns.
 *
 * A mark is a cell times its feature's scale, which is in proportion to the weight. The distance
 * between marks is then at most the sum of four lengths: the true distance, the box's size with the
 * rounding of its marks, the sample's rounding, and the rounding down of the true terms. And the
 * square of a sum is at most the sum of each square over its share, for shares that make a whole.
 */
#include "sketching.h"

#include <stdlib.h>
#include <string.h>

#include "../../kernels/sketch.h"
#include "../../learners/stream/stream.h"

#if ART_ON_HOST
#define art_sift_plain ((art_sifter *)NULL)
#define art_sift_dsp art_sift_plain

/* One over each share. The distance's leaves a little room for the error of floats. */
#define ROUNDING 16
#define TERMS 128
#define STRETCH (1 / (1 - 2.0f / ROUNDING - 1.5f / TERMS))

#define EDGE 126           /* the highest mark */
#define MARKS 40           /* in a deviation of the most relevant feature */
#define DRIFT 1.05f        /* of a weight, from which its feature is drawn again */
#define MOST_FEATURES 2048 /* that are drawn, so that a key fits */

typedef struct {
    art_finder finder;
    art_sketch sketch;
    art_sifter *sift;
    float *centres, *scales; /* in cells, and 16ths of a mark a cell; 0 if a feature is left out */
    float *ratios;           /* one over each scale, or 0 */
    size_t features;         /* that can be drawn */
    size_t redrawn;          /* times that one has been, since all were */
} drawing;

/* In 16ths of a mark, and within one of them. */
static inline int32_t mark_of(int cell, float centre, float scale) {
    return art_clamp((int32_t)(((float)cell - centre) * scale), -16 * EDGE, 16 * EDGE);
}

/* A rounding in 16ths, as what it takes off a key. */
static inline int32_t slack_for(int32_t off) {
    return ((off + 1) * (off + 1) * ROUNDING + 255) >> 8;
}

/* A box's mark on one feature, and what its size and rounding take off its key. */
typedef struct {
    int32_t mark, slack;
} dot;

static inline dot dot_of(uint32_t sides, float centre, float scale) {
    const int32_t low = mark_of((int)(sides & 0xFFFF), centre, scale),
                  high = mark_of(ART_TOP - (int)(sides >> 16), centre, scale),
                  mark = (low + high + 16) >> 5;
    return (dot){mark, slack_for(ART_MAX(16 * mark - low, high - 16 * mark))};
}

/* Marks are summed with a sample's of 2u - 128, where u is what its query holds. */
static inline uint32_t square_of(int32_t mark) { return (uint32_t)(mark * (mark + 256)); }

static inline uint32_t *marks_of(const art_sketch *sketch, size_t category, size_t word) {
    return sketch->marks + (category / ART_BLOCK * sketch->words + word) * ART_BLOCK +
           category % ART_BLOCK;
}

/* The slack of the old marks stays in the offsets, where it does no harm. */
ART_VECTORISED static void draw_feature(const art_model *model, drawing *own, size_t feature) {
    const float centre = own->centres[feature], scale = own->scales[feature];
    const unsigned shift = 8 * (feature % 4);
    for (size_t first = 0; first < model->count; first += ART_BLOCK) {
        const art_box box = art_category(model, (uint16_t)first);
        const uint32_t *sides = (const void *)(box.first + feature * box.stride);
        uint32_t *marks = marks_of(&own->sketch, first, feature / 4),
                 *offsets = own->sketch.offsets + first;
        const size_t n = ART_MIN(model->count - first, ART_BLOCK);
        ART_IN_LANES for (size_t j = 0; j < n; j++) {
            const dot found = dot_of(sides[j], centre, scale);
            const int32_t before = (int32_t)(marks[j] << (24 - shift)) >> 24;
            offsets[j] += square_of(found.mark) - square_of(before) - (uint32_t)found.slack;
            marks[j] ^= (uint32_t)((before ^ found.mark) & 255) << shift;
        }
    }
    own->redrawn++;
    own->finder.work += 8u * model->count / model->n_features;
}

static void copy_box(const art_model *model, art_sketch *sketch, uint16_t category) {
    const art_box box = art_category(model, category);
    uint32_t *copy = sketch->boxes + category * sketch->rows;
    size_t row = 0;
    for (const size_t n = model->n_features; row < n; row++)
        memcpy(copy + row, box.first + row * box.stride, 4);
    for (; row < sketch->rows; row++) copy[row] = 0;
}

ART_VECTORISED static void follow_box(const art_model *model, art_finder *finder,
                                      uint16_t category) {
    drawing *own = (drawing *)finder;
    art_sketch *sketch = &own->sketch;
    copy_box(model, sketch, category);
    const uint32_t *copy = sketch->boxes + category * sketch->rows;
    const float *centres = own->centres, *scales = own->scales;
    int8_t marks[MOST_FEATURES];
    uint32_t offset = UINT32_C(1) << 31;
    for (size_t i = 0, n = ART_MIN(sketch->rows, MOST_FEATURES); i < n; i++) {
        const dot found = dot_of(copy[i], centres[i], scales[i]);
        offset += square_of(found.mark) - (uint32_t)found.slack;
        marks[i] = (int8_t)found.mark;
    }
    sketch->offsets[category] = offset;
    uint32_t *first = marks_of(sketch, category, 0);
    for (size_t word = 0, n = sketch->words; word < n; word++)
        memcpy(first + word * ART_BLOCK, marks + 4 * word, 4);
}

static float weight_of(const art_model *model, size_t feature) {
    return art_get(art_stream_weights(model), feature).below;
}

static void set_scale(drawing *own, size_t feature, float scale) {
    own->scales[feature] = scale = ART_MIN(scale, ART_UNIT); /* so that mark_of cannot overflow */
    own->ratios[feature] = scale > 0 ? 1 / scale : 0;
}

static void set_centre(const art_model *model, drawing *own, size_t feature) {
    const uint32_t step = model->count / ART_PICKS + 1u;
    uint32_t sum = 0, n = 0;
    for (uint32_t j = 0; j < model->count; j += step, n++)
        sum += art_middle(model, (uint16_t)j, feature);
    own->centres[feature] = (float)sum / (float)n;
}

static void draw_all(const art_model *model, drawing *own) {
    const art_box weights = art_stream_weights(model);
    float most = 1;
    for (size_t i = 0; i < own->features; i++) {
        if (!art_weighs_words(weights, i))
            most = ART_MAX(most, weight_of(model, i) * art_traits(model, ART_DEVIATION)[i]);
    }
    for (size_t i = 0; i < own->features; i++) {
        set_centre(model, own, i);
        set_scale(own, i,
                  art_weighs_words(weights, i) ? 0 : weight_of(model, i) * (16 * MARKS) / most);
    }
    for (uint16_t j = 0; j < model->count; j++) follow_box(model, &own->finder, j);
    own->redrawn = 0;
}

static void follow_feature(const art_model *model, art_finder *finder, uint16_t feature) {
    drawing *own = (drawing *)finder;
    for (uint16_t j = 0; j < model->count; j++) {
        const art_box box = art_category(model, j);
        memcpy(own->sketch.boxes + j * own->sketch.rows + feature, box.first + feature * box.stride,
               4);
    }
    if (feature >= own->features) return;
    set_centre(model, own, feature);
    draw_feature(model, own, feature);
}

/* Each weight over its scale. Their bits order as they do. */
typedef union {
    float value;
    uint32_t bits;
} ratio;

typedef struct {
    ratio least, most;
    bool lacking; /* a feature that is drawn */
} agreement;

ART_VECTORISED static agreement take_sample(drawing *own) {
    art_sketch *sketch = &own->sketch;
    const uint32_t *cells = sketch->sample, *weights = sketch->weights;
    const float *centres = own->centres, *scales = own->scales, *ratios = own->ratios;
    uint8_t *query = sketch->query;
    uint32_t least = UINT32_MAX, most = 0, lacking = 0, base = UINT32_C(1) << 31;
    const size_t n = ART_MIN(sketch->rows, MOST_FEATURES);
    ART_IN_LANES for (size_t i = 0; i < n; i++) {
        const int32_t exact = mark_of((int)(cells[i] & 0xFFFF), centres[i], scales[i]);
        const int32_t half = ((exact + 16) >> 5) + 64, mark = 2 * half - 128;
        base += (uint32_t)(slack_for(abs(16 * mark - exact)) - mark * mark);
        query[i] = (uint8_t)half;
        const uint32_t bits = (ratio){(float)(int32_t)(weights[i] >> 16) * ratios[i]}.bits,
                       below = bits - 1;
        least = ART_MIN(least, below);
        most = ART_MAX(most, bits);
        lacking |= bits & -(((cells[i] & 0xFFFF) + (cells[i] >> 16)) >> 15);
    }
    sketch->base = base;
    return (agreement){{.bits = least + 1}, {.bits = most}, lacking};
}

/* Leaves out the features that the sample lacks, and follows the weights that have drifted most. */
static void catch_up(const art_model *model, drawing *own, art_box sample) {
    if (own->redrawn > own->features) draw_all(model, own);
    float sum = 0, count = 0;
    for (size_t i = 0; i < own->features; i++) {
        if (own->scales[i] > 0) sum += weight_of(model, i) * own->ratios[i], count++;
    }
    for (size_t i = 0; i < own->features; i++) {
        if (own->scales[i] == 0) continue;
        const bool missing = art_is_missing(art_get(sample, i), ART_TOP);
        const float scale = missing ? 0 : weight_of(model, i) * count / sum,
                    change = scale * own->ratios[i];
        if (change < DRIFT && change * DRIFT > 1) continue;
        set_scale(own, i, scale);
        draw_feature(model, own, i);
    }
}

static void search(const art_model *model, art_finder *finder, art_box sample, art_filter filter,
                   art_shortlist *list) {
    drawing *own = (drawing *)finder;
    art_sketch *sketch = &own->sketch;
    memcpy(sketch->sample, sample.first, 4u * model->n_features);
    memcpy(sketch->weights, art_stream_weights(model).first, 4u * model->n_features);
    agreement found = take_sample(own);
    if (found.lacking || found.most.value > found.least.value * (DRIFT * DRIFT) ||
        own->redrawn > own->features) {
        catch_up(model, own, sample);
        found = take_sample(own);
    }
    const float marks_a_term = found.least.bits ? ART_UNIT / 16 / found.least.value : 0;
    sketch->slope = marks_a_term * marks_a_term * STRETCH;
    sketch->base +=
        (uint32_t)ART_MIN(marks_a_term * marks_a_term * TERMS * (float)own->features + 1, 0x1p29f);
    finder->work += model->count / 4u + own->sift(model, sketch, filter, list);
    finder->searches++;
}

art_finder *art_draw_sketch(const art_model *model, const art_scratch *scratch, size_t spare) {
    const size_t features = ART_MIN(model->n_features, MOST_FEATURES), words = (features + 3) / 4,
                 rows = (model->n_features + ART_MAX_LANES - 1u) / ART_MAX_LANES * ART_MAX_LANES,
                 room =
                     (ART_MIN(model->count + spare, model->config.max_categories) + ART_BLOCK - 1) /
                     ART_BLOCK * ART_BLOCK;
    const size_t cleared = 6 * rows + room * (words + 1);
    drawing *own = malloc(sizeof *own + 64 + 4 * (cleared + room * rows));
    if (!own) return NULL;
    uint32_t *next = memset((void *)(((uintptr_t)(own + 1) + 63) & ~(uintptr_t)63), 0, 4 * cleared);
    *own = (drawing){.finder = {.search = search,
                                .move = follow_box,
                                .commit = follow_box,
                                .remap = follow_feature},
                     .sketch = {.sample = next,
                                .weights = next + rows,
                                .query = (uint8_t *)(next + 2 * rows),
                                .offsets = next + 6 * rows,
                                .marks = next + 6 * rows + room,
                                .boxes = next + cleared,
                                .words = words,
                                .rows = rows},
                     .sift = ART_KERNEL(scratch, sift),
                     .centres = (float *)(next + 3 * rows),
                     .scales = (float *)(next + 4 * rows),
                     .ratios = (float *)(next + 5 * rows),
                     .features = features};
    draw_all(model, own);
    return &own->finder;
}
#endif
