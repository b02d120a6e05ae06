/* What the board does for each command. */
#include "core/number.h"
#include "exchange.h"
#include "front_end.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The bridge sends numbers as they lie in memory, which must be low byte first."
#endif

#define SAMPLE_HEAD 8 /* label, ranks, type and padding, so that the values are aligned */
#define SENT_HEAD 4   /* of that, what is sent */

/* ---- Commands that fit one frame. Each returns the reply's status. ---- */

/* Appends to the reply's payload. */
static void put(art_bridge *bridge, const void *bytes, uint8_t n) {
    art_copy(reply_payload(bridge) + bridge->at, bytes, n);
    bridge->at = (uint8_t)(bridge->at + n);
}

static void put_size(art_bridge *bridge, size_t size) {
    uint32_t word = (uint32_t)size;
    put(bridge, &word, 4);
}

static int describe(art_bridge *bridge) {
    const art_device *device = bridge->device;
    const art_model *model = bridge->uploading ? NULL : device->model;
    uint8_t flags = (ART_WITH_FLOATS ? ART_INFO_FLOATS : 0) |
                    (ART_WITH_NOMINAL ? ART_INFO_NOMINAL : 0) |
                    (ART_SMALL_ONLY ? ART_INFO_SMALL_ONLY : 0) |
                    (ART_WITH_PROFILES ? 0 : ART_INFO_NO_PROFILES) |
                    (ART_BRIDGE_LEAN ? ART_INFO_LEAN : 0),
            kinds = 0;
    if (bridge->uploading) flags |= ART_INFO_UPLOADING;
    if (device->unsaved) flags |= ART_INFO_UNSAVED;
    for (const art_front_end *const *each = device->front_ends;
         ART_WITH_FRONT_ENDS && each && *each; each++) {
        kinds = (uint8_t)(kinds | 1 << (*each)->kind);
    }
    const uint8_t firmware[] = {ART_LINK_VERSION,          flags, (uint8_t)(ART_LEARNERS), ART_BITS,
                                (uint8_t)device->row_type, kinds};
    put(bridge, firmware, sizeof firmware);
    put_size(bridge, device->memory_bytes);
    put_size(bridge, device->storage ? device->storage->slot_bytes - ART_STORE_UNIT : 0);
    if (!model) return ART_OK;
    put_size(bridge, art_device_used(device));
    put_size(bridge, device->notes_bytes);
    put(bridge, &model->samples, 8);
    put(bridge, &model->count, 2);
    put(bridge, &model->label_limit, 2);
    put(bridge, &model->config.max_categories, 2);
    const uint16_t class_limit = art_class_limit(&model->config);
    put(bridge, &class_limit, 2);
    put(bridge, &model->config.max_values, 2);
    put(bridge, &device->scratch->kernel, 1);
    return ART_OK;
}

static int read_notes(art_bridge *bridge) {
    const art_device *device = bridge->device;
    uint32_t from = art_get_number(bridge->request + REQUEST_HEAD, 4);
    if (bridge->request_bytes != REQUEST_HEAD + 4 || from > device->notes_bytes) return ART_ERR_ARG;
    size_t left = device->notes_bytes - (size_t)from;
    put(bridge, device->notes + (size_t)from, (uint8_t)ART_MIN(left, ART_LINK_PAYLOAD));
    return ART_OK;
}

static uint16_t label_at(const uint8_t *bytes) {
    return (uint16_t)(bytes[0] | (unsigned)bytes[1] << 8);
}

static int forget(art_bridge *bridge) {
    if (bridge->request_bytes != REQUEST_HEAD + 2) return ART_ERR_ARG;
    art_device_forget(bridge->device, label_at(bridge->request + REQUEST_HEAD));
    return ART_OK;
}

/* ---- Messages, which are gathered in the free end of the device's block ---- */

typedef struct {
    uint8_t *bytes;
    size_t length, room;
} message;

static message message_of(const art_bridge *bridge) {
    const art_device *device = bridge->device;
    size_t at = (size_t)art_align((uint32_t)art_device_used(device)) + SAMPLE_HEAD - SENT_HEAD;
    at = ART_MIN(at, device->memory_bytes);
    return (message){(uint8_t *)device->memory + at, bridge->message_bytes,
                     device->memory_bytes - at};
}

static art_type type_of(uint8_t wire) { return wire < ART_WIRE_INT16 ? (art_type)wire : ART_INT32; }

