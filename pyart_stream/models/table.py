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

    A column listed in `text` is categorical, and its numbers are indices into that list.
    """

    values: Floats
    names: tuple[str, ...] | None = None
    text: Mapping[int, Sequence[str]] = MappingProxyType({})


class Coded(NamedTuple):
    """Labels, as indices into `values`. The code -1 is no label."""

    codes: NDArray[np.integer[Any]]
    values: Sequence[Any]
