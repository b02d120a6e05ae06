"""Synthetic rows from a model's boxes, which compaction and merging use in place of data."""

import math

import numpy as np
from numpy.typing import NDArray

from .._core import offline, refill
from .._core.engine import Engine, Floats, Ids
from .._core.offline import Boxes
from .columns import Columns
from .grid import Grid
from .inputs import printed
from .state import State
from .table import Coded, Table

_NEIGHBOURS = 4


def rows_a_box(boxes: offline.Boxes, count: int) -> NDArray[np.intp]:
    hits = np.maximum(boxes.hits, 1).astype(float)
    return np.asarray(np.ceil(count * hits / hits.sum()), np.intp)


def drawn_rows(engine: Engine, columns: Columns, count: int) -> Floats:
    """About `count` rows as the core takes them: from every box, and more from the busier ones."""
    boxes = offline.get_boxes(engine)
    return rows_in(engine, columns, boxes.cells.repeat(rows_a_box(boxes, count), axis=0))


def scattered(stream: Engine, columns: Columns, counts: NDArray[np.intp]) -> Ids:
    """So many copies of each box, strewn about as widely as the samples that it absorbed.

    The default learner's box is much smaller than that region, which reaches to its neighbours.
    """
    boxes, grid, rng = offline.get_boxes(stream), Grid(stream, columns), np.random.RandomState(1)
    own = np.arange(len(counts)).repeat(counts)
    others = refill.nearest_kin(stream, _NEIGHBOURS)[own, rng.randint(_NEIGHBOURS, size=len(own))]
    middles = boxes.cells.mean(axis=2, dtype=np.float32)
    shifts = middles[others] - middles[own]
    shifts *= rng.uniform(-1, 1, shifts.shape)
    shifts[boxes.hits[own] < 2] = 0
    shifts[:, [column.is_word_cell or bool(column.words) for column in grid.columns]] = 0
    cells: Ids = np.rint(boxes.cells[own] + shifts[..., None]).clip(0, grid.top).astype(np.uint16)
    return cells


def rows_in(engine: Engine, columns: Columns, cells: Ids) -> Floats:
    """One row from each of these boxes, which lie on the engine's grid."""
    grid, rng = Grid(engine, columns), np.random.RandomState(0)
    rows = np.full((len(cells), columns.count), np.nan)
    for index, column in enumerate(grid.columns):
        if column.is_word_cell:
            lows, highs = cells[:, column.first].T
            for cell in np.unique(lows[lows == highs]).tolist():
                own = (lows == cell) & (highs == cell)
                rows[own, index] = rng.choice(grid.codes_at(column, cell) or [np.nan], own.sum())
        elif codes := offline.get_codes(engine, index):
            held = grid.values_held(column, cells)
            picked = (held * rng.random_sample(held.shape)).argmax(axis=1)
            rows[:, index] = np.array([*codes, np.nan])[picked]
        elif column.values is None and not math.isnan(column.axis.step):
            lows, highs = cells[:, column.first].T
            reach = 0.5 if column.axis.bend else 0  # a cell of a long tail may hold a whole class
            drawn = np.clip(rng.uniform(lows - reach, highs + reach), 0, grid.top)
            values = grid.value_at(column, drawn)
            values = np.clip(values, column.axis.low, column.axis.high)
            rows[:, index] = np.rint(values) if column.words else values
    return rows


def _as_places(codes: Floats, columns: Columns, column: int, places: dict[str, int]) -> Floats:
    """For one model's codes, the places of their text in a list that all share."""
    found, inverse = np.unique(codes, return_inverse=True)
    own = [
        places.setdefault(printed(columns.value_of_code(column, code)), len(places))
        if code == code and columns.has_name(column, code)
        else np.nan
        for code in found.tolist()
    ]
    return np.array(own, np.float64).take(inverse)


def joined_rows(networks: list[State], columns: Columns, cells: list[Ids]) -> Table:
    """One row from each of these boxes of each network, in one table."""
    words: dict[int, dict[str, int]] = {c: {} for x in networks for c in x.columns.vocabularies}
    blocks = []
    for network, boxes in zip(networks, cells, strict=True):
        own = network.columns
        rows = rows_in(network.network, own, boxes)
        for column, places in words.items():
            if column in own.vocabularies:
                rows[:, column] = _as_places(rows[:, column], own, column, places)
            elif not network.engine.is_blank(column):
                raise ValueError(f"Column {own.name(column)!r} is categorical in only some models.")
        blocks.append(
            np.pad(rows, [(0, 0), (0, columns.count - own.count)], constant_values=np.nan)
        )
    text = {column: list(places) for column, places in words.items()}
    return Table(np.concatenate(blocks), columns.names, text, frozenset(words))


def joined_labels(networks: list[State], boxes: list[Boxes]) -> Coded:
    """Of every box."""
    places: dict[object, int] = {}
    codes = [
        np.take([places.setdefault(x, len(places)) for x in network.labels.values], own.labels)
        for network, own in zip(networks, boxes, strict=True)
    ]
    return Coded(np.concatenate(codes), list(places))


def drawn_lessons(
    networks: list[State], columns: Columns, most: int, scatter: bool = False
) -> tuple[Table, Coded]:
    """About as many rows from each network as it has learned, or `most` in all, shuffled.

    Rows that `scatter` teach the metric better, since they are as hard as real ones, but they would
    make poor boxes.
    """
    share = min(most / sum(max(network.engine.samples, 1) for network in networks), 1)
    boxes = [offline.get_boxes(network.network) for network in networks]
    counts = [rows_a_box(own, max(int(own.hits.sum() * share), 1)) for own in boxes]
    cells = [
        scattered(network.network, network.columns, n) if scatter else own.cells.repeat(n, axis=0)
        for network, own, n in zip(networks, boxes, counts, strict=True)
    ]
    table, labels = joined_rows(networks, columns, cells), joined_labels(networks, boxes)
    order = np.random.RandomState(0).permutation(len(table.values))
    codes = labels.codes.repeat(np.concatenate(counts))
    return table._replace(values=table.values[order]), labels._replace(codes=codes[order])
