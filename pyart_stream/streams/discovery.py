"""Finds where a table starts among titles and banners, and what its header and columns are.

The answer depends on the lines alone, never on when they arrive. A live source is read from its
first plain row, so that the row is answered at once. A doubtful row waits for those that follow.
"""

import re
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from .._core.rows import Cell, Dialect, Kind, is_comment, split
from .cells import (
    NOISE,
    Row,
    best_split,
    count,
    decimal_marks,
    holds_text,
    is_numeric,
    is_stamp,
    is_word,
)
from .schema import Request, Schema, folded, position

LIVE_ROWS = 8  # rows of one shape that settle any doubt
FILE_ROWS = 64
_ENOUGH_CELLS = 8192
_KEPT_LINES = 256
_COMMAS = Dialect(",")
_LOOSE_DIGIT = re.compile(r"(?<!\w)\d|^#")

Shape = tuple[Dialect, int]


class Line(NamedTuple):
    number: int
    text: bytes
    suspect: bool
    dialect: Dialect
    cells: list[Cell]
    noisy: bool
    after_cut: bool

    @property
    def shape(self) -> Shape:
        return self.dialect, len(self.cells)

    @property
    def has_numbers(self) -> bool:
        return any(map(is_numeric, self.cells))


class Start(NamedTuple):
    """The top of a table."""

    dialect: Dialect
    names: list[str] | None
    columns: list[Sequence[Cell]]  # a sample of each
    lines: list[Line]  # from the first data row on
    notes: list[str]
    ends_in_cut: bool


