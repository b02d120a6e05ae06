/* All of an AVR's EEPROM. */
#include <avr/io.h>

#if E2END
#include <avr/eeprom.h>

#ifdef EEPROM_SIZE /* on a Nano Every, E2END is where the EEPROM ends in the memory map */
#define AVR_EEPROM_BYTES EEPROM_SIZE
#else
#define AVR_EEPROM_BYTES (E2END + 1)
#endif

static storage_area find_area(void) { return (storage_area){0, AVR_EEPROM_BYTES, 0}; }

static int read_area(uintptr_t address, void *bytes, size_t n) {
    eeprom_read_block(bytes, (void *)address, n);
    return 0;
}

/* Only bytes that differ are written, which spares the cells. */
static int write_area(uintptr_t address, const void *bytes, size_t n) {
    eeprom_update_block(bytes, (void *)address, n);
    return 0;
}

static int erase_area(uintptr_t address) {
    eeprom_update_dword((uint32_t *)address, 0xFFFFFFFF);
    return 0;
}
#else
#define ART_NO_STORAGE
#endif
