"""What is usual for a class along one column, going by its boxes."""

from itertools import compress
from typing import Any

import numpy as np

from .._core import offline, reasons
from ..rules.rules import Condition, tidy
from ..rules.why import MOST_NAMED, Reading
from .grid import Grid
from .state import State

TAIL = 0.05  # of a class's samples, on each side of what is usual
ROUNDING = 25  # an end is printed to this part of the usual range


def _usual_range(state: State, column: int, label: int) -> Condition | None:
    engine, columns = state.network, state.columns
    feature = column
    if not state.coder.words_are_cells:
        feature += (engine.max_values - 1) * sum(before < column for before in columns.nominal)
    if not (cells := reasons.middle_cells(engine, label, feature, TAIL)):
        return None
    # Rounding goes by cells, so that the small end of a long tail keeps its digits.
    step = (cells[1] - cells[0]) // ROUNDING
    ends, least = offline.get_values(engine, column, [*cells, cells[0] + step, cells[1] - step])
    low = tidy(ends[0], max(least[0], ends[2] - ends[0]))
    high = tidy(ends[1], max(least[1], ends[1] - ends[3]))
    return Condition(columns.name(column), min(low, high), high)


def _usual_words(state: State, place: int, label: int, seen: Any) -> Condition | None:
    """The commonest values, and first among them the one seen."""
    engine = state.network
    grid = Grid(engine, state.columns)
    column = grid.columns[place]
    if column.is_word_cell:
        sides = reasons.class_sides(engine, label, column.first)
        lows, _, weights = sides[sides[:, 0] == sides[:, 1]].T
        cells, which = np.unique(lows, return_inverse=True)
        common = cells[_commonest(np.bincount(which, weights))].tolist()
        values = [x for cell in common for x in grid.word_condition(column, cell).values or ()]
    elif column.values is not None:
        boxes = offline.get_boxes(engine)
        own = boxes.labels == label
        held = grid.values_held(column, boxes.cells[own])[:, :-1]
        values = [column.values[i] for i in _commonest(np.maximum(boxes.hits[own], 1.0) @ held)]
    elif ends := reasons.middle_cells(engine, label, column.first, TAIL):
        low, high = offline.get_values(engine, place, ends)[0]
        within = (low - 0.5 <= code <= high + 0.5 for code in column.words.values())
        values = list(compress(column.words, within))
    else:
        values = []
    values.sort(key=lambda value: value != seen)
    others = len(values) > MOST_NAMED or None
    return (
        Condition(column.name, values=tuple(values[:MOST_NAMED]), others=others) if values else None
    )


def _commonest(weights: Any) -> list[int]:
    """The fewest places that leave out only the tails' share of the weight, heaviest first."""
    order = np.argsort(-weights, kind="stable")
    before = np.cumsum(weights[order]) - weights[order]
    return list(order[before < (1 - 2 * TAIL) * weights.sum()].tolist())


def reading(state: State, column: int, value: str | float, label: int) -> Reading:
    """A value beside what is usual for the class with this id, in one network of boxes."""
    if column in state.columns.vocabularies:
        usual = _usual_words(state, column, label, value)
    else:
        usual = _usual_range(state, column, label)
    return Reading(state.columns.name(column), value, usual)
