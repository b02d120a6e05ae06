"""The files and devices that the examples name. Those not linked from public data are synthetic."""

import os
import tty
from contextlib import contextmanager
from itertools import cycle

import numpy as np

from pyart_stream.streams.pads.virtual import VirtualPad
from tests.support.footprint import output_of
from tests.support.ink_data import synthetic_digits
from tests.support.pages import ROOT
from tests.support.sensor_data import SYNTHETIC_NOISE, synthetic_gesture, with_rest
from tests.support.sound_data import PITCHES, as_wav, whistle, whistled

PUBLIC = {
    "pendigits.tra": "tables/pendigits.tra",
    "pendigits.tes": "tables/pendigits.tes",
    "letter-recognition.data": "tables/letter-recognition.data",
    "letters.csv": "tables/letter-recognition.data",
    "wine.csv": "tables/wine.data",
    "pendigits-orig.tra": "ink/pendigits-orig.tra",
    "pendigits-orig.tes": "ink/pendigits-orig.tes",
    "unipen/data/1b": "ink/uji1",
    "note.inkml": "ink/crohme/MfrDB_MfrDB0001.inkml",
    **{f"{x}.csv": f"sensors/arduino_fruit/{x}.csv" for x in ("apple", "banana", "orange")},
}
MODELS = {
    "words.art": "words --label-from folder --sound",
    "walk.art": "monday.csv --label activity",
    "monday.art": "monday.csv --label activity",
    "tuesday.art": "tuesday.csv --label activity",
    "poses.art": "poses.csv --label label",
    "level.art": "level.csv --label label",
    "wine.art": "wine.csv --label first",
    "wand.art": "punch.csv flex.csv --label-from name --gesture",
}
CHANNELS = "ax,ay,az"
ROWS_A_WRITE = 20


def _motions(shape, seed=0):
    rng = np.random.default_rng(seed)
    rows, _ = with_rest([synthetic_gesture(shape, rng) for _ in range(4)], SYNTHETIC_NOISE, rng)
    return [",".join(f"{value:.3f}" for value in row) for row in rows]


def _table(column, *labels):
    rows = np.random.default_rng(0).normal(0, 0.2, (60, len(labels), 3))
    rows += np.arange(len(labels))[:, None]
    return [f"{CHANNELS},{column}"] + [
        f"{x:.2f},{y:.2f},{z:.2f},{label}"
        for turn in rows
        for (x, y, z), label in zip(turn, labels, strict=True)
    ]


def _write_sounds(folder, recorder):
    for name in PITCHES:
        (folder / "words" / name).mkdir(parents=True)
        (folder / "words" / name / "1.wav").write_bytes(as_wav(whistle(name)))
    recorder.with_suffix(".wav").write_bytes(as_wav(whistled(["up", "down"], 16000), 16000))
    recorder.write_text('#!/bin/sh\nexec cat "$0.wav"\n')
    recorder.chmod(0o755)


def write_files(folder, data_dir, launcher):
    activities = _table("activity", "still", "walking", "jogging")
    files = {
        "monday.csv": activities,
        "tuesday.csv": activities,
        "poses.csv": _table("label", "flat", "upright"),
        "level.csv": ["level,label", "0.2,low", "0.8,high"],
        "punch.csv": [CHANNELS, *_motions("push")],
        "flex.csv": [CHANNELS, *_motions("up")],
        "switch-the-lamp": ["#!/bin/sh", "trap '' INT", "exec cat"],
    }
    for seed, people in enumerate(("people-1-18", "people-19-24")):
        for shape in ("shake", "push"):
            files[f"{people}/{shape}/1.csv"] = [CHANNELS, *_motions(shape, seed)]
    links = {name: data_dir / source for name, source in PUBLIC.items()}
    links["firmware_bridge"] = ROOT / "firmware_bridge"
    for name in (*files, *links):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (folder / "switch-the-lamp").chmod(0o755)
    _write_sounds(folder, launcher.with_name("arecord"))
    for name, options in MODELS.items():
        output_of("env", "-C", folder, launcher, "train", *options.split(), "--model", name)


@contextmanager
def sensor(labelled):
    """A port, and a function that sends the next rows of a sensor that is waved now and then."""
    board, host = os.openpty()
    tty.setraw(host)
    rows = cycle(f"{row}{',walk' * labelled}\r\n".encode() for row in _motions("push"))
    with os.fdopen(board, "wb", buffering=0) as wire, os.fdopen(host, "rb"):
        os.set_blocking(board, False)  # nobody may be reading
        yield (
            os.ttyname(host),
            lambda: wire.write(b"".join(next(rows) for _ in range(ROWS_A_WRITE))),
        )


@contextmanager
def pad(protocol):
    """A port, and a function that writes the next digit on it."""
    digits = cycle(synthetic_digits(1))
    with VirtualPad(protocol) as virtual:
        yield virtual.port, lambda: virtual.write(next(digits).strokes)
