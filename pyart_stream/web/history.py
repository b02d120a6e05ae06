"""The steps that Undo and Redo go through. Lessons are only named here: their store mends them."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from ..streams.messages import InputError
from ..streams.teaching.lesson import Lesson
from .note import Splice

DEPTH = 200


class Step(NamedTuple):
    """`name` follows "Undo". `before` and `after` are versions of the lessons that it changed."""

    name: str
    splice: Splice | None = None
    before: Sequence[Lesson] = ()
    after: Sequence[Lesson] = ()
    words: Sequence[str] = ()  # that the reader learned


class History:
    """All pages share it. `version` rises with each change."""

    def __init__(self) -> None:
        self.done: deque[Step] = deque(maxlen=DEPTH)
        self.undone: list[Step] = []
        self.version = 0
        self._author: object = None
        self._alone_since = 0  # the version from which all changes are that author's

    def add(self, step: Step, author: object) -> None:
        self.done.append(step)
        self.undone.clear()
        self._changed(author)

    def next_step(self, back: bool, seen: int, author: object) -> Step:
        """Refuses if, since the version `seen`, another has changed what the button stands for."""
        steps, action = (self.done, "undo") if back else (self.undone, "redo")
        if seen != self.version and not (author is self._author and seen >= self._alone_since):
            raise InputError(f"The note was changed elsewhere. Look again at what to {action}.")
        if not steps:
            raise InputError(f"There is nothing to {action}.")
        return steps[-1]

    def move(self, back: bool, author: object) -> None:
        if back:
            self.undone.append(self.done.pop())
        else:
            self.done.append(self.undone.pop())
        self._changed(author)

    def _changed(self, author: object) -> None:
        if author is not self._author:
            self._author, self._alone_since = author, self.version
        self.version += 1
