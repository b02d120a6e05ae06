/* Predicts the first N samples with one kernel, under qemu-user's trace: trace KERNEL N. */
#include <stdlib.h>

#include "pyart_model.h"
#include "samples.h"

int main(int argc, char **argv) {
    art_vote answer;
    if (argc != 3 || pyart_model_begin(NULL)) return 2;
    if (art_set_kernel(pyart_model.scratch, (art_kernel)atoi(argv[1]))) return 2;
    for (int i = atoi(argv[2]); i--;) {
        art_predict(pyart_model.model, pyart_model.scratch, samples[i], ART_INT32, FEATURES,
                    &answer);
    }
    return 0;
}
