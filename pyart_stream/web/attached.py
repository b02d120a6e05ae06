"""A pad on a cable, whose ink goes to the caret of the page that was last used."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..streams.messages import Report
from ..streams.pads import PadEvent, Pen
from .hand import Habits, Hand
from .notebook import Notebook
from .pictures import thinned

_MOST_POINTS = 4000  # of a stroke, so that a pen which never lifts needs no more memory
_SHOWN_STROKES, _SHOWN_POINTS = 24, 1000


class AttachedPad:
    def __init__(self, notebook: Notebook, habits: Habits, report: Report) -> None:
        self.status = ""
        self._book, self._report = notebook, report
        self._hand = Hand(notebook, habits, None)
        self._points: list[tuple[float, float]] = []
        self._gap, self._lifted_at = 0.0, -np.inf

    def report(self, message: str) -> None:
        """News of the pad, for the terminal and the page."""
        self.status = message
        self._report(message)

    def ink(self) -> list[Any]:
        strokes = self._hand.strokes(self._book.active)[-_SHOWN_STROKES:]
        return thinned([*strokes, self._points] if self._points else strokes, _SHOWN_POINTS)

    async def read(self, events: Iterator[PadEvent], on_ink: Callable[[], None]) -> None:
        try:
            while not isinstance(event := await asyncio.to_thread(next, events, ""), str):
                was_down = bool(self._points)
                self.move(event)
                # While the pen is down, its ink is shown a few points at a time.
                if was_down and len(self._points) % 4 == 0:
                    on_ink()
        except (ValueError, OSError) as error:
            self.report(str(error))
        self.move(None)

    def move(self, event: PadEvent) -> None:
        if isinstance(event, Pen) and event.down:
            if not self._points:
                self._gap = event.time - self._lifted_at
            self._points.append((event.x, event.y))
            self._lifted_at = event.time
            if len(self._points) > _MOST_POINTS:
                del self._points[1:-1:2]
        elif self._points and (event is None or isinstance(event, Pen)):
            stroke, self._points = np.array(self._points, np.float64), []
            try:
                self._hand.write(stroke, self._gap, self._book.active)
            except ValueError as error:
                self.report(str(error))
