/* Gives an exported model a recording, one sample at a time, on an emulated Cortex-M. It prints a
 * line for each sound, with its label and features, and then the ticks that it all took.
 * samples.h is written by tests/support/sound_trials.py. */
#include "pyart_model.h"
#include "samples.h"
#include "ticks.h"

int main(void) {
    uint32_t ticks = 0;
    port_start();
    pyart_model.row_type = ART_INT32;
    pyart_model_begin(NULL);
    start_ticks();
    for (unsigned i = 0; i < sizeof samples / sizeof *samples; i++) {
        const uint32_t before = ticks_now();
        const int32_t sample = samples[i];
        art_vote answer;
        const bool found = art_device_push(&pyart_model, &sample) == 1;
        if (found) art_device_predict(&pyart_model, NULL, ART_INT32, &answer);
        ticks += ticks_since(before);
        if (!found) continue;
        const char *label = art_device_label(&pyart_model, answer.label);
        while (*label) port_send((uint8_t)*label++);
        for (unsigned k = 0; k < PYART_MODEL_INPUTS; k++) {
            port_send(' ');
            print(((const uint32_t *)pyart_model.features)[k]);
        }
        port_send('\n');
    }
    print(ticks);
    port_send('\n');
    return 0;
}
