"""The stage that cuts a sensor's rows into windows, gestures or sounds, and watches their rate."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ..models import Learner
from ..models.labels import as_coded
from ..models.table import Coded
from ..recognize.sensor import SensorFrontEnd
from ..recognize.sensor_stream import Sample, Sampler, runs_of
from ..recognize.window import Window
from .messages import InputError, Report, counted, printable
from .rate import RateMeter, differ
from .sensor_decoding import SensorDecoder
from .sources.opening import Source
from .table.rows import PAUSE, Rows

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
        self._sampler = Sampler(front_end, model.channels_)
        self._has_warned = False
        self._seen_before = model.n_samples_seen_
        self._n_samples = 0
        self._kept: dict[int, list[str | None]] = {}
        self._waiting: deque[tuple[int, Callable[[], object]]] = deque()  # by row

    def unlabel(self) -> None:
        """Take the labels off the rows that are in no example yet."""
        self._sampler.unlabel()
        self._waiting.clear()

    def start_over(self) -> None:
        self.n_rows = self.n_bad = self._n_samples = 0
        self._sampler, self._kept = Sampler(self._front_end, None), {}

    def when_caught_up(self, action: Callable[[], object]) -> None:
        """A gesture is found only after its end, and belongs to the row in its middle."""
        if isinstance(self._front_end, Window):
            action()
        else:
            self._waiting.append((self._sampler.rows, action))

    def follow(self, blocks: Iterable[Rows], source: Source) -> Iterator[Rows]:
        """A source's raw rows, and then its end. Each must go to `examples` before the next."""
        meter = RateMeter() if source.live else None
        self._sampler.is_live = source.live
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
        if rows.kept and not rows.suspect:
            self._remember_kept(rows)
        samples = list(self._samples(rows))
        self._n_samples += len(samples)
        while self._waiting:
            row, action = self._waiting[0]
            earlier = bisect_left(samples, row, key=lambda sample: sample.found.middle)
            if earlier == len(samples) and row > self._sampler.rows - self._sampler.reach:
                break
            if earlier:
                yield self._as_rows(samples[:earlier])
                del samples[:earlier]
            self._waiting.popleft()
            action()
        yield self._as_rows(samples) if samples else PAUSE

    def _samples(self, rows: Rows) -> Iterator[Sample]:
        if rows.fresh:
            self._sampler.reset()
        if rows.suspect:
            return
        table, (codes, labels) = rows.features, rows.labels
        for start, end in zip([0, *rows.cuts], [*rows.cuts, None], strict=True):
            if len(part := codes[start:end]):
                values = table._replace(values=table.values[start:end])
                yield from self._sampler.feed(values, runs_of(Coded(part, labels)))
            if end is not None:
                yield from self._sampler.close(marked=rows is not _END)

    def _remember_kept(self, rows: Rows) -> None:
        """For as far back as the last row of a sample yet to be found may lie."""
        reach = self._sampler.reach
        for column, (codes, texts) in rows.kept.items():
            recent = self._kept.setdefault(column, [])
            if len(recent) > 2 * reach:
                del recent[: len(recent) - reach]
            recent += [texts[code] if code >= 0 else None for code in codes[rows.usable].tolist()]

    def _as_rows(self, samples: list[Sample]) -> Rows:
        def coded(values: list[Any]) -> Coded:
            return as_coded(values, len(samples), may_be_absent=True)

        lasts = [sample.found.end - 1 - self._sampler.rows for sample in samples]
        kept = {column: coded([texts[i] for i in lasts]) for column, texts in self._kept.items()}
        labels = coded([sample.label for sample in samples])
        features = self._sampler.features(samples)
        return Rows(features, labels, np.ones(len(samples), np.bool_), kept=kept)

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
