"""Learned ranges follow the values, and not junk."""

from itertools import permutations

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.recognize.merging import _spans
from tests.support import accuracy_trials as trials
from tests.support.samples import scattered_blobs as blobs

both_widths = pytest.mark.parametrize("bits", [8, 16])
JUNK = {
    "garbage": lambda random, shape: random.uniform(-1e9, 1e9, shape),
    "one-sided": lambda random, shape: random.uniform(1e8, 1e9, shape),
    "any size": lambda random, shape: 10 ** random.uniform(0, 9, shape),
    "error code": lambda _, shape: np.full(shape, -9999.0),
}
each_junk = pytest.mark.parametrize("junk", JUNK)


def score_after(junk, rows, total, model):
    X, y = blobs(total)
    X[rows] = JUNK[junk](np.random.default_rng(0), X[rows].shape)
    return model.fit(X, y).score(*blobs(300, seed=1))


@both_widths
@each_junk
@pytest.mark.parametrize("length", [20, 200])
@pytest.mark.parametrize("learner", [ps.StreamARTMAP, ps.FuzzyARTMAP])
def test_a_burst_of_junk_does_not_blur_what_was_learned(learner, bits, junk, length):
    assert score_after(junk, slice(500, None), 500 + length, learner(bits=bits)) > 0.92


@both_widths
@each_junk
def test_junk_in_every_twentieth_row_does_no_harm(bits, junk):
    assert score_after(junk, slice(5, None, 20), 2000, ps.StreamARTMAP(bits=bits)) > 0.96


def test_a_wild_pair_does_no_harm_wherever_it_falls():
    for row in range(900, 970):
        assert score_after("one-sided", slice(row, row + 2), 1000, ps.StreamARTMAP()) > 0.96


@both_widths
@each_junk
@pytest.mark.parametrize("rows", [slice(50), slice(10, 12), slice(1000), slice(500, 1500)], ids=str)
def test_a_range_that_junk_has_stretched_recovers(bits, junk, rows):
    assert score_after(junk, rows, 2 * rows.stop + 500, ps.StreamARTMAP(bits=bits)) > 0.95


@each_junk
@pytest.mark.filterwarnings("ignore::pyart_stream.TargetWarning")
def test_junk_in_the_first_rows_does_not_blur_an_offline_learner(junk):
    assert score_after(junk, slice(30), 600, ps.MicroARTMAP()) > 0.9


@both_widths
@pytest.mark.parametrize(("shift", "rows"), [(20, 700), (1e3, 1000), (1e7, 1000)])
def test_a_lasting_shift_gets_through(bits, shift, rows):
    X, y = blobs(1500 + rows)
    X[1000:] += shift
    right = ps.StreamARTMAP(bits=bits).test_then_train(X, y) == y
    assert right[1000 + rows :].mean() > 0.96


def test_a_feature_that_climbs_in_long_steps_is_followed():
    X, y = blobs(3000, features=1, classes=2, spread=0.05)
    days = np.arange(len(y)) // 50 + 1000 * (np.arange(len(y)) >= 1000)
    model = ps.StreamARTMAP().fit(np.c_[X, days], y)
    assert model.answer(np.c_[X, days][-1:]).confidence > 0.9
    assert model.score(np.c_[X, days], y) > 0.99


@pytest.mark.parametrize("seed", range(30))
def test_classes_whose_sizes_differ_ten_thousand_times_are_told_apart(seed):
    assert trials.accuracy(trials.light_levels(np.random.default_rng(seed))) > 0.99


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_long_rest_does_not_cut_the_other_classes_off(order):
    random = np.random.default_rng(0)
    y = np.r_[np.tile(order, 20), np.zeros(3000, int)]
    X = (np.array([5, 5000, 9000])[y] * random.normal(1, 0.05, len(y)))[:, None]
    assert ps.StreamARTMAP().fit(X, y).score(X[:60], y[:60]) == 1


def test_a_feature_that_is_mostly_zero_keeps_its_range():
    X = np.zeros((3000, 1))
    X[:200, 0] = np.random.default_rng(0).uniform(-10, 10, 200)
    y = (np.abs(X[:, 0]) > 5).astype(int)
    y[200::2] = 1
    assert ps.StreamARTMAP().fit(X, y).predict([[-8], [-3], [3], [8]]).tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize("seed", range(5))
def test_two_constant_levels_far_outside_the_range_come_to_be_told_apart(seed):
    X, y = blobs(1000, features=1, classes=2, spread=0.05)
    X[300::2], y[300::2] = 100_000 + seed, 2
    X[301::2], y[301::2] = 120_000 + seed, 3
    assert ps.StreamARTMAP().fit(X, y).predict(X[-2:]).tolist() == [2, 3]


@pytest.mark.parametrize("first", [1, 2])
def test_two_rare_classes_far_above_a_quiet_level_are_told_apart(first):
    rng = np.random.default_rng(0)
    y = np.zeros(2000, int)
    y[49::100], y[99::100] = first, 3 - first
    X = np.choose(y, [0, 3, 18]) * rng.uniform(0.9, 1.1, len(y)) + rng.normal(0, 0.01, len(y))
    model = ps.StreamARTMAP().fit(X[:, None], y)
    assert model.predict([[3], [18]]).tolist() == [1, 2]


def test_a_far_visit_keeps_what_was_learned_while_the_grid_can_hold_both():
    X, y = blobs(900, features=1, classes=2, spread=0.05)
    visit = X[:600] + 1500 * np.ptp(X)
    assert ps.StreamARTMAP().fit(np.r_[X, visit], np.r_[y, [1] * 600]).score(X, y) > 0.95


@pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
def test_jitter_around_a_features_commonest_value_does_not_restart_its_range():
    random = np.random.default_rng(0)
    levels = random.choice(9, 30_000, p=[0.02, 0.03, 0.1, 0.15, 0.45, 0.15, 0.05, 0.03, 0.02])
    X = np.c_[levels + random.normal(0, 0.02, len(levels)), random.normal(size=len(levels))]
    y = (X[:, 1] > 0) + 2 * (abs(X[:, 1]) > 0.7)
    model = ps.StreamARTMAP(bits=8, max_categories=300).fit(X[:1000], y[:1000])
    for start in range(1000, len(y), 20):
        model.partial_fit(X[start : start + 20], y[start : start + 20])
        assert _spans(model._state)[0] > 7
