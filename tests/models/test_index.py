"""Long blocks are answered and learned through an index or a sketch, just as by a scan."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from tests.support.samples import blobs

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")

TOO_FEW_FOR_AN_INDEX = 25


def scanned(model, rows, ranks):
    starts = range(0, len(rows), TOO_FEW_FOR_AN_INDEX)
    engine = model._state.engine
    parts = [engine.run(rows[at : at + TOO_FEW_FOR_AN_INDEX], None, ranks) for at in starts]
    return np.concatenate(parts, axis=1)


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    features=st.sampled_from([1, 2, 7, 9, 40]),
    bits=st.sampled_from([8, 16]),
    levels=st.sampled_from([2, 5, 10**6]),
    capacity=st.sampled_from([1, 7, 16, 17, 49, 300]),
    vigilance=st.sampled_from([0, 0.7, 1]),
    alpha=st.sampled_from([0.001, 0.5]),
    choice=st.sampled_from(["weber", "limit", "difference", None]),
    kernel=st.sampled_from(["", "avx2"]),
)
def test_an_index_finds_the_categories_that_a_scan_does(
    seed, features, bits, levels, capacity, vigilance, alpha, choice, kernel
):
    rng = np.random.default_rng(seed)
    X, probes = (rng.integers(levels, size=(n, features)).astype(float) for n in (400, 531))
    probes[rng.random(probes.shape) < 0.02] = np.nan
    probes[rng.random(probes.shape) < 0.01] *= -50
    probes[77] = np.nan
    size = {"bits": bits, "max_categories": capacity}
    if choice:
        model = ps.FuzzyARTMAP(vigilance, alpha, choice=choice, match_tracking="MT+", **size)
    else:
        model = ps.StreamARTMAP(**size)
    engine = model.fit(X, rng.integers(min(5, capacity), size=len(X)))._state.engine
    if kernel and engine.kernel == "avx512":
        engine.kernel = kernel
    for ranks in 0, 3:
        assert np.array_equal(engine.run(probes, None, ranks), scanned(model, probes, ranks))


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize(
    ("features", "words", "capacity"), [(3, 0, 4096), (7, 2, 530), (35, 9, 700), (140, 0, 520)]
)
def test_learning_through_an_index_gives_the_bytes_of_plain_c(bits, features, words, capacity):
    """With boxes that are added, moved, merged and remapped while it is in use."""
    rng = np.random.default_rng(features)
    y = rng.integers(9, size={530: 6000, 520: 1000}.get(capacity, 2200))
    X = rng.normal(size=(9, features))[y] * 3 + rng.normal(size=(len(y), features))
    X[:, :words] = X[:, :words].round()
    X[:, -1] *= np.linspace(1, 40, len(y))
    X[rng.random(X.shape) < 0.01] = np.nan
    y[rng.random(len(y)) < 0.2] = 0
    results = []
    for kernel in None, "plain":
        model = ps.StreamARTMAP(bits=bits, max_categories=capacity, categorical=range(words))
        engine = model.fit(X[:1], y[:1])._state.engine
        engine.kernel = kernel or engine.kernel
        answers = model.answer(X, y, ranks=3), model.answer(X[:200], ranks=2)
        results.append([model.to_bytes(), *(x.probabilities.tobytes() for x in answers)])
    assert model.n_categories_ > 512
    assert results[0] == results[1]


def wide_table(kind, rng):
    rows, features = {"widest": (700, 2100), "many": (6500, 26)}.get(kind, (1100, 45))
    y = rng.integers(1000 if kind == "many" else 5, size=rows)
    y = np.sort(y) if kind == "in runs" else y
    X = rng.normal(size=(y.max() + 1, features))[y] + rng.normal(size=(rows, features))
    if kind == "ties":
        X = (X > 1.5).astype(float)
    elif kind == "tails":
        X = np.exp(3 * X)
    elif kind == "flat":  # neighbours are nearer than a mark
        X = X[:, :1] * rng.normal(size=features) + X / 1000
    elif kind == "words":
        X[:, :6] = X[:, :6].round()
    elif kind == "gaps":
        X[:, 0] = np.arange(rows)
        X[700::50, 1:4] = X[-20, 1:] = np.nan
    return X, y


@pytest.mark.parametrize("kernel", ["", "avx2"])
@pytest.mark.parametrize(
    "kind", ["in runs", "ties", "tails", "flat", "words", "gaps", "widest", "many"]
)
def test_learning_through_a_sketch_gives_the_bytes_of_a_scan(kind, kernel):
    X, y = wide_table(kind, np.random.default_rng(len(kind)))
    results = []
    for step in len(y), 100:
        size = {"max_categories": 4500 if kind == "many" else 800}
        model = ps.StreamARTMAP(**size, categorical=range(6 * (kind == "words")))
        engine = model.fit(X[:1], y[:1])._state.engine
        if kernel and engine.kernel == "avx512":
            engine.kernel = kernel
        spans = [slice(at, at + step) for at in range(0, len(y), step)]
        answers = [model.answer(X[span], y[span], ranks=2) for span in spans]
        found = [np.c_[x.categories, x.probabilities] for x in answers]
        results.append([model.to_bytes(), np.concatenate(found).tobytes()])
    assert model.n_categories_ > (4096 if kind == "many" else 512)
    assert results[0] == results[1]


def test_an_infinite_value_late_in_a_long_block_is_named():
    X, y = blobs(700)
    model = ps.StreamARTMAP().fit(X, y)
    X[600, 2] = np.inf
    with pytest.raises(ValueError, match="Row 600 holds an infinite value"):
        model.predict(X)


def test_a_block_between_predicting_and_learning_a_sample_changes_nothing():
    X, y = blobs(400, spread=1)
    plain, interrupted = ps.StreamARTMAP().fit(X, y), ps.StreamARTMAP().fit(X, y)
    interrupted.predict_one([0.5] * 4)
    interrupted.predict(X)
    for model in plain, interrupted:
        model.learn_one([0.5] * 4, 2)
    assert interrupted.to_bytes() == plain.to_bytes()
