"""One handwritten sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..models.table import Label


@dataclass(frozen=True, eq=False)
class Character:
    """A symbol's strokes, each an (n, 2) array of x and y, with y growing downward.

    `lines` is (top, baseline): the y of the line that capitals reach, and of the one they stand on.
    """

    strokes: Sequence[Any]
    label: Label | None = None
    lines: tuple[float, float] | None = None
