/* Each class's counts along each feature, and the evidence that naive Bayes draws from them. */
#include "stream.h"

/* A value counts for two bins: for the second by `upper`, out of ART_COUNT. */
typedef struct {
    unsigned bin, upper;
} bin_share;

static ART_INLINE bin_share bin_of(const art_model *model, size_t feature, uint16_t cell) {
    if (art_has_words(&art_axes(model)[feature])) {
        const unsigned bin = cell & (art_bin_count(&model->config) - 1u);
        return bin ? (bin_share){bin - 1, ART_COUNT} : (bin_share){0, 0};
    }
    const uint32_t place = art_cell_position(cell, art_wide(&model->config)) *
                               (uint32_t)((ART_KNOTS - 1) * ART_COUNT) >>
                           ART_UNIT_BITS;
    return (bin_share){(unsigned)place / ART_COUNT, (unsigned)place % ART_COUNT};
}

/* Counts are halved when they run out of room, so they follow a slow drift. */
static void halve(const art_model *model, art_profile *profile) {
    profile->total = 0;
    for (unsigned bin = 0; bin < art_bin_count(&model->config); bin++) {
        profile->total = (uint16_t)(profile->total + (profile->counts[bin] /= 2));
    }
}

static ART_INLINE void count_in(const art_model *model, art_profile *profile, bin_share share,
                                unsigned samples) {
    if (profile->total > UINT16_MAX - samples * ART_COUNT) halve(model, profile);
    profile->total = (uint16_t)(profile->total + samples * ART_COUNT);
    profile->counts[share.bin] =
        (uint16_t)(profile->counts[share.bin] + samples * (ART_COUNT - share.upper));
    profile->counts[share.bin + 1] =
        (uint16_t)(profile->counts[share.bin + 1] + samples * share.upper);
}

void art_tally_sample(art_model *model, art_box sample, uint16_t label) {
    art_profile *own = art_profiles(model, label), *all = art_profiles(model, ART_NONE);
    const uint16_t full = art_full(&model->config);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        const art_sides cells = art_get(sample, i);
        if (art_is_missing(cells, full)) continue;
        const bin_share share = bin_of(model, i, cells.below);
        count_in(model, art_profile_after(model, all, i), share, 1);
        count_in(model, art_profile_after(model, own, i), share, 1);
    }
}

static void clear_counts(const art_model *model, art_profile *profile) {
    profile->total = 0;
    art_clear(profile->counts, 0, 2 * (uint32_t)art_bin_count(&model->config));
}

void art_tally_boxes(art_model *model, uint16_t feature) {
    for (uint16_t label = ART_NONE; label != model->label_limit; label++)
        clear_counts(model, art_profile_after(model, art_profiles(model, label), feature));
    art_profile *all = art_profile_after(model, art_profiles(model, ART_NONE), feature);
    for (uint16_t j = 0; j < model->count; j++) {
        const unsigned samples = ART_MAX(ART_MIN(art_hits(model)[j], (unsigned)ART_RUN), 1);
        const bin_share share = bin_of(model, feature, art_middle(model, j, feature));
        count_in(model, all, share, samples);
        count_in(model,
                 art_profile_after(model, art_profiles(model, art_labels(model)[j]), feature),
                 share, samples);
    }
}

void art_forget_profiles(art_model *model, uint16_t label) {
    const uint32_t bytes = (uint32_t)art_profile_bytes(&model->config);
    art_clear(art_profiles(model, label), 0, model->n_features * bytes);
    for (uint16_t feature = 0; feature < model->n_features; feature++) {
        art_profile *all = art_profile_after(model, art_profiles(model, ART_NONE), feature);
        clear_counts(model, all);
        for (uint16_t other = 0; other < model->label_limit; other++) {
            const art_profile *own = art_profile_after(model, art_profiles(model, other), feature);
            for (unsigned bin = 0; bin < art_bin_count(&model->config); bin++) {
                while (all->total > UINT16_MAX - own->counts[bin]) halve(model, all);
                all->total = (uint16_t)(all->total + own->counts[bin]);
                all->counts[bin] = (uint16_t)(all->counts[bin] + own->counts[bin]);
            }
        }
    }
}

/* The count at a value, in 1 / ART_COUNT^2 of a sample, and the total. */
typedef struct {
    uint32_t there, total;
} frequency;

static ART_INLINE frequency frequency_in(const art_profile *profile, bin_share share,
                                         bool counted) {
    const uint32_t lower = ART_COUNT - share.upper, upper = share.upper;
    frequency found = {profile->counts[share.bin] * lower + profile->counts[share.bin + 1] * upper,
                       profile->total};
    if (counted) {
        found.there -= ART_MIN(found.there, lower * lower + upper * upper);
        found.total -= ART_MIN(found.total, ART_COUNT);
    }
    return found;
}

static ART_INLINE int log_ratio(const art_model *model, const art_profile *own,
                                const art_profile *all, size_t feature, uint16_t cell,
                                uint16_t label, uint16_t counted) {
    const bin_share share = bin_of(model, feature, cell);
    const frequency in_all =
        frequency_in(art_profile_after(model, all, feature), share, counted != ART_NONE);
    const frequency in_own =
        frequency_in(art_profile_after(model, own, feature), share, counted == label);
    /* What share of all the samples lies there, out of ART_UNIT; never less than a slight one. */
    const uint32_t usual =
        art_divide((in_all.there + ART_COUNT * ART_COUNT / 2) << 11, 0, in_all.total + ART_COUNT) +
        ART_SLIGHT;
    const uint32_t smoothed =
        (in_own.there << 11) + ART_SMOOTHING * ART_COUNT * ART_MIN(usual, ART_UNIT);
    return art_log2(smoothed) -
           art_log2((in_own.total + ART_SMOOTHING * ART_COUNT) * ART_MIN(usual, ART_UNIT));
}

int32_t art_evidence(const art_model *model, art_box sample, uint16_t label, uint16_t counted) {
#if ART_HAS_X86
    if (sample.quick) return art_evidence_avx2(model, sample, label, counted);
#endif
    const art_profile *own = art_profiles(model, label), *all = art_profiles(model, ART_NONE);
    const art_feature *features = art_features(model);
    const uint16_t full = art_full(&model->config);
    int32_t sum = 0;
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        const art_sides cells = art_get(sample, i);
        if (art_is_missing(cells, full) || !features[i].say) continue;
        sum +=
            (int32_t)features[i].say * log_ratio(model, own, all, i, cells.below, label, counted) >>
            ART_FINE_BITS;
    }
    return sum;
}

void art_learn_evidence(art_model *model, art_box sample, uint16_t label, uint16_t counted,
                        int rate) {
#if ART_HAS_X86
    if (sample.quick) {
        art_learn_evidence_avx2(model, sample, label, counted, rate);
        return;
    }
#endif
    const art_profile *own = art_profiles(model, label), *all = art_profiles(model, ART_NONE);
    art_feature *features = art_features(model);
    const uint16_t full = art_full(&model->config);
    unsigned dither = (unsigned)art_lot(model, label);
    for (size_t i = 0, n = model->n_features; i < n; i++) {
        const art_sides cells = art_get(sample, i);
        if (art_is_missing(cells, full)) continue;
        const int ratio = log_ratio(model, own, all, i, cells.below, label, counted);
        art_nudge(&features[i].say, art_step(ratio, rate, dither = art_next_dither(dither)), 0,
                  4 * ART_FINE);
    }
}
