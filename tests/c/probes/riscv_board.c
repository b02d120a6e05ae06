/* The bridge on a 32-bit RISC-V with no C library, on the standard input and output that qemu-user
 * gives it. Reading waits for as long as it takes. */
#include "art.h"

enum { READ = 63, WRITE = 64, EXIT = 93 };

static long ask_linux(long call, long file, void *byte) {
    register long a0 __asm__("a0") = file, a2 __asm__("a2") = 1, a7 __asm__("a7") = call;
    register void *a1 __asm__("a1") = byte;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

static int read_byte(void *context, uint16_t milliseconds) {
    uint8_t byte = 0;
    (void)context, (void)milliseconds;
    if (ask_linux(READ, 0, &byte) != 1) ask_linux(EXIT, 0, NULL);
    return byte;
}

static void write_byte(void *context, uint8_t byte) {
    (void)context;
    ask_linux(WRITE, 1, &byte);
}

void _start(void) {
    static uint64_t memory[1 << 17];
    static art_device device = {.memory = memory,
                                .memory_bytes = sizeof memory,
                                .front_ends = art_all_front_ends,
                                .row_type = ART_FLOAT64};
    static art_bridge bridge = {.device = &device, .read = read_byte, .write = write_byte};
    for (;;) art_bridge_poll(&bridge);
}
