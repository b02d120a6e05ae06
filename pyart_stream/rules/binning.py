"""The bounds and words that rules may use, and the bins into which those cut each column."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.engine import Floats, Ids
from .._core.rule_lists import AT_LEAST, AT_MOST, BINS, EQUAL, OR_EQUAL, Bins, Comparison
from .rules import shown, tidy

_STRETCHES = BINS // 4 - 1  # each gives up to two bounds, and each bound two bins


class Binning(NamedTuple):
    """`values` are, in rising order, a column's possible bounds or the codes of its words."""

    values: Floats
    has_words: bool

    @property
    def last_bin(self) -> int:
        return len(self.values) if self.has_words else 2 * len(self.values) + 1

    def bins(self, column: Floats) -> Bins:
        place = np.searchsorted(self.values, column)
        listed = np.append(self.values, np.nan)[place] == column
        if self.has_words:
            return np.where(listed, place + 1, 0).astype(np.uint8)
        return np.where(np.isnan(column), 0, 2 * place + 1 + listed).astype(np.uint8)

    def comparisons(self, column: int, holds: NDArray[np.bool_]) -> list[Comparison]:
        """What a value passes just when its bin is one that `holds`."""
        bins, values = np.flatnonzero(holds).tolist(), self.values.tolist()
        if self.has_words:
            return [
                Comparison(values[bin_ - 1], column, EQUAL if bin_ == bins[0] else OR_EQUAL)
                for bin_ in bins
            ]
        ends = (bins[0], AT_LEAST), (bins[-1], AT_MOST)
        return [
            Comparison(values[end // 2 - 1], column, kind) for end, kind in ends if end % 2 == 0
        ]


def word_binning(codes: Floats, has_name: Callable[[float], bool]) -> Binning:
    """The commonest words that can be named."""
    distinct, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    named = filter(has_name, distinct[np.argsort(-counts, kind="stable")].tolist())
    return Binning(np.sort(list(named)[: BINS - 1]), True)


def _round_bounds(low: float, high: float) -> list[str]:
    """The roundest number between two, as printed; or both, to give `<= 3` and `>= 4` for 3.5."""
    between = shown(tidy(low / 2 + high / 2, 0.99 * (high / 2 - low / 2)))
    ends = [shown(low), shown(high)]
    return ends if len(between) > max(map(len, ends)) else [between]


def number_binning(column: Floats, labels: Ids) -> Binning:
    """A round number in each stretch of the places where the class changes.

    A best cut always lies at such a place (Fayyad and Irani, 1992).
    """
    order = np.argsort(column)[: np.count_nonzero(~np.isnan(column))]
    values, labels = column[order], labels[order]
    if not len(values):
        return Binning(values, False)
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    values = values[starts]
    least, most = np.minimum.reduceat(labels, starts), np.maximum.reduceat(labels, starts)
    firsts = lasts = np.flatnonzero((least[:-1] != most[1:]) | (most[:-1] != least[1:]))
    if len(firsts) > _STRETCHES:
        # The outermost places stay apart, since they are where classes stop overlapping.
        edges = np.linspace(1, len(firsts) - 1, _STRETCHES - 1).astype(int)
        firsts, lasts = firsts[np.append(0, edges)], lasts[np.append(edges - 1, -1)]
    stretches = zip(values[firsts].tolist(), values[lasts + 1].tolist(), strict=True)
    bounds = np.unique([float(text) for ends in stretches for text in _round_bounds(*ends)])
    return Binning(bounds[(values[0] <= bounds) & (bounds <= values[-1])], False)
