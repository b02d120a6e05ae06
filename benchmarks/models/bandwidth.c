/* Prints the bytes a second that vector loads read from a block of the given size. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef uint32_t line __attribute__((vector_size(64)));

int main(int argc, char **argv) {
    size_t lines = (argc > 1 ? strtoul(argv[1], NULL, 10) / 256 + 1 : 1) * 4;
    line *block = aligned_alloc(64, lines * sizeof(line));
    for (size_t i = 0; i < lines; i++) block[i] = (line){(uint32_t)i};
    size_t passes = 1 + ((size_t)1 << 22) / lines;
    double best = 0;
    for (int round = 0; round < 20; round++) {
        line a = {0}, b = {0}, c = {0}, d = {0};
        clock_t start = clock();
        for (size_t pass = 0; pass < passes; pass++) {
            for (size_t i = 0; i < lines; i += 4) {
                a ^= block[i], b ^= block[i + 1], c ^= block[i + 2], d ^= block[i + 3];
            }
            __asm__ volatile("" : : : "memory"); /* or the compiler would read it only once */
        }
        double rate =
            (double)(passes * lines * sizeof(line)) * CLOCKS_PER_SEC / (double)(clock() - start);
        block[0] = a ^ b ^ c ^ d;
        if (rate > best) best = rate;
    }
    printf("%.0f\n", best);
    return 0;
}
