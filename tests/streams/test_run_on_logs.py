"""What the reader finds out must reach the model, the recording and the exit status."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import pyart_stream as ps
from pyart_stream.streams import Source
from pyart_stream.streams.learning import Feed
from pyart_stream.streams.running import Run
from pyart_stream.streams.saving import Saver
from pyart_stream.streams.table.record import Recorder
from tests.cli.test_commands import TABLE, cli, in_a_scratch_folder, labels  # noqa: F401

COUNTED = [f"{700 + n},{n * n % 7}.5,{n * n % 5},{'ab'[n // 20 % 2]}\n".encode() for n in range(80)]
LATE_KEY = [
    json.dumps({"x": n * n % 7, "label": "a"} | ({"y": n % 3} if n > 9 else {})).encode() + b"\n"
    for n in range(80)
]


def new_window():
    return ps.Recognizer(ps.Window(4))


@pytest.mark.parametrize("keywords", [{}, {"settle": 1}])
@pytest.mark.parametrize(
    ("new", "lines"),
    [(ps.StreamARTMAP, COUNTED), (ps.StreamARTMAP, LATE_KEY), (new_window, COUNTED)],
    ids=["counter", "late key", "windows"],
)
def test_a_slow_pipe_gives_the_model_and_the_recording_of_a_file(new, lines, keywords):
    from_file, from_pipe, notes = new(), new(), []
    file = Source([b"".join(lines)], live=False)
    expected = list(ps.run(from_file, file, record="file.csv", report=print, **keywords))
    answers = list(
        ps.run(from_pipe, Source(lines), record="pipe.csv", report=notes.append, **keywords)
    )
    assert from_pipe.channels_.count == 2
    assert from_pipe.to_bytes() == from_file.to_bytes()
    assert Path("pipe.csv").read_text() == Path("file.csv").read_text()
    assert keywords or len(answers) == len(expected)
    assert "read again" in "".join(notes)


def test_each_row_of_a_pipe_is_answered_before_the_next_is_read():
    answers = []

    def lines():
        for count, line in enumerate(COUNTED):
            assert len(answers) == count
            yield line

    for decision in ps.run(ps.StreamARTMAP(), Source(lines()), report=print):
        answers.append(decision)
    assert len(answers) == len(COUNTED)


@pytest.mark.parametrize(("typed_at", "n_features"), [(0, 2), (4, 3)])
def test_a_typed_label_never_moves_to_earlier_rows(typed_at, n_features):
    model, rows = ps.StreamARTMAP(), [line.rpartition(b",")[0] + b"\n" for line in COUNTED]
    typed = iter([[]] * typed_at + [["up"]])
    feed = Feed(model, report=print, needs_label=False)
    with Run(feed, Source(rows), Saver(model, None), typed=typed, report=print) as run:
        n_answers = sum(len(block.rows.usable) for block in run)
    assert (n_answers, model.n_features_in_) == (80, n_features)
    assert run.tally.learned == model.n_samples_seen_
    assert (model.n_samples_seen_ == 80) == (typed_at == 0)


@pytest.mark.parametrize("line", ["train in.csv --model m.art", "evaluate in.csv"])
def test_a_file_whose_rows_are_mostly_bad_is_refused_and_nothing_is_saved(line):
    result = cli(line, TABLE * 11 + "1,oops,low\n" * 600, status=1)
    assert "600 of its 666 rows are bad" in result.stderr
    assert not Path("m.art").exists()
    cli(line, TABLE + "1,oops,low\n")


def test_a_resumed_model_does_not_learn_a_fault_as_the_name_of_its_device():
    cli("train in.csv --as normal --model m.art", '{"x": 1, "y": 2}\n{"x": 2, "y": 1}\n')
    before = Path("m.art").read_bytes()
    cli("run in.csv --model m.art", '{"device": "fan1", "x": 90, "y": 2}\n')
    assert Path("m.art").read_bytes() == before


def test_a_second_run_cannot_write_to_a_recording_that_is_open():
    Path("in.csv").write_text(TABLE)
    command = [sys.executable, "-m", "pyart_stream", "run", "in.csv", "--record", "r.csv"]
    with Recorder("r.csv"):
        refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode and "r.csv is being written by another process" in refused.stderr
    cli("run in.csv --record r.csv")
    assert Path("r.csv").read_text().count("high") == 3


def test_a_compressed_file_gives_its_label_and_its_ink(data_dir):
    Path("walk_1.csv.gz").write_bytes(gzip.compress(b"1,2\n"))
    cli("train walk_1.csv.gz --label-from name --model m.art")
    Path("ink.gz").write_bytes(gzip.compress((data_dir / "cases/quickdraw.ndjson").read_bytes()))
    cli("train ink.gz --model ink.art")
    assert [ps.load(x).classes_.tolist() for x in ("m.art", "ink.art")] == [
        ["walk"],
        ["ell", "tee"],
    ]


@pytest.mark.filterwarnings("ignore:.*dates, times and ids")
def test_python_and_the_commands_take_each_others_tables():
    rows = [f"{n},2026-03-{n + 1:02},{n % 2 * 8 + 1},{('low', 'high')[n % 2]}\n" for n in range(8)]
    cli("train in.csv --model cli.art", "user_id,day,Petal Width,label\n" + "".join(rows))
    frame = pd.read_csv("in.csv")
    truth = frame.pop("label").tolist()
    assert ps.load("cli.art").predict(frame).tolist() == truth
    ps.StreamARTMAP().fit(frame, truth).save("python.art")
    assert ps.load("python.art").feature_names_in_.tolist() == ["Petal Width"]
    assert labels(cli("run in.csv --model python.art --frozen")) == truth
