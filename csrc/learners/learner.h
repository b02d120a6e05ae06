/* What each box learner provides. The sample is already in the scratch as cells.
 *
 *   valid, needs  check the config, and say how much memory the learner adds
 *   init          prepare a zeroed state
 *   search        scan the categories into the workspace
 *   decide        after search: set the scratch's answer
 *   rank          after decide: list up to n classes; the first has the confidence and the others
 *                 their support as a share of the first's. Returns how many.
 *   learn         after search: learn the sample
 *   remapped      the grid has moved the boxes
 *   move          copy the learner's own data on one category over another's
 *   transfer      read or write the state */
#ifndef ART_LEARNER_H
#define ART_LEARNER_H

#include "../core/grid.h"

#define ART_DECLARE_LEARNER(name)                                                                  \
    bool art_##name##_valid(const art_config *config);                                             \
    art_needs art_##name##_needs(const art_config *config, uint16_t n_features);                   \
    void art_##name##_init(art_model *model);                                                      \
    void art_##name##_search(const art_model *model, art_scratch *scratch);                        \
    void art_##name##_decide(const art_model *model, art_scratch *scratch);                        \
    uint8_t art_##name##_rank(const art_model *model, art_scratch *scratch, art_vote *ranking,     \
                              uint8_t n);                                                          \
    void art_##name##_learn(art_model *model, art_scratch *scratch, uint16_t label);               \
    void art_##name##_remapped(art_model *model);                                                  \
    void art_##name##_move(art_model *model, uint16_t to, uint16_t from);                          \
    void art_##name##_transfer(art_file *file, art_model *model);

ART_DECLARE_LEARNER(stream)
ART_DECLARE_LEARNER(fuzzy)
ART_DECLARE_LEARNER(probart)

/* Whether the class has a box, or can be given one without taking another class's last. */
bool art_stream_has_room(const art_model *model, uint16_t label);

/* Moves what the default learner keeps in positions from one axis of a feature to another. */
void art_stream_remap(art_model *model, uint16_t feature, const art_axis *from, const art_axis *to);

/* Called once a class's boxes, or any others, have been removed. */
void art_stream_forget(art_model *model, uint16_t label);

#define art_probart_init art_fuzzy_init
#define art_probart_search art_fuzzy_search
#define art_probart_decide art_fuzzy_decide
#define art_probart_remapped art_fuzzy_remapped

/* The category that a full model gives up for a sample of this label: the one of least worth among
 * the next few, sparing small classes. */
uint16_t art_least_used(art_model *model, uint16_t label);

/* Chosen by conditions and not from a table, so that the linker can drop what is never called. */
#define ART_LEARNER(config, operation)                                                             \
    (art_is(config, ART_STREAM)    ? art_stream_##operation                                        \
     : art_is(config, ART_PROBART) ? art_probart_##operation                                       \
                                   : art_fuzzy_##operation)

#endif
