"""The library beside its peers, taking turns in one run. Writes docs/speed.md.

python -m benchmarks.models.speed
"""

import platform
import warnings
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import artlib
import numpy as np
from river.tree import HoeffdingTreeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import pyart_stream as ps
from benchmarks.report import each, raced, write_races, write_text
from tests.support import data

PAGE = "speed.md"
RIVER, TREE = "river's Hoeffding tree", "scikit-learn's tree"
Row = list[str]


def one_at_a_time() -> Iterator[Row]:
    X, y, X_test, _ = data.pendigits()
    names = [f"x{number}" for number in range(X.shape[1])]
    lessons, tests = ([dict(zip(names, x, strict=True)) for x in z.tolist()] for z in (X, X_test))

    def stream(learner: Any, method: str) -> Any:
        model = learner()
        answer = getattr(model, method)
        for x, label in zip(lessons, y.tolist(), strict=True):
            answer(x)
            model.learn_one(x, label)
        return model

    learners = ps.StreamARTMAP, HoeffdingTreeClassifier
    for method in "predict_one", "predict_proba_one":
        jobs = (partial(stream, learner, method) for learner in learners)
        yield [f"`{method}` and `learn_one`", RIVER, *raced(*jobs, len(y), 15)]
    jobs = (each(stream(learner, "predict_one").predict_one, tests) for learner in learners)
    yield ["`predict_one` alone", RIVER, *raced(*jobs, len(tests), 15)]


def in_blocks() -> Iterator[Row]:
    X, y, X_test, _ = data.pendigits()
    models = ps.StreamARTMAP(), DecisionTreeClassifier(random_state=0)
    yield ["`fit`", TREE, *raced(*(partial(model.fit, X, y) for model in models), len(y))]
    for name, peer in (TREE, models[1]), ("its 1-NN", KNeighborsClassifier(1).fit(X, y)):
        jobs = (partial(model.predict, X_test) for model in (models[0], peer))
        yield ["`predict`", name, *raced(*jobs, len(X_test))]
    small_tree = DecisionTreeClassifier(max_leaf_nodes=20)
    jobs = partial(models[0].compact, 20, X, y), partial(small_tree.fit, X, y)
    yield ["`compact` to 20 rules", "fitting a tree of 20 leaves", *raced(*jobs, len(y), 3)]


def fuzzy_artmap(name: str, top: float) -> Iterator[Row]:
    X, y, X_test, _ = getattr(data, name)()
    model, peer = ps.FuzzyARTMAP(0.75, ranges=(0, top)), artlib.FuzzyARTMAP(0.75, 0.001, 1.0)
    coded, coded_test = (np.c_[x / top, 1 - x / top] for x in (X, X_test))
    jobs = partial(model.fit, X, y), partial(peer.fit, coded, y, match_tracking="MT+")
    yield [f"`FuzzyARTMAP.fit`, {name}", "artlib", *raced(*jobs, len(X))]
    jobs = partial(model.predict, X_test), partial(peer.predict, coded_test)
    yield [f"`FuzzyARTMAP.predict`, {name}", "artlib", *raced(*jobs, len(X_test), 15)]


def machine() -> str:
    cpu = Path("/proc/cpuinfo")
    lines = cpu.read_text().splitlines() if cpu.exists() else []
    name = next((x.split(":")[1].strip() for x in lines if x.startswith("model name")), "")
    kernel = ps.StreamARTMAP().fit([[0]], [0]).kernel_
    peers = ", ".join(
        f"{p} {version(p)}" for p in ("artlib", "river", "scikit-learn", "vowpalwabbit")
    )
    return (
        f"{name or platform.machine()}, {kernel} kernel, Python {platform.python_version()}, "
        f"NumPy {np.__version__}; {peers}."
    )


def all_races() -> list[Row]:
    fuzzy = *fuzzy_artmap("pendigits", 100), *fuzzy_artmap("letter", 15)
    return [*one_at_a_time(), *in_blocks(), *fuzzy]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ps.CapacityWarning)
    write_text(PAGE, "machine", machine())
    write_races("python", ["", "beside"], all_races)
