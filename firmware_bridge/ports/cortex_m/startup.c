#include <stdint.h>

extern uint32_t data_start[], data_end[], data_source[], bss_end[], stack_top[];

int main(void);

static void halt(void) {
    for (;;) __asm__ volatile("wfi");
}

void reset(void) {
    __asm__ volatile("cpsid i");
    const uint32_t *source = data_source;
    for (volatile uint32_t *word = data_start; word < bss_end; word++) {
        *word = word < data_end ? *source++ : 0;
    }
    main();
    halt();
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, halt, halt};
