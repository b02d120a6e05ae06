"""Decodes a sensor's sources, each of which may be a table or WAV."""

from collections.abc import Iterator

import numpy as np

from ..models import Learner
from ..models.table import Coded, Floats, Table
from ..recognize import Sound
from ..recognize.sensor import SensorFrontEnd
from . import wav
from .decoding import StartOver, TableDecoder
from .messages import InputError, OptionError, Report, counted, printable
from .resampling import Resampler
from .sources.opening import Source
from .table.layout import Layout, Request, Schema
from .table.record import FORM
from .table.rows import CUT, FRESH, PAUSE, Rows

_MOST_THINNING = 100  # times: the filter grows with it


class SensorDecoder(TableDecoder):
    """WAV is converted to the model's rate, or else to the one given, or else to the first met."""

    def __init__(
        self,
        model: Learner,
        front_end: SensorFrontEnd,
        request: Request,
        report: Report,
        rate: float | None,
    ) -> None:
        super().__init__(model, request, report)
        self._front_end, self._is_wav = front_end, False
        self._given_rate = self._rate = rate

    def read(self, source: Source, start_over: StartOver | None = None) -> Iterator[Rows]:
        self._is_wav, source = yield from wav.sniff(source)
        yield from self._read_wav(source) if self._is_wav else super().read(source, start_over)

    @property
    def stated_rate(self) -> float | None:
        """Of the latest rows, if it was given or their source says."""
        own = self.layout.rate if self.layout else None
        return own if self._is_wav else self._given_rate or own

    def _read_wav(self, source: Source) -> Iterator[Rows]:
        self._refuse_columns(source)
        resampler, is_first = None, True
        yield FRESH
        for item in wav.read_wav(source):
            if item is None:
                yield PAUSE
            elif isinstance(item, wav.Format):
                if resampler:
                    yield _as_rows(resampler.finish())
                if not is_first:
                    yield CUT
                resampler, is_first = self._begin(item, printable(source.name)), False
            else:
                if item.shape[1] > 1 and isinstance(self._front_end, Sound):
                    item = item @ np.full((item.shape[1], 1), 1 / item.shape[1])
                yield _as_rows(resampler.feed(item) if resampler else item)
        if resampler:
            yield _as_rows(resampler.finish())

    def _refuse_columns(self, source: Source) -> None:
        request = self._request
        has_label = request.label is not None and not request.no_label
        chosen = request.columns, request.ignore, request.keep, request.categorical, request.key
        if has_label or any(chosen):
            raise OptionError(
                f"{printable(source.name)} is WAV, which has no columns to choose. "
                "Label it with --as or --label-from."
            )

    def _begin(self, form: wav.Format, name: str) -> Resampler | None:
        self._rate = rate = self._model.rate or self._rate or form.rate
        lowest = self._front_end._lowest_rate(rate)
        if not lowest <= form.rate <= _MOST_THINNING * rate:
            need = f"needs at least {lowest:g}" if form.rate < lowest else f"is for only {rate:g}"
            raise InputError(f"{name} has a sample rate of {form.rate}, and the model {need}.")
        count = 1 if isinstance(self._front_end, Sound) else form.channels
        schema = self.schema or Schema(count)
        if count != schema.n_features:
            raise InputError(
                f"{name} has {counted(count, 'channel')}, and the model {schema.n_features}."
            )
        self._request = self._request._replace(schema=schema)
        self.layout = Layout(FORM, None, [""] * count, [*range(count)], None, schema, rate=rate)
        if self._model.columns_ is None:
            self._check_first(Table(np.zeros((1, count))), self.layout)
        return None if form.rate == rate else Resampler(form.rate, rate)


def _as_rows(values: Floats) -> Rows:
    unlabelled = Coded(np.full(len(values), -1, np.int32), ())
    return Rows(Table(values), unlabelled, np.ones(len(values), np.bool_)) if len(values) else PAUSE
