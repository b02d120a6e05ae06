"""Reads print: cuts the ink into characters and recognises them in one search."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from ..character import Character
from ..ink import InkFrontEnd, checked_lines
from ..loading import alphabet
from ..recognizer import Recognizer
from .draft import Draft
from .language import Language
from .marks import MAX_STROKES
from .pieces import UNLIKE, Cutter, Piece
from .reading import Reading

NUMERALS = "0123456789.,-+/:"
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_CUTS_KEPT = 16  # ways to cut the ink so far, when its text is known


class TextReader:
    """Reads printed words and lines, on one row or several. Joined-up writing is not read.

    Args:
        pen: A Recognizer of ink; the alphabet if none is given.
        language: The code of the word list, such as "en" or "de", or None for no list.
        digits: Read only digits and the marks of numbers.
        words: The user's own words.

    >>> from pyart_stream.recognize.synthetic import write_line
    >>> TextReader().read(write_line("Meet me at 10")).text
    'Meet me at 10'
    """

    def __init__(
        self,
        pen: Recognizer | None = None,
        language: str | None = "en",
        digits: bool = False,
        words: Iterable[str] = (),
    ) -> None:
        if pen is not None and not isinstance(getattr(pen, "front_end", None), InkFrontEnd):
            raise TypeError(f"pen must be a Recognizer of ink, such as alphabet(), not {pen!r}.")
        self.pen = alphabet() if pen is None else pen
        self.digits = digits
        self._code = language
        self._keep(_words_in(words if isinstance(words, str) else " ".join(words)))

    # ---- Reading ----

    def start(self, lines: tuple[float, float] | None = None) -> Draft:
        """A draft, whose `add` takes strokes as they come. `lines` are one ruled row's."""
        cutter = Cutter(self.pen, NUMERALS if self.digits else None)
        return Draft(cutter, self._language, checked_lines(lines))

    def read(self, strokes: Any, lines: tuple[float, float] | None = None) -> Reading:
        """Read a list of (n, 2) strokes in the order of writing, or a Character that holds them."""
        return self._draft(strokes, lines).reading

    def _draft(self, strokes: Any, lines: tuple[float, float] | None = None) -> Draft:
        if isinstance(strokes, Character):
            strokes, lines = strokes.strokes, lines or strokes.lines
        draft = self.start(lines)
        for stroke in strokes:
            draft.place(stroke)
        return draft

    # ---- The user's words ----

    @property
    def words(self) -> list[str]:
        return sorted(self._words)

    def learn_words(self, text: str) -> None:
        """Expect the words of this text, as much as common ones."""
        self._keep(self._words | _words_in(text))

    def forget_word(self, word: str) -> None:
        self._keep({own for own in self._words if own.lower() != word.lower()})

    def _keep(self, words: set[str]) -> None:
        self._words, self._language = words, Language(self._code, words)

    # ---- Corrections ----

    def lessons(self, strokes: Any, text: str) -> list[Character]:
        """The ink cut into the characters of its true text, each with its label."""
        labels = [x for x in unicodedata.normalize("NFC", text) if not x.isspace()]
        phrases = (phrase for row in self._draft(strokes).rows for phrase in row)
        endings = [x.pieces(end + 1) for x in phrases for end in range(len(x.marks))]
        pieces = _aligned(endings, labels)
        if pieces is None:
            raise ValueError(
                f"The ink cannot be cut into those {len(labels)} characters. Each needs 1 to "
                f"{MAX_STROKES} strokes of its own, so joined letters cannot be taught."
            )
        return [
            Character([mark.points for mark in piece.marks], label)
            for piece, label in zip(pieces, labels, strict=True)
        ]

    def correct(self, strokes: Any, text: str) -> list[Character]:
        """Teach the pen this ink's characters, and learn its words. Returns the lessons."""
        lessons = self.lessons(strokes, text)
        self.pen.partial_fit(lessons, [lesson.label for lesson in lessons])
        self.learn_words(text)
        return lessons


def _words_in(text: str) -> set[str]:
    return set(_WORD.findall(unicodedata.normalize("NFC", text)))


def _aligned(endings: list[list[Piece]], labels: list[str]) -> list[Piece] | None:
    """The cheapest pieces, one for each label, given those that end with each stroke."""
    cuts: list[dict[int, tuple[float, Piece | None]]] = [{0: (0.0, None)}]  # by labels used
    for end, pieces in enumerate(endings, 1):
        found: dict[int, tuple[float, Piece | None]] = {}
        for piece in pieces:
            for used, (cost, _) in cuts[end - len(piece.marks)].items():
                left = len(labels) - used - 1
                if 0 <= left <= len(endings) - end <= left * MAX_STROKES:
                    cost += piece.cost + piece.costs.get(labels[used], UNLIKE)
                    if cost < found.get(used + 1, (math.inf,))[0]:
                        found[used + 1] = cost, piece
        cuts.append(dict(sorted(found.items(), key=lambda item: item[1][0])[:_CUTS_KEPT]))
    if len(labels) not in cuts[-1]:
        return None
    chosen: list[Piece] = []
    end = len(endings)
    while last := cuts[end][len(labels) - len(chosen)][1]:
        chosen.append(last)
        end -= len(last.marks)
    return chosen[::-1]
