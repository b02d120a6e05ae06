/* ART_NEEDS has a bit for each part of the core that is kept. Each model's header has the value
 * that it needs. To serve several and leave the rest out, define it as their bitwise or. */
#ifndef ART_LEARNERS
#define ART_LEARNERS ((ART_NEEDS) & 0xFF)
#endif
#ifndef ART_BITS
#define ART_BITS ((ART_NEEDS) >> 8 & (8 | 16))
#endif
#ifndef ART_WITH_NOMINAL
#define ART_WITH_NOMINAL (((ART_NEEDS) & 0x100) != 0)
#endif
#ifndef ART_WITH_PROFILES
#define ART_WITH_PROFILES (((ART_NEEDS) & 0x200) != 0)
#endif
#ifndef ART_WITH_FRONT_ENDS
#define ART_WITH_FRONT_ENDS (((ART_NEEDS) & 0x400) != 0)
#endif
