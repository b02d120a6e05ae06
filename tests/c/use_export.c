/* Uses an exported model. It prints the texts in hex, then reads lines of a label to learn (or -1)
 * and a sample or raw row, and prints each answer's label in hex and its confidence. */
#include <stdio.h>

#include "pyart_model.h"

static void print(const char *text) {
    for (putchar('x'); text && *text; text++) printf("%02x", (unsigned char)*text);
    putchar(' ');
}

int main(void) {
    if (pyart_model_begin(NULL)) return 1;
    for (int i = 0; i < PYART_MODEL_CLASSES; i++) print(pyart_model_labels[i]);
    for (int i = 0; i < PYART_MODEL_CHANNELS; i++) print(pyart_model_channels[i]);
    for (const pyart_code *code = pyart_model_codes; code->text; code++) print(code->text);
    printf("%g\n", PYART_MODEL_RATE);

    double values[PYART_MODEL_CHANNELS];
    float row[PYART_MODEL_CHANNELS];
    for (int label; scanf("%d", &label) == 1;) {
        for (int i = 0; i < PYART_MODEL_CHANNELS && scanf("%lf", &values[i]) == 1; i++)
            row[i] = (float)values[i];
        const double *sample = pyart_model.front_end ? NULL : values;
        if (!sample && art_device_push(&pyart_model, row) != 1) continue;
        art_vote answer;
        if (art_device_predict(&pyart_model, sample, ART_FLOAT64, &answer)) return 2;
        print(art_device_label(&pyart_model, answer.label));
        printf("%u\n", answer.probability);
        if (label >= 0 && art_device_learn(&pyart_model, sample, ART_FLOAT64, (uint16_t)label))
            return 3;
    }
    return 0;
}
