"""What sensors' front ends share: samples of (time, channels), and cutting a stream into them."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .._core.engine import MAX_FEATURES, first_infinite
from ..models.coding import Coder
from ..models.columns import Columns
from ..models.front_end import Features, FrontEnd
from ..models.inputs import as_table, is_frame
from ..models.table import Floats, Table

Names = tuple[str, ...] | None
Samples = list[Floats] | Floats

_DOUBLE = np.dtype(np.float64)


class Found(NamedTuple):
    """A sample in the rows from `start` to before `end`, as (variants, features)."""

    start: int
    end: int
    features: Floats

    @property
    def middle(self) -> int:
        return (self.start + self.end) // 2


class Cutter:
    """Finds the samples in a stream. How the rows are grouped into calls makes no difference."""

    def __init__(self, reach: int) -> None:
        self.reach = reach  # no sample starts more than this many rows before those being fed
        self.rows = 0
        self.is_live = True  # or else nobody waits, and a sample may be held until its block ends

    @property
    def due(self) -> int:
        """How many rows may be gathered before they are fed, without keeping a sample waiting."""
        return 1

    def feed(self, rows: Floats) -> list[Found]:
        raise NotImplementedError

    def close(self, marked: bool) -> list[Found]:
        """A block of rows ends: at a mark such as a blank line, or else with its file."""
        self.reset()
        return []

    def reset(self) -> None:
        """Rows were lost, so what follows does not continue what came before."""
        raise NotImplementedError


@lru_cache(maxsize=16)
def _feature_names(channels: Names, aspects: tuple[str, ...]) -> Names:
    return channels and tuple(f"{name} {aspect}" for name in channels for aspect in aspects)


@lru_cache(maxsize=16)
def _spare_core(
    core: Callable[..., Any], channels: int, shape: tuple[int, ...], _thread: int
) -> Any:
    """Setting one up takes longer than describing a sample."""
    return core(channels, *shape)


class SensorFrontEnd(FrontEnd):
    """Gives the same features, named by `aspects`, for each channel."""

    _core: Callable[..., Any]

    def _cutter(self, channels: int) -> Cutter:
        raise NotImplementedError

    def _shape(self) -> tuple[int, ...]:
        """The core's settings after its channels. Raises ValueError for a bad parameter."""
        raise NotImplementedError

    def _describe(self, core: Any, samples: Samples, learning: bool) -> Floats:
        raise NotImplementedError

    def _lowest_rate(self, taught: float) -> float:
        """That holds all which a model taught at this rate attends to."""
        return taught

    def _feature_names(self, channels: Names) -> Names:
        return _feature_names(channels, self.aspects)

    def _channels(self, features: Columns) -> Columns:
        first, step = f" {self.aspects[0]}", len(self.aspects)
        names = features.names and tuple(x.removesuffix(first) for x in features.names[::step])
        return Columns(features.count // step, names, {})

    def _readings(self, sample: Any, like: Columns | None = None) -> tuple[Floats, Columns]:
        """A sample as the core takes it, with its channels in the order of `like`."""
        if _is_ready(sample, 2) and (like is None or sample.shape[1] == like.count):
            return sample, like or self._checked(Columns(sample.shape[1], None, {}))
        if not is_frame(sample) and not isinstance(sample, Table):
            sample = np.reshape(sample, (-1, 1)) if is_flat(sample) else sample
        table = as_table(sample)
        channels = like or self._checked(Columns.of(table, None)._replace(vocabularies={}))
        if table.values.shape[1] != channels.count and not (table.names and channels.names):
            raise ValueError(_differ(table.values.shape[1], channels.count))
        return Coder(channels).encode(table, type(self).__name__).rows, channels

    def _checked(self, channels: Columns) -> Columns:
        if channels.count > (most := MAX_FEATURES // len(self.aspects)):
            raise ValueError(f"There are {channels.count:,} channels, and the limit is {most:,}.")
        return channels

    def _encode(self, samples: Sequence[Any], learning: bool) -> Features:
        if not len(samples):
            return Features(np.empty((0, 1, 0)))
        first, channels = self._readings(samples[0])
        ready: Any = samples
        if not _is_ready(samples, 3):
            ready = [first, *(self._readings(sample, channels)[0] for sample in samples[1:])]
        core = _spare_core(self._core, channels.count, self._shape(), threading.get_ident())
        return Features(self._describe(core, ready, learning), self._feature_names(channels.names))

    def _board_settings(self, n_features: int) -> dict[str, int]:
        settings = zip(("size", "hop", "options"), self._shape(), strict=False)
        return {"channels": n_features // len(self.aspects), **dict(settings)}

    def _mismatch(self, given: int, learned: int) -> str:
        return _differ(given // len(self.aspects), learned // len(self.aspects))


def _is_ready(array: Any, ndim: int) -> bool:
    """Whether the core can take it as it is."""
    if type(array) is not np.ndarray or array.dtype is not _DOUBLE or array.ndim != ndim:
        return False
    return (
        bool(array.size)
        and array.flags.c_contiguous
        and array.flags.aligned
        and not first_infinite(array)
    )


def is_flat(sample: Any) -> bool:
    """Whether it is a run of numbers, and not of rows."""
    if isinstance(sample, np.ndarray):
        return sample.ndim == 1
    return isinstance(sample, list | tuple) and all(map(np.isscalar, sample[:1]))


def _differ(given: int, expected: int) -> str:
    return (
        f"A sample is an array of (time, channels). This one has {given} channels, and earlier "
        f"ones had {expected}. Nothing was learned."
    )
