"""Says why a row was rejected, without flooding the terminal."""

import re
import time
from collections.abc import Callable

from ..._core.rows import JSON_DEPTH, JSON_NAME_BYTES, MAX_CELLS, Cell, Kind, Status, split
from ..messages import Report, counted, listed, quoted
from .cells import NOISE, is_numeric
from .forms import Line
from .layout import Layout
from .lines import MAX_LINE_BYTES, OVERLONG


class RateLimit:
    """Allows a burst of messages, and then one in each interval."""

    def __init__(self, burst: int = 10, seconds: float = 10.0) -> None:
        self._left, self._seconds = burst, seconds
        self._last = time.monotonic()

    @property
    def exhausted(self) -> bool:
        return self._left == 0

    def allows(self) -> bool:
        if self.exhausted and time.monotonic() < self._last + self._seconds:
            return False
        self._left, self._last = max(0, self._left - 1), time.monotonic()
        return True


class Notes:
    """Reports what need be said only once, and a few of the bad rows."""

    def __init__(self, report: Report, told: set[str]) -> None:
        self.say, self.told = report, told
        self.is_repeating = False  # the rows have been read, and spoken of, before
        self._limit = RateLimit()

    def once(self, message: str, topic: str = "") -> None:
        if (topic or message) not in self.told:
            self.told.add(topic or message)
            self.say(message)

    def bad_row(self, where: str, reason: Callable[[], str], unit: str = "row") -> None:
        if not self.is_repeating and self._limit.allows():
            self.say(f"{where}: {reason()}. The {unit} was skipped.")
            if self._limit.exhausted:
                self.once("From here on, most bad rows are only counted.")


def unreadable(line: bytes) -> str | None:
    """Why a line cannot be a row of any table, if it cannot."""
    if line == OVERLONG:
        return f"it is longer than {MAX_LINE_BYTES >> 20} MB"
    text = line.decode(errors="replace")
    if "\ufffd" in text:
        return f"{quoted(text)} is not UTF-8 text"
    return f"{quoted(text)} holds control characters" if NOISE.search(text) else None


def _not_json(line: bytes) -> str:
    return (
        f"{quoted(line.decode())} is not a JSON row; write one object on each line, up to "
        f"{JSON_DEPTH} deep, with up to {MAX_CELLS:,} values and names of up to "
        f"{JSON_NAME_BYTES} bytes"
    )


def why_no_table(first: Line, last: Line) -> str:
    """Given the first and the last line of a source in which none was found."""
    for line in (first, last):
        if reason := unreadable(line.text):
            return f"in line {line.number}, {reason}"
        if not line.cells and line.form.dialect.json:
            return f"in line {line.number}, {_not_json(line.text)}"
        if not line.cells:
            return f"line {line.number} has a stray quote, or over {MAX_CELLS:,} fields"
    return f"it ends with {quoted(last.text.decode(errors='replace'))}, a header or title"


def explain(line: bytes, status: int, cell: int, layout: Layout) -> str:
    """The scanner's verdict on a line in words; `cell` is the one it found fault with."""
    if reason := unreadable(line):
        return reason
    dialect = layout.form.dialect
    cells = split(line, dialect if dialect.json else dialect._replace(decimal_marks=".,"))
    if status == Status.BAD_SYNTAX and dialect.json:
        return _not_json(line)
    if status == Status.BAD_SYNTAX:
        return "its quotes do not pair up; only in a file may a cell hold a line break"
    if status == Status.NO_FEATURES:
        return f"{quoted(line.decode())} has none of {listed([*map(layout.name, layout.features)])}"
    if status <= Status.NO_LABEL:  # JSON may spell any character
        return f"{quoted(line.decode())} holds control characters"
    fields = counted(len(cells), "field") if cells else "too many fields"
    row = "row" if layout.label is None else "row with a label"
    width = f"has {fields}, but a {row} needs {layout.width}"
    if status == Status.BAD_WIDTH:
        return f"{quoted(line.decode())} {width}"
    fault = cells[cell]
    if status == Status.BAD_KEY:
        what = quoted(fault.key or fault.text)
        return f"{what} is repeated or is not one of {listed(layout.names or ())}"
    if fault.key:
        return f"column {quoted(fault.key)} {_no_number(fault, layout)}"
    if layout.label is not None and len(cells) < layout.width:
        return f"it {width}, and field {cell + 1} {_no_number(fault, layout)}"
    return f"{layout.title(cell)} {_no_number(fault, layout)}"


def _no_number(cell: Cell, layout: Layout) -> str:
    holds = f"holds {quoted(cell.text)}"
    if cell.kind == Kind.INFINITE:
        return f"{holds}, which is not finite"
    if cell.kind == Kind.NUMBER:
        mark = layout.form.dialect.decimal_marks
        return f"{holds}, but the decimal mark here is '{mark}'; another may group digits"
    if re.fullmatch(r"-?0[xX]\w+|(?=.*\d)[\dA-F]{2,}", cell.text):
        return f"{holds}, which is not a number in decimal; hexadecimal is not read"
    if is_numeric(cell):
        return (
            f"{holds}; write numbers as -1234.5, without units or grouping, or pass --categorical"
        )
    return f"{holds}, which is not a number (for a column of words, pass --categorical)"
