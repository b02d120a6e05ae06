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

const art_storage *art_eeprom() {
#ifdef __AVR__
    return art_board_storage(0, 1);
#else
    return NULL;
#endif
}

#if defined(ARDUINO_ARCH_RP2040) && !defined(__MBED__)
extern "C" void art_pico_run_alone(void (*job)(void *), void *argument) {
#ifndef __FREERTOS // which sees to the interrupts as it stops the other core
    noInterrupts();
#endif
    rp2040.idleOtherCore();
    job(argument);
    rp2040.resumeOtherCore();
#ifndef __FREERTOS
    interrupts();
#endif
}
#endif
