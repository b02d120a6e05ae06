/* One request and its reply, each delivered once over a link that loses and spoils bytes. */
#ifndef ART_EXCHANGE_H
#define ART_EXCHANGE_H

#include "bridge.h"

#define REQUEST_HEAD 2 /* sequence, command */
#define REPLY_HEAD 3   /* sequence, command, status */

static inline uint8_t command_of(const art_bridge *bridge) {
    return bridge->request[1] & ART_DO_MASK;
}
static inline bool has_flag(const art_bridge *bridge, uint8_t flag) {
    return bridge->request[1] & flag;
}
static inline uint8_t *reply_payload(art_bridge *bridge) {
    return bridge->reply + ART_FRAME_BODY + REPLY_HEAD;
}

/* Reads until a new request is pending. Damaged and repeated ones are dealt with on the way. */
bool art_await_request(art_bridge *bridge, uint16_t milliseconds);

/* Answers the request, and keeps the answer in case the request comes again. */
void art_answer(art_bridge *bridge, int status, uint8_t flags);

#endif
