"""Gestures: motion between two rests, described whatever its duration."""

from functools import cache
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from .._core.sensing import (
    LONGEST,
    MAX_POINTS,
    MAX_REST,
    MAX_ROWS,
    MIN_POINTS,
    VARIANTS,
    GestureCore,
)
from ..models.estimator import whole
from ..models.table import Floats
from .sensor import Cutter, Found, Samples, SensorFrontEnd

_FEWEST_ROWS = 4  # in a block that is a gesture
_OPENING_ROWS = 24  # in which a stream shows whether it starts at rest
_SMOOTH = 8  # times its mean step, which the swing of noise does not reach
_PAUSE = 3  # times `rest`: in a short file, a shorter stillness is a pause within a gesture
_QUANTA = 3  # smallest steps, by which a coarse sensor flickers


def _checked(points: Any, rest: Any) -> tuple[int, int]:
    return whole("points", points, MIN_POINTS, MAX_POINTS), whole("rest", rest, 1, MAX_REST)


@cache
def _aspects(points: int) -> tuple[str, ...]:
    return (*(f"point {point}" for point in range(1, points)), "end", "swing", "wiggle")


class Gesture(SensorFrontEnd):
    """A sample is the rows of one gesture, however many. In a stream they are found.

    Args:
        points: How many values describe each channel's course.
        rest: The rows of stillness that end a gesture in a stream.

    >>> turn = np.linspace(0, 2 * np.pi, 50)
    >>> circle = np.column_stack([np.sin(turn), np.cos(turn)])
    >>> from pyart_stream import Recognizer
    >>> wand = Recognizer(Gesture()).fit([circle, circle[::-1]], ["clockwise", "back"])
    >>> wand.predict_one(circle[::-2])
    'back'
    """

    kind, _variants, _core = "gesture", VARIANTS, GestureCore
    _unit = "gesture"
    # A few examples cannot show how far a gesture may stray, and any motion at all may come.
    _stream_settings: ClassVar[dict[str, float]] = {"vigilance": 0.72}

    def __init__(self, points: int = 8, rest: int = 24) -> None:
        self.points, self.rest = _checked(points, rest)

    @property
    def aspects(self) -> tuple[str, ...]:
        return _aspects(self.points)

    def _cutter(self, channels: int) -> Cutter:
        return _GestureCutter(GestureCore(channels, *self._shape()), self.rest)

    def _shape(self) -> tuple[int, int]:
        return _checked(self.points, self.rest)

    def _describe(self, core: GestureCore, samples: Samples, learning: bool) -> Floats:
        described = []
        for rows in samples:
            if len(rows) > MAX_ROWS:
                raise ValueError(f"A gesture has at most {MAX_ROWS:,} rows, not {len(rows):,}.")
            core.take(rows)
            described.append(core.features(VARIANTS if learning else 1))
        return np.array(described)


@np.errstate(over="ignore")
def _holds_motion(rows: Floats) -> bool:
    """For rows with no rest to compare them with: whether a channel swings as noise does not."""
    for channel in rows.T:
        values = channel[~np.isnan(channel)]
        steps = np.abs(np.diff(values))
        if steps.any():
            noise = max(_SMOOTH * steps.mean(), _QUANTA * steps[steps > 0].min())
            if np.ptp(values) > noise:
                return True
    return False


class _GestureCutter(Cutter):
    """Takes streams that are cut into blocks and streams that are not, without being told which.

    The core always looks for gestures. While the rows since the last mark may yet turn out to be
    one sample, what it finds in them is held back.
    """

    def __init__(self, core: GestureCore, rest: int) -> None:
        self._core, self._longest, self._pause = core, LONGEST * (rest + 1), _PAUSE * rest
        super().__init__(2 * self._longest)
        self._rest, self._is_cut = rest, False
        self.reset()

    @property
    def due(self) -> int:
        """A gesture ends only with a whole rest."""
        still = self._core.still
        return self._rest - still if still < self._rest else self._rest

    def reset(self) -> None:
        self._core.reset()
        self._start = self.rows
        self._block: list[Floats] | None = []  # None once it cannot be one sample
        self._held: list[Found] = []
        self._opens_moving = False
        self._motionless: list[Found] = []  # a first block: a sample only if another follows

    def feed(self, rows: Floats) -> list[Found]:
        if self._block is not None:
            self._block.append(rows[: self._longest].copy())
        while (taken := self._core.run(rows)) is not None:
            self.rows, rows = self.rows + taken, rows[taken:]
            self._hold_gesture()
        self.rows += len(rows)
        if self._block is not None and self._may_be_one_sample(self._block):
            return []
        found, self._held = self._held, []
        self._block, self._is_cut, self._motionless = None, False, []
        return found

    def _may_be_one_sample(self, block: list[Floats]) -> bool:
        if self.rows - self._start > self._longest:
            return False
        if not self.is_live or self._is_cut or not self._held or self._opens_moving:
            return True
        self._opens_moving = _holds_motion(np.concatenate(block)[:_OPENING_ROWS])
        return self._opens_moving

    def _hold_gesture(self) -> None:
        self._held.append(Found(*self._core.span(self.rows), self._core.features()))

    def close(self, marked: bool) -> list[Found]:
        if self._core.finish():
            self._hold_gesture()
        found, motionless = self._held, []
        is_one = all(b.start - a.end < self._pause for a, b in pairwise(found))
        is_whole = self._is_cut or marked or is_one
        if self._block and is_whole and self.rows - self._start >= _FEWEST_ROWS:
            rows = np.concatenate(self._block)
            self._core.take(rows)
            whole_block = Found(self._start, self.rows, self._core.features())
            if found or self._is_cut or self._motionless or _holds_motion(rows):
                found, self._is_cut = [*self._motionless, whole_block], True
            elif marked:
                motionless = [whole_block]
        self.reset()
        self._is_cut &= marked
        self._motionless = motionless
        return found
