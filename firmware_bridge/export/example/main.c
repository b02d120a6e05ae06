/* Answers rows of numbers from standard input. In the export's folder:
 *
 *   cmake -B build && cmake --build build && build/example
 *
 * The guard keeps this main() out of a project that compiles every file that it finds. */
#ifdef ART_EXAMPLE
#include <stdio.h>

#include "../pyart_model.h"

int main(void) {
    /* With a board's storage, art_device_learn and art_device_save make lessons last. */
    if (pyart_model_begin(art_board_storage(0, 1)) != ART_OK) return 1;

    float row[PYART_MODEL_CHANNELS];
    for (;;) {
        for (int i = 0; i < PYART_MODEL_CHANNELS; i++) {
            if (scanf("%f%*[,;]", &row[i]) != 1) return 0;
        }
        const float *sample = row;
        if (pyart_model.front_end) {
            if (art_device_push(&pyart_model, row) != 1) continue;
            sample = NULL; /* the one that the front end has just found */
        }
        art_vote answer;
        if (art_device_predict(&pyart_model, sample, ART_FLOAT32, &answer) != ART_OK) return 1;
        const char *label = art_device_label(&pyart_model, answer.label);
        printf("%s %ld%%\n", label ? label : "?", answer.probability * 100L / ART_CERTAIN);
    }
}
#endif
