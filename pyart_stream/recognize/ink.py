"""The front ends for handwriting."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._core import ink as core
from ..models import Learner, StreamARTMAP
from ..models.table import Floats
from .character import Character
from .front_end import Features, FrontEnd

_MARKS = 10
_INK_NAMES = (
    "top",
    "bottom",
    "aspect",
    *(
        f"{way}_r{row}c{column}"
        for row in range(4)
        for column in range(4)
        for way in ("level", "upright", "falling", "rising")
    ),
    *(
        f"pull_{way}_r{row}c{column}"
        for row in range(3)
        for column in range(3)
        for way in ("right", "left", "down", "up")
    ),
    "x0",
    "y0",
    *(f"{name}{mark}" for mark in range(1, _MARKS) for name in ("x", "y", "dx", "dy")),
)
_PIECE_NAMES = (
    "length",
    *(f"{ratio}{third}" for third in (1, 2, 3) for ratio in ("sin", "cos")),
    "last_y",
    "mean_x",
    "mean_y",
    "lifts",
)


def checked_lines(lines: Any) -> core.Lines | None:
    if lines is None:
        return None
    try:
        top, baseline = map(float, lines)
        if -math.inf < top < baseline < math.inf:
            return top, baseline
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError("lines must be (top, baseline), two finite numbers with the top one smaller")


def _rows(samples: Sequence[Any], variants: int, width: int) -> Floats:
    rows = np.empty((len(samples), variants or 1, width))
    for index, sample in enumerate(samples):
        strokes, lines = sample, None
        if isinstance(sample, Character):
            strokes, lines = sample.strokes, checked_lines(sample.lines)
        core.write_features(strokes, lines or core.NO_LINES, variants, rows[index])
    return rows


class Ink(FrontEnd):
    """Features of a handwritten symbol: a list of (n, 2) strokes, or a Character."""

    kind = "ink"

    def encode(self, samples: Sequence[Any], learning: bool) -> Features:
        rows = _rows(samples, core.VARIANTS if learning else 1, core.INK_FEATURES)
        return Features(rows, _INK_NAMES)

    def default_model(self) -> Learner:
        return StreamARTMAP(ranges=(0, core.TOP))

    def sketch(self, features: Any) -> list[Floats]:
        """The path that a row of features stands for: one stroke, within the unit square."""
        values = dict(zip(_INK_NAMES, features, strict=True))
        path = np.array([(values[f"x{mark}"], values[f"y{mark}"]) for mark in range(_MARKS)], float)
        path -= (path.min(axis=0) + path.max(axis=0)) / 2
        return [path / (2 * np.abs(path).max() or 1) + 0.5]


class Strokes(FrontEnd):
    """The microARTMAP paper's method: a network for each number of strokes, up to six.

    Traces are cut into strokes at minima of the pen's speed, so the points must come at an even
    rate. A character with more than six strokes has no answer and is not learned.
    """

    kind = "strokes"
    network_widths = tuple(core.PIECE_FEATURES * n + 1 for n in range(1, core.MAX_PIECES + 1))

    def encode(self, samples: Sequence[Any], learning: bool) -> Features:
        return Features(_rows(samples, 0, self.network_widths[-1]))

    def default_model(self) -> Learner:
        return StreamARTMAP(ranges=(0, core.TOP))
