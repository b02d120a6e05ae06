/* The default learner's update. Only the sample's own class gains, moves or merges a box, and
 * another is blamed only while it has credit. */
#include "../learner.h"
#include "stream.h"

/* A sample that is being learned, and where it stands on its ballot. */
typedef struct {
    art_model *model;
    const art_scratch *scratch;
    art_ballot *ballot;
    art_box sample;
    uint16_t label;
    uint16_t own;    /* the nearest voter of its class, or ART_NONE */
    uint16_t rival;  /* the nearest of another that has credit, or ART_NONE */
    int margin;      /* log of the distance to the nearest of another class over that to `own` */
    int blame;       /* that the other classes took, out of ART_UNIT */
    int strangeness; /* to `own`, unless it is a repeat */
    bool repeat;     /* it is next to the same as `own` */
    bool novel; /* it is not far nearer to `own` than to the next box, as one taught before is */
    bool alone; /* its class is being taught by itself */
} lesson;

static ART_HELPER bool is_seasoned(const art_model *model) {
    return model->samples > (uint32_t)ART_CRAMPED * model->count;
}

void art_rehearse(art_model *model, const art_scratch *scratch, uint16_t category) {
    art_ballot *ballot = art_workspace(model, scratch);
    art_shortlist *voters = &ballot->voters;
    const uint16_t label = art_labels(model)[category];
    if (art_class_size(model, label) < 2) return;
    /* An old model's other classes may have crowded this one out, and only voters teach the metric.
     * So its nearest kin takes the last place. */
    uint16_t kin = ART_NONE;
    uint32_t apart = 0;
    if (is_seasoned(model)) {
        art_find_neighbours(model, scratch, category, true);
        kin = voters->category[0], apart = voters->distance[0];
    }
    const art_box sample = art_find_neighbours(model, scratch, category, false);
    if (!voters->count) return;
    const size_t last = voters->count - 1u;
    if (last && apart > voters->distance[last])
        voters->category[last] = kin, voters->distance[last] = apart;
    art_hold_vote(model, ballot, sample, label);
    art_review(model, ballot, sample, label, true);
}

bool art_stream_has_room(const art_model *model, uint16_t label) {
    return art_stream_of(model)->classes < model->config.max_categories ||
           art_has_class(model, label);
}

static void read_ballot(lesson *taught) {
    const art_model *model = taught->model;
    const art_shortlist *voters = &taught->ballot->voters;
    const size_t own = art_first_voter(model, voters, taught->label, false);
    const size_t other = art_first_voter(model, voters, taught->label, true);
    if (other < voters->count && !art_is_small(&model->config) &&
        art_record_of(model, art_labels(model)[voters->category[other]])->credit) {
        taught->rival = voters->category[other];
    }
    if (own == voters->count) return;
    taught->own = voters->category[own];
    if (other < voters->count)
        taught->margin = taught->ballot->remoteness[other] - taught->ballot->remoteness[own];
    const uint32_t apart =
        voters->count < ART_MAX_NEAREST ? 0 : voters->distance[ART_MIN(other, ART_MAX_NEAREST - 1)];
    taught->repeat = voters->distance[own] <= apart >> ART_CLOSE;
    /* A class that lies far from the others still needs boxes enough to show its own spread. */
    if (taught->repeat && voters->distance[own] && other < voters->count &&
        !art_is_small(&model->config))
        taught->repeat = art_class_size(model, taught->label) >= ART_MAX_NEAREST;
    taught->novel = !taught->repeat && (own + 1 == voters->count ||
                                        voters->distance[own] > voters->distance[own + 1] / 4 ||
                                        art_record_of(model, taught->label)->measured < ART_MATURE);
}

static uint16_t chance_of(const lesson *taught) {
    size_t at = 0;
    while (taught->ballot->labels[at] != taught->label) at++;
    return taught->ballot->chances[at];
}

