/* Noticing that two classes have traded labels, which would take long to unlearn box by box. */
#include "stream.h"

/* Evidence is the lead of a wrong answer, as log odds. */
#define MAX_EVIDENCE 1280 /* from one sample */
#define PROOF 4500
#define DISTRACTION 96 /* lost to a mistake between other classes */

static void exchange(art_model *model, uint16_t a, uint16_t b) {
    uint16_t *labels = art_labels(model);
    for (size_t j = model->count; j--;) {
        if (labels[j] != a && labels[j] != b) continue;
        labels[j] ^= a ^ b;
        art_doubts(model)[j] = 0;
    }
}

/* One pair is suspected at a time: a swap makes far more confident mistakes than chance does, so
 * its pair soon takes that place. Only a mistake that reverses the last one adds evidence. */
bool art_watch_for_swap(art_model *model, const art_ballot *ballot, uint16_t said,
                        uint16_t taught) {
    art_stream *stream = art_stream_of(model);
    if (said == taught) {
        if (said == stream->said || said == stream->taught) {
            stream->evidence = (int16_t)(stream->evidence - (stream->evidence >> 2));
        }
        return false;
    }
    int evidence = ART_MIN(art_lead(ballot), MAX_EVIDENCE);
    if (said == stream->taught && taught == stream->said) {
        evidence += stream->evidence;
    } else if (evidence <= stream->evidence) {
        if (said != stream->said) stream->evidence = (int16_t)(stream->evidence - DISTRACTION);
        return false;
    }
    stream->said = said;
    stream->taught = taught;
    const bool proven = evidence >= PROOF && taught < model->label_limit;
    stream->evidence = (int16_t)(proven ? 0 : evidence);
    if (proven) exchange(model, said, taught);
    return proven;
}
