"""Tells rows whose first cell starts as a comment does, such as #ff0000, from comments."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from ...models.stamps import is_stamp
from .cells import is_numeric
from .forms import Line
from .layout import Layout

MARKED = r"(?:#|//)[^\s#/,;|\"]"  # a comment's mark, with a word right after it
_COLOUR = r"#(?:[\da-fA-F]{2}){3,4}"


def leave_no_doubt(marked: Sequence[Line], classes: Collection[object]) -> bool:
    firsts = (line.cells[0].text for line in marked)
    return any(first in classes or re.fullmatch(_COLOUR, first) for first in firsts)


def are_rows(
    marked: Sequence[Line], others: Sequence[Line], classes: Collection[object], fewest: int
) -> bool:
    """Whether these lines are the table's rows, and not its notes or rows that were struck out."""
    shape = Counter(line.shape for line in marked).most_common(1)[0][0]
    marked = [line for line in marked if line.shape == shape]
    has_numbers = any(line.has_numbers for line in marked)
    rows = [x for x in others if x.has_numbers or (len(x.cells) > 1 and not has_numbers)]
    unmarked = {line.cells[0].text.lstrip("#/") for line in marked}
    firsts = (row.cells[0] for row in rows if row.shape == shape and not row.is_header)
    if any(x.text in unmarked or is_numeric(x) or is_stamp(x.text) for x in firsts):
        return False
    unlike_below = sum(row.number > marked[-1].number and row.shape != shape for row in rows)
    if leave_no_doubt(marked, classes):
        return unlike_below <= 1  # a footer
    return not unlike_below and len(marked) >= max(len(rows) + 1, fewest)


def with_rows_quoted(text: bytes, layout: Layout) -> bytes:
    """The scanner takes any marked line for a comment, unless its first cell is in quotes."""
    dialect, gap = layout.form.dialect, re.escape(layout.form.dialect.separator)
    if layout.form.marked:
        rest = rf"(?:{gap}[^{gap}\n]*){{{layout.width - 1}}}$"
        cell = rf'{_not_header(layout)}{MARKED}(?:[^{gap}\s"]*|[^{gap}\n"]*(?={rest}))'
    elif b"#" in text and _starts_with_words(layout) and not (dialect.keyed or dialect.json):
        cell = _COLOUR
    else:
        return text
    return re.sub(rf"(?m)^ *({cell})(?= *{gap})".encode(), rb'"\1"', text)


def _not_header(layout: Layout) -> str:
    start = layout.names and f"#{layout.names[0]}{layout.form.dialect.separator}"
    return f"(?!{re.escape(start)})" if start else ""


def _starts_with_words(layout: Layout) -> bool:
    return layout.label == 0 or any(layout.features[slot] == 0 for slot in layout.schema.text)


def find_row_among(comments: bytes, at: int, stop: int, layout: Layout) -> int | None:
    """Where the first comment starts that could be a row."""
    has_numbers = len(layout.schema.text) < layout.schema.n_features
    pattern = rf"(?m)^{_not_header(layout)}#\w[\w -]*[,;\t|]" + has_numbers * r"[^\n\d]*\d"
    found = re.compile(pattern.encode()).search(comments, at, stop)
    return found.start() if found else None
