#include "rule_access.h"

/* art_double_bits turns a double's bits into its number as well as the reverse. */
static uint32_t copy_rules(art_rule *to_rules, art_test *to_tests, const art_rule *rules,
                           const art_test *tests, uint16_t n) {
    uint32_t n_tests = 0;
    for (uint16_t j = 0; j < n; j++) n_tests += (to_rules[j] = rules[j]).n_tests;
    for (uint32_t i = 0; i < n_tests; i++) {
        to_tests[i] = tests[i];
        to_tests[i].value = (int64_t)art_double_bits(tests[i].value);
    }
    return n_tests;
}

void art_set_rules(art_model *model, const art_rule *rules, uint16_t n, const art_test *tests,
                   uint64_t samples) {
    copy_rules(art_rules(model), art_tests(model), rules, tests, n);
    model->count = n;
    model->samples = samples;
    model->label_limit = model->config.max_classes;
}

uint32_t art_get_rules(const art_model *model, art_rule *rules, art_test *tests) {
    return copy_rules(rules, tests, art_rules(model), art_tests(model), model->count);
}

void art_set_familiar_ends(art_model *model, const double *ends) {
    for (size_t i = 0; i < 2 * (size_t)model->config.n_inputs; i++)
        art_familiar_ends(model)[i] = art_input(ends, ART_FLOAT64, i);
}

void art_get_familiar_ends(const art_model *model, double *ends) {
    for (size_t i = 0; i < 2 * (size_t)model->config.n_inputs; i++)
        ends[i] = art_as_double(art_familiar_ends(model)[i]);
}
