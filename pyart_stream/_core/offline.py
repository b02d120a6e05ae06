"""Whole-model access to a box model, for rules, pruning, compaction and regression."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._art import ffi, lib
from .engine import MAX_RANKS, Engine, Floats, Ids, doubles, ids

MAX_OUTPUT_BOXES = 1024


class Boxes(NamedTuple):
    """`cells` is (box, feature, low or high). `tries` and `hits` are each box's record."""

    cells: Ids
    labels: Ids
    tries: Ids
    hits: Ids


class Axis(NamedTuple):
    """A value's cell is round((value - origin) / step). The step is 0 or NaN without a range."""

    low: float
    high: float
    origin: float
    step: float


def top_cell(engine: Engine) -> int:
    return 255 if lib.art_get_config(engine.model).bits == 8 else 32767


def _room_for_boxes(engine: Engine, n: int) -> Ids:
    return np.empty((n, lib.art_feature_count(engine.model), 2), np.uint16)


def _checked(engine: Engine, cells: NDArray[Any]) -> Any:
    if cells.shape[1:] != _room_for_boxes(engine, 0).shape[1:]:
        raise ValueError("the boxes have the wrong number of features")
    return ids(cells)


def get_boxes(engine: Engine, only: int | None = None) -> Boxes:
    first, n = (0, engine.count) if only is None else (range(engine.count)[only], 1)
    cells, records = _room_for_boxes(engine, n), np.empty((n, 3), np.uint16)
    lib.art_get_boxes(engine.model, first, n, ids(cells), ids(records))
    return Boxes(cells, *records.T)


def set_boxes(frozen: Engine, source: Engine, boxes: Boxes) -> None:
    """Fill a frozen model with boxes that lie on the grid of `source`."""
    if len(boxes.cells) > frozen.capacity or source.n_inputs != frozen.n_inputs:
        raise ValueError("the boxes do not fit the model")
    records = ids(np.stack(boxes[1:], axis=1))
    cells = _checked(frozen, boxes.cells)
    lib.art_set_boxes(frozen.model, source.model, len(boxes.cells), cells, records)


def keep_categories(engine: Engine, kept: NDArray[np.bool_]) -> None:
    flags = np.broadcast_to(kept, engine.count).astype(np.uint8)
    lib.art_keep_categories(engine.model, ffi.from_buffer("uint8_t[]", flags))


def clear_records(engine: Engine) -> None:
    lib.art_clear_records(engine.model)


def get_codes(engine: Engine, column: int) -> list[float] | None:
    """The codes that a categorical column has learned; None for a numeric column."""
    codes = ffi.new("double[]", engine.max_values)
    count = lib.art_get_codes(engine.model, column, codes)
    return None if count < 0 else list(codes[0:count])


def get_axis(engine: Engine, column: int) -> Axis:
    ends = ffi.new("double[4]")
    lib.art_get_axis(engine.model, column, ends)
    return Axis(*ends)


def encode_rows(engine: Engine, rows: Floats) -> Ids:
    """Each row as a box of no size. A missing feature has its low above its high."""
    cells = _room_for_boxes(engine, len(rows))
    lib.art_encode_rows(engine.model, engine.scratch, doubles(rows), len(rows), ids(cells))
    return cells


def winners(engine: Engine, samples: NDArray[Any]) -> Ids:
    """The category that answers for each encoded sample."""
    found = np.empty(len(samples), np.uint16)
    cells = _checked(engine, samples)
    lib.art_match_boxes(engine.model, engine.scratch, cells, len(samples), ids(found))
    return found


def learn_targets(
    inputs: Engine, outputs: Engine, boxes: Floats, vigilance: float, rows: Floats, targets: Floats
) -> Floats:
    """Returns the output `boxes`, (box, low or high, output), as they are after these rows."""
    width = outputs.n_inputs
    if (rows.shape[1], targets.shape, boxes.shape[1:]) != (
        inputs.n_inputs,
        (len(rows), width),
        (2, width),
    ):
        raise ValueError("the rows, targets or boxes have the wrong shape")
    room = np.empty((min(len(boxes) + len(rows), MAX_OUTPUT_BOXES), 2, width))
    room[: len(boxes)] = boxes
    ends = doubles(room)
    art_b = [outputs.model, outputs.scratch, ends, len(boxes), len(room), vigilance]
    network = ffi.new("art_outputs *", art_b)
    lib.art_learn_targets(
        inputs.model, inputs.scratch, network, doubles(rows), doubles(targets), len(rows)
    )
    return room[: network.count]


def feature_weights(stream: Engine) -> list[float]:
    """The default learner multiplies a gap in cells by this, rounds down, and squares."""
    weights = ffi.new("uint16_t[]", lib.art_feature_count(stream.model))
    lib.art_get_weights(stream.model, weights)
    return [weight / (1 if top_cell(stream) == 255 else 32768) for weight in weights]


def voters(stream: Engine) -> dict[int, float]:
    """After a prediction of the default learner: each voting category's share of the vote."""
    categories, shares = ffi.new("uint16_t[]", MAX_RANKS), ffi.new("double[]", MAX_RANKS)
    count = lib.art_get_voters(stream.model, stream.scratch, categories, shares)
    return dict(zip(categories[0:count], shares[0:count], strict=True))
