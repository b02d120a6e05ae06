/* A sound as the mel cepstra of five parts. A frame counts by how near it comes to the sound's
 * peak, for its share of a part too, so faint edges and where exactly the sound was cut do not. */
#include "../core/logarithm.h"
#include "sound_state.h"
#include "spectrum.h"
#include "twice.h"

#define DEPTH ART_DECIBELS(39)   /* below the peak, all is alike */
#define WEIGHED ART_DECIBELS(30) /* a frame this far below it has no weight */
#define MASKED ART_DECIBELS(6)   /* nearer than this to the background, a band fades out */
#define FADE 3
#define TURN (4 * ART_MEL_BANDS) /* in the steps of the cosine transform */
typedef char
    sound_features_are_counted[ART_SOUND_PARTS * ART_SOUND_CEPSTRA + 1 == ART_SOUND_FEATURES ? 1
                                                                                             : -1];

/* The sound's frame at this time, less the background. Returns its highest level. */
static int32_t cleaned(const art_sound *sound, unsigned time, int32_t *levels) {
    const art_bands *frame = art_frame_at(sound, sound->quiet + sound->length - 1u - time);
    int32_t peak = INT32_MIN;
    for (unsigned band = 0; band < ART_MEL_BANDS; band++) {
        const int32_t level = frame->levels[band];
        const int32_t lack = sound->background.levels[band] + MASKED - level;
        levels[band] = level - FADE * ART_MIN(ART_MAX(lack, 0), MASKED);
        peak = ART_MAX(peak, levels[band]);
    }
    return peak;
}

static int32_t weight_at(int32_t level, int32_t peak) { return ART_MAX(level - peak + WEIGHED, 0); }

/* The cosine transform of a part's mean levels. It leaves the sums at zero. */
static void describe_part(int32_t *sums, int32_t weight, const int16_t *cosines, int32_t *cepstra) {
    for (unsigned band = 0; band < ART_MEL_BANDS; band++) sums[band] /= weight;
    for (int32_t order = 0; order < ART_SOUND_CEPSTRA; order++) {
        int32_t sum = 0;
        for (int32_t band = 0, angle = order; band < ART_MEL_BANDS; band++) {
            sum += sums[band] * cosines[angle];
            angle += 2 * order;
            if (angle >= TURN) angle -= TURN;
        }
        cepstra[order] = sum / ART_QUARTER_TURN;
    }
    for (unsigned band = 0; band < ART_MEL_BANDS; band++) sums[band] = 0;
}

static void describe_sound(const art_sound *sound, int32_t *features) {
    int16_t cosines[TURN];
    for (int32_t i = 0; i < TURN; i++)
        cosines[i] = (int16_t)art_cosine(i * ART_QUARTER_TURN / ART_MEL_BANDS);
    int32_t levels[ART_MEL_BANDS], sums[ART_MEL_BANDS] = {0}, peak = INT32_MIN, total = 0;
    for (unsigned time = 0; time < sound->length; time++) {
        const int32_t level = cleaned(sound, time, levels);
        peak = ART_MAX(peak, level);
    }
    for (unsigned time = 0; time < sound->length; time++) {
        total += weight_at(cleaned(sound, time, levels), peak);
    }
    /* Each part takes `total` of the weights, which are multiplied by the number of parts. */
    int32_t room = total;
    for (unsigned time = 0; time < sound->length; time++) {
        int32_t weight = ART_SOUND_PARTS * weight_at(cleaned(sound, time, levels), peak);
        while (weight) {
            const int32_t share = ART_MIN(weight, room);
            for (unsigned band = 0; band < ART_MEL_BANDS; band++) {
                sums[band] += share * ART_MAX(levels[band] - peak + DEPTH, 0);
            }
            weight -= share, room -= share;
            if (room) continue;
            describe_part(sums, total, cosines, features);
            features += ART_SOUND_CEPSTRA, room = total;
        }
    }
    *features = art_log2((uint32_t)total);
}
ART_TWICE(describe_sound_quickly, describe_sound, (const art_sound *sound, int32_t *features),
          (sound, features))

void art_sound_features(const art_sound *sound, int32_t *features) {
    describe_sound_quickly(sound, features);
}
