"""Alarms: their rate, their causes, and what they say."""

import csv
import json
from datetime import datetime

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.bridge import export
from pyart_stream.streams import Source
from tests.cli.test_commands import cli, in_a_scratch_folder, labels  # noqa: F401
from tests.cli.test_sensors import text
from tests.support import alarm_trials as trials


def noise(rows, seed, level=0):
    return np.random.default_rng(seed).normal([20, 5 + level], [1, 0.1], (rows, 2))


def lines(result):
    return list(csv.reader(result.stdout.splitlines()))


def faults():
    """Synthetic: sound stretches, with each kind of fault between them."""
    stuck, gone, hot = noise(200, 2), noise(200, 3), noise(200, 4) + np.array([30, 0])
    stuck[:, 1], gone[:, 0] = 5, np.nan
    sound = [noise(200, seed) for seed in range(5, 9)]
    return np.vstack([sound[0], stuck, sound[1], gone, sound[2], hot, sound[3]])


@pytest.mark.parametrize("window", ["", "--window 16"])
@pytest.mark.parametrize("classes", [1, 2])
def test_each_alarm_has_its_cause_and_time_and_names_the_channel(window, classes):
    for level in range(classes):
        taught = "heat,flow\n" + text(noise(3000, level, 9 * level))
        cli(f"train in.csv --as state{level} --model m.art {window}", taught)
    found = lines(cli("run in.csv --model m.art --changes", "heat,flow\n" + text(faults())))
    lasting = [found[i - 1] for i, line in enumerate(found) if i and line[0] == "state0"]
    stuck, missing, unusual = lasting
    assert [alarm[2] for alarm in lasting] == ["stuck", "missing", "unusual"]
    assert (stuck[4], missing[4]) == ("no change in flow", "no value for heat")
    assert unusual[4].lstrip("'").startswith("heat") and "(usually " in unusual[4]
    unit, number = unusual[3].split()
    assert (
        unit == ("window" if window else "row") and 1000 < int(number) * (8 if window else 1) < 1030
    )


def test_an_unusual_alarm_gives_the_value_and_the_usual_range_as_facts():
    cli("train in.csv --as normal --model m.art", text(noise(500, 0)))
    alarm = json.loads(cli("run in.csv --model m.art --changes --json", "70,5\n" * 5).stdout)
    (reading,) = alarm["readings"]
    assert (alarm["cause"], reading["feature"], reading["value"]) == ("unusual", "x1", 70)
    assert 18 < reading["usual"]["low"] < 19 and 21 < reading["usual"]["high"] < 22


def test_windows_keep_their_aspect_names_without_a_header():
    cli("train in.csv --as normal --window 16 --model m.art", text(noise(2000, 0)))
    shaken = noise(100, 1) + np.random.default_rng(2).normal(0, [0, 3], (100, 2))
    detail = lines(cli("run in.csv --model m.art --changes", text(shaken)))[0][4]
    assert detail.split("'")[1].removeprefix("x2 ") in ps.Window(16).aspects
    assert "x1 mean" in cli("rules m.art").stdout


def test_an_alarm_on_a_live_source_has_the_time_of_day():
    from pyart_stream.streams.changes import Change
    from pyart_stream.streams.output import change_line

    line = change_line(Change(None, 0.0, time=1.8e9, cause="silent", detail="=1+1"), {})
    _, _, cause, when, detail = line.strip().split(",")
    assert (cause, datetime.fromisoformat(when).timestamp(), detail) == ("silent", 1.8e9, "'=1+1")


def test_a_level_that_shifts_within_the_taught_range_is_an_alarm():
    watch = ps.Watch(ps.StreamARTMAP().fit(noise(1000, 0), ["normal"] * 1000))
    assert [change.label for change in watch.feed(noise(5000, 1))] == ["normal"]
    alarm = watch.feed(noise(50, 2) + np.array([2.5, 0]))[0]
    assert alarm.cause == "unusual" and alarm.readings[0].feature == "x1"


def test_a_word_that_was_never_taught_is_unusual_unless_new_words_are_the_rule():
    X = [
        [*row, ["idle", "busy"][n % 2], f"job {n}"] for n, row in enumerate(noise(900, 0).tolist())
    ]
    model = ps.StreamARTMAP().fit(X[:600], ["normal"] * 600)
    assert np.mean(model.answer(X[600:]).confidence < 0.5) < 0.02
    for column, value in (2, "jammed"), (0, 30.0):
        faulty = [[*row[:column], value, *row[column + 1 :]] for row in X[600:]]
        assert np.mean(model.answer(faulty).confidence < 0.5) > 0.98


