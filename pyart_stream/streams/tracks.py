"""Keeps each device's rows apart until they make a window, a gesture or a sound."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from ..models.columns import Columns
from ..models.table import Coded, Table
from ..recognize.sensor import SensorFrontEnd
from ..recognize.sensor_stream import Sample, Sampler, runs_of
from .table.rows import Names, decoded

Cells = tuple[str | None, ...]  # of one row, in the columns that are copied to the output


class Example(NamedTuple):
    sample: Sample
    device: str | None
    kept: Cells  # of its last row


class Track:
    """One device's rows. Those that come singly are held until they can complete a sample."""

    def __init__(self, device: str | None, sampler: Sampler) -> None:
        self.device, self.sampler = device, sampler
        self._kept: list[Cells] = []  # for as far back as a sample yet to be found may end
        self._held: list[bytes] = []
        self._runs: list[tuple[int, Any]] = [(0, None)]  # of the held rows' labels
        self._due = 1

    @property
    def rows(self) -> int:
        return self.sampler.rows + len(self._held)

    def may_yet_find(self, row: int) -> bool:
        """Whether a sample to come may lie before this row."""
        return row > self.sampler.rows - self.sampler.reach

    def feed(self, table: Table, labels: Coded, kept: Iterable[Cells]) -> list[Example]:
        self._kept += kept
        return self._examples(self.sampler.feed(table, runs_of(labels)))

    def hold(self, row: bytes, label: Any, kept: Cells) -> bool:
        """Takes a row of doubles. Returns whether it is time to `flush`."""
        held = self._held
        if label != self._runs[-1][1]:
            self._runs.append((len(held), label))
        if kept:
            self._kept.append(kept)
        held.append(row)
        return len(held) >= self._due

    def flush(self) -> list[Example]:
        if not self._held:
            return []
        values = np.frombuffer(b"".join(self._held)).reshape(len(self._held), -1)
        samples = self.sampler.feed(values, self._runs)
        self._held, self._runs, self._due = [], [(0, self._runs[-1][1])], self.sampler.due
        return self._examples(samples)

    def close(self, marked: bool) -> list[Example]:
        examples = self.flush() + self._examples(self.sampler.close(marked))
        self._due = self.sampler.due
        return examples

    def reset(self) -> list[Example]:
        examples = self.flush()
        self.sampler.reset()
        self._due = self.sampler.due
        return examples

    def unlabel(self) -> None:
        self.sampler.unlabel()
        self._runs = [(0, None)]

    def _examples(self, samples: list[Sample]) -> list[Example]:
        kept, sampler = self._kept, self.sampler
        examples = [
            Example(sample, self.device, kept[sample.found.end - 1 - sampler.rows] if kept else ())
            for sample in samples
        ]
        if kept and len(kept) > 2 * sampler.reach:
            del kept[: len(kept) - sampler.reach]
        return examples


class Tracks(dict[str | None, Track]):
    """By device. The rows of a source with no key have the device None."""

    def __init__(self, front_end: SensorFrontEnd, channels: Columns | None) -> None:
        self._front_end, self._channels = front_end, channels
        self._is_live = True
        self._since_mark: dict[str | None, None] = {}  # the devices with rows, in order

    def __missing__(self, device: str | None) -> Track:
        track = self[device] = Track(device, Sampler(self._front_end, self._channels))
        track.sampler.is_live = self._is_live
        return track

    def set_live(self, is_live: bool) -> None:
        self._is_live = is_live
        for track in self.values():
            track.sampler.is_live = is_live

    def feed(
        self, table: Table, labels: Coded, devices: Names | None, kept: list[Cells]
    ) -> list[Example]:
        """The examples, in the order of the rows that completed them."""
        if devices is None:
            self._since_mark[None] = None
            examples = self[None].feed(table, labels, kept)
            self._channels = self[None].sampler.channels
            return examples
        values, self._channels = self._front_end._readings(table, self._channels)
        rows = np.ascontiguousarray(values).view(f"V{values[0].nbytes}").ravel().tolist()
        each_label = decoded(labels).tolist()
        names, examples = devices.tolist(), []
        self._since_mark.update(dict.fromkeys(names))
        tracks = map(self.__getitem__, names)
        for track, row, label, cells in zip(
            tracks, rows, each_label, kept or repeat(()), strict=False
        ):
            if track.hold(row, label, cells):
                examples += track.flush()
        return examples

    def close(self, marked: bool) -> Iterator[Example]:
        """A mark, such as a blank line, is for the devices that have had rows since the last."""
        devices, self._since_mark = self._since_mark if marked else self, {}
        for device in devices:
            yield from self[device].close(marked)

    def reset(self) -> list[Example]:
        return [example for track in self.values() for example in track.reset()]

    def features(self, examples: list[Example]) -> Table:
        return self[examples[0].device].sampler.features([x.sample for x in examples])
