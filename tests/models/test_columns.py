"""Columns of text, columns that start empty, and columns with no names."""

import zlib
from functools import partial

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream._core import offline
from pyart_stream.models.columns import MAX_WORDS
from pyart_stream.models.inputs import as_table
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


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("spell", ["town {}".format, lambda number: number * 37.5])
def test_rules_name_every_value_that_a_box_stands_for(bits, spell):
    values = [spell(number) for number in range(2500)]
    make = partial(ps.StreamARTMAP, bits=bits, categorical=[0])
    whole, singly = make().fit([[x] for x in values], np.arange(2500) % 7), make()
    for number, value in enumerate(values):
        singly.learn_one([value] if isinstance(value, str) else np.array([value]), number % 7)
    assert whole.to_bytes() == singly.to_bytes()
    assert whole.nbytes == make().fit([[values[0]]], [0]).nbytes
    model = ps.from_bytes(whole.to_bytes())
    rules, state = model.rules(), model._fitted()
    cells = offline.encode_rows(state.network, state.prepare(as_table([[x] for x in values]), None))
    assert rules.facts["grids"][0]["columns"][0]["places"] == cells[:, 0, 0].tolist()
    for rule in rules[::20]:
        held = [values[i] for i in np.flatnonzero(cells[:, 0, 0] == rule.cells[0][0])]
        assert [(list(each.values), each.others) for each in rule.conditions] == [(held, None)]


@pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
def test_each_listed_word_has_a_cell_of_its_own_and_later_ones_are_hashed():
    rows = [[f"w{number}"] for number in range(MAX_WORDS + 50)]
    model = ps.StreamARTMAP(max_categories=8).fit(rows, np.arange(len(rows)) % 2)
    state = model._fitted()
    assert len(model.columns_.vocabularies[0]) == MAX_WORDS
    codes = state.prepare(as_table(rows), None)
    assert len(np.unique(offline.encode_rows(state.network, codes[:MAX_WORDS]))) == MAX_WORDS
    assert codes.min() > -(2**31) and codes.max() < 0
    assert codes[-1, 0] == 1025 - 2**31 + zlib.crc32(rows[-1][0].encode()) % 2**30


@pytest.mark.parametrize("learner", [ps.StreamARTMAP, ps.FuzzyARTMAP])
def test_a_block_with_new_words_is_answered_as_its_rows_are_one_at_a_time(learner):
    random, singly, expected = np.random.default_rng(0), learner(), []
    rows = [[f"a{a}", f"b{b}", a % 3 + b / 50] for a, b in random.integers(60, size=(300, 2))]
    labels = [None if index % 4 == 3 else int(row[2]) % 3 for index, row in enumerate(rows)]
    for row, label in zip(rows, labels, strict=True):
        expected.append(singly.classify_one(row))
        if label is not None:
            singly.learn_one(row, label)
    whole = learner()
    answers = whole.answer(rows, labels, ranks=5)
    assert list(map(answers.decision, range(len(rows)))) == expected
    assert whole.to_bytes() == singly.to_bytes()


def test_only_lessons_that_are_taken_list_their_words():
    model = ps.StreamARTMAP().fit([["sun", 1], ["rain", 2]], ["a", "b"])
    few = model.compact(2)
    saved = model.to_bytes(), few.to_bytes()
    model.predict([["fog", 1]])
    with pytest.raises(ValueError, match="infinite"):
        model.partial_fit([["hail", 1], ["snow", np.inf]], ["a", "b"])
    assert model.to_bytes() == saved[0]
    model.learn_one(["snow", 3], "b")
    assert model.columns_.vocabularies == {0: ["sun", "rain", "snow"]}
    assert few.to_bytes() == saved[1]


def test_a_column_that_starts_empty_tells_many_words_apart():
    rows, labels = towns(300, 4000)
    model = ps.StreamARTMAP().fit([[1, None]], [0]).partial_fit([[1, *x] for x in rows], labels)
    model = ps.from_bytes(model.to_bytes())
    assert not model.columns_.late
    assert model.score([[1, *x] for x in rows], labels) > 0.97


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
