"""The default learner keeps what it was taught, however it was taught."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import pyart_stream as ps
from tests.support import accuracy_trials, data
from tests.support import teaching_trials as trials

pytestmark = [
    pytest.mark.usefixtures("data_dir"),
    pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning"),
]
each_set = pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.slow] * (n == "MotionSense")) for n in trials.SETS],
)


def draws(count=3):
    return map(np.random.default_rng, range(count))


def draws_for(name):
    """In a small set, one test row is a point or two."""
    return 10 if name in ("iris", "wine", "breast cancer") else 4 if name == "optical digits" else 2


@each_set
@pytest.mark.parametrize("mishap", trials.MISHAPS)
def test_a_mishap_costs_little_accuracy_and_little_confidence(name, mishap):
    points, confidence = trials.cost(name, trials.MISHAPS[mishap], draws_for(name))
    # Rows that come again lie nearer to their boxes than new ones will, which tightens the reach.
    assert points <= 1 and confidence <= (0.05 if mishap.startswith("all rows") else 0.035)


@each_set
def test_forgetting_a_class_is_as_good_as_never_seeing_it(name):
    assert np.mean([trials.cost_of_forgetting(name, draw) for draw in draws()]) <= 1


@pytest.mark.slow
@pytest.mark.parametrize(("settings", "points"), [({}, 5), ({"memory": 5000, "bits": 8}, 5)])
def test_a_class_outlasts_a_million_rows_of_the_others(settings, points):
    costs = [trials.cost_of_absence(data.pendigits(), draw, 10**6, **settings) for draw in draws()]
    assert np.mean(costs) <= points


@pytest.mark.parametrize(("settings", "floor"), [({}, 0.6), ({"memory": 8000, "bits": 8}, 0.85)])
def test_an_absent_class_keeps_the_feature_that_no_other_needs(settings, floor):
    recalls = []
    for random in draws():
        X = random.normal(size=(60_000, 4))
        y = (X[:, 1] > 0) + 2 * (X[:, 2] + X[:, 3] / 2 + random.normal(0, 0.3, len(X)) > 0)
        y[X[:, 0] > 1.3] = 4
        taught = (np.arange(len(y)) < 3000) | (y != 4)
        model = ps.StreamARTMAP(**settings).fit(X[taught], y[taught])
        recalls.append(model.score(X[y == 4], y[y == 4]))
    assert np.mean(recalls) > floor


@each_set
def test_a_correction_holds_after_a_few_lessons(name):
    split = trials.drawn(name, np.random.default_rng(0))
    model, held = accuracy_trials.trained(split), []
    for row, label in zip(split.X_test[:10], split.y_test[:10], strict=True):
        corrected = (label + 1) % len(model.classes_)
        pupil = ps.from_bytes(model.to_bytes()).partial_fit([row] * 3, [corrected] * 3)
        pupil.partial_fit(split.X_test[10:500], split.y_test[10:500])
        held.append(pupil.predict_one(row) == corrected)
    assert np.mean(held) >= 0.8


def test_teaching_a_fault_does_not_let_another_pass_as_normal():
    for sound, with_a_coin in trials.passing_as_normal().values():
        assert sound > 0.9 and with_a_coin < 0.05


@pytest.mark.parametrize("bits", [8, 16])
def test_long_tails_need_no_transform(bits):
    splits = [trials.long_tails(draw, 2000) for draw in draws(5)]
    raw, logged = (
        np.mean([accuracy_trials.accuracy(change(split), bits=bits) for split in splits])
        for change in (lambda split: split, trials.logged)
    )
    longer = accuracy_trials.accuracy(trials.long_tails(next(draws()), 400_000), bits=bits)
    assert raw > logged - 0.01 and longer > raw - 0.005


def test_thirty_constants_tune_the_learner():
    header = Path(__file__).parents[2] / "csrc/core/tuning.h"
    assert 0 < len(re.findall(r"^#define \w+ \d", header.read_text(), re.MULTILINE)) <= 30


def test_one_file_for_each_class_and_then_each_is_named(launcher, tmp_path):
    X, y, X_test, y_test = data.pendigits()
    for digit in range(10):
        lesson = tmp_path / f"{digit}.csv"
        np.savetxt(lesson, X[y == digit], "%d", ",")
        arguments = ["train", lesson, "--model", tmp_path / "m.art", "--as", f"digit{digit}"]
        subprocess.run([launcher, *arguments], check=True, capture_output=True)
    asked = np.concatenate([X_test[y_test == digit][:20] for digit in range(10)])
    printed = subprocess.run(
        [launcher, "run", "--model", tmp_path / "m.art", "--frozen", "--changes"],
        input="".join(",".join(map(str, row)) + "\n" for row in asked),
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    assert re.findall(r"digit(\d)", printed) == list("0123456789")
