"""Reduces a stream of answers to its settled changes, for driving other programs."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..models import Learner
from ..models.table import Coded, Label
from .learning import Answered
from .repeats import Repeats
from .table.rows import PAUSE, Rows, mapped

FAMILIAR = 0.5  # the confidence below which the input counts as unfamiliar
MAX_SETTLE = 10_000
SILENCE_SECONDS = 2.0
_SILENT_GAPS = 3  # a slow sensor is silent after this many of its usual gaps
_NOT_YET = object()


class Change(NamedTuple):
    """The label is None when the input is unfamiliar, missing, stuck or silent."""

    label: Label | None
    confidence: float
    row: int | None = None  # the data row that settled it
    rows: Rows = PAUSE  # and that row's block
    time: float = 0.0  # seconds since the epoch
    cause: str | None = None  # of an alarm: "silent", "missing", "stuck" or "unusual"
    detail: str = ""  # what is off, in words
    device: str | None = None  # if the source has a key


class Changes:
    """A label is settled when it has `settle` of the last one and a half times as many answers."""

    def __init__(
        self, settle: int, least: float = FAMILIAR, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._settle, self._least, self._clock = settle, least, clock
        self._recent: deque[Label | None] = deque(maxlen=settle + settle // 2)
        self._counts: defaultdict[Label | None, int] = defaultdict(int)  # of the recent ones
        self._current: object = _NOT_YET
        self._heard = clock()
        self._gaps = deque([0.0, 0.0], maxlen=32)
        self._repeats = Repeats()

    def add(self, block: Answered, model: Learner) -> Iterator[Change]:
        codes, confidence = block.for_every_row(self._least)
        places, values = np.flatnonzero(block.rows.usable), block.rows.features.values
        if not (model.front_end and model.front_end._has_optional_features):
            codes[places[np.isnan(values).any(axis=tuple(range(1, values.ndim)))]] = -1
        stuck = places[self._repeats.stuck(block.rows.features, model)]
        codes[stuck], confidence[stuck] = -1, 0.0
        labels = mapped(Coded(codes, block.answers.labels.values), lambda x: x, None, object)
        recent, counts = self._recent, self._counts
        for row, label in enumerate(labels.tolist()):
            if len(recent) == recent.maxlen:
                counts[recent[0]] -= 1
            recent.append(label)
            counts[label] += 1
            if label != self._current and counts[label] >= self._settle:
                self._current = label
                cause = "unusual" if label is None else None
                yield Change(label, float(confidence[row]), row, block.rows, time.time(), cause)

    def start_over(self) -> None:
        """The rows to come may have other columns."""
        self._repeats = Repeats()

    def listen(self, rows: Rows) -> Change | None:
        """Takes every block of raw rows, pauses too, to notice when readings stop.

        Bad or empty rows are no readings: behind a front end they would get no answer at all.
        """
        gap = self._clock() - self._heard
        if not np.isnan(rows.features.values).all():
            self._heard += gap
            self._gaps.append(gap)
        elif self._current is not None and gap > SILENCE_SECONDS:
            usual = sorted(self._gaps)[-2]  # the longest may have been an outage
            if gap > _SILENT_GAPS * usual:
                self._current = None
                self._recent.clear()
                self._counts.clear()
                return Change(None, 0.0, time=time.time(), cause="silent")
        return None
