"""The default learner on synthetic data."""

import numpy as np
import pytest

import pyart_stream as ps
from tests.support.samples import scattered_blobs as blobs

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
both_widths = pytest.mark.parametrize("bits", [8, 16])
seeds = pytest.mark.parametrize("seed", range(5))


@both_widths
@pytest.mark.parametrize("distance", [3, 10, 1e6])
@pytest.mark.parametrize("spread", [0.4, 1.2], ids=["clear", "overlapping"])
@pytest.mark.parametrize("capacity", [20, 4096], ids=["full", "roomy"])
def test_a_new_class_is_recognised_from_its_first_example(bits, distance, spread, capacity):
    X, y = blobs(2000, spread=spread)
    model = ps.StreamARTMAP(max_categories=capacity, bits=bits).fit(X, y)
    assert model.is_full_ == (capacity == 20)
    place = distance * X.std(axis=0)
    model.learn_one(place, 9)
    similar = place + np.random.default_rng(1).normal(0, 0.1, (50, 6))
    assert np.mean(model.predict(similar) == 9) > 0.95


def test_a_new_class_among_the_old_ones_is_recognised_from_its_first_example():
    X, y = blobs(3000, classes=5, spread=0.2)
    model = ps.StreamARTMAP(max_categories=12).fit(X[y < 4], y[y < 4])
    assert model.is_full_
    model.learn_one(X[y == 4][0], 4)
    assert np.mean(model.predict(X[y == 4]) == 4) > 0.9


@both_widths
def test_a_rare_class_is_not_evicted(bits):
    X, y = blobs(20_000, spread=0.8)
    X[::100], y[::100] = np.random.default_rng(1).normal(2.5, 0.3, (200, 6)), 9
    model = ps.StreamARTMAP(max_categories=16, bits=bits).fit(X[:1000], y[:1000])
    right = model.test_then_train(X[1000:], y[1000:]) == y[1000:]
    assert model.is_full_ and right[y[1000:] == 9].mean() > 0.95


@seeds
@pytest.mark.parametrize("classes", [2, 10])
def test_swapped_labels_are_followed_within_a_thousand_of_their_rows(classes, seed):
    X, y = blobs(2000 + 700 * classes, classes, seed=seed)
    swapped = np.where((np.arange(len(y)) >= 2000) & (y < 2), 1 - y, y)
    right = ps.StreamARTMAP().test_then_train(X, swapped) == swapped
    assert right[2000:][y[2000:] < 2][1000:].mean() > 0.93


@seeds
def test_wrong_labels_never_turn_the_answers_round(seed):
    X, y = blobs(5000, classes=2, seed=seed)
    noisy = y ^ (np.random.default_rng(seed + 10).random(len(y)) < 0.1)
    right = ps.StreamARTMAP().test_then_train(X, noisy) == y
    assert np.convolve(right[500:], np.ones(20), "valid").min() >= 15


@both_widths
@pytest.mark.parametrize("capacity", [100, 4096], ids=["full", "roomy"])
def test_a_turning_boundary_is_followed(bits, capacity):
    X = np.random.default_rng(0).normal(size=(20_000, 2))
    angle = np.linspace(0, 2 * np.pi, len(X))
    y = (X[:, 0] * np.cos(angle) + X[:, 1] * np.sin(angle) > 0).astype(int)
    right = ps.StreamARTMAP(max_categories=capacity, bits=bits).test_then_train(X, y) == y
    assert right[10_000:].mean() > 0.92


