"""Growing with the classes, refusing those that find no room, and resizing."""

import pickle

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream._core import offline
from tests.support import data
from tests.support.samples import blobs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GROWING = [ps.StreamARTMAP, ps.FuzzyARTMAP]
BOXED = [*GROWING, ps.MicroARTMAP, ps.ProbART, ps.FuzzyART, ps.FuzzyARTMAPRegressor]
BAR, CROSS = [[(0, 0), (9, 0)]], [[(0, 5), (9, 5)], [(5, 0), (5, 9)]]


def many_classes(classes, each=1):
    random = np.random.default_rng(0)
    y = np.arange(classes).repeat(each)
    return random.random((classes, 6))[y] + random.normal(0, 0.002, (len(y), 6)), y


def noisy(rows=1500):
    random = np.random.default_rng(0)
    y = random.integers(6, size=rows)
    return 3 * np.eye(6)[y] + random.normal(size=(rows, 6)), y


def answers(model, X):
    return (model.predict_proba if hasattr(model, "classes_") else model.predict)(X).tolist()


# ---- Growth ----


@pytest.mark.parametrize("learner", GROWING)
def test_without_a_budget_every_class_can_be_answered(learner):
    X, y = many_classes(4500)
    model = learner().fit(X, y)
    assert model.capacity_ >= 4 * 4500
    assert len(offline.labels_in_use(model._state.network)) == 4500
    assert model.score(X, y) > 0.99


@pytest.mark.parametrize("learner", GROWING)
def test_growth_does_not_depend_on_how_the_rows_come(learner):
    X, y = many_classes(1100, each=2)
    whole, parts, single, said = learner(), learner(), learner(), []
    expected = whole.test_then_train(X, y).tolist()
    for start in range(0, len(y), 131):
        parts = pickle.loads(pickle.dumps(parts.partial_fit(X[start:][:131], y[start:][:131])))
    for x, label in zip(X.tolist(), y.tolist(), strict=True):
        said.append(single.predict_one(x))
        single.learn_one(x, label)
    assert whole.capacity_ == 8192
    assert whole.to_bytes() == parts.to_bytes() == single.to_bytes()
    assert said == expected


@pytest.mark.parametrize(("classes", "kept"), [(256, True), (257, False)])
def test_profiles_grow_to_256_classes(classes, kept):
    model = ps.StreamARTMAP().fit(*many_classes(classes))
    assert offline.has_profiles(model._state.network) == kept


# ---- Refusal ----


@pytest.mark.parametrize("learner", GROWING)
def test_a_class_with_no_room_is_refused_and_nothing_is_learned(learner):
    X, y = many_classes(6, each=3)
    model = learner(max_categories=5).fit(X[:15], y[:15])
    before = model.to_bytes()
    for lesson in (model.partial_fit, X, y), (model.learn_one, X[-1], y[-1]), (model.fit, X, y):
        with pytest.raises(ValueError, match=r"6 classes.*room for 5.*resize"):
            lesson[0](*lesson[1:])
        assert model.to_bytes() == before
    assert model.resize(max_categories=6).partial_fit(X, y).score(X, y) == 1


def test_each_stroke_network_has_its_own_room():
    pen = ps.Recognizer(ps.Strokes(), ps.StreamARTMAP(max_categories=2))
    pen.fit([BAR, BAR, CROSS], ["a", "b", "c"])
    before = pen.to_bytes()
    for lesson in (pen.learn_one, BAR, "c"), (pen.partial_fit, [CROSS, BAR], ["c", "d"]):
        with pytest.raises(ValueError, match="room for 2"):
            lesson[0](*lesson[1:])
        assert pen.to_bytes() == before
    pen.resize(max_categories=9).learn_one(BAR, "c")
    assert ps.from_bytes(pen.to_bytes()).capacity_ == pen.capacity_ == 6 * 9


def test_a_board_refuses_a_class_that_it_has_no_room_for(plug_in):
    from pyart_stream.bridge import Board

    model = ps.StreamARTMAP(max_categories=2).fit([[1], [5]], ["a", "b"])
    with Board(plug_in().port) as board:
        board.push(model)
        with pytest.raises(ValueError, match=r"room for 2.*push"):
            board.learn_one([9], "c")
        assert board.pull().to_bytes() == model.to_bytes()


