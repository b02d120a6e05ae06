"""The core's watch for stuck sensors and shifted levels."""

import numpy as np
from numpy.typing import NDArray

from ._art import ffi, lib
from .engine import Engine, Floats, doubles

SHIFTED: int = lib.ART_FAULT_SHIFTED
STUCK: int = lib.ART_FAULT_STUCK
Faults = NDArray[np.uint8]


class Monitor:
    """Keeps the recent past of one stream, or of several whose rows come mixed."""

    def __init__(self, width: int) -> None:
        self._channels = np.zeros((1, width * ffi.sizeof("art_trace") // 8), np.uint64)
        self.width = width

    def faults(
        self, engine: Engine, rows: Floats, streams: NDArray[np.uint32] | None = None
    ) -> Faults:
        """For each value: 0, SHIFTED or STUCK. Streams are numbered from 0."""
        if rows.shape[1] != self.width or engine.n_inputs != self.width:
            raise ValueError("the rows have the wrong shape")
        numbers = ffi.NULL
        if streams is not None and len(rows):
            streams = np.ascontiguousarray(streams, np.uint32).reshape(len(rows))
            if (count := int(streams.max()) + 1) > len(self._channels):
                self._channels = np.pad(self._channels, [(0, count), (0, 0)])
            numbers = ffi.from_buffer("uint32_t[]", streams)
        faults = np.empty(rows.shape, np.uint8)
        channels = ffi.from_buffer("art_trace[]", self._channels)
        values, out = doubles(np.ascontiguousarray(rows)), ffi.from_buffer("uint8_t[]", faults)
        lib.art_monitor_rows(engine.model, channels, numbers, values, len(rows), out)
        return faults
