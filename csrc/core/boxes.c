#include "boxes.h"

#include "file.h"
#include "lanes.h"

uint32_t art_box_size(const art_model *model, uint16_t category) {
    art_box box = art_category(model, category);
    uint32_t size = (uint32_t)model->n_features * art_full(&model->config);
    for (size_t feature = 0, n = model->n_features; feature < n; feature++) {
        art_sides sides = art_get(box, feature);
        size -= (uint32_t)sides.below + sides.above;
    }
    return size;
}

void art_enclose(const art_model *model, art_box box, art_box other) {
    for (size_t row = art_rows(&model->config, model->n_features); row--;) {
        uint8_t *cells = box.first + row * box.stride, *limits = other.first + row * other.stride;
        if (box.wide) {
            art_sides a = art_get(box, row), b = art_get(other, row);
            art_put(box, row, (art_sides){ART_MIN(a.below, b.below), ART_MIN(a.above, b.above)});
        } else {
            uint8_t lesser[4];
            for (size_t i = 0; i < 4; i++) lesser[i] = ART_MIN(cells[i], limits[i]);
            for (size_t i = 0; i < 4; i++) cells[i] = lesser[i];
        }
    }
}

/* An odd number of 8-bit features leaves half a word, which the kernels read too. */
static void clear_padding(const art_model *model, art_box box) {
    if (!box.wide && model->n_features % 2) art_put(box, model->n_features, (art_sides){0, 0});
}

void art_commit(art_model *model, uint16_t category, art_box sample, uint16_t label,
                uint16_t donor) {
    art_box box = art_category(model, category);
    uint16_t full = art_full(&model->config);
    for (size_t feature = 0, n = model->n_features; feature < n; feature++) {
        art_sides sides = art_get(sample, feature);
        if (art_is_missing(sides, full)) {
            /* The default learner copies its boxes' sides, so a gap must not spread. */
            uint16_t room = art_is(&model->config, ART_STREAM) ? full / 2 : 0;
            sides = (art_sides){room, room};
            if (donor != ART_NONE) sides = art_get(art_category(model, donor), feature);
        }
        art_put(box, feature, sides);
    }
    clear_padding(model, box);
    art_labels(model)[category] = label;
    art_tries(model)[category] = art_hits(model)[category] = 1;
    if (category == model->count) model->count++;
    if (label >= model->label_limit) model->label_limit = (uint16_t)(label + 1);
}

void art_move_category(art_model *model, uint16_t to, uint16_t from) {
    art_commit(model, to, art_category(model, from), art_labels(model)[from], ART_NONE);
    art_tries(model)[to] = art_tries(model)[from];
    art_hits(model)[to] = art_hits(model)[from];
}

ART_VECTORISED static uint16_t count_label(const uint16_t *labels, size_t n, uint16_t label) {
    uint16_t count = 0;
    for (size_t j = 0; j < n; j++) count = (uint16_t)(count + (labels[j] == label));
    return count;
}

uint16_t art_class_size(const art_model *model, uint16_t label) {
    return count_label(art_labels(model), model->count, label);
}

bool art_has_class(const art_model *model, uint16_t label) {
    return (ART_FOR_SPEED &&
            count_label(art_labels(model), ART_MIN(model->count, 2 * ART_BLOCK), label)) ||
           art_class_size(model, label);
}

void art_boxes_transfer(art_file *file, art_model *model) {
    uint16_t full = art_full(&model->config);
    art_file_u16(file, &model->hand);
    art_file_check(file, model->count <= model->config.max_categories);
    for (uint16_t j = 0; j < model->count && file->status == ART_OK; j++) {
        art_file_u16(file, &art_labels(model)[j]);
        art_file_u16(file, &art_tries(model)[j]);
        art_file_u16(file, &art_hits(model)[j]);
        art_file_check(file, art_labels(model)[j] < model->label_limit &&
                                 art_hits(model)[j] <= art_tries(model)[j]);
        art_box box = art_category(model, j);
        for (uint16_t feature = 0; feature < model->n_features; feature++) {
            art_sides sides = file->reading ? (art_sides){0, 0} : art_get(box, feature);
            uint16_t low = art_file_cell(file, sides.below, art_is_wide(box));
            uint16_t high = art_file_cell(file, (uint16_t)(full - sides.above), art_is_wide(box));
            if (art_file_check(file, low <= high && high <= full) && file->reading) {
                art_put(box, feature, (art_sides){low, (uint16_t)(full - high)});
            }
        }
        if (file->reading) clear_padding(model, box);
    }
}
