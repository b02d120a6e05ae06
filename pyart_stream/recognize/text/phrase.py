"""The beam search, over a stretch of a row that is short enough to be read again at any time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ..character import Character
from ..proportions import proportions
from .language import Context, Language
from .lines import Lines, Spacing
from .marks import MAX_STROKES, Mark
from .pieces import Cutter, Piece
from .reading import Letter, Word

_BEAM, _MARGIN = 12, 6.0  # the paths kept at each stroke, and how much dearer than the best
_BEST_PLACE = -2.0  # about the least that the writing lines can cost
_LONE_LETTER = 0.1  # settles a tie for the digit
_ALTERNATIVES = 4
_LONGEST, _OPEN = 24, 8  # strokes in a phrase, and those that stay open when it is split


class Start(NamedTuple):
    """What a path knows between two characters."""

    context: Context
    lines: Lines
    spacing: Spacing


class Path(NamedTuple):
    """A reading of a phrase's first `end` strokes, known by its last character."""

    cost: float
    state: Start
    end: int = 0
    previous: "Path | None" = None
    piece: Piece | None = None
    label: str = ""
    word: str = ""  # so far
    word_start: int = 0
    is_spaced: bool = False

    def steps(self) -> list["Path"]:
        path, steps = self, []
        while path.previous:
            steps.append(path)
            path = path.previous
        return steps[::-1]


