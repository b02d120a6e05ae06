"""The front ends for handwriting."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from .._core import ink as core
from ..models.estimator import whole
from ..models.front_end import Features, FrontEnd
from ..models.table import Floats
from .character import Character

_PULLS = ("right", "left", "down", "up")
_HANDS = np.array(
    [[[1, 0], [0.2, 1]], [[1, 0], [-0.2, 1]], [[1.25, 0.1], [0, 1]], [[0.8, -0.1], [0, 1]]]
)


def _map_names(kind: str, side: int, ways: Sequence[str]) -> list[str]:
    places = range(1, side + 1)
    return [f"{kind}_{way}_r{row}c{column}" for row in places for column in places for way in ways]


_MARK_NAMES = [f"{axis}{mark}" for mark in range(1, core.MARKS + 1) for axis in "xy"]
_INK_NAMES = (
    "aspect",
    *_map_names("run", core.RUN_SIDE, ("level", "upright", "falling", "rising")),
    *_map_names("bend", core.PULL_SIDE, _PULLS),
    *_map_names("corner", core.PULL_SIDE, _PULLS),
    *_map_names("end", core.PULL_SIDE, _PULLS),
    *_MARK_NAMES,
    *("travel_x", "travel_y", "travel_round", "first_x", "first_y", "last_x", "last_y"),
    *("top", "bottom", "height"),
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


def _rows(samples: Sequence[Any], by_strokes: bool, width: int) -> Floats:
    rows = np.empty((len(samples), 1, width))
    for index, sample in enumerate(samples):
        strokes, lines = sample, None
        if isinstance(sample, Character):
            strokes, lines = sample.strokes, checked_lines(sample.lines)
        core.write_features(strokes, lines or core.NO_LINES, by_strokes, rows[index])
    return rows


def _redrawn(sample: Any, hand: Floats) -> Character:
    """The sample in another hand, at the same place against its lines."""
    character = sample if isinstance(sample, Character) else Character(sample)
    strokes = [np.asarray(stroke, np.float64).reshape(-1, 2) for stroke in character.strokes]
    start = next((stroke[0] for stroke in strokes if len(stroke)), 0)
    return Character([(x - start) @ hand + start for x in strokes], lines=character.lines)


class InkFrontEnd(FrontEnd):
    """Takes a list of (n, 2) strokes, with y growing downward, or a Character."""

    _unit, _has_optional_features = "character", True
    model_settings: ClassVar[dict[str, Any]] = {"ranges": (0, core.TOP), "bits": 8}


class Ink(InkFrontEnd):
    """Features of any symbol, whatever its position, size, and order and direction of strokes.

    Args:
        variants: The rows that a lesson becomes, up to five: as written, then leaning and turned.
            With several, one lesson can outvote what a model already knows.

    >>> from pyart_stream import Recognizer
    >>> pen = Recognizer(Ink())
    >>> pen.learn_one([[(0, 0), (0, 9), (6, 9)]], "L")
    >>> pen.learn_one([[(0, 0), (8, 0)], [(4, 0), (4, 9)]], "T")
    >>> pen.predict_one([[(152, 290), (150, 100)], [(70, 104), (225, 98)]])
    'T'
    """

    kind = "ink"

    def __init__(self, variants: int = 1) -> None:
        self.variants = variants

    @property
    def _variants(self) -> int:
        return whole("variants", self.variants, 1, len(_HANDS) + 1)

    def _encode(self, samples: Sequence[Any], learning: bool) -> Features:
        rows = _rows(samples, False, core.INK_FEATURES)
        if learning and self.variants != 1:
            hands = _HANDS[: self._variants - 1]
            others = ([_redrawn(sample, hand) for sample in samples] for hand in hands)
            rows = np.hstack([rows, *(_rows(each, False, core.INK_FEATURES) for each in others)])
        return Features(rows, _INK_NAMES)

    def _sketch(self, features: Any) -> list[Floats]:
        """The path that a row of features stands for: one stroke, within the unit square."""
        values = dict(zip(_INK_NAMES, features, strict=True))
        path = np.array([values[name] for name in _MARK_NAMES], np.float64).reshape(-1, 2)
        path -= (path.min(axis=0) + path.max(axis=0)) / 2
        return [path / (2 * np.abs(path).max() or 1) + 0.5]


class Strokes(InkFrontEnd):
    """The microARTMAP paper's method: a network for each number of strokes, up to six.

    Traces are cut into strokes at minima of the pen's speed, so the points must come at an even
    rate. A character with more than six strokes has no answer and is not learned.
    """

    kind = "strokes"
    _network_widths = tuple(core.PIECE_FEATURES * n + 1 for n in range(1, core.MAX_PIECES + 1))

    def _encode(self, samples: Sequence[Any], learning: bool) -> Features:
        return Features(_rows(samples, True, self._network_widths[-1]))
