/* The default learner (docs/default-learner.md): its state, and what its parts share.
 *
 * Logarithms are to base 2, in steps of 1 / ART_BIT. Learned factors are in 1 / ART_FINE. */
#ifndef ART_STREAM_H
#define ART_STREAM_H

#include "../../core/grid.h"
#include "../../core/lanes.h"
#include "../../kernels/kernel.h"

#define ART_FINE_BITS 12
#define ART_FINE (1 << ART_FINE_BITS)

/* The state: this header, the classes' records, the features' traits, their weights, each
 * category's doubt, and the profiles. */
typedef struct {
    int16_t sharpness;        /* log of the power of distance by which a vote falls */
    int16_t say;              /* what the log of a class's votes counts for */
    int16_t wariness;         /* the log vote that a unit of doubt costs */
    uint16_t reviews;         /* answers that these have learned from; it stops at its limit */
    uint16_t last_label, run; /* and how many samples in a row have had it, up to ART_RUN */
    uint16_t classes;         /* that have a box */
    uint16_t record_mask;     /* one less than the number of records; not saved */
} art_stream;

/* Classes beyond the number of records share them. One more record stands for all the classes
 * that an answer does not tell apart, and is found under ART_NONE. */
typedef struct {
    int16_t reach;     /* log strangeness within which most of the class's samples lie */
    int16_t tail;      /* how far past it the others lie on average, in 1 / ART_FINE */
    uint16_t measured; /* samples that went into those two */
    uint16_t credit;   /* blame that the class can still take; teaching it gives more */
    int16_t bias;      /* added to its log odds */
} art_record;

/* What is kept of each feature, as an array of words for each trait. */
enum {
    ART_DEVIATION, /* among all the boxes, in positions */
    ART_RELEVANCE, /* signed: log of the weight times the deviation */
    ART_SAY,       /* signed: what its evidence in the profiles counts for */
    ART_PEAK,      /* the farthest that a lone class's level has been from its mean, in positions */
    ART_LAST,      /* the cell of the last sample */
    ART_RUNS,      /* samples in a row in one cell: just now, and a byte up, at the most, or 0 */
    ART_TRAITS
};

/* A profile is how one class's samples lie along each feature. It has these arrays of words. Counts
 * are in 1 / ART_COUNT of a sample. */
#define ART_COUNT 16
enum {
    ART_TOTALS,
    /* In positions. The spread is the mean gap from a sample to its class's nearest box, so a class
     * of several states has that of one state. */
    ART_MEANS,
    ART_SPREADS,
    ART_BINS /* art_bin_count for each feature. A number counts for the two knots nearest to it. */
};

/* The voters, nearest first, and the classes that are weighed. It comes first in the workspace. */
#define ART_CANDIDATES (ART_MAX_NEAREST + 1)
typedef struct {
    art_shortlist voters;
    int16_t remoteness[ART_MAX_NEAREST]; /* log of the distance with the blur */
    uint16_t votes[ART_MAX_NEAREST];     /* shares of the whole vote */
    uint16_t labels[ART_CANDIDATES];     /* ART_NONE, if it is there, comes last */
    uint16_t support[ART_CANDIDATES];    /* a class's votes, and what it may have off the list */
    uint16_t chances[ART_CANDIDATES];    /* out of ART_CERTAIN */
    uint16_t count;
} art_ballot;

#define ART_BALLOT_BYTES 140
ART_FITS(art_ballot, ART_BALLOT_BYTES);

/* After the ballot there is room for a box. Between uses it holds this. */
typedef struct {
    uint16_t category;
    int16_t strangeness;
} art_gauge;

static inline art_gauge *art_gauge_of(const art_model *model, const art_scratch *scratch) {
    return art_at(art_workspace(model, scratch), ART_BALLOT_BYTES);
}

static ART_HELPER art_stream *art_stream_of(const art_model *model) { return art_state(model); }

static inline art_record *art_records(const art_model *model) {
    return (art_record *)(art_stream_of(model) + 1);
}

