"""A model's grid, read back into the user's columns and units."""

import math
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import offline
from .._core.engine import Engine, Floats
from .._core.offline import Axis
from ..rules.rules import Condition, tidy
from .columns import FIRST_TEXT_CODE, MAX_WORDS, Columns

_KNOTS = 129  # at which the JSON form gives the values of a bent axis
_HELD = 8  # a box holds a categorical value if it reaches this part of the feature
_PATTERN = 3  # features, reached half as far, that show it to hold a value with none of its own


class GridColumn(NamedTuple):
    """Its features start at `first`: one for each of its `values` if it has any, or else one."""

    name: str
    place: int
    first: int
    axis: Axis
    values: list[Any] | None
    words: dict[str, int]  # the places of a late text column's words on its axis
    is_word_cell: bool  # whether a cell of its one feature stands for a categorical value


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
        self._engine, self._columns = engine, columns
        self.top = offline.top_cell(engine)
        self.max_values = engine.max_values
        self._number_cells: dict[int, NDArray[Any]] = {}
        self.columns: list[GridColumn] = []
        first = 0
        for place, axis in enumerate(offline.get_axes(engine)):
            values, words, is_word_cell = None, {}, False
            if place in columns.late:
                words = {
                    x: columns.code(place, i) for i, x in enumerate(columns.vocabularies[place])
                }
            elif place in columns.vocabularies:
                codes = offline.get_codes(engine, place)
                is_word_cell = codes is None
                if codes is not None:
                    values = [columns.value_of_code(place, code) for code in codes]
            name = columns.name(place)
            self.columns.append(GridColumn(name, place, first, axis, values, words, is_word_cell))
            first += 1 if values is None else engine.max_values

    def categorical(self) -> NDArray[np.bool_]:
        """For each feature, whether it stands for one value of a categorical column."""
        flags = np.array([column.values is not None for column in self.columns])
        return flags.repeat(np.where(flags, self.max_values, 1))

    def value_at(self, column: GridColumn, cells: NDArray[Any]) -> Floats:
        """Of a numeric column. A cell with a fraction lies between its neighbours."""
        if not column.axis.step > 0:
            return np.full(cells.shape, column.axis.low)
        whole = np.unique([np.floor(cells), np.ceil(cells)]).astype(int).tolist()
        values = offline.get_values(self._engine, column.place, whole)[0]
        return np.asarray(np.interp(cells, whole, values))

    @cached_property
    def _first_word_cell(self) -> int:
        """Those of a vocabulary's other words follow it, and wrap around at the top."""
        return int(offline.word_cells(self._engine, [FIRST_TEXT_CODE])[0])

    def _cells_of_numbers(self, place: int) -> NDArray[Any]:
        if place not in self._number_cells:
            numbers = self._columns.numbers.get(place, [])
            self._number_cells[place] = offline.word_cells(self._engine, numbers)
        return self._number_cells[place]

    def codes_at(self, column: GridColumn, cell: int) -> list[float]:
        """The listed values that a word cell stands for. At 8 bits, many may share it."""
        place, size = column.place, self.top + 1
        words = range(
            (cell - self._first_word_cell) % size, len(self._columns.vocabularies[place]), size
        )
        codes: list[float] = [self._columns.code(place, index) for index in words]
        if numbers := self._columns.numbers.get(place):
            codes += [numbers[i] for i in np.flatnonzero(self._cells_of_numbers(place) == cell)]
        return codes

    def word_condition(self, column: GridColumn, cell: int) -> Condition:
        place, columns = column.place, self._columns
        values = tuple(columns.value_of_code(place, float(x)) for x in self.codes_at(column, cell))
        is_full = (
            len(columns.vocabularies[place]) + len(columns.numbers.get(place, ())) >= MAX_WORDS
        )
        return Condition(column.name, values=values, others=(is_full or not values) or None)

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
        edge = column.axis.low if outward < 0 else column.axis.high
        return [
            None if (value - edge) * outward >= -tolerance else tidy(value, tolerance)
            for value, tolerance in zip(
                *offline.get_values(self._engine, column.place, cells.tolist()), strict=True
            )
        ]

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
        lows, highs = boxes[:, column.first].T
        if column.is_word_cell:  # a box that has learned no value lies between two cells
            named = {cell: self.word_condition(column, cell) for cell in set(lows.tolist())}
            return [
                named[low] if low == high else None for low, high in boxes[:, column.first].tolist()
            ]
        if not column.axis.step > 0:
            return [None] * len(boxes)
        ends = self._bounds(column, lows, -1), self._bounds(column, highs, 1)
        return list(map(partial(_between, column), *ends))

    def conditions(self, boxes: NDArray[Any]) -> list[tuple[Condition, ...]]:
        """What a sample must meet to be in each box, less the conditions that exclude nothing."""
        by_column = [self._column_conditions(column, boxes) for column in self.columns]
        return [tuple(filter(None, row)) for row in zip(*by_column, strict=True)]

    def _column_dict(self, column: GridColumn) -> dict[str, Any]:
        axis, place = column.axis, column.place
        if column.values is not None:
            return {"values": column.values, "cells": self.max_values}
        if column.is_word_cell:
            words, numbers = self._columns.vocabularies[place], self._columns.numbers.get(place, [])
            cells = (self._first_word_cell + np.arange(len(words))) % (self.top + 1)
            return {
                "values": [*words, *(self._columns.value_of_code(place, x) for x in numbers)],
                "cells": 1,
                "places": cells.tolist() + self._cells_of_numbers(place).tolist(),
            }
        if axis.bend:
            cells = np.linspace(0, self.top, _KNOTS).round().astype(int)
            values = self.value_at(column, cells).tolist()
            return {"knots": list(map(list, zip(cells.tolist(), values, strict=True)))}
        line = {"origin": axis.origin, "step": None if math.isnan(axis.step) else axis.step}
        return {**line, "words": column.words} if column.words else line

    def to_dict(self) -> dict[str, Any]:
        """What turns a sample into cells."""
        columns = [{"name": column.name, **self._column_dict(column)} for column in self.columns]
        return {"top": self.top, "columns": columns}
