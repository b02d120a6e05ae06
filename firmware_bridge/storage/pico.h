/* Near the end of an RP2040's or RP2350's flash, under the Pico SDK or the Arduino-Pico core. While
 * it is written, neither core may run from it. */
#include <hardware/flash.h>

extern char __flash_binary_end;

#ifdef ARDUINO
extern char _FS_start; /* the file system and the EEPROM's sector follow it */
#define PICO_AREA_END ((uintptr_t)&_FS_start - XIP_BASE)

/* In PyartStream.cpp, since this core stops its other half in a way of its own. */
void art_pico_run_alone(void (*job)(void *), void *argument);

static int run_alone(void (*job)(void *), void *argument) {
    art_pico_run_alone(job, argument);
    return 0;
}
#else
#include <pico/flash.h>

/* Bluetooth keeps its keys in two of the last three sectors. */
#define PICO_AREA_END ((size_t)PICO_FLASH_SIZE_BYTES - 3 * FLASH_SECTOR_SIZE)
#define PICO_PATIENCE 1000 /* milliseconds for the other core to stop */

static int run_alone(void (*job)(void *), void *argument) {
    return flash_safe_execute(job, argument, PICO_PATIENCE) != PICO_OK;
}
#endif

typedef struct {
    uint32_t address;
    const uint8_t *bytes; /* NULL to erase */
    size_t n;
} flash_change;

static void change_flash(void *argument) {
    const flash_change *change = argument;
    if (change->bytes) {
        flash_range_program(change->address, change->bytes, change->n);
    } else {
        flash_range_erase(change->address, change->n);
    }
}

static storage_area find_area(void) {
    const uintptr_t program_end = (uintptr_t)&__flash_binary_end - XIP_BASE;
    if (program_end + ART_FLASH_BYTES > PICO_AREA_END || ART_STORE_UNIT % FLASH_PAGE_SIZE ||
        ART_FLASH_BYTES % FLASH_SECTOR_SIZE) {
        return (storage_area){0, 0, 0};
    }
    return (storage_area){PICO_AREA_END - ART_FLASH_BYTES, ART_FLASH_BYTES, FLASH_SECTOR_SIZE};
}

static int read_area(uintptr_t address, void *bytes, size_t n) {
    art_copy(bytes, (const void *)(XIP_BASE + address), n);
    return 0;
}

static int write_area(uintptr_t address, const void *bytes, size_t n) {
    return run_alone(change_flash, &(flash_change){(uint32_t)address, bytes, n});
}

static int erase_area(uintptr_t address) {
    return run_alone(change_flash, &(flash_change){(uint32_t)address, NULL, FLASH_SECTOR_SIZE});
}
