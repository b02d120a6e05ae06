/* The board's end of the link to a host (docs/bridge-protocol.md). */
#ifndef ART_BRIDGE_H
#define ART_BRIDGE_H

#include "device.h"
#include "link.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifndef ART_BRIDGE_PATIENCE
#define ART_BRIDGE_PATIENCE 5000 /* milliseconds of silence that end the transfer of a model */
#endif

/* Start from all zeros, and set the first group. */
typedef struct {
    art_device *device;
    /* The next byte, or -1 if none comes within about so many milliseconds. */
    int (*read)(void *context, uint16_t milliseconds);
    void (*write)(void *context, uint8_t byte);
    void *context;

    size_t message_bytes;
    uint8_t request[ART_FRAME_BYTES], reply[ART_FRAME_BYTES];
    uint8_t received, request_bytes, reply_bytes;
    uint8_t at, taken; /* bytes put in the reply, and taken from an upload's frame */
    uint8_t sequence, message_command;
    bool greeted, pending, uploading;
} art_bridge;

/* Answers the request that has arrived, if any. While a model travels it waits for all of it. */
void art_bridge_poll(art_bridge *bridge);

#ifdef __cplusplus
}
#endif

#endif
