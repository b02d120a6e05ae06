/* The bridge as a program, on standard input and output: host_board MEMORY_BYTES FLASH_FILE. */
#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bridge.h"
#include "flash.h"

static bool input_within(int milliseconds) {
    fflush(stdout);
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, milliseconds) > 0;
}

static int read_byte(void *context, uint16_t milliseconds) {
    uint8_t byte;
    (void)context;
    if (!input_within(milliseconds)) return -1;
    if (read(STDIN_FILENO, &byte, 1) != 1) exit(0);
    return byte;
}

static void write_byte(void *context, uint8_t byte) { putc(byte, (FILE *)context); }

int main(int argc, char **argv) {
    static art_device device = {.front_ends = art_all_front_ends, .row_type = ART_FLOAT64};
    art_bridge bridge = {
        .device = &device, .read = read_byte, .write = write_byte, .context = stdout};
    if (argc != 3) return 2;
    int file = open(argv[2], O_RDWR);
    flash chip = {.size = (size_t)lseek(file, 0, SEEK_END), .power = -1};
    chip.bytes = mmap(NULL, chip.size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    art_storage storage = storage_on(&chip);
    static char buffer[BUFSIZ];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    device.memory = malloc(device.memory_bytes = (size_t)atol(argv[1]));
    device.storage = chip.size ? &storage : NULL;
    art_device_restore(&device);
    while (input_within(-1)) art_bridge_poll(&bridge);
    return 1;
}
