/* The default learner's confidence: the calibrated vote, times how familiar the sample is. */
#include "../../core/fixed.h"
#include "stream.h"

#define MAX_ODDS (15 * ART_BIT)
#define MAX_LEAD (12 * ART_BIT)
#define BIAS_RATE 256        /* of the calibration, in 1 / ART_UNIT */
#define EARLY_BIAS_RATE 2000 /* more at first, */
#define EARLY 16             /* and half that after this many samples */
#define MAX_BIAS (4 * ART_BIT * ART_FINE)
#define STRANGE 700         /* this far past the reach, a sample is half familiar */
#define STRANGENESS_POWER 3 /* the odds of being familiar fall as this power of distance */
#define REACH_MEMORY 128    /* samples */
#define REACH_LEAN 8        /* times that a far sample outweighs a near one */

static uint16_t probability_of(int32_t log_odds) {
    return art_share(art_exp2(MAX_ODDS + art_clamp(log_odds, -MAX_ODDS, MAX_ODDS)),
                     art_exp2(MAX_ODDS));
}

int art_lead(const art_ballot *ballot) {
    /* The first category left off the ballot may be a rival, with about the last one's vote. */
    uint32_t unheard =
        ballot->voters.count == ART_MAX_NEAREST ? ballot->votes[ART_MAX_NEAREST - 1] : 0;
    int lead = art_log2(ballot->winning) - art_log2(ballot->total - ballot->winning + unheard);
    return ART_MIN(lead, MAX_LEAD);
}

static uint16_t chance_of(const art_stream *stream, const art_ballot *ballot) {
    return probability_of(art_lead(ballot) + stream->bias / ART_FINE);
}

static int past_reach(const art_stream *stream, const art_ballot *ballot) {
    return art_log2(ballot->voters.distance[0]) - stream->gain - stream->reach;
}

uint16_t art_confidence(const art_model *model, const art_ballot *ballot) {
    const art_stream *stream = art_stream_of(model);
    uint16_t familiarity =
        probability_of((int32_t)(STRANGE - past_reach(stream, ballot)) * STRANGENESS_POWER);
    if (model->label_limit == 1) return familiarity;
    return art_times(familiarity, chance_of(stream, ballot));
}

/* One step of logistic regression. */
void art_calibrate(art_model *model, const art_ballot *ballot, bool right) {
    art_stream *stream = art_stream_of(model);
    int32_t error = (right ? ART_UNIT : 0) - chance_of(stream, ballot) / 2;
    int rate =
        BIAS_RATE + (int)art_divide(EARLY_BIAS_RATE * EARLY, 0, (uint32_t)stream->age + EARLY);
    art_nudge(&stream->bias, art_step(rate, error, art_first_dither(model)), -MAX_BIAS, MAX_BIAS);
}

void art_measure_reach(art_model *model, const art_ballot *ballot) {
    /* A sample inside a box says nothing of how far outside one may lie. */
    if (!ballot->voters.distance[0]) return;
    art_stream *stream = art_stream_of(model);
    int surplus = past_reach(stream, ballot);
    if (stream->measured < REACH_MEMORY * REACH_LEAN) stream->measured++;
    unsigned memory = surplus > 0 ? ART_MIN(stream->measured, REACH_MEMORY) : stream->measured;
    int32_t rate = (int32_t)art_divide(ART_UNIT, 0, memory + 1);
    stream->reach = (int16_t)(stream->reach + art_step(surplus, rate, art_first_dither(model)));
}
