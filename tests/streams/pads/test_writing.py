"""Whole characters through the virtual pad, and the demo's sentence."""

import itertools
import signal
import subprocess

import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.cli.demo_writing import SENTENCE, show_writing
from pyart_stream.cli.group import commands
from pyart_stream.streams.ink import read_ink
from pyart_stream.streams.pads import SERIAL_PROTOCOLS
from pyart_stream.streams.pads.writing import characters
from tests.cli.test_processes import COMMAND, PATIENCE, ROOT, read_until
from tests.support.ink_data import synthetic_digits

virtual = pytest.importorskip("pyart_stream.streams.pads.virtual")


def pendigits(data_dir, part, count):
    return list(itertools.islice(read_ink(data_dir / "ink" / f"pendigits-orig.{part}"), count))


@pytest.mark.parametrize(
    ("protocol", "count"),
    [
        ("isdv4", 50),
        *(pytest.param(name, 500, marks=pytest.mark.slow) for name in SERIAL_PROTOCOLS),
    ],
)
def test_real_ink_through_the_virtual_pad_gives_the_files_answers(data_dir, protocol, count):
    known, digits = pendigits(data_dir, "tra", 300), pendigits(data_dir, "tes", count)
    pen = ps.Recognizer(ps.Ink()).fit(known, [digit.label for digit in known])
    with virtual.VirtualPad(protocol) as pad:
        events = list(pad.play(digit.strokes for digit in digits))
    read = list(characters(events, ps.Segmenter(moving_on=False)))
    assert len(list(characters(events))) <= 1.005 * count  # moving on cuts a rare, wide 4 in two
    assert [[*map(len, x.strokes)] for x in read] == [[*map(len, x.strokes)] for x in digits]
    assert [*map(pen.classify_one, read)] == [*map(pen.classify_one, digits)]


def test_the_demo_reads_its_sentence_leaves_the_alphabet_and_never_replaces_a_file(
    tmp_path, capsys
):
    path = tmp_path / "my hand.art"
    show_writing(path)
    shown = capsys.readouterr().out
    assert f":  {SENTENCE}\n" in shown and f"pyart-stream pad --model '{path}'" in shown
    assert path.read_bytes() == ps.alphabet().to_bytes()

    ps.Recognizer(ps.Ink()).fit([[[(0, 0)]]], ["mine"]).save(path)
    show_writing(path)
    assert "left as it is" in capsys.readouterr().out
    assert ps.load(path).classes_.tolist() == ["mine"]


def test_run_is_taught_by_typed_labels_and_its_recording_gives_the_same_model(tmp_path):
    model, record, again = (tmp_path / name for name in ("m.art", "ink.jsonl", "again.art"))
    digits = {digit.label: digit.strokes for digit in synthetic_digits(1)}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with virtual.VirtualPad("isdv4") as pad:
        arguments = ["run", pad.port, "--pad", "isdv4", "--model", model, "--record", record]
        with subprocess.Popen([*COMMAND, *arguments], cwd=ROOT, bufsize=0, **pipes) as run:

            def answer(typed, digit):
                run.stdin.write(typed)
                pad.write(digits[digit])
                return read_until(run.stdout, b"\n").partition(b",")[0]

            try:
                assert answer(b"three\n", "3") == b"?"
                assert answer(b"four\n", "4") == b"three"
                answer(b'"o",\\ps\n', "7")
                assert [answer(b"undo\n", "3"), answer(b"", "4")] == [b"three", b"four"]
            finally:
                run.send_signal(signal.SIGINT)
            assert run.wait(PATIENCE) == 0
    assert [ink.label for ink in read_ink(record)] == ["three", "four", None, None, None]
    CliRunner().invoke(commands, ["train", str(record), "--model", str(again)])
    assert again.read_bytes() == model.read_bytes()


def test_run_reads_a_capture_and_records_only_into_ink(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "capture").write_text("0,0,9,0\n0,50,9,10\n0,50,0,20\n0,0,9,900\n50,0,9,910\n")
    (tmp_path / "ink.jsonl").write_text('{"strokes": [[[1, 2]]]}')
    (tmp_path / "notes.json").write_text('{"todo": 1}')

    def run(options):
        return CliRunner().invoke(commands, f"run capture {options}")

    lines = run("--pad text --as l --record ink.jsonl").stdout.splitlines()
    assert [line[0] for line in lines] == ["?", "l"]
    assert [ink.label for ink in read_ink("ink.jsonl")] == [None, "l", "l"]
    assert len(run("--pad text --pause 1").stdout.splitlines()) == 1
    assert "not a recording" in run("--pad text --record notes.json").stderr
    assert "need --pad" in run("--pause 1").stderr
    assert "no Wacom IV reports" in run("--pad wacom4").stderr
