"""The stage that turns a source's bytes into blocks of rows for one model."""

import os
from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from ..models import Learner
from ..models.columns import Columns
from ..models.table import Table
from ..recognize.sensor import SensorFrontEnd
from .ahead import read_ahead
from .messages import InputError, OptionError, Report, counted, printable
from .sources.opening import Source
from .table.formats import ink_format
from .table.layout import Layout, Request, Schema
from .table.reader import RowReader
from .table.record import Recorder
from .table.rows import FRESH, Rows

StartOver = Callable[[], bool]  # as for RowReader


class MostlyBadError(InputError):
    """The few rows that could be read are not to be trusted either."""


def check_mostly_good(source: Source, n_good: int, n_bad: int, unit: str) -> None:
    if n_bad > n_good:
        share = f"{n_bad:,} of its {counted(n_good + n_bad, unit)} are bad"
        raise MostlyBadError(f"{printable(source.name)} was not used, since {share}.")


class Decoder(Protocol):
    """Reads one source after another. All must have the features of the first."""

    layout: Layout | None  # of the latest table
    n_comments: int

    @property
    def schema(self) -> Schema | None: ...

    def read(self, source: Source, start_over: StartOver | None = None) -> Iterator[Rows]:
        """Blocks whose labels are text, with an empty one whenever the source pauses."""

    def recorder(self, path: str | os.PathLike[str]) -> Recorder:
        """What adds these blocks to a file that can be read again."""


def schema_of(model: Learner) -> Schema | None:
    """The input that a model expects; None if it has not seen any."""
    columns = model.channels_
    if columns is None:
        return None
    label = model._memo.get("label", {})
    names = None if columns.names is None else tuple(map(str, columns.names))
    text = frozenset(columns.vocabularies)
    skipped = tuple(model._memo.get("skipped", ()))
    return Schema(columns.count, names, text, label.get("name"), label.get("slot"), skipped)


def check_params(model: Learner, features: Table) -> None:
    model.model_._columns_of(features)  # whose faults are the input's, not the options'
    try:
        model.model_._check_params(features)
    except ValueError as error:
        raise OptionError(str(error)) from error


class TableDecoder:
    def __init__(self, model: Learner, request: Request, report: Report) -> None:
        self.layout: Layout | None = None
        self.n_comments = 0
        self._model, self._report = model, report
        self._request = request._replace(schema=schema_of(model))
        if model.front_end:  # which takes only numbers
            self._request = self._request._replace(blank=frozenset())
        elif self._request.schema:
            self._request = self._request._replace(blank=frozenset(model.blank_columns_))
        self._told: set[str] = set()

    def read(self, source: Source, start_over: StartOver | None = None) -> Iterator[Rows]:
        request = self._request
        if source.label is not None:
            request = request._replace(needs_label=False, guess_label=False)
        reader = RowReader(_without_ink(source), request, self._report, self._told, start_over)
        yield FRESH
        for rows, layout, schema in read_ahead(reader):
            if len(rows.usable) and layout and self.layout is not layout:
                self.layout = layout
                if self._model.columns_ is None:
                    self._check_first(rows.features, layout)
                self._request = self._request._replace(schema=schema, categorical=())
            yield rows
        if not request.prompt:
            check_mostly_good(source, reader.n_usable, reader.n_bad, "row")
        self.n_comments += reader.n_comments
        self._request = self._request._replace(blank=reader.blank)

    def recorder(self, path: str | os.PathLike[str]) -> Recorder:
        self._request = self._request._replace(keep_left_out=True)
        return Recorder(path)

    @property
    def schema(self) -> Schema | None:
        """The model's, or else that of the first table read."""
        return self._request.schema

    def _check_first(self, table: Table, layout: Layout) -> None:
        if isinstance(sensor := self._model.front_end, SensorFrontEnd):
            if words := Columns.of(table, None).vocabularies:
                title = layout.title(layout.features[min(words)])
                raise InputError(
                    f"A {sensor._unit} needs numbers, and {title} is text. Use --ignore."
                )
            table = Table(np.empty((0, sensor._readings(table)[1].count * len(sensor.aspects))))
        check_params(self._model, table)


def _without_ink(source: Source) -> Source:
    """A live source is not waited for."""
    is_pad, is_file = source.ink and source.live, not (source.ink or source.live)
    if is_pad or is_file:
        kind, source = ink_format(source)
        if kind:
            raise InputError(f"{source.name} holds ink, but the model is one for rows of numbers.")
    return source