/* Brings a sample's values into an art_type, in place. */
static int unpack(const art_bridge *bridge, message sent) {
    size_t n = bridge->device->model->config.n_inputs;
    uint8_t wire = sent.bytes[3], *values = sent.bytes + SENT_HEAD;
    if (ART_BRIDGE_LEAN) {
        return wire == ART_FLOAT64 && sent.length - SENT_HEAD == 8 * n ? ART_OK : ART_ERR_ARG;
    }
    uint8_t width = (uint8_t)(wire == ART_WIRE_INT8    ? 1
                              : wire == ART_WIRE_INT16 ? 2
                                                       : art_type_bytes(type_of(wire)));
    if (wire > ART_WIRE_INT8 || sent.length - SENT_HEAD != n * width) return ART_ERR_ARG;
    if (width >= 4) return ART_OK;
    if (n > (sent.room - SENT_HEAD) / 4) return ART_ERR_SPACE;
    for (size_t at = 4 * n; at--;) {
        const uint8_t *value = values + at / 4 * width;
        values[at] = at % 4 < width ? value[at % 4] : value[width - 1] & 0x80 ? 0xFF : 0;
    }
    return ART_OK;
}

static int predict(art_bridge *bridge, const void *sample, art_type type, uint8_t ranks) {
    art_device *device = bridge->device;
    art_vote votes[ART_WITH_RIVALS ? ART_MAX_RANKS : 1];
    if (ranks && !ART_BRIDGE_RANKS) return ART_LINK_NO_RANKS;
    art_status status = art_predict(device->model, device->scratch, sample, type,
                                    device->model->config.n_inputs, votes);
    if (status != ART_OK) return status;
    uint8_t count =
        ART_BRIDGE_RANKS && ranks ? art_rank(device->model, device->scratch, votes, ranks) : 1;
    put(bridge, votes, (uint8_t)(count * sizeof *votes));
    return ART_OK;
}

static int learn(art_bridge *bridge, const void *sample, art_type type, uint16_t label) {
    art_device *device = bridge->device;
    if (!ART_BRIDGE_LEARNS) return ART_LINK_NO_LEARNING;
    art_status status = art_device_learn(device, sample, type, label);
    uint16_t overflow = art_take_overflow(device->scratch);
    put(bridge, &device->model->count, 2);
    put(bridge, &overflow, 2);
    return status;
}

/* Pushes rows up to the first that completes a sample, which is answered and then learned. */
static int push_rows(art_bridge *bridge, const uint8_t *rows, size_t length, uint16_t label) {
    art_device *device = bridge->device;
    if (!ART_WITH_FRONT_ENDS || !device->front_end) return ART_LINK_UNKNOWN;
    size_t row_bytes = art_row_bytes(device), taken = 0;
    int outcome = 0;
    if (!ART_BRIDGE_LEARNS && label != ART_NONE) return ART_LINK_NO_LEARNING;
    if (length % row_bytes) return ART_ERR_ARG;
    if (!length) art_device_interrupt(device);
    for (; !outcome && taken * row_bytes < length; taken++) {
        outcome = art_device_push(device, rows + taken * row_bytes);
    }
    put_size(bridge, taken);
    if (outcome != 1) return outcome;
    art_vote vote = {ART_NONE, ART_NONE, 0};
    outcome = art_device_predict(device, NULL, ART_INT32, &vote);
    put(bridge, &vote, sizeof vote);
    return outcome || label == ART_NONE ? outcome
                                        : art_device_learn(device, NULL, ART_INT32, label);
}

static int act_on(art_bridge *bridge, message sent) {
    art_device *device = bridge->device;
    if (command_of(bridge) == ART_DO_WRITE_NOTES) {
        if (!ART_BRIDGE_LEARNS) return ART_LINK_NO_LEARNING;
        for (size_t i = 0; i < sent.length; i++) device->notes[i] = sent.bytes[i];
        device->notes_bytes = sent.length;
        device->unsaved = true;
        return ART_OK;
    }
    if (sent.length < SENT_HEAD) return ART_ERR_ARG;
    uint16_t label = label_at(sent.bytes);
    const uint8_t *values = sent.bytes + SENT_HEAD;
    if (command_of(bridge) == ART_DO_ROWS) {
        if (sent.bytes[3] != device->row_type) return ART_ERR_ARG;
        return push_rows(bridge, values, sent.length - SENT_HEAD, label);
    }
    const art_type type = ART_BRIDGE_LEAN ? ART_FLOAT64 : type_of(sent.bytes[3]);
    int status = unpack(bridge, sent);
    if (status != ART_OK) return status;
    return command_of(bridge) == ART_DO_LEARN ? learn(bridge, values, type, label)
                                              : predict(bridge, values, type, sent.bytes[2]);
}

static int gather(art_bridge *bridge, uint8_t under_way) {
    if (has_flag(bridge, ART_LINK_FIRST)) {
        bridge->message_bytes = 0;
    } else if (under_way != command_of(bridge)) {
        return ART_LINK_OUT_OF_TURN;
    }
    message sent = message_of(bridge);
    size_t n = bridge->request_bytes - (size_t)REQUEST_HEAD;
    if (sent.length + n > sent.room) return ART_ERR_SPACE;
    art_copy(sent.bytes + sent.length, bridge->request + REQUEST_HEAD, n);
    bridge->message_bytes = sent.length += n;
    if (!has_flag(bridge, ART_LINK_MORE)) return act_on(bridge, sent);
    bridge->message_command = command_of(bridge);
    return ART_OK;
}

