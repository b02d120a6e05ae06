"""The feed loop: a source's bytes are decoded, cut into samples, answered and learned."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..models import Answers, Decision, Learner
from ..models.answers import FAMILIAR
from ..models.table import Coded, Floats, Label, teachable
from ..recognize.ink import InkFrontEnd
from ..recognize.sensor import SensorFrontEnd
from .decoding import Decoder, StartOver, TableDecoder
from .devices import Devices
from .messages import InputError, Report, to_stderr
from .sensing import Sensing
from .sensor_decoding import SensorDecoder
from .sources.opening import Source
from .table.layout import Request
from .table.rows import Rows, for_all, halves, joined, labelled, selected, unlabelled

CONFIDENCE_STEPS = 1000
SETTLE_ROWS = 5  # equal answers that make a change of label


@dataclass
class DeviceDecision(Decision):
    """From a source with a key. `device` is None for a row that names none."""

    device: str | None


def of_device(decision: Decision, device: str | None) -> DeviceDecision:
    return DeviceDecision(**vars(decision), device=device)


class Answered(NamedTuple):
    """A block of rows, the answers to its usable ones, and how many were then learned.

    The first `lone` answers came from a model that had only one class to give.
    """

    rows: Rows
    answers: Answers
    learned: int
    lone: int = 0

    def for_every_row(self, min_confidence: float | None = None) -> tuple[NDArray[np.intp], Floats]:
        """Label codes, and confidences as they are printed. A bad row has no answer. By default,
        nor has one that is unfamiliar to a lone class."""
        codes = self.answers.labels.codes.astype(np.intp)
        confidence = np.rint(self.answers.confidence * CONFIDENCE_STEPS) / CONFIDENCE_STEPS
        if min_confidence:
            codes[confidence < min_confidence] = -1
        elif min_confidence is None and self.lone:
            codes[: self.lone][confidence[: self.lone] < FAMILIAR] = -1
        return for_all(codes, self.rows.usable, -1), for_all(confidence, self.rows.usable, 0)

    def decisions(self, min_confidence: float | None = None) -> Iterator[Decision]:
        """One for each data row. It needs answers with ranks."""
        decisions, devices = self._decisions(min_confidence), self.rows.devices
        return decisions if devices is None else map(of_device, decisions, devices.tolist())

    def _decisions(self, min_confidence: float | None) -> Iterator[Decision]:
        labels, answers, usable = self.answers.labels.values, self.answers, self.rows.usable
        columns = (
            self.for_every_row(min_confidence)[0],
            for_all(answers.ranking.codes, usable, -1),
            for_all(answers.probabilities, usable, 0),
            for_all(answers.categories, usable, -1),
        )
        for best, codes, shares, category in zip(*(x.tolist() for x in columns), strict=True):
            ranking = [(labels[x], share) for x, share in zip(codes, shares, strict=True) if x >= 0]
            label = labels[best] if best >= 0 else None
            yield Decision(label, shares[0], ranking, category if category >= 0 else None)


def classes_of(model: Learner) -> list[Label]:
    """Empty for a regressor, and before anything is learned."""
    return list(model.classes_.tolist()) if hasattr(model, "classes_") else []


def labels_by_text(model: Learner) -> dict[str, Label]:
    """The label that a text means. Between 10 and "10", the string wins."""
    classes = classes_of(model)
    numbers = {str(int(label)): label for label in classes if not isinstance(label, str)}
    return numbers | {str(label): label for label in classes}


def _decoder_for(model: Learner, request: Request, report: Report, rate: float | None) -> Decoder:
    if isinstance(model.front_end, SensorFrontEnd):
        return SensorDecoder(model, model.front_end, request, report, rate)
    if not isinstance(model.front_end, InkFrontEnd):
        return TableDecoder(model, request, report)
    from .ink.decoder import InkDecoder  # its XML parser is slow to import

    return InkDecoder(model, model.front_end, request, report)


class Feed:
    """Feeds one model from sources of whatever it takes: rows, a sensor's readings, or ink.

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
        rate: float | None = None,
        **request: Any,
    ) -> None:
        """`rate` is that of a sensor's files. The other keywords are the fields of Request."""
        self.model, front_end = model, model.front_end
        self.unit = front_end._unit if front_end else "row"  # what the model answers for
        self.settle = front_end._settle if front_end else SETTLE_ROWS
        request.setdefault("needs_label", model.supervised)
        request["classes"] = frozenset(labels_by_text(model))
        self.decoder = _decoder_for(model, Request(label, categorical, **request), report, rate)
        self.devices = Devices(report)
        self._has_label_option, self._report = label is not None, report
        self._has_key_option = request.get("key") is not None
        self.sensing = None
        if isinstance(front_end, SensorFrontEnd) and isinstance(self.decoder, SensorDecoder):
            self.sensing = Sensing(model, front_end, self.decoder, report)
        self._numbers = {text: x for text, x in labels_by_text(model).items() if text != x}

    def label_of(self, text: str) -> Label:
        return self._numbers.get(text, text)

    def is_keyed(self, source: Source) -> bool:
        return self._has_key_option or bool(source.subscription and source.subscription.is_keyed)

    def learns_from(self, source: Source) -> bool:
        """Anyone who can publish could teach, so messages do only if that was asked for."""
        return self._has_label_option or not source.subscription

    def start_over(self) -> None:
        """Make the model a new one again, for the same rows with other columns."""
        self.model._start_over()
        self.devices.names.clear()
        if self.sensing:
            self.sensing.start_over()

    def when_caught_up(self, action: Callable[[], object]) -> None:
        """Call `action` between the examples of the rows so far and those of the rows to come."""
        if self.sensing:
            self.sensing.when_caught_up(action)
        else:
            action()

    def read(self, *sources: Source) -> Iterator[Rows]:
        """The examples in each source. All must have the features of the first."""
        for rows in self.raw_rows(*sources):
            yield from self.examples(rows)

    def raw_rows(self, *sources: Source, start_over: StartOver | None = None) -> Iterator[Rows]:
        for source in sources:
            blocks: Iterator[Rows] = map(self.devices.admit, self.decoder.read(source, start_over))
            if not self.learns_from(source):
                blocks = self._without_labels(blocks)
            for rows in self.sensing.follow(blocks, source) if self.sensing else blocks:
                if source.label is not None and len(rows.usable):
                    rows = labelled(rows, self.label_of(source.label))
                elif self._numbers and rows.labels.values:
                    labels = list(map(self.label_of, rows.labels.values))
                    rows = rows._replace(labels=Coded(rows.labels.codes, labels))
                yield rows

    def _without_labels(self, blocks: Iterator[Rows]) -> Iterator[Rows]:
        has_told = False
        for rows in blocks:
            if rows.labels.values and not has_told:
                self._report("The labels in messages are not learned unless --label is given.")
                has_told = True
            yield unlabelled(rows) if rows.labels.values else rows

    def examples(self, rows: Rows) -> Iterable[Rows]:
        """What the model sees of raw rows: a sensor's windows or gestures, or else the rows."""
        return self.sensing.examples(rows) if self.sensing else (rows,)

    def kept(self, rows: Rows) -> dict[str, Coded]:
        """The columns that `keep` asked for, by name."""
        layout = self.decoder.layout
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
            teaching = learn and not rows.suspect
            lone = self._count_lone(rows, teaching)
            try:
                block = None if ranks else self._answer_alone(rows, teaching)
                block = block or self._answer_block(rows, teaching, ranks)
            except ValueError:
                if len(rows.usable) < 2:
                    raise
                # A block is refused whole, but the rows before the one at fault are to be kept.
                yield from self.answer(halves(rows), learn=learn, ranks=ranks)
                continue
            if block.learned:
                self._remember_columns()
            yield block._replace(lone=lone) if lone else block

    def _count_lone(self, rows: Rows, teaching: bool) -> int:
        """How many of the usable rows will be answered while the model has at most one class."""
        state = self.model._state
        known = state.labels.ids if state else {}
        if len(known) > 1 or not self.model.supervised:
            return 0
        if teaching and len({*known, *rows.labels.values}) > 1:
            codes, labels = teachable(rows.features, rows.labels)
            found, firsts = np.unique(codes, return_index=True)
            classes = set(known)
            for first, code in sorted(zip(firsts.tolist(), found.tolist(), strict=True)):
                classes.update(labels[code : code + 1] if code >= 0 else ())
                if len(classes) > 1:
                    return int(first) + 1
        return len(rows.labels.codes)

    def _answer_block(self, rows: Rows, teaching: bool, ranks: int) -> Answered:
        lessons = self._lessons(rows) if teaching else 0
        answers = self.model.answer(rows.features, rows.labels, ranks=ranks, learn=lessons > 0)
        return Answered(rows, answers, lessons)

    def _answer_alone(self, rows: Rows, teaching: bool) -> Answered | None:
        """The same for one row of numbers, which is how a sensor's come, at a third of the cost."""
        model, (codes, labels) = self.model, rows.labels
        is_plain = not (model.front_end or rows.features.text)
        if (
            len(codes) != 1
            or not is_plain
            or not model._state
            or (teaching and not model.supervised)
        ):
            return None
        row, code = rows.features.values[0].tolist(), codes.item()
        answers = model._answer_one(row)
        learned = teaching and code >= 0 and not all(map(math.isnan, row))
        if learned:
            model.learn_one(row, labels[code])
        return Answered(rows, answers, int(learned))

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

    def _lessons(self, rows: Rows) -> int:
        labels = rows.labels
        if not self.model.supervised:
            labels = Coded(np.zeros_like(labels.codes), [0])
        if not labels.values:
            return 0
        return int(np.count_nonzero(teachable(rows.features, labels).codes >= 0))

    def _remember_columns(self) -> None:
        schema = self.decoder.schema
        if schema and schema.label_slot is not None:
            self.model._memo["label"] = {"name": schema.label_name, "slot": schema.label_slot}
        if schema and schema.skipped:
            self.model._memo["skipped"] = list(schema.skipped)
