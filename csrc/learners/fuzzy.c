/* Fuzzy ART and fuzzy ARTMAP (Carpenter, Grossberg, Markuzon, Reynolds and Rosen, 1991-92). */
#include "fuzzy.h"

#include "../core/file.h"
#include "../core/fixed.h"
#include "learner.h"

#define USE_STEP 8          /* what a sample adds to its category's use; a mistake halves it */
#define MT_MINUS_PARTS 1000 /* MT- lowers the vigilance to a thousandth below the match */
#define MT_MINUS_STEPS 32   /* so often, or in a dense model it would creep on through every box */
#define MAX_ALPHA (100 * (uint32_t)ART_ONE)

bool art_fuzzy_valid(const art_config *config) {
    if (config->power && !config->max_classes) return false;
    if (art_is(config, ART_CLUSTER) && config->max_classes) return false;
    return config->vigilance <= ART_ONE && config->beta && config->beta <= ART_ONE &&
           config->choice <= ART_DIFFERENCE && config->match_tracking <= ART_MT_PLUS &&
           config->alpha <= (config->choice == ART_DIFFERENCE ? ART_ONE : MAX_ALPHA);
}

art_needs art_fuzzy_needs(const art_config *config, uint16_t n_features) {
    (void)n_features;
    uint32_t capacity = config->max_categories, scores = config->power ? config->max_classes : 0;
    return (art_needs){5 * capacity + ART_OVERREAD, 4 * (capacity + ART_MAX_LANES + scores)};
}

void art_fuzzy_init(art_model *model) { (void)model; }

uint32_t art_size_limit(const art_model *model, uint32_t vigilance) {
    if (!vigilance) return ART_NO_LIMIT;
    uint64_t widest = art_widest(model);
    return (uint32_t)(widest * (ART_ONE - vigilance) / ART_ONE);
}

void art_fuzzy_search(const art_model *model, art_scratch *scratch) {
    ART_KERNEL(scratch, measure)(model, art_sample(model, scratch), art_distances(model, scratch));
}

static bool is_distributed(const art_model *model) {
    return art_is(&model->config, ART_FUZZY) && model->config.power;
}

void art_fuzzy_decide(const art_model *model, art_scratch *scratch) {
    if (is_distributed(model)) {
        art_distribute(model, scratch);
    } else {
        scratch->answer = art_best_of(model, scratch, ART_ANY_CLASS);
    }
}

static uint8_t rank_by_box(const art_model *model, art_scratch *scratch, art_vote *ranking,
                           uint8_t n) {
    const uint32_t *distances = art_distances(model, scratch);
    uint16_t listed[ART_MAX_RANKS], winner = scratch->answer.category;
    uint32_t distance = distances[winner];
    uint16_t confidence = art_track_record(art_hits(model)[winner], art_tries(model)[winner]);
    uint8_t count = 1;
    listed[0] = scratch->answer.label;
    for (; count < ART_MAX(n, 2); count++) {
        art_vote rival = art_best_of(model, scratch, (art_filter){listed, count, false});
        if (rival.label == ART_NONE) break;
        uint16_t lead = art_contrast(distance, distances[rival.category]);
        lead = ART_MAX(lead, ART_CERTAIN / 2 + 1);
        /* Inside its box only the winner's record counts: boxes are meant to nest. */
        if (count == 1 && distance) confidence = ART_MIN(confidence, lead);
        rival.probability = (uint16_t)((uint32_t)(ART_CERTAIN - lead) * ART_CERTAIN / lead);
        listed[count] = rival.label;
        if (count < n) ranking[count] = rival;
    }
    ranking[0] = scratch->answer;
    ranking[0].probability = art_times(confidence, art_familiarity(model, scratch, winner));
    return ART_MIN(count, n);
}

uint8_t art_fuzzy_rank(const art_model *model, art_scratch *scratch, art_vote *ranking, uint8_t n) {
    if (!is_distributed(model)) return rank_by_box(model, scratch, ranking, n);
    art_vote by_box[ART_MAX_RANKS];
    uint8_t boxes = rank_by_box(model, scratch, by_box, n);
    return art_rank_distributed(model, scratch, ranking, n, by_box, boxes);
}

static uint16_t step(uint16_t gap, uint32_t beta) {
    return (uint16_t)((gap * (beta >> 8) + 0xFFFF) >> 16); /* rounded up, so that it arrives */
}

