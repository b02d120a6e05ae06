/* The surroundings of the fragment in docs/front-ends.md, with an export of wand.art. */
#include <stdio.h>
#include <stdlib.h>

#include "art_gesture.h"
#include "pyart_model.h"

enum { REST = 300, MOTION = 80 };

int main(void) {
    static uint64_t block[512];
    if (pyart_model_begin(NULL)) return 1;
    const art_front front = pyart_model.front;
    const art_model *model = pyart_model.model;
    art_scratch *scratch = pyart_model.scratch;
    art_gesture *gesture;
    if (art_gesture_init(&gesture, block, sizeof block, &front)) return 1;

    uint32_t features[PYART_MODEL_INPUTS];
    art_vote answer = {.label = ART_NONE};
    for (int time = -REST; time < MOTION + REST; time++) {
        int from_middle = abs(time - MOTION / 2);
        const int32_t row[] = {0, 0, from_middle < MOTION / 2 ? MOTION / 2 - from_middle : 0};
#include "fragment.inc"
    }
    puts(answer.label == ART_NONE ? "no gesture" : "a gesture");
    return 0;
}
