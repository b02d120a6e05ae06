/* Where sounds start and end. A frame is loud if its bands stand out from the background's. When a
 * rest has followed loud frames, the start is sought backwards, so it is judged by all that is by
 * then known of the background. */
#include "sound_state.h"

#define LONGEST_FRAMES (ART_SOUND_LONGEST / ART_MEL_HOP_MS)
#define STRETCH 8               /* frames over which the background is measured */
#define MEMORY 4                /* about as many such measurements are averaged */
#define MARGIN ART_DECIBELS(5)  /* by which a band of noise often exceeds its mean */
#define LOUD ART_DECIBELS(8)    /* beyond that, in all bands together */
#define ENOUGH ART_DECIBELS(45) /* and beyond that, in all frames of a sound together */
#define LULL ART_DECIBELS(4)    /* a background that falls this far is a new one */
#define ECHO 24 /* what is this many times less loud than a sound does not prolong it */
#define MURMUR_SCALE 16
#define OVER_MURMUR 6 /* a restless background asks for this many times its own loudness more */
typedef char a_rest_holds_a_stretch[ART_SOUND_MIN_REST / ART_MEL_HOP_MS >= STRETCH ? 1 : -1];

static uint32_t rate_of(const art_front *front) { return front->rate / 1000; }

static art_sound sound_header(const art_front *front) {
    const uint16_t rest = (uint16_t)((front->hop + ART_MEL_HOP_MS / 2) / ART_MEL_HOP_MS);
    return (art_sound){.rest = rest, .capacity = (uint16_t)(LONGEST_FRAMES + 2 * rest)};
}

static uint32_t mel_at(const art_sound *sound) {
    return ART_SOUND_HEADER_BYTES + sound->capacity * (uint32_t)sizeof(art_bands);
}

static art_mel *mel_of(const art_sound *sound) { return art_at(sound, mel_at(sound)); }

size_t art_sound_bytes(const art_front *front) {
    if (front->channels != 1 || rate_of(front) < ART_SOUND_MIN_RATE ||
        rate_of(front) > ART_SOUND_MAX_RATE || front->hop < ART_SOUND_MIN_REST ||
        front->hop > ART_SOUND_MAX_REST) {
        return 0;
    }
    const art_sound header = sound_header(front);
    const uint32_t bytes = mel_at(&header) + art_mel_bytes(rate_of(front));
    return (size_t)bytes == bytes ? (size_t)bytes : 0;
}

art_status art_sound_init(art_sound **out, void *block, size_t length, const art_front *front) {
    size_t needed = art_sound_bytes(front);
    if (!needed || !block || (uintptr_t)block % 8) return ART_ERR_ARG;
    if (length < needed) return ART_ERR_SPACE;
    art_sound *sound = *out = block;
    *sound = sound_header(front);
    art_mel_init(mel_of(sound), rate_of(front));
    art_sound_reset(sound);
    return ART_OK;
}

static void assume_silence(art_sound *sound) {
    for (unsigned band = 0; band < ART_MEL_BANDS; band++) {
        sound->background.levels[band] = ART_SILENT;
    }
}

void art_sound_reset(art_sound *sound) {
    *sound = (art_sound){.rest = sound->rest, .capacity = sound->capacity, .quiet = sound->rest};
    assume_silence(sound);
    art_mel_reset(mel_of(sound));
}

static void add_frame(art_sound *sound) {
    if (++sound->newest == sound->capacity) sound->newest = 0;
    if (sound->held < sound->capacity) sound->held++;
    art_mel_frame(mel_of(sound), art_frame_at(sound, 0));
}

/* ---- Telling sound from background ---- */

static int32_t loudness(const art_sound *sound, unsigned age) {
    const int16_t *levels = art_frame_at(sound, age)->levels, flicker = mel_of(sound)->flicker;
    int32_t sum = 0;
    for (unsigned band = 0; band < ART_MEL_BANDS; band++) {
        const int16_t usual = (int16_t)(ART_MAX(sound->background.levels[band], flicker) + MARGIN);
        const int16_t higher = ART_MAX(levels[band], usual);
        sum += (uint16_t)((uint16_t)higher - (uint16_t)usual);
    }
    return sum;
}

