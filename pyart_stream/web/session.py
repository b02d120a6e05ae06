"""One open copy of the handwriting page: what it asks for, at a caret of its own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..models.table import Floats
from ..streams.messages import InputError
from .attached import AttachedPad
from .corrections import SCOPES, correct
from .hand import Habits, Hand, Paper
from .link import UNKNOWN, State, changes
from .notebook import Notebook
from .view import View

PAPER = Paper((200.0, 700.0), 1000.0)  # ink comes in thousandths of the height of a row
_LARGEST = 1e6  # of a coordinate, or of the seconds between strokes


class PadSession:
    def __init__(self, notebook: Notebook, habits: Habits, pad: AttachedPad) -> None:
        self._book, self._habits, self._pad = notebook, habits, pad
        self._hand = Hand(notebook, habits, PAPER)
        self._caret = notebook.active = notebook.note.new_caret()
        self._looked_at: str | None = None  # a class

    def obey(self, request: list[Any]) -> str | None:
        book, caret = self._book, self._caret
        book.active = caret
        match request:
            case ["stroke", list(points), int() | float() as gap] if abs(gap) <= _LARGEST:
                if not self._hand.write(_stroke(points), gap, caret):
                    return "A dot by itself is taken for a slip, and was left out."
            case ["key", str(text), bool(learn)] if caret.selects:
                return correct(book, caret.place - 1, "character", text, learn, caret)
            case ["key", str(text), bool()] | ["insert", str(text)]:
                book.insert(text, caret)
            case ["correct", int(id), str(scope), str(text), bool(learn)] if scope in SCOPES:
                return correct(book, book.note.place_of(id), scope, text, learn, caret)
            case ["delete", bool(forward)]:
                book.delete(forward, caret)
            case ["clear"]:
                return book.clear(caret)
            case ["move", int(steps)]:
                caret.put(min(max(caret.place + steps, 0), len(book.note.cells)))
            case ["place", int(id), "before" | "after" | "on" as side]:
                caret.put(book.note.place_of(id) + (side != "before"), selects=side == "on")
            case ["undo" | "redo" as way, int(seen)]:
                return book.retrace(way == "undo", seen, caret)
            case ["look", str() | None as label]:
                self._looked_at = label
            case ["forget", str(label)]:
                return book.forget(label, caret)
            case ["bring back", str(label)]:
                return book.bring_back(label, caret)
            case ["mend", int(number), str() | None as label, bool(removed)]:
                return book.mend(number, label, removed, caret)
            case _:
                raise InputError(UNKNOWN)
        return None

    def watch(self) -> Callable[[], State]:
        view, told = View(self._book), State()

        def news() -> State:
            state = {
                "paper": PAPER._asdict(),
                "pause": self._habits.pause,
                "openStrokes": len(self._hand.strokes(self._caret)),
                "padInk": self._pad.ink(),
                "padNews": self._pad.status,
                **view.at(self._caret, self._looked_at),
            }
            return changes(state, told) | view.edits()

        return news


def _stroke(points: list[Any]) -> Floats:
    try:
        stroke = np.array(points, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(UNKNOWN) from error
    if stroke.ndim != 2 or stroke.shape[1] != 2 or not (np.abs(stroke) < _LARGEST).all():
        raise InputError(UNKNOWN)
    return stroke
