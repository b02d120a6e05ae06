"""Text from pads and files, printed and typed."""

import os
import signal
import subprocess
import time
from contextlib import ExitStack

import numpy as np
import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.cli.group import commands
from pyart_stream.recognize.synthetic import write_line
from pyart_stream.streams.ink import json_line
from pyart_stream.streams.pads import Pen
from pyart_stream.streams.text import Keyboard, pad_text
from pyart_stream.streams.text.gestures import key_of
from tests.cli.test_processes import COMMAND, PATIENCE, ROOT, read_until
from tests.support import text_trials

virtual = pytest.importorskip("pyart_stream.streams.pads.virtual")

PAUSE = None
BACK = np.linspace((400, 300), (0, 310), 9)
SPACE = BACK[::-1]
ENTER = np.vstack([np.linspace((400, 200), (405, 300), 5), BACK])


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)


def ink(text, x=0, y=0):
    return [stroke + np.array([x, y]) for stroke in write_line(text)]


def events(strokes):
    now = 0.0
    for stroke in strokes:
        now += 2 if stroke is PAUSE else 0.1
        if stroke is not PAUSE:
            yield from (Pen(x, y, True, now) for x, y in stroke)
            yield Pen(0, 0, False, now)


def capture(path, strokes):
    lines = (f"{x:.1f},{y:.1f},{down:d},{1000 * now:.0f}\n" for x, y, down, now in events(strokes))
    path.write_text("".join(lines))
    return path


def write(*arguments):
    return CliRunner().invoke(commands, ["write", *map(str, arguments)])


HELLO = ink("hello world")


@pytest.mark.parametrize(
    ("strokes", "texts"),
    [
        (HELLO, ["hello world"]),
        ([*ink("hello"), PAUSE, *HELLO[len(ink("hello")) :]], ["hello", " world"]),
        ([*ink("he"), PAUSE, *HELLO[len(ink("he")) :]], ["he", "llo world"]),
        ([*ink("hello"), PAUSE, *ink("world")], ["hello", " world"]),
        ([*ink("hello there"), *ink("world")], ["hello there", " world"]),
        ([*ink("hello"), *ink("world", y=200)], ["hello world"]),
        ([*ink("4"), PAUSE, *ink("2")], ["4", "2"]),
        ([*ink("hello"), BACK, PAUSE, BACK, *ink("met")], ["hello\b", "\b", "met"]),
        ([*ink("one"), ENTER, *ink("two"), SPACE], ["one\n", "two "]),
        ([BACK], ["-"]),
    ],
    ids=["line", "word", "letter", "over", "back", "row", "in place", "rub", "enter", "no size"],
)
def test_a_pad_gives_each_letter_once(strokes, texts):
    assert list(pad_text(events(strokes), ps.TextReader())) == texts


def test_a_bar_drawn_to_the_left_through_letters_is_no_backspace():
    bar = np.linspace((400, 50), (0, 50), 9)
    assert "\b" not in "".join(pad_text(events([*ink("hello"), bar]), ps.TextReader()))


@pytest.mark.slow
def test_real_print_asks_for_no_key(data_dir):
    reader, keys = ps.TextReader(language=None), []
    for line in (x for lines in text_trials.writers() for x in lines):
        size = np.percentile([np.ptp(stroke[:, 1]) for stroke in line.strokes], 70)
        if any(key_of(stroke, size * 0.6) for stroke in line.strokes):
            keys += [x for x in "".join(pad_text(events(line.strokes), reader)) if x in "\b\n"]
    assert keys == []


def test_files_of_notes_words_and_characters(tmp_path):
    note = [x for n in range(8) for x in ink("the quick brown fox", y=200 * n)]
    traces = (",".join(f"{x:.1f} {y:.1f}" for x, y in stroke) for stroke in note)
    (tmp_path / "a.inkml").write_text(f"<ink><trace>{'</trace><trace>'.join(traces)}</trace></ink>")
    assert len(note) > 100 and write("a.inkml").stdout == "the quick brown fox\n" * 8

    letters = [x.character for x in ps.TextReader().read(HELLO).letters]
    entries = "".join(map(json_line, [*letters, ps.Character([]), ps.Character(ink("1O"))]))
    (tmp_path / "a.jsonl").write_text(f"{entries}broken\n")
    result = write("a.jsonl")
    assert result.stdout.splitlines()[0] == "hello world" and "skipped" in result.stderr
    assert write("a.jsonl", "--digits").stdout.splitlines()[-1] == "10"


