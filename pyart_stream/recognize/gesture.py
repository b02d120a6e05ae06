"""Gestures: motion between two rests, described whatever its duration."""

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
from .sensor import Cutter, Found, SensorFrontEnd

_FEWEST_ROWS = 4  # in a block that is a gesture
_OPENING_ROWS = 24  # in which a stream shows whether it starts at rest
_SMOOTH = 8  # times its mean step, which the swing of noise does not reach
_QUANTA = 3  # smallest steps, by which a coarse sensor flickers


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

    kind = "gesture"

    def __init__(self, points: int = 8, rest: int = 24) -> None:
        self.points = whole("points", points, MIN_POINTS, MAX_POINTS)
        self.rest = whole("rest", rest, 1, MAX_REST)

    @property
    def aspects(self) -> tuple[str, ...]:
        return (*(f"point {point}" for point in range(1, self.points)), "end", "swing", "wiggle")

    def cutter(self, channels: int) -> Cutter:
        return _GestureCutter(GestureCore(channels, **self._shape()), LONGEST * (self.rest + 1))

    def _shape(self) -> dict[str, int]:
        checked = Gesture(self.points, self.rest)
        return {"size": checked.points, "hop": checked.rest}

    def _describe(self, samples: list[Floats], learning: bool) -> Floats:
        core, described = GestureCore(samples[0].shape[1], **self._shape()), []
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

    def __init__(self, core: GestureCore, longest: int) -> None:
        super().__init__(2 * longest)
        self._core, self._longest = core, longest
        self._is_cut = False
        self.reset()

    def reset(self) -> None:
        self._core.reset()
        self._start = self.rows
        self._block: list[Floats] | None = []  # None once it cannot be one sample
        self._held: list[Found] = []
        self._motionless: list[Found] = []  # a first block: a sample only if another follows

    def feed(self, rows: Floats) -> list[Found]:
        if self._block is not None:
            self._block.append(rows[: self._longest].copy())
        while (taken := self._core.run(rows)) is not None:
            self.rows, rows = self.rows + taken, rows[taken:]
            self._hold_gesture()
        self.rows += len(rows)
        if self._may_be_one_sample():
            return []
        found, self._held = self._held, []
        self._block, self._is_cut, self._motionless = None, False, []
        return found

    def _may_be_one_sample(self) -> bool:
        if self._block is None or self.rows - self._start > self._longest:
            return False
        if self._is_cut or not self._held:
            return True
        return _holds_motion(np.concatenate(self._block)[:_OPENING_ROWS])

    def _hold_gesture(self) -> None:
        self._held.append(Found(*self._core.span(self.rows), self._core.features()))

    def close(self, marked: bool) -> list[Found]:
        if self._core.finish():
            self._hold_gesture()
        found, motionless = self._held, []
        is_whole = self._is_cut or marked or len(found) < 2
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
