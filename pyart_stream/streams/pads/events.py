"""What every pad reports, and the clock that it is timed by."""

from typing import NamedTuple

TICK_SECONDS = 0.05  # the longest wait for a device, which is how late a pause may be noticed
_LONGEST_STEP = 3600.0  # so that one wild time stamp cannot cost the clock its precision


class Pen(NamedTuple):
    """Where the pen is, in the pad's units with y growing downward. Only ink has a position."""

    x: float
    y: float
    down: bool
    time: float


class Quiet(NamedTuple):
    """Time has passed with no news."""

    time: float


PadEvent = Pen | Quiet | None  # None is a break: the pad was opened, or has gone


class Clock:
    """Seconds at the pad, which a busy host must not stretch into a pause.

    It advances only while the host waits for the pad, and by what a report is known to have taken.

    >>> clock = Clock()
    >>> clock.stamp(1000.0), clock.wait(0.25), clock.stamp(1000.5), clock.stamp(7.0)
    (0.0, 0.25, 0.5, 0.5)
    """

    def __init__(self) -> None:
        self.now = self.last_report = 0.0
        self._stamp: float | None = None

    def wait(self, seconds: float) -> float:
        self.now += seconds
        return self.now

    def after(self, seconds: float) -> float:
        """The time of a report that came at least `seconds` after the one before."""
        self.now = self.last_report = max(self.now, self.last_report + seconds)
        return self.now

    def stamp(self, stamp: float) -> float:
        """The time of a report that bears the device's own time stamp."""
        previous, self._stamp = self._stamp, stamp
        return self.after(0.0 if previous is None else min(stamp - previous, _LONGEST_STEP))
