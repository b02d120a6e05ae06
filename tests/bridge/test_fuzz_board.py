"""Short seeded runs of libFuzzer on a board's C. FUZZ_SECONDS makes them long ones."""

import struct
from itertools import product

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream._core.link import Command
from pyart_stream.bridge.image import Image
from pyart_stream.bridge.remote import SAMPLE_HEAD
from tests.support import boards
from tests.support.samples import CLASSIFIERS, blobs

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

FRAME, MESSAGE, POWER_CUT, RESET = 1, 2, 5, 6  # as in fuzz_bridge.c
WIGGLE, RAMP = 2, 3  # as in fuzz_sensors.c
WINDOW, GESTURE, SOUND = 3, 4, 5


def step(action, data=b""):
    return struct.pack("<BH", action, len(data)) + data


def session(model, rows):
    """A script that gives each command, for a board that takes int32 rows."""
    sample = SAMPLE_HEAD.pack(1, 2, 4) + bytes(range(model.n_features_in_))
    messages = {
        Command.HELLO: b"",
        Command.WRITE_MODEL: Image(model).to_bytes(),
        Command.SAVE: b"",
        Command.PREDICT: sample,
        Command.LEARN: sample,
        Command.ROWS: SAMPLE_HEAD.pack(1, 0, 0) + np.asarray(rows, "<i4").tobytes(),
        Command.FORGET: bytes(2),
        Command.READ_NOTES: bytes(4),
        Command.WRITE_NOTES: b"\2\0a\0b\0",
        Command.READ_MODEL: b"",
    }
    steps = [step(MESSAGE, bytes([command]) + message) for command, message in messages.items()]
    ending = [step(FRAME, bytes([0, Command.READ_MODEL])), step(POWER_CUT, b"\x90"), steps[2]]
    return b"".join([b"\0", *steps, *ending, step(RESET)])


def sessions():
    X, y = blobs(9, features=2)
    rows = [[*x, "ab"[k % 2]] for x, k in zip(X, y, strict=True)]
    for learner in CLASSIFIERS:
        room = {"max_classes": 4} if "max_classes" in learner().get_params() else {}
        room |= {} if learner is ps.CBE else {"max_categories": 6}
        yield session(learner(max_values=2, **room).fit(rows, y), [])
    wave = 1000 * boards.waves(150)[40:, :1]
    for front_end, sample, rows in (
        (ps.Window(8, 4), wave[:8], wave[:8]),
        (ps.Gesture(2, 9), wave, wave),
        (ps.Ink(), [X], [[0, 0, 1], [5, 9, 1], [0, 0, 2]]),
    ):
        model = ps.Recognizer(front_end, ps.StreamARTMAP(max_categories=2, bits=8))
        yield session(model.fit([sample], ["a"]), rows)


def test_no_bytes_requests_uploads_or_power_cuts_break_a_board(fuzz):
    fuzz("fuzz_bridge", sessions(), runs=5000)


def test_no_settings_or_readings_break_a_sensors_front_end(fuzz):
    def steps(kind, count, *sizes):
        return struct.pack("<3B7b", kind, count, 4, *sizes, *[0] * (7 - len(sizes)))

    rest = steps(WIGGLE, 140, 1, -1, 2, -2)
    rows = rest + steps(RAMP, 30, 90) + steps(RAMP, 30, -90) + rest
    fronts = [
        (WINDOW, 0, 1, 4, 1),
        (WINDOW, 1, 2, 150, 9),
        (WINDOW, 1, 1, 9, 5),
        (GESTURE, 0, 2, 8, 24),
    ]
    heads = (struct.pack("<2B3HIB", *front, 0, kind) for front, kind in product(fronts, range(3)))
    word = rest * 12 + steps(WIGGLE, 250, 90, -99, 50, -41) * 2
    sounds = [struct.pack("<2B3HIB", SOUND, 0, 1, 0, 130, 4_000_000, kind) for kind in range(3)]
    seeds = [*(head + rows for head in heads), *(head + word for head in sounds)]
    fuzz("fuzz_sensors", seeds, runs=5000, max_bytes=1024)
