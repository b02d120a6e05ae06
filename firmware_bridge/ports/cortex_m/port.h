/* What each Cortex-M board provides to main.c. Interrupts stay masked, and only end a sleep. */
#ifndef PORT_H
#define PORT_H

#include <stdbool.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define NVIC_ENABLE REGISTER(0xE000E100)
#define NVIC_CLEAR_PENDING REGISTER(0xE000E280)

#define PORT_BAUD 115200
#define PORT_TICK_MILLISECONDS 50

/* Starts the UART and the tick. */
void port_start(void);
int port_receive(void); /* -1 if no byte is waiting */
void port_send(uint8_t byte);
bool port_ticked(void); /* since the last call */

/* Until a byte or a tick comes. One that is still waiting makes its interrupt pending again. */
static inline void port_sleep(void) {
    __asm__ volatile("wfi");
    NVIC_CLEAR_PENDING = UINT32_MAX;
}

extern const uint32_t port_page_bytes;
void port_erase_page(uint32_t address);
void port_program(uint32_t address, uint32_t word);

#endif
