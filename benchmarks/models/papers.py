"""Repeats the experiments of the microARTMAP and CBE papers.

python -m benchmarks.models.papers
"""

import math
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import pyart_stream as ps
from benchmarks.report import print_table
from tests.support import data
from tests.support.data import Array

SETS, TRAIN, TEST = 10, 1000, 10_000
Task = Callable[[int, np.random.Generator], tuple[Array, Array]]

STABLE = ps.FuzzyARTMAP(epochs="stable")
RADII = [
    0.25,
    math.sqrt(0.5 / math.pi),
    0.4924,
    0.5698,
    0.6392,
    0.7014,
    0.7581,
    0.8115,
    0.8613,
    0.9085,
]
NOISE_LEVELS = range(11)


def sphere(
    n: int, rng: np.random.Generator, dimensions: int = 2, noise: float = 0
) -> tuple[Array, Array]:
    """Synthetic: the sphere holds half the unit cube. Noise moves a point once it is labelled."""
    X = rng.random((n, dimensions))
    inside = np.linalg.norm(X - 0.5, axis=1) < RADII[dimensions - 1]
    return np.clip(X + rng.normal(0, noise, X.shape), 0, 1), np.where(inside, "inside", "outside")


def gaussians(n: int, rng: np.random.Generator, gap: float) -> tuple[Array, Array]:
    """Synthetic: one central source against four outer ones, `gap` deviations off on each axis."""
    outer = rng.random(n) < 0.5
    X = rng.normal(size=(n, 2)) + outer[:, None] * rng.choice([-gap, gap], (n, 2))
    return np.clip(X / (2 * gap + 8) + 0.5, 0, 1), np.where(outer, "outer", "central")


def measure(
    model: Any, task: Task, test: Task | None = None, rows: int = TRAIN
) -> tuple[float, float]:
    """Categories and percent of test errors, as means over the training sets."""
    held_out = (test or task)(TEST, np.random.default_rng(SETS))
    runs = []
    for seed in range(SETS):
        model.fit(*task(rows, np.random.default_rng(seed)))
        runs.append((model.n_categories_, 100 * (1 - model.score(*held_out))))
    categories, error = np.mean(runs, axis=0)
    return categories, error


def cell(result: tuple[float, float]) -> str:
    return f"{result[0]:.1f} / {result[1]:.1f}%"


def circle_table() -> None:
    default_artmap = ps.FuzzyARTMAP(alpha=0.01, choice="difference", distributed=1)
    cases = [
        (ps.FuzzyARTMAP(), 100, "12 / 11.4%"),
        (ps.FuzzyARTMAP(), 1000, "21 / 7.5%"),
        (ps.FuzzyARTMAP(), 10_000, "50 / 3.3%"),
        (ps.FuzzyARTMAP(), 100_000, "121 / 2.0%"),
        (STABLE, 1000, "27 / 5.0%"),
        (STABLE, 10_000, "89 / 1.7%"),
        (ps.FuzzyARTMAP(voters=5), 1000, "6.1%, from 9.5% for one"),
        (ps.MicroARTMAP(), 1000, "about 11 / under 7.9%"),
        (ps.MicroARTMAP(choice="limit"), 1000, "the same"),
        (ps.BoostedARTMAP(), 1000, ""),
        (ps.ProbART(), 1000, ""),
        (default_artmap, 1000, ""),
        (ps.StreamARTMAP(), 1000, ""),
    ]
    rows = [
        (f"`{model!r}`", f"{n:,}", published, cell(measure(model, sphere, rows=n)))
        for model, n, published in cases
    ]
    print_table(("learner", "points", "published", "ours"), rows)


def gaussian_table() -> None:
    cases = [
        ("easy (Bayes error 3.2%)", 3, ps.BoostedARTMAP(), ps.MicroARTMAP()),
        ("hard (13.8%)", 2, ps.BoostedARTMAP(0.15), ps.MicroARTMAP(0.2, 0.55)),
    ]
    rows = [
        (name, *(cell(measure(model, partial(gaussians, gap=gap))) for model in (STABLE, *models)))
        for name, gap, *models in cases
    ]
    print_table(("overlap", "fuzzy ARTMAP", "Boosted", "micro"), rows)


def sweep(title: str, cases: list[tuple[str, Task, Task, list[Any]]]) -> None:
    """A table of three learners over a series of tasks."""
    names = ("fuzzy ARTMAP", "Boosted", "micro")
    results = [[measure(model, task, test) for model in models] for _, task, test, models in cases]
    rows = [(case[0], *map(cell, row)) for case, row in zip(cases, results, strict=True)]
    print_table((title, *names), rows)


def noise_sweep() -> None:
    cases = []
    for level in NOISE_LEVELS:
        # As in the paper, thresholds loosen with the noise, and at last the entropy test is off.
        micro = ps.MicroARTMAP(1.0 if level >= 9 else 0.0, 0.15 + 0.04 * level)
        models = [STABLE, ps.BoostedARTMAP(0.04 + 0.014 * level), micro]
        cases.append((f"{level / 100:g}", partial(sphere, noise=level / 100), sphere, models))
    sweep("noise deviation", cases)


def sphere_sweep() -> None:
    tasks = {count: partial(sphere, dimensions=count) for count in range(1, len(RADII) + 1)}
    models = [STABLE, ps.BoostedARTMAP(), ps.MicroARTMAP()]
    sweep("dimensions", [(str(n), task, task, models) for n, task in tasks.items()])


def halves(model: ps.CBE, X: Array, y: Array) -> str:
    """Accuracy and cues read over 100 random halves; cues are counted on up to 200 rows of each."""
    runs = []
    for seed in range(100):
        train, test = np.array_split(np.random.default_rng(seed).permutation(len(y)), 2)
        model.fit(X[train], y[train])
        cues = [len(model.classify_one(x).cues) for x in X[test[:200]]]
        runs.append((model.score(X[test], y[test]), np.mean(cues)))
    accuracy, read = np.mean(runs, axis=0)
    return f"{accuracy:.1%}, {read:.2f} cues"


def cbe_table() -> None:
    cells, edible = data.mushroom()
    codes = np.where(cells == "?", np.nan, cells.astype("U1").view(np.uint32))
    X, y, *test = data.letter()
    rows = []
    for model in (
        ps.CBE(),
        ps.CBE("range"),
        ps.CBE("range", random_state=0),
        ps.CBE("trimmed"),
        ps.CBE("overlap"),
    ):
        nominal = ps.CBE(**{**model.get_params(), "categorical": range(codes.shape[1])})
        small = halves(model, *data.iris()), halves(model, *data.wine())
        mushroom = (
            halves(nominal, codes, edible) if model.bins in ("nested", "range") else "as range"
        )
        rows.append((f"`{model!r}`", *small, mushroom, f"{model.fit(X, y).score(*test):.1%}"))
    print_table(("bins", "iris (4 cues)", "wine (13)", "mushroom (22)", "letter"), rows)


def letter_table() -> None:
    X, y, *test = data.letter()
    rows = []
    for model in (ps.MicroARTMAP(), ps.MicroARTMAP(vigilance=0.85)):
        start = time.perf_counter()
        model.fit(X, y)
        seconds = time.perf_counter() - start
        result = f"{model.n_categories_:,} / {1 - model.score(*test):.1%}"
        rows.append((f"`{model!r}`", f"{model.n_rounds_:,}", f"{seconds:.2f} s", result))
    print_table(("learner", "rounds", "time", "categories / test error"), rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    for part in (
        circle_table,
        gaussian_table,
        noise_sweep,
        sphere_sweep,
        letter_table,
        cbe_table,
    ):
        part()
