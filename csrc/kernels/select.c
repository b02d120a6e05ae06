/* Which kernels this CPU can run. */
#include "kernel.h"

#if ART_ASKS_FOR_NEON
#include <sys/auxv.h>
#endif

static bool runs(art_kernel kernel) {
#if ART_HAS_X86
    /* These also ask whether the operating system saves the wide registers. */
    if (kernel == ART_AVX2) return __builtin_cpu_supports("avx2");
    if (kernel == ART_AVX512) {
        return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vnni");
    }
#endif
#if ART_ASKS_FOR_NEON
    if (kernel == ART_NEON) return getauxval(AT_HWCAP) & HWCAP_ARM_NEON;
#endif
    return kernel == ART_PLAIN || (kernel == ART_NEON && ART_HAS_NEON) ||
           (kernel == ART_DSP && ART_HAS_DSP);
}

art_kernel art_fastest_kernel(void) {
    if (runs(ART_AVX512)) return ART_AVX512;
    if (runs(ART_AVX2)) return ART_AVX2;
    if (runs(ART_NEON)) return ART_NEON;
    return runs(ART_DSP) ? ART_DSP : ART_PLAIN;
}

art_status art_set_kernel(art_scratch *scratch, art_kernel kernel) {
    if (!scratch || !runs(kernel)) return ART_ERR_ARG;
    scratch->kernel = (uint8_t)kernel;
    scratch->searched = false;
    return ART_OK;
}

art_kernel art_get_kernel(const art_scratch *scratch) { return (art_kernel)scratch->kernel; }
