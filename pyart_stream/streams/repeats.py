"""Notices a stuck sensor, whose rows may each look normal, by how long it repeats a value."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..models import Learner
from ..models.table import Floats, Table, teachable
from .table.rows import Mask, Rows

NOTE = "repeats"  # what a model of one class knows of them
_MARGIN = 10  # times the longest repeat that was taught
_FEWEST_ROWS = 20


class Repeats:
    """Counts the equal values in a row in each column of numbers, across blocks."""

    def __init__(self, last: Any = None, run: Any = 0, longest: Any = 0) -> None:
        self.last = np.array(last, float)
        self.run, self.longest = np.array(run, int), np.array(longest, int)

    def add(self, table: Table) -> NDArray[np.intp]:
        """For each value, how many rows up to its own have had it."""
        values: Floats = table.values.copy()
        if table.text:
            values[:, list(table.text)] = np.nan  # a word may well stay as it is
        runs: NDArray[np.intp]
        if len(values) == 1:  # as a sensor's rows come
            runs = (values == self.last) * self.run + 1
        else:
            before = np.vstack([np.broadcast_to(self.last, values.shape[1]), values[:-1]])
            row = np.arange(len(values))[:, None]
            runs = row - np.maximum.accumulate(np.where(values == before, -self.run, row)) + 1
        self.last, self.run = values[-1], runs[-1]
        self.longest = np.maximum(self.longest, runs.max(axis=0) if len(runs) > 1 else self.run)
        return runs

    def stuck(self, table: Table, model: Learner) -> Mask:
        """The rows in which a column has stood still for far longer than it did when taught."""
        runs = self.add(table) if NOTE in model._memo and len(table.values) else np.empty(0)
        is_long = runs.size and runs.max() > _FEWEST_ROWS
        if not (is_long and (taught := _taught(model, model.n_samples_seen_))):
            return np.zeros(len(table.values), np.bool_)
        patience = _MARGIN * taught.longest
        was_lively = patience <= model.n_samples_seen_
        too_long = runs > np.maximum(patience, _FEWEST_ROWS)
        return np.asarray((too_long & was_lively).any(axis=1))


def _taught(model: Learner, rows: int) -> Repeats | None:
    """The count over the model's first rows, unless some of them were taught without counting."""
    note = model._memo.get(NOTE)
    return Repeats(*note["count"]) if note and note["rows"] == rows else None


def are_counted(model: Learner) -> bool:
    """Whether the rows that it learns next are to be passed to `note_repeats`."""
    return not model.front_end and (not model._state or NOTE in model._memo)


def note_repeats(model: Learner, rows: Rows, learned: int) -> None:
    """Count the rows just learned, from a model's first for as long as it has one class.

    The whole count is kept, so it makes no difference where the teaching is interrupted.
    """
    before = model.n_samples_seen_ - learned
    count = _taught(model, before) if before else Repeats()
    if count is None or not model.supervised or len(model.classes_) != 1:
        model._memo.pop(NOTE, None)
        return
    table = rows.features
    count.add(table._replace(values=table.values[teachable(table, rows.labels).codes >= 0]))
    last = [None if np.isnan(value) else value for value in count.last.tolist()]
    state = [last, count.run.tolist(), count.longest.tolist()]
    model._memo[NOTE] = {"rows": model.n_samples_seen_, "count": state}
