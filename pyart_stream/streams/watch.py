"""`ps.Watch`: settled changes and alarms, for rows that a program reads by itself."""

from typing import Any

import numpy as np

from ..models import Decision, Learner
from ..models.answers import FAMILIAR
from ..models.estimator import number, whole
from ..models.inputs import as_table
from ..models.table import Coded
from ..recognize.sensor import SensorFrontEnd
from ..recognize.sensor_stream import Sampler
from .changes import MAX_SETTLE, Changes
from .keywords import check_classifier
from .learning import SETTLE_ROWS, Answered
from .table.rows import PAUSE, Rows


class Watch:
    """Follows one sensor with a model that has been taught, as `run --frozen --changes` does.

    >>> from pyart_stream import StreamARTMAP
    >>> rows = np.random.default_rng(0).normal(20, 1, (600, 1))
    >>> watch = Watch(StreamARTMAP().fit(rows[:500], ["normal"] * 500))
    >>> [change.label for change in watch.feed(rows[500:])]
    ['normal']
    >>> [(alarm.cause, alarm.detail) for alarm in watch.feed([[20.0]] * 50)]
    [('stuck', 'no change in x1')]
    """

    def __init__(
        self, model: Learner, *, settle: int | None = None, min_confidence: float = FAMILIAR
    ) -> None:
        check_classifier(model)
        front_end, self.model, self._sampler = model.front_end, model, None
        if isinstance(front_end, SensorFrontEnd):
            self._sampler = Sampler(front_end, model.channels_)
        elif front_end:
            raise TypeError(f"A Watch follows a sensor, and {front_end!r} is for ink.")
        if settle is None:
            settle = front_end._settle if front_end else SETTLE_ROWS
        least = number("min_confidence", min_confidence, 0, 1)
        self._changes = Changes(whole("settle", settle, 1, MAX_SETTLE), least)

    def feed(self, rows: Any) -> list[Decision]:
        """Takes a table of new rows, and returns the changes that they settle. One to no label is
        an Alarm. Call it with no rows while none come, and it notices the silence."""
        if not len(rows):
            return [change.decision() for change in self._changes.listen(PAUSE)]
        table = as_table(rows)
        changes = self._changes.listen(PAUSE._replace(features=table))
        if self._sampler:
            samples = self._sampler.feed(table, [])
            table = self._sampler.features(samples)
        if count := len(table.values):
            unlabelled = Rows(table, Coded(np.full(count, -1), []), np.ones(count, np.bool_))
            block = Answered(unlabelled, self.model.answer(table, learn=False), 0)
            changes += self._changes.add(block, self.model)
        return [change.decision() for change in changes]
