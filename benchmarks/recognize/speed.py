"""Each front end with the default learner, beside a peer. Writes docs/speed.md.

python -m benchmarks.recognize.speed
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import dollarpy
import numpy as np
from dtaidistance import dtw_ndim

import pyart_stream as ps
from benchmarks.cli.command_line import RUN
from benchmarks.recognize.sound import cepstra
from benchmarks.report import each, raced, write_races
from tests.support import ink_data, sensor_data, sound_data, sound_trials
from tests.support import window_peer as peer
from tests.support.data import Array

Row = list[str]
Answer = Callable[[Array], object]
FEW = 200  # samples timed
NOISES = 10  # deviations of the noise, which a peer takes for motion or sound


def fed(model: ps.Recognizer, stream: list[Array]) -> Callable[[], object]:
    def job() -> None:
        sensor = ps.SensorStream(model)
        for row in stream:
            sensor.feed(row)

    return job


def taught_windows(size: int, hop: int, channels: int) -> tuple[ps.Recognizer, Answer]:
    window, recordings = ps.Window(size, hop), sensor_data.motionsense()[::4]
    pairs = [(x[:, :channels], one.activity) for one in recordings for x in window.split(one.rows)]
    X, y = map(np.array, zip(*pairs, strict=True))
    describe = partial(peer.features, fine=window.features == "fine")
    theirs = peer.learner().fit(describe(X), y)
    return ps.Recognizer(window).fit(X, y), lambda x: theirs.predict(describe(x[None]))


def rows_of_windows(size: int, hop: int, channels: int) -> Row:
    ours, their_answer = taught_windows(size, hop, channels)
    recording = np.concatenate([one.rows[:, :channels] for one in sensor_data.motionsense()[1::4]])
    stream = list(recording[: size + 20 * hop, None])

    def their_stream() -> None:
        rows = []
        for row in stream:
            rows.append(row)
            if len(rows) == size:
                their_answer(np.concatenate(rows))
                del rows[:hop]

    title = f"`feed`, a row of {channels}, in windows of {size:,} every {hop:,}"
    return [title, *raced(fed(ours, stream), their_stream, len(stream))]


def between_rests(
    stream: list[Array], look: int, rest: int, least: Array | float, answer: Answer
) -> None:
    """Every `look` rows it sees whether a channel swings by `least`. A `rest` ends a sample."""
    rows, moving, still = [], [], 0
    for row in stream:
        rows.append(row)
        if len(rows) == look:
            block, rows = np.concatenate(rows), []
            still = 0 if (np.ptp(block, axis=0) > least).any() else still + look
            if not still:
                moving.append(block)
            elif moving and still >= rest:
                answer(np.concatenate(moving))
                moving = []


def windows() -> Iterator[Row]:
    ours, their_answer = taught_windows(peer.SIZE, peer.HOP, 9)
    window, recordings = ps.Window(peer.SIZE, peer.HOP), sensor_data.motionsense()
    tests = np.array([x for one in recordings[1::4] for x in window.split(one.rows)[:4]][:FEW])
    jobs = each(ours.predict_one, tests), each(their_answer, tests)
    yield ["a window, `predict_one`", *raced(*jobs, len(tests))]
    for shape in (peer.SIZE, peer.HOP, 9), (2048, 2048, 9), (2048, 2048, 1):
        yield rows_of_windows(*shape)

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

    noise, rest = np.ptp(X, axis=1).mean(axis=0) / 500, ps.Gesture().rest
    for title, made in ("gestures", tests), ("rest", np.zeros((20, 1, X.shape[2]))):
        stream = list(
            sensor_data.with_rest(list(made), noise, np.random.default_rng(0))[0][:, None]
        )
        theirs = partial(between_rests, stream, rest, rest, NOISES * noise, nearest)
        yield [f"`feed`, a row of 6, in {title}", *raced(fed(wand, stream), theirs, len(stream))]


def sounds() -> Iterator[Row]:
    lessons, tests = map(sound_trials.pairs, sound_trials.split(sound_data.spoken()["george"]))
    model, words = ps.Recognizer(ps.Sound(sound_data.RATE)).fit(*lessons), tests[0][:50]
    their_words = [word[:, 0].astype(np.float32) for word in words]
    jobs = each(model.predict_one, words), each(partial(cepstra, rate=sound_data.RATE), their_words)
    yield ["a spoken word, `predict_one`", *raced(*jobs, len(words))]

    rate, rows = (
        sound_data.RATE,
        sound_data.in_noise(words[:10], "white", 40, np.random.default_rng(0))[0],
    )
    stream, least = list(rows[:, None]), NOISES * rows[: rate // 10].std()
    theirs = partial(
        between_rests, stream, rate // 100, rate // 4, least, lambda x: cepstra(x[:, 0], rate)
    )
    yield ["`feed`, one sample of sound", *raced(fed(model, stream), theirs, len(stream))]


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
    write_races("front-ends", [""], lambda: [*windows(), *gestures(), *sounds(), *ink()])
