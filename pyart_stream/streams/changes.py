"""Reduces a stream of answers to its settled changes, for driving other programs."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..models import Decision, Learner
from ..models.answers import FAMILIAR
from ..models.table import Label
from ..rules.why import Reading
from .alarms import Cause, Judge, Verdicts, finding
from .learning import Answered
from .settling import Settling
from .silence import Silences
from .table.rows import PAUSE, Rows

MAX_SETTLE = 10_000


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


class Changes:
    """Follows each device apart. Rows with no key have the device None."""

    def __init__(
        self,
        settle: int,
        least: float = FAMILIAR,
        clock: Callable[[], float] = time.monotonic,
        is_keyed: bool = False,
    ) -> None:
        self._least, self._count = least, 0
        self._judge, self._silences = Judge(least), Silences(is_keyed, clock)
        self._settlings: defaultdict[str | None, Settling] = defaultdict(lambda: Settling(settle))

    def add(self, block: Answered, model: Learner) -> Iterator[Change]:
        verdicts = self._judge.verdicts(block, model)
        before, self._count = self._count, self._count + len(verdicts.codes)
        for row, device in self._settled(verdicts):
            change = Change(None, float(verdicts.confidence[row]), row, block.rows, time.time())
            change = change._replace(number=before + row + 1, device=device)
            if isinstance(verdict := verdicts.choices[verdicts.codes[row]], Cause):
                found = finding(verdicts, row, model)
                yield change._replace(cause=verdict.value, **found._asdict())
            else:
                yield change._replace(label=verdict)

    def _settled(self, verdicts: Verdicts) -> list[tuple[int, str | None]]:
        """The rows that settle a change, each with its device."""
        codes, choices, settlings = verdicts.codes, verdicts.choices, self._settlings
        if (devices := verdicts.block.rows.devices) is None:
            only = settlings[None]
            return [
                (x, None) for x in only.rows_that_count(codes) if only.settles(choices[codes[x]])
            ]
        each = enumerate(zip(devices.tolist(), np.asarray(codes).tolist(), strict=True))
        return [
            (row, device)
            for row, (device, code) in each
            if device and settlings[device].settles(choices[code])
        ]

    def start_over(self) -> None:
        """The rows to come may have other columns."""
        self._judge = Judge(self._least)

    def listen(self, rows: Rows) -> list[Change]:
        """Takes every block of raw rows, pauses too, to notice when readings stop."""
        alarms = []
        for device, seconds, has_rows in self._silences.listen(rows):
            settling = self._settlings[device]
            is_told = settling.current is Cause.MISSING and has_rows
            if settling.current is not Cause.SILENT and not is_told:
                settling.fall_silent()
                alarm = Change(None, 0.0, time=time.time(), cause=Cause.SILENT.value, device=device)
                detail = f"no reading for {seconds:.0f} seconds"
                alarms.append(alarm._replace(detail=detail, number=self._count))
        return alarms
