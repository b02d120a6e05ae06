"""How time grows with features, categories and classes, beside the nearest peer.

python -m benchmarks.scaling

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
from river.tree import HoeffdingTreeClassifier
from sklearn.cluster import MiniBatchKMeans
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

import pyart_stream as ps

from .data import Array
from .report import duration, fastest, write_table
from .speed import complement_coded, stream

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


def one_at_a_time() -> Iterator[tuple[str, ...]]:
    forms: dict[str, Callable[[Array], Any]] = {
        "list": lambda x: x.tolist(),
        "array": lambda x: x,
        "dict": lambda x: dict(zip(NAMES, x.tolist(), strict=False)),
    }
    cases = [(ps.StreamARTMAP, form) for form in forms]
    cases += [(learner, "list") for learner in (ps.FuzzyARTMAP, ps.ProbART, ps.CBE)]
    for learner, form in cases:
        cells = []
        for features in FEATURES:
            X, y = clouds(ROWS // (1 + features // 200), features)
            ours = partial(stream, learner, list(map(forms[form], X)), y.tolist())
            peer = partial(stream, HoeffdingTreeClassifier, list(map(forms["dict"], X)), y.tolist())
            cells.append(versus(ours, peer, len(y)))
        yield f"`{learner.__name__}`, {form}", *cells


class Artlib:
    """artlib's fuzzy ARTMAP, with the complement coding that it leaves to its caller."""

    def __init__(self, vigilance: float = 0.0) -> None:
        self.vigilance = vigilance

    def fit(self, X: Array, y: Array) -> None:
        self.model = artlib.FuzzyARTMAP(self.vigilance, 0.001, 1.0).fit(complement_coded(X), y)

    def predict(self, X: Array) -> None:
        self.model.predict(complement_coded(X))


def in_blocks() -> Iterator[tuple[str, ...]]:
    tree = DecisionTreeClassifier(random_state=0)
    pairs = [
        (ps.StreamARTMAP(), KNeighborsClassifier(1), "1-NN"),
        (ps.FuzzyARTMAP(), Artlib(), "artlib"),
        (ps.ProbART(), Artlib(0.9), "artlib"),
        (ps.MicroARTMAP(), tree, "tree"),
        (ps.BoostedARTMAP(), tree, "tree"),
        (ps.CBE(), tree, "tree"),
        (ps.FuzzyART(), MiniBatchKMeans(30, random_state=0), "k-means"),
        (ps.FuzzyARTMAPRegressor(), KNeighborsRegressor(1), "1-NN"),
    ]
    for ours, peer, name in pairs:
        fits, predictions = [], []
        for features in FEATURES:
            X, y = clouds(2 * ROWS, features)
            X, y, probes = X[:ROWS], y[:ROWS], X[ROWS:]
            fits.append(versus(partial(ours.fit, X, y), partial(peer.fit, X, y), ROWS))
            predictions.append(versus(*(partial(m.predict, probes) for m in (ours, peer)), ROWS))
        yield f"`{type(ours).__name__}.fit`", name, *fits
        yield f"`{type(ours).__name__}.predict`", name, *predictions


def read_bandwidth(size: int) -> float:
    """Bytes a second that a loop of the CPU's widest loads reads from a block of this size."""
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("probes") / "bandwidth.c", Path(folder, "probe")
        subprocess.run(["cc", "-O2", "-march=native", source, "-o", program], check=True)
        return float(subprocess.check_output([program, str(size)]))


def by_categories() -> Iterator[tuple[str, ...]]:
    for count in 10, 100, 1000, 10_000, 65_535:
        rng = np.random.default_rng(count)
        X, probes = rng.random((count, 16)), rng.random((200 + 10**6 // count, 16))
        y = np.arange(count) % 1000  # next to every sample then gets a box of its own
        nearest = KNeighborsClassifier(1, algorithm="brute").fit(X, y)
        cells = []
        for learner in ps.StreamARTMAP, partial(ps.FuzzyARTMAP, 1.0):
            model = learner(max_categories=count).fit(X, y)
            jobs = [partial(m.predict, probes) for m in (model, nearest)]
            scanned = 64 * model.n_categories_
            share = scanned * len(probes) / fastest(jobs[0])[0] / read_bandwidth(scanned)
            cells += [versus(*jobs, len(probes)), f"{share:.0%}"]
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
    for learner in ps.StreamARTMAP, ps.FuzzyARTMAP, ps.ProbART, ps.CBE, ps.MicroARTMAP:
        cells = []
        for rows in ROWS, 10 * ROWS, 100 * ROWS:
            model = learner()
            (seconds,) = fastest(partial(model.fit, *clouds(rows, 16)), rounds=1)
            cells.append(f"{duration(seconds / rows)}, {model.n_categories_:,}")
        yield f"`{learner.__name__}`", *cells


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    widths = [f"{count} features" for count in FEATURES]
    write_table(PAGE, "samples", ("learner and input", *widths), one_at_a_time())
    write_table(PAGE, "blocks", ("method", "peer", *widths), in_blocks())
    shares = "`StreamARTMAP`", "of bandwidth", "`FuzzyARTMAP`", "of bandwidth"
    write_table(PAGE, "categories", ("categories", *shares), by_categories())
    write_table(PAGE, "classes", ("learner", "2 classes", "10", "100", "1,000"), by_classes())
    write_table(PAGE, "rows", ("learner", "2,000 rows", "20,000", "200,000"), by_rows())
