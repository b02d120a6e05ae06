"""The default learner on synthetic data."""

import numpy as np
import pytest

import pyart_stream as ps
from benchmarks import accuracy_trials as trials

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
both_widths = pytest.mark.parametrize("bits", [8, 16])
seeds = pytest.mark.parametrize("seed", range(5))


def blobs(n, classes=4, features=6, spread=0.4, seed=0):
    """The centres depend only on the shape, so another seed gives more of the same."""
    centres = np.random.default_rng(99).normal(0, 1, (classes, features))
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=n)
    return centres[y] + random.normal(0, spread, (n, features)), y


@pytest.mark.parametrize("seed", range(30))
def test_classes_whose_sizes_differ_ten_thousand_times_are_told_apart(seed):
    assert trials.accuracy(trials.light_levels(np.random.default_rng(seed))) > 0.99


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
def test_swapped_labels_are_followed_within_a_few_dozen_of_their_rows(classes, seed):
    X, y = blobs(4000, classes, seed=seed)
    swapped = np.where((np.arange(len(y)) >= 2000) & (y < 2), 1 - y, y)
    right = ps.StreamARTMAP().test_then_train(X, swapped) == swapped
    assert right[2000:][y[2000:] < 2][40:].mean() > 0.95


@seeds
def test_wrong_labels_are_not_taken_for_a_swap(seed):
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
    assert np.mean(model.answer(X[1000:] + 7).confidence < 0.5) > 0.97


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


@both_widths
@pytest.mark.parametrize(
    "rows", [slice(500, 505), slice(500, None, 20)], ids=["burst", "recurring"]
)
def test_a_repeated_error_code_does_not_blur_what_was_learned(bits, rows):
    X, y = blobs(1000)
    X[rows] = -9999
    assert ps.StreamARTMAP(bits=bits).fit(X, y).score(*blobs(500, seed=1)) > 0.96


@both_widths
def test_a_few_garbled_rows_seldom_blur_what_was_learned(bits):
    scores = []
    for row in range(900, 990, 3):
        X, y = blobs(1000)
        X[row : row + 2] = np.array([[2e9], [1e9]])
        scores.append(ps.StreamARTMAP(bits=bits).fit(X, y).score(*blobs(200, seed=1)))
    assert np.mean(np.array(scores) > 0.95) > 0.9


@seeds
def test_two_constant_levels_far_outside_the_range_come_to_be_told_apart(seed):
    X, y = blobs(1000, features=1, classes=2, spread=0.05)
    X[300::2], y[300::2] = 100_000 + seed, 2
    X[301::2], y[301::2] = 120_000 + seed, 3
    assert ps.StreamARTMAP().fit(X, y).predict(X[-2:]).tolist() == [2, 3]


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
