"""What the default learner is put through: mishaps in the data, change, and the unknown."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator
from sklearn.metrics import roc_auc_score

import pyart_stream as ps
from tests.support.data import Array, Split

UNIX_TIME = 1.7e9
CALIBRATION_BINS = 15


def trained(split: Split, **settings: Any) -> ps.StreamARTMAP:
    return ps.StreamARTMAP(**settings).fit(split.X, split.y)


def accuracy(split: Split, **settings: Any) -> float:
    return trained(split, **settings).score(split.X_test, split.y_test)


def _learning(split: Split, rows: Array) -> Split:
    return split._replace(X=split.X[rows], y=split.y[rows])


def _on_all_rows(split: Split, change: Callable[[Array], Array]) -> Split:
    X, X_test = np.split(change(np.vstack([split.X, split.X_test])), [len(split.X)])
    return split._replace(X=X, X_test=X_test)


def shuffled(split: Split, random: Generator) -> Split:
    return _learning(split, random.permutation(len(split.y)))


def sorted_by_class(split: Split, random: Generator) -> Split:
    places = random.permutation(split.y.max() + 1)
    return _learning(split, np.argsort(places[split.y], kind="stable"))


def wrong_labels(split: Split, random: Generator) -> Split:
    classes, n = split.y.max() + 1, len(split.y)
    others = (split.y + random.integers(1, classes, n)) % classes
    return split._replace(y=np.where(random.random(n) < 0.1, others, split.y))


def junk_columns(split: Split, random: Generator) -> Split:
    return _on_all_rows(
        split, lambda X: np.c_[X, random.random((len(X), 16)), UNIX_TIME + np.arange(len(X))]
    )


def other_units(split: Split, random: Generator) -> Split:
    n = split.X.shape[1]
    scales, offsets = random.permutation(np.logspace(-3, 6, n)), random.random(n) * UNIX_TIME
    return _on_all_rows(split, lambda X: X * scales + offsets)


def _spike(split: Split, row: int, random: Generator) -> Split:
    X = split.X.copy()
    X[row, random.integers(X.shape[1])] = 1e9
    return split._replace(X=X)


def spike_at_first(split: Split, random: Generator) -> Split:
    return _spike(split, 0, random)


def spike_midway(split: Split, random: Generator) -> Split:
    return _spike(split, len(split.X) // 2, random)


def _filled(split: Split, rows: slice, column: Any, junk: Callable[[Any], Any]) -> Split:
    X = split.X.copy()
    X[rows, column] = junk(X[rows, column].shape)
    return split._replace(X=X)


def error_code_at_first(split: Split, random: Generator) -> Split:
    return _filled(split, slice(200), random.integers(split.X.shape[1]), lambda _: -999_999)


def garbled_rows(split: Split, random: Generator) -> Split:
    rows = slice(start := len(split.X) // 2, start + 200)
    return _filled(split, rows, slice(None), lambda shape: random.uniform(-1e9, 1e9, shape))


def a_handful(split: Split, random: Generator, each: int) -> tuple[float, float]:
    """Accuracy and mean confidence after this many examples of one class after another."""
    classes = random.permutation(split.y.max() + 1)
    rows = [random.choice(np.flatnonzero(split.y == label), each, False) for label in classes]
    model = trained(_learning(split, np.concatenate(rows)))
    return model.score(split.X_test, split.y_test), model.answer(split.X_test).confidence.mean()


def missing_values(split: Split, random: Generator) -> Split:
    return _on_all_rows(split, lambda X: np.where(random.random(X.shape) < 0.1, np.nan, X))


def rows_to_relearn(split: Split, random: Generator) -> float:
    """Rows of two classes that trade labels, until they are within 10 points of where they were.

    Rows are drawn again and again, with a little noise.
    """
    a, b = random.choice(split.y.max() + 1, 2, replace=False)
    model, asked = trained(split), np.isin(split.y_test, [a, b])
    before = model.score(split.X_test[asked], split.y_test[asked])
    traded = np.where(np.isin(split.y, [a, b]), a + b - split.y, split.y)
    for count in range(100, 10_000, 100):
        rows = random.integers(len(traded), size=int(100 / np.isin(traded, [a, b]).mean()))
        model.partial_fit(with_noise(split.X, rows, random), traded[rows])
        if model.score(split.X_test[asked], a + b - split.y_test[asked]) > before - 0.1:
            return count
    return np.inf


def with_noise(X: Array, rows: Array, random: Generator) -> Array:
    return X[rows] + random.normal(size=(len(rows), X.shape[1])) * X.std(axis=0) / 20


def rare_class_recall(split: Split, random: Generator, **settings: Any) -> float:
    """The share of its test rows that a class gets right, when cut to 1% of the training rows."""
    rare = random.integers(split.y.max() + 1)
    others = split.y != rare
    kept = others | (random.random(len(others)) < others.sum() / 99 / (~others).sum())
    model = trained(_learning(split, kept), **settings)
    return float(np.mean(model.predict(split.X_test[split.y_test == rare]) == rare))


def calibration_error(split: Split) -> float:
    model = trained(split)
    confidence = model.answer(split.X_test).confidence
    surplus = confidence - (model.predict(split.X_test) == split.y_test)
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, surplus)).sum() / len(bins))


def unknown_class_auroc(split: Split) -> float:
    """How well confidence tells taught classes from two left out, averaged over all pairs."""
    areas = []
    for pair in combinations(np.unique(split.y), 2):
        model = trained(_learning(split, ~np.isin(split.y, pair)))
        known = ~np.isin(split.y_test, pair)
        areas.append(roc_auc_score(known, model.answer(split.X_test).confidence))
    return float(np.mean(areas))


def light_levels(random: Generator) -> Split:
    """Synthetic: one feature, with classes near 5, 50, 500 and 50,000 and 10% noise."""
    y = random.integers(4, size=2000)
    X = (np.array([5, 50, 500, 50_000])[y] * random.normal(1, 0.1, len(y)))[:, None]
    return Split(X[:1000], y[:1000], X[1000:], y[1000:])