/* ---- Whole models. The core drives the file, and its callbacks wait for the frames. ---- */

static bool goes_on(const art_bridge *bridge, uint8_t command) {
    return command_of(bridge) == command && !has_flag(bridge, ART_LINK_FIRST);
}

static int send_model(void *context, void *bytes, size_t n) {
    art_bridge *bridge = context;
    for (size_t i = 0; i < n; i++) {
        if (bridge->at == ART_LINK_PAYLOAD) {
            art_answer(bridge, ART_OK, ART_LINK_MORE);
            if (!art_await_request(bridge, ART_BRIDGE_PATIENCE) ||
                !goes_on(bridge, ART_DO_READ_MODEL))
                return 1;
        }
        reply_payload(bridge)[bridge->at++] = ((const uint8_t *)bytes)[i];
    }
    return 0;
}

static void download(art_bridge *bridge) {
    if (art_device_write(bridge->device, send_model, bridge) == ART_OK)
        art_answer(bridge, ART_OK, 0);
}

static bool asks_for_info(const art_bridge *bridge) {
    return command_of(bridge) == ART_DO_HELLO || command_of(bridge) == ART_DO_INFO;
}

/* Waits for the upload's next frame. If it does not come, `uploading` is cleared. */
static bool await_upload(art_bridge *bridge) {
    art_answer(bridge, ART_OK, 0);
    while (art_await_request(bridge, ART_BRIDGE_PATIENCE) &&
           command_of(bridge) != ART_DO_WRITE_MODEL) {
        art_answer(bridge, asks_for_info(bridge) ? describe(bridge) : ART_LINK_NO_MODEL, 0);
    }
    bridge->taken = REQUEST_HEAD;
    return bridge->uploading = bridge->pending && goes_on(bridge, ART_DO_WRITE_MODEL);
}

static int receive_model(void *context, void *bytes, size_t n) {
    art_bridge *bridge = context;
    for (size_t i = 0; i < n; i++) {
        while (bridge->taken == bridge->request_bytes) {
            if (!has_flag(bridge, ART_LINK_MORE) || !await_upload(bridge)) return 1;
        }
        ((uint8_t *)bytes)[i] = bridge->request[bridge->taken++];
    }
    return 0;
}

static void upload(art_bridge *bridge) {
    bridge->uploading = true;
    bridge->taken = REQUEST_HEAD;
    art_status status = art_device_load(bridge->device, receive_model, bridge);
    bool ended = bridge->taken == bridge->request_bytes && !has_flag(bridge, ART_LINK_MORE);
    if (status == ART_OK && !ended) status = ART_ERR_DAMAGED;
    if (status != ART_OK) art_device_restore(bridge->device);
    if (bridge->uploading) art_answer(bridge, status, 0);
    bridge->uploading = false;
}

/* ---- The loop ---- */

static int carry_out(art_bridge *bridge, uint8_t under_way) {
    switch (command_of(bridge)) {
    case ART_DO_FORGET:
        return ART_BRIDGE_LEAN ? ART_LINK_UNKNOWN : forget(bridge);
    case ART_DO_SAVE:
        return bridge->device->storage ? (int)art_device_save(bridge->device) : ART_LINK_UNKNOWN;
    case ART_DO_READ_NOTES:
        return ART_BRIDGE_LEAN ? ART_LINK_UNKNOWN : read_notes(bridge);
    case ART_DO_READ_MODEL:
    case ART_DO_WRITE_MODEL:
        return ART_LINK_OUT_OF_TURN;
    case ART_DO_PREDICT:
    case ART_DO_LEARN:
    case ART_DO_ROWS:
    case ART_DO_WRITE_NOTES:
        return gather(bridge, under_way);
    default:
        return ART_LINK_UNKNOWN;
    }
}

static void serve(art_bridge *bridge) {
    const uint8_t command = command_of(bridge), under_way = bridge->message_command;
    const bool first = has_flag(bridge, ART_LINK_FIRST);
    bridge->message_command = 0;
    bridge->greeted |= command == ART_DO_HELLO;
    if (!bridge->greeted) {
        art_answer(bridge, ART_LINK_UNGREETED, 0);
    } else if (asks_for_info(bridge)) {
        art_answer(bridge, describe(bridge), 0);
    } else if (command == ART_DO_WRITE_MODEL && first) {
        upload(bridge);
    } else if (!bridge->device->model) {
        art_answer(bridge, ART_LINK_NO_MODEL, 0);
    } else if (command == ART_DO_READ_MODEL && first) {
        download(bridge);
    } else {
        art_answer(bridge, carry_out(bridge, under_way), 0);
    }
}

void art_bridge_poll(art_bridge *bridge) {
    if (!art_await_request(bridge, 0)) return;
    do {
        serve(bridge);
    } while (bridge->pending); /* the request that broke off a transfer */
}
