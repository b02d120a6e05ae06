"""The line that says why a sample got its answer, checked against the learner itself."""

import json
import re

import numpy as np
import pytest

import pyart_stream as ps
from tests.support.samples import STREAMING, scattered_blobs

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.TargetWarning")


def noisy(rows, classes, seed):
    """Synthetic rows in which only the first three of twelve features tell the class."""
    random = np.random.default_rng(seed)
    y, X = random.integers(classes, size=rows), random.normal(size=(rows, 12))
    X[:, :3] += np.random.default_rng(9).normal(0, 1.3, (classes, 3))[y]
    return X, y


def log_odds(model, x, label, rival):
    shares = dict(model.classify_one(x).ranking)
    return np.log(max(shares.get(label, 0), 1e-5) / max(shares.get(rival, 0), 1e-5))


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("params", [{}, {"bits": 8}, {"memory": 3000}], ids=str)
@pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
def test_the_parts_sum_to_the_odds_and_the_named_features_matter_most(classes, params):
    model = ps.StreamARTMAP(**params).fit(*noisy(1500, classes, 0))
    saved, falls, checked = model.to_bytes(), [], 0
    for x in noisy(150, classes, 1)[0]:
        why, ranking = model.why_one(x), model.classify_one(x).ranking
        facts, pair = why.to_dict(), (why.label, why.runner_up)
        assert pair == (ranking[0][0], ranking[1][0])
        real = log_odds(model, x, *pair)
        if ranking[1][1] > 0.003:  # smaller shares are too coarse to compare with
            parts = sum(facts["contributions"].values()) + facts["other_voters"] + facts["bias"]
            assert [parts, facts["log_odds"]] == pytest.approx([real, real], abs=0.06)
            checked += 1
        named = [int(each.feature[1:]) - 1 for each in why.deciding]
        others = np.random.default_rng(0).permutation(np.delete(np.arange(12), named))
        blanked = (np.isin(np.arange(12), gone) for gone in (named, others[: len(named)]))
        falls.append([real - log_odds(model, np.where(b, np.nan, x), *pair) for b in blanked])
    by_named, by_others = np.transpose(falls)
    assert checked > 50 and model.to_bytes() == saved
    assert np.mean(by_named > by_others) > 0.8
    assert by_named.mean() > 4 * abs(by_others.mean())


def test_what_is_usual_is_where_most_of_the_class_lay():
    X, y = noisy(3000, 2, 0)
    X = np.c_[np.exp(X[:, 0] + 5), 980 + 20 * X[:, 1:]]
    model = ps.StreamARTMAP().fit(X, y)
    for x in X[:40]:
        why = model.why_one(x)
        for feature, value, usual in why.deciding:
            own = X[y == why.label, column := int(feature[1:]) - 1]
            assert value == x[column]
            assert 0.75 < np.mean((usual.low <= own) & (own <= usual.high)) < 0.99


@pytest.fixture(scope="module")
def weather():
    random = np.random.default_rng(0)
    skies = random.choice(["sun", "rain", "snow"], 400).tolist()
    rows = [{"hPa": random.normal(1000, 5), "sky": sky, "wind": random.random()} for sky in skies]
    return rows, ["walk" if sky == "sun" else "bus" for sky in skies]


@pytest.mark.parametrize("learner", STREAMING)
def test_the_line_names_the_word_that_decided(weather, learner):
    why = learner().fit(*weather).why_one({"hPa": 1000, "sky": "snow", "wind": 0.5})
    assert str(why).startswith("bus, not walk: sky = snow (usually ")
    assert set(why.deciding[0].usual.values) == {"snow", "rain"}


@pytest.mark.parametrize("learner", [ps.StreamARTMAP, ps.FuzzyARTMAP])
def test_the_line_says_what_makes_an_answer_unsure(weather, learner):
    model = learner().fit(*weather)
    assert "sure" not in str(model.why_one({"hPa": 1001, "sky": "sun", "wind": 0.5}))
    strange = {"hPa": 1400, "sky": "sun", "wind": 0.5}
    assert model.classify_one(strange).confidence < 0.5
    assert re.search(
        r"unfamiliar: hPa = 1400 \(usually 9\d\d to 10\d\d\)$", str(model.why_one(strange))
    )
    assert str(model.why_one({"sky": "sun"})).endswith("less sure without hPa, wind")
    assert model.why_one({"sky": None}) is None and learner().why_one([1]) is None


def test_a_word_that_was_never_taught_is_given_as_it_was_seen():
    model = ps.StreamARTMAP().fit([["sun"], ["rain"]] * 20, ["walk", "bus"] * 20)
    lines = [str(model.why_one([f"hail{number}"])) for number in range(40)]
    assert any("x1 = hail" in line for line in lines)
    assert not any(re.search(r"-\d{6}", line) for line in lines)


def test_compacted_rules_give_the_conditions_that_held_or_failed():
    rows = [{"lux": lux} for lux in (0, 20, 30, 700, 800, 850, 900)]
    labels = ["dark"] * 3 + ["sun"] * 4
    few = ps.StreamARTMAP().fit(rows, labels).compact(2, rows, labels)
    first, last = few.rules()
    (condition,) = first.conditions
    for row, label in zip(rows, labels, strict=True):
        why = few.why_one(row)
        assert why.deciding == [("lux", row["lux"], condition)]
        assert ("ELSE" if label == last.label else "by rule 1") in str(why)


@pytest.mark.parametrize("learner", [*STREAMING, ps.MicroARTMAP, ps.FuzzyART, "voters", "rules"])
@pytest.mark.parametrize("filler", ["n" * 300, "\x1b[2J\n\u202e" * 40, '"=,' * 50])
def test_the_line_is_short_and_printable_whatever_the_names(learner, filler):
    X, y = scattered_blobs(40, 3, 24)
    names = [f"{index}{filler}" for index in range(26)]
    rows = [
        dict(zip(names, [*(x * 1.23456789e-200), f"{c}{filler}", f"{i}{filler}"], strict=True))
        for i, (x, c) in enumerate(zip(X, y, strict=True))
    ]
    made = {"voters": lambda: ps.FuzzyARTMAP(voters=3), "rules": ps.StreamARTMAP}.get(
        learner, learner
    )
    labels = None if learner is ps.FuzzyART else [f"{c}{filler}" for c in y]
    model = made().fit(rows, labels)
    model = model.compact(4, rows, labels) if learner == "rules" else model
    for changes in {}, dict.fromkeys(names[:9]), dict.fromkeys(names[5:9]) | {names[0]: -1.7e308}:
        for row in rows[:4]:
            why = model.why_one(row | changes)
            assert len(str(why)) <= 190 and str(why).isprintable()
            assert json.loads(json.dumps(why.to_dict(), allow_nan=False))["line"] == str(why)
