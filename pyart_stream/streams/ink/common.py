"""What the ink formats share: their limits, and how a bad character is passed on."""

from collections.abc import Iterable

from ..._core.ink import MAX_POINTS, MAX_STROKES, TOO_LARGE
from ...models.table import Floats
from ...recognize.character import Character
from ..messages import InputError

MAX_FILE_BYTES = 256 << 20  # of a file that must be read whole, with all that it includes
MAX_MARKUP = 5_000_000  # its keywords or tags, each of which takes far more memory than its text
MAX_DEPTH = 16  # of includes, of elements that hold ink, and of references
MAX_PARTS = 4 * MAX_STROKES  # of a character, with pen-up ink and groups

Entry = Character | InputError  # a bad character keeps its place, and so its line of output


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
