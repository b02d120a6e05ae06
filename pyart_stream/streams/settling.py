"""Decides when one device's verdicts have settled on another."""

from collections import defaultdict, deque
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .alarms import Cause, Verdict


class Settling:
    """A verdict is settled when it has `settle` of the last one and a half times as many."""

    def __init__(self, settle: int) -> None:
        self.current: Verdict | None = None
        self._settle = settle
        self._recent: deque[Verdict] = deque(maxlen=settle + settle // 2)
        self._counts: defaultdict[Verdict, int] = defaultdict(int)  # of the recent ones

    def rows_that_count(self, codes: NDArray[np.intp] | list[int]) -> Iterable[int]:
        """Once equal verdicts fill the recent ones, more of them change nothing."""
        if len(codes) < 2 * self._settle:
            return range(len(codes))
        every = np.arange(len(codes))
        starts = np.maximum.accumulate(every * (np.diff(codes, prepend=codes[0]) != 0))
        rows: list[int] = np.flatnonzero(every - starts < 2 * self._settle).tolist()
        return rows

    def settles(self, verdict: Verdict) -> bool:
        recent, counts = self._recent, self._counts
        if len(recent) == recent.maxlen:
            counts[recent[0]] -= 1
        recent.append(verdict)
        counts[verdict] += 1
        if verdict == self.current:
            return False
        # All the causes count together to raise an alarm, and each alone to take over from another.
        is_raising = isinstance(verdict, Cause) and not isinstance(self.current, Cause)
        count = sum(counts[cause] for cause in Cause) if is_raising else counts[verdict]
        if count >= self._settle:
            self.current = verdict
        return count >= self._settle

    def fall_silent(self) -> None:
        self.current = Cause.SILENT
        self._recent.clear()
        self._counts.clear()
