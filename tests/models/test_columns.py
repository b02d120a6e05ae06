"""Columns of text, columns that start empty, and columns with no names."""

from functools import partial

import numpy as np
import pytest

import pyart_stream as ps
from tests.support.samples import STREAMING, STREAMING_BOXES


def towns(count, rows):
    numbers = np.random.default_rng(0).integers(count, size=rows)
    return [[f"town {number}"] for number in numbers], (numbers % 3).tolist()


@pytest.mark.parametrize("learner", [ps.StreamARTMAP, partial(ps.FuzzyARTMAP, 0.95)])
@pytest.mark.parametrize("bits", [8, 16])
def test_a_column_may_have_far_more_values_than_max_values(learner, bits):
    rows, labels = towns(200, 3000)
    whole, singly = learner(bits=bits).fit(rows, labels), learner(bits=bits)
    for row, label in zip(rows, labels, strict=True):
        singly.learn_one(row, label)
    assert whole.to_bytes() == singly.to_bytes()
    assert ps.from_bytes(whole.to_bytes()).score(rows, labels) > 0.97


def test_a_rule_does_not_name_a_value_that_it_does_not_hold():
    rows, _ = towns(40, 400)
    model = ps.FuzzyARTMAP().fit(rows, [town for (town,) in rows])
    conditions = {rule.label: rule.conditions[0] for rule in model.rules()}
    named = model.columns_.vocabularies[0]
    assert all(conditions[town].values == (town,) for town in named)
    others = {str(condition) for town, condition in conditions.items() if town not in named}
    assert others == {"x1 in {some others}"}


def test_cbe_warns_once_that_a_value_past_its_capacity_counts_as_missing():
    rows = [[f"town {i % 6}", i % 2] for i in range(60)]
    blanked = [[town if town < "town 4" else None, number] for town, number in rows]
    labels, singly = [number for _, number in rows], ps.CBE(max_values=4)
    with pytest.warns(ps.CapacityWarning, match="'x1' has more than 4") as warned:
        whole = ps.CBE(max_values=4).fit(rows, labels)
        for row, label in zip(rows, labels, strict=True):
            singly.learn_one(row, label)
    assert len(warned) == 2
    assert whole.to_bytes() == singly.to_bytes()
    assert whole.to_bytes() == ps.CBE(max_values=4).fit(blanked, labels).to_bytes()


@pytest.mark.parametrize("learner", STREAMING)
def test_a_column_that_starts_empty_may_turn_out_to_be_text(learner):
    model, random = learner(), np.random.default_rng(0)
    for index in range(50):
        model.learn_one({"level": random.random(), "sky": None}, "abc"[index % 3])
    size = model.nbytes
    assert model.blank_columns_ == [1]
    assert model.predict_one({"level": 0.5, "sky": "sun"}) == model.predict_one({"level": 0.5})
    skies = {"sun": "a", "rain": "b", "snow": "c", "fog": "a"}
    for sky in random.choice(list(skies), 600):
        model.learn_one({"level": random.random(), "sky": sky}, skies[sky])
    model = ps.from_bytes(model.to_bytes())
    tests = [{"level": random.random(), "sky": sky} for sky in list(skies) * 20]
    assert model.score(tests, list(skies.values()) * 20) > (0.7 if learner is ps.ProbART else 0.9)
    assert (model.nbytes, model.blank_columns_) == (size, [])


@pytest.mark.parametrize("learner", STREAMING_BOXES)
def test_rules_name_the_words_of_a_column_that_started_empty(learner):
    model = learner()
    for row, label in ([[1, None], "a"], [[2, "sun"], "b"], [[3, "rain"], "c"]):
        model.learn_one(row, label)
    assert model.explain_one([3, "rain"])[0].sentence == "IF x1 >= 3 AND x2 = rain THEN c"


@pytest.mark.parametrize("learner", STREAMING)
def test_a_word_in_a_column_that_has_had_numbers_is_still_an_error(learner):
    model = learner().fit([[1, None]], ["a"])
    model.learn_one([2, 5], "a")
    with pytest.raises(ValueError, match="'5x', which is not a number"):
        model.learn_one([3, "5x"], "a")


def test_a_dict_is_never_read_by_position():
    model = ps.StreamARTMAP().fit([[0, 9], [9, 0]], ["a", "b"])
    assert model.predict([{"x2": 9, "x1": 0}, {"x2": 0}]).tolist() == ["a", "b"]
    assert model.predict_one({1: 9, 0: 0}) == "a"
    for call in (model.predict_one, lambda x: model.learn_one(x, "a")):
        with pytest.raises(ValueError, match="unnamed columns"):
            call({"tilt": 9, "lux": 0})
