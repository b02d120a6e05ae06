"""Reduces a stream of answers to its settled changes, for driving other programs."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..models import Decision, Learner
from ..models.answers import FAMILIAR
from ..models.table import Label
from ..rules.why import Reading
from .alarms import Cause, Judge, Verdict, finding
from .learning import Answered
from .table.rows import PAUSE, Rows

MAX_SETTLE = 10_000
SILENCE_SECONDS = 2.0
_SILENT_GAPS = 3  # a slow sensor is silent after this many of its usual gaps


@dataclass
class Settled(Decision):
    """A settled change. `number` counts the rows, windows, gestures or sounds so far, and `time` is
    in seconds since the epoch. `device` is None without a key."""

    number: int
    device: str | None
    time: float = field(compare=False)


@dataclass
class Alarm(Settled):
    """One to no label. `cause` is "silent", "missing", "stuck" or "unusual". `detail` says what is
    off, and `readings` has the unusual values beside their usual ranges."""

    cause: str
    detail: str
    readings: Sequence[Reading]


class Change(NamedTuple):
    """The label is None for an alarm, whose fields the last ones are."""

    label: Label | None
    confidence: float
    row: int | None = None  # the data row that settled it
    rows: Rows = PAUSE  # and that row's block
    time: float = 0.0
    cause: str | None = None
    detail: str = ""
    device: str | None = None  # if the source has a key
    readings: Sequence[Reading] = ()
    number: int = 0

    def decision(self) -> Settled:
        ranking = [] if self.cause else [(self.label, self.confidence)]
        facts = self.label, self.confidence, ranking, None, self.number, self.device, self.time
        return (
            Alarm(*facts, self.cause, self.detail, self.readings) if self.cause else Settled(*facts)
        )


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


class Changes:
    def __init__(
        self, settle: int, least: float = FAMILIAR, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._least, self._clock = least, clock
        self._judge, self._settling = Judge(least), Settling(settle)
        self._heard = clock()
        self._gaps = deque([0.0, 0.0], maxlen=32)
        self._count = 0

    def add(self, block: Answered, model: Learner) -> Iterator[Change]:
        verdicts = self._judge.verdicts(block, model)
        before, self._count = self._count, self._count + len(verdicts.codes)
        for row in self._settling.rows_that_count(verdicts.codes):
            if not self._settling.settles(verdict := verdicts.choices[verdicts.codes[row]]):
                continue
            change = Change(None, float(verdicts.confidence[row]), row, block.rows, time.time())
            change = change._replace(number=before + row + 1)
            if isinstance(verdict, Cause):
                found = finding(verdicts, row, model)
                yield change._replace(cause=verdict.value, **found._asdict())
            else:
                yield change._replace(label=verdict)

    def start_over(self) -> None:
        """The rows to come may have other columns."""
        self._judge = Judge(self._least)

    def listen(self, rows: Rows) -> Change | None:
        """Takes every block of raw rows, pauses too, to notice when readings stop.

        Bad or empty rows are no readings: behind a front end they would get no answer at all.
        """
        gap = self._clock() - self._heard
        values, current = rows.features.values, self._settling.current
        if values.size and not (math.isnan(values.item(0)) and np.isnan(values).all()):
            self._heard += gap
            self._gaps.append(gap)
        elif gap > SILENCE_SECONDS and current is not Cause.SILENT:
            usual = sorted(self._gaps)[-2]  # the longest may have been an outage
            is_told = current is Cause.MISSING and len(rows.usable)
            if gap > _SILENT_GAPS * usual and not is_told:
                self._settling.fall_silent()
                detail = f"no reading for {gap:.0f} seconds"
                return Change(
                    None, 0.0, time=time.time(), cause="silent", detail=detail, number=self._count
                )
        return None
