"""Notices that a device's readings have stopped, by its own pace."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from .sources import PAUSE_SECONDS
from .table.rows import Rows

SILENCE_SECONDS = 2.0
_SILENT_GAPS = 3  # a slow sensor is silent after this many of its usual gaps


class Silence(NamedTuple):
    device: str | None
    seconds: float
    has_rows: bool  # they still come, but hold no reading


class _Pace:
    def __init__(self, now: float) -> None:
        self.heard, self.sent = now, -math.inf  # when the latest reading came, and row of any kind
        self.gaps = deque([0.0, 0.0], maxlen=32)

    def is_overdue(self, now: float) -> bool:
        gap = now - self.heard
        # The longest gap may have been an outage.
        return gap > SILENCE_SECONDS and gap > _SILENT_GAPS * sorted(self.gaps)[-2]


class Silences:
    """With a key, a device is missed only once it has been heard."""

    def __init__(self, is_keyed: bool, clock: Callable[[], float]) -> None:
        self._clock, self._stalled = clock, 0.0
        self._called_at = self._looked_at = now = clock()
        self._paces: dict[str | None, _Pace] = {} if is_keyed else {None: _Pace(now)}

    def listen(self, rows: Rows) -> list[Silence]:
        """Takes every block of raw rows, pauses too, and gives the devices that are overdue.

        Bad or empty rows are no readings: behind a front end they would get no answer at all.
        """
        now = self._now(rows)
        if rows.devices is not None:
            self._hear_each(rows, rows.devices.tolist(), now)
        elif pace := self._paces.get(None):
            values = rows.features.values
            pace.sent = now if len(rows.usable) else pace.sent
            if values.size and not (math.isnan(values.item(0)) and np.isnan(values).all()):
                pace.gaps.append(now - pace.heard)
                pace.heard = now
                return []
        if rows.devices is not None and now - self._looked_at < PAUSE_SECONDS:
            return []  # blocks may come a thousand times as often
        self._looked_at = now
        return [
            Silence(device, now - pace.heard, now - pace.sent < PAUSE_SECONDS)
            for device, pace in self._paces.items()
            if pace.is_overdue(now)
        ]

    def _now(self, rows: Rows) -> float:
        """Less the time that the run itself was held up. A source that is only quiet gives pauses,
        and after a hold-up the rows of most devices are still waiting behind this block."""
        now = self._clock()
        if rows.devices is not None and now - self._called_at > 2 * PAUSE_SECONDS:
            self._stalled += now - self._called_at
        self._called_at = now
        return now - self._stalled

    def _hear_each(self, rows: Rows, devices: list[str | None], now: float) -> None:
        paces, senders = self._paces, _named(devices)
        paces.pop(None, None)  # a recording shows only now that it has a key
        for device in senders:
            if device not in paces:
                paces[device] = _Pace(now)
            paces[device].sent = now
        is_reading = rows.usable.copy()
        is_reading[rows.usable] = ~np.isnan(rows.features.values).all(axis=1)
        for device in senders if is_reading.all() else _named(compress(devices, is_reading)):
            pace = paces[device]
            pace.gaps.append(now - pace.heard)
            pace.heard = now


def _named(devices: Iterable[str | None]) -> list[str]:
    return list(filter(None, dict.fromkeys(devices)))
