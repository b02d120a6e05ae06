"""Strokes that stand for keys. All are wider than any letter."""

import numpy as np

from ...models.table import Floats

BACKSPACE, NEW_LINE, SPACE = "\b", "\n", " "
_LONG = 3.0  # in sizes of the writing
_LEVEL = 0.3  # the slope of a level line, at the most
_STRAIGHT = 1.25  # the length of a straight line over the distance between its ends, at the most
_POINTS = 12  # that a line is judged by, so that a shaky pad does not lengthen it


def _is_straight(path: Floats) -> bool:
    path = path[np.linspace(0, len(path) - 1, _POINTS).astype(int)]
    return bool(
        np.hypot(*np.diff(path, axis=0).T).sum() <= _STRAIGHT * np.hypot(*path[-1] - path[0])
    )


def _is_long_and_level(path: Floats, size: float) -> bool:
    width, height = np.ptp(path, axis=0)
    return bool(width >= _LONG * size and height <= _LEVEL * width) and _is_straight(path)


def key_of(stroke: Floats, size: float) -> str | None:
    """A line to the left is backspace, one to the right a space, and down then left a new line."""
    if np.ptp(stroke[:, 0]) < _LONG * size:
        return None
    corner = int(stroke.sum(axis=1).argmax())
    across, down = stroke[corner] - stroke[0]
    if down >= size / 2 and abs(across) < down:
        legs = _is_straight(stroke[: corner + 1]) and _is_long_and_level(stroke[corner:], size)
        return NEW_LINE if legs else None
    if not _is_long_and_level(stroke, size):
        return None
    return BACKSPACE if stroke[-1, 0] < stroke[0, 0] else SPACE
