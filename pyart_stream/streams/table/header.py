"""Sorts the first lines of a table into titles, the header, a row of units and the rows."""

import re
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._core.rows import Cell, Kind
from ..messages import quoted
from .cells import (
    Cells,
    census,
    count,
    has_gaps_or_brackets,
    is_scale,
    is_word,
    numbers_of,
    repeats_itself,
)
from .comments import leave_no_doubt
from .formats import refuse_other_formats
from .forms import Form, Line, Shape, decimal_marks
from .layout import Request
from .lines import Lines, TableError
from .sample import TELLING_ROWS, Sample

_CONTROL = rb"[\0-\x08\x0a-\x1f]"  # which noise has, and text in another encoding has not


class Head(NamedTuple):
    """The top of a table."""

    form: Form
    names: list[str] | None
    columns: Sequence[Cells]  # a sample of each
    first_row: int = 0  # its line number
    notes: Sequence[str] = ()


def find_head(sample: Sample, final: bool) -> Head | None:
    """None if there are no rows yet."""
    if not (found := sample.likeliest(final)):
        return None
    shape, lines = found[0], _without_false_headers(found[1])
    fitting = [line for line in lines if line.shape == shape and not line.noisy]
    form, width = shape
    dialect, notes = form.dialect, []
    header = None if dialect.keyed else _find_header(lines, fitting, sample.request)
    if header and not header.is_header and _names_in_comment(sample, header, must_be_known=True):
        header = None  # the first row of a table of words
    names = None
    if header and header.noisy:
        shown = quoted(header.text.decode(errors="replace"))
        problem = f"the header in line {header.number}, {shown}, is not UTF-8 text."
        if width > 1 and not sample.lines[0].raw.suspect:  # on a port it may be a reset's noise
            raise TableError(f"{problem} Save the file as UTF-8.")
        notes.append(f"{problem} The names were not used.")
    elif header and _fits(header, fitting):
        names = [cell.text for cell in header.cells]
        if sample.has_marked_rows:
            names[0] = names[0].removeprefix("#")
    elif header:
        notes.append(
            f"line {header.number} has {len(header.cells)} names, but the rows have "
            f"{width} fields. The names were not used."
        )
    below = deque(line for line in lines if not header or line.number > header.number)
    if header and below and _is_units(below[0], fitting):
        notes.append(f"line {below.popleft().number} was skipped as a row of units.")
    while below and not names and _is_title(below[0], shape):
        below.popleft()
    rows = [line for line in fitting if below and line.number >= below[0].number]
    if not rows:
        return None
    refuse_other_formats(rows[0].text)
    top = (header or below[0]).number
    if titles := [line for line in lines if line.number < top and not line.raw.suspect]:
        what = "unreadable text" if titles[-1].noisy else "a title"
        notes.insert(0, f"the text above line {top} was skipped as {what}.")
    if sample.has_marked_rows and not leave_no_doubt(sample.marked, sample.request.classes):
        first = quoted(sample.marked[-1].cells[0].text)
        notes.append(f"lines that start like {first} are rows. For a comment, put a space after #.")

    sound = [row for row in rows if not row.raw.suspect] or rows
    if dialect.keyed:
        names, columns = _keyed_columns(sound, below)
    else:
        names = names or _names_in_comment(sample, rows[0])
        columns = list(zip(*(row.cells for row in sound), strict=True))
    if not dialect.json:
        dialect = dialect._replace(decimal_marks=decimal_marks(dialect.separator, columns))
    form = form._replace(dialect=dialect, marked=sample.has_marked_rows)
    return Head(form, names, columns, below[0].number, notes)


def _names_in_comment(sample: Sample, row: Line, must_be_known: bool = False) -> list[str] | None:
    """NumPy writes its header as the last comment above the rows."""
    above = [x for x in sample.lines if x.number < row.number and x.text.strip()]
    if not (above and (text := above[-1].text.lstrip()).startswith(b"#")):
        return None
    line = sample.parsed(Line(0, Lines(text.lstrip(b"#") + b"\n")))
    names = [cell.text for cell in line.cells]
    if line.noisy or len(names) != len(row.cells) or not all(names):
        return None
    is_list = len(names) > 1 and not (line.has_numbers or _is_prose(line))
    return names if line.is_header or (is_list and row.has_numbers and not must_be_known) else None


