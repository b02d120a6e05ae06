"""--window, --hop, --gesture and the sample rate on the command line."""

import gzip
import json
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.streams import Source, sensing
from pyart_stream.streams.learning import Feed, classes_of
from pyart_stream.streams.rate import RateMeter
from pyart_stream.streams.saving import Saver
from pyart_stream.streams.score import Tally
from pyart_stream.streams.table.record import Recorder
from pyart_stream.streams.teaching.teacher import Teacher
from tests.cli.test_commands import cli, in_a_scratch_folder, labels  # noqa: F401
from tests.recognize.test_sensors import CIRCLES, drawn, hum, performed


def text(rows, *ends):
    """Lines of CSV; `ends` are further columns."""
    cells = zip(rows.tolist(), *ends, strict=True)
    return "".join(",".join(map(str, [*row, *rest])) + "\n" for row, *rest in cells)


MOTOR = "x,y,label\n" + text(hum(0.3, 200), ["slow"] * 200) + text(hum(2, 200), ["fast"] * 200)


def test_a_window_model_keeps_the_features_that_it_was_made_with():
    cli("train in.csv --window 32 --set features=basic --model m.art", MOTOR)
    cli("train in.csv --window 32 --model m.art")
    assert ps.load("m.art").model_.n_features_in_ == 2 * 20
    refused = cli("train in.csv --set features=fine --model m.art", status=2)
    assert "was made with Window(size=32, hop=16, features=basic)" in refused.stderr


@pytest.mark.parametrize(("pause", "summary"), [(50, "1 gesture:"), (100, "2 gestures:")])
def test_a_file_with_one_gesture_is_not_cut_at_a_pause(pause, summary):
    first, second = drawn(CIRCLES)
    rests = [np.tile(first[0], (count, 1)) for count in (30, pause, 30)]
    rows = np.concatenate([rests[0], first, rests[1], second, rests[2]])
    rows += np.random.default_rng(0).normal(0, 0.02, rows.shape)
    assert summary in cli("train in.csv --gesture --as eight --model m.art", text(rows)).stdout


def test_the_windows_before_the_damage_in_a_packed_file_are_answered():
    packed = gzip.compress(text(hum(0.3, 12_000), ["slow"] * 12_000).encode())
    Path("in.csv.gz").write_bytes(packed[:-1000])
    result = cli("run in.csv.gz --window 1000 --hop 1000", status=1)
    assert "Cannot read" in result.stderr
    assert len(labels(result)) >= 5


def test_run_prints_a_line_a_window_and_resumes_without_flags():
    result = cli("run in.csv --window 32 --hop 16 --model m.art", MOTOR)
    assert len(labels(result)) == 24
    assert "24 windows: 22 learned, 2 not learned. They came from 400 rows." in result.stderr
    swapped = "Y,X\n" + text(hum(2, 64, seed=1)[:, ::-1])
    assert labels(cli("run in.csv --model m.art", swapped)) == ["fast"] * 3
    facts = json.loads(cli("info m.art --json").stdout)
    assert (facts["front_end"], facts["feature_names"]) == ("Window(size=32, hop=16)", ["x", "y"])
    cli("forget m.art fast")
    assert ps.load("m.art").predict_one(hum(2, 32)) == "slow"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--hop 4", "--hop needs --window"),
        ("--rate 50", "--rate needs"),
        ("--window 8 --gesture", "cannot go with"),
        ("--gesture --set points=1", "points must be"),
        ("--window 8 --memory 100", "too little for 40 features"),
        ("--model window.art --window 64", "was made with Window(size=32, hop=16)"),
        ("--model window.art --gesture", "was made with Window"),
        ("--model plain.art --window 32", "was made with no front end"),
    ],
)
def test_options_that_make_no_sense_are_bad_usage(options, message):
    cli("train in.csv --window 32 --model window.art", MOTOR)
    cli("train in.csv --model plain.art")
    assert message in cli(f"run in.csv {options}", status=2).stderr


def test_too_few_rows_or_a_column_of_words_is_named():
    assert "no window in its 400 rows" in cli("evaluate in.csv --window 500", MOTOR, 1).stderr
    result = cli("run in.csv --window 4 --as a", "x,state\n1,on\n2,off\n", 1)
    assert "column 'state' is text" in result.stderr
    result = cli("run in.csv --window 4 --label first", "a,1,on\na,2,off\na,3,on\n", 1)
    assert "column 3 is text" in result.stderr


