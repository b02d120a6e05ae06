#include "nominal.h"

#include "file.h"
#include "grid.h"

uint32_t art_nominal_bytes(const art_config *config) {
    if (!art_table_count(config)) return 0;
    uint32_t table = 8 * (uint32_t)config->max_values + 2;
    return art_align(config->n_nominal * table + 2 * (uint32_t)config->n_inputs);
}

void art_nominal_init(art_model *model) {
    if (!art_table_count(&model->config)) return;
    for (uint16_t input = 0; input < model->config.n_inputs; input++) {
        art_tables(model)[input] = ART_NONE;
    }
}

static art_status hold_words(art_model *model, uint16_t input) {
    art_axis *axes = art_axes(model);
    if (model->samples &&
        (axes[input].flags & (ART_AXIS_SEEN | ART_AXIS_GIVEN | ART_AXIS_WORDS)) == ART_AXIS_SEEN) {
        return ART_ERR_ARG;
    }
    axes[input] = (art_axis){.flags = ART_AXIS_SEEN | ART_AXIS_WORDS | ART_AXIS_MOVED};
    uint16_t marked = 0;
    for (uint16_t i = 0; i < model->config.n_inputs; i++)
        marked = (uint16_t)(marked + art_has_words(&axes[i]));
    model->config.n_nominal = ART_MAX(model->config.n_nominal, marked);
    return ART_OK;
}

art_status art_set_nominal(art_model *model, uint16_t input) {
    if (!ART_WITH_NOMINAL || !model || input >= model->config.n_inputs) return ART_ERR_ARG;
    if (art_is(&model->config, ART_STREAM)) return hold_words(model, input);
    if (model->samples) return ART_ERR_ARG;
    uint16_t declared = 0;
    for (uint16_t i = 0; i < model->config.n_inputs; i++) {
        if (art_table_of(model, i) != ART_NONE) declared++;
    }
    if (art_table_of(model, input) != ART_NONE) return ART_OK;
    if (declared == model->config.n_nominal) return ART_ERR_ARG;
    /* Tables follow the order of the inputs, whatever the order of these calls. */
    uint16_t *tables = art_tables(model);
    tables[input] = declared = 0;
    for (uint16_t i = 0; i < model->config.n_inputs; i++) {
        if (tables[i] != ART_NONE) tables[i] = declared++;
    }
    return ART_OK;
}

uint16_t art_admit_code(art_model *model, uint16_t input, art_number code) {
    uint16_t table = art_table_of(model, input), *count = &art_code_counts(model)[table];
    uint16_t slot = art_slot_of(model, table, code);
    if (slot != ART_NONE) return slot;
    if (*count == model->config.max_values) return ART_NONE;
    art_codes(model, table)[*count] = code;
    return (*count)++;
}

uint16_t art_take_overflow(art_scratch *scratch) {
    uint16_t input = scratch->overflow;
    scratch->overflow = ART_NONE;
    return input;
}

void art_nominal_transfer(art_file *file, art_model *model) {
    uint16_t table = 0;
    for (uint16_t input = 0; art_table_count(&model->config) && input < model->config.n_inputs;
         input++) {
        if (!art_file_cell(file, art_table_of(model, input) != ART_NONE, false)) continue;
        if (!art_file_check(file, table < model->config.n_nominal)) return;
        uint16_t *count = &art_code_counts(model)[table];
        if (file->reading) art_tables(model)[input] = table;
        art_file_u16(file, count);
        if (!art_file_check(file, *count <= model->config.max_values)) return;
        for (uint16_t slot = 0; slot < *count; slot++) {
            art_file_number(file, &art_codes(model, table)[slot]);
        }
        /* A repeated code would make art_slot_of point past the table. */
        for (uint16_t slot = 0; slot < *count; slot++) {
            art_file_check(file, art_slot_of(model, table, art_codes(model, table)[slot]) == slot);
        }
        table++;
    }
}
