"""What a reader gives back."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ..character import Character


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


@dataclass(frozen=True)
class Letter:
    """One character. `strokes` are indices, and `character` is their ink, ready to be taught.

    `lines` is (top, baseline) as estimated there. `confidence` is the pen's, from the shape alone.
    """

    text: str
    strokes: tuple[int, ...]
    box: Box
    lines: tuple[float, float]
    confidence: float
    alternatives: tuple[str, ...]
    character: Character


@dataclass(frozen=True)
class Word:
    """What stands between two spaces. `alternatives` are other readings, the best first."""

    letters: tuple[Letter, ...]
    alternatives: tuple[str, ...]
    row: int

    @cached_property
    def text(self) -> str:
        return "".join(letter.text for letter in self.letters)

    @property
    def strokes(self) -> tuple[int, ...]:
        return tuple(sorted(index for letter in self.letters for index in letter.strokes))

    @property
    def box(self) -> Box:
        return around(letter.box for letter in self.letters)


@dataclass(frozen=True)
class Reading:
    """The words in the order of reading."""

    words: tuple[Word, ...] = ()

    @property
    def rows(self) -> list[str]:
        rows = groupby(self.words, lambda word: word.row)
        return [" ".join(word.text for word in words) for _, words in rows]

    @property
    def text(self) -> str:
        return "\n".join(self.rows)

    @property
    def letters(self) -> tuple[Letter, ...]:
        return tuple(letter for word in self.words for letter in word.letters)
