"""Compacted rules hold as they are printed."""

import ast
import json
import re
from collections import Counter

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import pyart_stream as ps
from tests.saved_models.make import FOLDER
from tests.support import data
from tests.support.samples import blobs, circle

SKIES = ["sun", "cloud", "light rain", "snow", "fog"]
LINE = re.compile(r"\d+\. (?:IF (.*) THEN|ELSE) (\S+)  \(.*support (\d+)(?:, accuracy (\d+)%)?\)")


def weather(count, seed, skies=SKIES):
    """Synthetic rows with a long tail, words, numeric codes and gaps, and noisy labels."""
    rng = np.random.default_rng(seed)
    columns = {
        "celsius": rng.normal(8, 9, count).round(1),
        "bytes": np.exp(rng.normal(6, 3, count)).round(),
        "sky": rng.choice(skies, count),
        "gear": rng.integers(1, 5, count) * 10,
    }
    wet, cold = np.isin(columns["sky"], ["light rain", "snow"]), columns["celsius"] < 2.5
    labels = np.where(wet, np.where(columns["gear"] == 20, "bus", "stay"), "walk")
    labels[(cold & (columns["bytes"] > 900)) | (rng.random(count) < 0.05)] = "bus"
    rows = [
        {name: None if rng.random() < 0.08 else x[i].item() for name, x in columns.items()}
        for i in range(count)
    ]
    return rows, labels.tolist()


def holds(condition, row):
    """As a person reads one printed condition."""
    if listed := re.fullmatch(r"(\w+) (?:= (.*)|in \{(.*)\})", condition):
        words = (listed[2] or listed[3]).split(", ")
        named = [word if word.isalpha() else ast.literal_eval(word) for word in words]
        return row[listed[1]] in named
    (name,) = set(condition.split()) & set(row)
    return row[name] is not None and eval(condition, {name: row[name]})


def read(text, row):
    """The number and label of the first printed line that holds."""
    for place, line in enumerate(text.splitlines()[1:]):
        conditions, label, *_ = LINE.fullmatch(line).groups()
        if not conditions or all(holds(each, row) for each in conditions.split(" AND ")):
            return place, label


@pytest.fixture(scope="module")
def taught():
    rows, labels = weather(800, 0)
    return ps.StreamARTMAP(categorical=["gear"]).fit(rows, labels), rows, labels


@pytest.fixture(scope="module")
def few(taught):
    return taught[0].compact(12, *taught[1:])


@pytest.mark.parametrize("with_data", [True, False])
def test_reading_the_printed_text_gives_exactly_the_models_answers(taught, few, with_data):
    model = ps.from_bytes((few if with_data else taught[0].compact(12)).to_bytes())
    text, rows = str(model.rules()), weather(4000, 1, [*SKIES, "hail"])[0]
    bounds = [
        {each.feature: bound}
        for rule in model.rules()
        for each in rule.conditions
        for end in (each.low, each.high)
        if end is not None
        for bound in (np.nextafter(end, -np.inf), end, np.nextafter(end, np.inf))
    ]
    rows += [row | bound for bound in bounds for row in rows[:8]]
    rows = [row for row in rows if set(row.values()) != {None}]
    places, labels = zip(*(read(text, row) for row in rows), strict=True)
    assert len(set(places)) > 4 and "ELSE" in text.splitlines()[-1]
    assert model.predict(rows).tolist() == [model.predict_one(row) for row in rows] == list(labels)
    assert [model.explain_one(row)[0].priority - 1 for row in rows[:50]] == list(places[:50])
    assert ("estimates" in text) != with_data


def test_no_condition_holds_for_a_missing_value_or_a_new_word(few):
    assert few.explain_one({"sky": "hail", "gear": 99})[0].sentence.startswith("ELSE ")
    assert few.predict_one({"sky": None}) is None and few.explain_one({"sky": None}) == []


def test_support_and_accuracy_are_those_of_the_reading(taught, few):
    text, (_, rows, labels) = str(few.rules()), taught
    readings = [read(text, row) for row in rows]
    support = Counter(place for place, _ in readings)
    hits = Counter(place for (place, given), y in zip(readings, labels, strict=True) if given == y)
    printed = [LINE.fullmatch(line).groups()[2:] for line in text.splitlines()[1:]]
    assert printed == [
        (str(support[j]), f"{100 * hits[j] / support[j]:.0f}") for j in range(len(printed))
    ]
    assert few.accuracy_ == hits.total() / len(rows) > 0.85
    place = readings[whole := next(i for i, r in enumerate(rows) if None not in r.values())][0]
    expected = (hits[place] + 1) / (support[place] + 2)
    assert few.classify_one(rows[whole]).confidence == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("with_data", [True, False])
@pytest.mark.parametrize("far", [{"celsius": 120}, {"celsius": -100}, {"bytes": 1e15}], ids=str)
def test_a_value_far_outside_the_data_leaves_no_confidence(taught, few, with_data, far):
    model = ps.from_bytes((few if with_data else taught[0].compact(12)).to_bytes())
    rows = [row for row in weather(900, 1, [*SKIES, "hail"])[0] if None not in row.values()]
    assert model.answer(rows, learn=False).confidence.min() > 0.1
    assert taught[0].classify_one(rows[0] | far).confidence < 0.5
    assert model.answer([row | far for row in rows], learn=False).confidence.max() < 0.001
    assert f"unfamiliar: {next(iter(far))} = " in str(model.why_one(rows[0] | far))


