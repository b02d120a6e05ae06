"""Sorts the first lines of a table into titles, the header, a row of units and the rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..._core.rows import Cell, Dialect, Kind
from .cells import Row, census, count, decimal_marks, is_word
from .schema import Request

TELLING_ROWS = 8  # rows of one shape that settle any doubt

Shape = tuple[Dialect, int]


class Line(NamedTuple):
    """A line that is held back until its table is known."""

    number: int
    text: bytes
    suspect: bool
    noisy: bool
    after_cut: bool
    shape: Shape = (Dialect(","), 0)
    cells: Row = ()
    has_numbers: bool = False
    is_header: bool = False  # it names the label, or most of the model's features
    label_place: int | None = None  # of the first cell that names the label

    @property
    def dialect(self) -> Dialect:
        return self.shape[0]


class Start(NamedTuple):
    """The top of a table."""

    dialect: Dialect
    names: list[str] | None
    columns: list[Sequence[Cell]]  # a sample of each
    lines: list[Line]  # from the first data row on
    notes: list[str]

    def stretches(self) -> Iterator[list[Line]]:
        """The lines, in runs that had nothing between them. A suspect line is alone."""
        run: list[Line] = []
        for line in self.lines:
            if run and (line.suspect or run[-1].suspect or line.number != run[-1].number + 1):
                yield run
                run = []
            run.append(line)
        yield run


def start_of_objects(lines: list[Line], dialect: Dialect) -> Start:
    """JSON has a column for every key seen so far, in whichever row."""
    columns: dict[str, list[Cell]] = {}
    for cell in (cell for line in lines if not line.noisy for cell in line.cells):
        columns.setdefault(cell.key, []).append(cell)
    return Start(dialect, list(columns), list(columns.values()), lines, [])


def start_of_rows(lines: list[Line], shape: Shape, request: Request) -> Start:
    """The lines must all be cut in the shape's dialect."""
    dialect, width = shape
    lines = _without_false_headers(lines)
    fitting = [line for line in lines if len(line.cells) == width and not line.noisy]
    header = None if dialect.keyed else _find_header(lines, fitting, request)
    names, notes = None, []
    if dialect.keyed:
        keyed = min(fitting, key=lambda line: (not _has_named_numbers(line), line.suspect))
        names = [cell.key for cell in keyed.cells]
    elif header and _fits(header, fitting):
        names = [cell.text for cell in header.cells]
    elif header:
        notes.append(
            f"line {header.number} has {len(header.cells)} names, but the rows have "
            f"{width} fields. The names were not used."
        )

    below = [line for line in lines if not header or line.number > header.number]
    if header and below and _is_units(below[0], below[1:], width):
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
    columns: list[Sequence[Cell]] = list(zip(*sample, strict=True))
    if not dialect.literal:
        dialect = dialect._replace(decimal_marks=decimal_marks(dialect.separator, columns))
    return Start(dialect, names, columns, below, notes)


def _without_false_headers(lines: list[Line]) -> list[Line]:
    """Different lines of numbers that all say target, or the like, are rows of that class."""
    words = [x.has_numbers and x.label_place is not None and x.cells[x.label_place] for x in lines]
    distinct = {(word, frozenset(x.cells)) for word, x in zip(words, lines, strict=True) if word}
    uses: Counter[object] = Counter(word for word, _ in distinct)
    return [
        x._replace(is_header=False) if uses[w] > 1 else x for w, x in zip(words, lines, strict=True)
    ]


def _fits(header: Line, rows: list[Line]) -> bool:
    """Whether the names suit these rows, give or take a label or a last separator."""
    width, named = len(rows[0].cells), len(header.cells) - (not header.cells[-1].text)
    if named > width:
        return named == width + 1 and header.is_header
    lasts = [row.cells[-1].text for row in rows if row.has_numbers]
    return len(header.cells) >= width or (named == width - 1 and bool(lasts) and not any(lasts))


def _find_header(lines: list[Line], fitting: list[Line], request: Request) -> Line | None:
    rows = [line for line in fitting if not line.is_header]
    with_numbers = [line for line in rows if line.has_numbers]
    if len(with_numbers) * 2 + 3 < len(rows) or not with_numbers:
        return _find_header_among_words(fitting, request)

    width = len(rows[0].cells)
    first = next((line for line in with_numbers if not _is_padded(line)), with_numbers[0])
    candidates = [
        line
        for line in lines
        if line.number < first.number
        and len(line.cells) >= min(width, 2)
        and not _is_rule(line)
        and not (line.noisy and len(line.cells) != width)
        and (line.is_header or _has_words_for_numbers(line, with_numbers))
        and (len(line.cells) == width or line.dialect.separator != " " or not _is_prose(line))
        and not (_is_padded(line) and count(line.cells, Kind.TEXT) == 1)
    ]
    return max(
        candidates,
        key=lambda line: (
            line.is_header,
            len(line.cells) == width,
            len({cell.text for cell in line.cells if cell.kind == Kind.TEXT}),
        ),
        default=None,
    )


def _find_header_among_words(fitting: list[Line], request: Request) -> Line | None:
    """With no numbers to go by, a header is a first line whose words do not come again."""
    first, *rest = [line for line in fitting if not _is_padded(line)] or fitting
    if first.is_header:
        return first
    if repeats_itself(first.cells) or (request.schema and len(rest) < TELLING_ROWS):
        return None
    others = [line.cells for line in rest if line.cells != first.cells]
    recurs = any(a == b for row in others for a, b in zip(first.cells, row, strict=True))
    return None if recurs else first


def repeats_itself(row: Row) -> bool:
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


def _has_named_numbers(line: Line) -> bool:
    return any(cell.key and cell.kind == Kind.NUMBER for cell in line.cells)


def _has_words_for_numbers(line: Line, rows: Sequence[Line]) -> bool:
    if line.has_numbers:
        return False
    columns = map(census, zip(*(row.cells for row in rows), strict=True))
    pairs = zip(line.cells, columns, strict=False)
    return any(is_word(cell) and numbers >= max(words, 1) for cell, (numbers, words) in pairs)


def has_gaps_or_brackets(line: Line) -> bool:
    return any(cell.text in ("", "-") or cell.text[0] in "([" for cell in line.cells)


def _is_units(line: Line, below: list[Line], width: int) -> bool:
    rows = [row for row in below if len(row.cells) == width and row.has_numbers]
    return has_gaps_or_brackets(line) and _has_words_for_numbers(line, rows)


def _is_title(line: Line, width: int) -> bool:
    """Whether a line above a table without a header is no row of it, not even a bad one."""
    numbers, words = census(line.cells)
    if len(line.cells) != width:
        return line.suspect or numbers < max(words, 1)
    if _is_padded(line):
        return not numbers and words == 1 and is_word(line.cells[0])
    return _is_rule(line) or (line.noisy and not numbers)
