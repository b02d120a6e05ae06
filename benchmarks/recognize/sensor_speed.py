"""Window and Gesture through Python, the command line and a serial port, each beside a peer.

python -m benchmarks.recognize.sensor_speed
"""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from dtaidistance import dtw_ndim

import pyart_stream as ps
from benchmarks.cli.command_line import RUN
from benchmarks.report import duration, fastest, write_table
from benchmarks.streams.live import listening
from tests.support import sensor_data as data
from tests.support import window_peer as peer
from tests.support.data import Array

PAGE = "sensor-speed.md"
PEER = [sys.executable, "-m", peer.__name__]
WINDOWS = [(128, 3), (128, 30), (1280, 3), (16, 1)]  # rows and channels
GESTURES = [(80, 3), (80, 30), (800, 3)]
BATCH, FEW, CHUNK = 200, 20, 16
Job = Callable[[], object]


def race(ours: Job, theirs: Job, count: int) -> str:
    """Our time for one of `count` samples, and how many times faster that is."""
    mine, other = fastest(ours, theirs, rounds=5)
    return f"{duration(mine / count)} ({other / mine:.1f}x)"


def each(call: Callable[..., object], *columns: Sequence[object]) -> Job:
    return lambda: list(map(call, *columns))


def hums(count: int, size: int, channels: int) -> tuple[Array, Array]:
    """Synthetic: four pitches in noise."""
    rng, labels = np.random.default_rng(0), np.arange(count) % 4
    phases = np.arange(size)[:, None] * (0.3 + 0.4 * labels[:, None, None])
    return np.sin(phases + np.arange(channels)) + rng.normal(
        0, 0.3, (count, size, channels)
    ), labels


def window_races(size: int, channels: int) -> Iterator[tuple[str, str]]:
    X, y = hums(10 * BATCH, size, channels)
    window, batch, few, labels = ps.Window(size, size), X[:BATCH], X[:FEW], y[:FEW].tolist()
    ours = ps.Recognizer(window).fit(batch, y[:BATCH])
    theirs = peer.learner().fit(peer.features(batch), y[:BATCH])

    def their_answer(x: Array) -> object:
        return theirs.predict(peer.features(np.array([x])))

    def their_lesson(x: Array, label: int) -> object:
        return theirs.partial_fit(peer.features(x[None]), [label])

    def their_stream(chunks: Sequence[Array]) -> None:
        rows = []
        for chunk in chunks:
            rows.append(chunk)
            if len(rows) * len(chunk) == size:
                their_answer(np.concatenate(rows))
                rows.clear()

    for name, xs in (("an array", few), ("a list", few.tolist())):
        yield (
            f"`predict_one`, {name}",
            race(each(ours.predict_one, xs), each(their_answer, xs), FEW),
        )
    yield (
        "`learn_one`",
        race(each(ours.learn_one, few, labels), each(their_lesson, few, labels), FEW),
    )
    for name, length in (("a row", 1), (f"{CHUNK} rows", CHUNK)):
        chunks, feed = few[:4].reshape(-1, length, channels), ps.SensorStream(ours).feed
        yield f"`feed`, {name} a call", race(each(feed, chunks), partial(their_stream, chunks), 4)
    for xs in (batch, X):
        jobs = partial(ours.predict, xs), lambda xs=xs: theirs.predict(peer.features(xs))
        yield f"`predict`, {len(xs):,} windows", race(*jobs, len(xs))
    jobs = partial(ours.fit, X, y), lambda: theirs.fit(peer.features(X), y)
    yield f"`fit`, {len(X):,} windows", race(*jobs, len(X))
    jobs = partial(window.transform, batch), partial(peer.features, batch)
    yield "`transform`: the features alone", race(*jobs, BATCH)


