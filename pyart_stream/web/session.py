"""One open copy of the page: what it asks for, and what it has yet to be told."""

import dataclasses
import json
import time
from typing import Any

from ..recognize import Character, Segmenter
from ..streams.messages import InputError
from ..streams.pads import PadEvent, Pen
from ..streams.pads.writing import follow
from .notebook import SHOWN_POINTS, Notebook
from .pictures import thinned

LINES = (200.0, 700.0)  # the page's writing lines, in thousandths of the height of its paper
_MAX_COORDINATE = 1e6


class Hand:
    """One source of ink. Each has its own segmenter, so that two never mix their strokes."""

    def __init__(
        self, notebook: Notebook, segmenter: Segmenter, lines: tuple[float, float] | None
    ) -> None:
        self.segmenter, self.status = segmenter, ""
        self._notebook, self._lines = notebook, lines
        self._lifts, self._is_down = 0, False

    @property
    def settled(self) -> int:
        """How many of its strokes have become characters."""
        return self._lifts + self._is_down - len(self.segmenter.pending)

    def move(self, event: PadEvent) -> None:
        for character in follow(self.segmenter, event):
            self._notebook.add(dataclasses.replace(character, lines=self._lines))
        if not isinstance(event, Pen):
            return
        if self._is_down and not event.down:
            self._lifts += 1
            if pending := self.segmenter.pending:
                self._notebook.preview(Character(pending, lines=self._lines))
        self._is_down = event.down


class Session:
    def __init__(self, notebook: Notebook, segmenter: Segmenter, pad: Hand) -> None:
        self.hand = Hand(notebook, segmenter, LINES)
        self._notebook, self._pad = notebook, pad
        self._sent: dict[str, Any] = {}
        self._sent_pictures: dict[str, list[str]] = {}

    @property
    def is_behind(self) -> bool:
        return self._sent.get("revision") != self._notebook.revision

    def news(self) -> dict[str, Any]:
        """The parts of the state that differ from what this page was sent."""
        state = {
            "lines": LINES,
            "settledStrokes": self.hand.settled,
            "padInk": thinned(self._pad.segmenter.pending, SHOWN_POINTS),
            "padNews": self._pad.status,
        }
        if self.is_behind:
            state |= self._notebook.view()
        news = _changes(state, self._sent)
        self._sent |= news
        if (pictures := self._notebook.pictures) is not self._sent_pictures:
            news["pictures"] = _changes(pictures, self._sent_pictures)
            self._sent_pictures = pictures
        return news

    def obey(self, message: str) -> str | None:
        """Carry out a request, or say why not."""
        try:
            self._obey(json.loads(message))
        except (ValueError, RecursionError) as error:
            return str(error)
        return None

    def _obey(self, request: Any) -> None:
        match request:
            case ["pen", int(x), int(y), bool(down)] if max(abs(x), abs(y)) < _MAX_COORDINATE:
                self.hand.move(Pen(x, y, down, time.monotonic()))
            case (
                ["space" | "delete" | "clear" | "undo"]
                | ["teach" | "forget", str()]
                | ["select", int()]
            ):
                for writing in (self._pad, self.hand):  # a key need not wait for the pause
                    writing.move(None)
                getattr(self._notebook, request[0])(*request[1:])
            case _:
                raise InputError("The page sent a request that this server does not know.")


def _changes(now: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    return {name: part for name, part in now.items() if name not in before or before[name] != part}
