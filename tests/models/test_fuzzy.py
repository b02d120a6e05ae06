"""Fuzzy ART and fuzzy ARTMAP against a plain reference and against artlib, on every kernel."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream._core.engine import KERNELS
from tests.support import data
from tests.support.reference import Reference
from tests.support.samples import STREAMING_BOXES, blobs, circle


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10**6),
    features=st.integers(1, 7),
    bits=st.sampled_from([8, 16]),
    levels=st.sampled_from([4, 250]),
    vigilance=st.sampled_from([0, 0.5, 0.875]),
    alpha=st.sampled_from([2**-10, 0.5]),
    beta=st.sampled_from([1.0, 0.25]),
    choice=st.sampled_from(["weber", "limit", "difference"]),
    tracking=st.sampled_from(["MT+", "MT-", None]),
)
def test_the_core_makes_exactly_the_references_categories(
    seed, features, bits, levels, vigilance, alpha, beta, choice, tracking
):
    rng, full = np.random.default_rng(seed), 255 if bits == 8 else 32767
    X = rng.integers(levels, size=(70, features)) * (full // (levels - 1))
    if tracking == "MT-":  # where a correction overrules an equal point, which the textbook lacks
        X = rng.permutation(np.unique(X, axis=0))
    y = rng.integers(3, size=len(X)).tolist()
    common = {"choice": choice, "bits": bits, "ranges": (0, full)}
    if tracking:
        model = ps.FuzzyARTMAP(vigilance, alpha, beta, match_tracking=tracking, **common)
    else:
        model = ps.FuzzyART(vigilance, alpha, beta, **common)
    reference = Reference(full, vigilance, alpha, beta, choice, tracking)
    for x, label in zip(X, y, strict=True):
        reference.learn(x, label if tracking else None)

    rules = sorted(model.fit(X, y).rules(), key=lambda rule: rule.category)
    assert [rule.cells for rule in rules] == reference.boxes().transpose(0, 2, 1).tolist()
    assert [rule.label for rule in rules] == reference.labels
    probes = rng.integers(full + 1, size=(10, features))
    assert model.predict(probes).tolist() == [reference.predict(x) for x in probes]


@pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
@pytest.mark.parametrize("learner", [*STREAMING_BOXES, ps.FuzzyART])
@pytest.mark.parametrize(("bits", "capacity"), [(16, 75), (8, 333), (16, 5000)])
def test_every_kernel_matches_plain_c_bit_for_bit(learner, bits, capacity, monkeypatch):
    X, y = blobs(capacity + 400, features=7, classes=9, spread=30)
    outcomes = {}
    for kernel in KERNELS:
        monkeypatch.setenv("PYART_KERNEL", kernel)
        model = learner(bits=bits, max_categories=capacity)
        try:
            model.fit(X, y)
        except ValueError as error:
            assert kernel != "plain" and "not a kernel this CPU can run" in str(error)
            continue
        assert model.kernel_ == kernel
        outcomes[kernel] = model.to_bytes(), model.predict_proba(X[:50] + 1).tobytes()
    assert set(outcomes.values()) == {outcomes["plain"]}


def test_mt_minus_does_not_creep_across_a_dense_model():
    line = np.arange(2001.0)[:, None]
    model = ps.FuzzyARTMAP(ranges=(0, 2000)).fit(line[:-1], range(2000))
    model.learn_one(line[-1], 0)
    assert model.predict(line).tolist() == [*range(2000), 0] and model.n_categories_ == 2001


@pytest.mark.slow
@pytest.mark.parametrize(("load", "top"), [(data.pendigits, 100), (data.letter, 15)])
@pytest.mark.parametrize("vigilance", [0.0, 0.75])
def test_accuracy_and_category_count_agree_with_artlib(data_dir, load, top, vigilance):
    artlib = pytest.importorskip("artlib")
    X, y, X_test, y_test = load()
    ours, theirs = [], []
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(len(y))
        model = ps.FuzzyARTMAP(vigilance, ranges=(0, top), match_tracking="MT+")
        ours.append((model.fit(X[order], y[order]).score(X_test, y_test), model.n_categories_))
        coded, coded_test = (np.c_[rows / top, 1 - rows / top] for rows in (X[order], X_test))
        peer = artlib.FuzzyARTMAP(vigilance, 0.001, 1.0).fit(coded, y[order], match_tracking="MT+")
        theirs.append(((peer.predict(coded_test) == y_test).mean(), peer.module_a.n_clusters))
    (accuracy, count), (peer_accuracy, peer_count) = np.mean(ours, 0), np.mean(theirs, 0)
    print(accuracy, peer_accuracy, count, peer_count)
    assert accuracy == pytest.approx(peer_accuracy, abs=0.007)
    assert count == pytest.approx(peer_count, rel=0.07)


def test_pendigits_in_file_order_gives_artlibs_figures(data_dir):
    X, y, X_test, y_test = data.pendigits()
    model = ps.FuzzyARTMAP(ranges=(0, 100), match_tracking="MT+").fit(X, y)
    assert (model.n_categories_, round(model.score(X_test, y_test), 4)) == (55, 0.9145)


def test_epochs_end_once_stable_with_the_training_set_learned():
    X, y = circle()
    model = ps.FuzzyARTMAP(epochs="stable").fit(X, y)
    assert 1 < model.n_epochs_ < 20
    assert model.score(X, y) > 0.995
    assert sum(rule.support for rule in model.rules()) == len(X)
    assert ps.FuzzyARTMAP(epochs=2).fit(X, y).n_epochs_ == 2


def test_voters_beat_one_network_and_go_on_learning_after_a_load():
    (X, y), test = circle(), circle(3000, seed=1)
    voters = ps.FuzzyARTMAP(voters=5).fit(X, y)
    assert voters.score(*test) > ps.FuzzyARTMAP().fit(X, y).score(*test) + 0.01
    assert [voters.predict_one(x) for x in test[0][:80]] == voters.predict(test[0][:80]).tolist()
    assert {rule.extra["network"] for rule in voters.explain_one(X[0])} == {1, 2, 3, 4, 5}
    loaded = ps.from_bytes(voters.to_bytes())
    for model in (voters, loaded):
        model.learn_one([3, 3], 7)
    assert loaded.to_bytes() == voters.to_bytes()
    assert loaded.predict_one([3, 3]) == 7
    with pytest.raises(ValueError, match="fit first"):
        ps.FuzzyARTMAP(voters=5).learn_one([0, 0], 1)


@pytest.mark.parametrize("power", [1, 4])
def test_distributed_prediction_sums_each_boxs_closeness(power):
    X, y = circle(400)
    model = ps.FuzzyARTMAP(0, 0.01, choice="difference", distributed=power, ranges=(0, 1)).fit(X, y)
    boxes = np.array([rule.cells for rule in model.rules()]) / 32767
    labels = np.array([rule.label for rule in model.rules()])
    probes = circle(500, seed=1)[0][:, None]
    gaps = np.maximum(np.maximum(boxes[..., 0] - probes, probes - boxes[..., 1]), 0).sum(axis=2)
    votes = (gaps + 0.01 * np.ptp(boxes, axis=2).sum(axis=1)) ** -power
    expected = votes[:, labels == 1].sum(axis=1) > votes[:, labels == 0].sum(axis=1)
    assert (model.predict(probes[:, 0]) == expected).mean() >= 0.995


def test_the_regressor_gets_finer_with_its_output_vigilance():
    X = np.random.default_rng(0).random((1500, 1))
    y = np.sin(2 * np.pi * X[:, 0]) ** 2
    for vigilance, bound in [(0.75, 0.08), (0.95, 0.015)]:
        model = ps.FuzzyARTMAPRegressor(output_vigilance=vigilance).fit(X[:1000], y[:1000])
        assert np.abs(model.predict(X[1000:]) - y[1000:]).mean() < bound
        low, high = model.predict_interval(X)
        assert (high - low).max() <= (1 - vigilance) * 1.1


def test_the_regressor_streams_saves_and_takes_several_outputs():
    X = np.random.default_rng(0).random((300, 2))
    Y = np.c_[100 * X[:, 0], -X[:, 1]]
    whole = ps.FuzzyARTMAPRegressor().fit(X, Y)
    model = ps.from_bytes(ps.FuzzyARTMAPRegressor().fit(X[:100], Y[:100]).to_bytes())
    for x, outputs in zip(X[100:], Y[100:], strict=True):
        model.learn_one(x, outputs)
    assert model.to_bytes() == whole.to_bytes()
    assert model.predict_one([0.5, 0.5]) == pytest.approx([50, -0.5], rel=0.15)
    assert len(model.rules()[0].label) == 2


def test_the_regressor_keeps_its_output_boxes_small_once_they_run_out():
    X = np.random.default_rng(0).random((5500, 6))
    model = ps.FuzzyARTMAPRegressor().fit(X[:5000], X[:5000])
    assert model.score(X[5000:], X[5000:]) > 0.8


def test_clusters_keep_their_numbers_when_one_is_forgotten():
    model = ps.FuzzyART(0.9, ranges=(0, 10))
    for x in (1, 5, 9):
        model.learn_one([x])
    model.forget(0)
    assert model.predict([[5], [9]]).tolist() == [1, 2]
    model.learn_one([3])
    assert model.predict([[3], [5], [9]]).tolist() == [0, 1, 2]


@settings(max_examples=150)
@given(
    values=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=3),
    seed=st.integers(0, 999),
    given_ranges=st.booleans(),
)
def test_the_fastest_kernel_encodes_any_double_as_plain_c_does(values, seed, given_ranges):
    low, high, rng = min(values[:2]), max(values[:2]), np.random.default_rng(seed)
    shares = rng.random((40, 11)).round(rng.integers(1, 9))
    X = np.clip(low * (1 - shares) / 2 + high * shares / 2, -8e307, 8e307) * 2
    X[rng.random(X.shape) < 0.05] = values[-1]
    saved = set()
    for kernel in ("", "plain"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYART_KERNEL", kernel)
            model = ps.FuzzyART(1.0, ranges=(low, high) if given_ranges else None)
            saved.add(model.fit(X).to_bytes())
    assert len(saved) == 1


@pytest.mark.parametrize("row", [0, 1, 150])
@pytest.mark.parametrize("wild", [1e9, -1e300])
def test_a_lone_wild_output_is_neither_clipped_nor_coarsens_the_others(row, wild):
    X = np.random.default_rng(0).random((300, 1))
    y = 10 * X[:, 0]
    X[row], y[row] = 1.5, wild
    model = ps.from_bytes(ps.FuzzyARTMAPRegressor().fit(X, y).to_bytes())
    assert model.predict_one([1.5]) == wild
    assert np.abs(np.delete(model.predict(X) - y, row)).mean() < 0.3
