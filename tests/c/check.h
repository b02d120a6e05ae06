/* What the C test programs share. */
#ifndef CHECK_H
#define CHECK_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int passed, failed;
#define CHECK(condition)                                                                           \
    ((condition) ? passed++ : (failed++, printf("line %d: %s\n", __LINE__, #condition)))

static uint32_t next(uint32_t *state) {
    *state = *state * 1664525u + 1013904223u;
    return *state >> 8;
}

static uint32_t digest(uint32_t sum, const void *bytes, size_t n) {
    for (size_t i = 0; i < n; i++) sum = (sum ^ ((const uint8_t *)bytes)[i]) * 16777619u;
    return sum;
}

/* Returns the exit status. */
static int report(uint32_t sum) {
    printf("digest %08lx\nchecks %d, failures %d\n", (unsigned long)sum, passed + failed, failed);
    return failed != 0;
}

#endif
