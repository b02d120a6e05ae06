"""How time grows with features, categories and classes, beside the nearest peer.

python -m benchmarks.models.scaling

The data is synthetic, and nothing was tuned on it. Writes docs/scaling.md.
"""

import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import artlib
import numpy as np
from river.cluster import KMeans
from river.tree import HoeffdingTreeClassifier, HoeffdingTreeRegressor
from sklearn.cluster import MiniBatchKMeans
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import pyart_stream as ps
from benchmarks.models.speed import complement_coded, stream
from benchmarks.report import duration, fastest, write_table
from pyart_stream._core.engine import NONE
from tests.support.data import Array

PAGE = "scaling.md"
FEATURES = 2, 16, 128, 784
NAMES = [f"f{index}" for index in range(max(FEATURES))]
ROWS = 2000


def clouds(rows: int, features: int, classes: int = 10) -> tuple[Array, Array]:
    """Overlapping Gaussians in the unit cube, three to a class, on an 8-dimensional subspace."""
    rng = np.random.default_rng(features + classes)
    depth = min(features, 8)
    source = rng.integers(3 * classes, size=rows)
    hidden = rng.normal(size=(3 * classes, depth))[source]
    hidden += rng.normal(0, (3 * classes) ** (-1 / depth) * 0.6, hidden.shape)
    X = hidden @ rng.normal(size=(depth, features))
    return (X - X.min(axis=0)) / np.ptp(X, axis=0), source % classes


def compared(ours: float, theirs: float) -> str:
    return f"{duration(ours)} ({float(f'{theirs / ours:.2g}'):g}\N{MULTIPLICATION SIGN})"


def versus(ours: Callable[[], object], peer: Callable[[], object], count: int) -> str:
    """Our time for each of `count` rows, and how many times faster than the peer that is."""
    mine, theirs = fastest(ours, peer, rounds=3)
    return compared(mine / count, theirs / count)


FORMS: dict[str, Callable[[Array], Any]] = {
    "list": lambda x: x.tolist(),
    "array": lambda x: x,
    "dict": lambda x: dict(zip(NAMES, x.tolist(), strict=False)),
}


class Clusters(KMeans):
    """river's k-means, which takes no label."""

    def __init__(self) -> None:
        super().__init__(n_clusters=30, seed=0)

    def learn_one(self, x: Any, y: Any) -> None:
        super().learn_one(x)


