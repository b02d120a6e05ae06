/* Asks two exported models. It includes the core's headers by the names of their parts. */
#include <stdio.h>

#include "art_bridge.h"
#include "art_device.h"
#include "art_gesture.h"
#include "art_ink.h"
#include "art_segmenter.h"
#include "art_window.h"
#include "motor.h"
#include "pyart_model.h"
#include "rows.h"

static void answer(art_device *device, const float *sample) {
    art_vote vote;
    if (art_device_predict(device, sample, ART_FLOAT32, &vote) != ART_OK) return;
    printf("%s %u\n", art_device_label(device, vote.label), vote.probability);
}

int main(void) {
    if (pyart_model_begin(NULL) || motor_begin(NULL)) return puts("refused") < 0;
    answer(&pyart_model, (const float[PYART_MODEL_INPUTS]){1, 2, 3, 1});
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (art_device_push(&motor, rows[i]) == 1) answer(&motor, NULL);
    }
    return 0;
}
