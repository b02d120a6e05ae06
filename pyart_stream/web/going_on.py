"""Whether a stroke belongs with the ink so far, or begins new writing on top of it."""

import numpy as np

from ..models import Learner
from ..models.table import Floats
from ..recognize.text import Reading

LATE_SECONDS = 3.0  # for how long after the pause a dot, bar or stem may still find its character
_FLAT, _ASIDE = 1 / 3, 1 / 8  # in heights of a capital
_SURE = 0.5
_STRAIGHT = 0.8  # the distance between a stroke's ends, as a share of its length


def goes_on(stroke: Floats, lateness: float, reading: Reading, pen: Learner) -> bool:
    """`lateness` is the seconds by which the pen was up for longer than the pause."""
    last = reading.letters[-1]
    (left, top), (right, bottom) = stroke.min(axis=0), stroke.max(axis=0)
    size, middle = last.lines[1] - last.lines[0], (left + right) / 2
    if top > max(last.lines[1], last.box.bottom):
        return True  # on a row below
    is_flat, slack = bottom - top < size * _FLAT, size * _FLAT
    is_level = bottom > min(last.lines[0], last.box.top) - (size if is_flat else slack)
    # Whoever has written several characters side by side does not write over the last.
    is_line = len(reading.letters) > 1
    if is_level and middle > (last.box.left if is_line else last.box.right + size * _ASIDE):
        return True
    if lateness > LATE_SECONDS:
        return False
    if is_level and is_flat and right > reading.words[-1].box.left - slack:
        return True  # a dot or a bar for the last word
    if is_level and lateness <= 0 and right > last.box.left - slack:
        return True

    def distance(box: tuple[float, float, float, float]) -> float:
        return float(abs(box[0] + box[2] - left - right) + abs(box[1] + box[3] - top - bottom))

    nearest = min(reading.letters, key=lambda letter: distance(letter.box))
    return _completes(list(nearest.character.strokes), stroke, is_flat, pen)


def _completes(part: list[Floats], stroke: Floats, is_flat: bool, pen: Learner) -> bool:
    """One character over another often looks like a third, but seldom is either of them straight.

    Over its like it reads as that again, which only a dot or a bar may do.
    """
    whole = pen.classify_one([*part, stroke])
    if whole.confidence < _SURE:
        return False
    has_stem = _is_straight(stroke) or all(map(_is_straight, part))
    return is_flat or (has_stem and whole.label != pen.predict_one(part))


def _is_straight(stroke: Floats) -> bool:
    length = np.hypot(*np.diff(stroke, axis=0).T).sum()
    return bool(np.hypot(*(stroke[-1] - stroke[0])) >= _STRAIGHT * length)
