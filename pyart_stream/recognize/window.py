"""Time and frequency features over a sliding window, for activities and vibration."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from .._core.sensing import (
    MAX_ROWS,
    MAX_WINDOW,
    MIN_WINDOW,
    WINDOW_OPTIONS,
    WindowCore,
    window_detail,
)
from ..models.columns import Columns
from ..models.estimator import one_of, whole
from ..models.table import Floats
from .sensor import Cutter, Found, Samples, SensorFrontEnd

_SHAPE = ("mean", "level", "spread", "rise", "fall", "above", "rhythm", "pitch")
_BASIC = (*_SHAPE, *(f"{kind} {band}" for kind in ("band", "share") for band in range(1, 7)))
_OF_A_SCALE = (
    *(f"{difference}{x}" for difference in ("slope", "bend") for x in ("", " up", " down")),
    *(f"{a} {b}" for a in ("falls", "rises") for b in ("cap", "cap-cup", "cup-cap", "cup")),
)


@lru_cache(maxsize=16)
def _aspects(size: int, options: int) -> tuple[str, ...]:
    points, scales, slices = window_detail(size, options)
    return (
        *_BASIC,
        *(f"point {point + 1}" for point in range(points)),
        *(f"scale {1 << scale} {name}" for scale in range(scales) for name in _OF_A_SCALE),
        *(f"slice {part + 1}" for part in range(slices)),
    )


def _checked(size: Any, hop: Any, features: Any) -> tuple[int, int, int]:
    rows = whole("size", size, MIN_WINDOW, MAX_WINDOW)
    step = rows // 2 if hop is None else whole("hop", hop, 1, MAX_ROWS)
    return rows, step, WINDOW_OPTIONS[one_of("features", features, WINDOW_OPTIONS)]


class Window(SensorFrontEnd):
    """A sample is `size` rows of a sensor. In a stream one starts every `hop` rows.

    >>> time = np.arange(64)[:, None]
    >>> from pyart_stream import Recognizer
    >>> motor = Recognizer(Window(64)).fit([np.sin(time), np.sin(time / 4)], ["fast", "slow"])
    >>> motor.predict_one(np.cos(time / 4.2))
    'slow'
    """

    kind, _core = "window", WindowCore
    _unit, _settle = "window", 2
    _stream_settings: ClassVar[dict[str, float]] = {"power": 1}  # a lone class keeps few boxes
    _unsaved_params: ClassVar[dict[str, Any]] = {"features": "basic"}

    features, _is_left_open = "basic", False  # of one that version 0.1 pickled

    def __init__(
        self, size: int = 128, hop: int | None = None, features: str | None = None
    ) -> None:
        """`hop` is half of `size` unless given. `features` are "fine" unless the model has a memory
        budget, in which the fewer "basic" ones leave more room for boxes."""
        self.features, self._is_left_open = (
            "fine" if features is None else features,
            features is None,
        )
        self.size, self.hop, _ = _checked(size, hop, self.features)

    def _suited_to(self, params: Mapping[str, Any]) -> "Window":
        is_tight = self._is_left_open and params.get("memory") is not None
        return Window(self.size, self.hop, "basic") if is_tight else self

    @property
    def aspects(self) -> tuple[str, ...]:
        return _aspects(self.size, WINDOW_OPTIONS[self.features])

    def split(self, recording: Any) -> list[Any]:
        """The windows of a longer recording."""
        size, hop, _ = self._shape()
        return [
            recording[start : start + size] for start in range(0, len(recording) - size + 1, hop)
        ]

    def _checked(self, channels: Columns) -> Columns:
        try:
            return super()._checked(channels)
        except ValueError as error:
            hint = ' With features="basic" it is higher.' if self.features == "fine" else ""
            raise ValueError(f"{error}{hint}") from None

    def _cutter(self, channels: int) -> Cutter:
        return _WindowCutter(WindowCore(channels, *self._shape()), self.size)

    def _shape(self) -> tuple[int, int, int]:
        return _checked(self.size, self.hop, self.features)

    def _describe(self, core: WindowCore, samples: Samples, learning: bool) -> Floats:
        for rows in samples if isinstance(samples, list) else samples[:1]:
            if len(rows) != self.size:
                raise ValueError(
                    f"A sample for {self!r} is an array of (time, channels) with {self.size} rows, "
                    f"not {len(rows)}. Its split method cuts up a recording. Nothing was learned."
                )
        features = np.empty((len(samples), 1, samples[0].shape[1] * len(self.aspects)))
        if isinstance(samples, list):
            for index, rows in enumerate(samples):
                core.describe(rows, features[index])
        else:
            core.describe(samples, features)
        return features


class _WindowCutter(Cutter):
    def __init__(self, core: WindowCore, size: int) -> None:
        super().__init__(size)
        self._core = core

    @property
    def due(self) -> int:
        return self._core.due

    def feed(self, rows: Floats) -> list[Found]:
        features, ends = self._core.run(rows)
        before, self.rows = self.rows, self.rows + len(rows)
        if not ends:
            return []
        pairs = zip(ends, features, strict=True)
        return [Found(before + end - self.reach, before + end, row) for end, row in pairs]

    def reset(self) -> None:
        self._core.reset()