def test_a_folder_of_tables_or_an_evemu_recording_is_named_for_what_it_is(data_dir):
    fruit = data_dir / "sensors" / "arduino_fruit"
    assert "--label-from" in cli(["evaluate", fruit], status=1).stderr
    files = list(data_dir.glob("captures/evemu/*.events"))
    assert len(files) == 4
    for file in files:
        assert "is an evemu recording" in cli(["run", file, "--as", "a"], status=1).stderr


@pytest.mark.parametrize("algorithm", ["stream", "cbe", "micro"])
def test_evaluate_holds_out_windows(algorithm):
    line = f"evaluate in.csv --window 16 --holdout 0.3 --algorithm {algorithm} --json"
    figures = json.loads(cli(line, MOTOR).stdout)
    assert (figures["rows"] + figures["test_rows"], figures["classes"]) == (49, 2)
    assert figures["test_accuracy"] == 1


def test_changes_and_kept_columns_follow_the_windows():
    cli("train in.csv --window 32 --model m.art", MOTOR)
    rows = np.concatenate([hum(0.3, 96), hum(2, 96), np.zeros((96, 2))])
    table = "x,y,time\n" + text(rows, range(len(rows)))
    assert labels(cli("run in.csv --model m.art --changes", table)) == ["slow", "fast", "?"]
    lines = cli("run in.csv --model m.art --keep time").stdout.splitlines()
    assert [line.split(",")[2] for line in lines[:2]] == ["31", "47"]


@pytest.mark.parametrize("between", ["\n", "\r\n\r\n", "-,-,-\n"])
def test_cut_files_teach_what_a_continuous_stream_then_shows(between):
    for shape in CIRCLES:
        Path(f"{shape}.csv").write_text(between.join(map(text, drawn([shape] * 3))))
    line = "train clockwise.csv anticlockwise.csv --label-from name --gesture --model m.art"
    assert "anticlockwise 3, clockwise 3" in cli(line).stdout
    rows = text(performed(CIRCLES * 2, seed=1)[0])
    for table in (rows, rows.replace("\n", "\n\n")):
        assert labels(cli("run in.csv --model m.art", table)) == CIRCLES * 2


def test_a_file_may_be_one_gesture_and_a_file_of_rest_is_none():
    for number, rows in enumerate([*drawn(["up"] * 2), hum(0, 200, size=0)[:, [0, 1, 1]]]):
        Path(f"up{number}.csv").write_text(text(rows))
    result = cli("train up0.csv up1.csv up2.csv --label-from name --gesture --model m.art")
    assert "2 gestures: 2 learned" in result.stdout
    assert "up2.csv has no gesture in its 200 rows" in result.stderr


@pytest.mark.parametrize(
    ("folder", "part", "examples"),
    [
        ("arduino_gestures/standke", "name", "punch 17, upper_cut 18"),
        ("magic_wand", "folder", "ring 83, slope 89, wing 81"),
    ],
)
def test_real_files_give_a_sample_for_each_block(data_dir, folder, part, examples):
    line = ["evaluate", data_dir / "sensors" / folder, "--label-from", part, "--gesture"]
    assert examples in cli(line).stderr


@pytest.mark.parametrize("front_end", ["--window 32", "--gesture"])
def test_a_recording_replays_to_the_same_model(front_end):
    rows, spans, names = performed(CIRCLES * 2)
    table = text(rows[: spans[-1][1]], [name or "?" for name in names[: spans[-1][1]]])
    live = cli(f"run in.csv {front_end} --label last --rate 50 --record r.csv --model a.art", table)
    assert cli(f"run r.csv {front_end} --model b.art").stdout == live.stdout
    assert Path("a.art").read_bytes() == Path("b.art").read_bytes()
    assert ps.load("b.art").rate == 50