def test_the_last_label_taught_does_not_sway_later_answers():
    X, y = blobs(600)
    in_blocks = np.lexsort([y, np.arange(len(y)) // 40])
    model = ps.StreamARTMAP().fit(X[in_blocks], y[in_blocks])
    X, y = blobs(2000, seed=1)
    assert min(model.score(X[y == label], y[y == label]) for label in range(4)) > 0.93


@both_widths
def test_a_class_is_found_among_many_columns_of_noise(bits):
    X = np.random.default_rng(0).random((4000, 30))
    y = (X[:, 3] > X[:, 7]).astype(int)
    assert ps.StreamARTMAP(bits=bits).fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > 0.93


@both_widths
def test_text_columns_decide_beside_numbers(bits):
    random = np.random.default_rng(0)
    codes, amounts = random.integers(3, size=(1500, 8)), random.random(1500)
    rows = [[*map("abc".__getitem__, row), x] for row, x in zip(codes, amounts, strict=True)]
    y = (codes[:, 0] == 0) ^ (amounts > 0.5)
    right = ps.StreamARTMAP(bits=bits).test_then_train(rows, y.astype(int)) == y
    assert right[1000:].mean() > 0.9


@seeds
@pytest.mark.parametrize("features", [1, 3, 20])
def test_with_one_class_confidence_is_familiarity(features, seed):
    X = np.random.default_rng(seed).normal(size=(2000, features))
    model = ps.StreamARTMAP().fit(X[:1000], ["normal"] * 1000)
    assert np.mean(model.answer(X[1000:]).confidence > 0.5) > 0.97
    assert np.mean(model.answer(X[1000:] + 7).confidence < 0.5) > 0.95


def test_confidence_is_low_between_classes_and_in_an_empty_part_of_the_range():
    random = np.random.default_rng(0)
    y = random.integers(3, size=3000)
    X = np.array([[0, 0], [3, 0], [30, 30]])[y] + random.normal(size=(3000, 2))
    model = ps.StreamARTMAP().fit(X, y)
    line = np.linspace(-1, 1, 50)
    inside, between, empty = (
        model.answer(np.c_[np.full(50, x), line + y]).confidence.mean()
        for x, y in [(-1, 0), (1.5, 0), (0, 30)]
    )
    assert inside > 0.9 and between < 0.8 and empty < 0.1


@seeds
@pytest.mark.parametrize("features", [1, 2, 6])
def test_classes_that_lie_far_apart_know_their_own_spread(features, seed):
    random = np.random.default_rng(seed)
    y = random.integers(3, size=800)
    X = 60 * y[:, None] + random.normal(size=(len(y), features))
    model = ps.StreamARTMAP().fit(X[:300], y[:300])
    assert np.mean(model.answer(X[300:]).confidence > 0.5) > 0.97
    assert np.mean(model.answer(X[300:] + 30).confidence < 0.5) > 0.97


@both_widths
def test_gaps_in_the_first_rows_do_not_spread(bits):
    X, y = blobs(1500)
    X[:500][np.random.default_rng(1).random((500, 6)) < 0.3] = np.nan
    X[0, 1:] = np.nan
    model = ps.StreamARTMAP(bits=bits).fit(X[:500], y[:500])
    assert model.score(X[500:], y[500:]) > 0.93


def test_a_steady_stream_does_not_fill_the_model():
    X, y = blobs(5000, features=8, spread=0.02)
    model = ps.StreamARTMAP().fit(np.tile(X, (10, 1)), np.tile(y, 10))
    settled = model.n_categories_
    assert model.partial_fit(np.tile(X, (10, 1)), np.tile(y, 10)).n_categories_ < 1.05 * settled


def a_handful(each, features, spread, seed):
    """A model taught one class after another, and rows that it has not seen."""
    X, y = blobs(600, classes=5, features=features, spread=spread, seed=seed)
    taught = np.concatenate([np.flatnonzero(y == label)[:each] for label in range(5)])
    return ps.StreamARTMAP().fit(X[taught], y[taught]), X[300:], y[300:]


@pytest.mark.parametrize("each", [1, 2, 3, 5])
@pytest.mark.parametrize(("features", "spread"), [(4, 0.1), (12, 0.7), (100, 1)])
def test_confidence_is_near_the_accuracy_with_a_handful_of_examples(each, features, spread):
    models = [a_handful(each, features, spread, seed) for seed in range(5)]
    gaps = [model.score(X, y) - model.answer(X).confidence.mean() for model, X, y in models]
    assert abs(np.mean(gaps)) < (0.25 if each == 1 else 0.17 if each < 5 else 0.11)


def test_no_rule_is_blamed_for_the_first_example_of_a_class():
    model = ps.StreamARTMAP().fit([[0.3, 9.8], [2.9, 7.1]], ["walk", "run"])
    assert [(rule.support, rule.accuracy) for rule in model.rules()] == [(1, 1), (1, 1)]


@seeds
def test_a_stuck_sensor_leaves_both_classes_whole(seed):
    X, y = blobs(800, classes=2, seed=seed)
    X[500:] = X[499]
    assert ps.StreamARTMAP().fit(X, y).score(*blobs(200, classes=2, seed=9)) > 0.9
