/* Random ink of every size, up to the whole range of int32_t, through the features and the
 * segmenter. The digest must be the same on every target. */
#include <stdio.h>

#include "core/fixed.h"
#include "segmenter.h"

#define ROUNDS 3000
#define ROOM 400

static uint32_t draws, digest, failures;

static uint32_t draw(uint32_t limit) { return art_hash(++draws) % limit; }

static int32_t coordinate(uint32_t bits) {
    return (int32_t)((int64_t)(art_hash(++draws) >> (32 - bits)) - ((int64_t)1 << (bits - 1)));
}

static void take_in(const int32_t *features, int n) {
    for (int i = 0; i < n; i++) {
        failures += features[i] != INT32_MIN && (features[i] < 0 || features[i] > ART_INK_TOP);
        digest = art_hash(digest + (uint32_t)features[i]);
    }
}

static void take_characters(art_segmenter *segmenter, uint64_t *waiting) {
    for (uint64_t slots; (slots = art_segmenter_take(segmenter)) != 0; *waiting &= ~slots) {
        failures += (*waiting & slots) != slots;
        digest = art_hash(digest + (uint32_t)(slots % UINT32_MAX));
    }
}

/* Every stroke must come out once. */
static void segment(const art_ink *ink) {
    art_segmenter segmenter = {.pause = 500};
    const art_point *point = ink->points;
    uint64_t waiting = 0;
    uint32_t time = art_hash(++draws);
    for (uint16_t stroke = 0; stroke < ink->n_strokes; stroke++)
        for (uint16_t i = 0; i <= ink->lengths[stroke]; i++) {
            int down = i < ink->lengths[stroke];
            if (down) waiting |= (uint64_t)1 << segmenter.slot;
            time += draw(510);
            art_segmenter_feed(&segmenter, down ? *point++ : ink->points[0], down, time);
            take_characters(&segmenter, &waiting);
        }
    art_segmenter_flush(&segmenter);
    take_characters(&segmenter, &waiting);
    failures += waiting != 0;
}

int main(void) {
    static art_point points[ROOM];
    static art_ink_scratch scratch;
    static int32_t features[ART_INK_FEATURES];
    uint16_t lengths[ART_INK_MAX_STROKES];
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t across = 1 + draw(32), down = draw(2) ? across : 1 + draw(32);
        art_ink ink = {points, lengths, (uint16_t)draw(draw(4) ? 4 : ART_INK_MAX_STROKES + 1), 0,
                       0};
        ink.top = coordinate(1 + draw(32)), ink.baseline = coordinate(down);
        uint32_t longest = draw(2) ? 4 : ROOM / (ink.n_strokes + 1u);
        for (uint16_t i = 0; i < ink.n_strokes; i++) lengths[i] = (uint16_t)draw(longest + 1);
        for (int i = 0; i < ROOM; i++)
            points[i].x = coordinate(across), points[i].y = coordinate(down);

        failures += art_ink_features(&ink, &scratch, features) != ART_OK;
        take_in(features, ART_INK_FEATURES);
        failures += art_stroke_features(&ink, features) < 0;
        take_in(features, ART_STROKES_FEATURES);
        segment(&ink);
    }
    art_point speck[] = {{0, 0}, {0, 3}}; /* just under a twelfth of the lines, so a dot */
    art_ink_features(&(art_ink){speck, (uint16_t[]){2}, 1, 0, 37}, &scratch, features);
    failures += features[0] != ART_INK_TOP / 2;
    art_ink too_many = {points, lengths, ART_INK_MAX_STROKES + 1, 0, 0};
    failures += art_ink_features(&too_many, &scratch, features) != ART_ERR_ARG;
    failures += art_stroke_features(NULL, features) != ART_ERR_ARG;
    printf("digest %lu\nfailures %lu\n", (unsigned long)digest, (unsigned long)failures);
    return failures != 0;
}
