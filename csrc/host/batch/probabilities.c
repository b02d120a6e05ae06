#include "probabilities.h"

#include "../../core/model.h"

#define UNIT (1.0 / ART_CERTAIN)

double art_spread_ranking(const art_vote *votes, uint8_t ranks, size_t n_classes, double *ranked) {
    const double classes = (double)n_classes;
    if (votes[0].label == ART_NONE) return 1.0 / classes;
    double unclaimed = 1.0;
    for (uint8_t k = 0; k < ranks; k++) unclaimed -= votes[k].probability * UNIT;
    unclaimed = ART_MAX(unclaimed, 0.0);
    /* The rivals share what is unclaimed, until the winner's lead is down to a half. */
    const double lead = (votes[0].probability - (ranks > 1 ? votes[1].probability : 0)) * UNIT;
    const double to_winner = ART_MAX((unclaimed - (classes - 1) * lead / 2) / classes, 0.0);
    const double to_each = n_classes > 1 ? (unclaimed - to_winner) / (classes - 1) : 0.0;
    for (uint8_t k = 0; k < ranks; k++)
        ranked[k] = votes[k].probability * UNIT + (k ? to_each : to_winner);
    return to_each;
}

void art_spread_probabilities(const art_vote *votes, size_t n, uint8_t ranks,
                              const uint16_t *columns, size_t n_classes, double *probabilities) {
    double ranked[ART_MAX_RANKS];
    for (size_t i = 0; i < n; i++, votes += ranks, probabilities += n_classes) {
        const double to_each = art_spread_ranking(votes, ranks, n_classes, ranked);
        for (size_t column = 0; column < n_classes; column++) probabilities[column] = to_each;
        for (uint8_t k = 0; k < ranks && votes[k].label != ART_NONE; k++) {
            probabilities[columns[votes[k].label]] = ranked[k];
        }
    }
}
