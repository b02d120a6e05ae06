/* A firmware narrows these to leave out what it does not use (docs/c-api.md). No option changes
 * an answer or a model's bytes. */
#ifndef ART_OPTIONS_H
#define ART_OPTIONS_H

#ifndef ART_LEARNERS
#define ART_LEARNERS 0xFF
#endif
#ifndef ART_BITS
#define ART_BITS (8 | 16)
#endif
#ifndef ART_WITH_NOMINAL
#define ART_WITH_NOMINAL 1
#endif
#ifndef ART_WITH_FLOATS
#define ART_WITH_FLOATS 1 /* 0: every sample is ART_INT32 */
#endif
#ifndef ART_PREDICT_ONLY
#define ART_PREDICT_ONLY 0 /* 1: no art_rank, and no learning */
#endif

#endif