@pytest.mark.parametrize(("undos", "left"), [(1, ["a"]), (2, [])])
def test_a_gesture_that_ends_after_the_next_label_stays_in_its_own_lesson(undos, left):
    rows, spans, _ = performed(CIRCLES)
    typed = {10: ["a"], spans[0][1]: ["b"], len(rows) - 1: ["undo"] * undos}
    feed = Feed(ps.Recognizer(ps.Gesture()), needs_label=False)
    source = Source((text(row[None]).encode() for row in rows), baud=9600)
    with Recorder("r.csv") as recorder:
        teacher = Teacher(feed, Tally(), ps.Lessons(feed.model), recorder)
        lines = (typed.pop(feed.sensing.n_rows, []) for _ in count())
        for block in teacher.teach(feed.raw_rows(source), lines):
            recorder.write(block, feed.decoder.layout)
            for answered in feed.answer(feed.examples(block)):
                teacher.see_answers(answered)
    assert not typed
    assert classes_of(feed.model) == left
    replayed = Feed(ps.Recognizer(ps.Gesture()))
    list(replayed.answer(replayed.read(Source([Path("r.csv").read_bytes()]))))
    assert replayed.model.to_bytes() == feed.model.to_bytes()


class Sensor:
    """A device whose rows arrive by a clock that only it moves."""

    def __init__(self, monkeypatch):
        self.now = 0.0
        monkeypatch.setattr(sensing, "RateMeter", lambda: RateMeter(lambda: self.now))

    def chunks(self, rows, rate, batch=1):
        yield None
        for start in range(0, len(rows), batch):
            self.now += batch / rate
            yield text(rows[start : start + batch]).encode()

    def teach(self, model, *stretches, label="hum"):
        """Returns what was reported."""
        said = []
        feed = Feed(model, report=said.append)
        source = Source((chunk for part in stretches for chunk in part), baud=9600, label=label)
        with Recorder("r.csv") as recorder:
            for rows in feed.raw_rows(source):
                recorder.write(rows, feed.decoder.layout, feed.sensing.rate)
                list(feed.answer(feed.examples(rows)))
        return " ".join(said)


def test_the_measured_rate_is_kept_and_another_is_reported_once(monkeypatch):
    sensor, model = Sensor(monkeypatch), ps.Recognizer(ps.Window(32))
    sensor.teach(model, sensor.chunks(hum(1, 300), 100, batch=2))
    assert ps.from_bytes(model.to_bytes()).rate == 100
    cli("train r.csv --window 32 --model replayed.art")
    assert Path("replayed.art").read_bytes() == model.to_bytes()
    assert "rate" not in sensor.teach(model, sensor.chunks(hum(1, 300), 110))
    said = sensor.teach(model, sensor.chunks(hum(1, 300), 50))
    assert said.count("rate of 50 rows a second, but the model was taught at a rate of 100") == 1
    assert model.rate == 100


def test_a_rate_that_is_measured_after_the_last_save_is_saved_too():
    model = ps.Recognizer(ps.Window(32))
    with Saver(model, "m.art") as saver:
        model.learn_one(hum(1, 32), "hum")
        saver.save()
        model.rate = 100
    assert ps.load("m.art").rate == 100


def test_a_file_sent_through_a_pipe_has_no_rate(monkeypatch):
    sensor, model = Sensor(monkeypatch), ps.Recognizer(ps.Window(32))
    sensor.teach(model, sensor.chunks(hum(1, 9000), 3000, batch=300))
    assert model.n_samples_seen_
    assert model.rate is None


def test_no_window_spans_a_reconnect(monkeypatch):
    sensor, model = Sensor(monkeypatch), ps.Recognizer(ps.Window(32, 1))
    sensor.teach(model, sensor.chunks(hum(1, 30), 100), sensor.chunks(hum(1, 34), 100))
    assert model.n_samples_seen_ == 2  # the first line after opening may be partial


def test_a_window_model_is_compacted_and_drawn_with_its_files():
    pytest.importorskip("matplotlib")
    cli("train in.csv --window 32 --model m.art", MOTOR)
    assert "100.00%" in cli("compact m.art in.csv --max-rules 2 -o few.art").stdout
    cli("plot m.art in.csv --kind confusion -o picture")
    assert Path("picture").read_bytes().startswith(b"\x89PNG")
    cli("train in.csv --window 32 --algorithm cbe --model cues.art")
    assert "cannot be compacted" in cli("compact cues.art --max-rules 2 -o no.art", status=2).stderr
