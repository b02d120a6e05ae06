/* Each class's counts along each feature, and the evidence that naive Bayes draws from them. */
#include "stream.h"

/* A value counts for two bins: for the second by `upper`, out of ART_COUNT. */
typedef struct {
    unsigned bin, upper; /* the bins of earlier features come first */
} bin_share;

static ART_INLINE bin_share bin_of(unsigned bins, unsigned feature, uint16_t cell, bool wide,
                                   bool words) {
    const unsigned word = cell & (bins - 1u);
    const unsigned place =
        (unsigned)(art_cell_position(cell, wide) * (uint32_t)((ART_KNOTS - 1) * ART_COUNT) >>
                   ART_UNIT_BITS);
    const unsigned bin = words ? ART_MAX(word, 1) - 1 : place / ART_COUNT;
    return (bin_share){feature * bins + bin,
                       words ? ART_MIN(word, 1) * ART_COUNT : place % ART_COUNT};
}

/* What one sample adds to the two bins, as a pair. */
static inline uint32_t counts_for(bin_share share) {
    return (ART_COUNT - share.upper) | (uint32_t)share.upper << 16;
}

static inline uint16_t *bins_of(const art_model *model, uint16_t label, size_t feature) {
    return art_profile(model, label, ART_BINS) + feature * art_bin_count(&model->config);
}

/* Counts are halved when they run out of room, so they follow a slow drift. */
static void halve(const art_model *model, uint16_t label, size_t feature, uint16_t *total) {
    uint16_t *counts = bins_of(model, label, feature);
    *total = 0;
    for (unsigned bin = art_bin_count(&model->config); bin--;)
        *total = (uint16_t)(*total + (counts[bin] /= 2));
}

/* Returns the total, once it can take so much more. */
static ART_INLINE uint16_t *with_room(const art_model *model, uint16_t label, size_t feature,
                                      unsigned more) {
    uint16_t *total = art_profile(model, label, ART_TOTALS) + feature;
    while (*total > UINT16_MAX - more) halve(model, label, feature, total);
    return total;
}

static ART_INLINE void count_in(const art_model *model, uint16_t label, size_t feature,
                                unsigned bin, uint32_t pair) {
    const unsigned more = (uint16_t)(pair + (pair >> 16));
    uint16_t *total = with_room(model, label, feature, more);
    *total = (uint16_t)(*total + more);
    art_add_pair(art_profile(model, label, ART_BINS), bin, pair);
}

/* count_in for n features from `first` on. A host takes them together if none needs room. */
static ART_INLINE void count_all_in(const art_model *model, uint16_t label, size_t first, size_t n,
                                    const unsigned *bins, const uint32_t *pairs) {
    uint16_t *totals = art_profile(model, label, ART_TOTALS) + first,
             *counts = art_profile(model, label, ART_BINS), most = 0;
    for (size_t i = 0; ART_ON_HOST && i < n; i++) most = ART_MAX(most, totals[i]);
    if (ART_ON_HOST && most <= UINT16_MAX - ART_COUNT) {
        for (size_t i = 0; i < n; i++)
            totals[i] = (uint16_t)(totals[i] + (pairs[i] ? ART_COUNT : 0));
        for (size_t i = 0; i < n; i++) art_add_pair(counts, bins[i], pairs[i]);
    } else {
        for (size_t i = 0; i < n; i++) count_in(model, label, first + i, bins[i], pairs[i]);
    }
}

static ART_TEMPLATE void tally(art_model *model, art_box sample, uint16_t label) {
    const art_box weights = art_stream_weights(model);
    const uint16_t full = art_full(&model->config), n_bins = art_bin_count(&model->config);
    for (size_t first = 0; first < model->n_features; first += ART_STRIP) {
        const size_t n = ART_MIN(model->n_features - first, ART_STRIP);
        unsigned bins[ART_STRIP], feature = (unsigned)first;
        uint32_t pairs[ART_STRIP];
        for (size_t i = 0; i < n; i++, feature++) {
            const art_sides cells = art_get(sample, first + i);
            const bin_share share = bin_of(n_bins, feature, cells.below, art_is_wide(sample),
                                           art_weighs_words(weights, first + i));
            bins[i] = share.bin;
            pairs[i] = counts_for(share) & -(uint32_t)!art_is_missing(cells, full);
        }
        count_all_in(model, ART_NONE, first, n, bins, pairs);
        count_all_in(model, label, first, n, bins, pairs);
    }
}

ART_VECTORISED void art_tally_sample(art_model *model, art_box sample, uint16_t label) {
    ART_FOR_CELLS(model, sample, tally(model, sample, label));
}

static void clear_counts(const art_model *model, uint16_t label, size_t feature) {
    art_profile(model, label, ART_TOTALS)[feature] = 0;
    art_clear(bins_of(model, label, feature), 0, 2 * (uint32_t)art_bin_count(&model->config));
}

void art_tally_boxes(art_model *model, uint16_t feature) {
    for (uint16_t label = ART_NONE; label != model->label_limit; label++)
        clear_counts(model, label, feature);
    for (uint16_t j = 0; j < model->count; j++) {
        const bin_share share =
            bin_of(art_bin_count(&model->config), feature, art_middle(model, j, feature),
                   art_wide(&model->config), art_has_words(&art_axes(model)[feature]));
        const uint32_t pair =
            counts_for(share) * ART_MAX(ART_MIN(art_hits(model)[j], (unsigned)ART_RUN), 1);
        count_in(model, ART_NONE, feature, share.bin, pair);
        count_in(model, art_labels(model)[j], feature, share.bin, pair);
    }
}

