/* Counts SysTick's ticks on an emulated Cortex-M, and prints numbers. */
#include "port.h"

#define SYSTICK(offset) REGISTER(0xE000E010 + (offset))
#define TICK_MASK 0xFFFFFF

static void start_ticks(void) {
    SYSTICK(4) = TICK_MASK;
    SYSTICK(0) = 5; /* count the CPU's clock */
}

static uint32_t ticks_now(void) { return SYSTICK(8); }
static uint32_t ticks_since(uint32_t before) { return (before - ticks_now()) & TICK_MASK; }

static void print(uint32_t number) {
    if (number > 9) print(number / 10);
    port_send((uint8_t)('0' + number % 10));
}