def test_the_model_and_words_that_the_page_left_are_used(tmp_path):
    path = capture(tmp_path / "capture", [*ink("Ilqvo #."), BACK, PAUSE, BACK])
    pen = ps.alphabet()
    pen.learn_one(ink("#"), "\x1b")
    pen.save("handwriting.art")
    (tmp_path / "handwriting.art.words").write_text("Ilqvo\r\n", "utf-8-sig")
    result = write(path, "--pad", "text")
    assert result.stdout == "Ilqvo \\x1b\n" and "too late" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("table.csv", "no usable character"),
        ("absent.inkml", "absent.inkml"),
        ("table.csv --model absent.art", "no model absent.art"),
        ("table.csv --language xx", "no word list"),
        ("table.csv --baud 9600", "need --pad"),
        ("table.csv --type", "X display"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, arguments, cause):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    result = write(*arguments.split())
    assert result.exit_code and cause in result.stderr


def test_a_live_pad_is_printed_at_each_pause_until_ctrl_c():
    with virtual.VirtualPad("wacom4") as pad:
        command = [*COMMAND, "write", pad.port, "--pad", "wacom4"]
        with subprocess.Popen(command, cwd=ROOT, bufsize=0, stdout=subprocess.PIPE) as process:
            try:
                pad.write(HELLO, virtual.LINE_SIZE)
                assert read_until(process.stdout, b"world") == b"hello world"
            finally:
                process.send_signal(signal.SIGINT)
            assert process.stdout.read() == b"\n" and process.wait(PATIENCE) == 0


@pytest.fixture
def window(programs, tmp_path, monkeypatch):
    """An xterm that fills a display of its own. Gives a function that awaits the bytes typed."""
    programs("Xvfb", "xterm", "xdotool")
    typed = tmp_path / "typed"

    def received(count):
        deadline = time.monotonic() + PATIENCE
        while not typed.exists() or len(typed.read_bytes()) < count:
            assert time.monotonic() < deadline, typed.read_bytes()
            time.sleep(0.02)
        return typed.read_bytes().replace(b"\x7f", b"\b")  # xterm sends either for Backspace

    with ExitStack() as stack:

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.terminate)
            return process

        screen = "-screen", "0", "320x200x24", "-nolisten", "tcp", "-noreset"
        server = start("Xvfb", "-displayfd", "1", *screen, stdout=subprocess.PIPE)
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        script = "stty raw; exec cat > typed"
        start("xterm", "-e", "sh", "-c", script, env=os.environ | {"LC_ALL": "C.UTF-8"})
        received(0)
        find = "xdotool", "search", "--sync", "--onlyvisible", "--class", "xterm"
        subprocess.run([*find, "windowfocus", "--sync"], check=True, timeout=PATIENCE)
        yield received


@pytest.mark.slow
def test_typing_reaches_a_real_window_with_keys_only_for_their_strokes(window, tmp_path):
    strokes = [*ink("Pay $5 now"), BACK, ENTER, *ink("hello"), *ink("world", y=200)]
    assert write(capture(tmp_path / "capture", strokes), "--pad", "text", "--type").stdout == ""
    (tmp_path / "a.jsonl").write_text(json_line(ps.Character(ink("one") + ink("two", y=200))))
    assert write("a.jsonl", "--type").exit_code == 0
    expected = b"Pay $5 now\b\rhello worldone two"
    assert window(len(expected)) == expected


@pytest.mark.slow
def test_no_label_and_no_held_key_makes_a_control_key(window):
    subprocess.run(["xdotool", "keydown", "ctrl"], check=True)
    Keyboard().type("--c\t\x03\x1b\r.")
    expected = rb"--c\t\x03\x1b\r."
    assert window(len(expected)) == expected
