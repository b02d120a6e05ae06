/* The default learner (docs/default-learner.md): its state, and what its parts share. */
#ifndef ART_STREAM_H
#define ART_STREAM_H

#include "../../core/logarithm.h"
#include "../../kernels/kernel.h"

/* Rates and shares are fractions of this. */
#define ART_UNIT_BITS 15
#define ART_UNIT (INT32_C(1) << ART_UNIT_BITS)

#define ART_FINE 16      /* slow-moving logarithms are kept in 1 / ART_FINE of the usual step */
#define ART_FINE_BITS 12 /* of fraction that they then have */

/* The state: this header, each feature's statistics, the weights, each category's doubt. */
typedef struct {
    int16_t gain;      /* log of a kernel's distance over the same distance in deviations */
    int16_t reach;     /* log distance, in deviations, within which most samples find a box */
    int16_t sharpness; /* the power of distance by which a vote falls; fine */
    int16_t wariness;  /* the log vote that a unit of doubt costs; fine */
    int16_t bias;      /* added to the log odds of the vote for those of being right; fine */
    int16_t drift;     /* taken off each relevance to keep their mean near zero; fine */
    uint16_t age;      /* samples learned; this and the next two stop at their limits */
    uint16_t measured; /* samples that went into `reach` */
    uint16_t contests; /* samples that went into the relevances */
    uint16_t last_label, run; /* and how many samples in a row have had it */
    uint16_t said, taught; /* the latest mistake between two classes that may have been swapped */
    int16_t evidence;
} art_stream;

#define ART_STREAM_BYTES 32
ART_FITS(art_stream, ART_STREAM_BYTES);

/* In positions of the grid, at either cell width. */
typedef struct {
    uint32_t variance;
    uint16_t mean;
    int16_t relevance; /* log of the weight times the deviation; fine */
} art_feature;

/* The voters, nearest first, and their votes. It comes first in the workspace. */
typedef struct {
    art_shortlist voters;
    uint32_t votes[ART_MAX_NEAREST];
    int16_t remoteness[ART_MAX_NEAREST]; /* log of the distance, kept from falling to nothing */
    int32_t top_score;                   /* the log vote that `votes` are relative to */
    uint32_t total, winning;             /* all the votes, and those for the answer */
} art_ballot;

#define ART_BALLOT_BYTES 112
ART_FITS(art_ballot, ART_BALLOT_BYTES);

static ART_HELPER art_stream *art_stream_of(const art_model *model) { return art_state(model); }

static ART_HELPER art_feature *art_features(const art_model *model) {
    return art_at(art_state(model), ART_STREAM_BYTES);
}

/* As art_weighted_distance takes them. */
static inline art_box art_stream_weights(const art_model *model) {
    return art_packed_box(model, art_features(model) + model->n_features);
}

/* How wrong each category has been lately, in units of 2^-ART_DOUBT_BITS. */
#define ART_DOUBT_BITS 5
ART_SHARED uint8_t *art_doubts(const art_model *model) {
    uint32_t rows = art_rows(&model->config, model->n_features);
    return art_at(art_stream_weights(model).first, 4 * rows);
}

/* After this many samples of one class in a row, classes are being taught one at a time. */
#define ART_LONG_RUN 8
static inline bool art_in_long_run(const art_model *model) {
    return art_stream_of(model)->run > ART_LONG_RUN;
}

/* A category's hits count up to here, so that an old one can still be moved and outvoted. */
#define ART_MATURE 64
ART_SHARED uint16_t art_maturity(const art_model *model, uint16_t category) {
    return ART_MAX(ART_MIN(art_hits(model)[category], ART_MATURE), 1);
}

ART_SHARED void art_nudge(int16_t *value, int step, int low, int high) {
    *value = (int16_t)art_clamp((int32_t)*value + step, low, high);
}

static inline bool art_is_missing(art_sides sample, uint16_t full) {
    return sample.below + sample.above > full;
}

/* Steps too small for a cell are rounded up now and then, so that they are right on average. These
 * give the thresholds, from 0 to ART_UNIT - 1, in the same order on every run. */
static inline unsigned art_next_dither(unsigned dither) {
    return (dither + 20251) & (ART_UNIT - 1);
}
static ART_HELPER unsigned art_first_dither(const art_model *model) {
    return (unsigned)((uint32_t)model->samples * UINT32_C(0x6A09E667) >> (32 - ART_UNIT_BITS));
}

/* Here and in the logarithms, an int holds what fits 16 bits: that saves an AVR a kilobyte. */
static ART_HELPER int art_step(int way, int32_t rate, unsigned dither) {
    return (int)((way * rate + (int32_t)dither) >> ART_UNIT_BITS);
}

/* ---- stream_vote.c ---- */

/* Fills the list with the categories nearest to a packed box, leaving out the listed classes. */
void art_find_nearest(const art_model *model, const art_scratch *scratch, const void *sample,
                      art_shortlist *list, const uint16_t *listed, uint8_t n_listed);

/* The votes for one class. */
uint32_t art_votes_for(const art_model *model, const art_ballot *ballot, uint16_t label);

/* ---- stream_confidence.c ---- */

/* How far the answer leads the other classes, as log odds. */
int art_lead(const art_ballot *ballot);

uint16_t art_confidence(const art_model *model, const art_ballot *ballot);
void art_calibrate(art_model *model, const art_ballot *ballot, bool right);

/* Takes in how far a sample lay from the nearest box. */
void art_measure_reach(art_model *model, const art_ballot *ballot);

/* ---- stream_metric.c ---- */

/* Takes the sample into the means and variances, and now and then sets the weights anew. */
void art_track_features(art_model *model, art_box sample);

/* Favours the features on which the sample is nearer to voter `own` than to voter `rival`. */
void art_learn_relevance(art_model *model, const uint8_t *sample, const art_ballot *ballot,
                         size_t own, size_t rival, int urgency);

/* The grid has moved a feature's old range to `length` positions from `start`. */
void art_rescale_feature(art_model *model, uint16_t feature, int start, int length);

/* ---- stream_swap.c ---- */

/* Exchanges two labels, and returns true, once each keeps being taught for the other. */
bool art_watch_for_swap(art_model *model, const art_ballot *ballot, uint16_t said, uint16_t taught);

#endif