def _keyed_columns(rows: list[Line], lines: Sequence[Line]) -> tuple[list[str], list[Cells]]:
    """A column for each key of JSON. Other lines add keys only to all those of the usual row."""

    def keyed(line: Line) -> dict[tuple[str, int], Cell]:
        seen: Counter[str] = Counter()
        cells = {}
        for cell in line.cells:
            seen[key := cell.key.lower()] += 1
            cells[key, seen[key]] = cell
        return cells

    if rows[0].form.dialect.json:
        found = list(map(keyed, rows))
    else:
        usual = Counter(frozenset(keyed(row)) for row in rows).most_common(1)[0][0]
        clean = (keyed(line) for line in lines if not (line.noisy or line.raw.suspect))
        found = [cells for cells in clean if cells.keys() >= usual] or [keyed(rows[0])]
    columns: dict[tuple[str, int], list[Cell]] = {}
    for cells in found:
        for key, cell in cells.items():
            columns.setdefault(key, []).append(cell)
    return [column[0].key for column in columns.values()], list(columns.values())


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
        and not (line.noisy and (len(line.cells) != width or re.search(_CONTROL, line.text)))
        and (line.is_header or _has_words_for_numbers(line, with_numbers))
        and (len(line.cells) == width or line.form.dialect.separator != " " or not _is_prose(line))
        and not (_is_padded(line) and count(line.cells, Kind.TEXT) == 1)
    ]
    return max(
        candidates,
        key=lambda line: (
            line.is_header,
            len(line.cells) == width,
            len({cell.text for cell in line.cells if cell.kind == Kind.TEXT}),
        ),
        default=first if _names_by_number(first, with_numbers[1:]) else None,
    )


def _find_header_among_words(fitting: list[Line], request: Request) -> Line | None:
    """With no numbers to go by, a header is a first line whose words do not come again."""
    first, *rest = [line for line in fitting if not _is_padded(line)] or fitting
    if first.is_header:
        return first
    if repeats_itself(first.cells) or (request.schema and len(rest) < TELLING_ROWS):
        return None
    return None if _recurs(first, rest) else first


def _names_by_number(line: Line, rows: list[Line]) -> bool:
    """Whether a line such as `species,400,450,500` is unlike the rows below it."""
    if len(rows) < 3 or not is_scale(line.cells) or _recurs(line, rows):
        return False
    columns = zip(line.cells, zip(*(row.cells for row in rows), strict=True), strict=True)
    pairs = [
        (numbers_of([x])[0], numbers_of(below)) for x, below in columns if x.kind == Kind.NUMBER
    ]
    if all(
        name.is_integer() and np.count_nonzero(below % 1) > len(rows) / 2 for name, below in pairs
    ):
        return True
    is_apart = (len(below) and abs(name - below).min() > np.ptp(below) for name, below in pairs)
    return len(rows) >= TELLING_ROWS and all(is_apart)


def _recurs(line: Line, rows: list[Line]) -> bool:
    others = (row.cells for row in rows if row.cells != line.cells)
    return any(
        a == b and a.kind != Kind.NUMBER
        for row in others
        for a, b in zip(line.cells, row, strict=True)
    )


def _is_padded(line: Line) -> bool:
    """Whether a spreadsheet has filled a short line out to the width of its table."""
    return len(line.cells) > 2 and not any(cell.text for cell in line.cells[-2:])


def _is_prose(line: Line) -> bool:
    """Whether it was cut into a sentence's words or clauses, and not into short names."""
    if line.form.dialect.separator == " ":
        return any(len(cell.text) > 3 and cell.text.isalpha() for cell in line.cells)
    return any(re.search(r"[a-z] [a-z]{2}|:", cell.text) for cell in line.cells)


def _has_words_for_numbers(line: Line, rows: Sequence[Line]) -> bool:
    if line.has_numbers or not re.search(rb"\w|[^ -~]", line.text):
        return False
    columns = map(census, zip(*(row.cells for row in rows), strict=True))
    pairs = zip(line.cells, columns, strict=False)
    return any(is_word(cell) and numbers >= max(words, 1) for cell, (numbers, words) in pairs)


def _is_units(line: Line, fitting: list[Line]) -> bool:
    rows = [row for row in fitting if row.number > line.number and row.has_numbers]
    return has_gaps_or_brackets(line.cells) and _has_words_for_numbers(line, rows)


def _is_title(line: Line, shape: Shape) -> bool:
    """Whether a line above a table without a header is no row of it, not even a bad one."""
    numbers, words = census(line.cells)
    if shape[0].dialect.json:
        return not (line.cells or shape[0].wrapping.removed(line.text).startswith((b"{", b"[")))
    if line.shape != shape:
        return line.raw.suspect or numbers < max(words, 1)
    if _is_padded(line):
        return not numbers and words == 1 and is_word(line.cells[0])
    return not numbers and (line.noisy or not re.search(rb"[\w?]|[^ -~]", line.text))
