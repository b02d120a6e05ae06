/* CBE's learning: bins widen with each example, and cues are ordered by a running validity. */
#include "cbe.h"

#include "../../core/file.h"
#include "../../core/fixed.h"

static const art_extent NOTHING = {ART_INFINITY, -ART_INFINITY};

bool art_cbe_valid(const art_config *config) {
    return config->max_classes && config->bins <= ART_BINS_OVERLAP;
}

static uint32_t reserve(uint64_t *end, uint64_t bytes) {
    uint64_t start = *end;
    *end += (bytes + 7) / 8 * 8;
    return (uint32_t)start;
}

static uint64_t lay_out(const art_config *config, art_cbe_layout *layout) {
    const uint64_t inputs = config->n_inputs,
                   set = 4 * (uint64_t)art_set_words(config->max_classes);
    const uint64_t cells = (inputs - config->n_nominal) * config->max_classes;
    const uint64_t cut_cells = config->bins == ART_BINS_OVERLAP ? cells : 0;
    uint64_t end = 48;
    layout->validity = reserve(&end, 8 * inputs);
    layout->order = reserve(&end, 2 * inputs);
    layout->columns = reserve(&end, 2 * inputs);
    layout->known = reserve(&end, set);
    layout->classes = reserve(&end, 12 * (uint64_t)config->max_classes);
    layout->code_sets = reserve(&end, set * config->n_nominal * config->max_values);
    layout->extents = reserve(&end, 16 * cells);
    layout->seen = reserve(&end, 2 * cells);
    layout->kept = reserve(&end, config->bins == ART_BINS_RANGE ? 0 : 8 * ART_KEPT * cells);
    layout->cuts = reserve(&end, 8 * cut_cells);
    layout->by_median = reserve(&end, 2 * cut_cells);
    return end;
}

art_needs art_cbe_needs(const art_config *config) {
    art_cbe_layout layout;
    return (art_needs){lay_out(config, &layout), art_cbe_workspace_bytes(config)};
}

void art_cbe_init(art_model *model) {
    art_cbe_layout *layout = art_state(model);
    lay_out(&model->config, layout);
    art_clear(layout, layout->validity, layout->extents);
    for (uint16_t cue = 0; cue < model->config.n_inputs; cue++) {
        ART_CBE_ARRAY(model, uint16_t, order)[cue] = cue;
    }
}

/* Gives each numeric cue its place. False unless all n_nominal others have been declared. */
static bool assign_columns(art_model *model) {
    uint16_t column = 0;
    for (uint16_t cue = 0; cue < model->config.n_inputs; cue++) {
        ART_CBE_ARRAY(model, uint16_t, columns)[cue] = column;
        if (art_table_of(model, cue) == ART_NONE) column++;
    }
    return column + model->config.n_nominal == model->config.n_inputs;
}

static void empty_class(art_model *model, uint16_t label, bool unused) {
    ART_CBE_ARRAY(model, art_class, classes)[label] = (art_class){0};
    for (uint16_t cue = 0; cue < model->config.n_inputs; cue++) {
        uint16_t table = art_table_of(model, cue);
        if (table != ART_NONE) {
            for (uint16_t slot = 0; !unused && slot < art_code_counts(model)[table]; slot++) {
                art_code_set(model, table, slot)[label / 32] &= ~((art_set)1 << label % 32);
            }
            continue;
        }
        art_extents(model, cue)[label] = NOTHING;
        art_seen(model, cue)[label] = 0;
        if (unused && model->config.bins == ART_BINS_OVERLAP) {
            ART_CBE_ARRAY(model, uint16_t, by_median)[art_cue_row(model, cue) + label] = label;
        }
    }
}

static void place_all_cuts(art_model *model) {
    for (uint16_t cue = 0; cue < model->config.n_inputs; cue++) art_place_cuts(model, cue);
}

static void set_known(art_model *model, uint16_t label) {
    ART_CBE_ARRAY(model, art_set, known)[label / 32] |= (art_set)1 << label % 32;
}

static bool more_valid(const uint64_t *validity, uint16_t a, uint16_t b) {
    return validity[a] != validity[b] ? validity[a] > validity[b] : a < b;
}

/* An insertion sort, since one example seldom changes the order. */
static void order_cues(art_model *model) {
    const uint64_t *validity = ART_CBE_ARRAY(model, uint64_t, validity);
    uint16_t *order = ART_CBE_ARRAY(model, uint16_t, order);
    for (uint16_t i = 1; i < model->config.n_inputs; i++) {
        uint16_t cue = order[i], at = i;
        for (; at && more_valid(validity, cue, order[at - 1]); at--) order[at] = order[at - 1];
        order[at] = cue;
    }
}

/* The chance that this cue alone would have given the right label. */
static uint32_t cue_credit(const art_model *model, const art_scratch *scratch, uint16_t cue,
                           art_number value, uint16_t label) {
    art_set *bin = art_spare_set(model, scratch);
    uint16_t size =
        art_look_up(model, cue, value, 0, art_known(model), bin) ? art_set_size(model, bin) : 0;
    if (size && !art_has(bin, label)) return 0;
    return (uint32_t)ART_ONE / (size ? size : model->count);
}