void art_forget_profiles(art_model *model, uint16_t label) {
    const uint32_t bytes = (uint32_t)art_profile_bytes(&model->config);
    const unsigned bins = art_bin_count(&model->config);
    art_clear(art_profile(model, label, ART_TOTALS), 0, model->n_features * bytes);
    for (unsigned feature = 0; feature < model->n_features; feature++) {
        clear_counts(model, ART_NONE, feature);
        for (uint16_t other = 0; other < model->label_limit; other++) {
            const uint16_t *counts = bins_of(model, other, feature);
            for (unsigned bin = 0; bin < bins; bin += 2) {
                count_in(model, ART_NONE, feature, feature * bins + bin, counts[bin]);
                count_in(model, ART_NONE, feature, feature * bins + bin,
                         (uint32_t)counts[bin + 1] << 16);
            }
        }
    }
}

/* The count at a value, in 1 / ART_COUNT^2 of a sample, and the total. */
typedef struct {
    uint32_t there, total;
} frequency;

static ART_TEMPLATE frequency frequency_in(const art_model *model, const uint16_t *profile,
                                           size_t feature, bin_share share, bool counted) {
    const uint32_t lower = ART_COUNT - share.upper, upper = share.upper;
    const uint32_t pair = art_pair_at(profile + ART_BINS * (size_t)model->n_features, share.bin);
    frequency found = {(pair & UINT16_MAX) * lower + (pair >> 16) * upper, profile[feature]};
    found.there -= ART_MIN(found.there, counted ? lower * lower + upper * upper : 0);
    found.total -= ART_MIN(found.total, counted ? ART_COUNT : 0);
    return found;
}

/* What a class's evidence is drawn from. */
typedef struct {
    const uint16_t *own, *all;
    uint16_t bins;
    bool in_own, in_all; /* the sample has been counted */
} testimony;

static ART_TEMPLATE testimony testimony_on(const art_model *model, uint16_t label,
                                           uint16_t counted) {
    return (testimony){art_profile(model, label, ART_TOTALS),
                       art_profile(model, ART_NONE, ART_TOTALS), art_bin_count(&model->config),
                       counted == label, counted != ART_NONE};
}

/* Nothing, for a missing value. */
static ART_INLINE int log_ratio(const art_model *model, const testimony *on, const art_box *sample,
                                size_t feature) {
    const art_sides cells = art_get(*sample, feature);
    const bin_share share = bin_of(on->bins, (unsigned)feature, cells.below, art_is_wide(*sample),
                                   art_weighs_words(art_stream_weights(model), feature));
    const frequency in_all = frequency_in(model, on->all, feature, share, on->in_all),
                    in_own = frequency_in(model, on->own, feature, share, on->in_own);
    /* What share of all the samples lies there, out of ART_UNIT; never less than a slight one. */
    uint32_t usual =
        art_lane_divide(in_all.there + ART_COUNT * ART_COUNT / 2, 11, in_all.total + ART_COUNT) +
        ART_SLIGHT;
    usual = ART_MIN(usual, ART_UNIT);
    const int ratio = art_lane_log2((in_own.there << 11) + ART_SMOOTHING * ART_COUNT * usual) -
                      art_lane_log2((in_own.total + ART_SMOOTHING * ART_COUNT) * usual);
    return ratio & -!art_is_missing(cells, art_full(&model->config));
}

static ART_TEMPLATE int32_t weigh_evidence(const art_model *model, const art_box *sample,
                                           uint16_t label, uint16_t counted) {
    const testimony on = testimony_on(model, label, counted);
    const int16_t *says = art_says(model);
    int32_t sum = 0;
    for (size_t i = 0, n = model->n_features; i < n; i++)
        sum += (int32_t)says[i] * log_ratio(model, &on, sample, i) >> ART_FINE_BITS;
    return sum;
}

ART_VECTORISED int32_t art_evidence(const art_model *model, art_box sample, uint16_t label,
                                    uint16_t counted) {
    return ART_FOR_CELLS(model, sample, weigh_evidence(model, &sample, label, counted));
}

/* In strips, since the compiler cannot tell that a say is not part of the model's header. */
static ART_TEMPLATE void nudge_says(art_model *model, const art_box *sample, uint16_t label,
                                    uint16_t counted, int rate) {
    const testimony on = testimony_on(model, label, counted);
    int16_t ratios[ART_STRIP], *says = art_says(model);
    const unsigned dither = (unsigned)art_lot(model, label);
    for (size_t first = 0; first < model->n_features; first += ART_STRIP, says += ART_STRIP) {
        const size_t n = ART_MIN(model->n_features - first, ART_STRIP);
        for (size_t i = 0; i < n; i++)
            ratios[i] = (int16_t)log_ratio(model, &on, sample, first + i);
        for (size_t i = 0; i < n; i++)
            art_nudge(&says[i], art_step(ratios[i], rate, art_dither_at(dither, first + i)), 0,
                      4 * ART_FINE);
    }
}

ART_VECTORISED void art_learn_evidence(art_model *model, art_box sample, uint16_t label,
                                       uint16_t counted, int rate) {
    ART_FOR_CELLS(model, sample, nudge_says(model, &sample, label, counted, rate));
}
