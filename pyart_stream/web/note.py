"""The text on the page, with the ink behind it. A plain file keeps the text between runs."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from weakref import WeakSet

import regex

from .._files import replace_files
from ..recognize import Character
from ..streams.messages import InputError

MOST_CELLS = 20_000
_PRIVATE = 0o600
_ids = itertools.count(1)


@dataclass(frozen=True, eq=False)
class Cell:
    """One place in the text. The choices keep their order, whichever of them is taken."""

    text: str
    ink: Character | None = None
    confidence: float = 1.0
    choices: tuple[str, ...] = ()
    word_choices: tuple[str, ...] = ()
    lesson: int | None = None  # the number of the one that was made of this ink
    is_taught: bool = False  # as this text
    id: int = field(default_factory=_ids.__next__)


class Splice(NamedTuple):
    """The cells `old`, from place `start` on, give way to `new`."""

    start: int
    old: Sequence[Cell] = ()
    new: Sequence[Cell] = ()

    def reversed(self) -> "Splice":
        return Splice(self.start, self.new, self.old)


@dataclass(eq=False)
class Caret:
    """With `selects`, a key corrects the character before it. With `ends_word`, ink that starts
    afresh there starts a new word."""

    place: int
    selects: bool = False
    ends_word: bool = False

    def put(self, place: int, selects: bool = False, ends_word: bool = False) -> None:
        self.place, self.selects, self.ends_word = place, selects, ends_word


def graphemes(text: str) -> list[str]:
    """What a person takes for characters. An emoji or a flag is one, of several code points."""
    return regex.findall(r"\X", text)


def text_of(cells: Sequence[Cell]) -> str:
    return "".join(cell.text for cell in cells)


class Note:
    """`cells` is replaced at each change, and never changed in place."""

    def __init__(self, path: Path) -> None:
        self._path = path
        text = path.read_text("utf-8-sig", "replace") if path.exists() else ""
        self.cells = self._saved = [Cell(each) for each in graphemes(text)]
        self._carets: WeakSet[Caret] = WeakSet()

    def new_caret(self) -> Caret:
        """At the end. It keeps its place in the text when others write."""
        last = self.cells[-2:]
        ends_word = len(last) == 2 and not any(cell.text.isspace() for cell in last)
        self._carets.add(caret := Caret(len(self.cells), ends_word=ends_word))
        return caret

    def place_of(self, id: int) -> int:
        for place in reversed(range(len(self.cells))):
            if self.cells[place].id == id:
                return place
        raise InputError("That part of the text has changed since. Nothing was done.")

    def word_around(self, place: int) -> tuple[int, int]:
        """The start and end of the run without spaces that holds this cell."""
        start, end = place, place + 1
        while start and not self.cells[start - 1].text.isspace():
            start -= 1
        while end < len(self.cells) and not self.cells[end].text.isspace():
            end += 1
        return start, end

    def check_room(self, splice: Splice) -> None:
        growth = len(splice.new) - len(splice.old)
        if growth > 0 and len(self.cells) + growth > MOST_CELLS:
            raise InputError(f"A note holds {MOST_CELLS:,} characters. Copy it, and clear it.")

    def apply(self, splice: Splice) -> None:
        start, old, new = splice
        end = start + len(old)
        self.cells = [*self.cells[:start], *new, *self.cells[end:]]
        for caret in self._carets:
            if caret.place > end:
                caret.place += len(new) - len(old)
            elif caret.place > start:
                caret.put(start + len(new))

    def save(self) -> None:
        if self.cells is not self._saved:
            replace_files({self._path: text_of(self.cells).encode()}, mode=_PRIVATE)
            self._saved = self.cells
