/* Sizing, building and saving a model. */
#include "../core/file.h"
#include "../core/grid.h"
#include "../core/nominal.h"
#include "../kernels/kernel.h"
#include "cbe/cbe.h"
#include "learner.h"
#include "rule_list.h"

typedef struct {
    art_model header;
    uint32_t model_bytes, scratch_bytes;
} block_layout;

static ART_HELPER bool valid(const art_config *config) {
    if (!config || !config->n_inputs || config->n_inputs > ART_MAX_FEATURES) return false;
    if (config->n_nominal > (ART_WITH_NOMINAL ? config->n_inputs : 0)) return false;
    if (config->max_values > ART_MAX_VALUES || (art_table_count(config) && !config->max_values)) {
        return false;
    }
    uint8_t learner = config->learner;
    if (!(learner & ART_LEARNERS) || learner & (learner - 1)) return false;
    if (learner > ART_RULE_LIST) return false;
    if (art_is(config, ART_RULE_LIST)) return art_rule_list_valid(config);
    if (art_is(config, ART_CBE)) return art_cbe_valid(config);
    return (config->bits == 8 || config->bits == 16) && config->bits & ART_BITS &&
           config->max_categories && ART_LEARNER(config, valid)(config);
}

static bool plan(const art_config *config, block_layout *out) {
    if (!valid(config)) return false;
    art_model *header = &out->header;
    *header = (art_model){.config = *config};
    uint32_t at = ART_HEADER_BYTES, rows = 0;
    art_needs needs;
    if (art_is(config, ART_CBE)) {
        needs = art_cbe_needs(config);
    } else if (art_is(config, ART_RULE_LIST)) {
        needs = art_rule_list_needs(config);
    } else {
        uint32_t n_features = (uint32_t)art_table_count(config) * config->max_values +
                              (uint32_t)(config->n_inputs - art_table_count(config));
        if (n_features > ART_MAX_FEATURES) return false;
        header->n_features = (uint16_t)n_features;
        rows = art_rows(config, header->n_features);
        if (rows * config->max_categories > ART_MAX_BYTES / 4) return false;
        header->records_at = at += 4 * rows * config->max_categories;
        header->axes_at = at = art_align(at + ART_RECORD_BYTES * (uint32_t)config->max_categories);
        at = art_align(at + art_input_bytes(config) * config->n_inputs);
        needs = ART_LEARNER(config, needs)(config, header->n_features);
        if (!art_is_small(config)) needs.workspace = ART_MAX(needs.workspace, ART_SURVEY_BYTES);
    }
    header->nominal_at = at;
    header->state_at = at += art_nominal_bytes(config);
    if (needs.state > ART_MAX_BYTES || at > ART_MAX_BYTES) return false;
    uint32_t end = at + ART_MAX((uint32_t)needs.state, ART_OVERREAD);
    out->model_bytes = art_align(end);
    out->scratch_bytes =
        ART_SCRATCH_HEADER_BYTES + art_align(4 * rows) + art_align(needs.workspace);
    const uint32_t limit = ART_MIN(ART_MAX_BYTES, SIZE_MAX / 2);
    return end <= limit && out->scratch_bytes <= limit - end;
}

size_t art_model_bytes(const art_config *config) {
    block_layout planned;
    return plan(config, &planned) ? (size_t)planned.model_bytes : 0;
}

size_t art_scratch_bytes(const art_config *config) {
    block_layout planned;
    return plan(config, &planned) ? (size_t)planned.scratch_bytes : 0;
}

uint16_t art_capacity(const art_config *config, uint32_t memory) {
    if (!config) return 0;
    art_config trial = *config;
    block_layout planned;
    uint16_t capacity = 0;
    for (uint16_t bit = 0x8000; bit; bit /= 2) {
        trial.max_categories = capacity | bit;
        if (plan(&trial, &planned) && planned.model_bytes + planned.scratch_bytes <= memory) {
            capacity |= bit;
        }
    }
    return capacity;
}