class TableFinder:
    """Takes lines until it knows the table that they belong to."""

    def __init__(self, request: Request, live: bool) -> None:
        self._request = request
        self._live = live
        self._names = {folded(name) for name in (request.schema and request.schema.names) or ()}
        self._after_cut = False
        self.first: Line | None = None
        self.lines: deque[Line] = deque(maxlen=_KEPT_LINES)

    def add(self, number: int, text: bytes, suspect: bool, known: Dialect | None) -> Start | None:
        """Take a line, whose dialect may be `known`."""
        if is_comment(text):
            return None
        after_cut, self._after_cut = self._after_cut, True
        if not text.strip(b" \t,;-"):
            return None
        noisy = bool(NOISE.search(text.decode(errors="replace")))
        known = known or (_COMMAS if noisy else None)
        dialect, cells = (known, split(text, known)) if known else best_split(text)
        if cells and not any(cell.text or cell.key for cell in cells):
            return None
        line = Line(number, text, suspect, dialect, cells, noisy or not cells, after_cut)
        self._after_cut = False
        self.first = self.first or line
        self.lines.append(line)
        if line.noisy:
            return None
        if self._live and self._is_plain(line):
            return self._start(line.shape)
        rows = sum(other.shape == line.shape for other in self._voters())
        enough = LIVE_ROWS if self._live else FILE_ROWS
        if rows >= enough or (rows > 2 and rows * len(cells) >= _ENOUGH_CELLS):
            return self._start(line.shape) if self._may_be_row(line, self._live) else None
        return None

    def finish(self) -> Start | None:
        """The likeliest table in lines that have ended, if there is any."""
        rows = [line for line in self._voters() if self._may_be_row(line, False)]
        votes = Counter(line.shape for line in rows)
        votes.update(2 * list({line.shape for line in rows if line.has_numbers}))
        likeliest = max(votes, key=lambda shape: (votes[shape], shape[1]), default=None)
        return likeliest and self._start(likeliest)

    def _voters(self) -> list[Line]:
        """The readable lines. A message that a board repeats while it starts up counts once."""
        lines = {line.number if line.has_numbers else line.text: line for line in self.lines}
        return [line for line in lines.values() if not line.noisy]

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
        headed = any(self._is_header(other.cells) for other in self.lines if other is not line)
        if self._is_header(row) and not (headed and line.has_numbers):
            return False
        if schema and len(row) - schema.n_features in (0, 1, *_extra_fields(schema)):
            numbers = sum(cell.kind != Kind.TEXT for cell in row)
            if len(schema.text) == schema.n_features or (line.has_numbers and numbers):
                return count(row, Kind.TEXT) <= len(schema.text) + len(row) - schema.n_features
        if line.suspect or self._has_misfit_header(line):
            return False
        if len(row) == 1:
            return not schema and line.has_numbers and (request.no_label or not request.needs_label)

        label = self._likely_label(line)
        if any(_is_doubtful(cell) for index, cell in enumerate(row) if index != label):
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
        if not self._may_be_row(line, True) or _has_gaps_or_brackets(line):
            return False
        if above := [other for other in self.lines if other.shape == line.shape][:-1]:
            return self._is_header(above[-1].cells)
        return self._request.label is not None and _repeats_itself(line.cells)

    def _likely_label(self, line: Line) -> int | None:
        row, names = line.cells, self._request.label_names
        place = position(self._request.label or "", len(row))
        if place is not None:
            return place if 0 <= place < len(row) else None
        for other in self.lines:
            for index, cell in enumerate(other.cells[: len(row)]):
                if folded(cell.key or cell.text) in names:
                    return index
        return next((end for end in (len(row) - 1, 0) if row[end].kind != Kind.NUMBER), None)

    def _has_misfit_header(self, line: Line) -> bool:
        """Whether a lone row disagrees with the line above it, so that either may be wrong."""
        if len(self.lines) < 2 or line.dialect.keyed:
            return False
        above = self.lines[-2]
        comparable = above.dialect == line.dialect and len(above.cells) > 1
        return comparable and len(above.cells) != len(line.cells) and not above.suspect

    def _is_header(self, row: Row) -> bool:
        """Whether the row names the label, or most of the model's features."""
        texts = {folded(cell.text) for cell in row if not cell.key}
        if self._names and count(row, Kind.NUMBER):  # a class may have its column's name
            labelled = bool(texts & self._request.label_names)
            return self._names <= texts if labelled else self._names == texts - {""}
        most = 2 * len(texts & self._names) > len(self._names)
        return most or bool(texts & self._request.label_names)

    def _start(self, shape: Shape) -> Start:
        dialect, width = shape
        if dialect.literal and dialect.keyed:
            return self._start_of_objects(dialect)
        lines = [
            line if line.dialect == dialect else line._replace(cells=split(line.text, dialect))
            for line in self.lines
        ]
        fitting = [line for line in lines if len(line.cells) == width and not line.noisy]
        header = None if dialect.keyed else self._find_header(lines, fitting)
        names, notes = None, []
        if dialect.keyed:
            keyed = min((line for line in fitting if line.shape == shape), key=lambda x: x.suspect)
            names = [cell.key for cell in keyed.cells]
        elif header and self._fits(header.cells, width):
            names = [cell.text for cell in header.cells]
        elif header:
            notes.append(
                f"line {header.number} has {len(header.cells)} names, but the rows have "
                f"{width} fields. The names were not used."
            )

        below = [line for line in lines if not header or line.number > header.number]
        if header and below and _is_units(below[0], _numeric_columns(below[1:], width)):
            notes.append(f"line {below.pop(0).number} was skipped as a row of units.")
        while below and not (header and names) and _is_title(below[0], width):
            below.pop(0)
        top = header or (below[0] if below else lines[-1])
        titles = [line for line in lines if line.number < top.number and not line.suspect]
        if titles:
            what = "unreadable text" if titles[-1].noisy else "a title"
            notes.insert(0, f"the text above line {top.number} was skipped as {what}.")

        rows = [line for line in fitting if below and line.number >= below[0].number]
        sample = [line.cells for line in [x for x in rows if not x.suspect] or rows]
        marks = decimal_marks(dialect.separator, (cell for row in sample for cell in row))
        columns: list[Sequence[Cell]] = list(zip(*sample, strict=True))
        dialect = dialect if dialect.literal else dialect._replace(decimal_marks=marks)
        return Start(dialect, names, columns, below, notes, self._after_cut)

    def _start_of_objects(self, dialect: Dialect) -> Start:
        """JSON has a column for every key seen so far, in whichever row."""
        lines = [line for line in self.lines if line.dialect == dialect]
        rows = [{cell.key: cell for cell in line.cells} for line in lines if not line.noisy]
        names = list({key: None for row in rows for key in row})
        columns: list[Sequence[Cell]] = [[row[key] for row in rows if key in row] for key in names]
        return Start(dialect, names, columns, lines, [], self._after_cut)

    def _fits(self, header: Row, width: int) -> bool:
        """Whether the names suit rows of this width, give or take a label or a last separator."""
        named = len(header) - (not header[-1].text)
        if named > width:
            return named == width + 1 and self._is_header(header)
        rows = [line.cells for line in self.lines if len(line.cells) == width and line.has_numbers]
        return len(header) >= width or (
            named == width - 1 and bool(rows) and not any(row[-1].text for row in rows)
        )

    def _find_header(self, lines: list[Line], fitting: list[Line]) -> Line | None:
        rows = [line for line in fitting if not self._is_header(line.cells)]
        with_numbers = [line for line in rows if line.has_numbers]
        if len(with_numbers) * 2 + 3 < len(rows) or not with_numbers:
            return self._find_header_among_words(fitting)

        width = len(rows[0].cells)
        numeric = _numeric_columns(rows, width)
        first = next((line for line in with_numbers if not _is_padded(line)), with_numbers[0])
        candidates = [
            line
            for line in lines
            if line.number < first.number
            and len(line.cells) >= min(width, 2)
            and not _is_rule(line)
            and not (line.noisy and len(line.cells) != width)
            and (self._is_header(line.cells) or _has_words_for_numbers(line, numeric))
            and (len(line.cells) == width or line.dialect.separator != " " or not _is_prose(line))
            and not (_is_padded(line) and count(line.cells, Kind.TEXT) == 1)
        ]
        return max(
            candidates,
            key=lambda line: (
                self._is_header(line.cells),
                len(line.cells) == width,
                len({cell.text for cell in line.cells if cell.kind == Kind.TEXT}),
            ),
            default=None,
        )

    def _find_header_among_words(self, fitting: list[Line]) -> Line | None:
        """With no numbers to go by, a header is a first line whose words do not come again."""
        first, *rest = [line for line in fitting if not _is_padded(line)] or fitting
        if self._is_header(first.cells):
            return first
        if _repeats_itself(first.cells) or (self._request.schema and len(rest) < LIVE_ROWS):
            return None
        others = [line.cells for line in rest if line.cells != first.cells]
        recurs = any(a == b for row in others for a, b in zip(first.cells, row, strict=True))
        return None if recurs else first


