"""Recognizer's own promises, shown with front ends that are easy to reason about."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.models.front_end import Features, FrontEnd

pytestmark = pytest.mark.portable


class Padded(FrontEnd):
    """A list of up to three numbers. It is also learned a little larger."""

    kind, _variants = "none", 2

    def __init__(self, networks=False):
        self.networks = networks

    @property
    def _network_widths(self):
        return (1, 2, 3) if self.networks else ()

    def _encode(self, samples, learning):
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


def test_it_has_every_method_of_a_model_in_a_form_that_knows_its_front_end():
    needs_no_learner = {"score", "save", "to_bytes"}
    methods = {name for name in dir(ps.Learner) if callable(getattr(ps.Learner, name))}
    assert {
        name for name in methods - set(vars(ps.Recognizer)) if name[0] != "_"
    } == needs_no_learner


@pytest.mark.parametrize("with_data", [False, True])
def test_it_can_be_compacted_and_pruned(new, with_data):
    recognizer = new().fit(X * 3, Y * 3)
    before = recognizer.to_bytes()
    compacted = ps.from_bytes(recognizer.compact(4, *(X, Y) * with_data).to_bytes())
    assert compacted.predict(X).tolist() == Y
    assert compacted.n_categories_ <= 4
    assert compacted.agreement_ > 0.9
    assert recognizer.prune(X, Y).predict(X).tolist() == Y
    assert recognizer.to_bytes() == before
    with pytest.raises(ValueError, match="max_rules must be"):
        recognizer.compact(0)


def test_with_few_rules_a_class_keeps_the_network_where_it_is_commonest():
    samples = [[1], [1, 1], [1, 1.1], [1.1, 1], [9, 9, 9]]
    compacted = ps.Recognizer(Padded(True)).fit(samples, [*"aaaab"]).compact(2)
    assert compacted.predict(samples).tolist() == [None, *"aaab"]


@pytest.mark.parametrize(
    "model", [ps.FuzzyARTMAP(voters=3), ps.CBE(), ps.ProbART(), ps.MicroARTMAP()], ids=repr
)
def test_any_learner_serves_as_the_networks_of_several_widths(model):
    recognizer = ps.from_bytes(ps.Recognizer(Padded(True), model).fit(X * 5, Y * 5).to_bytes())
    assert recognizer.predict(X).tolist() == [recognizer.predict_one(x) for x in X] == Y
    answers = recognizer.answer(X, ranks=5)
    assert [answers.decision(row).category for row in range(4)] == [
        recognizer.classify_one(x).category for x in X
    ]
    assert recognizer.explain_one(X[0]) and recognizer.rules()


def test_the_parameters_of_the_model_and_of_the_front_end_can_be_set(new):
    recognizer = new(ps.FuzzyARTMAP()).set_params(model__vigilance=1.0)
    assert recognizer.get_params()["model__vigilance"] == 1.0
    assert recognizer.fit([[1, 1], [2, 2], [9, 9]], [*"aab"]).n_categories_ > 3
    with pytest.raises(ValueError, match="no parameter 'colour'"):
        recognizer.set_params(model__colour=1)
    motor = ps.Recognizer(ps.Window(32)).set_params(front_end__size=64, model__bits=8)
    assert (
        repr(motor) == "Recognizer(front_end=Window(size=64, hop=16, features='fine'), "
        "model=StreamARTMAP(bits=8))"
    )


def test_a_blocks_decision_has_its_label_without_ranks(new):
    recognizer = new().fit(X, Y)
    decision, alone = recognizer.answer(X).decision(1), recognizer.classify_one(X[1])
    assert (decision.label, decision.confidence) == ("high", alone.confidence)
