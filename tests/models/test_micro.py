"""microARTMAP, Boosted ARTMAP and PROBART."""

import numpy as np
import pytest

import pyart_stream as ps
from tests.support.samples import blobs, circle

VECTOR = np.array([[0.05, 0.95, 0.2, 0.3, 0.7, 0.8, 0.45, 0.55]]).T, [0, 0, 1, 1, 1, 1, 0, 0]
quietly = pytest.mark.filterwarnings("ignore::pyart_stream.TargetWarning")


def boxes_of(model):
    rules = sorted(model.rules(), key=lambda rule: rule.category)
    return (np.array([rule.cells[0] for rule in rules]) / 32767).round(3).tolist()


@quietly
@pytest.mark.parametrize("choice", ["limit", "difference"])
@pytest.mark.parametrize(
    ("rounds", "boxes", "entropy"),
    [
        (1, [[0.05, 0.95], [0.2, 0.8]], 0.6887),
        (2, [[0.05, 0.95], [0.2, 0.7], [0.8, 0.8]], 0.6068),
        (3, [[0.05, 0.95], [0.7, 0.8], [0.2, 0.3]], 0),
    ],
)
def test_each_round_of_the_worked_example(choice, rounds, boxes, entropy):
    model = ps.MicroARTMAP(0, 0, ranges=(0, 1), choice=choice, max_rounds=rounds).fit(*VECTOR)
    assert boxes_of(model) == boxes
    assert model.entropy_ == pytest.approx(entropy, abs=1e-4)
    assert model.target_reached_ == (rounds == 3)


def test_fuzzy_artmap_nests_its_boxes_on_the_worked_example():
    model = ps.FuzzyARTMAP(ranges=(0, 1)).fit(*VECTOR)
    assert boxes_of(model) == [[0.05, 0.95], [0.2, 0.8], [0.45, 0.55]]


@quietly
@pytest.mark.parametrize("h_max", [0, 0.1])
@pytest.mark.parametrize("choice", ["limit", "difference", "weber"])
@pytest.mark.parametrize("seed", range(3))
def test_evaluating_only_what_changed_equals_evaluating_everything(h_max, choice, seed):
    X, y = blobs(400, features=3, classes=4, spread=0.8, seed=seed)
    model = ps.MicroARTMAP(h_max, choice=choice, max_rounds=60, bits=8).fit(X, y)
    counts = np.zeros((model.n_categories_, 4))
    np.add.at(counts, (model.answer(X).categories, y), 1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    entropy = -(counts * np.log2(np.where(shares, shares, 1))).sum() / len(y)
    assert model.entropy_ == pytest.approx(entropy, abs=1e-5)
    assert model.score(X, y) == counts.max(axis=1).sum() / len(y)


def test_micro_needs_far_fewer_rules_than_fuzzy_artmap_on_the_circle():
    test = circle(5000, seed=99)
    models = [ps.MicroARTMAP().fit(*circle(seed=seed)) for seed in range(10)]
    assert np.mean([model.n_categories_ for model in models]) <= 11
    assert np.mean([model.score(*test) for model in models]) >= 0.935


def test_with_the_entropy_tests_off_micro_is_probart():
    X, y = circle(300)
    shared = {"vigilance": 0.85, "choice": "limit", "ranges": (0, 1)}
    micro, probart = ps.MicroARTMAP(1, 1, **shared).fit(X, y), ps.ProbART(**shared).fit(X, y)
    assert boxes_of(micro) == boxes_of(probart)


@pytest.mark.parametrize("learner", [ps.MicroARTMAP, ps.BoostedARTMAP])
def test_contradictory_duplicates_end_training_with_a_warning(learner):
    rng = np.random.default_rng(0)
    X = rng.random((25, 2))[rng.integers(25, size=500)]
    with pytest.warns(ps.TargetWarning, match="not reached"):
        model = learner().fit(X, rng.integers(2, size=500))
    assert model.n_rounds_ < model.max_rounds
    assert not ps.from_bytes(model.to_bytes()).target_reached_


@pytest.mark.parametrize("learner", [ps.MicroARTMAP, ps.BoostedARTMAP])
def test_a_full_model_ends_training_and_says_so(learner):
    with pytest.warns(UserWarning) as warned:
        model = learner(max_categories=4).fit(*circle())
    assert {each.category for each in warned} == {ps.CapacityWarning, ps.TargetWarning}
    assert model.n_categories_ <= 4


def test_boosted_reaches_its_bound_on_many_classes_in_few_epochs():
    X, y = blobs(3000, features=12, classes=20, spread=2)
    model = ps.BoostedARTMAP(max_rounds=200).fit(X, y)
    assert model.target_reached_ and model.score(X, y) > 0.85


def test_boosted_stops_at_its_error_bound():
    loose, tight = (ps.BoostedARTMAP(bound).fit(*circle()) for bound in (0.15, 0.04))
    assert tight.training_error_ <= 0.04 < loose.training_error_ <= 0.15
    assert loose.n_categories_ < tight.n_categories_
    assert tight.score(*circle(seed=1)) > 0.91


@pytest.mark.parametrize("learner", [ps.MicroARTMAP, ps.BoostedARTMAP])
def test_batch_learners_refuse_to_stream(learner):
    X, y = blobs()
    for model in (learner(), learner().fit(X, y)):
        with pytest.raises(ValueError, match="Use fit"):
            model.learn_one(X[0], y[0])
        with pytest.raises(ValueError, match="Use fit"):
            model.partial_fit(X, y)


def test_probart_gives_the_shares_that_its_box_counted():
    model = ps.ProbART(0.5, ranges=(0, 1)).fit([[0.1], [0.2]] * 50, list("aabaabaaac") * 10)
    assert model.n_categories_ == 1
    expected = {"a": 0.7, "b": 0.2, "c": 0.1}
    assert model.predict_proba_one([0.15]) == pytest.approx(expected, abs=0.005)
    model.forget("a")
    assert model.predict_one([0.15]) == "b"