static inline uint16_t art_record_mask(const art_model *model) {
    return ART_SMALL_ONLY ? 0 : art_stream_of(model)->record_mask;
}

ART_SHARED art_record *art_record_of(const art_model *model, uint16_t label) {
    return art_records(model) + (label == ART_NONE ? 0 : (label & art_record_mask(model)) + 1u);
}

ART_SHARED uint16_t *art_traits(const art_model *model, uint8_t trait) {
    uint16_t *first = (uint16_t *)(art_records(model) + art_record_mask(model) + 2u);
    return first + (size_t)trait * model->n_features;
}

static inline int16_t *art_relevances(const art_model *model) {
    return (int16_t *)art_traits(model, ART_RELEVANCE);
}

static inline int16_t *art_says(const art_model *model) {
    return (int16_t *)art_traits(model, ART_SAY);
}

/* As the kernels take them. */
ART_SHARED art_box art_stream_weights(const art_model *model) {
    return art_packed_box(model, art_traits(model, ART_TRAITS));
}

/* art_has_words, from an array that a vector can load. */
static inline bool art_weighs_words(art_box weights, size_t feature) {
    return ART_WITH_NOMINAL && art_get(weights, feature).above >= art_words_mark(weights.wide);
}

/* How wrong each category has been lately, in units of 2^-ART_DOUBT_BITS. */
#define ART_DOUBT_BITS 5
ART_SHARED int8_t *art_doubts(const art_model *model) {
    uint32_t rows = art_rows(&model->config, model->n_features);
    return art_at(art_stream_weights(model).first, 4 * rows);
}

/* Words that have a count each in a profile. Later ones share them. */
static inline uint16_t art_bin_count(const art_config *config) {
    if (config->max_values <= ART_KNOTS) return ART_KNOTS;
    return (uint16_t)(2u << art_top_bit(config->max_values - 1u));
}

/* For each feature of each class. */
static inline size_t art_profile_bytes(const art_config *config) {
    return 2u * (ART_BINS + art_bin_count(config));
}

/* Under ART_NONE is that of all the classes together. */
ART_SHARED uint16_t *art_profile(const art_model *model, uint16_t label, uint8_t array) {
    const uint32_t before =
        (uint16_t)(label + 1) * (uint32_t)art_profile_bytes(&model->config) + 2u * array;
    return art_at(art_doubts(model), (model->config.max_categories + UINT32_C(1)) / 2 * 2 +
                                         before * model->n_features);
}

/* Profiles are kept while there is one for every class. */
static inline bool art_has_profiles(const art_model *model) {
    return ART_WITH_PROFILES && !ART_SMALL_ONLY && model->config.max_classes &&
           model->label_limit <= model->config.max_classes;
}

ART_SHARED void art_nudge(int16_t *value, int32_t step, int low, int high) {
    *value = (int16_t)art_clamp(*value + step, low, high);
}

/* Steps too small for a cell are rounded up now and then, so that they are right on average. These
 * give the thresholds, from 0 to ART_UNIT - 1: a sample's, and from that each feature's. */
static inline unsigned art_dither(const art_model *model) {
    return (unsigned)art_lot(model, ART_LOT_DITHER);
}
static inline unsigned art_dither_at(unsigned dither, size_t feature) {
    return (dither + 20251 * ((unsigned)feature + 1)) & (ART_UNIT - 1);
}

/* Here and in the logarithms, an int holds what fits 16 bits: that saves an AVR a kilobyte. */
static ART_HELPER int art_step(int way, int32_t rate, unsigned dither) {
    return (int)((way * rate + (int32_t)dither) >> ART_UNIT_BITS);
}

static ART_HELPER int art_part(int whole, int32_t share) {
    return art_step(whole, share, ART_UNIT / 2);
}

/* The probability that has these log odds. */
static inline uint16_t art_chance_at(int32_t odds) {
    const int most = 15 * ART_BIT;
    return art_share(art_exp2(most + art_clamp(odds, -most, most)), art_exp2(most));
}

