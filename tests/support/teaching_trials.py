"""What people do when they teach: class by class, with repeats, slips, junk and clocks."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator
from sklearn import datasets

import pyart_stream as ps
from tests.support import data, sensor_data
from tests.support.accuracy_trials import sorted_by_class, trained, with_noise
from tests.support.data import Array, Split
from tests.support.sensor_trials import SURE, windows

Mishap = Callable[[Split, Generator], Split]
MOST_TAUGHT, MOST_ASKED = 3000, 1500


def _motion() -> tuple[Array, Array]:
    taught = [r for r in sensor_data.motionsense() if r.person <= sensor_data.LAST_TRAINING_PERSON]
    rows, activities = windows(taught)
    return ps.Window(128, 64, "basic").transform(rows), np.unique(activities, return_inverse=True)[
        1
    ]


SETS: dict[str, Callable[[], tuple[Array, Array]]] = {
    "iris": data.iris,
    "wine": data.wine,
    "pendigits": lambda: data.pendigits()[:2],
    "letter": lambda: data.letter()[:2],
    "breast cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "optical digits": lambda: datasets.load_digits(return_X_y=True),
    "MotionSense": _motion,
}


@cache
def _rows_of(name: str) -> tuple[Array, Array]:
    return SETS[name]()


def drawn(name: str, random: Generator) -> Split:
    """At random from a set's training part, two to one."""
    X, y = _rows_of(name)
    rows = random.permutation(len(y))[: MOST_TAUGHT + MOST_ASKED]
    taught, asked = np.split(rows, [len(rows) * 2 // 3])
    return Split(X[taught], y[taught], X[asked], y[asked])


def _followed_by(split: Split, X: Array, y: Any) -> Split:
    return split._replace(X=np.r_[split.X, X], y=np.r_[split.y, np.broadcast_to(y, len(X))])


def sensor_at_rest(split: Split, random: Generator) -> Split:
    noise = random.normal(size=(1000, split.X.shape[1])) * split.X.std(axis=0) / 100
    return _followed_by(split, split.X[0] + noise, split.y[0])


def one_row_repeated(split: Split, random: Generator, times: int = 20_000) -> Split:
    return _followed_by(split, split.X[[0] * times], split.y[0])


def all_rows_repeated(split: Split, random: Generator) -> Split:
    times = min(100, 12_000 // len(split.y))
    return split._replace(X=np.tile(split.X, (times, 1)), y=np.tile(split.y, times))


def labels_mixed_up_twice(split: Split, random: Generator) -> Split:
    a, b = random.choice(split.y.max() + 1, 2, replace=False)
    rows = [np.flatnonzero(split.y == label)[time] for time in (0, 1) for label in (a, b)]
    return _followed_by(split, split.X[rows], [b, a, b, a])


def a_lesson_of_junk(split: Split, random: Generator) -> Split:
    junk = random.uniform(0, 65_535, (300, split.X.shape[1]))
    return _followed_by(split, np.r_[junk, split.X[split.y == split.y[0]][:300]], split.y[0])


def in_turn_with_a_clock(split: Split, random: Generator) -> Split:
    X, y, X_test, y_test = sorted_by_class(split, random)
    before, after = np.split(np.arange(len(y) + len(y_test)), [len(y)])
    return Split(np.c_[X, before], y, np.c_[X_test, after], y_test)


def asked_in_another_year(split: Split, random: Generator) -> Split:
    years = random.integers(2024, 2026, len(split.y))
    later = np.full(len(split.y_test), 2026)
    return split._replace(X=np.c_[split.X, years], X_test=np.c_[split.X_test, later])


MISHAPS: dict[str, Mishap] = {
    "class by class": sorted_by_class,
    "then 1,000 near-equal rows": sensor_at_rest,
    "then one row 20,000 times": one_row_repeated,
    "all rows, up to 100 times": all_rows_repeated,
    "two labels mixed up, twice": labels_mixed_up_twice,
    "300 rows of junk, then clean ones": a_lesson_of_junk,
    "class by class, with a rising column": in_turn_with_a_clock,
    "a useless year that moves on": asked_in_another_year,
}


def _marks(model: ps.StreamARTMAP, split: Split) -> Array:
    confidence = model.answer(split.X_test).confidence.mean()
    return np.array([100 * model.score(split.X_test, split.y_test), confidence])


@cache
def _clean_marks(name: str, seed: int) -> Array:
    split = drawn(name, np.random.default_rng(seed))
    return _marks(trained(split), split)


def cost(name: str, mishap: Mishap, draws: int) -> Array:
    """Points of accuracy, and mean confidence, that a mishap loses: the mean of the draws."""
    losses = []
    for seed in range(draws):
        random = np.random.default_rng(seed)
        split = mishap(drawn(name, random), random)
        losses.append(_clean_marks(name, seed) - _marks(trained(split), split))
    return np.mean(losses, axis=0)


def cost_of_forgetting(name: str, random: Generator) -> float:
    """Points by which a model that forgot a class trails one that never saw it."""
    X, y, X_test, y_test = split = drawn(name, random)
    gone = random.integers(y.max() + 1)
    forgetful = trained(split)
    forgetful.forget(gone)
    innocent = ps.StreamARTMAP().fit(X[y != gone], y[y != gone])
    asked = X_test[y_test != gone], y_test[y_test != gone]
    return 100 * (innocent.score(*asked) - forgetful.score(*asked))


def cost_of_absence(split: Split, random: Generator, rows: int, **settings: Any) -> float:
    """Points of recall that a class loses while the others' rows, with noise, go on coming."""
    absent, model = random.integers(split.y.max() + 1), trained(split, **settings)
    asked = split.X_test[split.y_test == absent]
    before = np.mean(model.predict(asked) == absent)
    others = random.choice(np.flatnonzero(split.y != absent), rows)
    model.partial_fit(with_noise(split.X, others, random), split.y[others])
    return float(100 * (before - np.mean(model.predict(asked) == absent)))


def passing_as_normal() -> dict[str, tuple[float, float]]:
    """After each step, the share of a sound fan's windows that pass, and of one with a coin."""
    sound, coin = sensor_data.fan("low_0_weight"), sensor_data.fan("low_1_weight")
    fan = ps.Recognizer(ps.Window(200, 200))

    def share(windows: Array) -> float:
        return np.mean((fan.predict(windows) == "normal") & (fan.answer(windows).confidence > SURE))

    def passing() -> tuple[float, float]:
        return share(sound[150:]), share(coin)

    fan.fit(sound[:150], ["normal"] * 150)
    found = {"taught as normal": passing()}
    fan.partial_fit(sensor_data.fan("low_0_weight-moving")[:20], ["fault"] * 20)
    found["then a fault"] = passing()
    fan.forget("fault")
    return found | {"which is forgotten": passing()}


def long_tails(random: Generator, rows: int) -> Split:
    """Synthetic: three classes at exp(3k + 1.5 x normal), in three features."""
    y = random.integers(3, size=rows + 5000)
    X = np.exp(3 * y[:, None] + 1.5 * random.normal(size=(len(y), 3)))
    return Split(X[:rows], y[:rows], X[rows:], y[rows:])


def logged(split: Split) -> Split:
    return split._replace(X=np.log(split.X), X_test=np.log(split.X_test))
