"""Lines of `x,y,pressure`, as a sketch for a touch panel prints them."""

import csv
import re

from ..messages import quoted
from ..sources.opening import DEFAULT_BAUD
from .protocol import LONGEST_PACKET, Protocol, Sample

_COLUMNS = ("x", "y", "pressure", "time")
_SYNONYMS = dict.fromkeys(("p", "z", "force"), "pressure") | dict.fromkeys(
    ("t", "ms", "millis"), "time"
)
# Always finite.
_NUMBER = re.compile(r"[-+]?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d\d?)?", re.ASCII)
_MAYBE_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


def _cells(line: str) -> list[str]:
    line = re.sub(r"\s*[:=]\s*", ":", line.lower().replace("\0", "?").strip("\ufeff {}"))
    if ";" in line:
        delimiter = ";"
    elif "," in line and not ("\t" in line and re.search(r"\d,\d", line)):  # decimal commas
        delimiter = ","
    else:
        delimiter, line = " ", " ".join(line.split())
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip(' \t"') for cell in cells]


class TextLines(Protocol):
    """A line counts only with both its ends, so the tail that opening a port leaves is skipped.

    Each line is judged alone and at once, where a table's reader waits to see what the lines share.
    """

    title = "x,y,pressure"
    bauds = (DEFAULT_BAUD,)
    packet = re.compile(rb"[\r\n]([^\r\n]{1,%d})(?=[\r\n])" % (LONGEST_PACKET - 1))
    is_paced_by_wire = False  # a board with native USB ignores the baud rate
    always_reports_lifts = False  # many sketches print only while the panel is pressed

    def __init__(self) -> None:
        super().__init__()
        self._header: list[str] = []
        self._decimal_marks: set[str] = set()  # seen in a number that can be read only one way

    def decode(self, packet: re.Match[bytes]) -> Sample | None:
        line = packet[1].decode(errors="replace")
        cells = _cells(line)
        while len(cells) > len(self._header) and not cells[-1]:
            cells.pop()
        if "x" in cells and "y" in cells:
            self._header = cells
            return None
        numbers = self._numbers(cells)
        if not (numbers and all(map(_NUMBER.fullmatch, numbers))):
            if any(map(str.isdigit, line)):
                self.notes.append(f"Skipped {quoted(line)}, which is not {self.title}.")
        elif unclear := self._unclear(numbers, line):
            self.notes.append(
                f"Skipped {quoted(line)}: {unclear} may have a mark for thousands. "
                "Write numbers without one, or with commas between them."
            )
        else:
            x, y, pressure, *time = (float(number.replace(",", ".")) for number in numbers)
            return Sample(x, y, pressure > 0, pressure, time[0] / 1000 if time else None)
        return None

    def _numbers(self, cells: list[str]) -> list[str]:
        """The texts of x, y, pressure and any time; none if the line has the wrong length."""
        if all(":" in cell for cell in cells):
            names = [cell.rpartition(":")[0] for cell in cells]
        else:
            names = self._header or [*_COLUMNS[: len(cells)]]
        if len(names) != len(cells):
            return []
        pairs = zip(names, cells, strict=True)
        fields = {_SYNONYMS.get(name, name): cell.rpartition(":")[2] for name, cell in pairs}
        return [fields.get(name, "") for name in _COLUMNS[: 4 if fields.get("time") else 3]]

    def _unclear(self, numbers: list[str], line: str) -> str | None:
        """A number like 1.400, in a line that a spreadsheet of any country may have written."""
        if not re.search('[;\t]|"[-+]?[0-9]', line):
            return None
        doubtful = [*filter(None, map(_MAYBE_GROUPED.fullmatch, numbers))]
        clear = "".join(number for number in numbers if not _MAYBE_GROUPED.fullmatch(number))
        self._decimal_marks |= {*clear} & {*".,"}
        return next((found[0] for found in doubtful if found[1] not in self._decimal_marks), None)
