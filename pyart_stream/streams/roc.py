"""The area under the ROC curve of two classes, over any number of rows in fixed memory."""

from itertools import compress

import numpy as np

from .._core.engine import CERTAIN, NONE, Votes
from .._core.probabilities import spread_probabilities
from ..models import Answers
from ..models.table import Coded, Label
from .table.rows import mapped

_STEPS = 4 * CERTAIN  # every probability that `predict_proba` can give for one of two classes


class RocCurve:
    """Counts each class's rows by the probability that they were given for the second class."""

    def __init__(self) -> None:
        self._classes: dict[Label, int] = {}
        self._counts = np.zeros((2, _STEPS + 1), np.int64)

    def add(self, truth: Coded, answers: Answers) -> None:
        """Needs answers with two ranks."""
        labelled = truth.codes >= 0
        if len(self._classes) > 2 or not labelled.any():
            return
        seen = compress(truth.values, np.bincount(truth.codes[labelled]))
        for label in {*seen, *answers.ranking.values} - {None}:
            self._classes.setdefault(label, len(self._classes))
        if len(self._classes) > 2:
            return
        own, ranked = (
            mapped(labels, lambda label: self._classes.get(label, NONE), NONE, np.uint16)[labelled]
            for labels in (truth, answers.ranking)
        )
        shares = np.rint(answers.probabilities[labelled] * CERTAIN).astype(np.uint16)
        votes, columns = Votes(ranked, ranked, shares), np.arange(2, dtype=np.uint16)
        steps = np.rint(spread_probabilities(votes, columns, 2)[:, 1] * _STEPS).astype(np.intp)
        np.add.at(self._counts, (own, steps.clip(0, _STEPS)), 1)

    @property
    def area(self) -> float | None:
        """None unless the rows have both of the only two classes. A tie counts a half."""
        if len(self._classes) != 2 or not self._counts.any(axis=1).all():
            return None
        first, second = self._counts / self._counts.sum(axis=1, keepdims=True)
        return float((second * (np.cumsum(first) - first / 2)).sum())