def wandering(rows, channels, seed):
    """Synthetic: each channel has a deviation of 1, and an autocorrelation of 0.97."""
    levels = np.random.default_rng(seed).normal(size=(rows, channels))
    for row in range(1, rows):
        levels[row] = 0.97 * levels[row - 1] + 0.243 * levels[row]
    return levels


@pytest.mark.parametrize("parts", [1, 3])
@pytest.mark.parametrize("channels", [6, 20])
def test_slow_channels_raise_no_more_false_alarms_than_noise(channels, parts):
    lessons = (wandering(1000, channels, seed) for seed in range(parts))
    models = [ps.StreamARTMAP().fit(rows, ["normal"] * len(rows)) for rows in lessons]
    model, later = ps.merge(models) if parts > 1 else models[0], wandering(3000, channels, 9)
    assert np.mean(model.answer(later).confidence < 0.5) < 0.015
    later[:, 0] += 10
    assert np.mean(model.answer(later).confidence < 0.5) > 0.9


def test_a_gross_fault_in_a_smooth_signal_is_an_alarm():
    time = np.arange(6000)
    rows = np.column_stack([np.sin(time / 70), noise(6000, 0)[:, 0]])
    watch = ps.Watch(ps.StreamARTMAP().fit(rows[:3000], ["normal"] * 3000))
    assert [change.label for change in watch.feed(rows[3000:5900])] == ["normal"]
    assert [change.label for change in watch.feed(rows[5900:] + np.array([20, 0]))] == [None]


@pytest.mark.parametrize("front_end", [None, ps.Window(16)], ids=repr)
@pytest.mark.parametrize("change", [lambda m: m, lambda m: ps.merge([m, m])], ids=["", "merged"])
def test_a_watch_gives_the_alarms_of_a_run(front_end, change):
    model = ps.Recognizer(front_end) if front_end else ps.StreamARTMAP()
    samples = front_end.split(noise(3000, 0)) if front_end else noise(3000, 0)
    model = change(model.fit(samples, ["normal"] * len(samples)))
    source = Source([text(faults()).encode()])
    expected = list(ps.run(model, source, frozen=True, changes=True, report=print))
    watch = ps.Watch(model)
    assert [x for rows in np.array_split(faults(), 90) for x in watch.feed(rows)] == expected
    assert {x.cause for x in expected if x.label is None} == {"stuck", "missing", "unusual"}
    assert sum(x.label == "normal" for x in expected) == 4


def test_another_learner_with_one_class_notices_a_stuck_sensor_too():
    watch = ps.Watch(ps.FuzzyARTMAP().fit(noise(500, 0), ["normal"] * 500))
    assert [getattr(x, "cause", x.label) for x in watch.feed(faults()[:400])] == ["normal", "stuck"]


@pytest.mark.parametrize("form", ["", "--json"])
def test_a_lone_class_is_not_the_answer_to_a_gross_fault(form):
    cli("train in.csv --as normal --model m.art", text(noise(500, 0)))
    for rows in "900,5\n", "20,5\n900,5\n":
        last = cli(f"run in.csv --model m.art {form}", rows).stdout.splitlines()[-1]
        assert "normal" not in last.partition("ranking")[0]
    assert labels(cli("run in.csv --model m.art --min-confidence 0")) == ["normal"] * 2


def test_the_answers_around_a_second_class_do_not_depend_on_the_blocks():
    rows = [b"1,a\n", b"2,a\n", b"500,\n", b"9,b\n", b"5000,\n"]
    singly, whole = (
        [x.label for x in ps.run(ps.StreamARTMAP(), Source(chunks), label="last", report=print)]
        for chunks in (rows, [b"".join(rows)])
    )
    assert singly == whole and whole[2] is None and whole[4] == "b"


def test_evaluate_gives_a_perfect_detector_full_marks():
    cli("train in.csv --as normal --model m.art", "a,b\n" + text(noise(500, 0)))
    test = "a,b,label\n" + "20,5,normal\n" * 10 + "90,5,fault\n" * 10
    figures = json.loads(cli("evaluate --model m.art --test in.csv --json", test).stdout)
    assert [figures[x] for x in ("test_accuracy", "false_alarms", "misses")] == [1, 0, 0]
    assert [each["recall"] for each in figures["by_class"]] == [1, 1]
    test = test.replace("label\n", "label\n" + "20.1,5.01,fault\n" * 10)
    shown = cli("evaluate --model m.art --test in.csv", test).stdout
    assert ["Missed", "50.00%"] in [line.replace(":", "").split() for line in shown.splitlines()]


