"""Wacom protocol IV, as the Linux driver wacom_serial4 and inputattach speak it."""

import re

from ..messages import Report, quoted
from .protocol import AWAY, Line, Protocol, Sample

IN_RANGE, STYLUS = 0x40, 0x20
TIP = 1

_RESET_BAUDS = (38400, 19200, 9600)
_MODEL = rb"~#([A-Z]{2})[ -}]*"
_GRAPHIRE, _GRAPHIRE_SIZE = "ET", (5103, 3711)
_START = b"MU1\rOC1\r~M0\r~M1\rIT0\rIN0\rSR\rZF1\rST\r"
_START_CINTIQ = b"OC1\rIT0\rSR\rST\r"
_STARTS = {
    "UD": _START,  # Digitizer II
    "KT": _START,  # ArtPad
    _GRAPHIRE: _START,
    "CT": b"PH1\rST\r",  # PenPartner
    "PL": _START_CINTIQ,
    "DT": _START_CINTIQ,
}
_NINE_BITS = re.compile(r"ET|(PL|DT)-(55|71|80)")
_SEVEN_BITS = re.compile(r"(UD|KT).*V1\.[0-2]\b")


class WacomIV(Protocol):
    """`pressure_bits` overrides the model's, on which drivers disagree for ROM 1.2."""

    title = "Wacom IV"
    bauds = (9600,)
    packet = re.compile(rb"[\x80-\xff][\x00-\x7f]{6}")

    def __init__(self, pressure_bits: int | None = None) -> None:
        super().__init__()
        self._given_bits = pressure_bits
        self._suit("")

    def _suit(self, model: str) -> None:
        by_model = 9 if _NINE_BITS.match(model) else 7 if _SEVEN_BITS.match(model) else 8
        self._pressure_bits = self._given_bits or by_model
        self._eraser = 8 if model.startswith(_GRAPHIRE) else 4

    def greet(self, line: Line, report: Report) -> bool:
        baud = line.baud
        for former in _RESET_BAUDS:  # another driver may have left the pad at any of them
            line.configure(baudrate=former)
            line.settle(b"\r$", 0.25)
            line.settle(b"\r#", 0.075)
        line.configure(baudrate=baud)
        line.settle(b"SP\r", 0.03)
        if not (reply := line.ask(b"~#", _MODEL)):
            return False
        model, family = reply[0][2:].decode(), reply[1].decode()
        self._suit(model)
        if family not in _STARTS:
            report(f"The Wacom model {quoted(model)} is unknown. Trying it as a Digitizer II.")
        if family == _GRAPHIRE:
            self.size = _GRAPHIRE_SIZE
        elif size := line.ask(b"~C\r", rb"~C0*([1-9]\d{2,5}),0*([1-9]\d{2,5})"):
            self.size = int(size[1]), int(size[2])
        line.send(_STARTS.get(family, _START))
        self.announce(report, model, f"pressure up to {(1 << self._pressure_bits) - 1}")
        return True

    def decode(self, packet: re.Match[bytes]) -> Sample:
        b = packet[0]
        if not b[0] & IN_RANGE:
            return AWAY
        x = (b[0] & 3) << 14 | b[1] << 7 | b[2]
        y = (b[3] & 3) << 14 | b[4] << 7 | b[5]
        buttons = b[3] >> 3
        if not b[0] & STYLUS:
            return Sample(x, y, bool(buttons & TIP))
        if buttons & self._eraser:  # it does not write
            return Sample(x, y)
        nine_bits = (b[6] ^ 0x40) << 2 | (b[3] & 4) >> 1 | (b[0] & 4) >> 2
        return Sample(x, y, bool(buttons & TIP), nine_bits >> (9 - self._pressure_bits))
