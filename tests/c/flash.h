/* A simulated NOR flash that holds its user to the rules, and can lose power at any byte. */
#ifndef FLASH_H
#define FLASH_H

#include <assert.h>
#include <string.h>

#include "device.h"

#define PAGE_BYTES 128 /* and the steps in which a larger page is erased */

typedef struct {
    uint8_t *bytes;
    size_t size;
    long power;     /* bytes that can still be written or erased; negative for no end */
    uint32_t noise; /* decides what becomes of the byte at which the power ends */
    bool eeprom;    /* any byte may be rewritten, and erasing blanks only a slot's first word */
    bool *written;  /* if given: for each byte, since its page was last erased to the end */
} flash;

/* Returns whether the byte was set. The one at the cut has only some of its bits changed. */
static bool set_byte(flash *chip, size_t at, uint8_t value) {
    assert(at < chip->size);
    if (chip->power) {
        chip->power -= chip->power > 0;
        chip->bytes[at] = value;
        return true;
    }
    uint8_t uncertain = chip->eeprom ? 0xFF : chip->bytes[at] ^ value;
    chip->bytes[at] ^= (uint8_t)(uncertain & chip->noise);
    chip->noise = 0;
    return false;
}

static int chip_read(void *context, size_t at, void *bytes, size_t n) {
    flash *chip = context;
    assert(at + n <= chip->size);
    memcpy(bytes, chip->bytes + at, n);
    return 0;
}

/* In whole words, each only once. */
static int chip_program(flash *chip, size_t word, size_t at, const void *bytes, size_t n) {
    assert(n && n % word == 0 && at % word == 0);
    for (size_t i = 0; i < n; i++) {
        assert(!chip->power || chip->eeprom || chip->bytes[at + i] == 0xFF);
        if (chip->written && chip->power) {
            assert(!chip->written[at + i]);
            chip->written[at + i] = true;
        }
        if (!set_byte(chip, at + i, ((const uint8_t *)bytes)[i])) return 1;
    }
    return 0;
}

/* From the far end, so that a slot's header outlasts the file behind it. */
static int chip_erase(flash *chip, size_t page, size_t at) {
    assert(at % page == 0);
    const size_t step = page / PAGE_BYTES;
    for (size_t i = chip->eeprom ? 4 : PAGE_BYTES; i--;) {
        if (!set_byte(chip, at + i * step, 0xFF)) return 1;
        memset(chip->bytes + at + i * step, 0xFF, step);
    }
    if (chip->written) memset(chip->written + at, false, page);
    return 0;
}

static int write_unit_on(void *chip, size_t at, const void *bytes, size_t n) {
    assert(n == ART_STORE_UNIT);
    return chip_program(chip, ART_STORE_UNIT, at, bytes, n);
}

static int erase_page_on(void *chip, size_t at) { return chip_erase(chip, PAGE_BYTES, at); }

static inline art_storage storage_on(flash *chip) {
    size_t slot = chip->size / 2;
    return (art_storage){chip_read, write_unit_on, erase_page_on,
                         chip,      slot,          chip->eeprom ? slot : PAGE_BYTES};
}

#endif