/* Whether a sample is worth a box of its own, in a model that is not cramped. */
static bool is_worth_keeping(const lesson *taught, bool roomy) {
    art_model *model = taught->model;
    const art_record *record = art_record_of(model, taught->label);
    /* The longer the boxes have served, the farther a sample must lie, or they would never end. */
    const uint32_t service = art_divide((uint32_t)ART_MIN(model->samples, UINT32_MAX), 0,
                                        (uint32_t)ART_CRAMPED * model->count);
    const int tails = 1 + (int)ART_MIN(service, 2 * ART_TAILS_TO_ALARM - 1);
    /* Machines are mostly watched with one class, which has no border to draw. */
    if (!art_is_small(&model->config) && model->config.power &&
        art_stream_of(model)->classes == 1 && model->count >= ART_MATURE)
        return taught->strangeness > art_past_reach(record, ART_MIN(tails, ART_TAILS_TO_ALARM));
    const int32_t usual =
        roomy ? record->reach - (int32_t)(ART_CLOSE - 1) * ART_BIT : art_past_reach(record, tails);
    /* The flatter the vote, the noisier the data, and the less a near rival calls for a box. */
    const int sharpness = art_stream_of(model)->sharpness / (ART_FINE / ART_BIT);
    const bool contested =
        chance_of(taught) < ART_SURE && taught->margin < ART_MIN(sharpness - ART_BIT, ART_BIT);
    return contested || taught->strangeness > usual;
}

/* Moves the nearest box of the sample's class to it, unless the sample needs a box of its own.
 * Returns whether it did. */
static bool absorb(const lesson *taught) {
    art_model *model = taught->model;
    const uint16_t classes = art_stream_of(model)->classes, own = taught->own;
    const bool full = model->count == model->config.max_categories;
    const uint32_t share = full ? (uint32_t)art_class_size(model, taught->label) * classes : 0;
    const bool cramped = !taught->alone && 2 * share > model->count && is_seasoned(model);
    /* A class that is taught alone has yet to meet its rivals, so it keeps all that it can. */
    const bool roomy =
        taught->alone ? share < model->count
                      : !full && model->count / (ART_ROOMY / 16) < ART_MAX(model->n_features, 16);
    int rate = ART_PULL;
    if (cramped && !art_is_small(&model->config)) {
        /* Nothing would move a border with an absent class back, so it takes two lessons running.
         */
        if (taught->rival == ART_NONE && taught->margin < INT16_MAX &&
            art_stream_of(model)->last_label != taught->label)
            return true;
        /* Learning vector quantisation: the few boxes go where the mistakes are. */
        const int blame = taught->rival == ART_NONE ? 0 : taught->blame;
        if (blame) {
            art_push(model, taught->rival, taught->sample, art_part(ART_PULL / 4, blame));
            ART_FOLLOW(move, model, taught->scratch, taught->rival);
        }
        rate = ART_PULL / 4 + art_part(2 * ART_PULL, blame);
    }
    if (!taught->repeat && classes < model->config.max_categories &&
        (cramped ? chance_of(taught) < ART_CERTAIN / 4 : is_worth_keeping(taught, roomy))) {
        return false;
    }
    const int inertia = art_log2(ART_MIN(art_hits(model)[own], ART_MATURE)) / 2;
    art_pull(model, own, taught->sample, (int)art_exp2(art_log2((unsigned)rate) - inertia));
    ART_FOLLOW(move, model, taught->scratch, own);
    art_tally(&art_hits(model)[own], &art_tries(model)[own], true);
    return true;
}

/* The new box takes the place of a rival whose vote doubt has halved, so that outdated boxes do not
 * crowd the ballot. Its missing features come from the nearest box. This spoils the ballot. */
static void add_category(const lesson *taught) {
    art_model *model = taught->model;
    const art_shortlist *voters = &taught->ballot->voters;
    const uint16_t donor =
        taught->own != ART_NONE || !voters->count ? taught->own : voters->category[0];
    uint16_t category = taught->rival;
    if (category == ART_NONE || art_distrust(model, category) <= ART_BIT ||
        art_class_size(model, art_labels(model)[category]) < 2) {
        category = model->count < model->config.max_categories
                       ? model->count
                       : art_make_room(model, taught->scratch, ART_MERGE_TRIES);
    }
    art_commit(model, category, taught->sample, taught->label, donor);
    ART_FOLLOW(commit, model, taught->scratch, category);
    /* A box that lands among other classes alone may well be a slip. */
    const bool stray = taught->own == ART_NONE && !art_is_small(&model->config);
    art_doubts(model)[category] = (int8_t)(stray ? art_part(2 * ART_DOUBT, taught->blame) : 0);
}

/* A small model has no room to review its answers. It doubts a wrong box, and soon forgives. */
static void weigh_doubt(art_model *model, uint16_t wrong) {
    int8_t *doubts = art_doubts(model);
    doubts[art_drawn_category(model, ART_LOT_REHEARSAL)] /= 2;
    if (wrong != ART_NONE) doubts[wrong] = (int8_t)ART_MIN(doubts[wrong] + 4 * ART_DOUBT, INT8_MAX);
}

