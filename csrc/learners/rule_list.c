#include "rule_list.h"

#include "../core/file.h"
#include "../core/fixed.h"

#define FAR_OUTSIDE (UINT32_C(1) << 30) /* an excess that leaves no confidence */

bool art_rule_list_valid(const art_config *config) {
    return config->max_categories && !config->n_nominal && !config->bits;
}

art_needs art_rule_list_needs(const art_config *config) {
    const uint64_t tests = (uint64_t)art_max_tests(config) * sizeof(art_test);
    const uint32_t ends = 2 * (uint32_t)config->n_inputs * sizeof(art_number);
    return (art_needs){ends + tests + (uint32_t)config->max_categories * sizeof(art_rule), 0};
}

/* A float of 5.1 is not quite the double 5.1, so it meets the bound as rounded to a float. */
static art_number bound_for(art_type type, art_number bound) {
    if (!ART_WITH_FLOATS || type != ART_FLOAT32) return bound;
    const uint64_t last_bit = (uint64_t)1 << 29;
    const art_number size = (art_number)((art_size_bits(bound) + last_bit / 2) & ~(last_bit - 1));
    return bound < 0 ? -size : size;
}

static bool passes_tests(const art_test *test, uint16_t n, const void *sample, art_type type) {
    bool passed = true;
    for (; n && (passed || test->comparison == ART_OR_EQUAL); n--, test++) {
        const art_number value = art_input(sample, type, test->input);
        if (test->comparison == ART_AT_LEAST) {
            passed = value >= bound_for(type, test->value); /* ART_MISSING is below all */
        } else if (test->comparison == ART_AT_MOST) {
            passed = value <= bound_for(type, test->value) && value != ART_MISSING;
        } else {
            passed = value == test->value || (passed && test->comparison == ART_OR_EQUAL);
        }
    }
    return passed;
}

art_status art_rule_list_predict(const art_model *model, art_scratch *scratch, const void *sample,
                                 art_type type, art_vote *answer) {
    const art_number *ends = art_familiar_ends(model);
    uint16_t present = 0;
    scratch->decided = false;
    scratch->excess = 0;
    for (uint16_t input = 0; input < model->config.n_inputs; input++, ends += 2) {
        const art_number value = art_input(sample, type, input);
        if (art_infinite(value)) return ART_ERR_VALUE;
        if (value == ART_MISSING) continue;
        present++;
        if (value < bound_for(type, ends[0]) || value > bound_for(type, ends[1]))
            scratch->excess = FAR_OUTSIDE;
    }
    scratch->answer = (art_vote){ART_NONE, ART_NONE, 0};
    const art_test *tests = art_tests(model);
    for (uint16_t j = 0; present && j < model->count && !scratch->decided; j++) {
        const art_rule *rule = &art_rules(model)[j];
        scratch->decided = passes_tests(tests, rule->n_tests, sample, type);
        if (scratch->decided) scratch->answer = (art_vote){rule->label, j, 0};
        tests += rule->n_tests;
    }
    scratch->present = present;
    scratch->revision = art_revision(model);
    *answer = scratch->answer;
    return ART_OK;
}

uint8_t art_rule_list_rank(const art_model *model, art_scratch *scratch, art_vote *ranking,
                           uint8_t n) {
    const art_rule *rule = &art_rules(model)[scratch->answer.category];
    const uint16_t right = art_share(rule->hits + 1, rule->support - rule->hits + 1);
    ranking[0] = scratch->answer;
    ranking[0].probability = right;
    if (n == 1 || rule->rival == ART_NONE) return 1;
    const uint16_t rival = art_times((uint16_t)(ART_CERTAIN - right), rule->rival_share);
    ranking[1] = (art_vote){rule->rival, ART_NONE, ART_CERTAIN};
    if (rival < right) ranking[1].probability = art_share(rival, (uint16_t)(right - rival));
    return 2;
}

void art_rule_list_forget(art_model *model, uint16_t label) {
    art_test *from = art_tests(model), *to = from;
    uint16_t kept = 0;
    for (uint16_t j = 0; j < model->count; j++) {
        art_rule *rule = &art_rules(model)[j];
        const uint16_t n_tests = rule->n_tests;
        if (rule->rival == label) rule->rival = ART_NONE;
        if (rule->label != label) {
            art_copy(&art_rules(model)[kept++], rule, sizeof *rule);
            art_copy(to, from, n_tests * sizeof *from);
            to += n_tests;
        }
        from += n_tests;
    }
    model->count = kept;
}

void art_rule_list_transfer(art_file *file, art_model *model) {
    art_test *test = art_tests(model);
    uint32_t room = art_max_tests(&model->config);
    if (!art_file_check(file, model->count <= model->config.max_categories)) return;
    for (size_t i = 0; i < 2 * (size_t)model->config.n_inputs; i++)
        art_file_number(file, &art_familiar_ends(model)[i]);
    for (uint16_t j = 0; j < model->count; j++) {
        art_rule *rule = &art_rules(model)[j];
        art_file_u32(file, &rule->support);
        art_file_u32(file, &rule->hits);
        art_file_u16(file, &rule->label);
        art_file_u16(file, &rule->rival);
        art_file_u16(file, &rule->rival_share);
        art_file_u16(file, &rule->n_tests);
        art_file_check(file, rule->hits <= rule->support && rule->support < UINT32_MAX);
        art_file_check(file, rule->label < model->label_limit && rule->rival != rule->label);
        art_file_check(file, rule->rival < model->label_limit || rule->rival == ART_NONE);
        if (!art_file_check(file, rule->n_tests <= room)) return;
        room -= rule->n_tests;
        for (uint16_t i = 0; i < rule->n_tests; i++, test++) {
            art_file_u16(file, &test->input);
            art_file_u8(file, &test->comparison);
            art_file_number(file, &test->value);
            const bool in_a_set =
                i && test[-1].input == test->input && test[-1].comparison >= ART_EQUAL;
            art_file_check(file, test->comparison <= (in_a_set ? ART_OR_EQUAL : ART_EQUAL));
            art_file_check(file, test->input < model->config.n_inputs);
        }
    }
}
