#include "exchange.h"

#include "core/model.h"

static void transmit(art_bridge *bridge, const uint8_t *frame, uint8_t n) {
    for (uint8_t i = 0; i < n; i++) bridge->write(bridge->context, frame[i]);
}

static ART_HELPER uint8_t seal(uint8_t *frame, uint8_t sequence, uint8_t command, int status,
                               uint8_t n) {
    frame[ART_FRAME_BODY] = sequence;
    frame[ART_FRAME_BODY + 1] = command | ART_LINK_REPLY;
    frame[ART_FRAME_BODY + 2] = (uint8_t)status;
    return art_frame_seal(frame, (uint8_t)(REPLY_HEAD + n));
}

void art_answer(art_bridge *bridge, int status, uint8_t flags) {
    bridge->sequence = bridge->request[0];
    bridge->pending = false;
    bridge->reply_bytes = seal(bridge->reply, bridge->sequence, command_of(bridge) | flags, status,
                               status ? 0 : bridge->at);
    bridge->at = 0;
    transmit(bridge, bridge->reply, bridge->reply_bytes);
}

bool art_await_request(art_bridge *bridge, uint16_t milliseconds) {
    while (!bridge->pending) {
        int byte = bridge->read(bridge->context, milliseconds);
        if (byte < 0) return false;
        if (byte) {
            if (bridge->received < ART_FRAME_BYTES)
                bridge->request[bridge->received++] = (uint8_t)byte;
            continue;
        }
        uint8_t received = bridge->received;
        int length = art_frame_open(bridge->request, received);
        bridge->received = 0;
        if (length < REQUEST_HEAD) {
            if (!received || !bridge->greeted) continue;
            transmit(bridge, bridge->request, seal(bridge->request, 0, 0, ART_LINK_GARBLED, 0));
        } else if (has_flag(bridge, ART_LINK_REPLY)) {
            continue; /* our own echo */
        } else if (bridge->greeted && bridge->request[0] == bridge->sequence &&
                   command_of(bridge) != ART_DO_HELLO) {
            transmit(bridge, bridge->reply, bridge->reply_bytes);
        } else {
            bridge->request_bytes = (uint8_t)length;
            bridge->pending = true;
        }
    }
    return true;
}
