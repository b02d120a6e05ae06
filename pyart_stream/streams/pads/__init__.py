"""Digitizing pads: serial ones, and USB tablets on Linux."""

from collections.abc import Callable, Iterable

from ..messages import OptionError, Report, listed, quoted, to_stderr
from .events import PadEvent, Pen, Quiet
from .isdv4 import ISDV4
from .protocol import Protocol
from .serial_pad import SerialPad
from .summa import SummaMM
from .text import TextLines
from .wacom4 import WacomIV

__all__ = ["PadEvent", "Pen", "Quiet", "WacomIV", "open_pad"]

SERIAL_PROTOCOLS: dict[str, Callable[[], Protocol]] = {
    "wacom4": WacomIV,
    "isdv4": ISDV4,
    "summa": SummaMM,
    "text": TextLines,
}


def open_pad(
    source: str,
    protocol: str | Callable[[], Protocol],
    *,
    baud: int | None = None,
    contact: float | None = None,
    report: Report = to_stderr,
) -> Iterable[PadEvent]:
    """The events of a pad, which is opened when first read and awaited when it is unplugged.

    `source` is as for `open_source`; for evdev it is an event device, or `-` for the only tablet.
    With `contact`, the pen writes above that pressure, whatever its tip switch says.
    """
    if protocol == "evdev":
        try:
            from .tablet import tablet_events
        except ImportError as error:
            raise OptionError(
                "USB tablets need Linux and python-evdev, which the extra [pad] installs."
            ) from error
        return tablet_events(None if source == "-" else source, contact, report)
    if isinstance(protocol, str):
        if protocol not in SERIAL_PROTOCOLS:
            raise OptionError(f"{quoted(protocol)} is not evdev or {listed([*SERIAL_PROTOCOLS])}.")
        protocol = SERIAL_PROTOCOLS[protocol]
    return SerialPad(source, protocol, baud, contact, report)