/* A class earns credit each time that teaching comes back to it. One that is absent runs out. */
static void note_turn(art_model *model, uint16_t label, bool known) {
    art_stream *stream = art_stream_of(model);
    if (label != stream->last_label) {
        for (uint8_t turn = 0; known && turn < 2 && !art_is_small(&model->config); turn++) {
            const uint32_t most = (uint32_t)ART_CREDIT * ART_FINE;
            art_record *record = art_record_of(model, turn ? label : ART_NONE);
            record->credit = (uint16_t)ART_MIN(record->credit + most / 4, most);
        }
        stream->last_label = label;
        stream->run = 0;
    }
    if (stream->run < ART_RUN) stream->run++;
}

static bool has_profile(const art_model *model, uint16_t label) {
    return art_has_profiles(model) && label < model->config.max_classes;
}

/* One row that comes again and again must not become most of its class. */
static bool is_worth_counting(const lesson *taught) {
    const art_model *model = taught->model;
    if (!has_profile(model, taught->label)) return false;
    const unsigned samples = *art_profile(model, taught->label, ART_TOTALS) / ART_COUNT;
    return !taught->repeat || art_hits(model)[taught->own] <= ART_SMOOTHING + samples / ART_RUN;
}

/* Slow rows lie next to those just before them, so they are judged as if they had come back later.
 */
static int strangeness_on_return(const lesson *taught) {
    art_model *model = taught->model;
    if (!art_wanders(model)) return taught->strangeness;
    const size_t first = (size_t)model->count - art_visit_length(model);
    if (taught->own < first) return taught->strangeness;
    const uint16_t earlier =
        art_nearest_apart(model, taught->scratch, taught->sample, first, model->count);
    return art_strangeness(model, taught->sample, earlier);
}

/* In a seasoned model only an absent class's boxes are still like samples. They must hold their own
 * whenever the metric moves, or it would drop the features that tell them apart. */
static bool is_worth_rehearsing(const lesson *taught) {
    const art_model *model = taught->model;
    if (!is_seasoned(model))
        return model->samples < ART_ROOMY || (taught->alone && !taught->repeat);
    return taught->blame &&
           !art_record_of(model, art_labels(model)[art_drawn_category(model, ART_LOT_REHEARSAL)])
                ->credit;
}

void art_stream_learn(art_model *model, art_scratch *scratch, uint16_t label) {
    art_stream *stream = art_stream_of(model);
    const bool small = art_is_small(&model->config), known = art_has_class(model, label);
    lesson taught = {model,
                     scratch,
                     art_workspace(model, scratch),
                     art_sample(model, scratch),
                     label,
                     ART_NONE,
                     ART_NONE,
                     INT16_MAX,
                     0,
                     0,
                     false,
                     true,
                     stream->run == ART_RUN && label == stream->last_label};
    bool absorbed = false;
    if (ART_WITH_NOMINAL && !small && !model->count) art_set_weights(model); /* for their marks */
    /* No box is to blame for a class that is new. */
    if (known) {
        if (!scratch->decided) art_stream_decide(model, scratch);
        const uint16_t answering = scratch->answer.category;
        if (scratch->answer.label != label)
            art_tally(&art_hits(model)[answering], &art_tries(model)[answering], false);
        if (small)
            weigh_doubt(model,
                        scratch->answer.label != label && !taught.alone ? answering : ART_NONE);
        read_ballot(&taught);
        if (!small) taught.blame = art_review(model, taught.ballot, taught.sample, label, false);
        if (taught.own != ART_NONE && !taught.repeat) {
            taught.strangeness = art_sample_strangeness(model, scratch, taught.own);
            if (taught.novel) art_measure_reach(model, label, strangeness_on_return(&taught));
        }
    }
    if (is_worth_counting(&taught)) art_tally_sample(model, taught.sample, label);
    if (has_profile(model, label) && taught.novel)
        art_measure_spreads(model, taught.sample, label, taught.own);
    art_follow_course(model, taught.sample);
    if (known) {
        absorbed = taught.own != ART_NONE ? absorb(&taught)
                                          : stream->classes == model->config.max_categories;
    }
    if (!absorbed) add_category(&taught);
    stream->classes = (uint16_t)(stream->classes + !known);
    note_turn(model, label, known);
    if (art_survey_is_due(model)) art_renew_metric(model, true);
    if (!small && is_worth_rehearsing(&taught))
        art_rehearse(model, scratch, art_drawn_category(model, ART_LOT_REHEARSAL));
}
