"""The peers of the accuracy benchmark. A split with no test rows is scored test-then-train."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from river import forest, neighbors, preprocessing
from sklearn.ensemble import RandomForestClassifier

from tests.support.data import Array, Split


class Score(NamedTuple):
    accuracy: float
    bytes: float


def nearest_neighbour(split: Split, rows: int | None = None) -> Score:
    """It is told the training ranges, and keeps every row, or the latest `rows`, as float32."""
    spans = np.where(np.ptp(split.X, axis=0) > 0, np.ptp(split.X, axis=0), 1)
    kept, labels = (split.X / spans)[-(rows or 0) :], split.y[-(rows or 0) :]
    lengths = (kept**2).sum(axis=1)

    def answer(row: Array, known: int) -> Any:
        return labels[np.argmin(lengths[:known] - 2 * (kept[:known] @ row))] if known else None

    if len(split.y_test):
        right = split.y_test == [answer(row, len(kept)) for row in split.X_test / spans]
    else:
        right = labels == [answer(row, known) for known, row in enumerate(kept)]
    return Score(float(np.mean(right)), 4 * kept.size + 2 * len(kept))


def _river(model: Any, split: Split) -> Score:
    right = []
    for row, label in zip(split.X.tolist(), split.y.tolist(), strict=True):
        if not len(split.y_test):
            right.append(model.predict_one(dict(enumerate(row))) == label)
        model.learn_one(dict(enumerate(row)), label)
    for row, label in zip(split.X_test.tolist(), split.y_test.tolist(), strict=True):
        right.append(model.predict_one(dict(enumerate(row))) == label)
    return Score(float(np.mean(right)), model._raw_memory_usage)


def mondrian_forest(split: Split, trees: int = 10) -> Score:
    # river advises 1 / classes for this prior, and its default for two classes is that.
    prior = 1 / len(np.unique(split.y))
    return _river(forest.AMFClassifier(n_estimators=trees, dirichlet=prior, seed=0), split)


def adaptive_forest(split: Split) -> Score:
    return _river(forest.ARFClassifier(seed=0), split)


def windowed_neighbours(split: Split) -> Score:
    search = neighbors.LazySearch(window_size=5000)
    return _river(preprocessing.StandardScaler() | neighbors.KNNClassifier(engine=search), split)


def offline_forest(split: Split) -> float:
    trees = RandomForestClassifier(random_state=0).fit(split.X, split.y)
    return float(trees.score(split.X_test, split.y_test))


PEERS: dict[str, Callable[[Split], Score]] = {
    "1-NN": nearest_neighbour,
    "k-NN": windowed_neighbours,
    "Mondrian forest": mondrian_forest,
    "adaptive forest": adaptive_forest,
}
