"""A model's grid, read back into the user's columns and units."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import offline
from .._core.engine import Engine
from .._core.offline import Axis
from .columns import Columns
from .rules import Condition, tidy

_PRINTED_STEPS = 8192  # a bound is printed to this part of its range, or to a cell


class GridColumn(NamedTuple):
    """Its features start at `first`: one for a number, and one for each categorical value."""

    name: str
    first: int
    axis: Axis
    values: list[Any] | None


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
            self.columns.append(GridColumn(columns.name(index), first, axis, values))
            first += 1 if codes is None else engine.max_values

    def categorical(self) -> NDArray[np.bool_]:
        """For each feature, whether it stands for one value of a categorical column."""
        flags = np.array([column.values is not None for column in self.columns])
        return flags.repeat(np.where(flags, self.max_values, 1))

    def value_at(self, column: GridColumn, cell: Any) -> Any:
        axis = column.axis
        return axis.origin + cell * axis.step if axis.step > 0 else axis.low

    def values_held(self, column: GridColumn, boxes: NDArray[Any]) -> Any:
        """For each box, which of a categorical column's values it holds."""
        tops = boxes[:, column.first : column.first + len(column.values or ()), 1]
        # A value stands at half height, and a box that drifts may only come near that.
        return tops >= np.minimum(self.top // 8, tops.max(axis=1, keepdims=True, initial=0))

    def _bounds(self, column: GridColumn, low: int, high: int) -> Iterator[float | None]:
        """Each end of a box, or None for one that no value in the range lies beyond."""
        axis = column.axis
        tolerance = max(axis.step / 2, (axis.high - axis.low) / _PRINTED_STEPS)
        for cell, outward, edge in ((low, -1, axis.low), (high, 1, axis.high)):
            value = self.value_at(column, cell)
            yield None if (value - edge) * outward >= -tolerance else tidy(value, tolerance)

    def conditions(self, box: Sequence[Sequence[int]]) -> Iterator[Condition]:
        """What a sample must meet to be in the box, less the conditions that exclude nothing."""
        for column in self.columns:
            if column.values is not None:
                held = self.values_held(column, np.array([box]))[0]
                kept = [value for value, holds in zip(column.values, held, strict=True) if holds]
                if len(kept) < len(column.values):
                    yield Condition(column.name, values=tuple(kept))
            elif column.axis.step > 0:
                low, high = self._bounds(column, *box[column.first])
                if low is not None or high is not None:
                    yield Condition(column.name, low, high)

    def to_dict(self) -> dict[str, Any]:
        """What turns a sample into cells."""
        columns = [
            {"name": name, "values": values, "cells": self.max_values}
            if values is not None
            else {
                "name": name,
                "origin": axis.origin,
                "step": None if math.isnan(axis.step) else axis.step,
            }
            for name, _, axis, values in self.columns
        ]
        return {"top": self.top, "columns": columns}
