"""Counts rows and right answers as blocks go by."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ..models.table import Coded, Label, teachable
from .learning import Answered
from .table.rows import Rows, mapped

_UNKNOWN = -2  # unlike -1, never equal to a label's code


class Tally:
    """How many rows there were, and how many of those with a label were answered rightly."""

    def __init__(self) -> None:
        self.rows = self.bad = self.learned = self.labelled = self.right = 0
        self.examples: Counter[Label] = Counter()  # learned, for each class

    @property
    def accuracy(self) -> float | None:
        return self._share(self.right)

    def count(self, rows: Rows, learned: int) -> None:
        self.rows += len(rows.usable)
        self.bad += len(rows.usable) - len(rows.labels.codes)
        self.learned += learned
        if learned:
            codes, labels = teachable(rows.features, rows.labels)
            for label, count in zip(labels, np.bincount(codes + 1)[1:].tolist(), strict=False):
                if count:
                    self.examples[label] += count

    def add(self, block: Answered) -> None:
        self.count(block.rows, block.learned)
        truth = block.rows.labels
        if truth.values:
            self.labelled += int(np.count_nonzero(truth.codes >= 0))
            self.right += _hits(truth, block.answers.labels)

    def _share(self, count: int) -> float | None:
        return count / self.labelled if self.labelled else None


class Score(Tally):
    """A tally with the top two, a baseline and the confusions. Needs answers with two ranks."""

    def __init__(self) -> None:
        super().__init__()
        self.confusion: Counter[tuple[Label, Label | None]] = Counter()
        self._in_top_two = self._repeats = 0
        self._last: Label | None = None

    @property
    def top_two_accuracy(self) -> float | None:
        return self._share(self._in_top_two)

    @property
    def baseline_accuracy(self) -> float | None:
        """What answering with the last label seen would score."""
        return self._share(self._repeats)

    def add(self, block: Answered) -> None:
        super().add(block)
        truth, answers, ranking = block.rows.labels, block.answers.labels, block.answers.ranking
        self._in_top_two += _hits(truth, Coded(ranking.codes[:, :2].T, ranking.values))

        labelled = truth.codes >= 0
        codes = _as_codes_of(truth, truth, -1)[labelled]
        if not len(codes):
            return
        self._repeats += int(np.count_nonzero(codes[1:] == codes[:-1]))
        self._repeats += truth.values[codes[0]] == self._last
        self._last = truth.values[codes[-1]]

        given = [None, *answers.values]
        pairs = codes * len(given) + answers.codes[labelled] + 1
        found, times = np.unique(pairs, return_counts=True)
        for pair, count in zip(found.tolist(), times.tolist(), strict=True):
            self.confusion[truth.values[pair // len(given)], given[pair % len(given)]] += count


def _hits(truth: Coded, answers: Coded) -> int:
    same = _as_codes_of(truth, answers, _UNKNOWN) == _as_codes_of(truth, truth, -1)
    return int(np.count_nonzero(same))


def _as_codes_of(truth: Coded, labels: Coded, absent: int) -> NDArray[np.intp]:
    """One code for each label, though the truth may have several: "a" and a, say."""
    codes = {value: code for code, value in enumerate(truth.values)}
    return mapped(labels, lambda value: codes.get(value, absent), absent, np.intp)
