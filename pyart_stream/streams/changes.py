"""Reduces a stream of answers to its settled changes, for driving other programs."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..models import Learner
from ..models.table import Coded, Label
from .learning import CONFIDENCE_STEPS, Answered
from .repeats import Repeats
from .table.rows import PAUSE, Mask, Rows, mapped

FAMILIAR = 0.5  # the confidence below which the input counts as unfamiliar
MAX_SETTLE = 10_000
SILENCE_SECONDS = 2.0
_SILENT_GAPS = 3  # a slow sensor is silent after this many of its usual gaps
_NOT_YET = object()

_Verdicts = Iterable[tuple[int, Label | None, float]]  # rows, with their labels and confidences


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
        stuck = self._repeats.stuck(block.rows.features, model)
        verdicts = self._alone(block, stuck) or self._verdicts(block, stuck, model)
        recent, counts = self._recent, self._counts
        for row, label, confidence in verdicts:
            if len(recent) == recent.maxlen:
                counts[recent[0]] -= 1
            recent.append(label)
            counts[label] += 1
            if label != self._current and counts[label] >= self._settle:
                self._current = label
                cause = "unusual" if label is None else None
                yield Change(label, confidence, row, block.rows, time.time(), cause)

    def _verdicts(self, block: Answered, stuck: Mask, model: Learner) -> _Verdicts:
        codes, confidence = block.for_every_row(self._least)
        places, values = np.flatnonzero(block.rows.usable), block.rows.features.values
        if not (model.front_end and model.front_end._has_optional_features):
            codes[places[np.isnan(values).any(axis=tuple(range(1, values.ndim)))]] = -1
        codes[places[stuck]], confidence[places[stuck]] = -1, 0.0
        # Once equal answers fill the recent ones, more of them change nothing.
        every = np.arange(len(codes))
        starts = np.maximum.accumulate(every * (np.diff(codes, prepend=-2) != 0))
        rows = np.flatnonzero(every - starts < 2 * self._settle)
        labels = mapped(Coded(codes[rows], block.answers.labels.values), lambda x: x, None, object)
        return zip(rows.tolist(), labels.tolist(), confidence[rows].tolist(), strict=True)

    def _alone(self, block: Answered, stuck: Mask) -> _Verdicts | None:
        """The same for one sound row, which is how a sensor's come, without the cost of NumPy."""
        values = block.rows.features.values
        if (
            len(block.rows.usable) != 1
            or stuck.tolist() != [False]
            or math.isnan(sum(values.ravel().tolist()))
        ):
            return None
        codes, labels = block.answers.labels
        confidence = round(block.answers.confidence.item() * CONFIDENCE_STEPS) / CONFIDENCE_STEPS
        is_known = codes.item() >= 0 and confidence >= self._least
        return [(0, labels[codes.item()] if is_known else None, confidence)]

    def start_over(self) -> None:
        """The rows to come may have other columns."""
        self._repeats = Repeats()

    def listen(self, rows: Rows) -> Change | None:
        """Takes every block of raw rows, pauses too, to notice when readings stop.

        Bad or empty rows are no readings: behind a front end they would get no answer at all.
        """
        gap = self._clock() - self._heard
        values = rows.features.values
        if values.size and not (math.isnan(values.item(0)) and np.isnan(values).all()):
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
