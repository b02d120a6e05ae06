"""Measures how many rows a second a live source sends."""

import time
from collections.abc import Callable

import numpy as np

from .table.rows import Rows

TOLERANCE = 1.3  # rates further apart than this are clearly different
_SECONDS = 1.0
_ARRIVALS = 10
_OUTAGE_SECONDS = 2.0
_OUTAGE_GAPS = 3  # times the usual one
# More than these is a file sent through a pipe, and shows only how fast we read.
_LARGEST_BATCH = 256
_FASTEST = 20_000


class RateMeter:
    """Times stretches of steady flow. Outages and the waits between cut blocks do not count.

    Of several devices it times one.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last: float | None = None
        self._arrivals: list[tuple[float, int]] = []  # the wait, and the rows that ended it
        self._seconds = 0.0
        self._device: str | None = None
        self._n_rows = 0  # of all the devices

    def add(self, rows: Rows) -> float | None:
        """Takes every block of raw rows. Now and then returns the rate, to three digits."""
        self._n_rows += len(rows.usable) * (self._last is not None)
        if count := self._own_rows(rows):
            now = self._clock()
            if self._last is not None:
                self._arrivals.append((now - self._last, count))
                self._seconds += now - self._last
            self._last = now
        if rows.fresh or rows.cuts or rows.suspect:
            self._last = None
        if self._seconds < _SECONDS or len(self._arrivals) < _ARRIVALS:
            return None
        arrivals, self._arrivals, self._seconds = self._arrivals, [], 0.0
        n_rows, self._n_rows = self._n_rows, 0
        usual_wait, usual_count = np.median(arrivals, axis=0).tolist()
        longest = max(_OUTAGE_SECONDS, _OUTAGE_GAPS * usual_wait)
        waits, counts = zip(*(pair for pair in arrivals if pair[0] <= longest), strict=True)
        if usual_count > _LARGEST_BATCH or n_rows > _FASTEST * sum(waits):
            return None
        return float(f"{sum(counts) / sum(waits):.3g}") if sum(waits) >= _SECONDS / 2 else None

    def _own_rows(self, rows: Rows) -> int:
        if rows.devices is None:
            return len(rows.usable)
        devices = rows.devices.tolist()
        self._device = self._device or next(filter(None, devices), None)
        return int(devices.count(self._device))


def differ(rate: float, other: float) -> bool:
    return max(rate, other) > TOLERANCE * min(rate, other)
