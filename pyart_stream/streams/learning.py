"""Joins a reader to a model: the columns it remembers, and the loops that feed it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..models import Answers, Learner
from ..models.columns import Columns
from ..models.table import Coded, Label, Table
from .messages import InputError, OptionError, Report, to_stderr
from .reader import RowReader, Rows
from .schema import Request, Schema
from .sources import Source


class Answered(NamedTuple):
    """A block of rows, the answers to its usable ones, and how many were then learned."""

    rows: Rows
    answers: Answers
    learned: int


def schema_of(model: Learner) -> Schema | None:
    """The input that a model expects; None if it has not seen any."""
    columns = model.columns_
    if columns is None:
        return None
    label = model.notes.get("label", {})
    names = None if columns.names is None else tuple(map(str, columns.names))
    text = frozenset(columns.vocabularies)
    return Schema(columns.count, names, text, label.get("name"), label.get("slot"))


def classes_of(model: Learner) -> list[Label]:
    return [] if model.columns_ is None else list(model.classes_.tolist())


def labels_by_text(model: Learner) -> dict[str, Label]:
    """The label that a text means. Between 10 and "10", the string wins."""
    classes = classes_of(model)
    numbers = {str(int(label)): label for label in classes if not isinstance(label, str)}
    return numbers | {str(label): label for label in classes}


class Feed:
    """Reads tables, one source after another, in the form that one model takes.

    >>> from pyart_stream import StreamARTMAP
    >>> model = StreamARTMAP()
    >>> feed = Feed(model, label="last", report=print)
    >>> sum(block.learned for block in feed.answer(feed.read(Source([b"1,2,a\\n8,9,b\\n"]))))
    Label: column 3. 2 features: columns 1, 2.
    2
    >>> model.predict_one([8, 8])
    'b'
    """

    def __init__(
        self,
        model: Learner,
        label: str | None = None,
        categorical: Sequence[str] = (),
        report: Report = to_stderr,
    ) -> None:
        self.model = model
        self.n_comments = 0
        self._report = report
        self._request = Request(label, categorical, schema_of(model), model.supervised)
        self._numbers = {text: x for text, x in labels_by_text(model).items() if text != x}
        self._told: set[str] = set()

    @property
    def schema(self) -> Schema | None:
        """The model's, or else that of the first table read."""
        return self._request.schema

    def read(self, *sources: Source) -> Iterator[Rows]:
        """The rows of each source. All must have the features of the first."""
        for source in sources:
            reader = RowReader(source, self._request, self._report, self._told)
            for rows in reader:
                if len(rows.usable):
                    if self.schema is None:
                        self._check_params(rows.features)
                    self._request = reader.request
                if self._numbers:
                    labels = [self._numbers.get(text, text) for text in rows.labels.values]
                    rows = rows._replace(labels=Coded(rows.labels.codes, labels))
                yield rows
            self.n_comments += reader.n_comments

    def answer(
        self,
        blocks: Iterable[Rows],
        *,
        learn: bool = True,
        ranks: int = 0,
        on_pause: Callable[[], object] = lambda: None,
    ) -> Iterator[Answered]:
        """Answer each row, and then learn it if it has a label."""
        for rows in blocks:
            if not len(rows.usable):
                on_pause()
                continue
            lessons = self._lessons(rows) if learn and not rows.suspect else 0
            try:
                answers = self.model.answer(
                    rows.features, rows.labels, ranks=ranks, learn=lessons > 0
                )
            except ValueError:
                if len(rows.labels.codes) < 2:
                    raise
                # A block is refused whole, but the rows before the one at fault are to be kept.
                yield from self.answer(_halves(rows), learn=learn, ranks=ranks)
                continue
            if lessons:
                self._remember_label()
            yield Answered(rows, answers, lessons)

    def fit(self, blocks: Iterable[Rows]) -> tuple[Rows, int]:
        """Teach a learner that needs all rows at once. Returns them, and how many it learned."""
        rows = joined(blocks)
        labelled = rows.labels.codes >= 0
        if not labelled.any():
            raise InputError("Nothing was learned: no row has a label.")
        lessons = selected(rows, labelled)
        self.model.fit(lessons.features, lessons.labels)
        self._remember_label()
        return rows, len(lessons.usable)

    def _check_params(self, features: Table) -> None:
        columns = Columns.of(features, self.model.categorical)
        try:
            self.model.check_params(columns)
        except ValueError as error:
            raise OptionError(str(error)) from error

    def _lessons(self, rows: Rows) -> int:
        codes = rows.labels.codes
        return int(np.count_nonzero(codes >= 0)) if self.model.supervised else len(codes)

    def _remember_label(self) -> None:
        schema = self.schema
        if schema and schema.label_slot is not None:
            self.model.notes["label"] = {"name": schema.label_name, "slot": schema.label_slot}


def selected(rows: Rows, which: NDArray[np.bool_]) -> Rows:
    """Some of a block's usable rows, as a block with no bad ones."""
    features = rows.features._replace(values=rows.features.values[which])
    labels = Coded(rows.labels.codes[which], rows.labels.values)
    return Rows(features, labels, np.ones(len(labels.codes), np.bool_), rows.suspect)


def _halves(rows: Rows) -> Iterator[Rows]:
    is_early = np.arange(len(rows.labels.codes)) < len(rows.labels.codes) // 2
    early, late = np.split(rows.usable, [np.flatnonzero(rows.usable)[is_early.sum()]])
    yield selected(rows, is_early)._replace(usable=early)
    yield selected(rows, ~is_early)._replace(usable=late)


def joined(blocks: Iterable[Rows]) -> Rows:
    """One block with all the rows. There must be at least one."""
    values, codes, usable = [], [], []
    words: dict[int, list[str]] = {}
    labels: list[Label] = []
    for rows in blocks:
        if len(rows.usable):
            names, part = rows.features.names, rows.features.values.copy()
            for column, found in rows.features.text.items():
                part[:, column] += len(words.setdefault(column, []))
                words[column] += found
            learnable = (rows.labels.codes >= 0) & (not rows.suspect)
            codes.append(np.where(learnable, rows.labels.codes + len(labels), -1))
            labels += rows.labels.values
            values.append(part)
            usable.append(rows.usable)
    features = Table(np.concatenate(values), names, words, frozenset(words))
    return Rows(features, Coded(np.concatenate(codes), labels), np.concatenate(usable))
