"""Runs of strokes that may be one character: how whole each looks, and what it looks like."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..recognizer import Recognizer
from .marks import MAX_STROKES, Mark
from .reading import Box, around

UNKNOWN = "\N{REPLACEMENT CHARACTER}"
_RANKS = 8
_LEAST_SHARE = 0.005
UNLIKE = -math.log(_LEAST_SHARE)  # the cost of a label that the pen did not name

# Shapes that only size, place or context tell apart, and the part of its share that each lends.
_TWINS = {"oO0": 0.5, "lI1": 0.5, ",'": 0.5, "g9q": 0.1, "sS5": 0.1, "zZ2": 0.1, "t+": 0.5}
_TWINS |= {f"{letter}{letter.upper()}": 0.5 for letter in "cpsuvwxyzkmj"}
_TWINS |= {"l1I/(),'": 0.03, "li": 0.05}
_OTHER_CASE = 0.02
_SPECKS = {".": 1.0, ",": 0.1, "'": 0.2, "-": 0.02}  # what a tiny mark is, whatever its shape
_SPECK = 0.25  # in sizes of the writing


class Signs(NamedTuple):
    """What tells a whole character from a part or a pair. Lengths are in sizes of the writing."""

    one: float
    two: float
    three: float
    four: float
    gap: float  # the widest strip from top to bottom that no stroke enters
    reach: float  # the longest step that it takes to join all the strokes
    width: float  # of several strokes
    overlap: float  # the share of it, or of the stroke before it, that lies over the other
    clearance: float  # from the strokes before it
    familiarity: float  # the log of the pen's


# What each adds to the log odds. They were fitted on the tuning half of the writers.
_WEIGHTS = Signs(0.7, 4.4, 4.6, 4.6, -12.0, -0.6, -2.3, -3.3, 3.1, 0.6)
_HOPELESS = 0.6  # a gap that no character has


class Piece(NamedTuple):
    """`costs` are negative log probabilities by label, lowest first. `gap` is to the ink before."""

    marks: tuple[Mark, ...]
    box: Box
    gap: float | None
    cost: float
    costs: dict[str, float]
    shares: dict[str, float]


def _lenders() -> dict[str, dict[str, float]]:
    lent = {x: {x.swapcase(): _OTHER_CASE} for x in map(chr, range(128)) if x.isalpha()}
    for twins, part in sorted(_TWINS.items(), key=lambda item: item[1]):
        for label in twins:
            lent.setdefault(label, {}).update(dict.fromkeys(twins.replace(label, ""), part))
    return lent


_LENT = _lenders()


def _widest_gap(run: Sequence[Mark]) -> float:
    first, *rest = sorted(mark.box for mark in run)
    widest, right = 0.0, first.right
    for box in rest:
        widest, right = max(widest, box.left - right), max(right, box.right)
    return widest


def _longest_step(run: Sequence[Mark]) -> float:
    """The longest edge of the minimum spanning tree."""
    joined, rest, longest = [run[0]], list(run[1:]), 0.0
    while rest:
        step, place = min((a.distance(b), n) for a in joined for n, b in enumerate(rest))
        joined.append(rest.pop(place))
        longest = max(longest, step)
    return longest


def _overlap(a: Box, b: Box, size: float) -> float:
    slack = size / 10  # gives dots and stems a width
    shared = min(a.right, b.right) - max(a.left, b.left) + slack
    return max(shared, 0) / (min(a.width, b.width) + slack)


class Cutter:
    """Makes pieces for one pen. With `only`, other labels are left out."""

    def __init__(self, pen: Recognizer, only: str | None = None) -> None:
        self._pen = pen
        known = map(str, pen.classes_) if pen.n_categories_ else ()
        self._labels = dict.fromkeys(x for x in known if only is None or x in {*only})

    def ending(self, marks: Sequence[Mark]) -> list[Piece]:
        """The pieces that end with the last of the marks, which are in the order of reading."""
        size, last = marks[-1].size, len(marks)
        starts = range(last - 1, max(last - MAX_STROKES, 0) - 1, -1)
        firsts = [n for n in starts if _widest_gap(marks[n:]) < _HOPELESS * size]
        runs = [sorted(marks[first:], key=lambda mark: mark.index) for first in firsts]
        return [
            self._piece(run, marks[max(first - MAX_STROKES, 0) : first], size, ranking)
            for first, run, ranking in zip(firsts, runs, self._rankings(runs), strict=True)
        ]

    def _rankings(self, runs: list[list[Mark]]) -> list[dict[str, float]]:
        if not self._labels:
            return [{} for _ in runs]
        ink = [[mark.points for mark in run] for run in runs]
        answers = self._pen.answer(ink, ranks=_RANKS, learn=False)
        codes, labels = answers.ranking
        return [
            {str(labels[code]): share for code, share in zip(*row, strict=True) if code >= 0}
            for row in zip(codes.tolist(), answers.probabilities.tolist(), strict=True)
        ]

    def _piece(
        self, run: list[Mark], before: Sequence[Mark], size: float, ranking: dict[str, float]
    ) -> Piece:
        box, count = around(mark.box for mark in run), len(run)
        gap, overlap, clearance = None, 0.0, size
        if before:
            clearance = min(a.distance(b) for a in run for b in before)
            overlap = max(_overlap(box, mark.box, size) for mark in before)
            gap = (box.left - max(mark.box.right for mark in before) + clearance) / 2
        is_speck = max(box.width, box.height) < _SPECK * size
        signs = Signs(
            count == 1,
            count == 2,
            count == 3,
            count == 4,
            gap=_widest_gap(run) / size,
            reach=min(_longest_step(run) / size, 1),
            width=(count > 1) * box.width / size,
            overlap=overlap,
            clearance=min(clearance / size, 0.3),
            familiarity=0 if is_speck else math.log(sum(ranking.values()) + _LEAST_SHARE),
        )
        whole = sum(weight * sign for weight, sign in zip(_WEIGHTS, signs, strict=True))
        shares = self._shares(ranking, is_speck)
        costs = {x: -math.log(share + _LEAST_SHARE) for x, share in shares.items()}
        return Piece(tuple(run), box, gap, -whole, costs, shares)

    def _shares(self, ranking: dict[str, float], is_speck: bool) -> dict[str, float]:
        total = sum(ranking.values()) or 1.0
        shares = dict(_SPECKS) if is_speck else {}
        for label, share in ranking.items():
            for twin, part in ((label, 1.0), *_LENT.get(label, {}).items()):
                shares[twin] = shares.get(twin, 0.0) + part * share / total
        ranked = sorted(shares.items(), key=lambda item: -item[1])
        allowed = {label: min(share, 1.0) for label, share in ranked if label in self._labels}
        return allowed or dict.fromkeys(list(self._labels)[: 2 * _RANKS] or [UNKNOWN], 0.0)
