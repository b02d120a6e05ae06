"""Joining models."""

import numpy as np
import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.cli.group import commands
from tests.support import alarm_trials, data, sensor_data, thirds
from tests.support.samples import blobs

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")


def weather(learner, skies, label, level):
    rows = [{"sky": sky, "level": level + step} for sky in skies for step in range(5)]
    return learner().fit(rows, [f"{label} {row['sky']}" for row in rows])


@pytest.mark.parametrize("learner", [ps.StreamARTMAP, ps.FuzzyARTMAP])
def test_words_ranges_and_classes_may_all_differ(learner):
    parts = [
        weather(learner, ["sun", "fog"], "low", 0),
        weather(learner, ["hail", "sun"], "up", 90),
    ]
    before = [part.to_bytes() for part in parts]
    merged = ps.from_bytes(ps.merge(parts).to_bytes())
    asked = [["sun", 2], ["fog", 2], ["hail", 92], ["sun", 92]]
    assert merged.predict(asked).tolist() == ["low sun", "low fog", "up hail", "up sun"]
    assert [part.to_bytes() for part in parts] == before


def test_features_that_are_mostly_zero_raise_no_more_false_alarms_once_merged():
    def rows(seed, count):
        rng, y = np.random.default_rng(seed), np.arange(count) % 3
        levels = rng.normal(0, 1, (count, 4)) + 5 * y[:, None]
        bursts = rng.exponential(1, (count, 30)) * (rng.random((count, 30)) < 0.08)
        return np.hstack([levels, bursts]), y

    merged = ps.merge(ps.StreamARTMAP().fit(*rows(seed, 150)) for seed in (6, 7))
    assert np.mean(merged.answer(rows(99, 600)[0], learn=False).confidence < 0.5) < 0.02


@pytest.mark.parametrize("shared_out", ["by region", "in many small parts", "twice"])
def test_a_merged_lone_class_alarms_as_one_taught_on_all(shared_out):
    rng = np.random.default_rng(0)
    X, normal = rng.normal(size=(2, 2000, 60))
    faulty = normal + rng.normal(0, 1.5, normal.shape)
    parts = {
        "by region": map(rng.permutation, np.array_split(X[np.argsort(X[:, 0])], 3)),
        "in many small parts": np.array_split(X, 30),
        "twice": [X, X],
    }[shared_out]
    merged = ps.merge(ps.StreamARTMAP().fit(part, ["normal"] * len(part)) for part in parts)
    marks = alarm_trials.marks(merged, normal, faulty)
    assert marks.false_alarms < 0.01 and marks.misses < 0.25


def test_a_fan_whose_speeds_were_taught_apart_raises_few_false_alarms(data_dir):
    speeds = [sensor_data.fan(f"{speed}_0_weight")[:150] for speed in ("off", "low", "med")]
    parts = (ps.Recognizer(ps.Window(200)).fit(X, ["normal"] * len(X)) for X in speeds)
    assert max(alarm_trials.on_fan(ps.merge(parts))) < 0.01


@pytest.mark.parametrize("front_end", [ps.Ink(), ps.Strokes()], ids=repr)
def test_recognizers_merge(front_end):
    shapes = {"-": [[(0, 0), (9, 0)]], "+": [[(0, 5), (9, 5)], [(5, 0), (5, 9)]]}
    merged = ps.merge(ps.Recognizer(front_end).fit([x], [label]) for label, x in shapes.items())
    assert ps.from_bytes(merged.to_bytes()).predict(list(shapes.values())).tolist() == list(shapes)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (ps.StreamARTMAP().fit([[1, 2]], [0]), "numbers of features: 1 and 2"),
        (ps.StreamARTMAP().fit([{"b": 1}], [0]), "different columns"),
        (ps.StreamARTMAP().fit([{"a": "word"}], [0]), "categorical in only some"),
        (ps.FuzzyARTMAP().fit([{"a": 1}], [0]), "different learners"),
        (ps.CBE().fit([{"a": 1}], [0]), "Model 2 is neither"),
        (ps.StreamARTMAP(), "Model 2 has learned nothing"),
    ],
)
def test_models_that_do_not_fit_each_other_are_refused(other, message):
    with pytest.raises(ValueError, match=message):
        ps.merge([ps.StreamARTMAP().fit([{"a": 1}], [0]), other])


@pytest.mark.parametrize("read", [data.letter, data.pendigits])
def test_thirds_merge_to_within_a_point_of_the_whole(data_dir, read):
    whole, *merged = np.mean([thirds.scores(read(), seed) for seed in range(3)], axis=0)
    assert min(merged) > whole - 0.01


@pytest.mark.parametrize("bits", [8, 16])
def test_every_box_is_kept_if_there_is_room_and_every_class_if_not(bits):
    X, y = blobs(600, classes=6)
    parts = [ps.StreamARTMAP(bits=bits).fit(X[y % 3 == n], y[y % 3 == n]) for n in range(3)]
    assert ps.merge(parts).n_categories_ == sum(part.n_categories_ for part in parts)
    small = ps.merge(parts, memory=1500)
    assert small.nbytes <= 1500 and set(small.predict(X)) == set(y)
    small.learn_one(X[0], y[0])
    assert ps.from_bytes(small.to_bytes()).predict(X).tolist() == small.predict(X).tolist()


def test_a_column_that_one_model_never_saw_filled_is_no_obstacle():
    blank = ps.StreamARTMAP().fit([{"a": 1, "b": None, "c": None}], ["one"])
    full = ps.StreamARTMAP().fit([{"a": 9, "b": 5, "c": "word"}], ["two"])
    asked = [{"a": 1, "b": None, "c": None}, {"a": 9, "b": 5, "c": "word"}]
    assert ps.merge([blank, full]).predict(asked).tolist() == ["one", "two"]


def test_front_ends_must_match():
    pens = [ps.Recognizer(x).fit([[[(0, 0), (9, 0)]]], ["-"]) for x in (ps.Ink(), ps.Strokes())]
    with pytest.raises(ValueError, match="different front ends"):
        ps.merge(pens)


def test_the_command_overwrites_only_a_model_that_it_merges(tmp_path):
    a, b, c = (tmp_path / f"{name}.art" for name in "abc")
    for path, level in (a, 0), (b, 50), (c, 90):
        weather(ps.StreamARTMAP, ["sun"], path.stem, level).save(path)
    before = c.read_bytes()
    for output, status in (c, 2), (a, 0):
        words = ["merge", a, b, "-o", output, "--memory", "3k"]
        assert CliRunner().invoke(commands, list(map(str, words))).exit_code == status
    assert c.read_bytes() == before
    assert ps.load(a).classes_.tolist() == ["a sun", "b sun"] and ps.load(a).nbytes <= 3000
