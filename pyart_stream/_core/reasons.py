"""Each feature's part in the latest prediction of a box learner, and where a class's boxes lie."""

from typing import Any, NamedTuple

import numpy as np

from ._art import ffi, lib
from .engine import Engine, Floats, Ids, doubles

_scratch_array = ffi.new_allocator(should_clear_after_alloc=False)


class Odds(NamedTuple):
    """See `art_odds` in reasons.h."""

    nearness: Floats
    evidence: Floats
    strangeness: Floats
    other_voters: float
    bias: float
    familiarity: float


def split_odds(stream: Engine, rival: int) -> Odds:
    n = stream.n_inputs
    parts = np.zeros((3, n))
    first, room = doubles(parts), ffi.new("uint32_t[]", n)
    odds = ffi.new("art_odds *", (first, first + n, first + 2 * n, room))
    lib.art_split_odds(stream.model, stream.scratch, rival, odds)
    return Odds(parts[0], parts[1], parts[2], odds.other_voters, odds.bias, odds.familiarity)


def compare_boxes(engine: Engine, label: int, rival: int) -> tuple[Floats, bool]:
    """How much nearer, and narrower, the label's box is by feature; and if it holds the sample."""
    parts = np.zeros((2, lib.art_feature_count(engine.model)))
    nearer, narrower = map(doubles, parts)
    holds = lib.art_compare_boxes(engine.model, engine.scratch, label, rival, nearer, narrower)
    return parts, bool(holds)


def _sides(engine: Engine, label: int, feature: int) -> tuple[Any, int]:
    sides = _scratch_array("uint16_t[]", 3 * engine.count)
    return sides, lib.art_class_sides(engine.model, label, feature, sides)


def class_sides(engine: Engine, label: int, feature: int) -> Ids:
    """A row of low, high and weight for each box of the class."""
    sides, n = _sides(engine, label, feature)
    return np.frombuffer(ffi.buffer(sides), np.uint16, 3 * n).reshape(n, 3)


def middle_cells(engine: Engine, label: int, feature: int, tail: float) -> list[int]:
    """Those between which the class lies, less this share at each end; none if it has no box."""
    (sides, n), cells = _sides(engine, label, feature), ffi.new("uint16_t[2]")
    lib.art_middle_cells(sides, n, tail, cells)
    return list(cells) if n else []
