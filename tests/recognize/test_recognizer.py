"""Recognizer's own promises, shown with front ends that are easy to reason about."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.recognize.front_end import Features

pytestmark = pytest.mark.portable


class Padded(ps.FrontEnd):
    """A list of up to three numbers. It is also learned a little larger."""

    kind, variants = "none", 2

    def __init__(self, networks=False):
        self.networks = networks

    @property
    def network_widths(self):
        return (1, 2, 3) if self.networks else ()

    def encode(self, samples, learning):
        rows = np.array([[*x, *[np.nan] * (3 - len(x))] for x in samples]).reshape(-1, 1, 3)
        return Features(rows * [[1], [1.01]] if learning else rows)


X = [[1, 1, 1], [9, 9, 9], [1, 9], [9, 1]]
Y = ["low", "high", "up", "down"]


@pytest.fixture(params=[False, True], ids=["one network", "three networks"])
def new(request):
    return lambda model=None: ps.Recognizer(Padded(request.param), model)


def test_it_answers_as_a_model_does(new):
    recognizer = new()
    assert recognizer.predict_one(X[0]) is None
    with pytest.raises(ValueError, match="learned nothing yet"):
        recognizer.predict(X)
    assert recognizer.fit(X, Y).score(X, Y) == 1
    assert recognizer.classes_.tolist() == sorted(Y)
    assert recognizer.n_samples_seen_ == len(X) == recognizer.model_.n_samples_seen_ / 2
    assert [recognizer.classify_one(x).label for x in X] == Y
    for x, shares in zip(X, recognizer.predict_proba(X), strict=True):
        assert list(recognizer.predict_proba_one(x).values()) == pytest.approx(shares)
        assert shares.sum() == pytest.approx(1)
    recognizer.forget("up")
    assert "up" not in recognizer.predict(X)


def test_an_empty_sample_has_no_answer_and_adds_no_class(new):
    recognizer = new().fit(X, Y)
    before = recognizer.to_bytes()
    recognizer.learn_one([], "nothing")
    assert recognizer.predict_one([]) is None
    assert recognizer.to_bytes() == before


def test_a_batch_equals_a_loop(new):
    looped, answers = new(), []
    for x, y in zip(X * 2, Y * 2, strict=True):
        answers.append(looped.predict_one(x))
        looped.learn_one(x, y)
    batch = new()
    assert batch.test_then_train(X * 2, Y * 2).tolist() == answers
    assert batch.to_bytes() == looped.to_bytes() == new().fit(X * 2, Y * 2).to_bytes()


@pytest.mark.parametrize("taught", [0, 4])
def test_a_loaded_or_unpickled_copy_goes_on_as_the_original_does(new, taught, tmp_path):
    original = new(ps.FuzzyARTMAP(vigilance=0.9)).partial_fit(X[:taught], Y[:taught])
    original.rate = 99.5
    original.save(tmp_path / "model.art")
    copies = [ps.load(tmp_path / "model.art"), pickle.loads(pickle.dumps(original))]
    for recognizer in [original, *copies]:
        recognizer.learn_one([5, 5], "middle")
    for copy in copies:
        assert isinstance(copy, ps.Recognizer)
        assert copy.rate == 99.5
        assert copy.to_bytes() == original.to_bytes()


def test_threads_lose_no_sample(new):
    recognizer = new()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(recognizer.learn_one, X * 50, Y * 50))
    assert recognizer.n_samples_seen_ == 200


def test_a_clustering_model_needs_no_labels():
    time = np.arange(32)[:, None]
    windows = [np.sin(time * pace) for pace in (0.2, 2.5)]
    whole, single = (ps.Recognizer(ps.Window(32), ps.FuzzyART()) for _ in range(2))
    whole.fit(windows)
    for window in windows:
        single.learn_one(window)
    assert whole.n_samples_seen_ == 2
    assert whole.to_bytes() == single.to_bytes()
    with pytest.raises(ValueError, match="requires y"):
        ps.Recognizer(ps.Window(32)).fit(windows)
