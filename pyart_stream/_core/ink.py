"""The core's handwriting features and its segmenter."""

from collections.abc import Iterator, Sequence
from typing import Any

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


def write_features(strokes: Sequence[Any], lines: Lines, by_strokes: bool, row: Floats) -> None:
    """Fill a row, which must have room for them, with the ink or the stroke features."""
    lengths, xy = [], []
    try:
        for stroke in strokes:
            points = np.asarray(stroke, np.float64)
            if points.size and (points.ndim != 2 or points.shape[1] != 2):
                raise ValueError(f"A stroke has the shape {points.shape}.")
            lengths.append(points.size // 2)
            xy.append(points.tobytes())
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            "Ink must be a list of strokes, each an (n, 2) array of x and y."
        ) from error
    if len(lengths) > MAX_STROKES or sum(lengths) > MAX_POINTS:
        raise ValueError(f"The ink {TOO_LARGE}, which is too much for one character.")
    data, out = b"".join(xy), ffi.from_buffer(_DOUBLES, row)
    if status := lib.art_ink_row(data, len(data), lengths, len(lengths), *lines, by_strokes, out):
        raise MemoryError if status == lib.ART_ERR_SPACE else ValueError(NOT_FINITE)


class Grouper:
    """Says which strokes make a character. A stroke is known by the `slot` that it was given."""

    REACH: int = lib.ART_SEGMENTER_REACH

    def __init__(self, pause: float, moving_on: bool) -> None:
        self._core = ffi.new("art_segmenter *")
        self._core.pause_only = not moving_on
        self._core.pause = round(min(pause * _MILLISECONDS, _LONGEST_WAIT))

    @property
    def slot(self) -> int:
        return int(self._core.slot)

    def feed(self, x: int, y: int, down: bool, seconds: float) -> None:
        lib.art_segmenter_feed(self._core, (x, y), down, round(seconds * _MILLISECONDS) % 2**32)

    def flush(self) -> None:
        lib.art_segmenter_flush(self._core)

    def finished(self) -> Iterator[int]:
        """For each finished character, a bit for each of its slots."""
        while slots := lib.art_segmenter_take(self._core):
            yield slots
