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

/* What a chip with 32 KB of flash has no room for. An Uno has the smallest bootloader, and an
 * ATmega32U4 must also hold its USB driver. */
#ifndef ART_BRIDGE_LEAN /* 1: the host makes samples doubles, and forgets and reads notes itself   \
                         */
#if defined(__AVR_ATmega328P__) || defined(__AVR_ATmega32U4__)
#define ART_BRIDGE_LEAN 1
#else
#define ART_BRIDGE_LEAN 0
#endif
#endif
#ifndef ART_BRIDGE_RANKS /* 0: the host gets answers with no confidence */
#if defined(__AVR_ATmega328P__) && !defined(ARDUINO_AVR_UNO)
#define ART_BRIDGE_RANKS 0
#else
#define ART_BRIDGE_RANKS 1
#endif
#endif
#ifndef ART_BRIDGE_LEARNS /* 0: the host cannot teach the board, only replace its model */
#ifdef __AVR_ATmega32U4__
#define ART_BRIDGE_LEARNS 0
#else
#define ART_BRIDGE_LEARNS 1
#endif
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
