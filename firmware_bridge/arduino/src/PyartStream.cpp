#include "PyartStream.h"

static int read_byte(void *context, uint16_t milliseconds) {
    Stream *port = static_cast<Stream *>(context);
    for (uint16_t start = millis();; yield()) {
        int byte = port->read();
        if (byte >= 0 || uint16_t(millis() - start) >= milliseconds) return byte;
    }
}

static void write_byte(void *context, uint8_t byte) { static_cast<Stream *>(context)->write(byte); }

void art_bridge_begin(art_bridge *bridge, art_device *device, Stream &port) {
    memset(bridge, 0, sizeof *bridge);
    bridge->device = device;
    bridge->read = read_byte;
    bridge->write = write_byte;
    bridge->context = &port;
}

#if defined(__AVR__) && defined(E2END)
#include <avr/eeprom.h>

static void *cell(size_t at) { return reinterpret_cast<void *>(at); }

static int read_eeprom(void *, size_t at, void *bytes, size_t n) {
    eeprom_read_block(bytes, cell(at), n);
    return 0;
}

/* Only bytes that differ are written, which spares the cells. */
static int write_eeprom(void *, size_t at, const void *bytes, size_t n) {
    eeprom_update_block(bytes, cell(at), n);
    return 0;
}

static int erase_eeprom(void *, size_t at) {
    eeprom_update_dword(static_cast<uint32_t *>(cell(at)), 0xFFFFFFFF);
    return 0;
}

const art_storage *art_eeprom() {
    const size_t slot = (E2END + 1) / 2;
    static const art_storage eeprom = {read_eeprom, write_eeprom, erase_eeprom, NULL, slot, slot};
    return &eeprom;
}
#else
const art_storage *art_eeprom() { return NULL; }
#endif
