"""Feeds a sensor's rows to a recognizer, a window or a gesture at a time."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ..models.columns import Columns
from ..models.labels import as_coded
from ..models.table import Coded, Table
from ..recognize.sensor_stream import Sample, Sampler, runs_of
from ..recognize.window import Window
from .learning import Feed
from .messages import InputError, counted, printable
from .rate import RateMeter, differ
from .sources.opening import Source
from .table.rows import PAUSE, Rows

_END = PAUSE._replace(cuts=(0,))  # of a file. A recording keeps it as a blank line.


class SensorFeed(Feed):
    """Its model is a Recognizer with Window or Gesture. A file's `rate` may be given."""

    model: Any

    def __init__(self, model: Any, *args: Any, rate: float | None = None, **request: Any) -> None:
        super().__init__(model, *args, **request)
        self.unit = model.front_end.kind
        self.settle = 2 if isinstance(model.front_end, Window) else 1
        self._sampler = Sampler(model.front_end, model.channels_)
        self._meter: RateMeter | None = None
        self._given_rate = rate
        self._seen_before = model.n_samples_seen_
        self._n_samples = 0
        self._kept: dict[int, list[str | None]] = {}
        self._waiting: deque[tuple[int, Callable[[], object]]] = deque()  # by row

    def restore(self, saved: bytes) -> None:
        super().restore(saved)
        self._sampler.unlabel()
        self._waiting.clear()

    def when_caught_up(self, action: Callable[[], object]) -> None:
        """A gesture is found only after its end, and belongs to the row in its middle."""
        if isinstance(self.model.front_end, Window):
            action()
        else:
            self._waiting.append((self._sampler.rows, action))

    def raw_rows(self, *sources: Source) -> Iterator[Rows]:
        for source in sources:
            self._meter = RateMeter() if source.live else None
            rows_before, samples_before = self.n_raw, self._n_samples
            for rows in super().raw_rows(source):
                self.n_raw += len(rows.usable)
                self.n_raw_bad += len(rows.usable) - len(rows.labels.codes)
                self._watch_rate(rows, source)
                yield rows
            # A device's rows stop when the run is stopped, which may be halfway through a gesture.
            if source.baud is None and not (self.layout and self.layout.recorded):
                yield _END
            self._keep_rate()
            if self._n_samples == samples_before:
                found = f"no {self.unit} in its {counted(self.n_raw - rows_before, 'row')}"
                self._report(f"{printable(source.name)} has {found}.")

    def examples(self, blocks: Iterable[Rows]) -> Iterator[Rows]:
        for rows in blocks:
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

    def _check_params(self, features: Table) -> None:
        columns = Columns.of(features, None)
        if columns.vocabularies and self.layout:
            title = self.layout.title(self.layout.features[min(columns.vocabularies)])
            raise InputError(f"A {self.unit} needs numbers, and {title} is text. Use --ignore.")
        front_end = self.model.front_end
        width = front_end.readings(features)[1].count * len(front_end.aspects)
        super()._check_params(Table(np.empty((0, width))))

    # ---- The sample rate ----

    def _watch_rate(self, rows: Rows, source: Source) -> None:
        stated = self._given_rate or (self.layout and self.layout.rate)
        rate = stated or (self._meter and self._meter.add(rows))
        if not rate:
            return
        self.rate = self.rate or rate
        self._keep_rate()
        taught = self.model.rate
        if taught and differ(rate, taught) and "rate" not in self._told:
            self._told.add("rate")
            self._report(
                f"{printable(source.name)} has a sample rate of {rate:g} rows a second, but the "
                f"model was taught at a rate of {taught:g}, so its answers may be wrong."
            )

    def _keep_rate(self) -> None:
        if self.model.rate is None and self.model.n_samples_seen_ > self._seen_before:
            self.model.rate = self.rate