def samples(features: int, *forms: str) -> tuple[Any, ...]:
    """The labels, and the rows in each form."""
    X, y = clouds(ROWS // (1 + features // 100), features)
    return y.tolist(), *([FORMS[form](x) for x in X] for form in forms)


def one_at_a_time() -> Iterator[tuple[str, ...]]:
    tree = HoeffdingTreeClassifier
    cases: list[tuple[Any, Any, str, str]] = [
        *((ps.StreamARTMAP, tree, form, "predict_one") for form in FORMS),
        (ps.StreamARTMAP, tree, "list", "classify_one"),
        (ps.StreamARTMAP, tree, "list", "predict_proba_one"),
        *((ours, tree, "list", "predict_one") for ours in (ps.FuzzyARTMAP, ps.ProbART, ps.CBE)),
        (ps.FuzzyART, Clusters, "list", "predict_one"),
        (ps.FuzzyARTMAPRegressor, HoeffdingTreeRegressor, "list", "predict_one"),
    ]
    for learner, peer, form, method in cases:
        cells = []
        for features in FEATURES:
            y, rows, dicts = samples(features, form, "dict")
            if peer is Clusters:  # it takes a millisecond a row on wide tables
                y, rows, dicts = y[:250], rows[:250], dicts[:250]
            asked = method if method == "predict_one" else "predict_proba_one"
            jobs = partial(stream, learner, rows, y, method), partial(stream, peer, dicts, y, asked)
            cells.append(versus(*jobs, len(y)))
        yield f"`{learner.__name__}.{method}`, {form}", *cells


def ask(model: Any, rows: list[Any]) -> None:
    for x in rows:
        model.predict_one(x)


def frozen_one_at_a_time() -> Iterator[tuple[str, ...]]:
    for learner in ps.MicroARTMAP, ps.BoostedARTMAP:
        cells = []
        for features in FEATURES:
            y, rows, dicts = samples(features, "list", "dict")
            ours, peer = learner().fit(rows, y), stream(HoeffdingTreeClassifier, dicts, y)
            cells.append(versus(partial(ask, ours, rows), partial(ask, peer, dicts), len(y)))
        yield f"`{learner.__name__}.predict_one` alone, list", *cells


class Artlib:
    """artlib's fuzzy ARTMAP, with the complement coding that it leaves to its caller."""

    def __init__(self, vigilance: float = 0.0) -> None:
        self.vigilance = vigilance

    def fit(self, X: Array, y: Array) -> None:
        self.model = artlib.FuzzyARTMAP(self.vigilance, 0.001, 1.0).fit(complement_coded(X), y)

    def predict(self, X: Array) -> None:
        self.model.predict(complement_coded(X))


def in_blocks() -> Iterator[tuple[str, ...]]:
    tree = "tree", DecisionTreeClassifier(random_state=0)
    peers = {
        ps.StreamARTMAP: [tree, ("1-NN", KNeighborsClassifier(1))],
        ps.FuzzyARTMAP: [("artlib", Artlib())] * 2,
        ps.ProbART: [("artlib", Artlib(0.9))] * 2,
        ps.MicroARTMAP: [tree] * 2,
        ps.BoostedARTMAP: [tree] * 2,
        ps.CBE: [tree] * 2,
        ps.FuzzyART: [("k-means", MiniBatchKMeans(30, random_state=0))] * 2,
        ps.FuzzyARTMAPRegressor: [
            ("tree", DecisionTreeRegressor(random_state=0)),
            ("1-NN", KNeighborsRegressor(1)),
        ],
    }
    for learner, ((fit_name, fitter), (predict_name, predictor)) in peers.items():
        ours, fits, predictions = learner(), [], []
        for features in FEATURES:
            X, y = clouds(2 * ROWS, features)
            X, y, probes = X[:ROWS], y[:ROWS], X[ROWS:]
            fits.append(versus(*(partial(m.fit, X, y) for m in (ours, fitter)), ROWS))
            if predictor is not fitter:
                predictor.fit(X, y)
            jobs = (partial(m.predict, probes) for m in (ours, predictor))
            predictions.append(versus(*jobs, ROWS))
        yield f"`{learner.__name__}.fit`", fit_name, *fits
        yield f"`{learner.__name__}.predict`", predict_name, *predictions


def read_bandwidth(size: int) -> float:
    """Bytes a second that a loop of the CPU's widest loads reads from a block of this size."""
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("bandwidth.c"), Path(folder, "probe")
        subprocess.run(["cc", "-O2", "-march=native", source, "-o", program], check=True)
        return float(subprocess.check_output([program, str(size)]))


def scan_share(model: Any, probes: Array) -> str:
    """The rate at which row-by-row prediction reads the boxes, as a share of the bandwidth."""
    unlabelled = np.full(len(probes), NONE, np.uint16)  # with labels there is no index
    (seconds,) = fastest(partial(model._state.engine.run, probes, unlabelled, 0), rounds=3)
    scanned = 4 * model.n_features_in_ * model.n_categories_
    bandwidth = read_bandwidth(scanned)
    share = scanned * len(probes) / seconds / bandwidth
    return f"{duration(seconds / len(probes))}, {share:.0%} of {bandwidth / 1e9:.0f} GB/s"


def by_categories() -> Iterator[tuple[str, ...]]:
    for count in 10, 100, 1000, 10_000, 65_535:
        rng = np.random.default_rng(count)
        X, probes = rng.random((count, 16)), rng.random((ROWS, 16))
        y = np.arange(count) % 1000  # next to every sample then gets a box of its own
        nearest = KNeighborsClassifier(1, algorithm="brute").fit(X, y)
        cells = []
        for learner in ps.StreamARTMAP, partial(ps.FuzzyARTMAP, 1.0):
            model = learner(max_categories=count).fit(X, y)
            jobs = [partial(m.predict, probes) for m in (model, nearest)]
            cells += [versus(*jobs, ROWS), scan_share(model, probes)]
        yield f"{count:,}", *cells


def by_classes() -> Iterator[tuple[str, ...]]:
    for learner in ps.StreamARTMAP, ps.FuzzyARTMAP, ps.ProbART, ps.CBE:
        cells = []
        for classes in 2, 10, 100, 1000:
            X, y = clouds(10 * ROWS, 16, classes)
            model = learner(max_classes=classes) if learner in (ps.ProbART, ps.CBE) else learner()
            rows, labels = [dict(enumerate(x)) for x in X[:ROWS].tolist()], y[:ROWS].tolist()
            peer = partial(stream, HoeffdingTreeClassifier, rows, labels)
            fresh = partial(learner, **model.get_params())
            ours, theirs = fastest(lambda: fresh().test_then_train(X, y), peer, rounds=2)  # noqa: B023
            cells.append(compared(ours / len(y), theirs / ROWS))
        yield f"`{learner.__name__}`", *cells


def by_rows() -> Iterator[tuple[str, ...]]:
    learners = ps.StreamARTMAP, ps.FuzzyARTMAP, ps.ProbART, ps.CBE, ps.MicroARTMAP, ps.BoostedARTMAP
    columns = []
    for rows in ROWS, 10 * ROWS, 100 * ROWS:
        X, y = clouds(rows, 16)
        models = [DecisionTreeClassifier(random_state=0), *(learner() for learner in learners)]
        jobs = (partial(model.fit, X, y) for model in models)
        theirs, *times = fastest(*jobs, rounds=3 if rows == ROWS else 1)
        columns.append(
            [
                f"{compared(seconds / rows, theirs / rows)}, {model.n_categories_:,}"
                for seconds, model in zip(times, models[1:], strict=True)
            ]
        )
    return zip((f"`{learner.__name__}`" for learner in learners), *columns, strict=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    widths = [f"{count} features" for count in FEATURES]
    single = [*one_at_a_time(), *frozen_one_at_a_time()]
    write_table(PAGE, "samples", ("call and input", *widths), single)
    write_table(PAGE, "blocks", ("method", "peer", *widths), in_blocks())
    shares = "`StreamARTMAP`", "its scan", "`FuzzyARTMAP`", "its scan"
    write_table(PAGE, "categories", ("categories", *shares), by_categories())
    write_table(PAGE, "classes", ("learner", "2 classes", "10", "100", "1,000"), by_classes())
    write_table(PAGE, "rows", ("learner", "2,000 rows", "20,000", "200,000"), by_rows())
