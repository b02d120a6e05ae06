"""From one writer's strokes to cells at a caret."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..models.table import Floats
from ..recognize import Character
from ..recognize.text import Draft, Letter, Reading
from .going_on import goes_on
from .history import Step
from .note import Caret, Cell, Splice, text_of
from .notebook import Notebook, shown

CHOICES = 4
UNKNOWN = "\ufffd"
_DOT = 1 / 12  # of the height of a capital
_LONG_DRAFT = 200  # strokes, after which the next word starts another, so that none costs more
_NO_SPACE_BEFORE = tuple(".,;:!?)")


class Habits(NamedTuple):
    """With `pause_only`, all the ink up to a pause is one character."""

    pause: float
    pause_only: bool = False


class Paper(NamedTuple):
    """Ruled rows: the first has these `lines`, and the others follow at this `pitch`."""

    lines: tuple[float, float]
    pitch: float

    def lines_at(self, y: float) -> tuple[float, float]:
        above = y // self.pitch * self.pitch
        return self.lines[0] + above, self.lines[1] + above


class Hand:
    """One source of ink. Its latest `strokes` are read again with each new one, for as long as
    their text stands untouched before the caret and the model stays as it is."""

    def __init__(self, notebook: Notebook, habits: Habits, paper: Paper | None) -> None:
        self._book, self._habits, self._paper = notebook, habits, paper
        self._strokes: list[Floats] = []
        self._draft: Draft | None = None
        self._cells: list[Cell] = []
        self._has_space = False  # before its first word
        self._step: Step | None = None
        self._revision = 0  # of the lessons, when the strokes were read

    def strokes(self, caret: Caret) -> list[Floats]:
        """Those that the next may join."""
        start = caret.place - len(self._cells)
        is_intact = start >= 0 and self._book.note.cells[start : caret.place] == self._cells
        return self._strokes if is_intact and self._revision == self._book.lessons.revision else []

    def write(self, stroke: Floats, gap: float, caret: Caret) -> bool:
        """`gap` is how long the pen was up, timed where it is. False for a stray dot."""
        earlier = self.strokes(caret)
        if self._is_stray(stroke, earlier):
            return False
        if self._habits.pause_only:
            if not earlier or gap > self._habits.pause or len(earlier) >= _LONG_DRAFT:
                self._start(has_space=False)
            self._strokes.append(stroke)
            self._show([self._symbol()], caret)
            return True

        pen, draft = self._book.lessons.model, self._draft if earlier else None
        if draft and goes_on(stroke, gap - self._habits.pause, draft.reading, pen):
            words, reading = len(draft.reading.words), draft.add(stroke)
            is_new_word = len(reading.words) > words
            if len(earlier) > _LONG_DRAFT * (1 if is_new_word else 2):
                reading = self._start_reading(stroke, caret)
            elif is_new_word:  # its first strokes may have been taken for part of the word before
                self._show(self._cells_of(Reading(reading.words[:-1])), caret)
                self._step = None
        else:
            reading = self._start_reading(stroke, caret)
        self._strokes.append(stroke)
        self._show(self._cells_of(reading), caret)
        caret.ends_word = len(reading.letters) > 1
        return True

    def _start_reading(self, stroke: Floats, caret: Caret) -> Reading:
        self._start(has_space=caret.ends_word)
        self._draft = self._book.reader.start(self._lines(stroke))
        return self._draft.add(stroke)

    def _start(self, has_space: bool) -> None:
        self._strokes, self._cells, self._step, self._has_space = [], [], None, has_space
        self._revision = self._book.lessons.revision

    def _lines(self, ink: Floats) -> tuple[float, float] | None:
        return self._paper and self._paper.lines_at(float(ink[:, 1].mean()))

    def _is_stray(self, stroke: Floats, earlier: Sequence[Floats]) -> bool:
        """A dot with no ink near it is a click or a slip of the hand."""
        if self._paper:
            size = self._paper.lines[1] - self._paper.lines[0]
        else:
            size = max((float(np.ptp(each, axis=0).max()) for each in earlier), default=0)
        if np.ptp(stroke, axis=0).max() > _DOT * size:
            return False
        return not any(np.abs(each - stroke[0]).max(axis=1).min() <= size for each in earlier)

    def _cells_of(self, reading: Reading) -> list[Cell]:
        cells, row = [], 0
        if self._has_space and not reading.text.startswith(_NO_SPACE_BEFORE):
            cells.append(Cell(" "))
        for word in reading.words:
            if word is not reading.words[0]:  # the page's rows are only where its paper ends
                cells.append(Cell("\n" if word.row != row and not self._paper else " "))
            row, choices = word.row, (word.text, *word.alternatives)[:CHOICES]
            cells += [_cell(letter, choices) for letter in word.letters]
        return cells

    def _symbol(self) -> Cell:
        ink = Character(list(self._strokes), lines=self._lines(np.concatenate(self._strokes)))
        decision = self._book.lessons.model.classify_one(ink)
        choices = tuple(str(label) for label, _ in decision.ranking[:CHOICES])
        return Cell(choices[0] if choices else UNKNOWN, ink, decision.confidence, choices)

    def _show(self, cells: list[Cell], caret: Caret) -> None:
        """Each word is one step to undo."""
        old = self._cells
        for place, (was, now) in enumerate(zip(old, cells, strict=False)):
            if was.text != now.text:
                break
            cells[place] = replace(now, id=was.id)  # a tap on it may be on its way
        name = f"writing {shown((text_of(cells).split() or [''])[-1])}"
        step = Step(name, Splice(caret.place - len(old), old, cells))
        try:
            self._step = self._book.take(step, caret, self._step)
        except ValueError:
            self._start(has_space=False)
            raise
        self._cells, caret.selects = cells, True


def _cell(letter: Letter, word_choices: tuple[str, ...]) -> Cell:
    if letter.text == UNKNOWN:
        return Cell(UNKNOWN, letter.character, 0)
    choices = (letter.text, *letter.alternatives)[:CHOICES]
    return Cell(letter.text, letter.character, letter.confidence, choices, word_choices)