art_status art_cbe_learn(art_model *model, art_scratch *scratch, const void *sample, art_type type,
                         uint16_t label) {
    art_vote answer;
    art_status status = art_cbe_predict(model, scratch, sample, type, &answer);
    bool empty = true;
    for (uint16_t cue = 0; cue < model->config.n_inputs && empty; cue++) {
        empty = art_input(sample, type, cue) == ART_MISSING;
    }
    if (status != ART_OK || empty) return status;
    if (!model->label_limit && !assign_columns(model)) return ART_ERR_ARG;

    art_class *classes = ART_CBE_ARRAY(model, art_class, classes);
    if (answer.label != ART_NONE) {
        bool tie = art_was_tie(scratch);
        art_class *answered = &classes[answer.label];
        art_tally(&answered->hits[tie], &answered->tries[tie], answer.label == label);
    }
    scratch->decided = false;

    bool first = !classes[label].examples;
    while (model->label_limit <= label) empty_class(model, model->label_limit++, true);
    if (first) {
        set_known(model, label);
        model->count++;
        place_all_cuts(model);
    }
    if (classes[label].examples < UINT32_MAX) classes[label].examples++;
    for (uint16_t cue = 0; cue < model->config.n_inputs; cue++) {
        art_number value = art_input(sample, type, cue);
        uint16_t table = art_table_of(model, cue);
        if (!first) {
            ART_CBE_ARRAY(model, uint64_t, validity)
            [cue] += cue_credit(model, scratch, cue, value, label);
        }
        if (value == ART_MISSING) continue;
        if (table == ART_NONE) {
            art_widen_bins(model, cue, label, value);
            continue;
        }
        uint16_t slot = art_admit_code(model, cue, value);
        if (slot == ART_NONE) scratch->overflow = cue;
        if (slot != ART_NONE)
            art_code_set(model, table, slot)[label / 32] |= (art_set)1 << label % 32;
    }
    order_cues(model);
    model->samples++;
    return ART_OK;
}

void art_cbe_forget(art_model *model, uint16_t label) {
    if (label >= model->label_limit || !art_has(art_known(model), label)) return;
    ART_CBE_ARRAY(model, art_set, known)[label / 32] ^= (art_set)1 << label % 32;
    model->count--;
    empty_class(model, label, false);
    place_all_cuts(model);
}

static void transfer_values(art_file *file, art_model *model, uint16_t cue, uint16_t label) {
    uint16_t *seen = &art_seen(model, cue)[label];
    art_extent *extent = &art_extents(model, cue)[label];
    art_file_u16(file, seen);
    if (!*seen) return;
    art_file_number(file, &extent->low);
    art_file_number(file, &extent->high);
    art_file_check(file, extent->low <= extent->high);
    if (model->config.bins == ART_BINS_RANGE) return;
    art_number *kept = art_kept(model, cue, label);
    for (uint16_t i = 0; i < *seen && i < ART_KEPT; i++) {
        if (file->reading) kept[i] = 0;
        art_file_number(file, &kept[i]);
        art_file_check(file, !i || kept[i - 1] <= kept[i]);
    }
}

static void transfer_codes(art_file *file, art_model *model, uint16_t table) {
    for (uint16_t slot = 0; slot < art_code_counts(model)[table]; slot++) {
        art_set *set = art_code_set(model, table, slot);
        for (size_t word = 0; word < art_set_words(model->label_limit); word++) {
            art_file_u32(file, &set[word]);
            art_file_check(file, !(set[word] & ~art_known(model)[word]));
        }
    }
}

void art_cbe_transfer(art_file *file, art_model *model) {
    if (file->reading && model->label_limit && !art_file_check(file, assign_columns(model))) return;
    for (uint16_t label = 0; label < model->label_limit && file->status == ART_OK; label++) {
        art_class *own = &ART_CBE_ARRAY(model, art_class, classes)[label];
        if (file->reading) empty_class(model, label, true);
        art_file_u32(file, &own->examples);
        if (!own->examples) continue;
        if (file->reading) set_known(model, label);
        for (uint8_t tie = 0; tie < 2; tie++) {
            art_file_u16(file, &own->tries[tie]);
            art_file_u16(file, &own->hits[tie]);
            art_file_check(file, own->hits[tie] <= own->tries[tie]);
        }
        for (uint16_t cue = 0; cue < model->config.n_inputs; cue++) {
            if (art_table_of(model, cue) == ART_NONE) transfer_values(file, model, cue, label);
        }
    }
    art_file_check(file, art_set_size(model, art_known(model)) == model->count);
    for (uint16_t cue = 0; cue < model->config.n_inputs && file->status == ART_OK; cue++) {
        art_file_u64(file, &ART_CBE_ARRAY(model, uint64_t, validity)[cue]);
        if (art_table_of(model, cue) != ART_NONE)
            transfer_codes(file, model, art_table_of(model, cue));
    }
    if (file->reading && file->status == ART_OK && model->label_limit) {
        order_cues(model);
        place_all_cuts(model);
    }
}
