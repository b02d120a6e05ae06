"""Ink that is still being written: which row each stroke is on, and where in it."""

from collections.abc import Sized
from statistics import median
from typing import Any

import numpy as np

from ..._core.ink import Lines as Guides
from .language import Context, Language
from .lines import CAPITAL, Lines, Spacing
from .marks import Mark, size_of
from .phrase import Phrase, Start
from .pieces import Cutter
from .reading import Reading, Word

_YOUNG = 8  # strokes, up to which the size of the writing is in doubt and all is read again
_RECENT = 24  # strokes that give the size
_NEIGHBOURS = 7  # strokes that say at what height a row runs

# In sizes of the writing. A reach is from the middle of a row to that of a stroke on it.
_REACH = 0.7
_OUTER_REACH = 1.5  # for dots and bars, and for what is added above a row
_ONWARD_REACH = 3.0  # while the pen has not gone back
_RETURN = 1.0  # to the left, which is going back
_DOT_RISE = 0.7  # how far above the middle a dot or a bar mostly lies

Row = list[Phrase]


class Draft:
    """Takes strokes in the order of writing. `TextReader.start` makes one."""

    def __init__(self, cutter: Cutter, language: Language, guides: Guides | None) -> None:
        self._cutter, self._language, self._guides = cutter, language, guides
        self.strokes: list[Any] = []
        self.rows: list[Row] = []  # from the top down
        self._marks: list[Mark] = []
        self._current: Row = []  # the one that is being written

    def add(self, stroke: Any) -> Reading:
        """Take one stroke, and return the text so far. A bad stroke changes nothing."""
        self.place(stroke)
        return self.reading

    def place(self, stroke: Any) -> None:
        """Take one stroke, and leave the reading for later."""
        if not isinstance(stroke, Sized) or len(stroke):
            self._take(Mark(stroke, len(self.strokes)))
        self.strokes.append(stroke)

    @property
    def size(self) -> float:
        """Of the latest writing: about the height of its taller strokes."""
        return self._marks[-1].size if self._marks else 0.0

    @property
    def reading(self) -> Reading:
        words: list[Word] = []
        for number, row in enumerate(self.rows):
            for phrase in row:
                own = phrase.words(number)
                if phrase.continues_word:
                    own = Word(words.pop().letters + own[0].letters, (), number), *own[1:]
                words += own
        return Reading(tuple(words))

    def _take(self, mark: Mark) -> None:
        self._marks.append(mark)
        size, unplaced = size_of(self._marks[-_RECENT:]), [mark]
        if len(self._marks) <= _YOUNG:
            self.rows, self._current, unplaced = [], [], self._marks
            if self._guides:
                size = max(size, (self._guides[1] - self._guides[0]) / CAPITAL / 2)
        for each in unplaced:
            each.size = size
            self._place(each)

    def _place(self, mark: Mark) -> None:
        row = self._row_of(mark)
        if not (self._current and mark.is_low):
            self._current = row
        phrase = _nearest(row, mark)
        phrase.insert(_place_among(phrase.marks, mark), mark)
        if rest := phrase.split():
            row.insert(row.index(phrase) + 1, rest)

    def _row_of(self, mark: Mark) -> Row:
        """The row that a stroke lies on, which may be a new one."""
        if not self._current:
            return self._new_row(mark, 0)
        last = self._current[-1].marks[-1]
        went_back = last.box.left - mark.box.left > _RETURN * mark.size
        distance = abs(_offset(self._current, mark))
        goes_on = not went_back and distance < _ONWARD_REACH
        if goes_on and (mark.is_low or distance < _REACH):
            return self._current
        offsets = [_offset(row, mark) for row in self.rows]
        row, offset = min(zip(self.rows, offsets, strict=True), key=lambda x: abs(x[1]))
        if abs(offset) < _REACH:
            return row
        if goes_on:
            return self._current
        if -_OUTER_REACH < offset < mark.is_low * _OUTER_REACH:
            return row
        return self._new_row(mark, sum(offset > 0 for offset in offsets))

    def _new_row(self, mark: Mark, number: int) -> Row:
        start = self._start(mark, self._current[-1].best.state if self._current else None)
        self._current = [Phrase(self._cutter, self._language, start)]
        self.rows.insert(number, self._current)
        return self._current

    def _start(self, mark: Mark, above: Start | None) -> Start:
        context, spacing = Context(), Spacing()
        lines = Lines.near(mark.y, CAPITAL * mark.size)
        if above:
            context = self._language.step(above.context, " ")[1]
            lines, spacing = Lines.near(mark.y, above.lines.height, True), above.spacing
        if self._guides:
            top, baseline = self._guides
            height = baseline - top
            if top - height / 2 < mark.y < baseline + height / 2:
                lines = Lines.ruled(top, baseline)
            elif not above:
                lines = Lines.near(mark.y, height, True)
        return Start(context, lines, spacing)


def _nearest(row: Row, mark: Mark) -> Phrase:
    """The last phrase that begins to the left of the stroke."""
    return next((x for x in reversed(row[1:]) if x.marks[0].box.left <= mark.x), row[0])


def _offset(row: Row, mark: Mark) -> float:
    """How far a stroke lies below where it would on this row."""
    near = sorted(_nearest(row, mark).marks, key=lambda x: abs(x.x - mark.x))[:_NEIGHBOURS]
    level = median(other.y for other in [x for x in near if not x.is_low] or near)
    return (mark.y - level) / max(mark.size, mark.extent / 2) + mark.is_low * _DOT_RISE


def _place_among(marks: list[Mark], mark: Mark) -> int:
    """At the end, unless the pen went back: a late dot or bar goes beside the stroke under it."""
    if not marks or marks[-1].box.left <= mark.x:
        return len(marks)

    def distance(place: int) -> float:
        steps = marks[place].outline - complex(mark.x, mark.y)
        return float(np.hypot(steps.real, steps.imag / 2).min())

    host = min(range(len(marks)), key=distance)
    return host + (mark.box.right >= marks[host].box.left)
