/* The default learner's feature weights: a learned relevance over the deviation among the boxes. */
#include "stream.h"

#define POLLED (4 * ART_PICKS) /* boxes, at the most, that a deviation is measured on */
#define SUM_BITS 16            /* of fraction, when squared weights are summed */

/* A few boxes understate it, so one more is counted as half an axis away. Two words are a range
 * apart, which is taken for four deviations. */
static uint16_t deviation_of(const art_model *model, uint16_t feature) {
    if (art_has_words(&art_axes(model)[feature])) return ART_UNIT / 4;
    const uint16_t step = (uint16_t)(model->count / POLLED + 1);
    uint32_t sum = 0, n = 1, mean = 0;
    for (uint8_t squaring = 0; squaring < 2; squaring++) {
        if (squaring) mean = art_divide(sum, 0, ART_MAX(n - 1, 1));
        sum = squaring ? (uint32_t)(ART_UNIT / 2 * (ART_UNIT / 2)) >> 8 : 0, n = 1;
        for (uint32_t j = 0; j < model->count; j += step, n++) {
            const uint32_t at = art_cell_position(art_middle(model, (uint16_t)j, feature),
                                                  art_wide(&model->config)) -
                                mean;
            sum += squaring ? at * at >> 8 : at;
        }
    }
    const int variance = art_log2(sum) - art_log2(n) + 8 * ART_BIT;
    return (uint16_t)(art_exp2(variance / 2) + ART_SLIGHT);
}

/* The log of a weight, up to a term that all share. */
static ART_HELPER int log_weight(const uint16_t *deviation, size_t n) {
    return (int16_t)deviation[n * ART_RELEVANCE] / (ART_FINE / ART_BIT) - art_lane_log2(*deviation);
}

/* As high as they can be with no distance much above 2^31. */
static ART_TEMPLATE void scale_weights(const art_model *model, art_box weights) {
    const uint16_t *traits = art_traits(model, ART_DEVIATION);
    const size_t n = model->n_features;
    int top = INT16_MIN;
    uint32_t squares = 0;
    for (size_t i = 0; i < n; i++) top = ART_MAX(top, log_weight(traits + i, n));
    for (size_t i = 0; i < n; i++)
        squares += art_exp2(SUM_BITS * ART_BIT + 2 * (log_weight(traits + i, n) - top)) + 1;
    /* At 8 bits a weight has 7, and the product is not shifted: the same scale. */
    int ceiling = ART_MIN(((31 + SUM_BITS) * ART_BIT - art_log2(squares)) / 2, 15 * ART_BIT - 2);
    ART_IN_LANES for (size_t i = 0; i < n; i++) {
        uint16_t weight = (uint16_t)art_exp2(ceiling + log_weight(traits + i, n) - top);
        if (!art_is_wide(weights)) weight = (uint16_t)((weight + 128u) >> 8);
        weight = ART_MAX(weight, 1);
        art_put(weights, i, (art_sides){weight, weight});
    }
}

ART_VECTORISED void art_set_weights(art_model *model) {
    const art_box weights = art_stream_weights(model);
    ART_FOR_CELLS(model, weights, scale_weights(model, weights));
    for (size_t i = 0; ART_WITH_NOMINAL && model->config.n_nominal && i < model->n_features; i++) {
        const uint16_t marked = art_get(weights, i).below | art_words_mark(weights.wide);
        if (art_has_words(&art_axes(model)[i])) art_put(weights, i, (art_sides){marked, marked});
    }
}

void art_renew_metric(art_model *model, bool all) {
    art_axis *axis = art_axes(model);
    for (uint16_t feature = 0; feature < model->n_features; feature++, axis++) {
        const bool moved = axis->flags & ART_AXIS_MOVED;
        axis->flags &= (uint8_t)~ART_AXIS_MOVED;
        if (moved && art_has_profiles(model) && !art_has_words(axis))
            art_tally_boxes(model, feature);
        if (moved || all) art_traits(model, ART_DEVIATION)[feature] = deviation_of(model, feature);
    }
    art_set_weights(model);
}
