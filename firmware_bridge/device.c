/* The block holds the model, its scratch, the front end's state, its features, and the notes. */
#include "core/file.h"
#include "front_end.h"

static const art_front_end *listed_front_end(const art_device *device) {
    for (const art_front_end *const *each = device->front_ends;
         ART_WITH_FRONT_ENDS && each && *each; each++) {
        if ((*each)->kind == device->front.kind) return *each;
    }
    return NULL;
}

/* Sets the next bytes of the block aside; NULL if it has too few. */
static void *claim(art_device *device, size_t *at, uint32_t bytes) {
    if (bytes > device->memory_bytes - *at || art_align(bytes) > device->memory_bytes - *at) {
        return NULL;
    }
    *at += (size_t)art_align(bytes);
    return (uint8_t *)device->memory + *at - art_align(bytes);
}

art_status art_device_place_front(art_device *device, size_t at) {
    const art_front_end *front_end = device->front_end = listed_front_end(device);
    if (front_end) {
        uint16_t n_inputs = device->model->config.n_inputs;
        size_t bytes = front_end->state_bytes(device);
        if (!bytes || front_end->feature_count(&device->front) != n_inputs) return ART_ERR_ARG;
        device->front_state = claim(device, &at, (uint32_t)bytes);
        device->features =
            claim(device, &at, n_inputs * (uint32_t)art_type_bytes(front_end->feature_type));
        if (!device->front_state || !device->features) return ART_ERR_SPACE;
    }
    art_device_interrupt(device);
    device->notes_at = at;
    return ART_OK;
}

static art_status place(art_device *device, const art_config *config) {
    size_t model_bytes = art_model_bytes(config), scratch_bytes = art_scratch_bytes(config);
    art_status status = art_init(&device->model, device->memory, device->memory_bytes, config);
    if (status != ART_OK) return status;
    status = art_init_scratch(&device->scratch, (uint8_t *)device->memory + model_bytes,
                              device->memory_bytes - model_bytes, device->model);
    if (status == ART_OK) status = art_device_place_front(device, model_bytes + scratch_bytes);
    device->notes = (uint8_t *)device->memory + device->notes_at;
    device->notes_bytes = 0;
    return status;
}

static ART_HELPER art_status settle(art_device *device, art_status status) {
    device->unsaved = status == ART_OK;
    if (status != ART_OK) {
        device->model = NULL;
        device->front_end = NULL;
        device->notes_bytes = 0;
        device->found = false;
    }
    return status;
}

art_status art_device_create(art_device *device, const art_config *config, const art_front *front) {
    art_config whole = *config;
    device->front = front ? *front : (art_front){0};
    const art_front_end *front_end = listed_front_end(device);
    if (front && !front_end) return settle(device, ART_ERR_ARG);
    if (front && !whole.n_inputs) whole.n_inputs = front_end->feature_count(front);
    return settle(device, place(device, &whole));
}

size_t art_device_used(const art_device *device) {
    return device->model ? device->notes_at + device->notes_bytes : 0;
}

static art_status read_section(art_device *device, art_file *file, uint32_t type) {
    art_status status = ART_OK;
    if (ART_WITH_FRONT_ENDS && type == ART_SECTION_FRONT && !device->model) {
        art_file_front(file, &device->front);
    } else if (type == ART_SECTION_MODEL) {
        art_config config;
        if (device->model) return ART_ERR_ARG; /* an ensemble */
        art_read_config(file, &config);
        if (file->status == ART_OK) status = place(device, &config);
        if (file->status == ART_OK && status == ART_OK) art_read_model(file, device->model);
    } else if (type == ART_SECTION_NOTES && device->model && !device->notes_bytes) {
        if (file->left > device->memory_bytes - art_device_used(device)) return ART_ERR_SPACE;
        device->notes_bytes = (size_t)file->left;
        art_file_bytes(file, device->notes, device->notes_bytes);
    }
    return status;
}