def gesture_races(rows: int, channels: int) -> Iterator[tuple[str, str]]:
    rng, shapes = np.random.default_rng(0), list(data.SHAPES)[:6]

    def drawn(shape: str) -> Array:
        gesture = data.at_speed(data.synthetic_gesture(shape, rng), 80 / rows)
        return np.tile(gesture, channels // 3)

    examples, tests = ([drawn(shape) for shape in shapes * times] for times in (3, 1))
    wand = ps.Recognizer(ps.Gesture(rest=24 * rows // 80)).fit(examples, shapes * 3)

    def nearest(x: Array) -> object:
        x, band = np.asarray(x), rows // 10
        return np.argmin([dtw_ndim.distance_fast(x, y, window=band) for y in examples])

    for name, xs in (("an array", tests), ("a list", [x.tolist() for x in tests])):
        yield f"`predict_one`, {name}", race(each(wand.predict_one, xs), each(nearest, xs), len(xs))
    for xs in (tests, tests * 10):
        jobs = partial(wand.predict, xs), each(nearest, xs)
        yield f"`predict`, {len(xs)} gestures", race(*jobs, len(xs))
    stream = data.with_rest(tests, data.SYNTHETIC_NOISE, rng)[0]
    for name, length in (("a row", 1), (f"{CHUNK} rows", CHUNK), ("all rows", len(stream))):
        chunks = np.split(stream, range(length, len(stream), length))
        jobs = each(ps.SensorStream(wand).feed, chunks), each(nearest, tests)
        yield f"`feed`, {name} a call", race(*jobs, len(tests))
    yield "`learn_one`", duration(fastest(each(wand.learn_one, tests, shapes))[0] / len(tests))


def python_table(name: str, races: Callable[..., Iterator[tuple[str, str]]], shapes: list) -> None:
    columns = [dict(races(*shape)) for shape in shapes]
    header = ["rows by channels", *(f"{rows:,} by {channels}" for rows, channels in shapes)]
    write_table(PAGE, name, header, [[job, *(x[job] for x in columns)] for job in columns[0]])


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _through_port(folder: Path, commands: Sequence[Sequence[str]], lines: list[str]) -> list[float]:
    """Seconds until the last answer, with rows sent as fast as a pseudo-terminal takes them."""
    burst, answers = "".join(lines).encode(), (len(lines) - peer.SIZE) // peer.HOP
    seconds = []
    for command in commands:
        with listening(folder, command, subprocess.PIPE) as (cable, process):

            def send_and_read(cable=cable, process=process) -> None:
                sender = threading.Thread(target=cable.send, args=[b"\n" + burst])
                sender.start()
                count = 0
                while count < answers:
                    count += process.stdout.read(1 << 16).count(b"\n")
                sender.join()

            seconds += fastest(send_and_read, rounds=1)
    return seconds


def processes(folder: Path) -> Iterator[list[str]]:
    lines = [
        f"{','.join(f'{value:.6f}' for value in row)},{recording.activity}\n"
        for recording in data.motionsense()
        for row in recording.rows.tolist()
    ]
    table, ours, theirs = (folder / name for name in ("rows.csv", "ours.art", "theirs"))
    window = "--window", str(peer.SIZE), "--hop", str(peer.HOP)

    def row(job: str, count: int, mine: float, other: float) -> list[str]:
        rates = (f"{count / seconds:,.0f}" for seconds in (mine, other))
        return [job, f"{count:,}", *rates, f"{other / mine:.1f}x"]

    for some in (lines[:100_000], (lines * 3)[:1_000_000]):
        table.write_text("".join(some))
        _run(*RUN, table, *window, "--model", ours)
        races = {
            "`run --window`": ([*window], [*PEER, "learn", theirs, table]),
            "`run --window --frozen`": (
                ["--frozen", "--model", ours],
                [*PEER, "frozen", theirs, table],
            ),
            "`run --gesture`, beside plain `run`": (["--gesture"], [*RUN, table]),
        }
        for job, (options, other) in races.items():
            jobs = partial(_run, *RUN, table, *options), partial(_run, *other)
            yield row(job, len(some), *fastest(*jobs, rounds=2))
    commands = [*RUN, "--frozen", "--model", str(ours)], [*PEER, "serial", str(theirs)]
    some = lines[:100_000]
    yield row("`run PORT --frozen`", len(some), *_through_port(folder, commands, some))


def main() -> None:
    python_table("window", window_races, WINDOWS)
    python_table("gesture", gesture_races, GESTURES)
    with tempfile.TemporaryDirectory() as folder:
        header = ["", "rows", "rows a second", "the peer's", "ratio"]
        write_table(PAGE, "processes", header, processes(Path(folder)))


if __name__ == "__main__":
    main()