/* The middle of a box along one feature, in cells. */
static inline uint16_t art_middle_of(art_sides sides, uint16_t full) {
    return (uint16_t)(((uint32_t)sides.below + full - sides.above) / 2);
}

ART_SHARED uint16_t art_middle(const art_model *model, uint16_t category, size_t feature) {
    return art_middle_of(art_get(art_category(model, category), feature), art_full(&model->config));
}

static inline uint16_t art_drawn_category(const art_model *model, unsigned lot) {
    return (uint16_t)(art_lot(model, lot) * model->count >> ART_UNIT_BITS);
}

/* The log of what a category's vote loses by doubt. */
static inline int art_distrust(const art_model *model, uint16_t category) {
    if (art_is_small(&model->config))
        return art_doubts(model)[category] * (ART_BIT >> ART_DOUBT_BITS);
    return (int)((int32_t)art_doubts(model)[category] * art_stream_of(model)->wariness >>
                 (ART_FINE_BITS + ART_DOUBT_BITS - 8));
}

/* ---- stream.c ---- */

/* Works out all that follows from the boxes, once they have been set from outside. */
void art_stream_rebuild(art_model *model);

/* ---- stream_profiles.c ---- */

void art_tally_sample(art_model *model, art_box sample, uint16_t label);

/* Counts the boxes in place of the samples. */
void art_tally_boxes(art_model *model, uint16_t feature);
void art_forget_profiles(art_model *model, uint16_t label);

/* How much likelier a sample is in a class than among all, going by each feature alone: the logs
 * of those ratios, each times its feature's say. A sample of the class `counted` is left out of
 * the counts. */
int32_t art_evidence(const art_model *model, art_box sample, uint16_t label, uint16_t counted);

/* Moves each feature's say by `rate` times its log ratio. */
void art_learn_evidence(art_model *model, art_box sample, uint16_t label, uint16_t counted,
                        int rate);

/* ---- stream_spreads.c ---- */

#define ART_LEVEL_ROWS 4 /* that a level, which is a moving mean, follows */

/* While there is one class, the profile of all the classes has the stream's level for its means.
 * Its spreads are these: the mean distance from one sample to the next. */
static inline uint16_t *art_mean_steps(const art_model *model) {
    return art_profile(model, ART_NONE, ART_SPREADS);
}

/* How slowly a feature wanders, in 16ths: (deviation / step)^2, which is 1 for noise, and about
 * 1 / (1 - autocorrelation). */
uint32_t art_slowness(const art_model *model, size_t feature);

/* A lone class of plain rows. The features of a window stand still or jump instead, as a machine
 * does between its states. */
static inline bool art_wanders(const art_model *model) {
    return art_has_profiles(model) && art_stream_of(model)->classes == 1 && !model->config.power;
}

/* The slowness beyond what noise shows by chance. */
static inline uint32_t art_lag(const art_model *model, size_t feature) {
    return art_over((uint16_t)art_slowness(model, feature), 20);
}

/* How many boxes in a row come from one visit of a wandering stream, and so lie closer together
 * than they will to its next. It is less than half of them. */
uint16_t art_visit_length(const art_model *model);

/* A lone class's nearest box, but for those from `first` up to `end`. */
uint16_t art_nearest_apart(art_model *model, const art_scratch *scratch, art_box sample,
                           size_t first, size_t end);

/* Takes in a sample that repeats no box. `own` is the nearest box of its class, or ART_NONE. */
void art_measure_spreads(art_model *model, art_box sample, uint16_t label, uint16_t own);

/* What a length about the position `middle` becomes on another axis. */
uint16_t art_stretched(const art_axis *from, const art_axis *to, int middle, int length);

/* Makes the means and spreads those of the boxes. */
void art_spreads_from_boxes(art_model *model);

/* Notes each feature's step from the last sample, and how long it has stood still. */
void art_follow_course(art_model *model, art_box sample);

