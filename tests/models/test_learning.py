"""What every learner promises, above all the faults that users of similar tools have reported."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from tests.support.samples import CLASSIFIERS, STREAMING, STREAMING_BOXES, blobs

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
streaming = pytest.mark.parametrize("learner", STREAMING)
streaming_boxes = pytest.mark.parametrize("learner", STREAMING_BOXES)
classifiers = pytest.mark.parametrize("learner", CLASSIFIERS)


@classifiers
def test_a_value_outside_the_ranges_seen_gets_an_answer(learner):
    model = learner().fit([[10], [20]], ["a", "b"])
    assert model.predict_one([21]) in ("ab" if learner is ps.CBE else "b")


@streaming
def test_a_column_that_was_constant_is_used_once_it_decides_the_class(learner):
    rng = np.random.default_rng(0)
    model = learner().fit(np.c_[rng.random(500), np.full(500, 7.0)], ["rest"] * 500)
    y = rng.integers(2, size=400)
    X, labels = np.c_[rng.random(400), 7.0 + 5 * y], np.array(["rest", "moving"])[y]
    model.partial_fit(X[:300], labels[:300])
    assert model.score(X[300:], labels[300:]) >= 0.98
    assert np.isfinite(model.predict_proba(X)).all()


@pytest.mark.parametrize("learner", [*STREAMING, ps.FuzzyART])
@settings(max_examples=12)
@given(seed=st.integers(0, 999), cut=st.integers(1, 59))
def test_the_model_bytes_do_not_depend_on_how_the_rows_arrive(learner, seed, cut):
    X, y = blobs(60, spread=0.6, seed=seed)
    X[np.random.default_rng(seed).random(X.shape) < 0.05] = np.nan
    whole = learner().fit(X, y)
    parts = learner().partial_fit(X[:cut], y[:cut]).partial_fit(X[cut:], y[cut:])
    resumed = ps.from_bytes(learner().fit(X[:cut], y[:cut]).to_bytes()).partial_fit(
        X[cut:], y[cut:]
    )
    singly, tested, answers = learner(), learner(), []
    for row, label in zip(X.tolist(), y.tolist(), strict=True):
        answers.append(singly.predict_one(row))
        singly.learn_one(row, label)
    assert tested.test_then_train(X, y).tolist() == answers
    assert len({model.to_bytes() for model in (whole, parts, resumed, singly, tested)}) == 1


@classifiers
def test_labels_come_back_as_given_through_save_and_load(learner, tmp_path):
    labels = [-1, 10, "10", 'naïve, "x"', "A", "a", 2**70]
    X = [[index] for index in range(len(labels))]
    learner().fit(X, labels).save(tmp_path / "m.art")
    model = ps.load(tmp_path / "m.art")
    assert model.predict(X).tolist() == [model.predict_one(x) for x in X] == labels
    assert model.classes_.tolist() == [-1, 10, 2**70, "10", "A", "a", 'naïve, "x"']


@classifiers
def test_a_missing_value_is_skipped_and_harms_no_later_answer(learner):
    X, y = blobs(300)
    gappy = np.where(np.random.default_rng(1).random(X.shape) < 0.1, np.nan, X)
    model = learner().fit(gappy, y)
    assert model.score(*blobs(seed=1)) >= 0.98
    assert model.predict_one([None, "?", X[0, 2], X[0, 3]]) == y[0]
    assert model.predict_one([None] * 4) is None
    assert model.predict_proba_one([np.nan] * 4) == {}


@pytest.mark.parametrize("learner", [*STREAMING_BOXES, ps.MicroARTMAP])
def test_a_missing_value_lowers_the_confidence(learner):
    X, y = blobs()
    model = learner().fit(X, y)
    assert model.classify_one([None, *X[0, 1:]]).confidence < model.classify_one(X[0]).confidence


@streaming
@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1.0, 2.0], "a", "2 features.* 1 features"),
        ([float("inf")], "a", "infinite"),
        ([float("-inf")], "new", "infinite"),
        (["word"], "a", "'word'"),
        ([[1.0]], "a", "shape"),
        ([1.0], 0.5, "continuous"),
        ([1.0], None, "label"),
    ],
)
def test_a_rejected_sample_leaves_the_model_bytes_unchanged(learner, x, y, message):
    model = learner().fit([[1.0], [2.0]], ["a", "b"])
    before = model.to_bytes()
    with pytest.raises(ValueError, match=message):
        model.learn_one(x, y)
    assert model.to_bytes() == before


@streaming
def test_a_block_with_one_bad_row_is_refused_whole(learner):
    X, y = blobs()
    model = learner().fit(X, y)
    before = model.to_bytes()
    X[150, 2] = np.inf
    for teach in (model.partial_fit, model.fit, model.test_then_train):
        with pytest.raises(ValueError, match=r"Row 150 .*'x3'"):
            teach(X, y + 5)
    assert model.to_bytes() == before


@classifiers
def test_predicting_leaves_the_model_bytes_unchanged(learner):
    model = learner().fit(*blobs())
    before = model.to_bytes()
    for x in blobs(100, spread=50)[0]:
        model.classify_one(x)
    assert model.to_bytes() == before


@streaming_boxes
def test_old_classes_outlast_a_long_run_of_another_in_a_full_model(learner):
    X, y = blobs(60, classes=2)
    model = learner(max_categories=12).fit(X, y)
    others = np.random.default_rng(0).uniform(3, 6, (5000, 4))
    model.partial_fit(others, [2] * 5000)
    assert model.score(X, y) >= 0.95


@streaming
@pytest.mark.parametrize("context", [0, 60])
def test_a_correction_takes_hold_and_categories_do_not_pile_up(learner, context):
    model, x = learner(), [5.0, -2.0, 5.0, 5.0]
    if context:
        model.fit(*blobs(context))
    model.learn_one(x, "a")
    before = model.n_categories_
    for time in range(100):
        model.learn_one(x, "b")
        assert time < 4 or model.predict_one(x) == "b"
    assert model.n_categories_ <= before + 2


@pytest.mark.parametrize("learner", [ps.StreamARTMAP, ps.FuzzyARTMAP])
def test_contradictory_duplicates_do_not_pile_up(learner):
    rng = np.random.default_rng(0)
    X = rng.random((25, 2))[rng.integers(25, size=5000)]
    assert learner().fit(X, rng.integers(2, size=5000)).n_categories_ <= 150


@classifiers
def test_an_input_a_million_ranges_away_has_almost_no_confidence(learner):
    X, y = blobs()
    model = learner().fit(X, y)
    assert model.classify_one(X[0]).confidence > 0.7
    assert model.classify_one(X[0] + 3e6).confidence < 0.01


@streaming
def test_memory_is_the_same_after_a_million_samples(learner):
    X, y = blobs(50_000, features=2, spread=1.0)
    model = learner() if learner is ps.CBE else learner(max_categories=64)
    model.partial_fit(X[:1000], y[:1000])
    size = model.nbytes
    tracemalloc.start()
    for _ in range(20):
        model.partial_fit(X, y)
    grown = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert model.n_samples_seen_ == 1_001_000
    assert model.nbytes == size
    assert grown < 50_000


@pytest.mark.parametrize("learner", [ps.StreamARTMAP, ps.FuzzyARTMAP])
def test_a_full_model_says_so_once_and_goes_on_learning(learner):
    model = learner(memory=1500)
    with pytest.warns(ps.CapacityWarning, match="full") as warned:
        for x, y in zip(*blobs(600, spread=2.0), strict=True):
            model.learn_one(x, y)
    assert len(warned) == 1
    assert model.is_full_
    assert model.nbytes <= 1500
    model.learn_one([-4, 7, -4, 7], "new")
    assert model.predict_one([-4, 7, -4, 7]) == "new"


@streaming
def test_a_forgotten_class_is_gone_and_its_place_is_reused(learner):
    X, y = blobs()
    model = learner().fit(X, y)
    model.forget(1)
    assert set(model.predict(X)) == set(model.classes_) == {0, 2}
    model = ps.from_bytes(model.to_bytes()).partial_fit(X[y == 1], ["again"] * (y == 1).sum())
    assert model.predict(X).tolist() == [label if label != 1 else "again" for label in y]
    for label in model.classes_:
        model.forget(label)
    assert model.predict_one(X[0]) is None
    with pytest.raises(ValueError, match="no class 1"):
        model.forget(1)


@classifiers
def test_probabilities_agree_with_the_answer_and_the_ranking(learner):
    model = learner().fit(*blobs(300, classes=7, spread=0.2))
    X = blobs(60, classes=7, spread=3, seed=1)[0]
    shares = model.predict_proba(X)
    assert np.allclose(shares.sum(axis=1), 1)
    assert (model.classes_[shares.argmax(axis=1)] == model.predict(X)).all()
    for x, row in zip(X, shares, strict=True):
        decision = model.classify_one(x)
        assert decision.ranking[0] == (model.predict_one(x), decision.confidence)
        assert len({label for label, _ in decision.ranking}) == 5
        assert list(model.predict_proba_one(x).values()) == row.tolist()


@streaming_boxes
@pytest.mark.parametrize(("scale", "offset"), [(1e-3, 1.8e9), (1e6, -5), (1e-200, 0), (1e300, 0)])
def test_units_do_not_matter(learner, scale, offset):
    (X, y), (X_test, _) = blobs(spread=0.3), blobs(spread=0.3, seed=1)
    plain = learner().fit(X, y).predict(X_test)
    scaled = learner().fit(X * scale + offset, y).predict(X_test * scale + offset)
    assert (plain == scaled).mean() >= 0.98


@streaming_boxes
@pytest.mark.parametrize("row", [0, 1, 100])
@pytest.mark.parametrize("spike", [1e9, -3e38])
def test_one_spike_does_not_spoil_a_feature(learner, row, spike):
    X, y = blobs(features=1)
    X[row] = spike
    assert learner().fit(X, y).score(*blobs(features=1, seed=1)) >= 0.95


def test_the_stated_limits_work_and_more_is_refused():
    wide = np.random.default_rng(0).random((3, 16384))
    assert ps.StreamARTMAP(max_categories=8).fit(wide, [0, 1, 2]).predict(wide).tolist() == [
        0,
        1,
        2,
    ]
    with pytest.raises(ValueError, match="too little"):
        ps.StreamARTMAP(memory=100).fit([[0]], [0])
    with pytest.raises(ValueError, match=r"3 classes.*max_classes"):
        ps.CBE(max_classes=2).fit([[0], [1], [2]], [0, 1, 2])


@pytest.mark.parametrize(
    ("model", "count"),
    [
        (ps.FuzzyARTMAP(max_categories=65535, ranges=(0, 255)), 65535),
        (ps.CBE(max_classes=4096), 4096),
    ],
    ids=["fuzzy", "cbe"],
)
@pytest.mark.slow
def test_the_most_categories_and_classes_are_all_usable(model, count):
    X = np.c_[np.divmod(np.arange(count), 256)]
    model.fit(X, np.arange(count))
    assert model.n_categories_ == count
    assert ps.from_bytes(model.to_bytes()).predict(X[::97]).tolist() == list(range(0, count, 97))


@pytest.mark.parametrize("learner", [*STREAMING, ps.FuzzyART])
def test_a_row_with_nothing_in_it_teaches_nothing_not_even_its_label(learner):
    rows, labels = [[1, "sun"], [9, "rain"], [4, "sun"]], ["a", "b", "a"]
    model = learner()
    for row, label in zip(rows, labels, strict=True):
        model.learn_one([None, None], "a")
        model.learn_one([None, None], "never")
        model.learn_one(row, label)
    block = learner().fit([[None, None], *rows], ["never", *labels])
    assert model.to_bytes() == block.to_bytes() == learner().fit(rows, labels).to_bytes()
    with pytest.raises(ValueError, match="0 samples"):
        learner().fit([[None, None]], ["never"])
