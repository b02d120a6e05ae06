"""Real recordings of motion sensors, and synthetic rest and gestures to go with them."""

import re
import tarfile
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from tests.support.data import FOLDER, Array

LAST_TRAINING_PERSON = 18
RESTING_NOISE = np.array([0.005] * 3 + [0.3] * 3)  # g and degrees a second


class Recording(NamedTuple):
    person: int
    activity: str
    rows: Array


@cache
def motionsense() -> list[Recording]:
    """In file order: all of one activity, person by person, and then the next."""
    found = {}
    with tarfile.open(FOLDER / "sensors" / "motionsense.tar.xz") as archive:
        for member in archive:
            path = PurePosixPath(member.name)
            if path.name.startswith("sub_") and (file := archive.extractfile(member)):
                rows = np.loadtxt(file, delimiter=",", skiprows=1)[:, -9:]
                found[path] = Recording(int(path.stem[4:]), path.parent.name[:3], rows)
    return [found[path] for path in sorted(found)]


@cache
def arduino_gestures() -> dict[str, list[tuple[Array, str]]]:
    """Each person's (rows, label) pairs."""
    people: dict[str, list[tuple[Array, str]]] = {}
    for path in sorted((FOLDER / "sensors" / "arduino_gestures").glob("*/*.csv")):
        _, text = path.read_text().strip().split("\n", 1)
        blocks = [np.loadtxt(block.split(), delimiter=",") for block in re.split(r"\n\s*\n", text)]
        people.setdefault(path.parent.name, []).extend((rows, path.stem) for rows in blocks)
    return people


@cache
def wand() -> tuple[Array, Array]:
    """The first day's gestures, of 150 rows each, and their names."""
    found = {}
    with tarfile.open(FOLDER / "sensors" / "wand.tar.xz") as archive:
        for member in archive:
            if "/8_17/" in member.name and (file := archive.extractfile(member)):
                found[PurePosixPath(member.name).stem] = np.loadtxt(file)
    names = sorted(found)
    return np.array([found[x] for x in names]), np.array([x.rpartition("_")[0] for x in names])


def at_speed(rows: Array, speed: float) -> Array:
    times = np.linspace(0, len(rows) - 1, round(len(rows) / speed))
    return np.column_stack([np.interp(times, np.arange(len(rows)), channel) for channel in rows.T])


def with_rest(
    gestures: Sequence[Array], noise: Array | float, rng: np.random.Generator
) -> tuple[Array, list[tuple[int, int]]]:
    """One stream, and where each gesture lies. Between them the sensor stays where the last ended
    for 100 to 300 rows, with Gaussian noise."""
    parts, spans, level, at = [], [], gestures[0][-1], 0
    for rows in [*gestures, gestures[0][:0]]:
        rest = level + noise * rng.standard_normal((rng.integers(100, 300), len(level)))
        parts += [rest, rows]
        at += len(rest) + len(rows)
        spans.append((at - len(rows), at))
        level = rows[-1] if len(rows) else level
    return np.concatenate(parts), spans[:-1]


# For x, y and z: the turns of a sine over the gesture, negative to go the other way.
SHAPES = {
    "clockwise": (1, None, 0),
    "anticlockwise": (-1, None, 0),
    "right": (1, 0, 0),
    "left": (-1, 0, 0),
    "up": (0, 1, 0),
    "eight": (1, 2, 0),
    "shake": (3, 0, 0),
    "push": (0, 0, 1),
    "down": (0, -1, 0),
}
SYNTHETIC_NOISE = 0.02


def synthetic_gesture(shape: str, rng: np.random.Generator, wobble: float = 0.1) -> Array:
    """Three channels, with uneven pace, varied size and speed, a wobbling hand and noise."""
    time = np.linspace(0, 1, round(80 / rng.uniform(0.7, 1.4)))
    time += rng.uniform(-0.06, 0.06) * np.sin(np.pi * time)
    turn = 2 * np.pi * time
    waves = [1 - np.cos(turn) if k is None else np.sin(k * turn) for k in SHAPES[shape]]
    rows = np.column_stack(waves) * rng.uniform(0.7, 1.4) + [0, 0, 1]
    for k in range(1, 5):
        rows += np.sin(k * turn / 2)[:, None] * rng.normal(0, wobble / k**0.5, 3)
    return np.asarray(rows + rng.normal(0, SYNTHETIC_NOISE, rows.shape))


def fan(state: str) -> Array:
    """One window for each second of a ceiling fan's recording."""
    with tarfile.open(FOLDER / "sensors/fan.tar.xz") as archive:
        member = next(m for m in archive if m.name.endswith(f"{state}.csv"))
        rows = np.loadtxt(archive.extractfile(member), delimiter=",", skiprows=1)[:, -3:]
    return rows[: len(rows) // 200 * 200].reshape(-1, 200, 3)
