/* The two C library functions that the compiler calls by itself, for builds with no C library. */
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t n) {
    for (size_t i = 0; i < n; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t n) {
    while (n) ((volatile char *)to)[--n] = (char)byte;
    return to;
}
