"""The stage that cuts a sensor's rows into windows, gestures or sounds, and watches their rate."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ..models import Learner
from ..models.labels import as_coded
from ..models.table import Coded
from ..recognize.sensor import SensorFrontEnd
from ..recognize.window import Window
from .messages import InputError, Report, counted, printable
from .rate import RateMeter, differ
from .sensor_decoding import SensorDecoder
from .sources.opening import Source
from .table.rows import PAUSE, Rows, decoded
from .tracks import Cells, Example, Tracks

_END = PAUSE._replace(cuts=(0,))  # of a file. A recording keeps it as a blank line.


class Sensing:
    """`rate` is the rows a second that were given, recorded or measured."""

    def __init__(
        self,
        model: Learner,
        front_end: SensorFrontEnd,
        decoder: SensorDecoder,
        report: Report,
    ) -> None:
        self.n_rows = self.n_bad = 0
        self.rate: float | None = None
        self._model, self._front_end, self._decoder, self._report = (
            model,
            front_end,
            decoder,
            report,
        )
        self._tracks = Tracks(front_end, model.channels_)
        self._has_warned = self._is_shared = False
        self._seen_before = model.n_samples_seen_
        self._n_samples = 0
        self._waiting: deque[tuple[dict[str | None, int], Callable[[], object]]] = deque()

    def unlabel(self) -> None:
        """Take the labels off the rows that are in no example yet."""
        for track in self._tracks.values():
            track.unlabel()
        self._waiting.clear()

    def start_over(self) -> None:
        self.n_rows = self.n_bad = self._n_samples = 0
        self._tracks = Tracks(self._front_end, None)

    def when_caught_up(self, action: Callable[[], object]) -> None:
        """A gesture is found only after its end, and belongs to the row in its middle."""
        if isinstance(self._front_end, Window):
            action()
        else:
            marks = {device: track.rows for device, track in self._tracks.items()}
            self._waiting.append((marks, action))

    def follow(self, blocks: Iterable[Rows], source: Source) -> Iterator[Rows]:
        """A source's raw rows, and then its end. Each must go to `examples` before the next."""
        meter = RateMeter() if source.live else None
        self._tracks.set_live(source.live)
        self._is_shared = bool(source.subscription and source.subscription.is_shared)
        if self._is_shared:
            self._report(
                f"The subscription is shared, so no {self._front_end._unit} spans two messages."
            )
        rows_before, samples_before = self.n_rows, self._n_samples
        for rows in blocks:
            self.n_rows += len(rows.usable)
            self.n_bad += len(rows.usable) - len(rows.labels.codes)
            stated, fixed = self._decoder.stated_rate, self._front_end._fixed_rate
            if stated and fixed and stated != fixed and len(rows.usable):
                raise InputError(
                    f"{printable(source.name)} has a sample rate of {stated:g}, and the model "
                    f"{fixed}. Only WAV is converted."
                )
            if rate := stated or (meter and not rows.repeated and meter.add(rows)):
                self._note_rate(rate, source)
            yield rows
        # A device's rows stop when the run is stopped, which may be halfway through a gesture.
        if source.baud is None and not (self._decoder.layout and self._decoder.layout.recorded):
            yield _END
        self._keep_rate()
        if self._n_samples == samples_before:
            found = f"no {self._front_end._unit} in its {counted(self.n_rows - rows_before, 'row')}"
            self._report(f"{printable(source.name)} has {found}.")

    def examples(self, rows: Rows) -> Iterator[Rows]:
        found = list(self._examples(rows))
        self._n_samples += len(found)
        while self._waiting:
            marks, action = self._waiting[0]
            earlier = [x for x in found if x.sample.found.middle < marks.get(x.device, 0)]
            later = [x for x in found if x.sample.found.middle >= marks.get(x.device, 0)]
            if not later and any(self._tracks[x].may_yet_find(row) for x, row in marks.items()):
                break
            if earlier:
                yield self._as_rows(earlier)
            found = later
            self._waiting.popleft()
            action()
        yield self._as_rows(found) if found else PAUSE

    def _examples(self, rows: Rows) -> Iterator[Example]:
        if rows.fresh:
            yield from self._tracks.reset()
        if rows.suspect:
            return
        table, (codes, labels), kept = rows.features, rows.labels, self._kept_cells(rows)
        devices = None if rows.devices is None else rows.devices[rows.usable]
        for start, end in zip([0, *rows.cuts], [*rows.cuts, None], strict=True):
            if len(part := codes[start:end]):
                yield from self._tracks.feed(
                    table._replace(values=table.values[start:end]),
                    Coded(part, labels),
                    None if devices is None else devices[start:end],
                    kept[start:end],
                )
            if end is not None:
                yield from self._tracks.close(marked=not (rows is _END or self._is_shared))

    @property
    def _kept_columns(self) -> Sequence[int]:
        return self._decoder.layout.kept if self._decoder.layout else ()

    def _kept_cells(self, rows: Rows) -> list[Cells]:
        if not rows.kept:
            return []
        columns = (decoded(rows.kept[x])[rows.usable].tolist() for x in self._kept_columns)
        return list(zip(*columns, strict=True))

    def _as_rows(self, found: list[Example]) -> Rows:
        def coded(values: list[Any]) -> Coded:
            return as_coded(values, len(found), may_be_absent=True)

        devices = [example.device for example in found]
        return Rows(
            self._tracks.features(found),
            coded([example.sample.label for example in found]),
            np.ones(len(found), np.bool_),
            kept={
                column: coded([example.kept[place] for example in found])
                for place, column in enumerate(self._kept_columns)
            },
            devices=np.array(devices, object) if any(devices) else None,
        )

    # ---- The sample rate ----

    def _note_rate(self, rate: float, source: Source) -> None:
        self.rate = self.rate or rate
        self._keep_rate()
        taught = self._model.rate
        if taught and differ(rate, taught) and not self._has_warned:
            self._has_warned = True
            self._report(
                f"{printable(source.name)} has a sample rate of {rate:g} rows a second, but the "
                f"model was taught at a rate of {taught:g}, so its answers may be wrong."
            )

    def _keep_rate(self) -> None:
        if self._model.rate is None and self._model.n_samples_seen_ > self._seen_before:
            self._model.rate = self.rate
