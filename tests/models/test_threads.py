"""Sharing between threads. test_pythons.py runs these without a GIL too."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import pyart_stream as ps
from tests.support.samples import blobs


def test_a_model_shared_by_threads_stays_whole():
    X, y = blobs(1500, spread=0.05, classes=4)
    model = ps.StreamARTMAP()

    def work(label):
        own = X[y == label]
        for x in own:
            model.learn_one(x, f"class {label}")
        model.partial_fit(own, [f"class {label}"] * len(own))
        return ps.from_bytes(model.to_bytes()).predict_one(own[-1])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [f"class {label}" for label in range(4)]
    assert model.n_samples_seen_ == 2 * len(X)


@pytest.mark.parametrize("sample", [[0.0, 0.0], {"x": 0.0, "y": 0.0}], ids=["list", "dict"])
def test_a_sample_may_be_overwritten_while_it_is_read(sample):
    model = ps.StreamARTMAP().fit([{"x": 0, "y": 0}, {"x": 9, "y": 9}], ["low", "high"])
    place = "x" if isinstance(sample, dict) else 0

    def overwrite():
        for step in range(200_000):
            sample[place] = step * 1e-6

    with ThreadPoolExecutor(1) as pool:
        writing, answers = pool.submit(overwrite), set()
        while not (answers and writing.done()):
            answers.add(model.predict_one(sample))
    assert answers == {"low"}


def test_a_front_end_may_be_shared():
    pen = ps.Recognizer(ps.Ink())
    shapes = {"-": [[(0, 0), (9, 0)]], "|": [[(0, 0), (0, 9)]], "v": [[(0, 0), (4, 9), (9, 0)]]}
    pen.fit(list(shapes.values()), list(shapes))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(pen.predict_one, [*shapes.values()] * 200)) == [*shapes] * 200
