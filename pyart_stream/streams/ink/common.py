"""What the ink formats share: their limits, and how a bad character is passed on."""

from collections.abc import Iterable
from typing import NamedTuple

from ..._core.ink import MAX_POINTS, MAX_STROKES
from ...models.table import Floats
from ...recognize.character import Character
from ..messages import InputError

MAX_FILE_BYTES = 256 << 20  # of a file that must be read whole, with all that it includes
MAX_MARKUP = 5_000_000  # its keywords or tags, each of which takes far more memory than its text
MAX_DEPTH = 16  # of includes, of elements that hold ink, and of references

Entry = Character | InputError  # a bad character keeps its place, and so its line of output


class Limits(NamedTuple):
    """Of one entry, which is a character unless text is being read."""

    strokes: int = MAX_STROKES
    points: int = MAX_POINTS

    def check(self, parts: int = 0, strokes: int = 0, points: int = 0) -> None:
        """`parts` counts pen-up ink and groups too."""
        if parts > 4 * self.strokes or strokes > self.strokes or points > self.points:
            raise ValueError(f"it has more than {self.strokes:,} strokes or {self.points:,} points")


CHARACTER, NOTE = Limits(), Limits(10_000, 1_000_000)


def gathered(strokes: Iterable[Floats], limits: Limits) -> list[Floats]:
    """The strokes that have points. Stops as soon as they pass the limits."""
    kept, points = [], 0
    for count, stroke in enumerate(strokes, 1):
        if len(stroke):
            kept.append(stroke)
            points += len(stroke)
        if count > limits.strokes or points > limits.points:
            limits.check(count, len(kept), points)
    return kept


def sound(points: Floats | str) -> Floats:
    """Many characters may use one stroke, so its points or its fault are kept, not read again."""
    if isinstance(points, str):
        raise ValueError(points)
    return points


def stretch(x_resolution: float, y_resolution: float) -> float:
    """What makes a unit of y as long as one of x. A resolution of 0 is unknown."""
    return x_resolution / y_resolution if x_resolution > 0 and y_resolution > 0 else 1.0


def whole(chunks: Iterable[bytes | None], name: str) -> bytes:
    content = bytearray()
    for chunk in chunks:
        if chunk is None:
            raise InputError(f"{name} broke off before its end.")
        content += chunk
        check_size(name, len(content))
    return bytes(content)


def check_size(name: str, size: int, markup: int = 0) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than {MAX_FILE_BYTES >> 20} MB. Split it.")
    if markup > MAX_MARKUP:
        raise InputError(f"{name} has more than {MAX_MARKUP:,} keywords or tags. Split it.")
