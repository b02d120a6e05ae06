/* Arm's MPS2 with the AN386 image, a Cortex-M4. It has no flash: the RAM that stands in for that
 * keeps a model across a reset, but not without power. */
#include "port.h"

#define UART(offset) REGISTER(0x40004000 + (offset))
#define TIMER(offset) REGISTER(0x40000000 + (offset))
#define CLOCK 25000000

enum { UART_IRQ = 0, TIMER_IRQ = 8 };
enum { DATA = 0x00, STATE = 0x04, UART_CONTROL = 0x08, INTERRUPT = 0x0C, DIVIDER = 0x10 };
enum { TIMER_CONTROL = 0x00, RELOAD = 0x08 };
enum { SENDING = 1, RECEIVING = 2, RUNNING = 1, INTERRUPTING = 8 };

void port_start(void) {
    UART(DIVIDER) = CLOCK / PORT_BAUD;
    UART(UART_CONTROL) = SENDING | RECEIVING | INTERRUPTING;
    TIMER(RELOAD) = CLOCK / 1000 * PORT_TICK_MILLISECONDS;
    TIMER(TIMER_CONTROL) = RUNNING | INTERRUPTING;
    NVIC_ENABLE = 1u << UART_IRQ | 1u << TIMER_IRQ;
}

int port_receive(void) {
    UART(INTERRUPT) = RECEIVING;
    return UART(STATE) & RECEIVING ? (uint8_t)UART(DATA) : -1;
}

void port_send(uint8_t byte) {
    while (UART(STATE) & SENDING) continue;
    UART(DATA) = byte;
}

bool port_ticked(void) {
    if (!TIMER(INTERRUPT)) return false;
    TIMER(INTERRUPT) = 1;
    return true;
}

const uint32_t port_page_bytes = 4096;

void port_erase_page(uint32_t address) {
    for (uint32_t at = 0; at < port_page_bytes; at += 4) REGISTER(address + at) = UINT32_MAX;
}

void port_program(uint32_t address, uint32_t word) { REGISTER(address) &= word; }
