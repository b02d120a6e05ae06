"""A stroke as the reader measures it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._core.ink import MAX_POINTS
from .reading import Box

MAX_STROKES = 4  # in a character
_LOW = 0.35  # the height of a dot or a bar, at the most, in sizes of the writing
_OUTLINE = np.linspace(0, 1, 16)
_SMALLEST, _FARTHEST = 1e-60, 1e60  # so that no product of variances overflows
_WIDTH_SHARE = 0.6  # a level stroke tells less about the size of the writing


class Mark:
    """`size` is that of the writing around it, and is set by whoever places it."""

    def __init__(self, stroke: Any, index: int) -> None:
        try:
            points = np.array(stroke, np.float64)
        except (TypeError, ValueError, OverflowError):
            points = np.empty(0)
        if points.ndim != 2 or points.shape[1] != 2:
            raise ValueError("A stroke must be an (n, 2) array of x and y.")
        if not np.abs(points).max() < _FARTHEST:
            raise ValueError(f"A coordinate is not a finite number below {_FARTHEST}.")
        self.index, self.size = index, 1.0
        self.box = Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
        self.x, self.y = (self.box.left + self.box.right) / 2, (self.box.top + self.box.bottom) / 2
        self.extent = max(self.box.height, _WIDTH_SHARE * self.box.width)
        self.points = points[:: len(points) * MAX_STROKES // MAX_POINTS + 1]
        path = self.points[:, 0] + 1j * self.points[:, 1]
        along = np.concatenate([[0], np.abs(path[1:] - path[:-1]).cumsum()])
        self.outline = np.interp(_OUTLINE * along[-1], along, path)  # evenly spaced, as x + iy
        self._distances: dict[int, float] = {}

    @property
    def is_low(self) -> bool:
        return self.box.height < _LOW * self.size

    def distance(self, other: "Mark") -> float:
        """Where the two come nearest."""
        if other.index > self.index:
            return other.distance(self)
        if other.index not in self._distances:
            nearest = np.abs(self.outline[:, None] - other.outline).min()
            self._distances[other.index] = float(nearest)
        return self._distances[other.index]


def size_of(marks: Sequence[Mark]) -> float:
    """The height of the taller strokes, which is about three quarters of a capital's."""
    extents = sorted(mark.extent for mark in marks)
    size = extents[len(extents) * 7 // 10]
    return next((x for x in (size, extents[-1]) if x > _SMALLEST), 1.0)
