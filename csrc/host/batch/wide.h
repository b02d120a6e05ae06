/* For a plain loop that is worth compiling a second time, with the wider vectors of most PCs. */
#ifndef ART_HOST_WIDE_H
#define ART_HOST_WIDE_H

#include "../../kernels/kernel.h"

#if ART_HAS_X86
#define ART_WIDE_VECTORS __attribute__((target("avx2")))
#else
#define ART_WIDE_VECTORS
#endif

static inline bool art_has_wide_vectors(void) {
    return ART_HAS_X86 && art_fastest_kernel() != ART_PLAIN;
}

#endif