# ---- Resizing ----


@pytest.mark.parametrize("learner", BOXED)
def test_growing_and_giving_up_unused_room_lose_nothing(learner):
    X, y = noisy(400)
    model = learner(max_categories=1000).fit(X, y)
    before, expected = model.to_bytes(), answers(model, X)
    for size in {"memory": 1_000_000}, {}, {"max_categories": 1000}:
        assert answers(model.resize(**size), X) == expected
        assert model.nbytes <= size.get("memory", np.inf) + 20_000 * (learner is BOXED[-1])
        assert ps.from_bytes(model.to_bytes()).to_bytes() == model.to_bytes()
    assert model.to_bytes() == before


@pytest.mark.parametrize("learner", [*GROWING, ps.ProbART])
@pytest.mark.parametrize("size", [6, 20, 60])
def test_shrinking_keeps_every_class_and_the_model_goes_on_learning(learner, size):
    X, y = noisy()
    model = learner().fit(X[:1000], y[:1000]) if learner in GROWING else learner(0.7).fit(X, y)
    score, samples = model.score(X[1000:], y[1000:]), model.n_samples_seen_
    model.resize(max_categories=size)
    assert model.n_categories_ <= model.capacity_ == size
    assert set(model.predict(X)) == set(y) and model.n_samples_seen_ == samples
    assert model.score(X[1000:], y[1000:]) > score - 0.05
    copy = ps.from_bytes(model.to_bytes()).partial_fit(X, y)
    for x, label in zip(X, y, strict=True):
        model.learn_one(x, label)
    assert model.to_bytes() == copy.to_bytes()


def test_shrinking_keeps_words_apart():
    random = np.random.default_rng(0)
    towns = random.integers(12, size=2000)
    X = [[f"town {town}", random.normal()] for town in towns]
    assert ps.StreamARTMAP().fit(X, towns % 3).resize(max_categories=60).score(X, towns % 3) > 0.98


def test_a_clustering_model_keeps_its_busiest():
    model = ps.FuzzyART(0.95, ranges=(0, 10)).fit([[1], [5], [5], [9], [9]])
    assert model.resize(max_categories=2).classes_.tolist() == [1, 2]
    assert ps.from_bytes(model.to_bytes()).predict([[5], [9]]).tolist() == [1, 2]


def test_voters_share_the_new_budget():
    model = ps.FuzzyARTMAP(voters=3).fit(*noisy()).resize(memory=9000)
    assert 8500 < model.nbytes <= 9000
    assert model.score(*noisy()) > 0.85


@pytest.mark.parametrize(
    ("size", "message"),
    [
        ({"max_categories": 5}, "6 classes"),
        ({"memory": 100}, "too little"),
        ({"memory": "1k"}, "whole number"),
    ],
)
def test_a_size_that_cannot_be_is_refused(size, message):
    model = ps.StreamARTMAP().fit(*noisy(100))
    before = model.to_bytes(), model.get_params()
    with pytest.raises(ValueError, match=message):
        model.resize(**size)
    assert (model.to_bytes(), model.get_params()) == before
    with pytest.raises(ValueError, match=message):
        model.set_params(**size).partial_fit(*noisy(10))


def test_set_params_resizes_and_a_model_with_no_boxes_cannot():
    X, y = blobs(300)
    one, other = (ps.StreamARTMAP().fit(X, y) for _ in range(2))
    assert one.set_params(memory=3000).to_bytes() == other.resize(memory=3000).to_bytes()
    assert one.nbytes <= 3000
    assert ps.StreamARTMAP().resize(memory=3000).memory == 3000
    for model in ps.CBE(), one.compact(3):
        with pytest.raises(ValueError, match="cannot be resized"):
            model.resize(memory=3000)


@pytest.mark.parametrize(("split", "memory"), [(data.pendigits, 5000), (data.letter, 40_000)])
def test_a_shrunk_model_is_about_as_good_as_one_trained_at_its_size(data_dir, split, memory):
    X, y, *test = split()
    shrunk = ps.StreamARTMAP(bits=8).fit(X, y).resize(memory=memory)
    assert shrunk.nbytes <= memory
    assert (
        shrunk.score(*test) > ps.StreamARTMAP(bits=8, memory=memory).fit(X, y).score(*test) - 0.02
    )
