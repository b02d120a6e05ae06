/* CBE's decision: read cues, most valid first, until one class is left. */
#include "../../core/fixed.h"
#include "../../core/grid.h"
#include "cbe.h"

/* The workspace: this, the values read, two sets of classes, and a step for each class. */
typedef struct {
    uint16_t read;
    bool tie;
} progress;

uint32_t art_cbe_workspace_bytes(const art_config *config) {
    return 8 + 8 * (uint32_t)config->n_inputs + 8 * (uint32_t)art_set_words(config->max_classes) +
           2 * (uint32_t)config->max_classes;
}

static progress *progress_of(const art_scratch *scratch) {
    return art_at(scratch, ART_SCRATCH_HEADER_BYTES);
}

static art_number *values_read(const art_scratch *scratch) {
    return art_at(progress_of(scratch), 8);
}

static art_set *classes_left(const art_model *model, const art_scratch *scratch) {
    return (art_set *)(values_read(scratch) + model->config.n_inputs);
}

art_set *art_spare_set(const art_model *model, const art_scratch *scratch) {
    return classes_left(model, scratch) + art_set_words(model->config.max_classes);
}

uint16_t art_cues_read(const art_scratch *scratch) { return progress_of(scratch)->read; }

uint16_t art_cue_at(const art_model *model, uint16_t step) {
    return ART_CBE_ARRAY(model, uint16_t, order)[step % model->config.n_inputs];
}

bool art_was_tie(const art_scratch *scratch) { return progress_of(scratch)->tie; }

uint16_t art_set_size(const art_model *model, const art_set *set) {
    uint16_t size = 0;
    for (size_t word = 0; word < art_set_words(model->label_limit); word++) {
        art_set bits = set[word] - (set[word] >> 1 & 0x55555555); /* sums of 2, 4, then 8 bits */
        bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
        size =
            (uint16_t)(size + (((bits + (bits >> 4)) & 0x0F0F0F0F) * UINT32_C(0x01010101) >> 24));
    }
    return size;
}

/* Where values come from: a callback, a sample, or with neither, those already read. */
typedef struct {
    art_fetch fetch;
    void *context;
    const void *sample;
    art_type type;
} source;

static inline art_number read_cue(source from, uint16_t cue) {
    if (from.sample) return art_input(from.sample, from.type, cue);
    union {
        double aligned;
        uint8_t bytes[8];
    } value = {0};
    from.fetch(from.context, cue, value.bytes);
    return art_input(value.bytes, from.type, 0);
}

/* Narrows `left` to the bin unless that would empty it. True if one class is then left. */
static inline bool narrow(art_set *left, const art_set *bin, size_t words, uint16_t *steps,
                          uint16_t step) {
    art_set any = 0, several = 0;
    for (size_t word = 0; word < words; word++) {
        art_set both = left[word] & bin[word];
        several |= (both & (both - 1)) | (any ? both : 0);
        any |= both;
    }
    for (size_t word = 0; word < words; word++) {
        art_set gone = any ? left[word] & ~bin[word] : 0;
        left[word] ^= gone;
        for (size_t label = 32 * word; steps && gone; label++, gone >>= 1) {
            if (gone & 1) steps[label] = step;
        }
    }
    return any && !several;
}

static inline art_status eliminate(const art_model *model, art_scratch *scratch, source from,
                                   uint16_t *steps) {
    const uint16_t *order = ART_CBE_ARRAY(model, uint16_t, order);
    const uint16_t n_inputs = model->config.n_inputs;
    const size_t words = art_set_words(model->label_limit);
    art_set *left = classes_left(model, scratch), *bin = art_spare_set(model, scratch);
    art_number *values = values_read(scratch);
    uint16_t read = 0, missing = 0;
    bool settled = false;
    for (size_t word = 0; word < words; word++) left[word] = art_known(model)[word];
    for (; read < n_inputs && !settled; read++) {
        if (!steps) values[read] = read_cue(from, order[read]);
        if (art_infinite(values[read])) return ART_ERR_VALUE;
        if (!art_look_up(model, order[read], values[read], 0, left, bin)) {
            missing++;
        } else {
            /* A lone class has nothing to eliminate; all cues then serve to judge familiarity. */
            settled = narrow(left, bin, words, steps, read) && model->count > 1;
        }
    }
    for (uint8_t tier = 1; !settled && tier < art_tiers(&model->config); tier++) {
        for (uint16_t i = 0; i < n_inputs && !settled; i++) {
            if (art_table_of(model, order[i]) != ART_NONE) continue;
            settled = art_look_up(model, order[i], values[i], tier, left, bin) &&
                      narrow(left, bin, words, steps, (uint16_t)(tier * n_inputs + i));
        }
    }
    *progress_of(scratch) = (progress){read, !settled && model->count > 1};
    scratch->present = (uint16_t)(n_inputs - missing);
    return ART_OK;
}

uint16_t art_commonest(const art_model *model, const art_set *set) {
    const art_class *classes = ART_CBE_ARRAY(model, art_class, classes);
    uint16_t pick = ART_NONE;
    for (uint16_t label = 0; label < model->label_limit; label++) {
        if (!art_has(set, label)) continue;
        if (pick == ART_NONE || classes[label].examples > classes[pick].examples) pick = label;
    }
    return pick;
}

