"""Running estimates of a row's writing lines and spacing, and what a character costs by them.

Costs are negative log densities with long tails (Student's t), in sizes of the writing.
"""

import math
from typing import NamedTuple

from ..proportions import Proportions
from .reading import Box

CAPITAL = 1.3  # its usual height, in sizes of the writing
_FIRST_DOUBT = 0.35  # about that height, as a share of it
_GUIDED_DOUBT = 0.15
_DRIFT, _SWELL = 0.05, 0.02  # of the baseline and the height, from one character to the next
_TAILS = 5.0  # degrees of freedom
_PLACE_WEIGHT = 0.65
_WIDTH_WEIGHT = 0.3
_WIDTH_PLAY, _LEAST_WIDTH_PLAY = 0.2, 0.08

# Gaps are taken as log(gap + _GAP_OFFSET), in which they vary alike for close and wide writers.
_GAP_OFFSET = 0.4
_FIRST_GAP, _FIRST_GAP_DOUBT = -0.15, 0.35  # between letters
_SPACE = 0.85  # more, between words
_GAP_PLAY, _SPACE_PLAY, _GAP_DRIFT = 0.27, 0.3, 0.02
_GAP_WEIGHT, _SPACE_COST = 0.7, -0.45


def _surprise(miss: float, variance: float, size: float) -> float:
    spread = (_TAILS + 1) * math.log1p(miss * miss / variance / _TAILS)
    return (spread + math.log(variance / (size * size))) / 2


class Lines(NamedTuple):
    """A Kalman filter of the baseline's y and a capital's height, with their covariance."""

    baseline: float
    height: float
    baseline_variance: float
    covariance: float
    height_variance: float

    @classmethod
    def near(cls, y: float, height: float, is_guided: bool = False) -> "Lines":
        """For a row that begins with a stroke whose middle is at y."""
        doubt = (_GUIDED_DOUBT if is_guided else _FIRST_DOUBT) * height
        return cls(y + height / 2, height, height**2, 0.0, doubt**2)

    @classmethod
    def ruled(cls, top: float, baseline: float) -> "Lines":
        variance = (_GUIDED_DOUBT * (baseline - top)) ** 2
        return cls(baseline, baseline - top, variance, 0.0, variance)

    def after(self, box: Box, usual: Proportions, size: float) -> tuple[float, "Lines"]:
        """The cost of a character of these proportions in this box, and the lines that follow."""
        baseline, height, bb, bh, hh = self
        bb, hh = bb + (_DRIFT * height) ** 2, hh + (_SWELL * height) ** 2
        noise, cost = (usual.play * height) ** 2, 0.0
        for y, level in ((box.bottom, usual.bottom), (box.top, usual.top)):
            by_baseline, by_height = bb - level * bh, bh - level * hh
            variance = max(by_baseline - level * by_height, 0.0) + noise
            miss = y - baseline + level * height
            cost += _surprise(miss, variance, size)
            variance = max(variance, miss * miss / _TAILS)  # an outlier moves the lines little
            baseline += by_baseline * miss / variance
            height += by_height * miss / variance
            bb -= by_baseline * by_baseline / variance
            bh -= by_baseline * by_height / variance
            hh -= by_height * by_height / variance
        height = max(height, size / 2)
        play = (_LEAST_WIDTH_PLAY + _WIDTH_PLAY * usual.width) * height
        width = _surprise(box.width - usual.width * height, play * play, size)
        return _PLACE_WEIGHT * cost + _WIDTH_WEIGHT * width, Lines(baseline, height, bb, bh, hh)


class Spacing(NamedTuple):
    """A Kalman filter of the gap between letters."""

    gap: float = _FIRST_GAP
    variance: float = _FIRST_GAP_DOUBT**2

    def after(self, gap: float, is_space: bool) -> tuple[float, "Spacing"]:
        """The cost of a gap between two letters or two words, and the spacing that follows."""
        doubt = self.variance + _GAP_DRIFT**2
        miss = math.log(max(gap + _GAP_OFFSET, _GAP_OFFSET / 2)) - self.gap - is_space * _SPACE
        variance = doubt + (_SPACE_PLAY if is_space else _GAP_PLAY) ** 2
        cost = _GAP_WEIGHT * _surprise(miss, variance, 1.0) + is_space * _SPACE_COST
        gain = doubt / max(variance, miss * miss / _TAILS)
        return cost, Spacing(self.gap + gain * miss, doubt * (1 - gain))
