/* The first BBC micro:bit: an nRF51822, with a Cortex-M0. */
#include "port.h"

#define UART(offset) REGISTER(0x40002000 + (offset))
#define TIMER(offset) REGISTER(0x40008000 + (offset))
#define NVMC(offset) REGISTER(0x4001E000 + (offset))
#define GPIO(offset) REGISTER(0x50000000 + (offset))

enum { UART_IRQ = 2, TIMER_IRQ = 8, TX_PIN = 24, RX_PIN = 25 };
enum { START = 0x000, INTENSET = 0x304 };
enum { STARTTX = 0x008, RXDRDY = 0x108, TXDRDY = 0x11C, ENABLE = 0x500, PSELTXD = 0x50C };
enum { PSELRXD = 0x514, RXD = 0x518, TXD = 0x51C, BAUDRATE = 0x524 };
enum { COMPARE = 0x140, SHORTS = 0x200, PRESCALER = 0x510, CC = 0x540 };
enum { READY = 0x400, CONFIG = 0x504, ERASEPAGE = 0x508 };
enum { OUTSET = 0x508, DIRSET = 0x518, PIN_CNF = 0x700 };
enum { READ_ONLY, WRITABLE, ERASABLE };

#define START_CRYSTAL REGISTER(0x40000000)
#define BAUD_115200 0x01D7E000

void port_start(void) {
    START_CRYSTAL = 1;
    GPIO(OUTSET) = GPIO(DIRSET) = 1u << TX_PIN;
    GPIO(PIN_CNF + 4 * RX_PIN) = 0; /* an input, with its buffer connected */
    UART(PSELTXD) = TX_PIN;
    UART(PSELRXD) = RX_PIN;
    UART(ENABLE) = 4;
    UART(BAUDRATE) = BAUD_115200;
    UART(INTENSET) = 1u << 2; /* RXDRDY */
    UART(START) = UART(STARTTX) = 1;

    TIMER(PRESCALER) = 4; /* 1 MHz */
    TIMER(CC) = 1000 * PORT_TICK_MILLISECONDS;
    TIMER(SHORTS) = 1;          /* start over at COMPARE */
    TIMER(INTENSET) = 1u << 16; /* COMPARE */
    TIMER(START) = 1;
    NVIC_ENABLE = 1u << UART_IRQ | 1u << TIMER_IRQ;
}

int port_receive(void) {
    if (!UART(RXDRDY)) return -1;
    UART(RXDRDY) = 0;
    return (uint8_t)UART(RXD);
}

void port_send(uint8_t byte) {
    UART(TXD) = byte;
    while (!UART(TXDRDY)) continue;
    UART(TXDRDY) = 0;
}

bool port_ticked(void) {
    if (!TIMER(COMPARE)) return false;
    TIMER(COMPARE) = 0;
    return true;
}

const uint32_t port_page_bytes = 1024;

static void write_in_mode(uint32_t mode, volatile uint32_t *to, uint32_t word) {
    NVMC(CONFIG) = mode;
    *to = word;
    while (!NVMC(READY)) continue;
    NVMC(CONFIG) = READ_ONLY;
}

void port_erase_page(uint32_t address) { write_in_mode(ERASABLE, &NVMC(ERASEPAGE), address); }
void port_program(uint32_t address, uint32_t word) {
    write_in_mode(WRITABLE, &REGISTER(address), word);
}
