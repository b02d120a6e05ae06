/* Watches rows with an exported model. For each it prints the fault, and whether it has an answer.
 */
#include <stdio.h>

#include "pyart_model.h"

int main(void) {
    static art_trace traces[PYART_MODEL_CHANNELS];
    float row[PYART_MODEL_CHANNELS];
    if (pyart_model_begin(NULL)) return 1;
    while (fread(row, sizeof row, 1, stdin)) {
        art_vote answer;
        if (art_device_predict(&pyart_model, row, ART_FLOAT32, &answer)) return 2;
        printf("%d %d\n", art_monitor(pyart_model.model, traces, row, ART_FLOAT32),
               answer.label != ART_NONE);
    }
    return 0;
}
