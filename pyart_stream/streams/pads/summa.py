"""Summagraphics MM (SummaSketch), as XFree86's driver speaks it."""

import re

import serial

from ..messages import Report
from .protocol import AWAY, Line, Protocol, Sample

OUT_OF_RANGE, BUTTON, TIP = 0x40, 0x07, 1
_LARGEST = (1 << 14) - 1

_DETECT_BAUD_AND_RESET = b" " * 10 + b"\0"
_ASK_SIZE = b"ha"  # at 500 lines an inch
# Pad 0, binary, streaming, no least move, absolute. The origin stays at the bottom left, because
# the command that moves it turns the axes of an MM 961 instead.
_START = b"0zb@I F"


def _position(b: bytes) -> tuple[int, int]:
    return b[1] | b[2] << 7, b[3] | b[4] << 7


class SummaMM(Protocol):
    title = "Summagraphics MM"
    bauds = (9600,)
    parity = serial.PARITY_ODD
    packet = re.compile(rb"[\x80-\xff][\x00-\x7f]{4}")

    def greet(self, line: Line, report: Report) -> bool:
        line.settle(_DETECT_BAUD_AND_RESET, 0.4)
        line.settle(b"B", 0.1)
        reply = line.ask(_ASK_SIZE, self.packet.pattern)
        if not reply or not all(size := _position(reply[0])):
            return False
        self.size = size
        line.send(_START)
        self.announce(report)
        return True

    def decode(self, packet: re.Match[bytes]) -> Sample:
        flags = packet[0][0]
        if flags & OUT_OF_RANGE:
            return AWAY
        x, y = _position(packet[0])
        return Sample(x, (self.size[1] if self.size else _LARGEST) - y, flags & BUTTON == TIP)