/* ---- stream_vote.c ---- */

/* Fills the list with the categories nearest to a packed box. */
void art_find_nearest(const art_model *model, const art_scratch *scratch, art_box sample,
                      art_shortlist *list, art_filter filter);

/* On a host: makes the memo the scratch's finder, if it can serve the model. Take it out again
 * before another sample or a lesson. */
void art_start_memo(const art_model *model, art_scratch *scratch, art_memo *memo);

/* The part of a category's log vote that comes from its record. */
int art_standing(const art_model *model, uint16_t category);

/* Gives each class on the ballot its chance. `counted` is as for art_evidence. */
void art_hold_vote(const art_model *model, art_ballot *ballot, art_box sample, uint16_t counted);

/* The place of the nearest voter that has this label, or with `other` another; or their count. */
size_t art_first_voter(const art_model *model, const art_shortlist *voters, uint16_t label,
                       bool other);

/* ---- stream_confidence.c ---- */

#define ART_GAP_BITS 4 /* of fraction, in a number of spreads */

/* Log of how far a sample lies from a box, by the spread of the box's own class. */
int art_strangeness(const art_model *model, art_box sample, uint16_t category);

/* The same for the scratch's sample. A host keeps it until the next search, since a lesson mostly
 * asks again. */
static inline int art_sample_strangeness(const art_model *model, const art_scratch *scratch,
                                         uint16_t category) {
    art_gauge *gauge = art_gauge_of(model, scratch);
    if (ART_ON_HOST && gauge->category == category) return gauge->strangeness;
    const int strangeness = art_strangeness(model, art_sample(model, scratch), category);
    if (ART_ON_HOST) *gauge = (art_gauge){category, (int16_t)strangeness};
    return strangeness;
}

/* Past the reach, samples thin out e-fold with each tail. About a fifth lie past it, so one in a
 * hundred lies past three tails. */
#define ART_TAILS_TO_ALARM 3

/* The strangeness that lies so many of the class's tails past its reach. */
int32_t art_past_reach(const art_record *record, int tails);

/* Of the scratch's sample, to the box that answered it. */
uint16_t art_stream_familiarity(const art_model *model, const art_scratch *scratch,
                                uint16_t category);

/* Calibrates familiarity on one more sample of the class, which it has not yet learned. */
void art_measure_reach(art_model *model, uint16_t label, int strangeness);

/* ---- stream_metric.c ---- */

/* Measures each feature's deviation anew, or only where the grid has moved, and sets the weights.
 */
void art_renew_metric(art_model *model, bool all);
void art_set_weights(art_model *model);

/* ---- stream_review.c ---- */

/* Learns the metric and the vote from the ballot of a sample whose label is known. Returns the
 * blame that the other classes took, out of ART_UNIT. A `stored` one is in the profiles already. */
int art_review(art_model *model, const art_ballot *ballot, art_box sample, uint16_t label,
               bool stored);

/* ---- stream_boxes.c ---- */

/* Moves a box's sides toward a sample, or the whole box away from one. */
void art_pull(art_model *model, uint16_t category, art_box sample, int rate);
void art_push(art_model *model, uint16_t category, art_box sample, int rate);

/* Returns the middle of a box as a sample, and makes its neighbours the ballot's voters: those of
 * its `kin`, or else those that do not hold it, with clocks left out. */
art_box art_find_neighbours(const art_model *model, const art_scratch *scratch, uint16_t category,
                            bool kin);

/* Merges one box into a neighbour of its class, and returns the category that this frees. It
 * spoils the ballot. Some class must have two boxes. */
uint16_t art_make_room(art_model *model, const art_scratch *scratch, unsigned tries);

/* ---- stream_learn.c ---- */

/* Has the other boxes classify one, so that the metric and the vote learn from all the classes
 * whichever is being taught. It spoils the ballot. */
void art_rehearse(art_model *model, const art_scratch *scratch, uint16_t category);

#endif
