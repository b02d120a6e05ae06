"""What the ink formats share: their limits, and how a bad character is passed on."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..._core.ink import MAX_POINTS, MAX_STROKES, TOO_LARGE
from ...models.table import Floats
from ...recognize.character import Character
from ..messages import InputError

MAX_FILE_BYTES = 256 << 20  # of a file that must be read whole, with all that it includes
MAX_DEPTH = 16  # of includes, of elements that hold ink, and of references

Entry = Character | InputError  # a bad character keeps its place, and so its line of output


def entry(place: str, build: Callable[..., Character], *parts: Any) -> Entry:
    """What `build` makes of the parts, or its complaint."""
    try:
        return build(*parts)
    except ValueError as problem:
        return InputError(f"{place}: {problem}.")


def gathered(strokes: Iterable[Floats]) -> list[Floats]:
    """The strokes that have points. Stops as soon as they pass a character's limits."""
    kept, points = [], 0
    for count, stroke in enumerate(strokes):
        points += len(stroke)
        if count >= MAX_STROKES or points > MAX_POINTS:
            raise ValueError(f"it {TOO_LARGE}")
        if len(stroke):
            kept.append(stroke)
    return kept


def finite(points: Floats) -> Floats:
    if not np.isfinite(points).all():
        raise ValueError("a coordinate is not a finite number")
    return points


def whole(chunks: Iterable[bytes | None], name: str) -> bytes:
    content = bytearray()
    for chunk in chunks:
        if chunk is None:
            raise InputError(f"{name} broke off before its end.")
        content += chunk
        check_size(len(content), name)
    return bytes(content)


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than {MAX_FILE_BYTES >> 20} MB. Split it.")