static int32_t allowance(const art_sound *sound) {
    return OVER_MURMUR * sound->murmur / MURMUR_SCALE;
}

/* Above zero for a loud frame. */
static int32_t excess(const art_sound *sound, unsigned age) {
    return loudness(sound, age) - ART_MAX(LOUD + allowance(sound), sound->peak / ECHO);
}

/* The frames, from this age back, that are not loud; at most a rest. */
static uint16_t quiet_before(const art_sound *sound, unsigned age) {
    uint16_t count = 0;
    while (count < sound->rest && age + count < sound->held && excess(sound, age + count) <= 0) {
        count++;
    }
    return age + count == sound->held && sound->held < sound->capacity ? sound->rest : count;
}

/* ---- Following the background ---- */

static art_bands mean_frame(const art_sound *sound, unsigned age, unsigned count) {
    int32_t sums[ART_MEL_BANDS] = {0};
    for (unsigned i = 0; i < count; i++) {
        const int16_t *levels = art_frame_at(sound, age + i)->levels;
        for (unsigned band = 0; band < ART_MEL_BANDS; band++) sums[band] += levels[band];
    }
    art_bands mean;
    for (unsigned band = 0; band < ART_MEL_BANDS; band++) {
        mean.levels[band] = (int16_t)(sums[band] / (int32_t)count);
    }
    return mean;
}

static int32_t mean_level(const art_bands *frame) {
    int32_t sum = 0;
    for (unsigned band = 0; band < ART_MEL_BANDS; band++) sum += frame->levels[band];
    return sum / ART_MEL_BANDS;
}

static int32_t murmur_of(const art_sound *sound, unsigned count) {
    int32_t sum = 0;
    for (unsigned age = 0; age < count; age++) sum += ART_MIN(loudness(sound, age), ENOUGH);
    return sum * MURMUR_SCALE / (int32_t)count;
}

static void replace_background(art_sound *sound, unsigned count) {
    sound->background = mean_frame(sound, 0, count);
    sound->murmur = murmur_of(sound, count);
    sound->listening = true;
}

/* Whether the latest stretch may be background that is swelling. */
static bool is_faint(const art_sound *sound) {
    unsigned age = sound->quiet;
    while (age < STRETCH && excess(sound, age) < ENOUGH) age++;
    return age >= STRETCH;
}

static void revise_background(art_sound *sound) {
    const art_bands latest = mean_frame(sound, 0, STRETCH);
    if (!sound->listening || mean_level(&latest) < mean_level(&sound->background) - LULL) {
        replace_background(sound, STRETCH);
        sound->quiet = quiet_before(sound, 0);
    } else if (is_faint(sound)) {
        if (sound->quiet >= STRETCH) {
            sound->murmur += (murmur_of(sound, STRETCH) - sound->murmur) / MEMORY;
        }
        for (unsigned band = 0; band < ART_MEL_BANDS; band++) {
            int16_t *level = &sound->background.levels[band];
            *level = (int16_t)(*level + ((int32_t)latest.levels[band] - *level) / MEMORY);
        }
    }
}

/* ---- Finding a sound ---- */

/* Whether the loud frames before the quiet ones are a whole sound. */
static bool seek_start(art_sound *sound) {
    int32_t evidence = 0;
    unsigned age = sound->quiet;
    for (uint16_t gap; age < sound->held && (gap = quiet_before(sound, age)) < sound->rest;) {
        age += gap;
        if (age < sound->held) evidence += excess(sound, age++);
    }
    sound->length = (uint16_t)(age - sound->quiet);
    sound->busy = 0;
    return age < sound->capacity && evidence >= ENOUGH + STRETCH * allowance(sound);
}

