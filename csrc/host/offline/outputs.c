#include "outputs.h"

#include <math.h>

#include "../../core/grid.h"

/* What the sides of a box that holds this value are measured by: the range, or for a value beyond
 * it the way from its far end. In halves, which cannot overflow. */
static double half_unit(const art_axis *axis, double value) {
    const double low = art_as_double(axis->low), high = art_as_double(axis->high);
    return ART_MAX(high, value) / 2 - ART_MIN(low, value) / 2;
}

static double share(double low, double high, double unit) {
    return high > low ? (high / 2 - low / 2) / unit : 0;
}

/* The nearest box that passes the vigilance test; or else a new one. Without room for that, the
 * one that ends up smallest, since the largest is always nearest and would swallow the rest. */
static size_t choose(const art_outputs *outputs, const double *target) {
    const size_t width = outputs->grid->config.n_inputs;
    const bool full = outputs->count == outputs->capacity;
    const double limit = full ? INFINITY : (1 - outputs->vigilance) * (double)width;
    size_t best = full ? 0 : outputs->count;
    double least = INFINITY;
    for (size_t j = 0; j < outputs->count; j++) {
        const double *lows = outputs->boxes + 2 * j * width, *highs = lows + width;
        double size = 0, distance = 0;
        for (size_t i = 0; i < width && size + distance <= limit; i++) {
            const double unit = half_unit(&art_axes(outputs->grid)[i], target[i]);
            size += share(lows[i], highs[i], unit);
            distance += share(target[i], lows[i], unit) + share(highs[i], target[i], unit);
        }
        const double cost = full ? size + distance : distance;
        if (size + distance <= limit && cost < least) best = j, least = cost;
    }
    return best;
}

static uint16_t take_in(art_outputs *outputs, const double *target) {
    const size_t width = outputs->grid->config.n_inputs;
    art_encode(outputs->grid, outputs->scratch, target, ART_FLOAT64);
    art_observe(outputs->grid, outputs->scratch, target, ART_FLOAT64, 0, NULL);
    outputs->grid->samples++;
    const size_t box = choose(outputs, target);
    double *lows = outputs->boxes + 2 * box * width, *highs = lows + width;
    const bool fresh = box == outputs->count;
    outputs->count += fresh;
    for (size_t i = 0; i < width; i++) {
        if (fresh || target[i] < lows[i]) lows[i] = target[i];
        if (fresh || target[i] > highs[i]) highs[i] = target[i];
    }
    return (uint16_t)box;
}

static bool any_present(const double *values, size_t n) {
    while (n && isnan(values[n - 1])) n--;
    return n > 0;
}

void art_learn_targets(art_model *model, art_scratch *scratch, art_outputs *outputs,
                       const double *rows, const double *targets, size_t n) {
    const size_t width = model->config.n_inputs;
    for (size_t i = 0; i < n; i++, rows += width, targets += outputs->grid->config.n_inputs) {
        if (!any_present(rows, width)) continue;
        art_learn(model, scratch, rows, ART_FLOAT64, width, take_in(outputs, targets));
    }
}
