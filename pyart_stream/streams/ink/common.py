"""What the ink formats share: their limits, and how a bad character is passed on."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

import numpy as np

from ..._core.ink import MAX_POINTS, MAX_STROKES, TOO_LARGE
from ...models.table import Floats
from ...recognize.character import Character
from ..messages import InputError

MAX_FILE_BYTES = 256 << 20  # of a file that must be read whole, with all that it includes
MAX_DEPTH = 16  # of includes, of elements that hold ink, and of references
MAX_PARTS = 4 * MAX_STROKES  # of a character, with pen-up ink and groups

Entry = Character | InputError  # a bad character keeps its place, and so its line of output
_Key = TypeVar("_Key")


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
        if len(stroke):
            kept.append(stroke)
            points += len(stroke)
        if count >= MAX_PARTS or len(kept) > MAX_STROKES or points > MAX_POINTS:
            raise ValueError(f"it {TOO_LARGE}")
    return kept


class Parsed(Generic[_Key]):
    """Parses a stroke when it is first used, and only once, even if it is bad."""

    def __init__(self, parse: Callable[[_Key], Floats]) -> None:
        self._parse = parse
        self._known: dict[_Key, Floats | str] = {}

    def __call__(self, key: _Key) -> Floats:
        if key not in self._known:
            try:
                self._known[key] = self._parse(key)
            except ValueError as problem:
                self._known[key] = str(problem)
        if isinstance(known := self._known[key], str):
            raise ValueError(known)
        return known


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
