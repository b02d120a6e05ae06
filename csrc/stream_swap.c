/* Noticing that two classes have traded labels, which would take long to unlearn box by box. */
#include "stream.h"

#define MAX_EVIDENCE 1024 /* from one sample, as log odds */
#define PROOF 3072        /* needed in each direction */

static void exchange(art_model *model, uint16_t a, uint16_t b) {
    uint16_t *labels = art_labels(model);
    for (uint16_t j = 0; j < model->count; j++) {
        if (labels[j] != a && labels[j] != b) continue;
        labels[j] ^= a ^ b;
        art_doubts(model)[j] = 0;
    }
}

bool art_watch_for_swap(art_model *model, const art_ballot *ballot, uint16_t said,
                        uint16_t taught) {
    art_suspect *suspects = art_stream_of(model)->suspects;
    art_suspect *same = NULL, *reverse = NULL, *weakest = suspects;
    for (art_suspect *suspect = suspects; suspect < suspects + ART_SUSPECTS; suspect++) {
        if (said == taught) {
            if (suspect->said == said || suspect->taught == said) suspect->evidence /= 2;
            continue;
        }
        if (suspect->said == said && suspect->taught == taught) same = suspect;
        if (suspect->said == taught && suspect->taught == said) reverse = suspect;
        if (suspect->evidence < weakest->evidence) weakest = suspect;
    }
    if (said == taught) return false;
    if (!same) *(same = weakest) = (art_suspect){said, taught, 0};
    int32_t evidence = same->evidence + art_clamp(art_lead(ballot), 0, MAX_EVIDENCE);
    same->evidence = (uint16_t)ART_MIN(evidence, 2 * PROOF);
    if (evidence < PROOF || !reverse || reverse == same || reverse->evidence < PROOF) return false;
    if (taught >= model->label_limit) return false;
    same->evidence = reverse->evidence = 0;
    exchange(model, said, taught);
    return true;
}
