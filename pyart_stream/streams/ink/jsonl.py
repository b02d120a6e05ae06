"""Ink as JSON lines: one object a character, with `strokes`, and optionally `label` and `lines`.

Quick, Draw! has a `drawing` and its `word`, and gives a stroke as a list of x and a list of y.
"""

import json
import math
from array import array
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from ...models.labels import checked_label
from ...models.table import Floats
from ...recognize.character import Character
from ...recognize.ink import checked_lines
from ..messages import InputError
from ..sources.opening import Source
from ..table.faults import unreadable
from ..table.lines import whole_lines
from .common import Entry, Limits, gathered

_COMMENTS = (b"#", b"//", b"```")
_MOST_VALUES = 4  # that a point is likely to have: x, y, time and pressure
_NOT_AN_OBJECT = "it is not one whole JSON object; write one on each line"


def json_line(character: Character) -> str:
    """The character as a line that `read_ink` reads back.

    >>> print(json_line(Character([[(0, 0), (0, 9.5)]], "l")), end="")
    {"label":"l","strokes":[[[0,0],[0,9.5]]]}
    """
    fields = {
        "label": None if character.label is None else checked_label(character.label),
        "strokes": [[_short(point) for point in stroke] for stroke in character.strokes],
        "lines": None if character.lines is None else _short(character.lines),
    }
    known = {name: value for name, value in fields.items() if value is not None}
    return json.dumps(known, separators=(",", ":"), allow_nan=False) + "\n"


def _short(pair: Any) -> list[float]:
    return [int(number) if number.is_integer() else number for number in map(float, pair[:2])]


def read_json_lines(source: Source, limits: Limits) -> Iterator[Entry | None]:
    """The characters, and None whenever all that has arrived is read."""
    number = 0
    for lines in whole_lines(source.chunks):
        for line in lines.text.splitlines():
            number += 1
            line = line.strip().removesuffix(b",")  # as in an array with an object on each line
            if line not in (b"", b"[", b"]") and not line.startswith(_COMMENTS):
                try:
                    yield _character(line, limits)
                except ValueError as problem:
                    yield InputError(f"{source.name}, line {number}: {problem}.")
        yield None


def _character(line: bytes, limits: Limits) -> Character:
    try:
        fields = json.loads(line.decode())
    except (ValueError, RecursionError) as error:
        raise ValueError(unreadable(line) or _NOT_AN_OBJECT) from error
    if not isinstance(fields, dict):
        raise ValueError(_NOT_AN_OBJECT)
    is_drawing = "strokes" not in fields and "drawing" in fields
    strokes = fields.get("drawing" if is_drawing else "strokes")
    if not isinstance(strokes, list):
        raise ValueError('it has no list of "strokes"')
    if not is_drawing and _are_by_axis(strokes):
        raise ValueError(
            'its "strokes" look like lists of x and of y. Give [x, y] points, or call it "drawing"'
        )
    label, lines = fields.get("label"), fields.get("lines")
    if is_drawing and label is None:
        label = fields.get("word")
    if label is not None and type(label) not in (str, int):
        raise ValueError("its label is neither text nor a whole number")
    strokes = gathered(map(_stroke_by_axis if is_drawing else _stroke, strokes), limits)
    return Character(strokes, None if label == "" else label, checked_lines(lines))


def _are_by_axis(strokes: list[Any]) -> bool:
    """Whether each has two or three lists, too long or too uneven to be its points."""
    if not all(type(x) is list and len(x) in (2, 3) and type(x[0]) is list for x in strokes):
        return False
    lengths = [{len(x) if type(x) is list else 0 for x in stroke} for stroke in strokes]
    widths = set().union(*lengths)
    is_even = all(len(found) == 1 for found in lengths)
    return is_even and (len(widths) > 1 or max(widths, default=0) > _MOST_VALUES)


def _stroke_by_axis(axes: Any) -> Floats:
    """A third list, of times, is dropped."""
    is_whole = type(axes) is list and len(axes) in (2, 3) and all(type(x) is list for x in axes)
    if not is_whole or len(set(map(len, axes))) > 1:
        raise ValueError("a stroke is not a list of x and a list of y of one length")
    return _stroke(list(zip(axes[0], axes[1], strict=True)))


def _stroke(points: Any) -> Floats:
    """Values after x and y, such as time or pressure, are dropped."""
    try:
        pairs = points if {*map(len, points)} == {2} else [(x, y) for x, y, *_ in points]
        values = [*chain.from_iterable(pairs)]
        if type(points) is list and math.isfinite(sum(values)):
            return np.ndarray((len(pairs), 2), float, array("d", values))
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError("a stroke is not a list of finite [x, y] points")