class Phrase:
    """`marks` are in the order of reading, and `before` are the last ones of the row so far."""

    def __init__(
        self, cutter: Cutter, language: Language, start: Start, before: Sequence[Mark] = ()
    ) -> None:
        self._cutter, self._language, self._before = cutter, language, list(before)
        self.marks: list[Mark] = []
        self.continues_word = False  # whether the first of its `words` began in the phrase before
        self._beams = [[Path(0.0, start)]]
        self._pieces: dict[tuple[Mark, ...], list[Piece]] = {}
        self._best: Path | None = None
        self._words: tuple[Word, ...] | None = None

    def insert(self, place: int, mark: Mark) -> None:
        self.marks.insert(place, mark)
        del self._beams[place + 1 :]
        self._best = self._words = None

    def split(self) -> "Phrase | None":
        """If it has grown long, keep its first words and return the rest as a new phrase."""
        if len(self.marks) <= _LONGEST:
            return None
        cuts = [
            (step.is_spaced, step.previous.end, step.previous)
            for step in self.best.steps()
            if step.previous and 0 < step.previous.end <= len(self.marks) - _OPEN
        ]
        _, end, self._best = max(cuts, key=lambda cut: cut[:2])
        before = (self._before + self.marks[:end])[-MAX_STROKES:]
        rest = Phrase(self._cutter, self._language, self._best.state, before)
        rest.marks = self.marks[end:]
        for key in [key for key in self._pieces if key[-1] in rest.marks]:
            rest._pieces[key] = self._pieces.pop(key)
        self._words = self._read(self._best)
        del self.marks[end:], self._beams[1:]  # only a late stroke needs them, and makes them anew
        return rest

    # ---- The search ----

    @property
    def best(self) -> Path:
        if self._best is None:
            while len(self._beams) <= len(self.marks):
                self._beams.append(self._beam(len(self._beams)))
            self._best = min(self._beams[-1], key=self._closed)
        return self._best

    def _closed(self, path: Path) -> float:
        """The cost if the text ends here."""
        step, (start,) = self._language.step, self._beams[0]
        if path.previous is start and path.label.isalpha() and not self._before:
            # Few letters are words, but one that is all the text is as likely as a digit.
            before = start.state.context
            return path.cost - step(before, path.label)[0] + step(before, "0 ")[0] + _LONE_LETTER
        return path.cost + step(path.state.context, " ")[0]

    def pieces(self, end: int) -> list[Piece]:
        """Those that end with the phrase's `end`th stroke. Some may begin before the phrase."""
        marks = (*self._before, *self.marks[:end])[-2 * MAX_STROKES :]
        if marks not in self._pieces:
            self._pieces[marks] = self._cutter.ending(marks)
        return self._pieces[marks]

    def _openings(self, end: int) -> Iterator[tuple[float, Path, Piece, Context, Spacing, bool]]:
        """Each way to go on from an earlier path with a piece: straight on, or after a space."""
        size = self.marks[end - 1].size
        pairs = [
            (path.cost + piece.cost, path, piece)
            for piece in self.pieces(end)
            if len(piece.marks) <= end
            for path in self._beams[end - len(piece.marks)]
        ]
        limit = min(cost for cost, _, _ in pairs) + 1.5 * _MARGIN
        for cost, path, piece in pairs:
            context, _, spacing = path.state
            if piece.gap is None:
                yield cost, path, piece, context, spacing, True
            elif cost <= limit:
                gap_cost, after = spacing.after(piece.gap / size, False)
                yield cost + gap_cost, path, piece, context, after, False
                gap_cost, after = spacing.after(piece.gap / size, True)
                space_cost, context = self._language.step(context, " ")
                yield cost + gap_cost + space_cost, path, piece, context, after, True

    def _beam(self, end: int) -> list[Path]:
        size, step = self.marks[end - 1].size, self._language.step
        found: dict[tuple[Context, str], Path] = {}
        limit, placed = math.inf, cache(Lines.after)  # many labels have the same proportions
        for opening, path, piece, before, spacing, is_spaced in sorted(
            self._openings(end), key=lambda opening: opening[0]
        ):
            word, word_start = ("", path.end) if is_spaced else (path.word, path.word_start)
            for label, shape_cost in piece.costs.items():
                if opening + shape_cost + _BEST_PLACE > limit:
                    break
                language_cost, context = step(before, label)
                cost = opening + shape_cost + language_cost
                if cost + _BEST_PLACE > limit:
                    continue
                place_cost, lines = placed(path.state.lines, piece.box, proportions(label), size)
                cost += place_cost
                rival = found.get(key := (context, word + label))
                if cost <= limit and (rival is None or cost < rival.cost):
                    state = Start(context, lines, spacing)
                    found[key] = Path(
                        cost, state, end, path, piece, label, word + label, word_start, is_spaced
                    )
                    limit = min(limit, cost + _MARGIN)
        return sorted((x for x in found.values() if x.cost <= limit), key=lambda x: x.cost)[:_BEAM]

    # ---- The result ----

    def words(self, row: int) -> tuple[Word, ...]:
        if self._words is None:
            self._words = self._read(self.best)
        if self._words[0].row != row:
            self._words = tuple(replace(word, row=row) for word in self._words)
        return self._words

    def _read(self, path: Path) -> tuple[Word, ...]:
        steps, runs = path.steps(), list[list[Path]]()
        self.continues_word = not steps[0].is_spaced
        for step in steps:
            if step.is_spaced or not runs:
                runs.append([])
            runs[-1].append(step)
        return tuple(map(self._word, runs))

    def _word(self, steps: list[Path]) -> Word:
        last = steps[-1]
        letters = tuple(_letter(step, last.state.lines) for step in steps)
        rivals = sorted(self._beams[last.end], key=self._closed)
        others = [path.word for path in rivals if path.word_start == last.word_start]
        others = [word for word in dict.fromkeys(others) if word != last.word]
        return Word(letters, tuple(others[:_ALTERNATIVES]), row=0)


def _letter(step: Path, lines: Lines) -> Letter:
    piece = step.piece
    assert piece is not None
    return Letter(
        step.label,
        tuple(mark.index for mark in piece.marks),
        piece.box,
        (lines.baseline - lines.height, lines.baseline),
        piece.shares[step.label],
        tuple(label for label in piece.costs if label != step.label)[:_ALTERNATIVES],
        Character([mark.points for mark in piece.marks]),
    )
