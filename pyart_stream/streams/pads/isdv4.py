"""Wacom ISDV4, the digitizers of Tablet PCs, as the Linux driver wacom_w8001 speaks it."""

import re

from ..messages import Report
from .protocol import AWAY, Line, Protocol, Sample

IN_RANGE, ERASER, TIP = 0x20, 0x04, 0x01
_SMALLEST_SIDE = 2000  # 2 cm. At the wrong rate a reply can be well formed, but absurd.


def _fields(b: bytes) -> tuple[int, int, int]:
    """x, y and pressure; or, of the reply to a query, their largest values."""
    x = b[1] << 9 | b[2] << 2 | b[6] >> 5 & 3
    y = b[3] << 9 | b[4] << 2 | b[6] >> 3 & 3
    return x, y, (b[6] & 7) << 7 | b[5]


class ISDV4(Protocol):
    title = "Wacom ISDV4"
    bauds = (38400, 19200)
    packet = re.compile(rb"[\x80-\x8f\xa0-\xaf][\x00-\x7f]{8}")  # neither a reply nor a finger

    def __init__(self) -> None:
        super().__init__()
        self._is_eraser: bool | None = None

    def greet(self, line: Line, report: Report) -> bool:
        line.settle(b"0", 0.25)
        if not (reply := line.ask(b"*", rb"[\xc0-\xff][\x00-\x7f]{10}")):
            return False
        width, height, pressure = _fields(reply[0])
        if min(width, height) < _SMALLEST_SIDE:
            return False
        self.size = width, height
        line.send(b"1")
        self.announce(report, f"{line.baud} baud", f"pressure up to {pressure}")
        return True

    def decode(self, packet: re.Match[bytes]) -> Sample:
        flags = packet[0][0]
        if not flags & IN_RANGE:
            self._is_eraser = None
            return AWAY
        if self._is_eraser is not False:  # set later than on arrival, the bit is a side switch
            self._is_eraser = bool(flags & ERASER)
        x, y, pressure = _fields(packet[0])
        return Sample(x, y) if self._is_eraser else Sample(x, y, bool(flags & TIP), pressure)
