/* Shares a board's own storage out among models. Each platform's file has:
 *
 *   find_area    where the storage is, and its page size; no bytes if there is none
 *   read_area, write_area, erase_area    as the hooks of an art_storage, but by address */
#include "core/number.h"
#include "device.h"

typedef struct {
    uintptr_t start;
    size_t bytes, page_bytes; /* 0 for pages that need no erasing */
} storage_area;

#ifndef ART_FLASH_BYTES
#define ART_FLASH_BYTES 0x40000 /* taken from the end of a flash that also holds the program */
#endif

#if defined(__AVR__) && !defined(__AVR_HAVE_ELPM__)
#define ART_STORAGE_PARTS 1 /* there is no room for a second model, and no RAM to spare */
#else
#define ART_STORAGE_PARTS 8
#endif

/* A build that cannot see its platform's header has no storage, and still compiles. */
#if defined(__has_include) && !defined(__ZEPHYR__)
#define ART_SEES(header) __has_include(header)
#else
#define ART_SEES(header) 0
#endif

/* clang-format off */
#if defined(__AVR__)
#include "storage/avr.h"
#elif defined(ESP_PLATFORM) && ART_SEES(<esp_partition.h>)
#include "storage/esp32.h"
#elif defined(__MBED__) && defined(DEVICE_FLASH)
#include "storage/mbed.h"
#elif defined(LIB_PICO_FLASH) && ART_SEES(<hardware/flash.h>)
#include "storage/pico.h"
#elif defined(ARDUINO_ARCH_RENESAS) && ART_SEES(<r_flash_lp.h>)
#include "storage/renesas.h"
#else
#define ART_NO_STORAGE
#endif
/* clang-format on */

#ifdef ART_NO_STORAGE
const art_storage *art_board_storage(uint8_t part, uint8_t parts) {
    (void)part, (void)parts;
    return NULL;
}
#else
static int read_part(void *start, size_t at, void *bytes, size_t n) {
    return read_area((uintptr_t)start + at, bytes, n);
}

static int write_part(void *start, size_t at, const void *bytes, size_t n) {
    return write_area((uintptr_t)start + at, bytes, n);
}

static int erase_part(void *start, size_t at) { return erase_area((uintptr_t)start + at); }

const art_storage *art_board_storage(uint8_t part, uint8_t parts) {
    static art_storage shares[ART_STORAGE_PARTS];
    if (part >= parts || parts > ART_STORAGE_PARTS) return NULL;
    const storage_area area = find_area();
    size_t slot = area.bytes / 2 / parts;
    slot -= slot % (area.page_bytes ? area.page_bytes : ART_STORE_UNIT);
    if (!slot) return NULL;
    shares[part] = (art_storage){read_part,  write_part,
                                 erase_part, (void *)(area.start + 2 * slot * part),
                                 slot,       area.page_bytes ? area.page_bytes : slot};
    return &shares[part];
}
#endif
