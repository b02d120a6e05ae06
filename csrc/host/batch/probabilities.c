#include "probabilities.h"

#include "../../core/model.h"

void art_spread_probabilities(const art_vote *votes, size_t n, uint8_t ranks,
                              const uint16_t *columns, size_t n_classes, double *probabilities) {
    const double unit = 1.0 / ART_CERTAIN, classes = (double)n_classes;
    for (size_t i = 0; i < n; i++, votes += ranks, probabilities += n_classes) {
        double unclaimed = 1.0, to_winner = 0.0, to_each = 1.0 / classes;
        if (votes[0].label != ART_NONE) {
            for (uint8_t k = 0; k < ranks; k++) unclaimed -= votes[k].probability * unit;
            unclaimed = ART_MAX(unclaimed, 0.0);
            /* The rivals share what is unclaimed, until the winner's lead is down to a half. */
            double lead = (votes[0].probability - (ranks > 1 ? votes[1].probability : 0)) * unit;
            to_winner = ART_MAX((unclaimed - (classes - 1) * lead / 2) / classes, 0.0);
            to_each = n_classes > 1 ? (unclaimed - to_winner) / (classes - 1) : 0.0;
        }
        for (size_t column = 0; column < n_classes; column++) probabilities[column] = to_each;
        for (uint8_t k = 0; k < ranks && votes[k].label != ART_NONE; k++) {
            probabilities[columns[votes[k].label]] =
                votes[k].probability * unit + (k ? to_each : to_winner);
        }
    }
}
