"""The last seconds of each channel, thinned to what a screen can show."""

import math
from collections import deque
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from ...models.table import Floats, Table
from ...streams.table.rows import Rows
from ..link import State

SECONDS = 12.0
MOST_CHANNELS = 64
_POINT_SECONDS = 0.02
_BURST_SECONDS = 1.0  # rows that come together are spread over the wait for them, up to this
_RATE_SECONDS = 3.0
_MOST_VALUES = 1 << 16  # looked at in one tick: a flood is sampled


class Point(NamedTuple):
    """The range of each channel's values in a short time. NaN where there were none."""

    time: float
    low: Floats
    high: Floats


class Trace:
    def __init__(self, now: float) -> None:
        self.heard_at: float | None = None  # when the latest usable row came
        self._points: deque[Point] = deque(maxlen=round(SECONDS / _POINT_SECONDS))
        self._counts: deque[tuple[float, int, int]] = deque([(now, 0, 0)])  # usable and bad rows
        self._latest: Table | None = None
        self._ticked_at = now

    def tick(self, now: float, blocks: list[Rows]) -> None:
        """Takes the blocks that have come since the last tick."""
        blocks = [rows for rows in blocks if len(rows.usable) and not rows.repeated]
        tables = [rows.features for rows in blocks if len(rows.labels.codes)]
        usable = sum(len(table.values) for table in tables)
        if blocks:
            self._counts.append((now, usable, sum(len(rows.usable) for rows in blocks) - usable))
        while len(self._counts) > 2 and self._counts[0][0] < now - _RATE_SECONDS:
            self._counts.popleft()
        if tables:
            self._add(tables, usable, now)
        self._ticked_at = now

    def _add(self, tables: list[Table], count: int, now: float) -> None:
        latest, width = tables[-1], tables[-1].values.shape[1]
        if self._latest and self._latest.values.shape[1] != width:
            self._points.clear()
        step = 1 + count * min(width, MOST_CHANNELS) // _MOST_VALUES
        values = np.concatenate(
            [x.values[::step, :MOST_CHANNELS] for x in tables if x.values.shape[1] == width]
        )
        values[:, [column for column in latest.text if column < MOST_CHANNELS]] = np.nan
        span = min(now - (self.heard_at or self._ticked_at), _BURST_SECONDS)
        low, high = envelope(values, values, max(round(span / _POINT_SECONDS), 1))
        times = now - span * np.arange(len(low))[::-1] / len(low)
        self._points.extend(map(Point, times.tolist(), low, high))
        self._latest, self.heard_at = latest, now

    def since(self, time: float, most: int) -> list[list[Any]]:
        """At most so many points, for a page. Peaks survive the thinning."""
        points = [*takewhile(lambda point: point.time > time, reversed(self._points))][::-1]
        if not points:
            return []
        times, lows, highs = map(np.array, zip(*points, strict=True))
        low, high = envelope(lows, highs, most)
        ends = envelope(times, times, most)[1].tolist()
        return [*map(list, zip(ends, as_lists(low), as_lists(high), strict=True))]

    def channels(self) -> State:
        if self._latest is None:
            return {"names": [], "count": 0}
        count = self._latest.values.shape[1]
        names = self._latest.names or [f"x{column + 1}" for column in range(count)]
        return {"names": [*map(str, names[:MOST_CHANNELS])], "count": count}

    def words(self) -> dict[int, str]:
        """The latest value in each column of text."""
        if self._latest is None:
            return {}
        row, text = self._latest.values[-1], self._latest.text
        shown = (x for x in text if x < MOST_CHANNELS and not math.isnan(row[x]))
        return {column: text[column][int(row[column])] for column in shown}

    def rates(self, now: float) -> tuple[float, float]:
        """Usable and bad rows a second, lately. Both are 0 once the usual gap is long past."""
        (start, _, _), *counts = self._counts
        if not counts:
            return 0.0, 0.0
        end = counts[-1][0]
        if now - end > max(2 * _BURST_SECONDS, 3 * (end - start) / len(counts)):
            return 0.0, 0.0
        _, usable, bad = (sum(column) / (end - start) for column in zip(*counts, strict=True))
        return usable, bad


def envelope(low: Floats, high: Floats, most: int) -> tuple[Floats, Floats]:
    """The least and the greatest in each of up to `most` even stretches of the rows."""
    if len(low) <= most:
        return low, high
    starts = np.arange(most) * len(low) // most
    return np.fmin.reduceat(low, starts), np.fmax.reduceat(high, starts)


def as_lists(values: Floats) -> list[list[float | None]]:
    """For JSON, which has no NaN."""
    return [[x if math.isfinite(x) else None for x in row] for row in values.tolist()]
