"""Our speed beside each peer's, taking turns in one run. Writes docs/speed.md.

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
from sklearn.tree import DecisionTreeClassifier

import pyart_stream as ps
from benchmarks.models.papers import sphere
from benchmarks.report import duration, fastest, write_table, write_text
from tests.support import data

PAGE = "speed.md"
Row = tuple[str, ...]


def row(what: str, on: str, ours: float, peer: str, theirs: float) -> Row:
    return what, on, duration(ours), peer, duration(theirs), f"{theirs / ours:.1f}"


def complement_coded(X: data.Array) -> data.Array:
    return np.c_[X, 1 - X]


def fuzzy_artmap(name: str, top: float) -> Iterator[Row]:
    X, y, X_test, _ = getattr(data, name)()
    peer = artlib.FuzzyARTMAP(0.75, 0.001, 1.0)
    models = [ps.FuzzyARTMAP(0.75, ranges=(0, top), bits=bits) for bits in (16, 8)]
    cases = [("fit", X, (y,)), ("predict", X_test, ()), ("predict", np.tile(X_test, (10, 1)), ())]
    for method, rows, labels in cases:
        options = {"match_tracking": "MT+"} if labels else {}
        peer_job = partial(getattr(peer, method), complement_coded(rows / top), *labels, **options)
        ours = (partial(getattr(model, method), rows, *labels) for model in models)
        theirs, *times = fastest(peer_job, *ours, rounds=15)
        for model, seconds in zip(models, times, strict=True):
            what = f"`FuzzyARTMAP(0.75, bits={model.bits}).{method}`, each of {len(rows):,} rows"
            yield row(what, name, seconds / len(rows), "artlib (C++)", theirs / len(rows))


def stream(learner: Any, samples: list[Any], labels: list[int], method: str = "predict_one") -> Any:
    model = learner()
    answer = getattr(model, method)
    for x, label in zip(samples, labels, strict=True):
        answer(x)
        model.learn_one(x, label)
    return model


def one_at_a_time() -> Row:
    X, y, *_ = data.pendigits()
    lists, labels = X.tolist(), y.tolist()

    dicts = [dict(enumerate(x)) for x in lists]
    jobs = (
        partial(stream, ps.StreamARTMAP, lists, labels),
        partial(stream, HoeffdingTreeClassifier, dicts, labels),
    )
    ours, theirs = (seconds / len(y) for seconds in fastest(*jobs, rounds=25))
    return row(
        "`predict_one`, then `learn_one`", "pendigits", ours, "river's Hoeffding tree", theirs
    )


def micro_artmap() -> Row:
    X, names = sphere(1000, np.random.default_rng(0))
    y, coded = (names == "inside").astype(int), complement_coded(X)

    def peer(epochs: int) -> Any:
        model = artlib.FuzzyARTMAP(0.0, 0.001, 1.0).fit(coded, y, match_tracking="MT+")
        for _ in range(epochs - 1):
            model.partial_fit(coded, y, match_tracking="MT+")
        return np.array(model.module_a.W)

    stable = next(n for n in range(2, 50) if np.array_equal(peer(n), peer(n - 1)))
    ours, theirs = fastest(lambda: ps.MicroARTMAP().fit(X, y), partial(peer, stable), rounds=25)
    return row(
        "`MicroARTMAP().fit`", "circle", ours, f"artlib until stable ({stable} epochs)", theirs
    )


def cbe() -> Iterator[Row]:
    cells, edible = data.mushroom()
    codes = cells.astype("U1").view(np.uint32).astype(float)
    for name, X, y, nominal in ("wine", *data.wine(), None), ("mushroom", codes, edible, range(22)):
        train, test = np.array_split(np.random.default_rng(0).permutation(len(y)), 2)
        models = ps.CBE(categorical=nominal), DecisionTreeClassifier(random_state=0)
        models = [model.fit(X[train], y[train]) for model in models]
        for rows in X[test], X[np.random.default_rng(0).choice(test, 100_000)]:
            ours, theirs = fastest(*(partial(model.predict, rows) for model in models), rounds=50)
            yield row(
                f"`CBE.predict`, {len(rows):,} rows", name, ours, "scikit-learn's tree", theirs
            )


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


if __name__ == "__main__":
    warnings.simplefilter("ignore", ps.CapacityWarning)
    write_text(PAGE, "machine", machine())
    header = "what", "data", "ours", "peer", "peer's time", "times faster"
    rows = [*fuzzy_artmap("pendigits", 100), *fuzzy_artmap("letter", 15), one_at_a_time()]
    write_table(PAGE, "python", header, [*rows, micro_artmap(), *cbe()])