def test_a_count_that_goes_on_rising_stays_familiar():
    X, y = blobs(600, features=2, spread=0.1)
    X[:, 1] = np.arange(600)
    model = ps.StreamARTMAP().fit(X, y)
    later = [X[0, 0], 1e6]
    assert min(x.classify_one(later).confidence for x in (model, model.compact(3, X, y))) > 0.5


def test_rules_are_short_with_round_bounds_inside_the_data(taught, few):
    listed = json.loads(few.rules().to_json())
    assert listed["decision"] == "first" and listed["rules"][-1]["conditions"] == []
    for condition in (each for rule in listed["rules"] for each in rule["conditions"]):
        seen = {row[condition["feature"]] for row in taught[1]} - {None}
        assert set(condition.get("values", ())) <= seen
        for bound in (condition[end] for end in ("low", "high") if end in condition):
            assert min(seen) <= bound <= max(seen) and float(f"{bound:.3g}") == bound


@pytest.mark.parametrize(
    "model", [ps.StreamARTMAP(bits=8), ps.FuzzyARTMAP(0.9, voters=3), ps.ProbART()], ids=repr
)
def test_any_box_model_compacts_to_a_few_good_rules(model):
    (X, y), test = circle(), circle(2000, seed=1)
    model.fit(X, y)
    alone, tuned = model.compact(10), model.compact(10, X, y)
    assert max(alone.n_categories_, tuned.n_categories_) <= 10
    assert min(alone.score(*test), tuned.score(*test)) > 0.91
    assert alone.accuracy_given_up_ is None
    assert 0 <= sum(rule.support for rule in alone.rules()) - len(X) <= 10  # each is rounded
    assert tuned.accuracy_given_up_ == pytest.approx(model.score(X, y) - tuned.score(X, y))


def test_compacting_drops_a_column_of_noise_and_survives_missing_values():
    X, y = blobs(600, features=2, spread=0.15)
    X[:, 1] = np.random.default_rng(5).random(600)
    X[::20, 1] = np.nan
    rules = ps.StreamARTMAP().fit(X, y).compact(3, X, y)
    assert rules.accuracy_ > 0.95
    assert {each.feature for rule in rules.rules() for each in rule.conditions} == {"x1"}


def test_compacting_keeps_each_value_of_a_text_column_that_decides_the_class():
    rng = np.random.default_rng(0)
    X = np.stack([rng.choice(list("abcdef"), 300), rng.choice(list("xyz"), 300)], axis=1)
    rules = ps.StreamARTMAP().fit(X, X[:, 0]).compact(6)
    assert rules.score(X, X[:, 0]) == 1
    assert {each.feature for rule in rules.rules() for each in rule.conditions} == {"x1"}


def test_a_column_that_starts_empty_has_its_words_named():
    model = ps.StreamARTMAP()
    model.learn_one({"n": 1, "sky": None}, "dry")
    rows = [{"n": 1, "sky": sky} for sky in ["sun", "rain", "fog"] * 10]
    model.partial_fit(rows, labels := ["dry", "wet", "dry"] * 10)
    for rules in model.compact(2), model.compact(2, rows, labels):
        assert str(rules.rules()[0].conditions[0]) in ("sky = rain", "sky in {fog, sun}")


def test_a_sharp_boundary_is_found_exactly_among_many_rows():
    X = np.random.default_rng(0).random((5000, 2))
    y = X[:, 0] > 0.537
    assert ps.StreamARTMAP().fit(X, y).compact(2, X, y).accuracy_ == 1


def test_a_rare_class_and_one_that_the_data_lacks_get_their_rules():
    X, y = blobs(600, features=2, spread=0.1)
    model, rare = ps.StreamARTMAP().fit(X, y), (y == 0) | (np.cumsum(y == 1) <= 2) & (y == 1)
    rules = model.compact(3, X[rare], y[rare]).rules()
    assert {rule.label: rule.support for rule in rules} == {0: (y == 0).sum(), 1: 2, 2: 0}


@pytest.mark.parametrize(
    "X",
    [[[1.0], [1.0]], [[-1e307], [1e307]], [[5e-324], [0.0]], [[1, None], [2, None]]],
    ids=str,
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_smallest_and_oddest_tables_compact(X):
    y = list(range(len(X)))
    model = ps.StreamARTMAP().fit(X, y)
    assert model.compact(1).n_categories_ == 1
    assert model.compact(65_535, X, y).accuracy_ >= model.score(X, y)


def test_rules_forget_a_class_but_do_not_learn(taught, few):
    model, rows = ps.from_bytes(few.to_bytes()), taught[1][:200]
    with pytest.raises(ValueError, match="does not learn"):
        model.learn_one(rows[0], "bus")
    model.forget(model.rules()[-1].label)
    model = ps.from_bytes(model.to_bytes())
    readings = [read(str(model.rules()), row) for row in rows]
    assert model.predict(rows).tolist() == [found and found[1] for found in readings]
    assert None in readings


def test_boxes_compacted_by_the_first_version_say_that_the_nearest_decide():
    old = ps.load(FOLDER / "rules.art")
    assert "the nearest decide" in old.rules().how and 0 < old.agreement_ <= 1
    assert isinstance(old.compact(3), ps.RuleSet)


def test_twenty_rules_beat_twenty_leaves_on_pendigits(data_dir):
    X, y, *test = data.pendigits()
    tree = DecisionTreeClassifier(max_leaf_nodes=20, random_state=0).fit(X, y)
    assert ps.StreamARTMAP().fit(X, y).compact(20, X, y).score(*test) > tree.score(*test) + 0.1
