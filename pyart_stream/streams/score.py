"""Counts rows and right answers as blocks go by."""

from collections import Counter, deque
from collections.abc import Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..models.answers import FAMILIAR
from ..models.table import Coded, Label, teachable
from .learning import Answered
from .roc import RocCurve
from .table.rows import Rows, mapped

_UNKNOWN = -2  # unlike -1, never equal to a label's code
ENOUGH = 200  # samples, by which familiarity is nine tenths calibrated
_LATEST, _FEW = 100, 3  # lessons, and the unfamiliar ones among them that are no more than chance


class Tally:
    """How many rows there were, and how many of those with a label were answered rightly."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.rows = self.bad = self.learned = self.labelled = self.right = 0
        self.examples: Counter[Label] = Counter()  # learned, for each class
        self._surprises: deque[bool] = deque(maxlen=_LATEST)  # of a lone class's latest lessons

    @property
    def accuracy(self) -> float | None:
        return self._share(self.right)

    def has_seen_enough(self, samples: int) -> bool:
        """Whether a lone class that has had this many in all is no longer surprised by more."""
        return samples >= ENOUGH and bool(self._surprises) and sum(self._surprises) <= _FEW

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
        truth = block.rows.labels
        if block.lone and block.learned:
            taught = block.answers.confidence[truth.codes >= 0][-_LATEST:]
            self._surprises.extend(confidence < FAMILIAR for confidence in taught.tolist())
        if len(block.rows.usable) == len(truth.codes) == 1:
            self._add_alone(block)
            return
        self.count(block.rows, block.learned)
        if truth.values:
            self.labelled += int(np.count_nonzero(truth.codes >= 0))
            self.right += _hits(truth, block.answers.labels)

    def _add_alone(self, block: Answered) -> None:
        """A sensor's rows come one at a time, and for one row NumPy costs more than it saves."""
        truth, answer = block.rows.labels, block.answers.labels
        self.rows += 1
        self.learned += block.learned
        if truth.values and (code := truth.codes.item()) >= 0:
            label, given = truth.values[code], answer.codes.item()
            self.labelled += 1
            self.right += given >= 0 and answer.values[given] == label
            if block.learned:
                self.examples[label] += 1

    def _share(self, count: int) -> float | None:
        return _ratio(count, self.labelled)


class ClassScore(NamedTuple):
    """`recall` is the share of its rows found, and `precision` the share of its answers right."""

    label: Label
    rows: int
    recall: float | None
    precision: float | None