def _extra_fields(schema: Schema) -> tuple[int, int]:
    return len(schema.skipped), len(schema.skipped) + 1


def _is_doubtful(cell: Cell) -> bool:
    """Whether one cell fails to tell if its column holds numbers or words."""
    spoiled = is_word(cell) and _LOOSE_DIGIT.search(cell.text) and not is_stamp(cell)
    return cell.kind == Kind.EMPTY or bool(spoiled)


def _repeats_itself(row: Row) -> bool:
    words = [cell.text for cell in row if cell.text]
    return len(set(words)) < len(words)


def _is_padded(line: Line) -> bool:
    """Whether a spreadsheet has filled a short line out to the width of its table."""
    return len(line.cells) > 2 and not any(cell.text for cell in line.cells[-2:])


def _is_rule(line: Line) -> bool:
    """Such as -,-,- or =====."""
    return not line.text.strip(b"-=_*+ \t,;|")


def _is_prose(line: Line) -> bool:
    """Among rows cut at spaces, a line of other length is a header only if it has short names."""
    return any(len(cell.text) > 3 for cell in line.cells)


def _numeric_columns(lines: Sequence[Line], width: int) -> list[bool]:
    rows = [line.cells for line in lines if len(line.cells) == width and line.has_numbers]
    return [
        any(map(is_numeric, cells)) and not holds_text(cells) for cells in zip(*rows, strict=True)
    ]


def _has_words_for_numbers(line: Line, numeric: list[bool]) -> bool:
    pairs = zip(line.cells, numeric, strict=False)
    return not line.has_numbers and any(is_word(cell) and wanted for cell, wanted in pairs)


def _has_gaps_or_brackets(line: Line) -> bool:
    return any(cell.text in ("", "-") or cell.text[0] in "([" for cell in line.cells)


def _is_units(line: Line, numeric: list[bool]) -> bool:
    return _has_words_for_numbers(line, numeric) and _has_gaps_or_brackets(line)


def _is_title(line: Line, width: int) -> bool:
    """Whether a line above a table without a header is no row of it, not even a bad one."""
    numbers, words = sum(map(is_numeric, line.cells)), sum(map(is_word, line.cells))
    if len(line.cells) != width:
        return line.suspect or numbers < max(words, 1)
    if _is_padded(line):
        return not numbers and words == 1 and is_word(line.cells[0])
    return _is_rule(line) or (line.noisy and not numbers)
