"""The default learner on public data. `make bench` has the exact figures, over more draws."""

import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import pyart_stream as ps
from tests.support import accuracy_trials as trials
from tests.support import data

pytestmark = [
    pytest.mark.usefixtures("data_dir"),
    pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning"),
]
both_sets = pytest.mark.parametrize("load", [data.pendigits, data.letter])


def draws():
    return map(np.random.default_rng, range(5))


@pytest.mark.parametrize(
    ("load", "settings", "least"),
    [
        (data.pendigits, {}, 0.967),
        (data.letter, {}, 0.968),
        (data.pendigits, {"memory": 5000, "bits": 8}, 0.958),
        (data.letter, {"memory": 40_000, "bits": 8}, 0.945),
    ],
)
def test_accuracy_after_one_pass(load, settings, least):
    """Over several orders, since one order alone moves the figure by a few tenths."""
    orders = (trials.shuffled(load(), draw) for draw in draws())
    assert np.mean([trials.accuracy(split, **settings) for split in orders]) >= least


@pytest.mark.parametrize(("load", "least"), [(data.elec2, 0.89), (data.weather, 0.79)])
def test_accuracy_on_drifting_streams(load, least):
    X, y = load()
    assert np.mean(ps.StreamARTMAP().test_then_train(X, y) == y) >= least


@pytest.mark.slow
@both_sets
@pytest.mark.parametrize(
    ("mishap", "on_pendigits", "on_letter"),
    [
        (trials.sorted_by_class, 1, 1),
        (trials.wrong_labels, 1, 2.3),
        (trials.junk_columns, 1, 1),
        (trials.other_units, 0.3, 0.3),
        (trials.spike_at_first, 0.3, 0.3),
        (trials.spike_midway, 0.3, 0.3),
        (trials.missing_values, 1.5, 3),
    ],
)
def test_a_mishap_costs_few_points(load, mishap, on_pendigits, on_letter):
    harmed = np.mean([trials.accuracy(mishap(load(), draw)) for draw in draws()])
    cost = 100 * (trials.accuracy(load()) - harmed)
    assert cost <= (on_letter if load is data.letter else on_pendigits)


@both_sets
def test_two_classes_that_trade_labels_are_relearned(load):
    assert trials.rows_to_relearn(load(), np.random.default_rng(0)) <= 2000


@both_sets
def test_confidence_is_calibrated(load):
    assert trials.calibration_error(load()) < 0.03


def test_confidence_tells_untaught_digits_from_taught_ones():
    assert trials.unknown_class_auroc(data.pendigits()) >= 0.925


@pytest.mark.parametrize(
    ("name", "area", "loss"),
    [("fraud", 0.73, 0.2), ("bank", 0.915, 0.23), ("mammography", 0.925, 0.06)],
)
def test_a_rare_class_among_words_is_ranked_and_calibrated(name, area, loss):
    split = data.business_table(name)
    chances = trials.trained(split).predict_proba(split.X_test)[:, 1]
    assert roc_auc_score(split.y_test, chances) > area
    assert log_loss(split.y_test, chances) < loss
    assert chances.mean() == pytest.approx(split.y_test.mean(), abs=0.04)
