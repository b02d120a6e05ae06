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
#ifndef ART_WITH_PROFILES
#define ART_WITH_PROFILES 1 /* 0: the default learner's max_classes must be 0 */
#endif
#ifndef ART_SMALL_ONLY
#if defined(__AVR__) && !defined(__AVR_HAVE_ELPM__)
#define ART_SMALL_ONLY 1 /* max_categories must be at most ART_SMALL_MODEL */
#else
#define ART_SMALL_ONLY 0
#endif
#endif
#ifndef ART_WITH_FLOATS
#define ART_WITH_FLOATS 1 /* 0: every sample is ART_INT32 */
#endif
#ifndef ART_WITH_RIVALS
#ifdef __AVR__
#define ART_WITH_RIVALS 0 /* art_rank lists only the answer, with its confidence */
#else
#define ART_WITH_RIVALS 1
#endif
#endif
#ifndef ART_WITH_FRONT_ENDS
#define ART_WITH_FRONT_ENDS 1 /* 0: an art_device runs none */
#endif
#ifndef ART_PREDICT_ONLY
#define ART_PREDICT_ONLY 0 /* 1: no art_rank, and no learning */
#endif

/* An Arduino library cannot set compiler flags, and an Uno needs the kilobyte that these save. */
#if defined(__AVR__) && defined(__OPTIMIZE_SIZE__) && !defined(__clang__) && !defined(__cplusplus)
#pragma GCC optimize("Os", "no-move-loop-invariants", "no-tree-dominator-opts", "no-tree-ter")
#pragma GCC optimize("no-inline-functions-called-once", "no-tree-coalesce-vars", "no-tree-loop-im")
#pragma GCC optimize("no-gcse", "no-tree-reassoc", "no-tree-sink", "no-ssa-phiopt")
#endif

#endif
