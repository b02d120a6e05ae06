"""Alarms on real machines: what was taught should pass, and what was not should not."""

import tarfile
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import pyart_stream as ps
from pyart_stream.streams import Source
from tests.support import sensor_data, sensor_trials
from tests.support.data import FOLDER, Array

FAN_ORDERS = ["off low med", "med low off", "shuffled"]
FAN_TAUGHT, PUMP_TAUGHT = 150, 400  # seconds of each recording


class Marks(NamedTuple):
    false_alarms: float
    misses: float


def marks(model: Any, taught: Array, untaught: Array) -> Marks:
    known, unknown = (model.answer(X).confidence >= sensor_trials.SURE for X in (taught, untaught))
    return Marks(float(np.mean(~known)), float(np.mean(unknown)))


_fan = cache(sensor_data.fan)


def on_fan(model: ps.Recognizer) -> Marks:
    sound = [_fan(f"{speed}_0_weight")[FAN_TAUGHT:] for speed in ("off", "low", "med")]
    coin = [_fan(f"{speed}_1_weight") for speed in ("low", "med")]
    return marks(model, np.concatenate(sound), np.concatenate(coin))


def fan(order: str = FAN_ORDERS[0]) -> tuple[ps.Recognizer, Marks]:
    speeds = (FAN_ORDERS[0] if order == "shuffled" else order).split()
    X = np.concatenate([_fan(f"{speed}_0_weight")[:FAN_TAUGHT] for speed in speeds])
    X = np.random.default_rng(0).permutation(X) if order == "shuffled" else X
    model = ps.Recognizer(ps.Window(200)).fit(X, ["normal"] * len(X))
    return model, on_fan(model)


def _pump_runs() -> Iterator[list[bytes]]:
    with tarfile.open(FOLDER / "sensors/skab.tar.xz") as archive:
        for member in archive:
            if file := archive.extractfile(member):
                yield file.read().splitlines(keepends=True)


def pump() -> tuple[float, float]:
    """SKAB's F1 and false alarms, where each row has the state of the latest settled change."""
    raised, faulty = [], []
    for header, *rows in _pump_runs():
        model, options = ps.StreamARTMAP(), {"ignore": "anomaly,changepoint", "report": len}
        taught, watched = (
            Source([header + b"".join(x)]) for x in (rows[:PUMP_TAUGHT], rows[PUMP_TAUGHT:])
        )
        list(ps.run(model, taught, as_label="normal", **options))
        states = np.zeros(len(rows) - PUMP_TAUGHT, bool)
        for change in ps.run(model, watched, frozen=True, changes=True, **options):
            states[change.number - 1 :] = change.label is None
        raised += states.tolist()
        faulty += [float(row.split(b";")[-2]) > 0 for row in rows[PUMP_TAUGHT:]]
    alarms, faults = np.array(raised), np.array(faulty)
    return 2 * np.sum(alarms & faults) / (alarms.sum() + faults.sum()), np.mean(alarms[~faults])


@cache
def _bearing_features() -> list[tuple[Array, Array]]:
    return [(ps.Window(2048).transform(split.X), split.y) for split in sensor_trials.bearings()]


def bearings(other_load: bool) -> Marks:
    """Each fault is left out in turn. At one load, the first 24 of each 40 windows are taught."""
    loads, found = _bearing_features(), []
    for (X, y), (X_test, y_test) in zip(loads, loads[::-1], strict=True):
        if not other_load:
            early = np.arange(len(y)) % 40 < 24
            X, y, X_test, y_test = X[early], y[early], X[~early], y[~early]
        for fault in np.unique(y):
            model = ps.Recognizer(ps.Window(2048)).model_.fit(X[y != fault], y[y != fault])
            found.append(marks(model, X_test[y_test != fault], X_test[y_test == fault]))
    return Marks(*np.mean(found, axis=0))


def wand(examples: int = 5, draws: int = 10) -> Marks:
    """Six of the twelve gestures are taught, one after another."""
    (X, y), random, found = sensor_data.wand(), np.random.default_rng(0), []
    for _ in range(draws):
        names = random.permutation(np.unique(y))[:6]
        taught = np.concatenate(
            [random.choice(np.flatnonzero(y == x), examples, replace=False) for x in names]
        )
        known = np.isin(y, names)
        model = ps.Recognizer(ps.Gesture()).fit(X[taught], y[taught])
        found.append(marks(model, X[np.setdiff1d(np.flatnonzero(known), taught)], X[~known]))
    return Marks(*np.mean(found, axis=0))
