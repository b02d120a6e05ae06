"""One network's boxes, read as rules or pruned."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._core import offline
from .._core.engine import NONE, Engine, Ids
from ..rules.rules import Rule
from .ensemble import members_of
from .grid import Grid
from .state import State
from .table import Floats


def read_rules(
    engine: Engine, grid: Grid, label_of: Callable[[int], Any], only: Sequence[int] | None = None
) -> Iterator[Rule]:
    """The rules of one network in order of priority, or just those of some categories."""
    boxes = offline.get_boxes(engine, only)
    sizes = (boxes.cells[..., 1] - boxes.cells[..., 0]).sum(axis=1, dtype=np.int64)
    conditions = grid.conditions(boxes.cells)
    order = np.argsort(sizes, kind="stable").tolist() if only is None else range(len(only))
    for place, j in enumerate(order, 1):
        cells, tries = boxes.cells[j].tolist(), int(boxes.tries[j])
        yield Rule(
            category=j if only is None else only[j],
            priority=place if only is None else None,
            conditions=conditions[j],
            label=label_of(int(boxes.labels[j])),
            support=tries,
            accuracy=int(boxes.hits[j]) / tries if tries else None,
            cells=cells,
            extra={},
        )


def deciding_rules(
    state: State, row: Floats, deciders: Iterable[tuple[int, dict[str, Any]]]
) -> Iterator[Rule]:
    """The rules of these categories, each with its part in the answer and whether it holds."""
    engine = state.network
    grid, cells = Grid(engine, state.columns), offline.encode_rows(engine, row)[0]
    parts = dict(deciders)
    for rule in read_rules(engine, grid, state.labels.values.__getitem__, list(parts)):
        beyond = (np.array(rule.cells) - cells) * [1, -1] > 0
        yield replace(rule, extra={**parts[rule.category], "holds": not beyond.any()})


def centres(state: State) -> list[tuple[Any, Floats]]:
    """The label and middle of the first network's categories, best supported first.

    A middle is given in the cells of a straight axis, whether or not the model's own is bent.
    """
    engine, labels = state.engine.parts[0], state.labels.values
    boxes, grid = offline.get_boxes(engine), Grid(engine, members_of(state)[0].columns)
    middles = boxes.cells.mean(axis=2)
    for column in grid.columns:
        if (axis := column.axis).bend:
            values = grid.value_at(column, middles[:, column.first])
            middles[:, column.first] = grid.top * (values - axis.low) / (axis.high - axis.low)
    order = np.argsort(-boxes.tries.astype(int), kind="stable")
    return [(labels[boxes.labels[j]], middles[j]) for j in order]


def prune_network(engine: Engine, rows: Floats, truth: Ids, threshold: float) -> None:
    labels = offline.get_boxes(engine).labels
    votes = engine.run(rows, None, 0)
    answered = votes.categories[:, 0] != NONE
    winners, right = votes.categories[answered, 0], (votes.labels[:, 0] == truth)[answered]
    wins = np.bincount(winners, minlength=len(labels))
    accuracy = np.bincount(winners, right, len(labels)) / np.maximum(wins, 1)
    confidence = (_of_best(wins, labels) + _of_best(accuracy, labels)) / 2
    kept = confidence >= threshold
    best_first = np.argsort(-confidence, kind="stable")
    kept[best_first[np.unique(labels[best_first], return_index=True)[1]]] = True
    offline.keep_categories(engine, kept)


def _of_best(values: Any, labels: Ids) -> Any:
    """Each category's value as a share of the highest among those with its label."""
    best = np.zeros(int(labels.max(initial=0)) + 1)
    np.maximum.at(best, labels, values)
    return values / np.where(best > 0, best, 1)[labels]
