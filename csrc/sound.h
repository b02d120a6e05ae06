/* Finds words and noises between silences, and describes each one whatever its loudness. */
#ifndef ART_SOUND_H
#define ART_SOUND_H

#include "front.h"

#ifdef __cplusplus
extern "C" {
#endif

/* cdef-begin */
#define ART_SOUND_MIN_RATE 4000 /* samples a second */
#define ART_SOUND_MAX_RATE 192000
#define ART_SOUND_FULL_RATE 16000 /* what only a higher rate can hold is not used */
#define ART_SOUND_MIN_REST 130    /* milliseconds */
#define ART_SOUND_MAX_REST 2000
#define ART_SOUND_LONGEST 2048 /* milliseconds: what lasts longer is background */
#define ART_SOUND_PARTS 5
#define ART_SOUND_CEPSTRA 11  /* for each part; the first is its level */
#define ART_SOUND_FEATURES 56 /* those, and the length */

typedef struct art_sound art_sound;

/* `front->channels` is 1, `front->rate` the samples in 1,000 seconds, and `front->hop` the
 * milliseconds of silence that end a sound. Returns the bytes needed, or 0 if `front` is invalid.
 */
size_t art_sound_bytes(const art_front *front);

/* `block` must be 8-byte aligned. */
art_status art_sound_init(art_sound **out, void *block, size_t length, const art_front *front);

/* Drops any sound under way, and measures the background anew. Call it after a gap in the data. */
void art_sound_reset(art_sound *sound);

/* Takes samples in any units, up to `*count` of them, and sets that to the number taken. A missing
 * one repeats the one before. It stops and returns 1 when a sound has just ended, and stops before
 * an infinite value with ART_ERR_VALUE. Otherwise it returns 0. */
int art_sound_push(art_sound *sound, const void *samples, art_type type, size_t *count);

/* The data ends here. Returns 1 if that ends a sound, or 0. Reset before the next push. */
int art_sound_finish(art_sound *sound);

/* Takes samples that hold one sound, with or without silence around it, in place of all before.
 * Returns 1, or 0 if they never change, or ART_ERR_VALUE. Reset before the next push. */
int art_sound_take(art_sound *sound, const void *samples, art_type type, size_t count);

/* The sound that a push or finish has just ended lasted this many samples, and was followed by that
 * many. */
uint32_t art_sound_samples(const art_sound *sound);
uint32_t art_sound_rest(const art_sound *sound);

/* After a call that returned 1: the features, as a sample of ART_INT32. */
void art_sound_features(const art_sound *sound, int32_t *features);
/* cdef-end */

#ifdef __cplusplus
}
#endif

#endif
