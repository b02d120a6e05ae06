"""Lines of `x,y,pressure`, as a sketch for a touch panel prints them."""

import re

from ..sources import DEFAULT_BAUD
from .protocol import LONGEST_PACKET, Protocol, Sample

_COLUMNS = ("x", "y", "pressure", "time")
_SYNONYMS = dict.fromkeys(("p", "z", "force"), "pressure") | dict.fromkeys(
    ("t", "ms", "millis"), "time"
)
_NUMBER = re.compile(r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)(e[-+]?\d\d?)?", re.ASCII)  # always finite


def _cells(line: str) -> list[str]:
    line = re.sub(r"\s*[:=]\s*", ":", line.lower().replace('"', "").strip("\ufeff {},;"))
    if ";" in line or ("\t" in line and re.search(r"\d,\d", line)):  # decimal commas
        return [cell.strip() for cell in re.split("[;\t]+", line.replace(",", "."))]
    return [cell.strip() for cell in line.split("," if "," in line else None)]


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

    def decode(self, packet: re.Match[bytes]) -> Sample | None:
        line = packet[1].decode(errors="replace")
        cells = [cell.rpartition(":") for cell in _cells(line)]
        names, values = [name for name, _, _ in cells], [value for _, _, value in cells]
        if {"x", "y"} <= {*values}:
            self._header = values
            return None
        names = names if all(names) else self._header or [*_COLUMNS[: max(len(values), 3)]]
        fields = {_SYNONYMS.get(name, name): x for name, x in zip(names, values, strict=False)}
        wanted = [fields.get(name, "") for name in _COLUMNS[: 3 + ("time" in fields)]]
        if len(names) != len(values) or not all(map(_NUMBER.fullmatch, wanted)):
            if any(map(str.isdigit, line)):
                self.skipped = line
            return None
        x, y, pressure, *time = map(float, wanted)
        return Sample(x, y, pressure > 0, pressure, time[0] / 1000 if time else None)
