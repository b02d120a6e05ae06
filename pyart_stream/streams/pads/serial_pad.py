"""A pad on a serial port: greeted until it answers, read, and greeted again when it comes back."""

import itertools
import math
import time
from collections.abc import Callable, Iterator

import serial

from ..messages import InputError, Report
from ..sources import PAUSE_SECONDS
from ..sources.opening import open_source
from ..sources.ports import port_chunks, read_block
from ..table.faults import RateLimit
from .events import TICK_SECONDS, Clock, PadEvent, Pen, Quiet
from .protocol import AWAY, Line, Protocol, Sample

_BITS_A_BYTE = 10
_LOST_LIFT_SECONDS = 2.0  # a pen that is down and silent for this long has been lifted
_UNREPORTED_LIFT_SECONDS = 0.1  # the same, of a pad that has never reported a lift
_LEAP = 1 / 8  # of the pad's width; no hand moves that far between two packets
_GARBAGE_BYTES = 1000
_GREETINGS_BEFORE_HINT = 4


class SerialPad:
    """The events of a port, or of a capture in a file or pipe, which is not greeted."""

    def __init__(
        self,
        name: str,
        protocol: Callable[[], Protocol],
        baud: int | None,
        contact: float | None,
        report: Report,
    ) -> None:
        self._name, self._new_protocol = name, protocol
        self._contact, self._report = contact, report
        self._protocol = protocol()
        self._bauds = (baud,) if baud else self._protocol.bauds
        self._baud = self._bauds[0]
        self._clock, self._warnings = Clock(), RateLimit()
        self._last, self._doubted = AWAY, AWAY
        self._has_lifted = self._has_spoken = False

    def __iter__(self) -> Iterator[PadEvent]:
        source = open_source(self._name, baud=self._baud, report=self._report)
        if source.baud:
            chunks = port_chunks(self._name, self._baud, self._report, self._greet_and_read)
        else:
            chunks = itertools.chain([b"\n"], source.chunks, [b"\n"])  # its lines are all whole
        longest_wait = TICK_SECONDS if source.baud else PAUSE_SECONDS if source.live else 0.0
        received, asked = 0, time.monotonic()
        for chunk in chunks:
            self._clock.wait(min(time.monotonic() - asked, longest_wait))
            if chunk is None:
                self._protocol, self._last, self._doubted = self._new_protocol(), AWAY, AWAY
                yield None
            else:
                yield from self._decode(chunk) if chunk else self._silence()
                for note in self._protocol.notes:
                    if self._warnings.allows():
                        self._report(note)
                self._protocol.notes.clear()
                before, received = received, received + len(chunk)
                if source.live and before < _GARBAGE_BYTES <= received and not self._has_spoken:
                    self._report(f"{self._no_packets()} Check --pad and --baud.")
            asked = time.monotonic()
        if not self._has_spoken:
            raise InputError(self._no_packets())

    def _no_packets(self) -> str:
        return f"{self._name} has sent no {self._protocol.title} reports of a pen."

    def _greet_and_read(self, port: serial.Serial) -> Iterator[bytes]:
        line = Line(port)
        for attempt, baud in enumerate(itertools.cycle(self._bauds), 1):
            self._baud = baud
            line.configure(baudrate=baud, parity=self._protocol.parity)
            if self._protocol.greet(line, self._report):
                break
            if attempt == _GREETINGS_BEFORE_HINT:
                self._report(
                    f"No {self._protocol.title} pad answers on {self._name}. Still trying. "
                    "Check its power and cable, and --pad."
                )
            yield b""
        yield line.heard
        while True:
            yield read_block(port, TICK_SECONDS)

    def _silence(self) -> Iterator[PadEvent]:
        yield from self._lift_after_gap(self._clock.last_report)
        yield Quiet(self._clock.now)

    def _lift_after_gap(self, since: float) -> Iterator[Pen]:
        reports_lifts = self._protocol.always_reports_lifts or self._has_lifted
        limit = _LOST_LIFT_SECONDS if reports_lifts else _UNREPORTED_LIFT_SECONDS
        if self._last.down and self._clock.now - since > limit:
            self._last = self._doubted = AWAY
            yield Pen(AWAY.x, AWAY.y, False, since)

    def _decode(self, chunk: bytes) -> Iterator[Pen]:
        protocol, clock = self._protocol, self._clock
        byte_seconds = _BITS_A_BYTE / self._baud if protocol.is_paced_by_wire else 0.0
        leap = _LEAP * protocol.size[0] if protocol.size else math.inf
        for sample, length in protocol.read(chunk):
            previous, stamp = clock.last_report, sample.stamp
            now = clock.after(length * byte_seconds) if stamp is None else clock.stamp(stamp)
            if now - previous > _UNREPORTED_LIFT_SECONDS:
                yield from self._lift_after_gap(previous)
            if self._contact is not None and sample.pressure is not None:
                sample = sample._replace(down=sample.pressure > self._contact)
            self._has_spoken = True
            for believed in self._believed(sample, leap):
                self._last = believed
                self._has_lifted |= not believed.down
                yield Pen(believed.x, believed.y, believed.down, now)

    def _believed(self, sample: Sample, leap: float) -> list[Sample]:
        """Lost bytes can splice two packets into one, and there is no checksum to show it.

        So a leap waits for the next packet, and counts only if the pen has stayed there.
        """
        doubted, self._doubted = self._doubted, AWAY
        step = math.hypot(sample.x - self._last.x, sample.y - self._last.y)  # NaN with AWAY
        if doubted is not AWAY and math.dist(sample[:2], doubted[:2]) < step:
            return [doubted, sample]
        if step > leap:
            self._doubted = sample
            return []
        return [sample]
