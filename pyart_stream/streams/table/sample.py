"""Holds the first lines of a source, until they show which of them are the rows of a table."""

import re
from collections import Counter, deque

from ..._core.rows import CONTINUED, MAX_CELLS, Kind, is_comment
from ...models.names import all_folded
from ...models.stamps import SAMPLE_ROWS, is_stamp
from .cells import (
    NOISE,
    Cells,
    count,
    has_gaps_or_brackets,
    is_numeric,
    is_scale,
    is_spoiled,
    is_word,
    repeats_itself,
)
from .comments import MARKED, are_rows
from .formats import refuse_other_formats
from .forms import COMMAS, Form, Line, Shape, best_cut
from .layout import Request, position
from .lines import Lines

TELLING_ROWS = 8  # of one shape, which end any doubt
_SAMPLE_CELLS = 4096  # of a wide table, in place of SAMPLE_ROWS
_HELD_LINES = 1024
_CELL_BYTES = 128  # about what one takes in memory
_HELD_BYTES = 5 * MAX_CELLS * _CELL_BYTES
_MARKED_LINE = rf" *{MARKED}.*[,;\t| ]".encode()


class Sample:
    """Lines vote for their shape. A live source need not wait for more than one plain row."""

    def __init__(self, request: Request, live: bool, lines_before: int = 0) -> None:
        self.lines: deque[Line] = deque()
        self.first: Line | None = None  # that is not blank
        self.is_complete = False  # more lines would not be looked at
        self.request, self._live, self._number = request, live, lines_before
        self._features = set(all_folded((request.schema and request.schema.names) or ()))
        self._label_names = request.label_names
        self._filled: deque[Line] = deque()
        self._votes: Counter[Shape] = Counter()
        self._clear: dict[Shape, int] = {}  # those that leave no doubt, and since which line
        self._bytes = 0
        self.marked: list[Line] = []  # comments that may be rows, cut as if they were
        self.has_marked_rows = False

    @property
    def has_clear_row(self) -> bool:
        return bool(self._clear)

    @property
    def has_rows_of_numbers(self) -> bool:
        return any(x.has_numbers and self._votes[x.shape] > 1 for x in self._filled)

    def add(self, raw: Lines) -> None:
        """Take one line. When there is no room, old lines go; but to save rows, doubt ends."""
        self._number += 1
        line = self.parsed(Line(self._number, raw))
        if not (self.first or raw.suspect):
            refuse_other_formats(line.text)
        self._hold(line)
        if line.is_blank and (row := self._as_marked_row(line)):
            self.marked.append(row)
            self._bytes += _size(row)
        if len(self.lines) > _HELD_LINES or self._bytes > _HELD_BYTES:
            self.review_comments(final=True)
            self.is_complete = bool(self._clear) or any(map(self._has_company, self._early()))
            if not self.is_complete:
                self.drop_early_lines()

    def _hold(self, line: Line) -> None:
        self.lines.append(line)
        self._bytes += _size(line)
        if not line.is_blank:
            self.first = self.first or line
            self._filled.append(line)
            self._vote(line)

    def review_comments(self, final: bool) -> None:
        """If the lines so far show that those which start as comments do are rows, they vote."""
        if self.has_marked_rows or not self.marked:
            return
        fewest = 1 if final else TELLING_ROWS
        if are_rows(self.marked, self._filled, self.request.classes, fewest):
            rows = {row.number: row for row in self.marked}
            lines = [rows.get(line.number, line) for line in self.lines]
            self.lines, self._filled, self._votes, self._clear = deque(), deque(), Counter(), {}
            self.has_marked_rows, self.first, self._bytes = True, None, 0
            for line in lines:
                self._hold(line)

    def drop_early_lines(self) -> None:
        for line in self._early():
            self._bytes -= _size(self.lines.popleft())
            if not line.is_blank:
                self._votes[self._filled.popleft().shape] -= 1
            elif self.marked and self.marked[0].number == line.number:
                self._bytes -= _size(self.marked.pop(0))
        self.is_complete, self._votes, self._clear = False, +self._votes, {}

    def likeliest(self, final: bool) -> tuple[Shape, list[Line]] | None:
        """A shape, and all the lines cut in its form. Unless `final`, it must be a clear one."""
        self.review_comments(final)
        rows = [x for x in self._filled if not x.noisy and self._may_be_row(x, wary=False)]
        distinct = {x.number if x.has_numbers else x.text: x for x in rows}.values()
        votes = Counter(x.shape for x in distinct if final or x.shape in self._clear)
        votes.update(2 * list({x.shape for x in rows if x.has_numbers} & votes.keys()))
        if not votes:
            return None
        form, _ = shape = max(votes, key=lambda shape: (votes[shape], shape[1]))
        lines = (
            x if x.form == form else self._cut(x, form, form.cut(x.text)) for x in self._filled
        )
        return shape, [line for line in lines if not line.is_blank]

    def _early(self) -> list[Line]:
        return list(self.lines)[: len(self.lines) // 2]

    # ---- One line ----

    def _as_marked_row(self, line: Line) -> Line | None:
        if not re.search(MARKED.encode(), line.text):
            return None
        form, cells = best_cut(line.text)
        if form.dialect.keyed or form.dialect.json or len(cells) < 2:
            return None
        row, schema = self._classified(line, form, cells), self.request.schema
        if schema and len(cells) - count(cells, Kind.TEXT) < schema.n_features - len(schema.text):
            return None
        is_row = not row.noisy and self._may_be_row(row, wary=False)
        return row if is_row and re.match(MARKED, cells[0].text) else None

    def _is_comment(self, text: bytes) -> bool:
        return is_comment(text) and not (self.has_marked_rows and re.match(_MARKED_LINE, text))

    def parsed(self, line: Line) -> Line:
        text = line.text
        if not text.strip(b" \t,;-[]" + CONTINUED) or self._is_comment(text):
            return line
        if NOISE.search(text.decode(errors="replace")):
            return self._cut(line, COMMAS, COMMAS.cut(text))
        above = self._filled[-1] if self._filled else line
        if above.has_numbers and self._votes[above.shape] > 2:
            cells = above.form.cut(text)  # the search is slow, and most lines are like the last
            if [(x.key, x.kind) for x in cells] == [(x.key, x.kind) for x in above.cells]:
                return self._cut(line, above.form, cells)
        return self._cut(line, *best_cut(text))

    def _cut(self, line: Line, form: Form, cells: Cells) -> Line:
        bare = form.wrapping.removed(line.text)
        if not bare.strip(b' \t,;|-"') or self._is_comment(bare):
            return Line(line.number, line.raw)
        return self._classified(line, form, cells)

    def _classified(self, line: Line, form: Form, cells: Cells) -> Line:
        bare = form.wrapping.removed(line.text)
        names = all_folded([cell.key or cell.text for cell in cells])
        texts = {name for name, cell in zip(names, cells, strict=True) if not cell.key}
        features, has_label = self._features, not self._label_names.isdisjoint(texts)
        if features and count(cells, Kind.NUMBER):  # a class may have its column's name
            is_header = features <= texts if has_label else features == texts - {""}
        else:
            is_header = has_label or 2 * len(texts & features) > len(features)
        label_place = min(map(names.index, self._label_names.intersection(names)), default=None)
        noisy = not cells or bool(NOISE.search(bare.decode(errors="replace")))
        has_numbers = any(map(is_numeric, cells))
        return Line(line.number, line.raw, form, cells, noisy, has_numbers, is_header, label_place)

    def _vote(self, line: Line) -> None:
        if line.noisy:
            return
        # A message that a board repeats while it starts up counts once.
        is_new = line.has_numbers or sum(x.raw == line.raw for x in self._filled) == 1
        self._votes[line.shape] += is_new and self._may_be_row(line, self._live)
        rows = self._votes[line.shape]
        is_doubted = self._live and line.shape not in self._clear
        if is_doubted and (rows >= TELLING_ROWS or self._is_plain(line)):
            self._clear[line.shape] = line.number
        is_wide = rows > 2 and rows * len(line.cells) >= _SAMPLE_CELLS
        waited = line.number - min(self._clear.values(), default=line.number)
        self.is_complete = rows >= SAMPLE_ROWS or is_wide or waited >= _HELD_LINES // 4

    def _has_company(self, line: Line) -> bool:
        has_company = line.form.dialect.json or self._votes[line.shape] > 1
        return has_company and not line.noisy and self._may_be_row(line, self._live)

    def _may_be_row(self, line: Line, wary: bool) -> bool:
        """Whether the line is more than prose."""
        dialect, schema = line.form.dialect, self.request.schema
        if line.has_numbers or dialect.json or (len(line.cells) > 1 and dialect.separator != " "):
            return True
        if schema:
            return len(schema.text) == schema.n_features
        return not wary and self.request.label is not None and len(line.cells) > 1

    def _is_plain(self, line: Line) -> bool:
        """Whether the line is a row whose columns leave no doubt."""
        request, schema, dialect = self.request, self.request.schema, line.form.dialect
        row = line.cells if line.cells[-1].text else line.cells[:-1]
        if line.is_header and not (line.has_numbers and sum(x.is_header for x in self._filled) > 1):
            return False
        if schema and {len(row), len(row) - 1} & {schema.n_features, schema.width}:
            has_numbers = line.has_numbers and count(row, Kind.TEXT) < len(row)
            if has_numbers or len(schema.text) == schema.n_features:
                return count(row, Kind.TEXT) <= len(schema.text) + len(row) - schema.n_features
        if line.raw.suspect or self._disagrees_with_line_above(line):
            return False
        if dialect.json and schema:
            return True
        if len(row) == 1:
            return not schema and line.has_numbers and (request.no_label or not request.needs_label)

        label = self._likely_label(line)
        others = (cell for index, cell in enumerate(row) if index != label)
        if any(cell.kind == Kind.EMPTY or is_spoiled(cell) for cell in others):
            return False
        if dialect.json:
            return True
        if not line.has_numbers:
            return not schema and self._is_plain_row_of_words(line)
        words = sum(cell.kind == Kind.TEXT and not is_stamp(cell.text) for cell in row)
        if label is not None and request.label is not None and is_word(line.cells[label]):
            words -= 1
        elif len(row) == 2 and words and re.search("[ :]", row[0].text):  # "Sample rate,100"
            return False
        if dialect.separator == " " or dialect.keyed:  # "Run 3", "mode:DIO, div:1"
            return words <= (count(row, Kind.NUMBER) > 1)
        return not (is_word(row[0]) and line is self.first and is_scale(row, least=100))

    def _is_plain_row_of_words(self, line: Line) -> bool:
        if not self._may_be_row(line, wary=True) or has_gaps_or_brackets(line.cells):
            return False
        if above := [other for other in self._filled if other.shape == line.shape][:-1]:
            return above[-1].is_header
        return self.request.label is not None and repeats_itself(line.cells)

    def _likely_label(self, line: Line) -> int | None:
        row = line.cells
        place = position(self.request.label or "", len(row))
        if place is not None:
            return place if 0 <= place < len(row) else None
        named = (x.label_place for x in self._filled if x.label_place is not None)
        ends = (end for end in (len(row) - 1, 0) if row[end].kind != Kind.NUMBER)
        return next((place for place in named if place < len(row)), next(ends, None))

    def _disagrees_with_line_above(self, line: Line) -> bool:
        if len(self._filled) < 2 or line.form.dialect.keyed:
            return False
        above = self._filled[-2]
        is_comparable = above.form == line.form and len(above.cells) > 1 and not above.raw.suspect
        return is_comparable and len(above.cells) != len(line.cells)


def _size(line: Line) -> int:
    return len(line.raw.text) + _CELL_BYTES * len(line.cells)
