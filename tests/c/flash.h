/* A simulated NOR flash that holds its user to the rules, and can lose power at any byte. */
#include <assert.h>
#include <string.h>

#include "device.h"

#define PAGE_BYTES 128

typedef struct {
    uint8_t *bytes;
    size_t size;
    long power;     /* bytes that can still be written or erased; negative for no end */
    uint32_t noise; /* decides what becomes of the byte at which the power ends */
    bool eeprom;    /* any byte may be rewritten, and erasing blanks only a slot's first word */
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

static int flash_read(void *context, size_t at, void *bytes, size_t n) {
    flash *chip = context;
    assert(at + n <= chip->size);
    memcpy(bytes, chip->bytes + at, n);
    return 0;
}

static int flash_write(void *context, size_t at, const void *bytes, size_t n) {
    flash *chip = context;
    assert(n == ART_STORE_UNIT && at % n == 0);
    for (size_t i = 0; i < n; i++) {
        assert(chip->eeprom || chip->bytes[at + i] == 0xFF);
        if (!set_byte(chip, at + i, ((const uint8_t *)bytes)[i])) return 1;
    }
    return 0;
}

/* From the far end, so that a slot's header outlasts the file behind it. */
static int flash_erase(void *context, size_t at) {
    flash *chip = context;
    assert(at % PAGE_BYTES == 0);
    for (size_t i = chip->eeprom ? 4 : PAGE_BYTES; i--;) {
        if (!set_byte(chip, at + i, 0xFF)) return 1;
    }
    return 0;
}

static art_storage storage_on(flash *chip) {
    size_t slot = chip->size / 2;
    return (art_storage){flash_read, flash_write, flash_erase,
                         chip,       slot,        chip->eeprom ? slot : PAGE_BYTES};
}