/* One of the classes left, drawn by a hash of the seed and the values. */
static uint16_t drawn(const art_model *model, const art_scratch *scratch) {
    const art_set *left = classes_left(model, scratch);
    uint32_t draw = model->config.seed;
    for (uint16_t i = 0; i < model->config.n_inputs; i++) {
        uint64_t bits = (uint64_t)values_read(scratch)[i];
        draw = art_hash(art_hash(draw ^ (uint32_t)bits) ^ (uint32_t)(bits >> 32));
    }
    draw %= art_set_size(model, left);
    uint16_t label = 0;
    while (!art_has(left, label) || draw--) label++;
    return label;
}

static inline art_status decide(const art_model *model, art_scratch *scratch, source from,
                                art_vote *answer) {
    scratch->decided = false;
    *answer = (art_vote){ART_NONE, ART_NONE, 0};
    *progress_of(scratch) = (progress){0, false};
    if (!model->count) return ART_OK;
    art_status status = eliminate(model, scratch, from, NULL);
    if (status != ART_OK || !scratch->present) return status;
    answer->label = art_was_tie(scratch) && model->config.seed
                        ? drawn(model, scratch)
                        : art_commonest(model, classes_left(model, scratch));
    scratch->answer = *answer;
    scratch->revision = art_revision(model);
    scratch->decided = true;
    return ART_OK;
}

art_status art_predict_lazily(const art_model *model, art_scratch *scratch, art_fetch fetch,
                              void *context, art_type type, art_vote *answer) {
    if (!model || !scratch || !fetch || !answer || !art_is(&model->config, ART_CBE)) {
        return ART_ERR_ARG;
    }
    return decide(model, scratch, (source){fetch, context, NULL, type}, answer);
}

art_status art_cbe_predict(const art_model *model, art_scratch *scratch, const void *sample,
                           art_type type, art_vote *answer) {
    scratch->decided = false;
    for (uint16_t cue = 0; cue < model->config.n_inputs; cue++) {
        if (art_infinite(art_input(sample, type, cue))) return ART_ERR_VALUE;
    }
    return decide(model, scratch, (source){NULL, NULL, sample, type}, answer);
}

const uint16_t *art_eliminations(const art_model *model, art_scratch *scratch) {
    uint16_t *steps =
        (uint16_t *)(art_spare_set(model, scratch) + art_set_words(model->config.max_classes));
    for (uint16_t label = 0; label < model->label_limit; label++) steps[label] = ART_NONE;
    if (scratch->decided) eliminate(model, scratch, (source){NULL, NULL, NULL, ART_INT32}, steps);
    return steps;
}

/* How far the worst value read lay outside everything learned on its cue. */
static uint32_t excess_of_values(const art_model *model, const art_scratch *scratch) {
    uint32_t worst = 0;
    for (uint16_t step = 0; step < art_cues_read(scratch); step++) {
        uint16_t cue = art_cue_at(model, step);
        art_number value = values_read(scratch)[step];
        if (value == ART_MISSING || art_table_of(model, cue) != ART_NONE) continue;
        art_extent all = {ART_INFINITY, -ART_INFINITY};
        for (uint16_t label = 0; label < model->label_limit; label++) {
            art_extent own = art_extents(model, cue)[label];
            all = (art_extent){ART_MIN(all.low, own.low), ART_MAX(all.high, own.high)};
        }
        if (all.low > all.high || (value >= all.low && value <= all.high)) continue;
        art_axis axis = {.flags = ART_AXIS_GIVEN};
        art_axis_span(&axis, all.low, all.high);
        uint32_t excess = art_excess(&axis, value, art_position(&axis, value));
        worst = ART_MAX(worst, excess);
    }
    return worst;
}

/* Rivals are listed by how long they lasted, and then by how common they are. */
uint8_t art_cbe_rank(const art_model *model, art_scratch *scratch, art_vote *ranking, uint8_t n) {
    const art_class *classes = ART_CBE_ARRAY(model, art_class, classes);
    const art_class *winner = &classes[scratch->answer.label];
    const bool tie = art_was_tie(scratch);
    scratch->excess = excess_of_values(model, scratch);
    ranking[0] = scratch->answer;
    ranking[0].probability = art_track_record(winner->hits[tie], winner->tries[tie]);
    if (n == 1) return 1;
    const uint16_t *steps = art_eliminations(model, scratch);
    uint8_t count = 1;
    for (uint16_t label = 0; label < model->label_limit; label++) {
        if (!art_has(art_known(model), label) || label == ranking[0].label) continue;
        uint8_t at = count;
        for (; at > 1; at--) {
            uint16_t other = ranking[at - 1].label;
            if (steps[other] != steps[label] ? steps[other] > steps[label]
                                             : classes[other].examples >= classes[label].examples) {
                break;
            }
            if (at < n) ranking[at] = ranking[at - 1];
        }
        if (at < n) {
            ranking[at] = (art_vote){label, ART_NONE, steps[label] == ART_NONE ? ART_CERTAIN : 0};
        }
        if (count < n) count++;
    }
    return count;
}
