"""A pad that exists only as a pseudo-terminal, and speaks any of the serial protocols on it."""

import os
import select
import termios
import threading
import tty
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..messages import Report, to_stderr
from . import open_pad
from .events import TICK_SECONDS, PadEvent, Pen, Quiet

WIDTH, HEIGHT = 6400, 4800
_CORNER, _CHARACTER_SIZE = 1000, 500
LINE_SIZE = WIDTH - _CORNER
_PAUSE_SECONDS = 1.0
_TEXT_REPORT_SECONDS = 0.01
_LONGEST_COMMAND = 16
_WRITE_BYTES = 4096
_BAUDS = {termios.B9600: 9600, termios.B19200: 19200, termios.B38400: 38400}


class Firmware(NamedTuple):
    """`replies` maps queries to answers. The pad hears only at `baud`, and waits for `start`."""

    encode: Callable[[Pen], bytes]
    replies: dict[bytes, bytes]
    start: bytes | None = None
    baud: int | None = None


def _wacom4(pen: Pen) -> bytes:
    x, y = int(pen.x), int(pen.y)
    touch, pressure = (0x08, 0x24) if pen.down else (0, 0x40)
    across = [0xE0 | touch | x >> 14, x >> 7 & 127, x & 127]
    return bytes([*across, touch | y >> 14, y >> 7 & 127, y & 127, pressure])


def _isdv4_packet(flags: int, x: int, y: int, pressure: int) -> bytes:
    low_bits = (x & 3) << 5 | (y & 3) << 3 | pressure >> 7
    return bytes(
        [flags, x >> 9, x >> 2 & 127, y >> 9, y >> 2 & 127, pressure & 127, low_bits, 0, 0]
    )


def _isdv4(pen: Pen) -> bytes:
    return _isdv4_packet(0xA0 | pen.down, int(pen.x), int(pen.y), 200 * pen.down)


def _summa(pen: Pen) -> bytes:
    x, y = int(pen.x), HEIGHT - int(pen.y)
    return bytes([0x98 | pen.down, x & 127, x >> 7, y & 127, y >> 7])


def _text(pen: Pen) -> bytes:
    return b"%d,%d,%d,%d\r\n" % (pen.x, pen.y, 200 * pen.down, round(1000 * pen.time))


_WACOM_REPLIES = {b"~#": b"~#KT-0405-R00 V1.3-6\r", b"~C\r": b"~C%05d,%05d\r" % (WIDTH, HEIGHT)}
FIRMWARES = {
    "wacom4": Firmware(_wacom4, _WACOM_REPLIES, b"ST\r", 9600),
    "isdv4": Firmware(
        _isdv4, {b"*": _isdv4_packet(0xC0, WIDTH, HEIGHT, 255) + b"\0\1"}, b"1", 38400
    ),
    "summa": Firmware(_summa, {b"a": _summa(Pen(WIDTH, 0, False, 0))}, b"F", 9600),
    "text": Firmware(_text, {}),
}


def _placed(strokes: Sequence[Any], size: int) -> list[list[list[int]]]:
    """In the pad's units. Whole coordinates that fit are only moved, so that nothing is rounded."""
    points = np.concatenate(strokes)
    scale = size / (np.ptp(points, axis=0).max() or 1)
    if not (points % 1).any():
        scale = min(scale, 1)
    moved = (np.asarray(stroke) - points.min(axis=0) for stroke in strokes)
    return [np.rint(_CORNER + scale * stroke).astype(int).tolist() for stroke in moved]


class VirtualPad:
    """While entered, `port` is the name of a serial device with a pad on it.

    It sends as fast as the host reads. The pauses between characters are in the packets.
    """

    def __init__(self, protocol: str, firmware: Firmware | None = None) -> None:
        self.protocol, self._firmware = protocol, firmware or FIRMWARES[protocol]
        self._is_started = self._firmware.start is None
        self._heard, self._replies, self._unsent = b"", bytearray(), bytearray()
        self._time = 0.0
        self._unplugged = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> "VirtualPad":
        self._pad_end, self._host_end = os.openpty()
        tty.setraw(self._host_end)
        os.set_blocking(self._pad_end, False)
        self.port = os.ttyname(self._host_end)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._unplugged.set()
        self._thread.join()
        os.close(self._pad_end)
        os.close(self._host_end)

    def send(self, data: bytes) -> None:
        """Queue bytes, to go once the host has started the pad."""
        self._unsent += data

    def write(self, strokes: Sequence[Any], size: int = _CHARACTER_SIZE) -> None:
        """Queue some ink, and a pause. With the text protocol, open the port first."""
        packets = []
        for stroke in _placed(strokes, size):
            packets += [self._packet(stroke[0], False)] * 2  # the first may be taken for a tail
            packets += [self._packet(point, True) for point in stroke]
            packets.append(self._packet(stroke[-1], False))
        self._time += _PAUSE_SECONDS
        hover, baud = self._packet(stroke[-1], False), self._firmware.baud
        repeats = round(_PAUSE_SECONDS * baud / 10 / len(hover)) if baud else 1
        self.send(b"".join(packets) + hover * repeats)

    def play(
        self,
        characters: Iterable[Sequence[Any]],
        report: Report = to_stderr,
        size: int = _CHARACTER_SIZE,
    ) -> Iterator[PadEvent]:
        """Write each list of strokes, and give what a host reads from the port until the last."""
        events = iter(open_pad(self.port, self.protocol, report=report))
        yield next(events)  # opening a port drops its input
        for strokes in characters:
            self.write(strokes, size)
        was_done = False
        for event in events:
            if was_done and isinstance(event, Quiet):
                return
            was_done = not self._unsent and isinstance(event, Quiet)
            yield event

    @property
    def host_baud(self) -> int | None:
        *_, speed, _ = termios.tcgetattr(self._host_end)
        return _BAUDS.get(speed)

    def reply(self, data: bytes) -> None:
        self._replies += data

    def hear(self, data: bytes) -> None:
        if self._firmware.baud not in (None, self.host_baud):
            return
        for byte in data:
            self._heard = self._heard[-_LONGEST_COMMAND:] + bytes([byte])
            self._is_started |= self._heard.endswith(self._firmware.start or b"")
            for query, reply in self._firmware.replies.items():
                if self._heard.endswith(query):
                    self.reply(reply)

    def _packet(self, point: list[int], down: bool) -> bytes:
        self._time += _TEXT_REPORT_SECONDS
        return self._firmware.encode(Pen(point[0], point[1], down, self._time))

    def _serve(self) -> None:
        wire = [self._pad_end]
        while not self._unplugged.is_set():
            due = self._replies or (self._unsent if self._is_started else bytearray())
            readable, writable, _ = select.select(wire, wire if due else [], [], TICK_SECONDS)
            if writable:
                del due[: os.write(self._pad_end, due[:_WRITE_BYTES])]
            if readable:
                self.hear(os.read(self._pad_end, _WRITE_BYTES))
