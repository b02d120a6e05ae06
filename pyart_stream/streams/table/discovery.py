"""Holds back the first lines of a source until they show what shape its table has.

The answer depends on the lines alone, never on when they arrive. A live source is read from its
first plain row, so that the row is answered at once. A doubtful row waits for those that follow.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable

from ..._core.rows import MAX_CELLS, Dialect, Kind, split
from .cells import NOISE, Row, best_split, count, is_doubtful, is_numeric, is_stamp, is_word
from .heading import (
    TELLING_ROWS,
    Line,
    Shape,
    Start,
    has_gaps_or_brackets,
    repeats_itself,
    start_of_objects,
    start_of_rows,
)
from .schema import Request, all_folded, position

FILE_ROWS = 64
_ENOUGH_CELLS = 4096
_KEPT_LINES = 256
_CELL_BYTES = 128  # about what one takes in memory
_KEPT_BYTES = 5 * MAX_CELLS * _CELL_BYTES
_COMMAS = Dialect(",")


class TableFinder:
    """Takes lines, but no comments, until it knows the table that they belong to."""

    def __init__(self, request: Request, live: bool) -> None:
        self._request, self._live = request, live
        self._names = set(all_folded((request.schema and request.schema.names) or ()))
        self._label_names = request.label_names
        self._bytes = 0
        self.after_cut = False
        self.first: Line | None = None
        self.lines: deque[Line] = deque()

    def add(self, number: int, text: bytes, suspect: bool, known: Dialect | None) -> Start | None:
        """Take a line, whose dialect may be `known`."""
        after_cut, self.after_cut = self.after_cut, True
        if not text.strip(b" \t,;-"):
            return None
        noisy = bool(NOISE.search(text.decode(errors="replace")))
        known = known or (_COMMAS if noisy else None)
        dialect, cells = (known, split(text, known)) if known else best_split(text)
        if cells and not any(cell.text or cell.key for cell in cells):
            return None
        line = self._cut(Line(number, text, suspect, noisy or not cells, after_cut), dialect, cells)
        if start := self._hold(line):
            return start
        if line.noisy:
            return None
        if self._live and self._is_plain(line):
            return self._start(line.shape)
        if not self._may_be_row(line, self._live):
            return None
        rows = self._votes(line.shape)
        enough = TELLING_ROWS if self._live else FILE_ROWS
        is_settled = rows >= enough or (rows > 2 and rows * len(cells) >= _ENOUGH_CELLS)
        return self._start(line.shape) if is_settled else None

    def finish(self) -> Start | None:
        """The likeliest table in lines that have ended, if there is any."""
        rows = [line for line in _voters(self.lines) if self._may_be_row(line, False)]
        votes = Counter(line.shape for line in rows)
        votes.update(2 * list({line.shape for line in rows if line.has_numbers}))
        likeliest = max(votes, key=lambda shape: (votes[shape], shape[1]), default=None)
        return likeliest and self._start(likeliest)

    def _votes(self, shape: Shape) -> int:
        return len(_voters([line for line in self.lines if line.shape == shape]))

    def _cut(self, line: Line, dialect: Dialect, cells: Row) -> Line:
        names = all_folded([cell.key or cell.text for cell in cells])
        texts = {x for x, cell in zip(names, cells, strict=True) if not cell.key}
        has_numbers = any(map(is_numeric, cells))
        labelled = not self._label_names.isdisjoint(texts)
        if self._names and count(cells, Kind.NUMBER):  # a class may have its column's name
            is_header = self._names <= texts if labelled else self._names == texts - {""}
        else:
            is_header = labelled or 2 * len(texts & self._names) > len(self._names)
        label_place = min(map(names.index, self._label_names.intersection(names)), default=None)
        return line._replace(
            shape=(dialect, len(cells)),
            cells=cells,
            has_numbers=has_numbers,
            is_header=is_header,
            label_place=label_place,
        )

    def _hold(self, line: Line) -> Start | None:
        """When there is no more room, old lines are dropped; but to save rows, doubt is ended."""
        self.first, self.after_cut = self.first or line, False
        self.lines.append(line)
        self._bytes += _size(line)
        while len(self.lines) > _KEPT_LINES or (self._bytes > _KEPT_BYTES and len(self.lines) > 1):
            oldest = self.lines[0]
            is_row = not oldest.noisy and self._may_be_row(oldest, self._live)
            has_company = is_row and (oldest.dialect.literal or self._votes(oldest.shape) > 1)
            if has_company and (start := self.finish()) and start.columns:
                return start
            self._bytes -= _size(self.lines.popleft())
        return None

    def _start(self, shape: Shape) -> Start:
        dialect = shape[0]
        if dialect.literal and dialect.keyed:
            return start_of_objects([x for x in self.lines if x.dialect == dialect], dialect)
        lines = [
            line if line.dialect == dialect else self._cut(line, dialect, split(line.text, dialect))
            for line in self.lines
        ]
        return start_of_rows(lines, shape, self._request)

    def _may_be_row(self, line: Line, wary: bool) -> bool:
        """Whether the line is more than prose."""
        if line.has_numbers or (len(line.cells) > 1 and line.dialect.separator != " "):
            return True
        schema = self._request.schema
        if schema:
            return len(schema.text) == schema.n_features
        return not wary and self._request.label is not None and len(line.cells) > 1

    def _is_plain(self, line: Line) -> bool:
        """Whether the line is a row whose columns leave no doubt."""
        row, request, schema = line.cells, self._request, self._request.schema
        if not row[-1].text:
            row = row[:-1]
        if line.is_header and not (line.has_numbers and sum(x.is_header for x in self.lines) > 1):
            return False
        if schema and {len(row), len(row) - 1} & {schema.n_features, schema.width}:
            numbers = sum(cell.kind != Kind.TEXT for cell in row)
            if len(schema.text) == schema.n_features or (line.has_numbers and numbers):
                return count(row, Kind.TEXT) <= len(schema.text) + len(row) - schema.n_features
        if line.suspect or self._has_misfit_header(line):
            return False
        if len(row) == 1:
            return not schema and line.has_numbers and (request.no_label or not request.needs_label)

        label = self._likely_label(line)
        if any(is_doubtful(cell) for index, cell in enumerate(row) if index != label):
            return False
        if line.dialect.literal:
            return True
        if not line.has_numbers:
            return not schema and self._is_plain_row_of_words(line)
        words = count(row, Kind.TEXT) - sum(map(is_stamp, row))
        if label is not None and request.label is not None and is_word(line.cells[label]):
            words -= 1
        elif len(row) == 2 and words and re.search("[ :]", row[0].text):  # "Sample rate,100"
            return False
        if line.dialect.separator == " " or line.dialect.keyed:  # "Run 3", "mode:DIO, div:1"
            return words <= (count(row, Kind.NUMBER) > 1)
        return True

    def _is_plain_row_of_words(self, line: Line) -> bool:
        if not self._may_be_row(line, True) or has_gaps_or_brackets(line):
            return False
        if above := [other for other in self.lines if other.shape == line.shape][:-1]:
            return above[-1].is_header
        return self._request.label is not None and repeats_itself(line.cells)

    def _likely_label(self, line: Line) -> int | None:
        row = line.cells
        place = position(self._request.label or "", len(row))
        if place is not None:
            return place if 0 <= place < len(row) else None
        for other in self.lines:
            if other.label_place is not None and other.label_place < len(row):
                return other.label_place
        return next((end for end in (len(row) - 1, 0) if row[end].kind != Kind.NUMBER), None)

    def _has_misfit_header(self, line: Line) -> bool:
        """Whether a lone row disagrees with the line above it, so that either may be wrong."""
        if len(self.lines) < 2 or line.dialect.keyed:
            return False
        above = self.lines[-2]
        comparable = above.dialect == line.dialect and len(above.cells) > 1
        return comparable and len(above.cells) != len(line.cells) and not above.suspect


def _voters(lines: Iterable[Line]) -> list[Line]:
    """The readable lines. A message that a board repeats while it starts up counts once."""
    distinct = {line.number if line.has_numbers else line.text: line for line in lines}
    return [line for line in distinct.values() if not line.noisy]


def _size(line: Line) -> int:
    return len(line.text) + _CELL_BYTES * len(line.cells)
