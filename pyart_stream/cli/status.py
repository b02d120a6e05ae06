"""One line on a terminal that shows what a device run is doing."""

import math
import time

from ..streams import Rows
from ..streams.learning import Answered
from ..streams.messages import counted, listed
from ..streams.running import Run
from . import console

_REDRAW_SECONDS = 0.25
_BARS = "▁▂▃▄▅▆▇█"
_CHANNELS = 9


class Status:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._drawn, self._rows, self._answer = time.monotonic(), 0, "?"
        self._low, self._high = [math.inf] * _CHANNELS, [-math.inf] * _CHANNELS
        self._levels, self._rate = "", 0.0

    def see_answers(self, block: Answered) -> None:
        codes, labels = block.answers.labels
        if len(codes):
            label = labels[codes[-1]] if codes[-1] >= 0 else "?"
            self._answer = f"{label} {block.answers.confidence[-1]:.2f}"
            if (devices := block.rows.devices) is not None:
                self._answer = f"{devices[block.rows.usable][-1]}: {self._answer}"

    def see_rows(self, rows: Rows) -> None:
        values, seconds = rows.features.values, time.monotonic() - self._drawn
        self._rows += len(values)
        if seconds < _REDRAW_SECONDS:
            return
        if len(values):
            self._levels = "".join(map(self._bar, range(_CHANNELS), values[-1].tolist()))
        weight = min(1.0, seconds) if self._rate else 1.0
        self._rate += weight * (self._rows / seconds - self._rate)
        self._drawn, self._rows = self._drawn + seconds, 0

        model, examples = self._run.feed.model, self._run.tally.examples
        teaching = self._run.teacher and self._run.teacher.label
        parts = [f"{self._levels} {self._rate:.3g}/s" if self._rate > 0.05 else "no signal"]
        parts.append(f"{self._answer}, teaching {teaching}" if teaching else self._answer)
        if devices := self._run.feed.devices.names:
            parts.append(counted(len(devices), "device"))
        if model.columns_ is not None:
            parts.append(f"memory {model.n_categories_ / model.capacity_:.0%}")
        if examples:
            parts.append(listed([f"{label} {count:,}" for label, count in examples.items()]))
        console.show_status(" | ".join(parts))

    def _bar(self, channel: int, value: float) -> str:
        """The value's height in the range that its channel has shown."""
        if math.isnan(value):
            return " "
        low = self._low[channel] = min(self._low[channel], value)
        high = self._high[channel] = max(self._high[channel], value)
        share = (value / 2 - low / 2) / (high / 2 - low / 2 or 1)
        return _BARS[round(share * (len(_BARS) - 1))]
