"""The public data sets, read from the folder that PYART_DATA names."""

import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FOLDER = Path(os.environ.get("PYART_DATA", Path(__file__).parents[3] / "shared" / "data"))

Array = NDArray[Any]


class Split(NamedTuple):
    X: Array
    y: Array
    X_test: Array
    y_test: Array


def _cells(name: str, label: int) -> tuple[Array, Array]:
    """A table's features as text, and its labels as numbers in sorted order."""
    lines = (FOLDER / "tables" / name).read_text().splitlines()
    cells = np.char.strip([line.split(",") for line in lines if line])
    return np.delete(cells, label, axis=1), np.unique(cells[:, label], return_inverse=True)[1]


def _numbers(name: str, label: int) -> tuple[Array, Array]:
    X, y = _cells(name, label)
    return np.ascontiguousarray(X, np.float64), y


@cache
def pendigits() -> Split:
    return Split(*_numbers("pendigits.tra", -1), *_numbers("pendigits.tes", -1))


@cache
def letter() -> Split:
    X, y = _numbers("letter-recognition.data", 0)
    return Split(X[:16000], y[:16000], X[16000:], y[16000:])


def elec2() -> tuple[Array, Array]:
    tables = FOLDER / "tables"
    return np.loadtxt(tables / "elec2_data.dat"), np.loadtxt(tables / "elec2_label.dat", int)


def weather() -> tuple[Array, Array]:
    X = np.loadtxt(FOLDER / "tables/NEweather_data.csv", delimiter=",")
    return X, np.loadtxt(FOLDER / "tables/NEweather_class.csv", int)


def iris() -> tuple[Array, Array]:
    return _numbers("bezdekIris.data", -1)


def wine() -> tuple[Array, Array]:
    return _numbers("wine.data", 0)


def mushroom() -> tuple[Array, Array]:
    return _cells("agaricus-lepiota.data", 0)


def business_table(name: str) -> Split:
    """fraud, bank or mammography: words among numbers, and whether a row is of the rare class."""
    import pandas as pd

    table = pd.read_csv(FOLDER / f"tables/{name}.csv.xz", keep_default_na=False)
    labels = table.pop("label")
    X, y = table.to_numpy(object), (labels == labels.value_counts().idxmin()).to_numpy(int)
    cut = int(0.7 * len(y))
    return Split(X[:cut], y[:cut], X[cut:], y[cut:])