static bool hear_frame(art_sound *sound) {
    add_frame(sound);
    if (!sound->busy) sound->peak = 0;
    if (sound->listening && excess(sound, 0) > 0) {
        const int32_t loud = loudness(sound, 0);
        if (loud / ECHO > sound->peak) sound->busy = 0;
        sound->peak = ART_MAX(sound->peak, loud);
        sound->quiet = 0;
    } else if (sound->quiet < sound->rest) {
        sound->quiet++;
    }
    sound->phase = (uint8_t)((sound->phase + 1) % STRETCH);
    if (!sound->phase) revise_background(sound);
    if (sound->quiet < sound->rest) {
        if (++sound->busy < sound->capacity) return false;
        /* Sound that goes on and on is the new background. */
        replace_background(sound, LONGEST_FRAMES);
        sound->quiet = sound->rest, sound->busy = 0;
    }
    if (!sound->busy || !seek_start(sound)) return false;
    sound->held = sound->quiet;
    return true;
}

static const void *sample_at(const void *samples, art_type type, size_t index) {
    return (const uint8_t *)samples + index * art_type_bytes(type);
}

int art_sound_push(art_sound *sound, const void *samples, art_type type, size_t *count) {
    art_mel *mel = mel_of(sound);
    const size_t given = *count;
    for (*count = 0; *count < given;) {
        *count += art_mel_fill(mel, sample_at(samples, type, *count), type, given - *count);
        if (mel->filled < mel->hop) return *count < given ? ART_ERR_VALUE : 0;
        if (hear_frame(sound)) return 1;
    }
    return 0;
}

int art_sound_finish(art_sound *sound) { return sound->busy && seek_start(sound); }

uint32_t art_sound_samples(const art_sound *sound) {
    return (uint32_t)sound->length * mel_of(sound)->hop;
}

uint32_t art_sound_rest(const art_sound *sound) {
    return (uint32_t)sound->quiet * mel_of(sound)->hop + mel_of(sound)->filled;
}

/* ---- Sounds that are already cut ---- */

/* Makes frames of all the samples, and finds the one at which the highest level is reached. */
static int take_frames(art_sound *sound, const void *samples, art_type type, size_t count,
                       size_t *loudest) {
    art_mel *mel = mel_of(sound);
    int16_t peak = ART_SILENT;
    art_sound_reset(sound);
    for (size_t at = 0; at < count;) {
        at += art_mel_fill(mel, sample_at(samples, type, at), type, count - at);
        if (at < count && mel->filled < mel->hop) return ART_ERR_VALUE;
        add_frame(sound);
        const int16_t *levels = art_frame_at(sound, 0)->levels;
        for (unsigned band = 0; band < ART_MEL_BANDS; band++) {
            if (levels[band] > peak) peak = levels[band], *loudest = at;
        }
    }
    return peak > ART_SILENT;
}

/* The quietest stretch is background only if a rest's worth of frames, but not all, are like it. */
static void seek_background(art_sound *sound) {
    int32_t lowest = INT32_MAX;
    for (unsigned age = 0; age + STRETCH <= sound->held; age += STRETCH / 2) {
        const art_bands mean = mean_frame(sound, age, STRETCH);
        if (mean_level(&mean) < lowest) lowest = mean_level(&mean), sound->background = mean;
    }
    int32_t evidence = 0;
    unsigned quiet = 0;
    for (unsigned age = 0; age < sound->held; age++) {
        const int32_t above = excess(sound, age);
        quiet += above <= 0, evidence += ART_MAX(above, 0);
    }
    if (quiet < sound->rest || evidence < ENOUGH) assume_silence(sound);
}

int art_sound_take(art_sound *sound, const void *samples, art_type type, size_t count) {
    const size_t room = (size_t)ART_MIN((uint32_t)sound->capacity * mel_of(sound)->hop, count);
    size_t loudest = 0;
    const int outcome = take_frames(sound, samples, type, count, &loudest);
    if (outcome != 1) return outcome;
    if (count > room) {
        const size_t first = ART_MIN(loudest - ART_MIN(loudest, room / 2), count - room);
        take_frames(sound, sample_at(samples, type, first), type, room, &loudest);
    }
    seek_background(sound);
    sound->quiet = 0, sound->length = sound->held;
    return 1;
}
