"""Turns live pen events into characters."""

import math

import numpy as np

from .._core.ink import MAX_POINTS, NOT_FINITE, Grouper
from ..models.table import Floats
from .character import Character

PAUSE_SECONDS = 0.6
_FINENESS = 1024  # the core takes whole numbers, and a browser's pixels have fractions
_Point = tuple[float, float]


class Segmenter:
    """Ends a character after `pause` seconds with the pen up, or when the pen moves on.

    Moving on is judged when a stroke ends. The character before stays open while it is close, so
    that a late dot or the bar of an H still finds it. Turn `moving_on` off for symbols that have
    wide gaps inside them.

    >>> segmenter = Segmenter()
    >>> for x, y, down in [(0, 3, True), (0, 9, True), (0, 9, False), (0, 0, True), (0, 0, False)]:
    ...     assert segmenter.feed(x, y, down, time=1.0) == []
    >>> [len(character.strokes) for character in segmenter.poll(time=2.0)]
    [2]
    """

    def __init__(self, pause: float = PAUSE_SECONDS, moving_on: bool = True) -> None:
        if not pause > 0:
            raise ValueError(f"pause must be a number of seconds above 0, not {pause!r}.")
        self.pause = pause
        self._grouper = Grouper(pause, moving_on)
        self._strokes: dict[int, list[_Point]] = {}  # by slot, in the order of writing
        self._origin: _Point = (0.0, 0.0)
        self._points = 0  # in those strokes

    @property
    def pending(self) -> list[Floats]:
        """The strokes that are in no finished character, with the one being drawn."""
        return [np.array(stroke, np.float64) for stroke in self._strokes.values()]

    def feed(self, x: float, y: float, down: bool, time: float) -> list[Character]:
        """Take one report from the pen, at `time` seconds. Returns the characters that it ends."""
        if not down:
            return self._characters(self._grouper.feed(0, 0, False, time))
        if not (math.isfinite(x) and math.isfinite(y)):
            raise ValueError(NOT_FINITE)
        finished = self.poll(time)
        if not self._strokes:
            self._origin = x, y
        self._grouper.feed(_whole(x - self._origin[0]), _whole(y - self._origin[1]), True, time)
        self._strokes.setdefault(self._grouper.slot, []).append((x, y))
        self._points += 1
        if self._points > MAX_POINTS:
            self._thin_out()
        return finished

    def poll(self, time: float) -> list[Character]:
        """Call while the pen is silent, so that a pause is noticed."""
        return [] if self._grouper.slot in self._strokes else self.feed(0, 0, False, time)

    def flush(self) -> list[Character]:
        """End the open stroke and all characters, as when the input ends."""
        return self._characters(self._grouper.flush())

    def _thin_out(self) -> None:
        """Keeps a pen that never lifts within a character's limit, and memory bounded."""
        for stroke in self._strokes.values():
            del stroke[1:-1:2]
        self._points = sum(map(len, self._strokes.values()))

    def _characters(self, finished: list[int]) -> list[Character]:
        characters = []
        for slots in finished:
            strokes = [self._strokes.pop(slot) for slot in [*self._strokes] if slots >> slot & 1]
            self._points -= sum(map(len, strokes))
            characters.append(Character([np.array(stroke, np.float64) for stroke in strokes]))
        return characters


def _whole(distance: float) -> int:
    fine = float(distance) * _FINENESS
    return round(fine if abs(fine) < Grouper.REACH else math.copysign(Grouper.REACH, fine))
