/* Runs one job on every sample on an emulated Cortex-M, and prints the SysTick ticks that it took,
 * the right answers and the samples. samples.h is written by tests/support/instructions.py. */
#include "samples.h"
#include "ticks.h"

#ifdef EMLEARN
#include <eml_neighbors.h>

static int16_t points[SLOTS * FEATURES], classes[SLOTS];
static EmlNeighborsDistanceItem distances[SLOTS];
static EmlNeighborsModel knn = {FEATURES, 0, SLOTS, points, classes, NEIGHBOURS};

static void begin(void) {
    for (int i = 0; i < SLOTS; i++)
        eml_neighbors_add_item(&knn, lessons[i], FEATURES, lessons[i][FEATURES]);
}

int job(const int16_t *sample) {
    int16_t label = -1;
    eml_neighbors_predict(&knn, sample, FEATURES, distances, SLOTS, &label);
    return label;
}
#elif defined(NETWORK)
#include "network.h"

static void begin(void) { *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; /* turns the FPU on */ }

__attribute__((noinline)) int job(const int16_t *sample) {
    float values[FEATURES];
    for (int i = 0; i < FEATURES; i++) values[i] = sample[i];
    return network_predict(values, FEATURES);
}
#else
#include "pyart_model.h"

static void begin(void) { pyart_model_begin(NULL); }

int job(const int32_t *sample) {
    art_vote answer;
    art_predict(pyart_model.model, pyart_model.scratch, sample, ART_INT32, FEATURES, &answer);
#if CONFIDENCE
    art_rank(pyart_model.model, pyart_model.scratch, &answer, 1);
#endif
#if LEARNING
    art_learn_predicted(pyart_model.model, pyart_model.scratch, sample, ART_INT32,
                        (uint16_t)sample[FEATURES]);
#endif
    return answer.label;
}
#endif

int main(void) {
    uint32_t ticks = 0, right = 0;
    port_start();
    begin();
    start_ticks();
    for (unsigned i = 0; i < sizeof samples / sizeof *samples; i++) {
        uint32_t before = ticks_now();
        int label = job(samples[i]);
        ticks += ticks_since(before);
        right += label == samples[i][FEATURES];
    }
    print(ticks);
    port_send(' ');
    print(right);
    port_send(' ');
    print(sizeof samples / sizeof *samples);
    port_send('\n');
    return 0;
}
