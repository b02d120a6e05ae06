"""Blocks of rows and labels, in the form that reaches a learner without conversion."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Label = str | int
Floats = NDArray[np.float64]


class Table(NamedTuple):
    """Rows of features. NaN is a missing value.

    In a column listed in `text` the numbers are indices into that list. A reader passes the same
    list with block after block, and only adds to it, so it may hold words that no row has. A new
    model takes such a column as categorical unless all its text is numbers; it takes those in
    `categorical` as categorical in any case. With `may_lack_columns`, an absent name is missing.
    With `may_have_stamps`, nobody has chosen the features, so a new model leaves out dates and ids.
    """

    values: Floats
    names: tuple[str, ...] | None = None
    text: Mapping[int, Sequence[str]] = MappingProxyType({})
    categorical: frozenset[int] = frozenset()
    may_lack_columns: bool = False
    may_have_stamps: bool = False

    def only(self, columns: Sequence[int]) -> "Table":
        """These columns, in this order."""
        return Table(
            self.values[:, columns],
            self.names and tuple(self.names[old] for old in columns),
            {new: self.text[old] for new, old in enumerate(columns) if old in self.text},
            frozenset(new for new, old in enumerate(columns) if old in self.categorical),
            self.may_lack_columns,
        )


class Coded(NamedTuple):
    """Labels, as indices into `values`. The code -1 is no label."""

    codes: NDArray[np.integer[Any]]
    values: Sequence[Any]


def teachable(table: Table, y: Coded) -> Coded:
    """The labels, less those of rows with nothing in them, which must not make a class."""
    values = table.values
    if not np.isnan(values[:, :1]).any():  # the usual case, told from one column
        return y
    empty = np.isnan(values).reshape(len(values), -1).all(axis=1)
    return Coded(np.where(empty, -1, y.codes), y.values)