art_status art_init(art_model **out, void *block, size_t length, const art_config *config) {
    block_layout planned;
    if (!out || !block || (uintptr_t)block % 8 || !plan(config, &planned)) return ART_ERR_ARG;
    if (length < planned.model_bytes) return ART_ERR_SPACE;
    art_model *model = *out = block;
    *model = planned.header;
    /* Cells and CBE's tables are left alone: a host then maps only the pages that get used. */
    if (art_is(config, ART_CBE)) {
        art_clear(model, model->nominal_at, model->state_at);
        art_cbe_init(model);
    } else if (art_has_boxes(config)) {
        art_clear(model, model->axes_at, planned.model_bytes);
        ART_LEARNER(config, init)(model);
    }
    if (ART_WITH_NOMINAL) art_nominal_init(model);
    return ART_OK;
}

art_status art_init_scratch(art_scratch **out, void *block, size_t length, const art_model *model) {
    if (!out || !block || (uintptr_t)block % 8 || !model) return ART_ERR_ARG;
    size_t needed = art_scratch_bytes(&model->config);
    if (length < needed) return ART_ERR_SPACE;
    art_clear(block, 0, (uint32_t)needed);
    *out = block;
    (*out)->kernel = (uint8_t)art_fastest_kernel();
    (*out)->overflow = (*out)->answer.label = ART_NONE;
    return ART_OK;
}

const art_config *art_get_config(const art_model *model) { return &model->config; }
uint64_t art_samples_seen(const art_model *model) { return model->samples; }
uint16_t art_category_count(const art_model *model) { return model->count; }
uint16_t art_label_limit(const art_model *model) { return model->label_limit; }

static void transfer_config(art_file *file, art_config *config) {
    art_file_u8(file, &config->learner);
    art_file_u8(file, &config->bits);
    art_file_u8(file, &config->choice);
    art_file_u8(file, &config->match_tracking);
    art_file_u8(file, &config->bins);
    art_file_u8(file, &config->power);
    art_file_u16(file, &config->n_inputs);
    art_file_u16(file, &config->n_nominal);
    art_file_u16(file, &config->max_values);
    art_file_u16(file, &config->max_categories);
    art_file_u16(file, &config->max_classes);
    art_file_u32(file, &config->vigilance);
    art_file_u32(file, &config->alpha);
    art_file_u32(file, &config->beta);
    art_file_u32(file, &config->seed);
}

static void transfer_state(art_file *file, art_model *model) {
    art_file_u64(file, &model->samples);
    art_file_u16(file, &model->count);
    art_file_u16(file, &model->label_limit);
    art_file_check(file, model->label_limit <= art_class_limit(&model->config));
    if (ART_WITH_NOMINAL) art_nominal_transfer(file, model);
    if (art_is(&model->config, ART_CBE)) {
        if (file->status == ART_OK) art_cbe_transfer(file, model);
        return;
    }
    if (art_is(&model->config, ART_RULE_LIST)) {
        art_rule_list_transfer(file, model);
        return;
    }
    art_grid_transfer(file, model);
    art_boxes_transfer(file, model);
    if (file->status == ART_OK) ART_LEARNER(&model->config, transfer)(file, model);
}

void art_write_model(art_file *file, const art_model *model) {
    art_model *unchanged = art_at(model, 0);
    art_file measuring = {.left = UINT32_MAX};
    transfer_config(&measuring, &unchanged->config);
    transfer_state(&measuring, unchanged);
    uint32_t type = ART_SECTION_MODEL, length = UINT32_MAX - measuring.left;
    art_file_section(file, &type, &length);
    transfer_config(file, &unchanged->config);
    transfer_state(file, unchanged);
}

void art_read_config(art_file *file, art_config *config) {
    *config = (art_config){0};
    transfer_config(file, config);
    art_file_check(file, art_model_bytes(config));
}

void art_read_model(art_file *file, art_model *model) {
    transfer_state(file, model);
    if (!art_file_check(file, !file->left)) {
        art_config config = model->config;
        art_init(&model, model, SIZE_MAX, &config);
    }
}
