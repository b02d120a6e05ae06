/* The frames and messages between host and board (docs/bridge-protocol.md). Both ends use this. */
#ifndef ART_LINK_H
#define ART_LINK_H

#include "art.h"

#ifdef __cplusplus
extern "C" {
#endif

/* cdef-begin */
#define ART_LINK_VERSION 1
#define ART_LINK_PAYLOAD 52 /* so that a whole frame fits an Uno's receive buffer */
#define ART_FRAME_BYTES 62
#define ART_FRAME_BODY 2 /* where the body goes in a frame that is still to be sealed */

/* A request's second byte is a command with flags. A reply repeats the command. */
typedef enum {
    ART_DO_HELLO = 1,
    ART_DO_INFO,
    ART_DO_PREDICT,
    ART_DO_LEARN,
    ART_DO_ROWS,
    ART_DO_FORGET,
    ART_DO_READ_MODEL,
    ART_DO_WRITE_MODEL,
    ART_DO_SAVE,
    ART_DO_READ_NOTES,
    ART_DO_WRITE_NOTES,
    ART_DO_MASK = 0x1F,
    ART_LINK_FIRST = 0x20, /* starts a message */
    ART_LINK_MORE = 0x40,  /* the message goes on in the next frame */
    ART_LINK_REPLY = 0x80
} art_command;

/* A reply's status is an art_status or one of these. */
typedef enum {
    ART_LINK_GARBLED = -32,   /* a damaged frame arrived */
    ART_LINK_UNGREETED = -33, /* no hello since the board started */
    ART_LINK_UNKNOWN = -34,   /* no such command, or none in this firmware */
    ART_LINK_NO_MODEL = -35,
    ART_LINK_OUT_OF_TURN = -36, /* the frame goes on with a message that is not under way */
    ART_LINK_NO_RANKS = -37,
    ART_LINK_NO_LEARNING = -38
} art_link_status;

/* A sample's values are of an art_type, or are integers cut short. */
typedef enum { ART_WIRE_INT16 = 3, ART_WIRE_INT8 = 4 } art_wire_type;

typedef enum {
    ART_INFO_UPLOADING = 1,
    ART_INFO_UNSAVED = 2,
    ART_INFO_FLOATS = 4,
    ART_INFO_NOMINAL = 8,
    ART_INFO_SMALL_ONLY = 16,
    ART_INFO_NO_PROFILES = 32,
    ART_INFO_LEAN = 64
} art_info_flag;

/* Turns the n bytes at frame + ART_FRAME_BODY into a frame to send, and returns its length. */
uint8_t art_frame_seal(uint8_t *frame, uint8_t n);

/* Decodes the n bytes that came between two zeros, in place. Returns the length of the body, which
 * then starts at `bytes`, or -1 if they are damaged. */
int art_frame_open(uint8_t *bytes, size_t n);
/* cdef-end */

/* Numbers of up to four bytes, low byte first. Putting returns the place that follows. */
uint32_t art_get_number(const uint8_t *bytes, uint8_t n);
uint8_t *art_put_number(uint8_t *bytes, uint32_t value, uint8_t n);

#ifdef __cplusplus
}
#endif

#endif
