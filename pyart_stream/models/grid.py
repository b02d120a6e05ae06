"""A model's grid, read back into the user's columns and units."""

import math
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import offline
from .._core.engine import Engine
from .._core.offline import Axis
from ..rules.rules import Condition, tidy
from .columns import Columns

_PRINTED_STEPS = 8192  # a bound is printed to this part of its range, or to a cell
_HELD = 8  # a box holds a categorical value if it reaches this part of the feature
_PATTERN = 3  # features, reached half as far, that show it to hold a value with none of its own


class GridColumn(NamedTuple):
    """Its features start at `first`: one for a number, and one for each categorical value."""

    name: str
    first: int
    axis: Axis
    values: list[Any] | None
    words: dict[str, int]  # the places of a late text column's words on its axis


def _between(column: GridColumn, low: float | None, high: float | None) -> Condition | None:
    if low is None and high is None:
        return None
    if not column.words:
        return Condition(column.name, low, high)
    first, last = -math.inf if low is None else low - 0.5, math.inf if high is None else high + 0.5
    words = tuple(word for word, place in column.words.items() if first <= place <= last)
    return Condition(column.name, values=words) if words else Condition(column.name, low, high)


class Grid:
    def __init__(self, engine: Engine, columns: Columns) -> None:
        self.top = offline.top_cell(engine)
        self.max_values = engine.max_values
        self.columns: list[GridColumn] = []
        first = 0
        for index in range(columns.count):
            codes = offline.get_codes(engine, index)
            values = None if codes is None else [columns.value_of_code(index, c) for c in codes]
            axis = offline.get_axis(engine, index)
            words = columns.vocabularies[index] if index in columns.late else []
            places = {word: columns.code(index, i) for i, word in enumerate(words)}
            self.columns.append(GridColumn(columns.name(index), first, axis, values, places))
            first += 1 if codes is None else engine.max_values

    def categorical(self) -> NDArray[np.bool_]:
        """For each feature, whether it stands for one value of a categorical column."""
        flags = np.array([column.values is not None for column in self.columns])
        return flags.repeat(np.where(flags, self.max_values, 1))

    def value_at(self, column: GridColumn, cell: Any) -> Any:
        axis = column.axis
        return axis.origin + cell * axis.step if axis.step > 0 else axis.low

    def values_held(self, column: GridColumn, boxes: NDArray[Any]) -> Any:
        """For each box, which of a categorical column's values it holds; and last, if any other."""
        tops = boxes[:, column.first : column.first + len(column.values or ()), 1]
        height = self.top // _HELD
        low = (tops < height) & (tops > height // 2) & (tops.shape[1] == self.max_values)
        others = low.sum(axis=1, keepdims=True) >= _PATTERN
        # A value stands at half height, and a box that drifts may only come near that.
        highest = np.where(others, height, tops.max(axis=1, keepdims=True, initial=0))
        return np.hstack([tops >= np.minimum(height, highest), others])

    def _bounds(self, column: GridColumn, cells: NDArray[Any], outward: int) -> list[float | None]:
        """One end of each box, or None if no value in the range lies beyond it."""
        axis = column.axis
        tolerance = max(axis.step / 2, (axis.high - axis.low) / _PRINTED_STEPS)
        edge = axis.low if outward < 0 else axis.high
        values = [axis.origin + cell * axis.step for cell in cells.tolist()]
        return [None if (x - edge) * outward >= -tolerance else tidy(x, tolerance) for x in values]

    def _column_conditions(self, column: GridColumn, boxes: NDArray[Any]) -> list[Condition | None]:
        if column.values is not None:
            return [
                None
                if all(held)
                else Condition(
                    column.name, values=tuple(compress(column.values, held)), others=others or None
                )
                for *held, others in self.values_held(column, boxes).tolist()
            ]
        if not column.axis.step > 0:
            return [None] * len(boxes)
        lows, highs = boxes[:, column.first].T
        ends = self._bounds(column, lows, -1), self._bounds(column, highs, 1)
        return list(map(partial(_between, column), *ends))

    def conditions(self, boxes: NDArray[Any]) -> list[tuple[Condition, ...]]:
        """What a sample must meet to be in each box, less the conditions that exclude nothing."""
        by_column = [self._column_conditions(column, boxes) for column in self.columns]
        return [tuple(filter(None, row)) for row in zip(*by_column, strict=True)]

    def to_dict(self) -> dict[str, Any]:
        """What turns a sample into cells."""
        columns = [
            {"name": name, "values": values, "cells": self.max_values}
            if values is not None
            else {
                "name": name,
                "origin": axis.origin,
                "step": None if math.isnan(axis.step) else axis.step,
                **({"words": words} if words else {}),
            }
            for name, _, axis, values, words in self.columns
        ]
        return {"top": self.top, "columns": columns}
