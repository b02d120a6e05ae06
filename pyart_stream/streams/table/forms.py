"""How a line is written: its wrapping, its separator and its decimal mark."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from ..._core.rows import Cell, Dialect, Kind, split
from ...models.stamps import is_stamp
from .cells import Cells, census, count, is_spoiled, numbers_in
from .lines import Lines
from .wrapping import BARE, Wrapping, wrappings

_TRIED_BYTES = 1 << 13  # a long line is tried in fewer wrappings
_THOUSANDS = r"(?<!\S)[-+]?[1-9]\d{0,2}[.,]\d{3}(?!\S)"


class Form(NamedTuple):
    """How the lines of a table are written."""

    dialect: Dialect
    wrapping: Wrapping = BARE
    marked: bool = False  # rows may start as comments do

    def cut(self, line: bytes) -> list[Cell]:
        return split(self.wrapping.removed(line), self.dialect)


COMMAS = Form(Dialect(","))
Shape = tuple[Form, int]  # with the number of cells


class Line(NamedTuple):
    number: int
    raw: Lines
    form: Form = COMMAS
    cells: Cells = ()
    noisy: bool = False
    has_numbers: bool = False
    is_header: bool = False  # it names the label, or most of the model's features
    label_place: int | None = None  # of the first cell that names the label

    @property
    def text(self) -> bytes:
        return self.raw.text[:-1]

    @property
    def shape(self) -> Shape:
        dialect = self.form.dialect
        return self.form, 0 if dialect.json and dialect.keyed else len(self.cells)

    @property
    def is_blank(self) -> bool:
        """Or a comment."""
        return not (self.cells or self.noisy)


def best_cut(line: bytes) -> tuple[Form, list[Cell]]:
    """JSON, or else the way to cut a line that leaves the most numbers and the fewest words."""
    cuts = _cuts(line, BARE)
    form, cells = cuts[0] if len(cuts) == 1 else max(cuts, key=_merit)
    if form.dialect.keyed:
        may_be_wrapped = not (cells and all(cell.key.isidentifier() for cell in cells))
    else:
        may_be_wrapped = form.dialect.separator == " " or len(cells) < 2
    if not (form.dialect.json and cells) and (may_be_wrapped or any(map(is_spoiled, cells))):
        for wrapping in islice(wrappings(line), max(4, _TRIED_BYTES // max(len(line), 200))):
            cuts += _cuts(line, wrapping) if wrapping != BARE else []
        return max(cuts, key=_merit)
    return form, cells


def _cuts(line: bytes, wrapping: Wrapping) -> list[tuple[Form, list[Cell]]]:
    text = wrapping.removed(line)
    if (start := text.lstrip(b" \t"))[:1] in (b"{", b"["):
        json = Dialect(",", start.lstrip(b"[ ")[:1] == b"{", ".", json=True)
        cells = split(text, json)
        if cells or re.match(rb'[\[ ]*\{ *"', start):  # if it is no row, the message says why
            return [(Form(json, wrapping), cells)]
    has_keys = b":" in text or b"=" in text
    return [
        (Form(dialect, wrapping), cells)
        for separator in "\t;,| "
        if separator == "," or separator.encode() in text
        for dialect in (Dialect(separator), Dialect(separator, keyed=True))[: 1 + has_keys]
        if (cells := split(text, dialect)) or dialect == Dialect(",")
        if not dialect.keyed or any(cell.key and cell.kind == Kind.NUMBER for cell in cells)
    ]


def _merit(cut: tuple[Form, Cells]) -> tuple[int, ...]:
    dialect, row = cut[0].dialect, cut[1]
    texts = [cell for cell in row if cell.kind == Kind.TEXT and not is_stamp(cell.text)]
    numbers, words = count(row, Kind.NUMBER) + count(row, Kind.INFINITE), census(texts)[1]
    # Any sentence splits at spaces, so they come last unless they leave little but numbers.
    likely = (
        dialect.separator != " " or (numbers >= 2 and words <= 1) or (dialect.keyed and not texts)
    )
    several = len(row) > 1 or dialect.keyed
    quotes = "".join(cell.text for cell in row).count('"')  # a wrong cut leaves them in the cells
    unnamed = sum(not cell.key for cell in row if cell.text) if dialect.keyed else 0
    has_numbers = numbers + len(texts) > words
    unnamed += sum(cell.text.endswith(":") for cell in texts)  # or a name with no value
    gain = numbers - words - 2 * unnamed if has_numbers else len(row)
    left_over = sum(map(is_spoiled, texts)), sum(len(cell.key) for cell in row)
    is_json = dialect.json and (dialect.keyed or len(row) > 1)
    return (
        is_json,
        several and likely,
        several,
        -quotes,
        has_numbers,
        gain,
        *(-n for n in left_over),
    )


def decimal_marks(separator: str, columns: Sequence[Cells]) -> str:
    """The decimal mark of these numbers; both, where semicolons make either likely."""
    texts = list(map(numbers_in, columns))
    whole = " ".join(texts)
    if separator != ";" and "," not in whole:
        return "."
    telling = re.sub(_THOUSANDS, "", whole)
    if telling.count(",") != telling.count("."):
        return max(".,", key=telling.count)
    if separator != ";":
        return "."
    mark, other = ",." if "," in whole else ".,"
    # Beside 950, the mark in 1.400 groups digits, and such a number is to be refused.
    if any(mark in text and re.search(r"(?<!\S)[-+]?\d{3}(?!\S)", text) for text in texts):
        return other
    return mark if mark in whole else ".,"
