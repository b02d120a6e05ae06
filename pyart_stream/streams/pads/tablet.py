"""USB tablets and touch screens on Linux, through python-evdev."""

import errno
import select
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

import evdev
from evdev.ecodes import (
    ABS_PRESSURE,
    ABS_X,
    ABS_Y,
    BTN_TOOL_PEN,
    BTN_TOOL_RUBBER,
    BTN_TOUCH,
    EV_ABS,
    EV_KEY,
    EV_SYN,
    SYN_DROPPED,
    SYN_REPORT,
)

from ..messages import InputError, Report, listed, quoted
from .events import TICK_SECONDS, Clock, PadEvent, Pen, Quiet

_RETRY_SECONDS = 0.5
_JOIN_GROUP = "Join the input group (sudo usermod -aG input $USER) and log in again."
_REASONS = {
    errno.EACCES: f"permission denied. {_JOIN_GROUP}",
    errno.ENOENT: "there is no such device. Leave SOURCE out to use the tablet that is plugged in.",
    errno.ENOTTY: "it is not an input device, such as /dev/input/event5.",
    errno.EBUSY: "another program has taken it for itself.",
}


class Tablet:
    """An open event device. It sends only changes, so its state is kept here."""

    def __init__(self, path: str) -> None:
        self.device: Any = evdev.InputDevice(path)
        codes = self.device.capabilities(absinfo=False)
        keys, axes = set(codes.get(EV_KEY, ())), set(codes.get(EV_ABS, ()))
        self._axes = axes & {ABS_X, ABS_Y, ABS_PRESSURE}
        self.can_write = BTN_TOUCH in keys and {ABS_X, ABS_Y} <= axes
        self.has_pen = self.can_write and BTN_TOOL_PEN in keys
        self._state: dict[tuple[int, int], int] = {}

    def close(self) -> None:
        self.device.close()

    def events(self, clock: Clock, contact: float | None) -> Iterator[Pen | Quiet]:
        """Raises OSError when the device is unplugged."""
        # Many tablets report a square range for an oblong surface.
        across, along = (self.device.absinfo(axis).resolution for axis in (ABS_X, ABS_Y))
        stretch = across / along if across and along else 1
        self._read_state()
        dropping = False
        while True:
            if not select.select([self.device], [], [], TICK_SECONDS)[0]:
                yield Quiet(clock.wait(TICK_SECONDS))
                continue
            for event in self.device.read():
                kind = event.type, event.code
                if kind == (EV_SYN, SYN_DROPPED):
                    dropping = True
                elif kind == (EV_SYN, SYN_REPORT):
                    if dropping:
                        self._read_state()
                    x, y = self._state[EV_ABS, ABS_X], self._state[EV_ABS, ABS_Y] * stretch
                    down = self._is_writing(contact)
                    # The state just read is newer than the events that follow, so it is no ink.
                    if not (dropping and down):
                        yield Pen(x, y, down, clock.stamp(event.timestamp()))
                    dropping = False
                else:
                    self._state[kind] = event.value

    def _read_state(self) -> None:
        self._state = {(EV_ABS, axis): self.device.absinfo(axis).value for axis in self._axes}
        self._state |= {(EV_KEY, key): 1 for key in self.device.active_keys()}

    def _is_writing(self, contact: float | None) -> bool:
        pen, eraser, touch = (
            self._state.get((EV_KEY, key)) for key in (BTN_TOOL_PEN, BTN_TOOL_RUBBER, BTN_TOUCH)
        )
        if contact is not None and ABS_PRESSURE in self._axes:
            touch = self._state[EV_ABS, ABS_PRESSURE] > contact
        return bool(touch and (pen or not self.has_pen) and not eraser)


def _tablets() -> Iterator[Tablet]:
    """Each device that can be written on, open until the next is asked for."""
    for path in sorted(evdev.list_devices()):
        with suppress(OSError), closing(Tablet(path)) as tablet:
            if tablet.can_write:
                yield tablet


def _the_only_pen() -> str:
    pens = {tablet.device.path: tablet.device.name for tablet in _tablets() if tablet.has_pen}
    if not pens:
        raise InputError(f"No tablet with a pen can be opened. Is one plugged in? {_JOIN_GROUP}")
    if len(pens) > 1:
        choices = listed([f"{path} ({name})" for path, name in pens.items()])
        raise InputError(f"There are several tablets: {choices}. Choose one of them as SOURCE.")
    return str(*pens)


def _identity(tablet: Tablet) -> tuple[object, ...]:
    return tablet.device.name, tablet.device.uniq, tablet.has_pen


def _take(path: str) -> Tablet:
    try:
        tablet = Tablet(path)
        if not tablet.can_write:
            raise InputError(
                f"{path} is {quoted(tablet.device.name)}, which is not for writing on."
            )
        tablet.device.grab()  # or else writing would also click on the desktop
    except OSError as error:
        reason = _REASONS.get(error.errno or 0, f"{error.strerror}.")
        raise InputError(f"Cannot open {path}: {reason}") from error
    return tablet


def tablet_events(path: str | None, contact: float | None, report: Report) -> Iterator[PadEvent]:
    """The events of a device, or of the only pen tablet. It is awaited when it is unplugged."""
    tablet, clock = _take(path or _the_only_pen()), Clock()
    identity, name = _identity(tablet), quoted(tablet.device.name, 80)
    while True:
        report(f"Reading {name} at {tablet.device.path}.")
        with suppress(OSError), closing(tablet):
            yield None
            yield from tablet.events(clock, contact)
        report(f"{name} is gone. Waiting for it to come back.")
        gone = tablet
        while tablet is gone:
            yield None
            time.sleep(_RETRY_SECONDS)
            # It may come back under another number, and its old one may be a keyboard's by then.
            paths = [other.device.path for other in _tablets() if _identity(other) == identity]
            if len(paths) == 1 or gone.device.path in paths:
                with suppress(InputError):
                    tablet = _take(paths[0] if len(paths) == 1 else gone.device.path)
