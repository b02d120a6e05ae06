/* The layout of a sound's block, shared by the search for sounds and the features. */
#ifndef ART_SOUND_STATE_H
#define ART_SOUND_STATE_H

#include "../sound.h"
#include "mel.h"

#define ART_SOUND_HEADER_BYTES 64

/* The block: header, the ring of frames, and the mel block. All counts are of frames. */
struct art_sound {
    art_bands background;
    int32_t murmur; /* the mean loudness of the background's own frames, times 16 */
    int32_t peak;   /* the greatest loudness of the sound under way */
    uint16_t rest, capacity;
    uint16_t newest; /* place in the ring */
    uint16_t held;   /* in the ring since the last sound */
    uint16_t quiet;  /* since the last loud one, up to `rest` */
    uint16_t busy;   /* since there was a whole rest */
    uint16_t length; /* of the sound that has ended `quiet` frames ago */
    uint8_t phase;   /* since the background was last revised */
    bool listening;  /* the background has been measured */
};
ART_FITS(art_sound, ART_SOUND_HEADER_BYTES);

/* The newest frame has age 0. */
static inline art_bands *art_frame_at(const art_sound *sound, unsigned age) {
    const unsigned place = sound->newest + (age > sound->newest ? sound->capacity : 0u) - age;
    return (art_bands *)art_at(sound, ART_SOUND_HEADER_BYTES) + place;
}

#endif
