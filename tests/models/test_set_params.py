"""A parameter that is changed on a trained model takes effect or is refused."""

import copy

import pytest

import pyart_stream as ps
from tests.support.samples import blobs

X, Y = blobs(200, features=2, spread=0.4)
LEARNERS = [ps.StreamARTMAP, ps.FuzzyARTMAP, ps.FuzzyART, ps.ProbART, ps.CBE]
LEARNERS += [ps.FuzzyARTMAPRegressor]
OTHER_VALUES = {
    **{"vigilance": 0.97, "alpha": 0.9, "beta": 0.5, "choice": "difference", "epochs": 2},
    **{"match_tracking": "MT+", "random_state": 5, "output_vigilance": 0.1, "voters": 2},
    **{"distributed": 2, "max_classes": 9, "max_categories": 500, "memory": 50_000, "bits": 8},
    **{"ranges": (-9, 9), "output_ranges": (0, 2), "categorical": [0], "max_values": 5},
    "bins": "range",
}


def one_by_one(model, rows, labels):
    for x, y in zip(rows.tolist(), labels.tolist(), strict=True):
        model.learn_one(x, y)
    return model


@pytest.mark.parametrize("teach", [one_by_one, lambda model, *data: model.partial_fit(*data)])
@pytest.mark.parametrize("learner", LEARNERS)
def test_each_parameter_acts_as_if_given_at_the_start_or_is_refused(learner, teach):
    for name, default in learner().get_params().items():
        model = learner().fit(X[:1], Y[:1])
        before = model.to_bytes()
        model = copy.deepcopy(model.set_params(**{name: OTHER_VALUES[name]}))
        if model.to_bytes() != before:
            expected = learner(**{name: OTHER_VALUES[name]}).partial_fit(X[:1], Y[:1])
        else:
            with pytest.raises(ValueError, match=f"{name} cannot change"):
                teach(model, X[:1], Y[:1])
            assert model.set_params(**{name: default}).to_bytes() == before
            expected = ps.from_bytes(before)
        assert teach(model, X, Y).to_bytes() == teach(expected, X, Y).to_bytes()
        assert ps.from_bytes(model.to_bytes()).get_params() == model.get_params()


@pytest.mark.parametrize("model", [ps.FuzzyARTMAP(voters=2), ps.ProbART(0.5)], ids=repr)
def test_a_higher_vigilance_makes_more_boxes_from_the_next_lesson(model):
    relaxed = copy.deepcopy(model.fit(X[:100], Y[:100]))
    one_by_one(model.set_params(vigilance=0.98), X[100:], Y[100:])
    assert model.n_categories_ > one_by_one(relaxed, X[100:], Y[100:]).n_categories_ + 30


def test_a_bad_value_is_refused_at_the_next_lesson_and_fit_takes_any_good_one():
    model = ps.FuzzyARTMAP().fit(X, Y)
    answers = model.predict(X)
    with pytest.raises(ValueError, match="vigilance must be a number"):
        model.set_params(vigilance=7).learn_one(X[0], 0)
    assert (model.predict(X) == answers).all()
    one_by_one(model.set_params(vigilance=0.5, bits=8).fit(X, Y), X, Y)
    assert ps.from_bytes(model.to_bytes()).bits == 8


def test_a_recognizer_hands_the_change_to_each_of_its_networks():
    line, cross = [[(0, 0), (9, 9)]], [[(0, 0), (9, 9)], [(0, 9), (9, 0)]]
    pen = ps.Recognizer(ps.Strokes(), ps.FuzzyARTMAP()).fit([line], ["l"])
    pen.set_params(model__vigilance=0.9).learn_one(cross, "x")
    assert ps.from_bytes(pen.to_bytes()).model_.vigilance == 0.9
    with pytest.raises(ValueError, match="bits cannot change"):
        pen.set_params(model__bits=8).learn_one(line, "l")
