"""A synthetic writer of digits, for the demo."""

from collections.abc import Iterator

import numpy as np

from ...models.table import Floats
from ...recognize import Character

# The ways to write each digit. A pair of figures is an x and a y from 0 to 9, which a curve passes
# through. "/" makes a corner at the point before it, and "|" lifts the pen.
STYLES = {
    "0": [
        "50 12 05 18 49 88 95 82 50 31",
        "81 50 12 05 18 49 88 94 70",
        "21 05 18 49 88 94 71 40 12",
        "40 82 95 88 59 18 05 12 50",
    ],
    "1": ["50 59", "23 60/69", "05 70/79", "23 50/59|19 99", "23 50/59/19/99", "13 60/49/09/99"],
    "2": [
        "12 30 70 82 65 09/99",
        "12 40 81 74 48 19 08 27 58 99",
        "11 50 81 55 19/58 99",
        "22 40 61 54 27 09/38 69 98",
    ],
    "3": [
        "11 40 81 73 34/75 97 69 29 08",
        "10 80/34/74 97 69 29 08",
        "21 50 71 53 34/64 86 68 19",
    ],
    "4": [
        "20 13 06/96|71 79",
        "69 60/06/96",
        "60 06/96|60 69",
        "10 15/85|80 89",
        "50 07/97|55 59",
        "20 04 35 84/80/89",
        "50 23 06 47 85/83/69",
        "96 06/60/69",
        "40 13 06 37 86|65 49",
        "60 33 15 56 95|64 49",
    ],
    "5": [
        "80 20/14/53 85 88 49 08",
        "20 14/53 85 88 49 08|20 90",
        "31 24/54 76 58 29 08|31 60 90",
        "20 90|20 14/53 85 88 49 08",
        "90 40 22 44 76 68 39 08",
    ],
    "6": ["70 32 15 18 49 88 86 55 17", "60 23 07 39 78 76 46 28", "80 41 14 07 39 88 86 56 39"],
    "7": [
        "00 90/39",
        "00 90/39|25 95",
        "02 00/90/49",
        "11 40 70/65 49|15 95",
        "10 70/49/35/95",
        "11 40 71 64 39|07 46 96",
        "12 40 71 65 49|16 96",
    ],
    "8": [
        "81 50 11 23 76 78 49 18 26 73 81",
        "70 30 12 44 77 59 18 36 91",
        "40 34 47 29 08 25 63 91 60",
        "21 50 81 73 26 18 49 88 76 23 21",
        "54 22 40 81 54 17 39 78 76 44",
        "50 12 44 82 50|44 17 49 87 44",
    ],
    "9": [
        "81 50 11 13 44 82/80/79",
        "81 40 11 13 44 82/81 86 69 39 08",
        "70 31 13 34 72/80/85 68 39 18",
        "84 45 13 21 50 82 85 68 29",
        "71 40 11 23 52 71/63 86 78 49 09",
        "72 50 21 23 53 71/74 77 49 08",
    ],
}
_STEPS = np.linspace(0, 1, 4, endpoint=False)[:, None, None]
_TREMOR, _SLANT, _TURN = 0.4, 0.2, 0.08
_WIDTHS = (0.45, 0.9)


def _curve(points: Floats) -> Floats:
    """A Catmull-Rom spline through the points."""
    slopes, t = np.gradient(points, axis=0), _STEPS
    start = (1 - t) ** 2 * ((1 + 2 * t) * points[:-1] + t * slopes[:-1])
    end = t**2 * ((3 - 2 * t) * points[1:] - (1 - t) * slopes[1:])
    return np.vstack([*(start + end).swapaxes(0, 1), points[-1:]])


def _stroke(style: str, rng: np.random.Generator) -> Floats:
    path = np.empty((0, 2))
    for part in style.split("/"):
        points = np.array([[float(figure) for figure in pair] for pair in part.split()])
        shaky = rng.normal(points, _TREMOR)
        path = np.vstack([path[:-1], _curve(np.vstack([path[-1:], shaky]))])
    return path


def synthetic_digits(rounds: int, seed: int = 0) -> Iterator[Character]:
    """0 to 9, `rounds` times over, in each style by turns and never twice alike."""
    rng = np.random.default_rng(seed)
    for turn in range(rounds):
        for digit, styles in STYLES.items():
            hand = [[rng.uniform(*_WIDTHS), rng.normal(0, _TURN)], [rng.normal(-0.1, _SLANT), 1]]
            strokes = styles[turn % len(styles)].split("|")
            yield Character([_stroke(stroke, rng) @ hand for stroke in strokes], digit)