@pytest.mark.parametrize("options", ["", "--false-alarms 5%", "--key fan"])
@pytest.mark.parametrize("classes", [1, 2])
def test_evaluate_counts_the_alarms_that_run_raises(classes, options):
    rng = np.random.default_rng(0)
    taught, X = rng.normal(size=(1000, 2)), rng.normal(size=(1000, 2))
    taught[500:] += 9 * (classes - 1)
    X[200:400, 0], X[600:800, 0], X[900:920, 1] = X[200, 0], X[600:800, 0] + 2.5, np.nan
    is_fault = (np.arange(1000) >= 300) & (np.arange(1000) < 750)
    y = (np.arange(1000) >= 500) * (classes - 1)
    model = ps.StreamARTMAP().fit([{"a": a, "b": b} for a, b in taught], y)
    model.save("m.art")
    rows = (f"{a},{b},f{n % 2},{'fault' if is_fault[n] else 0}\n" for n, (a, b) in enumerate(X))
    test = "a,b,fan,label\n" + "".join(rows)
    alarmed, least = np.zeros(1000, bool), ps.confidence_for(0.05) if "%" in options else 0.5
    key = "fan" if "fan" in options else None
    watched = {"frozen": True, "changes": True, "settle": 1, "min_confidence": least, "key": key}
    for change in ps.run(model, Source([test.encode()], live=False), **watched):
        alarmed[change.number - 1 :: 2 if key else 1] = change.label is None
    figures = json.loads(cli(f"evaluate --model m.art --test in.csv --json {options}", test).stdout)
    assert figures["false_alarms"] == alarmed[~is_fault].mean() > 0.1
    assert figures["misses"] == (~alarmed[is_fault]).mean() < 0.8


def test_a_user_may_ask_for_another_rate_of_false_alarms():
    X = np.random.default_rng(0).standard_t(5, size=(6000, 12))
    cli("train in.csv --as normal --model m.art", text(X[:2000]))
    rates = [
        labels(cli(f"run in.csv --model m.art --false-alarms {rate}", text(X[2000:]))).count("?")
        / 4000
        for rate in ("0.1%", "0.01", "10%")
    ]
    assert rates[0] <= 0.002 and rates[0] < rates[1] <= 0.015 and 0.03 < rates[2] <= 0.15
    assert "0.05% to 20%" in cli("run in.csv --false-alarms 5", status=2).stderr
    assert "not both" in cli("run in.csv --false-alarms 1% --min-confidence 0.2", status=2).stderr


def test_teaching_normal_says_when_enough_has_been_seen():
    train = "train in.csv --as normal --window 16 --model m.art"
    assert "teach 176 more windows" in cli(train, text(noise(200, 0))).stdout
    assert "That is enough" in cli(train, text(noise(4000, 1))).stdout
    assert ps.load("m.art").n_categories_ < 100


def test_one_class_is_not_compacted_into_a_rule_that_seldom_alarms():
    with pytest.raises(ValueError, match="miss most alarms"):
        ps.StreamARTMAP().fit(noise(20, 0), ["normal"] * 20).compact(3)


def test_voters_name_a_windows_aspects_without_a_header():
    voters = "--algorithm fuzzy --set voters=3"
    cli(f"train in.csv --as normal --window 16 --model m.art {voters}", text(noise(400, 0)))
    found = lines(cli("run in.csv --model m.art --changes", text(noise(100, 1, level=50))))
    assert found[0][4].startswith("'x2 ")


def test_an_export_is_checked_on_the_users_files_and_gives_no_figure_without():
    cli("train in.csv --as normal --model m.art", text(noise(500, 0)))
    unchecked = cli("export m.art -o out --memory 1.5k").stdout
    assert "--check" in unchecked and "%" not in unchecked
    checked = cli("export m.art -o out --memory 1.5k --check in.csv", text(faults()[1000:])).stdout
    assert "On 400 samples it answers as before on 100.0%" in checked
    assert "50.2% were unfamiliar before, and 50.2% are now" in checked


@pytest.mark.usefixtures("data_dir")
class TestOnRealMachines:
    @pytest.mark.parametrize("order", trials.FAN_ORDERS)
    def test_a_coin_on_a_fan_is_noticed_at_any_speed(self, order):
        model, marks = trials.fan(order)
        assert marks.false_alarms < 0.015 and marks.misses < 0.01
        assert model.n_categories_ < 100

    def test_a_shrunk_model_keeps_its_false_alarms(self, tmp_path):
        small = export(trials.fan()[0], tmp_path, memory=30_000).model
        assert trials.on_fan(small).false_alarms < 0.015

    def test_the_pump(self):
        f1, false_alarms = trials.pump()
        assert f1 >= 0.79 and false_alarms < 0.135

    def test_an_untaught_bearing_fault_seldom_passes(self):
        assert max(trials.bearings(other_load).misses for other_load in (False, True)) < 0.2

    def test_an_untaught_gesture_seldom_passes(self):
        marks = trials.wand()
        assert marks.misses < 0.12 and marks.false_alarms < 0.5
