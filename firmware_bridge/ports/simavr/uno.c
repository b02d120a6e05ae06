/* Runs a sketch on an emulated Uno whose serial port is a pseudo-terminal:
 *
 *   cc uno.c -I/usr/include/simavr -lsimavr -lutil -o uno && ./uno sketch.elf
 *
 * With a second file, stk500boot_v2_mega2560.hex, it is a Mega 2560 that starts in that bootloader,
 * and its time passes only in a `wait`.
 *
 * It prints the terminal's name, then obeys lines on standard input, and ends when that does:
 *
 *   analog CHANNEL MILLIVOLTS    digital PIN LEVEL (pins 2 to 7)    wait MILLISECONDS    reset
 *   stack (prints the bytes of RAM that the stack has never reached) */
#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <avr_adc.h>
#include <avr_ioport.h>
#include <avr_uart.h>
#include <sim_elf.h>
#include <sim_hex.h>

#define CLOCK 16000000
#define MILLIVOLTS 5000
#define SLICE 4000 /* cycles between looks at the outside */
#define RAM_START (avr->ioend + 1u)
#define PAINT 0xA5

static avr_t *avr;
static int terminal, accepting = 1;
static avr_cycle_count_t waiting_until;
static unsigned static_end;

static avr_irq_t *uart(int line) { return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), line); }

static avr_irq_t *pin(unsigned number) {
    return avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('D'), (int)number);
}

static void on_uart(avr_irq_t *irq, uint32_t value, void *context) {
    (void)context;
    uint8_t byte = (uint8_t)value;
    if (irq != uart(UART_IRQ_OUTPUT)) {
        accepting = irq == uart(UART_IRQ_OUT_XON);
    } else if (write(terminal, &byte, 1) < 0) {
        return; /* nobody is reading */
    }
}

static void start(void) {
    uint32_t flags = 0;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
    memset(avr->data + RAM_START, PAINT, avr->ramend + 1u - RAM_START);
    accepting = 1;
    for (unsigned n = 0; n < 8; n++) pin(n)->value = 0; /* as a reset leaves the register */
}

static bool is_skip(unsigned opcode) {
    return (opcode & 0xFC00) == 0x1000 || (opcode & 0xFC08) == 0xFC00 || /* CPSE, SBRC, SBRS */
           (opcode & 0xFD00) == 0x9900;                                  /* SBIC, SBIS */
}

/* simavr 1.6 takes some forms of ADIW and SBIW for two words long when it skips them, and so skips
 * the next instruction too. It is shown a one-word instruction in their place. */
static int step(void) {
    uint8_t *code = avr->flash + avr->pc;
    const uint8_t next = code[3];
    if ((next & 0xFE) != 0x96 || !is_skip(code[0] | (unsigned)code[1] << 8)) return avr_run(avr);
    code[3] = 0;
    const int state = avr_run(avr);
    code[3] = next;
    return state;
}

static void obey(const char *line) {
    unsigned which, value;
    if (sscanf(line, "analog %u %u", &which, &value) == 2 && which < 6) {
        avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, (int)which), value);
    } else if (sscanf(line, "digital %u %u", &which, &value) == 2 && which < 8) {
        avr_ioport_external_t held = {.name = 'D', .mask = 1u << which, .value = value << which};
        avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('D'), &held); /* overrides the pull-up */
        avr_raise_irq(pin(which), value);
    } else if (sscanf(line, "wait %u", &value) == 1) {
        waiting_until = avr->cycle + (avr_cycle_count_t)value * (CLOCK / 1000);
    } else if (!strcmp(line, "reset\n")) {
        avr_reset(avr);
        start();
    } else if (!strcmp(line, "stack\n")) {
        for (value = 0; avr->data[static_end + value] == PAINT;) value++;
        printf("%u\n", value);
    } else {
        fprintf(stderr, "Not understood: %s", line);
    }
}

static bool load_bootloader(const char *path) {
    uint32_t size, address;
    uint8_t *code = read_ihex_file(path, &size, &address);
    if (!code) return false;
    memcpy(avr->flash + address, code, size);
    avr->pc = avr->reset_pc = address;
    avr->codeend = avr->flashend;
    return true;
}

int main(int argc, char **argv) {
    static elf_firmware_t firmware;
    struct termios raw = {.c_cflag = CREAD};
    char line[80];
    int other_end;
    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    cfmakeraw(&raw);
    const bool mega = argc == 3;
    if ((argc != 2 && !mega) || elf_read_firmware(argv[1], &firmware)) return 2;
    if (openpty(&terminal, &other_end, NULL, &raw, NULL)) return 1;
    fcntl(terminal, F_SETFL, O_NONBLOCK);

    avr = avr_make_mcu_by_name(mega ? "atmega2560" : "atmega328p");
    avr_init(avr);
    firmware.frequency = CLOCK;
    firmware.vcc = firmware.avcc = firmware.aref = MILLIVOLTS;
    avr_load_firmware(avr, &firmware);
    if (mega && !load_bootloader(argv[2])) return 2;
    static_end = RAM_START + firmware.datasize + firmware.bsssize;
    avr_irq_register_notify(uart(UART_IRQ_OUTPUT), on_uart, NULL);
    avr_irq_register_notify(uart(UART_IRQ_OUT_XON), on_uart, NULL);
    avr_irq_register_notify(uart(UART_IRQ_OUT_XOFF), on_uart, NULL);
    start();
    printf("%s\n", ttyname(other_end));

    for (;;) {
        struct pollfd input = {STDIN_FILENO, POLLIN, 0};
        while (avr->cycle >= waiting_until && poll(&input, 1, mega ? -1 : 0) > 0) {
            if (!fgets(line, sizeof line, stdin)) return 0;
            obey(line);
        }
        for (uint8_t byte; accepting && read(terminal, &byte, 1) == 1;) {
            avr_raise_irq(uart(UART_IRQ_INPUT), byte);
        }
        for (avr_cycle_count_t end = avr->cycle + SLICE; avr->cycle < end;) {
            if (step() >= cpu_Done) return 1;
        }
    }
}
