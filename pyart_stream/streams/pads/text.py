"""Lines of `x,y,pressure`, as a sketch for a touch panel prints them."""

import re

from ..sources import DEFAULT_BAUD
from .protocol import Protocol, Sample


def _field(names: bytes) -> bytes:
    return rb'(?:"?(?:%b)"? ?[:=] {0,8})?(-?\d{1,15}(?:\.\d{1,20})?)' % names


_GAP = rb"(?: ?[,;][ \t]{0,8}|[ \t]{1,8})"
_FIELDS = _GAP.join(map(_field, (b"x", b"y", b"p|z|pressure|force")))
_MILLISECONDS = _GAP + _field(b"t|ms|time")


class TextLines(Protocol):
    """A line counts only with both its ends, so the tail that opening a port leaves is skipped."""

    title = "x,y,pressure"
    bauds = (DEFAULT_BAUD,)
    packet = re.compile(
        rb"[\r\n][ \t{]{0,8}%b(?:%b)?[ \t,;}]{0,8}(?=[\r\n])" % (_FIELDS, _MILLISECONDS), re.I
    )
    is_paced_by_wire = False  # a board with native USB ignores the baud rate
    always_reports_lifts = False  # many sketches print only while the panel is pressed

    def decode(self, packet: re.Match[bytes]) -> Sample:
        x, y, pressure = map(float, packet.group(1, 2, 3))
        return Sample(x, y, pressure > 0, pressure, float(packet[4]) / 1000 if packet[4] else None)
