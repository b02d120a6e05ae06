"""What Window and Gesture are put through: real recordings, synthetic gestures, and rest."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

import pyart_stream as ps
from tests.support import sensor_data as data
from tests.support.data import Array, Split
from tests.support.sound_data import wav_files

EXAMPLES = 3  # taught of each gesture
SURE = 0.5  # the confidence at which --changes takes an answer
HOUR = 3600 * 119  # rows, at the rate of the Arduino tutorial's sensor


def windows(recordings: Sequence[data.Recording]) -> tuple[Array, Array]:
    pairs = [(rows, r.activity) for r in recordings for rows in ps.Window(128, 64).split(r.rows)]
    return np.array([rows for rows, _ in pairs]), np.array([label for _, label in pairs])


def activities(shuffles: int = 10, features: str = "fine") -> Iterator[tuple[str, float]]:
    from sklearn.ensemble import RandomForestClassifier

    taught = [r for r in data.motionsense() if r.person <= data.LAST_TRAINING_PERSON]
    X, y = windows(taught)
    X_test, y_test = windows(
        [r for r in data.motionsense() if r.person > data.LAST_TRAINING_PERSON]
    )
    window = ps.Window(128, 64, features)

    def score(X: Array, y: Array) -> float:
        return ps.Recognizer(window).fit(X, y).score(X_test, y_test)

    orders = [np.random.default_rng(seed).permutation(len(y)) for seed in range(shuffles)]
    yield f"shuffled, mean of {shuffles}", float(np.mean([score(X[i], y[i]) for i in orders]))
    yield "file order: one activity after another", score(X, y)
    yield "one person after another", score(*windows(sorted(taught, key=lambda r: r.person)))
    forest = RandomForestClassifier(random_state=0).fit(window.transform(X), y)
    forest_score = forest.score(window.transform(X_test), y_test)
    yield "scikit-learn's random forest, offline, on the same features", forest_score


def bearings() -> list[Split]:
    """Nine faults in windows of 2,048: taught at one load and tested at the other, both ways."""
    loads: dict[str, list[tuple[Array, str]]] = {}
    for path, rows in wav_files("bearings").items():
        cut = ps.Window(2048, 2048).split(rows)
        loads.setdefault(path.parent.name, []).extend((window, path.stem) for window in cut)
    a, b = ([np.array(x) for x in zip(*pairs, strict=True)] for pairs in loads.values())
    return [Split(*a, *b), Split(*b, *a)]


def wand_draws(draws: int = 10) -> Iterator[Split]:
    """Five random examples of each gesture, and all the others."""
    (X, y), rng = data.wand(), np.random.default_rng(0)
    for _ in range(draws):
        each = [rng.choice(np.flatnonzero(y == name), 5, replace=False) for name in np.unique(y)]
        taught = np.isin(np.arange(len(y)), each)
        yield Split(X[taught], y[taught], X[~taught], y[~taught])


def in_both_orders(front_end: ps.Window | ps.Gesture, split: Split, shuffles: int = 3) -> Array:
    """The accuracy when it is taught shuffled, and class by class."""
    X, y, X_test, y_test = split
    orders = [np.random.default_rng(seed).permutation(len(y)) for seed in range(shuffles)]
    orders.append(np.argsort(y, kind="stable"))
    scores = [ps.Recognizer(front_end).fit(X[i], y[i]).score(X_test, y_test) for i in orders]
    return np.array([np.mean(scores[:-1]), scores[-1]])


class Trial(NamedTuple):
    """Shares of the test gestures, and for `untaught_sure` of motions that were never taught."""

    right: float
    found_once: float
    right_in_stream: float
    sure: float
    untaught_sure: float


def trial(
    wand: ps.Recognizer,
    tests: Sequence[tuple[Array, str]],
    untaught: Sequence[Array],
    noise: Array | float,
    rng: np.random.Generator,
) -> Trial:
    gestures, labels = zip(*tests, strict=True)
    rows, spans = data.with_rest(gestures, noise, rng)
    events = ps.SensorStream(wand).feed(rows)
    hits = [[e.decision.label for e in events if e.start < b and e.end > a] for a, b in spans]
    return Trial(
        wand.score(gestures, labels),
        float(np.mean([len(hit) == 1 for hit in hits])),
        float(np.mean([hit == [label] for hit, label in zip(hits, labels, strict=True)])),
        float(np.mean(wand.answer(gestures).confidence >= SURE)),
        float(np.mean(wand.answer(untaught).confidence >= SURE)),
    )


def real_trial(person: str, rng: np.random.Generator) -> Trial:
    people = data.arduino_gestures()
    gestures, labels = zip(*people[person], strict=True)
    each = [np.flatnonzero(np.array(labels) == label) for label in sorted(set(labels))]
    taught = [i for places in each for i in rng.choice(places, EXAMPLES, replace=False)]
    wand = ps.Recognizer(ps.Gesture()).fit([gestures[i] for i in taught], np.take(labels, taught))
    tests = [
        (data.at_speed(rows, rng.uniform(0.7, 1.4)), label)
        for index, (rows, label) in enumerate(people[person])
        if index not in taught
    ]
    others = [rows for other in people if other != person for rows, _ in people[other]]
    return trial(wand, tests, others, data.RESTING_NOISE, rng)


def synthetic_trial(n_shapes: int, rng: np.random.Generator) -> Trial:
    def drawn(shapes: Sequence[str], times: int) -> list[tuple[Array, str]]:
        return [(data.synthetic_gesture(x, rng), x) for x in shapes for _ in range(times)]

    shapes = list(data.SHAPES)
    wand = ps.Recognizer(ps.Gesture()).fit(*zip(*drawn(shapes[:n_shapes], EXAMPLES), strict=True))
    untaught = [rows for rows, _ in drawn(shapes[n_shapes:], 3)]
    return trial(wand, drawn(shapes[:n_shapes], 10), untaught, data.SYNTHETIC_NOISE, rng)


def gestures(draws: int = 200) -> dict[str, Array]:
    rng = np.random.default_rng(0)
    means = {
        f"Arduino, person {number}": np.mean([real_trial(name, rng) for _ in range(draws)], axis=0)
        for number, name in enumerate(data.arduino_gestures(), 1)
    }
    means["Arduino, mean"] = np.mean(list(means.values()), axis=0)
    for name, n_shapes in (("a circle each way", 2), ("six shapes", 6)):
        trials = [synthetic_trial(n_shapes, rng) for _ in range(draws)]
        means[f"synthetic, {name}"] = np.mean(trials, axis=0)
    return means


def rests(rows: int = HOUR) -> Iterator[tuple[str, int]]:
    rng, shape = np.random.default_rng(0), (rows, 6)
    noise, time = rng.standard_normal(shape), np.arange(rows)[:, None]
    kinds = {
        "Gaussian noise": noise,
        "heavy tails (Student's t, 3 degrees of freedom)": rng.standard_t(3, shape),
        "one value in 1,000 a spike of 50 deviations": noise + 50 * (rng.random(shape) < 0.001),
        "a coarse sensor that flickers by a step": np.round(0.2 * noise),
        "noise on a steady drift": noise + 0.01 * time,
        "noise on a hum ten times its size": noise + 10 * np.sin(time / 2),
        "each reading sent four times": noise[::4].repeat(4, axis=0),
        "a random walk": noise.cumsum(axis=0),
        "noise through a low-pass filter of about 1 Hz": lfilter([1], [1, -1.8, 0.81], noise, 0),
    }
    for name, values in kinds.items():
        yield name, len(ps.SensorStream(ps.Recognizer(ps.Gesture())).feed(values))
