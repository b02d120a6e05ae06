"""The core's handwriting features, its reader of points, and its segmenter."""

import struct
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ._art import ffi, lib
from .engine import Floats

MAX_STROKES: int = lib.ART_INK_MAX_STROKES
MAX_POINTS: int = lib.ART_INK_MAX_POINTS
TOP: int = lib.ART_INK_TOP
INK_FEATURES: int = lib.ART_INK_FEATURES
RUN_SIDE: int = lib.ART_INK_RUN_SIDE
PULL_SIDE: int = lib.ART_INK_PULL_SIDE
MARKS: int = lib.ART_INK_MARKS
MAX_PIECES: int = lib.ART_STROKES_MAX
PIECE_FEATURES: int = lib.ART_STROKE_FEATURES
TOO_LARGE = f"has more than {MAX_STROKES} strokes or {MAX_POINTS:,} points"
NOT_FINITE = "The ink holds a coordinate that is not a finite number."

Lines = tuple[float, float]
NO_LINES = (0.0, 0.0)

_DOUBLES = ffi.typeof("double[]")
_MILLISECONDS = 1000
_LONGEST_WAIT = 2**31  # milliseconds; the core takes more for a clock that went back
_POINT_BYTES = 16
_FAULTS = {
    lib.ART_POINTS_NO_NUMBER: "its ink holds something that is not a number",
    lib.ART_POINTS_BAD_WIDTH: "a point does not have the columns of its .COORD or traceFormat",
    lib.ART_POINTS_INFINITE: "a coordinate is not a finite number",
    lib.ART_POINTS_TOO_MANY: f"it {TOO_LARGE}",
}


def packed(stroke: Any) -> bytes:
    """Points of (x, y) as doubles. From a list, this is quicker than NumPy."""
    if type(stroke) is list and {*map(len, stroke)} == {2}:
        return struct.pack(f"{2 * len(stroke)}d", *chain.from_iterable(stroke))
    points = np.asarray(stroke, np.float64)
    if points.size and (points.ndim != 2 or points.shape[1] != 2):
        raise ValueError(f"A stroke has the shape {points.shape}.")
    return points.tobytes()


def write_features(strokes: Sequence[Any], lines: Lines, by_strokes: bool, row: Floats) -> None:
    """Fill a row, which must have room for them, with the ink or the stroke features."""
    try:
        xy = list(map(packed, strokes))
    except (TypeError, ValueError, OverflowError, struct.error) as error:
        raise ValueError(
            "Ink must be a list of strokes, each an (n, 2) array of x and y."
        ) from error
    lengths = [len(stroke) // _POINT_BYTES for stroke in xy]
    if len(lengths) > MAX_STROKES or sum(lengths) > MAX_POINTS:
        raise ValueError(f"The ink {TOO_LARGE}, which is too much for one character.")
    data, out = b"".join(xy), ffi.from_buffer(_DOUBLES, row)
    if status := lib.art_ink_row(data, len(data), lengths, len(lengths), *lines, by_strokes, out):
        raise MemoryError if status == lib.ART_ERR_SPACE else ValueError(NOT_FINITE)


class Channels(NamedTuple):
    """Where x and y are among a point's values. Lines of points have a `width`; InkML has none."""

    width: int = 0
    x: int = 0
    y: int = 1
    x_scale: float = 1.0
    y_scale: float = 1.0


class PointReader:
    def __init__(self) -> None:
        self._points = np.empty((MAX_POINTS, 2))
        self._address = ffi.from_buffer(_DOUBLES, self._points)

    def read(self, text: bytes, channels: Channels) -> Floats | str:
        """The points of a stroke, or what is wrong with them."""
        count = lib.art_read_points(text, len(text), *channels, self._address)
        return _FAULTS[count] if count < 0 else self._points[:count].copy()


class Grouper:
    """Says which strokes make a character. A stroke is known by the `slot` that it was given."""

    REACH: int = lib.ART_SEGMENTER_REACH

    def __init__(self, pause: float, moving_on: bool) -> None:
        self._core = ffi.new("art_segmenter *")
        self._core.pause_only = not moving_on
        self._core.pause = round(min(pause * _MILLISECONDS, _LONGEST_WAIT))
        self.slot = 0

    def feed(self, x: int, y: int, down: bool, seconds: float) -> list[int]:
        """For each character that the report ends, a bit for each of its slots."""
        lib.art_segmenter_feed(self._core, (x, y), down, round(seconds * _MILLISECONDS) % 2**32)
        return self._finished()

    def flush(self) -> list[int]:
        lib.art_segmenter_flush(self._core)
        return self._finished()

    def _finished(self) -> list[int]:
        self.slot, count = self._core.slot, self._core.finished
        return [lib.art_segmenter_take(self._core) for _ in range(count)] if count else []
