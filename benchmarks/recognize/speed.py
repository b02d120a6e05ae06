"""Each front end with the default learner, beside a peer. Writes docs/speed.md.

python -m benchmarks.recognize.speed
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import dollarpy
import numpy as np
from dtaidistance import dtw_ndim

import pyart_stream as ps
from benchmarks.cli.command_line import RUN
from benchmarks.recognize.sound import cepstra
from benchmarks.report import RACE, each, raced, write_table
from tests.support import ink_data, sensor_data, sound_data, sound_trials
from tests.support import window_peer as peer
from tests.support.data import Array

Row = list[str]
FEW = 200  # samples timed


def windows() -> Iterator[Row]:
    window, recordings = ps.Window(peer.SIZE, peer.HOP), sensor_data.motionsense()
    describe = partial(peer.features, fine=window.features == "fine")
    pairs = [(x, one.activity) for one in recordings[::4] for x in window.split(one.rows)]
    X, y = map(np.array, zip(*pairs, strict=True))
    ours, theirs = ps.Recognizer(window).fit(X, y), peer.learner().fit(describe(X), y)
    stream = list(recordings[1].rows[: peer.SIZE + 20 * peer.HOP, None])
    tests = np.array([x for one in recordings[1::4] for x in window.split(one.rows)[:4]][:FEW])

    def their_answer(x: Array) -> object:
        return theirs.predict(describe(x[None]))

    def their_stream() -> None:
        rows = []
        for row in stream:
            rows.append(row)
            if len(rows) == peer.SIZE:
                their_answer(np.concatenate(rows))
                del rows[: peer.HOP]

    jobs = each(ours.predict_one, tests), each(their_answer, tests)
    yield ["a window, `predict_one`", *raced(*jobs, len(tests))]
    jobs = lambda: each(ps.SensorStream(ours).feed, stream)(), their_stream
    yield ["a row, `SensorStream.feed`", *raced(*jobs, len(stream))]

    lines = [
        f"{','.join(f'{value:.6f}' for value in row)},{one.activity}\n"
        for one in recordings
        for row in one.rows.tolist()
    ]
    with tempfile.TemporaryDirectory() as folder:
        (table := Path(folder, "rows.csv")).write_text("".join(lines))
        commands = (
            [*RUN, table, "--window", str(peer.SIZE), "--hop", str(peer.HOP)],
            [sys.executable, "-m", peer.__name__, table, window.features],
        )
        jobs = (partial(subprocess.run, x, check=True, capture_output=True) for x in commands)
        yield [f"`run --window`, {len(lines):,} rows", *raced(*jobs, rounds=2)]


def gestures() -> Iterator[Row]:
    X, y = sensor_data.wand()
    examples = np.concatenate([np.flatnonzero(y == name)[:5] for name in np.unique(y)])
    wand, tests = ps.Recognizer(ps.Gesture()).fit(X[examples], y[examples]), X[:: len(X) // 20]
    templates = list(X[examples])

    def nearest(x: Array) -> object:
        band = len(x) // 10
        return np.argmin([dtw_ndim.distance_fast(x, other, window=band) for other in templates])

    jobs = each(wand.predict_one, tests), each(nearest, tests)
    yield ["a gesture, `predict_one`", *raced(*jobs, len(tests))]


def sounds() -> Iterator[Row]:
    lessons, tests = map(sound_trials.pairs, sound_trials.split(sound_data.spoken()["george"]))
    model, words = ps.Recognizer(ps.Sound(sound_data.RATE)).fit(*lessons), tests[0][:50]
    their_words = [word[:, 0].astype(np.float32) for word in words]
    jobs = each(model.predict_one, words), each(partial(cepstra, rate=sound_data.RATE), their_words)
    yield ["a spoken word, `predict_one`", *raced(*jobs, len(words))]


def cloud(character: ps.Character) -> list[dollarpy.Point]:
    strokes = enumerate(character.strokes)
    return [dollarpy.Point(x, y, n) for n, stroke in strokes for x, y in stroke.tolist()]


def ink() -> Iterator[Row]:
    train, tests = ink_data.pendigits("tra"), ink_data.pendigits("tes")[:20]
    firsts = ink_data.one_of_each(train)[0]
    theirs = dollarpy.Recognizer([dollarpy.Template(x.label, cloud(x)) for x in firsts])
    lists = [[stroke.tolist() for stroke in x.strokes] for x in tests]
    their_job = each(lambda points: theirs.recognize(list(points)), list(map(cloud, tests)))
    for lessons in firsts, train:
        ours = each(ink_data.taught(lessons).predict_one, lists)
        yield [f"a digit, after {len(lessons):,} examples", *raced(ours, their_job, len(tests), 3)]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ps.CapacityWarning)
    rows = [*windows(), *gestures(), *sounds(), *ink()]
    write_table("speed.md", "front-ends", ["", *RACE], rows)
