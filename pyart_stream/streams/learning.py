"""Joins a reader to a model: the columns it remembers, and the loops that feed it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..models import Answers, Learner
from ..models.table import Coded, Floats, Label, Table, teachable
from .messages import InputError, OptionError, Report, to_stderr
from .repeats import note_repeats
from .sources.opening import Source
from .table.layout import Layout, Request, Schema
from .table.reader import RowReader
from .table.rows import FRESH, Rows, for_all, halves, joined, labelled, selected

CONFIDENCE_STEPS = 1000
_NO_CODE, _FIRST_CODE = np.array([-1]), np.array([0])
_NO_RANKING, _NO_SHARES = Coded(np.empty((1, 0), np.intp), []), np.empty((1, 0))


class Answered(NamedTuple):
    """A block of rows, the answers to its usable ones, and how many were then learned."""

    rows: Rows
    answers: Answers
    learned: int

    def for_every_row(self, min_confidence: float = 0.0) -> tuple[NDArray[np.intp], Floats]:
        """Label codes, and confidences as they are printed. A bad row has no answer."""
        codes = self.answers.labels.codes.astype(np.intp)
        confidence = np.rint(self.answers.confidence * CONFIDENCE_STEPS) / CONFIDENCE_STEPS
        if min_confidence:
            codes[confidence < min_confidence] = -1
        return for_all(codes, self.rows.usable, -1), for_all(confidence, self.rows.usable, 0)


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


def classes_of(model: Learner) -> list[Label]:
    """Empty for a regressor, and before anything is learned."""
    return list(model.classes_.tolist()) if hasattr(model, "classes_") else []


def labels_by_text(model: Learner) -> dict[str, Label]:
    """The label that a text means. Between 10 and "10", the string wins."""
    classes = classes_of(model)
    numbers = {str(int(label)): label for label in classes if not isinstance(label, str)}
    return numbers | {str(label): label for label in classes}


def _lone_answer(model: Learner, row: list[float]) -> Answers:
    """`model.answer` for one row, which is how a sensor's rows come, at a third of the cost."""
    decision = model.classify_one(row)
    label, category = decision.label, decision.category
    labels = Coded(_NO_CODE, []) if label is None else Coded(_FIRST_CODE, [label])
    categories = np.array([-1 if category is None else category])
    return Answers(labels, np.array([decision.confidence]), _NO_RANKING, _NO_SHARES, categories)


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

    settle = 5  # equal answers that make a change of label
    unit = "row"  # what the model answers for
    has_optional_features = False  # whether a sound sample may lack some

    def __init__(
        self,
        model: Learner,
        label: str | None = None,
        categorical: Sequence[str] = (),
        report: Report = to_stderr,
        **request: Any,
    ) -> None:
        """The keywords are the other fields of Request."""
        self.model = model
        self.layout: Layout | None = None
        self.n_comments = 0
        self.n_raw = self.n_raw_bad = 0  # rows that a front end took in
        self.rate: float | None = None  # and how many of them came in a second
        self._report = report
        request.setdefault("needs_label", model.supervised)
        schema = schema_of(model)
        if model.front_end:  # a front end takes only numbers
            request["blank"] = frozenset()
        elif schema:
            request["blank"] = frozenset(model.blank_columns_)
        request["classes"] = frozenset(labels_by_text(model))
        self._request = Request(label, categorical, schema, **request)
        self._numbers = {text: x for text, x in labels_by_text(model).items() if text != x}
        self._told: set[str] = set()

    @property
    def schema(self) -> Schema | None:
        """The model's, or else that of the first table read."""
        return self._request.schema

    def label_of(self, text: str) -> Label:
        return self._numbers.get(text, text)

    def restore(self, saved: bytes) -> None:
        """Replace the model by an earlier one, from its `to_bytes`."""
        from ..recognize import from_bytes

        self.model = from_bytes(saved)

    def when_caught_up(self, action: Callable[[], object]) -> None:
        """Call `action` between the examples of the rows so far and those of the rows to come."""
        action()

    def read(self, *sources: Source) -> Iterator[Rows]:
        """The examples in each source. All must have the features of the first."""
        return self.examples(self.raw_rows(*sources))

    def raw_rows(self, *sources: Source) -> Iterator[Rows]:
        for source in sources:
            request = self._request
            if source.label is not None:
                request = request._replace(needs_label=False, guess_label=False)
            reader = RowReader(source, request, self._report, self._told)
            yield FRESH
            for rows in reader:
                if len(rows.usable) and self.layout is not reader.layout:
                    self.layout = reader.layout
                    if self.schema is None:
                        self._check_params(rows.features)
                    self._request = self._request._replace(
                        schema=reader.request.schema, categorical=()
                    )
                if source.label is not None:
                    rows = labelled(rows, self.label_of(source.label))
                elif self._numbers:
                    labels = list(map(self.label_of, rows.labels.values))
                    rows = rows._replace(labels=Coded(rows.labels.codes, labels))
                yield rows
            self.n_comments += reader.n_comments
            self._request = self._request._replace(blank=reader.blank)

    def examples(self, blocks: Iterable[Rows]) -> Iterator[Rows]:
        """What the model sees of raw rows: without a front end, the rows themselves."""
        return iter(blocks)

    def kept(self, rows: Rows) -> dict[str, Coded]:
        """The columns that `keep` asked for, by name."""
        layout = self.layout
        absent = Coded(np.full(len(rows.usable), -1), ())
        return {layout.name(i): rows.kept.get(i, absent) for i in layout.kept} if layout else {}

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
                is_lone = len(rows.labels.codes) == 1 and self.unit == Feed.unit
                if lessons or ranks or not is_lone or rows.features.text:
                    answers = self.model.answer(
                        rows.features, rows.labels, ranks=ranks, learn=lessons > 0
                    )
                else:
                    answers = _lone_answer(self.model, rows.features.values[0].tolist())
            except ValueError:
                if len(rows.usable) < 2:
                    raise
                # A block is refused whole, but the rows before the one at fault are to be kept.
                yield from self.answer(halves(rows), learn=learn, ranks=ranks)
                continue
            if lessons:
                self._remember_columns()
                if self.unit == Feed.unit:
                    note_repeats(self.model, rows, lessons)
            yield Answered(rows, answers, lessons)

    def fit(self, blocks: Iterable[Rows]) -> tuple[Rows, int]:
        """Teach a learner that needs all rows at once. Returns them, and how many it learned."""
        rows = joined(blocks)
        has_label = rows.usable.copy()
        has_label[rows.usable] = teachable(rows.features, rows.labels).codes >= 0
        if not has_label.any():
            raise InputError("Nothing was learned: no row has a label.")
        lessons = selected(rows, has_label)
        self.model.fit(lessons.features, lessons.labels)
        self._remember_columns()
        return rows, len(lessons.usable)

    def _check_params(self, features: Table) -> None:
        learner = self.model.model_
        learner._columns_of(features)  # whose faults are the input's, not the options'
        try:
            learner._check_params(features)
        except ValueError as error:
            raise OptionError(str(error)) from error

    def _lessons(self, rows: Rows) -> int:
        labels = rows.labels
        if not self.model.supervised:
            labels = Coded(np.zeros_like(labels.codes), [0])
        if not labels.values:
            return 0
        return int(np.count_nonzero(teachable(rows.features, labels).codes >= 0))

    def _remember_columns(self) -> None:
        schema = self.schema
        if schema and schema.label_slot is not None:
            self.model._memo["label"] = {"name": schema.label_name, "slot": schema.label_slot}
        if schema and schema.skipped:
            self.model._memo["skipped"] = list(schema.skipped)