class Score(Tally):
    """A tally with baselines, the confusions and what follows from those. Needs two ranks.

    An answer below `min_confidence` counts as none, except for the top two and the AUC. Given
    the `taught` classes, it counts alarms too. With one of them, an alarm is the right answer to
    any other label.
    """

    def __init__(self, min_confidence: float = 0.0, taught: Set[Label] = frozenset()) -> None:
        super().__init__()
        self._taught = taught
        self._alarms: Counter[tuple[bool, bool]] = Counter()  # by being taught, and raising one
        if len(taught) == 1:
            min_confidence = min_confidence or FAMILIAR
        self.confusion: Counter[tuple[Label, Label | None]] = Counter()
        self.roc = RocCurve()
        self._min_confidence = min_confidence
        self._in_top_two = self._repeats = self._right_at_changes = 0
        self._last: Label | None = None

    @property
    def top_two_accuracy(self) -> float | None:
        return self._share(self._in_top_two)

    @property
    def baseline_accuracy(self) -> float | None:
        """What answering with the last label seen would score."""
        return self._share(self._repeats)

    @property
    def change_accuracy(self) -> float | None:
        """On the rows whose label is not that of the row before."""
        return _ratio(self._right_at_changes, self.labelled - self._repeats)

    @property
    def comes_in_runs(self) -> bool:
        """Whether the label changes less than half as often as it would with the rows shuffled."""
        unlike_pairs = self.labelled**2 - sum(count**2 for count in self._counts(0).values())
        return 2 * (self.labelled - self._repeats - 1) * self.labelled < unlike_pairs

    @property
    def majority(self) -> tuple[Label | None, float | None]:
        """The commonest label, and what always answering with it would score."""
        label, count = (self._counts(0).most_common(1) or [(None, 0)])[0]
        return label, self._share(count)

    @property
    def answered(self) -> tuple[float | None, float | None]:
        """The share of the labelled rows that got an answer, and the accuracy on those."""
        count = self.labelled - self._counts(1)[None]
        right = sum(times for (truth, given), times in self.confusion.items() if truth == given)
        return self._share(count), _ratio(right, count)

    @property
    def false_alarms(self) -> float | None:
        """The share of the taught classes' rows that were unfamiliar."""
        return self._share_alarmed(taught=True, alarmed=True)

    @property
    def misses(self) -> float | None:
        """The share of the other rows that were not."""
        return self._share_alarmed(taught=False, alarmed=False)

    def _share_alarmed(self, taught: bool, alarmed: bool) -> float | None:
        counts = self._alarms
        return _ratio(counts[taught, alarmed], counts[taught, True] + counts[taught, False])

    def _count_alarms(self, block: Answered) -> None:
        truth = block.rows.labels
        alarmed = block.for_every_row(self._min_confidence or FAMILIAR)[0][block.rows.usable] < 0
        kinds = mapped(truth, lambda label: 2 * (label in self._taught), 4, np.intp) + alarmed
        counts = np.bincount(kinds, minlength=4).tolist()
        self._alarms.update({(kind > 1, bool(kind % 2)): counts[kind] for kind in range(4)})
        self.right += counts[1] * (len(self._taught) == 1)

    def by_class(self) -> list[ClassScore]:
        rows, answers = self._counts(0), self._counts(1)
        return [
            ClassScore(label, rows[label], _ratio(hits, rows[label]), _ratio(hits, answers[label]))
            for label in sorted({*rows, *answers} - {None}, key=natural)
            for hits in [self.confusion[label, self._right_answer(label)]]
        ]

    def _right_answer(self, label: Label) -> Label | None:
        return None if len(self._taught) == 1 and label not in self._taught else label

    def _counts(self, side: int) -> Counter[Any]:
        """Of the labels (0) or the answers (1)."""
        counts: Counter[Any] = Counter()
        for pair, count in self.confusion.items():
            counts[pair[side]] += count
        return counts

    def add(self, block: Answered) -> None:
        truth, answers, ranking = block.rows.labels, block.answers.labels, block.answers.ranking
        self._in_top_two += _hits(truth, Coded(ranking.codes[:, :2].T, ranking.values))
        self.roc.add(truth, block.answers)
        if self._taught:
            self._count_alarms(block)
        if self._min_confidence:
            confident = block.for_every_row(self._min_confidence)[0][block.rows.usable]
            answers = Coded(confident, answers.values)
        super().add(block._replace(answers=block.answers._replace(labels=answers)))

        labelled = truth.codes >= 0
        codes = _as_codes_of(truth, truth, -1)[labelled]
        if not len(codes):
            return
        changes = np.append(truth.values[codes[0]] != self._last, codes[1:] != codes[:-1])
        right = _as_codes_of(truth, answers, _UNKNOWN)[labelled] == codes
        self._repeats += int(np.count_nonzero(~changes))
        self._right_at_changes += int(np.count_nonzero(right & changes))
        self._last = truth.values[codes[-1]]

        given = [None, *answers.values]
        pairs = codes * len(given) + answers.codes[labelled] + 1
        found, times = np.unique(pairs, return_counts=True)
        for pair, count in zip(found.tolist(), times.tolist(), strict=True):
            self.confusion[truth.values[pair // len(given)], given[pair % len(given)]] += count


def natural(label: object) -> tuple[int, str]:
    """Orders 2 before 10."""
    text = str(label)
    return len(text) if text.isdigit() else 1 << 20, text


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _hits(truth: Coded, answers: Coded) -> int:
    same = _as_codes_of(truth, answers, _UNKNOWN) == _as_codes_of(truth, truth, -1)
    return int(np.count_nonzero(same))


def _as_codes_of(truth: Coded, labels: Coded, absent: int) -> NDArray[np.intp]:
    """One code for each label, though the truth may have several: "a" and a, say."""
    codes = {value: code for code, value in enumerate(truth.values)}
    return mapped(labels, lambda value: codes.get(value, absent), absent, np.intp)
