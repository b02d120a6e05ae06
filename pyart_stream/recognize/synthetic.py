"""A synthetic writer of print, for the alphabet and the demo.

It draws from NumPy's RandomState, whose numbers are the same in every release.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.random import RandomState

from ..models.table import Floats
from .proportions import proportions
from .styles import STYLES

CAPITAL = 100.0  # the height of one, which is also the y of the baseline
_GRID = 9
_STEPS = np.linspace(0, 1, 4, endpoint=False)[:, None, None]
_TREMOR, _SLANT, _TURN, _STRETCH = 0.4, 0.2, 0.08, 0.2
_LEAN = -0.1
_NARROWEST = 0.45  # of a style's box against its height, since a thin one uses only the middle
_LETTER_GAP, _WORD_GAP = 0.2 * CAPITAL, 0.8 * CAPITAL
_NEATNESS = 0.4  # of a hand's usual variation, within one line


def _curve(points: Floats) -> Floats:
    """A Catmull-Rom spline through the points."""
    if len(points) < 2:
        return points
    slopes, t = np.gradient(points, axis=0), _STEPS
    start = (1 - t) ** 2 * ((1 + 2 * t) * points[:-1] + t * slopes[:-1])
    end = t**2 * ((3 - 2 * t) * points[1:] - (1 - t) * slopes[1:])
    return np.vstack([*(start + end).swapaxes(0, 1), points[-1:]])


@cache
def _parsed(stroke: str) -> tuple[Floats, Floats]:
    """A stroke's knots, and the matrix that makes a path of them."""
    parts = [part.split() for part in stroke.split("/")]
    knots = np.array([[float(figure) for figure in pair] for part in parts for pair in part])
    each = iter(np.eye(len(knots)))
    path = np.empty((0, len(knots)))
    for part in parts:
        path = np.vstack([path[:-1], _curve(np.vstack([path[-1:], *(next(each) for _ in part)]))])
    return knots, path


def slanted(strokes: Sequence[Floats], rng: RandomState, vary: float = 1.0) -> list[Floats]:
    """The strokes as another hand might lean, turn and stretch them."""
    stretch, turn, slant = rng.normal(0, [_STRETCH, _TURN, _SLANT]) * vary
    hand = np.array([[np.exp(stretch), turn], [slant, 1]])
    return [stroke @ hand for stroke in strokes]


def draw(label: str, style: int, rng: RandomState, vary: float = 1.0) -> list[Floats]:
    """A character in one of its styles, never twice alike, between y = 0 and the baseline."""
    top, bottom, width, _ = proportions(label)
    size = np.array([max(width, _NARROWEST * (top - bottom)), top - bottom]) * CAPITAL / _GRID
    way = STYLES[label][style % len(STYLES[label])].strip()
    size[0] *= 1 + way.startswith("~")
    upright = np.array([[size[0], 0], [_LEAN * size[1], size[1]]])
    strokes = []
    for stroke in way.removeprefix("~").split("|"):
        knots, path = _parsed(stroke)
        strokes.append(path @ rng.normal(knots - _GRID / 2, _TREMOR * vary) @ upright)
    middle = np.array([0, CAPITAL * (1 - (top + bottom) / 2)])
    return [stroke + middle for stroke in slanted(strokes, rng, vary)]


def write_line(text: str, seed: int = 0) -> list[Floats]:
    """The strokes of a line of print, in a neat hand that the seed chooses."""
    rng, strokes, x = RandomState(seed), list[Floats](), 0.0
    styles = dict(zip(STYLES, rng.randint(_GRID**2, size=len(STYLES)), strict=True))
    for label in text:
        if label == " ":
            x += _WORD_GAP - _LETTER_GAP
            continue
        drawn = draw(label, styles[label], rng, _NEATNESS)
        across = np.vstack(drawn)[:, 0]
        strokes += [stroke + np.array([x - across.min(), 0]) for stroke in drawn]
        x += np.ptp(across) + _LETTER_GAP
    return strokes
