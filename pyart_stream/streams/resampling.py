"""Changes the sample rate of a stream of readings, in blocks of any length."""

import math

import numpy as np

from ..models.table import Floats

_ZERO_CROSSINGS = 32  # of the sinc, on each side
_KAISER_BETA = 7.0  # about 70 dB against aliases
_CUTOFF = 0.98  # of half the lower rate
_PHASES = 512  # places between two readings for which the filter is worked out
_AT_ONCE = 1 << 18  # products, so that they stay in the cache


class Resampler:
    """A windowed sinc filter. Before and after the stream, its first and last rows are repeated.

    >>> halving = Resampler(16000, 8000)
    >>> ones = np.concatenate([halving.feed(np.ones((1000, 1))), halving.finish()])
    >>> ones.shape, np.allclose(ones, 1)
    ((500, 1), True)
    """

    def __init__(self, rate: float, new_rate: float) -> None:
        self._step = rate / new_rate
        width = max(self._step, 1) / _CUTOFF
        self._half = half = math.ceil(_ZERO_CROSSINGS * width)
        times = np.arange(1 - half, half + 1) - np.arange(_PHASES)[:, None] / _PHASES
        taps = np.sinc(times / width) * np.i0(_KAISER_BETA * np.sqrt(1 - (times / half) ** 2))
        self._taps = taps / taps.sum(axis=1, keepdims=True)
        self._rows = np.empty((0, 0))
        self._dropped = self._made = 0

    def feed(self, rows: Floats) -> Floats:
        """The new rows that these complete. There must be at least one."""
        before = self._rows if self._rows.size else rows[:1].repeat(self._half - 1, axis=0)
        rows, length = np.concatenate([before, rows]), 2 * self._half
        ready = self._dropped + len(rows) - length + 1  # places at which the filter can start
        times = np.arange(self._made, math.ceil(ready / self._step) + 1) * self._step
        starts, phases = np.divmod(np.rint(times * _PHASES).astype(np.int64), _PHASES)
        starts = starts[starts < ready] - self._dropped
        made = np.empty((len(starts), rows.shape[1]))
        batch = max(_AT_ONCE // length // rows.shape[1], 1)
        for at in range(0, len(made), batch):
            part = slice(at, min(at + batch, len(made)))
            stretches = np.lib.stride_tricks.sliding_window_view(rows, length, axis=0)[starts[part]]
            made[part] = np.einsum("tck,tk->tc", stretches, self._taps[phases[part]])
        spent = max(len(rows) - length + 1, 0)
        self._rows, self._dropped = rows[spent:], self._dropped + spent
        self._made += len(made)
        return made

    def finish(self) -> Floats:
        if not self._rows.size:
            return self._rows
        return self.feed(self._rows[-1:].repeat(self._half, axis=0))