art_status art_device_load(art_device *device, art_move move, void *context) {
    art_file file;
    uint32_t type = 0, length = 0;
    device->model = NULL;
    device->front = (art_front){0};
    art_file_open(&file, true, move, context);
    for (art_file_section(&file, &type, &length); type != ART_SECTION_END;
         art_file_section(&file, &type, &length)) {
        art_status status = read_section(device, &file, type);
        if (status != ART_OK) return settle(device, status);
    }
    art_file_check(&file, device->model);
    return settle(device, art_file_close(&file));
}

art_status art_device_write(const art_device *device, art_move move, void *context) {
    art_file file;
    art_front front = device->front;
    uint32_t type = ART_SECTION_NOTES, length = (uint32_t)device->notes_bytes;
    if (!device->model) return ART_ERR_ARG;
    art_file_open(&file, false, move, context);
    if (ART_WITH_FRONT_ENDS && front.kind) art_file_front(&file, &front);
    art_write_model(&file, device->model);
    if (length) {
        art_file_section(&file, &type, &length);
        art_file_bytes(&file, device->notes, device->notes_bytes);
    }
    return art_file_close(&file);
}

static bool is_found(const art_device *device, const void *sample) {
    return ART_WITH_FRONT_ENDS && !sample && device->found;
}

/* With no sample given, puts a variant of the front end's in its place. */
static const void *sample_or_found(art_device *device, const void *sample, art_type *type,
                                   uint8_t variant) {
    if (!is_found(device, sample)) return sample;
    device->front_end->describe(device, variant);
    *type = device->front_end->feature_type;
    return device->features;
}

art_status art_device_predict(art_device *device, const void *sample, art_type type,
                              art_vote *answer) {
    const art_model *model = device->model;
    if (!model) return ART_ERR_ARG;
    sample = sample_or_found(device, sample, &type, 0);
    art_status status =
        art_predict(model, device->scratch, sample, type, model->config.n_inputs, answer);
#if !ART_PREDICT_ONLY
    if (status == ART_OK && art_rank(model, device->scratch, answer, 1) &&
        answer->probability < device->min_confidence) {
        answer->label = ART_NONE;
    }
#endif
    return status;
}

#if !ART_PREDICT_ONLY
/* A model that is read in place lies outside the block. */
static bool is_writable(const art_device *device) {
    return (void *)device->model == device->memory;
}

art_status art_device_learn(art_device *device, const void *sample, art_type type, uint16_t label) {
    art_status status = !device->model        ? ART_ERR_ARG
                        : is_writable(device) ? ART_OK
                                              : ART_ERR_FROZEN;
    uint8_t variants = is_found(device, sample) ? device->front_end->variants : 1;
    for (uint8_t variant = 0; variant < variants && status == ART_OK; variant++) {
        const void *lesson = sample_or_found(device, sample, &type, variant);
        status = art_learn(device->model, device->scratch, lesson, type,
                           device->model->config.n_inputs, label);
        device->unsaved |= status == ART_OK;
    }
    return status;
}

void art_device_forget(art_device *device, uint16_t label) {
    if (!device->model || !is_writable(device)) return;
    art_forget(device->model, label);
    device->unsaved = true;
}
#endif

int art_device_push(art_device *device, const void *row) {
    int outcome = device->front_end && row ? device->front_end->push(device, row) : ART_ERR_ARG;
    if (outcome != ART_ERR_VALUE) device->found = outcome == 1;
    return outcome;
}

void art_device_interrupt(art_device *device) {
    device->found = false;
    if (ART_WITH_FRONT_ENDS && device->front_end) device->front_end->reset(device);
}

/* The notes start with the number of names in two bytes, and each name ends in a zero. */
const char *art_device_label(const art_device *device, uint16_t label) {
    const uint8_t *notes = device->notes;
    if (device->notes_bytes < 2 || label >= (notes[0] | (unsigned)notes[1] << 8)) return NULL;
    for (size_t at = 2, start = 2; at < device->notes_bytes; at++) {
        if (notes[at]) continue;
        if (!label--) return at > start ? (const char *)notes + start : NULL;
        start = at + 1;
    }
    return NULL;
}
