/* The bridge on a Cortex-M, with an exported model or else with all free RAM for a pushed one. */
#include "port.h"

#ifdef WITH_EXPORTED_MODEL
#include "pyart_model.h"
#else
#include "bridge.h"
#endif

extern uint8_t free_start[], free_end[], store_start[], store_end[];

static int read_byte(void *context, uint16_t milliseconds) {
    (void)context;
    for (uint32_t waited = 0;;) {
        int byte = port_receive();
        if (byte >= 0 || waited >= milliseconds) return byte;
        if (port_ticked()) waited += PORT_TICK_MILLISECONDS;
        port_sleep();
    }
}

static void write_byte(void *context, uint8_t byte) {
    (void)context;
    port_send(byte);
}

static int read_flash(void *context, size_t at, void *bytes, size_t n) {
    const volatile uint8_t *flash = context;
    for (size_t i = 0; i < n; i++) ((uint8_t *)bytes)[i] = flash[at + i];
    return 0;
}

static int write_flash(void *context, size_t at, const void *bytes, size_t n) {
    for (size_t i = 0; i < n; i += 4) {
        port_program((uintptr_t)context + at + i, art_get_number((const uint8_t *)bytes + i, 4));
    }
    return 0;
}

static int erase_flash(void *context, size_t at) {
    port_erase_page((uintptr_t)context + at);
    return 0;
}

static art_device *start_device(const art_storage *flash) {
#ifdef WITH_EXPORTED_MODEL
    pyart_model_begin(flash);
    return &pyart_model;
#else
    static art_device device = {
        .memory = free_start, .front_ends = art_all_front_ends, .row_type = ART_FLOAT64};
    device.memory_bytes = (size_t)(free_end - free_start);
    device.storage = flash;
    art_device_restore(&device);
    return &device;
#endif
}

int main(void) {
    static art_storage flash = {read_flash, write_flash, erase_flash, store_start, 0, 0};
    static art_bridge bridge = {.read = read_byte, .write = write_byte};
    flash.slot_bytes = (size_t)(store_end - store_start) / 2;
    flash.page_bytes = port_page_bytes;
    bridge.device = start_device(&flash);
    port_start();
    for (;;) {
        art_bridge_poll(&bridge);
        port_ticked();
        port_sleep();
    }
}
