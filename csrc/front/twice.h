/* Compiles a function of plain loops a second time, with the wider vectors of most PCs. */
#ifndef ART_TWICE_H
#define ART_TWICE_H

#include "../core/model.h"

/* Defines `name`, which calls `plain` as compiled for this CPU. */
#if ART_FOR_SPEED && defined(__x86_64__)
#define ART_TWICE(name, plain, parameters, arguments)                                              \
    __attribute__((target("avx2"), flatten)) static void name##_widely parameters {                \
        plain arguments;                                                                           \
    }                                                                                              \
    static void name parameters {                                                                  \
        (__builtin_cpu_supports("avx2") ? name##_widely : plain) arguments;                        \
    }
#else
#define ART_TWICE(name, plain, parameters, arguments)                                              \
    static void name parameters { plain arguments; }
#endif

#endif
