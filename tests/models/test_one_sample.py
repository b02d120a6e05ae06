"""One sample of numbers takes a shortcut through C, which must act as the general path does."""

import sys
from collections import OrderedDict

import numpy as np
import pytest

import pyart_stream as ps
from tests.support.samples import blobs

FORMS = {
    "tuple": tuple,
    "array": np.array,
    "strided array": lambda x: np.repeat(x, 2)[::2],
    "float32": lambda x: np.array(x, np.float32),
    "big-endian": lambda x: np.array(x, ">f8"),
    "dict": lambda x: dict(zip("abcd", x, strict=True)),
    "dict in another order": lambda x: dict(zip("dcba", x[::-1], strict=True)),
    "dict with number keys": lambda x: dict(enumerate(x)),
    "dict without the missing": lambda x: {k: v for k, v in zip("abcd", x, strict=True) if v == v},
    "another mapping": lambda x: OrderedDict(zip("abcd", x, strict=True)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_sample_teaches_the_same(form):
    X, y = blobs(spread=1)
    X = (8 * X).round()
    X[5::7, 1] = np.nan
    model, by_rows = ps.FuzzyARTMAP(), ps.FuzzyARTMAP()
    answers = []
    for x, label in zip(X.tolist(), y.tolist(), strict=True):
        answers.append(model.predict_one(FORMS[form](x)))
        model.learn_one(FORMS[form](x), label)
    assert answers == by_rows.test_then_train(X, y).tolist()


@pytest.mark.parametrize(
    "x", [bytes(32), np.zeros((1, 4)), np.zeros(5), [0, 0, 0], [0, 0, 0, "x"], [0, 0, 0, np.inf]]
)
def test_a_wrong_sample_is_refused_and_leaves_the_model_free(x):
    model = ps.StreamARTMAP().fit(*blobs())
    before = model.to_bytes()
    with pytest.raises(ValueError):
        model.learn_one(x, 0)
    with pytest.raises(ValueError):
        model.predict_one(x)
    assert model.to_bytes() == before and not model._lock._is_owned()


@pytest.mark.parametrize("learner", [ps.StreamARTMAP, ps.CBE, ps.FuzzyARTMAPRegressor])
def test_words_one_sample_at_a_time_teach_what_a_block_does(learner):
    X, y = blobs(features=2, spread=1)
    rows = [{"a": a, "word": f"w{round(5 * b)}", "late": None} for a, b in X.tolist()]
    for row in rows[30:]:
        row["late"] = "up" if row["a"] > 1 else "down"
    model, by_blocks = learner(), learner()
    for row, label in zip(rows, y.tolist(), strict=True):
        model.learn_one(row, label)
        by_blocks.partial_fit([row], [label])
    assert model.to_bytes() == by_blocks.to_bytes()
    assert [model.predict_one(row) for row in rows] == model.predict(rows).tolist()


def test_ctrl_c_inside_a_value_gets_through():
    class Interrupting:
        def __float__(self):
            raise KeyboardInterrupt

    model = ps.StreamARTMAP().fit(*blobs())
    with pytest.raises(KeyboardInterrupt):
        model.predict_one([0, 0, 0, Interrupting()])
    assert not model._lock._is_owned()


def test_no_reference_is_kept():
    label, x = "".join(["wa", "lk"]), np.ones(2)
    model = ps.StreamARTMAP()
    model.learn_one(x, label)
    before = list(map(sys.getrefcount, (label, x)))
    for _ in range(100):
        model.learn_one(x, model.predict_one(x))
    assert list(map(sys.getrefcount, (label, x))) == before


def test_probabilities_follow_the_classes_as_they_come_and_go():
    model = ps.StreamARTMAP().fit([[0], [1]], ["b", "c"])
    assert list(model.predict_proba_one([0])) == ["b", "c"]
    model.forget("c")
    model.learn_one([2], "a")
    assert list(model.predict_proba_one([2]).values()) == model.predict_proba([[2]])[0].tolist()
    assert list(model.predict_proba_one([2])) == ["a", "b"]


def test_a_prediction_from_before_a_class_was_forgotten_does_not_guide_the_next_lesson():
    X = np.random.default_rng(0).random((300, 2))
    asked, unasked = (ps.StreamARTMAP().fit(X, (3 * X[:, 0]).astype(int)) for _ in range(2))
    asked.predict_one([0.8, 0.5])
    for model in (asked, unasked):
        model.forget(2)
        model.learn_one([0.8, 0.5], 0)
    assert asked.to_bytes() == unasked.to_bytes()


def test_declining_a_sample_loses_no_reference():
    pack = ps.StreamARTMAP().fit([[1]], ["a"])._state.quick_pack
    before = sys.getrefcount(NotImplemented)
    assert all(pack([1, 2]) is NotImplemented for _ in range(100))
    assert sys.getrefcount(NotImplemented) > before - 50
