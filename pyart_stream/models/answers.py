"""What a classifier says of one sample, and of a block of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.engine import CERTAIN, NONE
from .estimator import number
from .labels import as_array
from .table import Coded, Floats

RANKED = 5  # classes in a Decision, and with a probability of their own in predict_proba
FAMILIAR = 0.5  # the confidence below which a sample counts as unfamiliar
_USUAL_FALSE_ALARMS = 0.01  # at that confidence
_NO_CODE, _FIRST_CODE = np.array([-1]), np.array([0])
_NO_RANKING, _NO_SHARES = Coded(np.empty((1, 0), np.intp), []), np.empty((1, 0))


@dataclass
class Decision:
    """`ranking` has (label, probability) pairs, best first. `category` is the winning rule."""

    label: Any
    confidence: float
    ranking: list[tuple[Any, float]]
    category: int | None


def confidence_for(false_alarms: float) -> float:
    """The `min_confidence` that about this share of normal samples fall below: 0.0005 to 0.2.

    >>> confidence_for(0.01), round(confidence_for(0.001), 3)
    (0.5, 0.01)
    """
    odds = (number("false_alarms", false_alarms, 0.0005, 0.2) / _USUAL_FALSE_ALARMS) ** 2
    return odds / (1 + odds)


def decision_of(votes: Sequence[tuple[int, int, int]], labels: Sequence[Any]) -> Decision:
    """From the core's ranking: (id, category, probability) for each class."""
    if not votes or votes[0][0] == NONE:
        return Decision(None, votes[0][2] / CERTAIN if votes else 0.0, [], None)
    ranking = [(labels[id_], share / CERTAIN) for id_, _, share in votes]
    return Decision(*ranking[0], ranking, None if votes[0][1] == NONE else votes[0][1])


class Answers(NamedTuple):
    """A Decision for each row of a block. A code or category of -1 is no answer."""

    labels: Coded
    confidence: Floats
    ranking: Coded
    probabilities: Floats
    categories: NDArray[np.intp]

    def decision(self, row: int) -> Decision:
        """One row's answer. If no ranks were asked for, its ranking has the label alone."""
        if (best := self.labels.codes[row]) < 0:
            return Decision(None, 0.0, [], None)
        label, confidence = self.labels.values[best], float(self.confidence[row])
        pairs = zip(self.ranking.codes[row].tolist(), self.probabilities[row].tolist(), strict=True)
        ranking = [(self.ranking.values[code], share) for code, share in pairs if code >= 0]
        category = int(self.categories[row])
        return Decision(
            label, confidence, ranking or [(label, confidence)], None if category < 0 else category
        )


def lone_answer(votes: Sequence[tuple[int, int, int]], labels: Sequence[Any]) -> Answers:
    """For a block of one row, with no ranks, from the core's ranking."""
    if not votes:
        return Answers(Coded(_NO_CODE, ()), np.zeros(1), _NO_RANKING, _NO_SHARES, _NO_CODE)
    id_, category, share = votes[0]
    best, confidence = Coded(_FIRST_CODE, [labels[id_]]), np.array([share / CERTAIN])
    categories = _NO_CODE if category == NONE else np.array([category])
    return Answers(best, confidence, _NO_RANKING, _NO_SHARES, categories)


def decoded(labels: Coded) -> NDArray[Any]:
    """The labels as an array, which holds objects if some are None."""
    values = list(labels.values)
    known = [label for label in values if label is not None]
    if not known or labels.codes.min(initial=0) < 0:
        return np.array([*values, None], object).take(labels.codes)
    return as_array([known[0] if label is None else label for label in values]).take(labels.codes)
