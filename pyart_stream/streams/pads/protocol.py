"""What the serial protocols share: asking a pad questions, and finding packets in its bytes."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar, NamedTuple

import serial

from ..messages import Report
from ..sources.ports import PORT_ERRORS, read_block
from .events import TICK_SECONDS

_REPLY_SECONDS = 0.5
LONGEST_PACKET = 256


class Sample(NamedTuple):
    """One packet. `stamp` is the pad's own time in seconds, if it sends one."""

    x: float
    y: float
    down: bool = False
    pressure: float | None = None
    stamp: float | None = None


AWAY = Sample(math.nan, math.nan)  # out of range, where a pad's coordinates mean nothing


class Line:
    """The host's side of a greeting. What is heard and is no reply stays in `heard`."""

    def __init__(self, port: serial.Serial) -> None:
        self.heard = b""
        self._port = port

    @property
    def baud(self) -> int:
        return self._port.baudrate

    def configure(self, **settings: int | str) -> None:
        with suppress(*PORT_ERRORS):  # a pseudo-terminal refuses parity, and works without it
            self._port.apply_settings(settings)

    def send(self, command: bytes) -> None:
        self._port.write(command)

    def settle(self, command: bytes, seconds: float) -> None:
        """Send a command that takes time, and drop all that was heard until then."""
        self.send(command)
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            read_block(self._port, TICK_SECONDS)
        self.heard = b""

    def ask(self, command: bytes, reply: bytes) -> re.Match[bytes] | None:
        """The reply, a regular expression, once other bytes or a silence show that it is whole."""
        self.send(command)
        deadline = time.monotonic() + _REPLY_SECONDS
        while True:
            self.heard += (block := read_block(self._port, TICK_SECONDS))
            found = re.search(reply, self.heard)
            if found and (not block or found.end() < len(self.heard)):
                self.heard = self.heard[: found.start()] + self.heard[found.end() :]
                return found
            if not found and time.monotonic() > deadline:
                return None


class Protocol:
    """One connection to a pad. `size` is its largest x and y, once it has told them."""

    title: ClassVar[str]
    bauds: ClassVar[tuple[int, ...]]
    packet: ClassVar[re.Pattern[bytes]]
    parity: ClassVar[str] = serial.PARITY_NONE
    is_paced_by_wire: ClassVar[bool] = True
    always_reports_lifts: ClassVar[bool] = True

    def __init__(self) -> None:
        self.size: tuple[int, int] | None = None
        self.notes: list[str] = []  # on packets that looked like data, and were not
        self._unread = b""

    def greet(self, line: Line, report: Report) -> bool:
        """Try once to start the pad, and tell whether it answered."""
        return True

    def decode(self, packet: re.Match[bytes]) -> Sample | None:
        raise NotImplementedError

    def read(self, chunk: bytes) -> Iterator[tuple[Sample, int]]:
        """Each whole packet and its length. Searching for them skips whatever is broken."""
        data, end = self._unread + chunk, 0
        for packet in self.packet.finditer(data):
            end = packet.end()
            if sample := self.decode(packet):
                yield sample, len(packet[0])
        self._unread = data[end:][-LONGEST_PACKET:]

    def announce(self, report: Report, *details: str) -> None:
        size = [f"{self.size[0]} by {self.size[1]} points"] if self.size else []
        report(f"Found a {', '.join([f'{self.title} pad', *details, *size])}.")
