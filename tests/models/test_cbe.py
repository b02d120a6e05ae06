"""Categorization by Elimination."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from tests.support import data
from tests.support.samples import blobs


@settings(max_examples=40)
@given(seed=st.integers(0, 999), classes=st.sampled_from([2, 5, 70]))
def test_range_bins_decide_as_the_published_procedure_does(seed, classes):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(4 * classes) % classes)
    X = rng.integers(-6, 6, (classes, 5))[y] + rng.integers(4, size=(len(y), 5))
    model = ps.CBE("range", max_classes=classes).fit(X, y)
    for x in rng.integers(-8, 10, (15, 5)):
        left, read = set(range(classes)), []
        for cue in model.cue_order_:
            if len(left) > 1:
                read.append(f"x{cue + 1}")
                held = {k for k in left if X[y == k, cue].min() <= x[cue] <= X[y == k, cue].max()}
                left = held or left
        decision = model.classify_one(x)
        assert (list(decision.cues), set(decision.left)) == (read, left)
        assert decision.label in left
        assert sorted(sum(decision.cues.values(), decision.left)) == list(range(classes))


def test_a_sensor_that_is_not_needed_is_never_read():
    rows = [{"noise": i % 5, "colour": "rgb"[i % 3], "mass": i % 7} for i in range(60)]
    model = ps.CBE().fit(rows, [row["colour"].upper() for row in rows])
    asked = []
    decision = model.classify_lazily(lambda column: asked.append(column) or "g")
    assert (decision.label, asked, decision.cues) == ("G", ["colour"], {"colour": ["B", "R"]})
    assert str(decision) == "colour eliminated B, R; left: G"
    with pytest.raises(ZeroDivisionError):
        model.classify_lazily(lambda column: 1 / 0)


def test_a_final_tie_goes_to_the_commonest_class_or_to_a_seeded_draw():
    X, y = [[0], [9], [0], [9], [5]], ["rare", "rare", "usual", "usual", "usual"]
    probes = np.linspace(1, 8, 200)[:, None]
    assert set(ps.CBE().fit(X, y).predict(probes)) == {"usual"}
    first, again, other = (ps.CBE(random_state=s).fit(X, y).predict(probes) for s in (0, 0, 1))
    assert 70 < (first == "rare").sum() < 130
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize(
    ("bins", "least"), [("nested", 0.98), ("trimmed", 0.85), ("overlap", 0.98)]
)
@pytest.mark.parametrize("row", [0, 200])
def test_one_outlier_does_not_ruin_a_cue(bins, least, row):
    X, y = blobs(300, features=1, classes=2)
    X, y = np.r_[X[y == 0], X], np.r_[y[y == 0], y]
    X[row], y[row] = 1e9, 0
    test = blobs(features=1, classes=2, seed=1)
    assert ps.CBE("range").fit(X, y).score(*test) < 0.6
    assert ps.CBE(bins).fit(X, y).score(*test) > least


def test_least_overlap_cuts_midway_between_the_classes():
    X, y = [[-3], [-2], [-1], [0], [1], [2], [6], [7]], list("aaabbbcc")
    (cue,) = ps.CBE("overlap").fit(X, y).rules()
    assert list(map(str, cue.bins)) == [
        "x1 <= -0.5 keeps a",
        "-0.5 <= x1 <= 4 keeps b",
        "x1 >= 4 keeps c",
    ]


def test_rules_list_the_cues_by_validity_with_their_bins():
    rows = [{"size": 1 + i % 2, "kind": "xy"[i % 4 // 3]} for i in range(40)]
    rules = ps.CBE().fit(rows, ["small", "large"] * 20).rules()
    assert [cue.feature for cue in rules] == ["size", "kind"]
    assert rules[0].validity == 1
    assert list(map(str, rules[1].bins)) == ["kind = x keeps small, large", "kind = y keeps large"]
    assert rules.to_dict()["rules"][0]["bins"][0]["classes"] == ["large"]


def test_the_default_beats_range_bins_where_those_collapse(data_dir):
    X, y, *test = data.letter()
    assert ps.CBE("range").fit(X, y).score(*test) < 0.3
    assert ps.CBE().fit(X, y).score(*test) > 0.5


def test_the_mushroom_file_works_as_it_is(data_dir):
    X, y = data.mushroom()
    order = np.random.default_rng(0).permutation(len(y))
    for model in (ps.CBE(), ps.StreamARTMAP(), ps.FuzzyARTMAP()):
        model.fit(X[order[:4062]], y[order[:4062]])
        assert model.score(X[order[4062:]], y[order[4062:]]) > 0.99


@settings(max_examples=40)
@given(
    seed=st.integers(0, 999),
    classes=st.sampled_from([2, 6, 32]),
    bins=st.sampled_from(["nested", "range", "trimmed"]),
)
def test_a_block_of_rows_is_decided_as_each_is_alone(seed, classes, bins):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=1400)
    X = (rng.integers(-3, 4, (classes, 4))[y] + rng.normal(size=(1400, 4))).round()
    X[rng.random(X.shape) < 0.3] = np.nan
    model = ps.CBE(bins, categorical=[1, 2]).fit(X[:700], y[:700])
    assert model.predict(X * 2).tolist() == [model.predict_one(x) for x in X * 2]


def test_the_label_of_an_empty_row_has_no_bins_and_is_not_left():
    model = ps.CBE().fit([[1], [9], [None]], ["a", "b", "c"])
    assert [each.classes for each in model.rules()[0].bins] == [["a"], ["b"]]
    assert model.classify_one([1]).left == ["a"]
