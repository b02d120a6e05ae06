/* COBS frames with a CRC-32. They are short enough that no run needs COBS's code 255. */
#include "link.h"

#include "core/file.h"

#define CHECK_BYTES 4

uint32_t art_get_number(const uint8_t *bytes, uint8_t n) {
    uint32_t value = 0;
    while (n) value = value << 8 | bytes[--n];
    return value;
}

uint8_t *art_put_number(uint8_t *bytes, uint32_t value, uint8_t n) {
    for (; n; n--, value >>= 8) *bytes++ = (uint8_t)value;
    return bytes;
}

uint8_t art_frame_seal(uint8_t *frame, uint8_t n) {
    uint8_t *body = frame + ART_FRAME_BODY;
    uint8_t *end = art_put_number(body + n, ~art_checksum(UINT32_MAX, body, n), CHECK_BYTES);
    frame[0] = frame[1] = *end = 0;
    for (uint8_t *at = end - 1, *zero = end; at > frame; at--) {
        if (*at) continue;
        *at = (uint8_t)(zero - at);
        zero = at;
    }
    return (uint8_t)(end + 1 - frame);
}

int art_frame_open(uint8_t *bytes, size_t n) {
    if (n <= CHECK_BYTES || n > ART_FRAME_BYTES - 2) return -1;
    size_t zero = bytes[0];
    for (size_t at = 1; at < n; at++) {
        bytes[at - 1] = at == zero ? 0 : bytes[at];
        if (at == zero) zero += bytes[at];
    }
    size_t length = n - 1 - CHECK_BYTES;
    uint32_t check = ~art_checksum(UINT32_MAX, bytes, length);
    return zero == n && art_get_number(bytes + length, CHECK_BYTES) == check ? (int)length : -1;
}
