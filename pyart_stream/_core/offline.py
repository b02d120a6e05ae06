"""Whole-model access to a box model, for rules, pruning, compaction and regression."""

from collections.abc import Sequence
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
    """If straight, a cell is round((value - origin) / step). Without a range, step is 0 or NaN."""

    low: float
    high: float
    origin: float
    step: float
    bend: float


def top_cell(engine: Engine) -> int:
    return 255 if lib.art_get_config(engine.model).bits == 8 else 32767


def _room_for_boxes(engine: Engine, n: int) -> Ids:
    return np.empty((n, lib.art_feature_count(engine.model), 2), np.uint16)


def checked_cells(engine: Engine, cells: NDArray[Any]) -> Any:
    if cells.shape[1:] != _room_for_boxes(engine, 0).shape[1:]:
        raise ValueError("the boxes have the wrong number of features")
    return ids(cells)


def get_boxes(engine: Engine, only: Sequence[int] | None = None) -> Boxes:
    n = engine.count if only is None else len(only)
    cells, records = _room_for_boxes(engine, n), np.empty((n, 3), np.uint16)
    if only is None:
        lib.art_get_boxes(engine.model, 0, n, ids(cells), ids(records))
    for place, category in enumerate(only or ()):
        first = range(engine.count)[category]
        lib.art_get_boxes(engine.model, first, 1, ids(cells[place]), ids(records[place]))
    return Boxes(cells, *records.T)


def labels_in_use(engine: Engine) -> list[int]:
    """The ids of the classes that have a box. CBE and rule lists have none."""
    labels = np.empty(engine.count if lib.art_get_config(engine.model).bits else 0, np.uint16)
    lib.art_get_labels(engine.model, ids(labels), len(labels))
    return sorted(set(labels.tolist()))


def set_boxes(frozen: Engine, source: Engine, boxes: Boxes) -> None:
    """Fill a frozen model with boxes that lie on the grid of `source`."""
    if len(boxes.cells) > frozen.capacity or source.n_inputs != frozen.n_inputs:
        raise ValueError("the boxes do not fit the model")
    records = ids(np.stack(boxes[1:], axis=1))
    cells = checked_cells(frozen, boxes.cells)
    lib.art_set_boxes(frozen.model, source.model, len(boxes.cells), cells, records)


def keep_categories(engine: Engine, kept: NDArray[np.bool_]) -> None:
    flags = np.broadcast_to(kept, engine.count).astype(np.uint8)
    lib.art_keep_categories(engine.model, ffi.from_buffer("uint8_t[]", flags))


def clear_records(engine: Engine) -> None:
    lib.art_clear_records(engine.model)


def get_codes(engine: Engine, column: int) -> list[float] | None:
    """The codes that a categorical column has learned; None if the core keeps no table of them."""
    codes = ffi.new("double[]", engine.max_values)
    count = lib.art_get_codes(engine.model, column, codes)
    return None if count < 0 else list(codes[0:count])


def get_axes(engine: Engine) -> list[Axis]:
    ends = np.empty((engine.n_inputs, 5))
    lib.art_get_axes(engine.model, doubles(ends))
    return list(map(Axis._make, ends.tolist()))


def clocks(engine: Engine) -> list[int]:
    """The inputs that have only ever risen."""
    return [i for i in range(engine.n_inputs) if lib.art_has_only_risen(engine.model, i)]


def get_values(engine: Engine, column: int, cells: list[int]) -> tuple[list[float], list[float]]:
    """What a numeric column's cells stand for, and how near a value must be to be the same."""
    n = len(cells)
    values, tolerances = ffi.new("double[]", n), ffi.new("double[]", n)
    lib.art_get_values(engine.model, column, cells, n, values, tolerances)
    return ffi.unpack(values, n), ffi.unpack(tolerances, n)


def encode_rows(engine: Engine, rows: Floats) -> Ids:
    """Each row as a box of no size. A missing feature has its low above its high."""
    cells = _room_for_boxes(engine, len(rows))
    lib.art_encode_rows(engine.model, engine.scratch, doubles(rows), len(rows), ids(cells))
    return cells


def word_cells(stream: Engine, codes: Sequence[float]) -> Ids:
    """The cells in which the default learner keeps these values of a categorical column."""
    bits = lib.art_get_config(stream.model).bits
    sizes = {
        "n_inputs": 1,
        "n_nominal": 1,
        "max_categories": 2,
        "max_values": stream.max_values or 2,
    }
    one_column = Engine.build({"learner": "stream", "bits": bits, **sizes}, [0])
    return encode_rows(one_column, np.array(codes, np.float64))[:, 0, 0]


def winners(engine: Engine, samples: NDArray[Any]) -> Ids:
    """The category that answers for each encoded sample."""
    found = np.empty(len(samples), np.uint16)
    cells = checked_cells(engine, samples)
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


def has_profiles(stream: Engine) -> bool:
    return bool(lib.art_uses_profiles(stream.model))


def voters(stream: Engine) -> dict[int, float]:
    """After a prediction of the default learner: each voting category's share of the vote."""
    categories, shares = ffi.new("uint16_t[]", MAX_RANKS), ffi.new("double[]", MAX_RANKS)
    count = lib.art_get_voters(stream.model, stream.scratch, categories, shares)
    return dict(zip(categories[0:count], shares[0:count], strict=True))
