"""The notebook as one connection is told of it. Of the long parts it gets only what changed."""

from collections.abc import Iterable
from typing import Any

from .link import State, changes
from .note import Caret, Cell, text_of
from .notebook import Notebook
from .pictures import picture

_DOUBTFUL_BELOW = 0.5


class View:
    def __init__(self, notebook: Notebook) -> None:
        self._book = notebook
        self._cells: list[Cell] | None = None
        self._classes: State | None = None

    def at(self, caret: Caret, looked_at: str | None) -> State:
        book, history = self._book, self._book.history
        return {
            "model": book.path.name,
            "saveError": book.save_error,
            "caret": {"place": caret.place, "selects": caret.selects},
            "target": self._target(caret.place - 1),
            "history": {
                "version": history.version,
                "undo": history.done[-1].name if history.done else None,
                "redo": history.undone[-1].name if history.undone else None,
            },
            "lookedAt": looked_at,
            "examples": [] if looked_at is None else book.gallery.examples(looked_at),
        }

    def _target(self, place: int) -> State | None:
        """The character before the caret and its word, which corrections apply to."""
        note = self._book.note
        if place < 0 or (cell := note.cells[place]).text.isspace():
            return None
        start, end = note.word_around(place)
        word = note.cells[start:end]
        is_whole = all(each.word_choices == cell.word_choices for each in word)
        return {
            "id": cell.id,
            "picture": cell.ink and picture(cell.ink),
            "character": {"text": cell.text, "choices": cell.choices},
            "word": {
                "text": text_of(word),
                "choices": cell.word_choices if is_whole and len(word) > 1 else (),
            },
        }

    def edits(self) -> State:
        """The first are the whole note and all the classes."""
        news: State = {}
        if (cells := self._book.note.cells) is not self._cells:
            news["splice"], self._cells = _splice(self._cells, cells), cells
        if (classes := self._book.gallery.classes()) is not self._classes:
            changed = changes(classes, dict(self._classes or {}))
            news["classes"] = {"changed": list(changed.items()), "labels": list(classes)}
            self._classes = classes
        return news


def _splice(old: list[Cell] | None, new: list[Cell]) -> State:
    """How many cells stay at the head and at the tail, and those between."""
    head = _shared(old or [], new)
    tail = _shared(reversed((old or [])[head:]), reversed(new[head:]))
    return {"head": head, "tail": tail, "cells": list(map(_view, new[head : len(new) - tail]))}


def _shared(old: Iterable[Cell], new: Iterable[Cell]) -> int:
    count = 0
    for one, other in zip(old, new, strict=False):
        if one is not other:
            break
        count += 1
    return count


def _view(cell: Cell) -> list[Any]:
    kind = "typed"
    if cell.ink:
        kind = "doubtful" if cell.confidence < _DOUBTFUL_BELOW else "read"
    return [cell.id, cell.text, "taught" if cell.is_taught else kind]
