"""Public tables that had no part in tuning."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rdata
from river import datasets as river

from tests.support import keel
from tests.support.data import Split

MLBENCH = Path(os.environ.get("PYART_MLBENCH", "/usr/lib/R/site-library/mlbench/data"))
SMALL_SET = 2000  # rows below which one split is too noisy to report
SMALL_SET_SPLITS = 5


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


def _from_keel(name: str) -> list[Split]:
    X, y = keel.table(f"imbalanced/raw/{name}.dat")
    return _splits(keel.one_hot(X), y)


def untuned_sets() -> Iterator[tuple[str, list[Split]]]:
    yield "phishing", _from_river(river.Phishing())
    yield "page blocks", _from_keel("page-blocks0")
    yield "yeast", _from_keel("yeast1")
    yield "ecoli", _from_keel("ecoli1")
    if not MLBENCH.is_dir():
        raise SystemExit("Install r-cran-mlbench, or set PYART_MLBENCH to its data.")
    yield "zoo", _from_mlbench("Zoo", "type")
    yield "glass", _from_mlbench("Glass", "Type")
    yield "vehicle", _from_mlbench("Vehicle", "Class")
    yield "shuttle", _from_mlbench("Shuttle", "Class", slice(-14_500, None))
