#include "cues.h"

#include "../../learners/cbe/cbe.h"

double art_cue_validity(const art_model *model, uint16_t cue) {
    double scored = (double)model->samples - model->count;
    return scored > 0 ? (double)ART_CBE_ARRAY(model, uint64_t, validity)[cue] / ART_ONE / scored
                      : 0;
}

void art_cue_range(const art_model *model, uint16_t cue, uint16_t label, uint8_t tier,
                   double *ends) {
    art_extent range = art_class_range(model, cue, label, tier);
    ends[0] = art_as_double(range.low);
    ends[1] = art_as_double(range.high);
}

size_t art_cue_cuts(const art_model *model, uint16_t cue, double *cuts) {
    const art_number *own = art_cuts(model, cue);
    size_t count = 0;
    for (; count < model->label_limit && own[count] != ART_INFINITY; count++) {
        cuts[count] = art_as_double(own[count]);
    }
    return count;
}

size_t art_cue_bin(const art_model *model, art_scratch *scratch, uint16_t cue, double value,
                   uint16_t *labels) {
    art_set *bin = art_spare_set(model, scratch);
    size_t count = 0;
    if (!art_look_up(model, cue, art_input(&value, ART_FLOAT64, 0), 0, art_known(model), bin))
        return 0;
    for (uint16_t label = 0; label < model->label_limit; label++) {
        if (art_has(bin, label)) labels[count++] = label;
    }
    return count;
}
