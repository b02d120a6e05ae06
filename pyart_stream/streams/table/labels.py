"""Takes from rows the labels that are none: a mark for a missing one, or half of one."""

import numpy as np

from ...models.table import Coded
from ..messages import quoted
from .faults import Notes
from .rows import Rows

# As R, pandas, Excel and SQL write it. "none" and "Na" are likely classes.
_MISSING = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
_MOST_CLASSES = 1 << 16


class LabelCheck:
    def __init__(self, classes: frozenset[str], notes: Notes) -> None:
        self._seen, self._missing, self._notes = set(classes), _MISSING - classes, notes

    def checked(self, rows: Rows, may_be_cut: bool, where: str) -> Rows:
        """A row `may_be_cut` if the input ended right after its label, with no line end."""
        codes, labels = rows.labels
        if not labels:
            return rows
        false = self._missing.intersection(labels)
        for label in false:
            self._notes.once(f"{quoted(label)} is taken for a missing label, not for a class.")
        is_new = may_be_cut and not false and (last := labels[-1]) not in self._seen
        if is_new and (whole := min((x for x in self._seen if x.startswith(last)), default=None)):
            false = frozenset([last])
            self._notes.say(
                f"{where}: the input ends in {quoted(last)}, which may be {quoted(whole)} cut "
                "short. The row was not learned."
            )
        if len(self._seen) < _MOST_CLASSES:
            self._seen.update(labels)
        if not false:
            return rows
        is_false = np.array([*(label in false for label in labels), False])
        return rows._replace(labels=Coded(np.where(is_false[codes], -1, codes), labels))
