"""More public tables, of many shapes."""

import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rdata
from river import datasets as river
from sklearn import datasets as sklearn

from tests.support.data import Split

MLBENCH = Path(os.environ.get("PYART_MLBENCH", "/usr/lib/R/site-library/mlbench/data"))
SMALL_SET = 2000  # rows below which one split is too noisy to report
SMALL_SET_SPLITS = 10


def _splits(rows: Any, labels: Any) -> list[Split]:
    """A random two thirds to learn, and the rest to test."""
    X, y = np.asarray(rows, np.float64), np.unique(labels, return_inverse=True)[1]
    splits = []
    for seed in range(SMALL_SET_SPLITS if len(y) < SMALL_SET else 1):
        train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) * 2 // 3])
        splits.append(Split(X[train], y[train], X[test], y[test]))
    return splits


def _from_river(source: Any) -> list[Split]:
    rows, labels = zip(*source, strict=True)
    return _splits([list(row.values()) for row in rows], labels)


def _from_mlbench(name: str, label: str, rows: slice = slice(None)) -> list[Split]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the files' unstated text encoding
        frame = rdata.read_rda(MLBENCH / f"{name}.rda")[name][rows]
    return _splits(frame.drop(columns=label).astype(float), frame[label].astype(str))


def other_sets() -> Iterator[tuple[str, list[Split]]]:
    yield "iris", _splits(*sklearn.load_iris(return_X_y=True))
    yield "breast cancer", _splits(*sklearn.load_breast_cancer(return_X_y=True))
    yield "optical digits", _splits(*sklearn.load_digits(return_X_y=True))
    yield "bananas", _from_river(river.Bananas())
    yield "phishing", _from_river(river.Phishing())
    yield "image segments", _from_river(river.ImageSegments())
    if not MLBENCH.is_dir():
        print("Install r-cran-mlbench, or set PYART_MLBENCH, for six more sets.", file=sys.stderr)
        return
    yield "zoo", _from_mlbench("Zoo", "type")
    yield "glass", _from_mlbench("Glass", "Type")
    yield "sonar", _from_mlbench("Sonar", "Class")
    yield "DNA", _from_mlbench("DNA", "Class")
    yield "satellite", _from_mlbench("Satellite", "classes")
    yield "shuttle", _from_mlbench("Shuttle", "Class", slice(-14_500, None))