void art_resonate(art_model *model, const art_scratch *scratch, uint16_t category) {
    art_box box = art_category(model, category), sample = art_sample(model, scratch);
    uint32_t beta = ART_MAX(model->config.beta, 256);
    uint32_t distance = art_distances(model, scratch)[category];
    uint8_t *use = &art_use(model)[category];
    *use = (uint8_t)ART_MIN(*use + USE_STEP, UINT8_MAX);
    if (!distance) return;
    if (model->config.beta == ART_ONE) {
        art_enclose(model, box, sample);
        art_sizes(model)[category] += distance;
        return;
    }
    for (size_t feature = 0, n = model->n_features; feature < n; feature++) {
        art_sides sides = art_get(box, feature), point = art_get(sample, feature);
        sides.below = (uint16_t)(sides.below - step(art_over(sides.below, point.below), beta));
        sides.above = (uint16_t)(sides.above - step(art_over(sides.above, point.above), beta));
        art_put(box, feature, sides);
    }
    art_sizes(model)[category] = art_box_size(model, category);
}

uint16_t art_recruit(art_model *model, const art_scratch *scratch, uint16_t label) {
    bool clusters = art_is(&model->config, ART_CLUSTER);
    uint16_t category = model->count, donor = ART_NONE;
    if (scratch->present < model->config.n_inputs) {
        donor = art_best_of(model, scratch, (art_filter){&label, !clusters, !clusters}).category;
    }
    if (category == model->config.max_categories) {
        category = art_least_used(model, label);
        if (clusters) label = art_labels(model)[category];
    } else if (clusters) {
        /* The lowest free number: only forgetting leaves one below the count. */
        label = model->label_limit == model->count ? model->count : 0;
        while (label < model->label_limit && art_class_size(model, label)) label++;
    }
    art_commit(model, category, art_sample(model, scratch), label, donor);
    art_sizes(model)[category] = art_box_size(model, category);
    art_use(model)[category] = USE_STEP;
    return category;
}

static void swap_entries(uint16_t *column, uint16_t a, uint16_t b) {
    uint16_t held = column[a];
    column[a] = column[b];
    column[b] = held;
}

/* Of two point boxes at one place the older always answers. Once it has lost its credit, the two
 * change places, so that a correction takes hold. */
static void overrule(art_model *model, uint16_t wrong, uint16_t right) {
    if (wrong > right || art_use(model)[wrong] >= USE_STEP) return;
    swap_entries(art_labels(model), wrong, right);
    swap_entries(art_tries(model), wrong, right);
    swap_entries(art_hits(model), wrong, right);
    art_use(model)[wrong] = art_use(model)[right] = USE_STEP;
}

void art_fuzzy_learn(art_model *model, art_scratch *scratch, uint16_t label) {
    const art_contest contest = art_contest_of(model, scratch);
    uint32_t *distances = art_distances(model, scratch);
    uint32_t limit = art_size_limit(model, model->config.vigilance);
    uint32_t easing = art_widest(model) / MT_MINUS_PARTS;
    uint32_t refused_distance = 0, refused_size = 0;
    uint16_t eased = 0, refused = ART_NONE, wrong_point = ART_NONE, j;
    while ((j = ART_KERNEL(scratch, choose)(model, &contest, limit, ART_ANY_CLASS)) != ART_NONE) {
        uint32_t distance = distances[j], size = contest.sizes[j];
        /* When MT- eases the limit, it must not bring back a box that the walk has passed. */
        if (refused == ART_NONE ||
            art_wins(&contest, refused, refused_distance, refused_size, j, distance, size)) {
            bool right = art_is(&model->config, ART_CLUSTER) || art_labels(model)[j] == label;
            if (right || refused == ART_NONE) {
                art_tally(&art_hits(model)[j], &art_tries(model)[j], right);
            }
            if (right) break;
            if (refused == ART_NONE) {
                art_use(model)[j] /= 2;
                if (!distance && !size) wrong_point = j;
            }
            refused = j, refused_distance = distance, refused_size = size;
            if (model->config.match_tracking == ART_MT_MINUS) {
                limit = distance + size + (eased++ < MT_MINUS_STEPS ? easing : 0);
            } else if (distance + size) {
                limit = distance + size - 1;
            } else {
                j = ART_NONE;
                break;
            }
        }
        distances[j] = ART_EXCLUDED;
    }
    bool at_sample = j == ART_NONE || !(distances[j] | contest.sizes[j]);
    if (j == ART_NONE) {
        j = art_recruit(model, scratch, label);
    } else {
        art_resonate(model, scratch, j);
    }
    scratch->answer.category = j;
    if (wrong_point != ART_NONE && model->config.match_tracking == ART_MT_MINUS) {
        if (at_sample && wrong_point != j) overrule(model, wrong_point, j);
    }
}

void art_fuzzy_remapped(art_model *model) {
    for (uint16_t j = 0; j < model->count; j++) art_sizes(model)[j] = art_box_size(model, j);
}

void art_fuzzy_move(art_model *model, uint16_t to, uint16_t from) {
    art_sizes(model)[to] = art_sizes(model)[from];
    art_use(model)[to] = art_use(model)[from];
}

void art_fuzzy_transfer(art_file *file, art_model *model) {
    art_file_bytes(file, art_use(model), model->count);
    if (file->reading) art_fuzzy_remapped(model);
}
