#include "../monitor.h"

#include "../core/nominal.h"
#include "stream/stream.h"

#define PATIENCE 10u /* times the longest repeat that was taught */
#define FEWEST_ROWS 20u
#define LIMIT_16THS 9 /* 16 / 9 deviations of noise are 4.7 of its moving mean's */

static bool is_code(const art_model *model, uint16_t input) {
    return art_is(&model->config, ART_STREAM) ? art_has_words(&art_axes(model)[input])
                                              : art_table_of(model, input) != ART_NONE;
}

static bool is_stuck(const art_model *model, uint16_t input, art_trace *channel, art_number value) {
    const bool repeats = channel->run && value == channel->last;
    if (!repeats && channel->fault != ART_FAULT_STUCK)
        channel->longest = (uint8_t)ART_MAX(channel->longest, ART_MIN(channel->run, UINT8_MAX));
    channel->run = repeats ? (uint16_t)(channel->run + (channel->run < UINT16_MAX)) : 1;
    channel->last = value;
    unsigned longest =
        art_is(&model->config, ART_STREAM) ? art_traits(model, ART_RUNS)[input] >> 8 : 0;
    /* Where teaching was not counted the stream stands in for it, unless there is another class,
     * which may hold still and be yet to come. */
    if (!longest && model->label_limit == 1) longest = channel->longest;
    if (!longest || longest == UINT8_MAX || PATIENCE * longest > model->samples) return false;
    return channel->run > ART_MAX(PATIENCE * longest, FEWEST_ROWS);
}

/* An EWMA control chart. A mean over a few rows tells less the more they follow each other, so the
 * limit grows with the slowness. A level that was taught is within it in any case. */
static bool has_shifted(const art_model *model, uint16_t input, art_trace *channel,
                        art_number value) {
    const art_axis *axis = &art_axes(model)[input];
    if (!axis->scale || art_is_clock(model, input) ||
        art_record_of(model, art_labels(model)[0])->measured < ART_MATURE)
        return false;
    const uint32_t deviation = art_traits(model, ART_DEVIATION)[input];
    const uint32_t by_chance = deviation * ART_MAX(art_slowness(model, input), 16) / LIMIT_16THS;
    const int32_t limit =
        (int32_t)ART_MAX(by_chance, art_traits(model, ART_PEAK)[input] + deviation / 4);
    const uint16_t mean = art_profile(model, art_labels(model)[0], ART_MEANS)[input];
    /* No one row can raise the alarm, or keep it up for long. */
    const int32_t off = art_clamp(art_position(axis, value) - mean, -2 * limit, 2 * limit);
    channel->level += (off - channel->level) / ART_LEVEL_ROWS;
    return channel->level > limit || channel->level < -limit;
}

art_fault art_monitor(const art_model *model, art_trace *channels, const void *row, art_type type) {
    const bool stream = art_is(&model->config, ART_STREAM);
    const bool charted = stream && art_has_profiles(model) && art_stream_of(model)->classes == 1;
    uint8_t gravest = ART_NO_FAULT;
    for (uint16_t input = 0; input < model->config.n_inputs; input++, channels++) {
        const art_number value = art_input(row, type, input);
        uint8_t fault = ART_NO_FAULT;
        if (value != ART_MISSING && !art_infinite(value) && !is_code(model, input)) {
            if (charted && has_shifted(model, input, channels, value)) fault = ART_FAULT_SHIFTED;
            if (is_stuck(model, input, channels, value)) fault = ART_FAULT_STUCK;
        }
        channels->fault = fault;
        gravest = ART_MAX(gravest, fault);
    }
    return (art_fault)gravest;
}
