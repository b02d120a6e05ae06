"""A run: the feed loop over one source, with saving, recording, teaching and settled changes."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from typing import Protocol

from .._files import FilePath
from ..models import Decision, Learner, ModelLock
from ..models.answers import RANKED
from ..models.estimator import number, whole
from .changes import FAMILIAR, MAX_SETTLE, Change, Changes
from .explanations import Explainer
from .learning import Answered, Feed
from .messages import OptionError, Report, to_stderr
from .saving import SAVE_SECONDS, Saver
from .score import Tally
from .sources.opening import DEFAULT_BAUD, Source, open_source
from .table.rows import Rows
from .teaching.teacher import Teacher
from .teaching.typed import typed_lines

Columns = str | Sequence[str | int]


class Watcher(Protocol):
    """Sees all that passes through a run, and changes none of it."""

    def see_rows(self, rows: Rows) -> None:
        """Each block of raw rows, pauses too, before it is answered."""

    def see_answers(self, block: Answered) -> None: ...


class Page(Protocol):
    """Shows a run, and may teach it by hand."""

    def follow(self, run: "Run", source: Source, least: float) -> None:
        """Called before the first row. An answer with a confidence below `least` is unfamiliar."""


class Run:
    """Iterate over it, inside its `with` block, for each block of answers or each change.

    With `settle` it gives only changes. With `typed`, those lines label the rows as they arrive.
    """

    def __init__(
        self,
        feed: Feed,
        source: Source,
        saver: Saver,
        *,
        learn: bool = True,
        ranks: int = 0,
        settle: int | None = None,
        min_confidence: float | None = None,
        explain: bool = False,
        in_detail: bool = False,
        record: FilePath | None = None,
        typed: Iterator[list[str]] | None = None,
        page: Page | None = None,
        report: Report = to_stderr,
    ) -> None:
        self.feed, self.saver, self.tally = feed, saver, Tally()
        self.watchers: list[Watcher] = []
        self.on_change: list[Callable[[Change], object]] = []  # called with or without `settle`
        self.explainer = Explainer(feed, in_detail) if explain else None
        self._source, self._learn, self._ranks = source, learn, ranks
        least = FAMILIAR if min_confidence is None else min_confidence
        self._changes, self._only_changes = Changes(settle or feed.settle, least), bool(settle)
        self._exits = ExitStack()
        self._recorder = (
            self._exits.enter_context(feed.decoder.recorder(record)) if record else None
        )
        self._exits.enter_context(saver)
        self.teacher = None
        if (typed or page) and learn and feed.model.supervised:
            self.teacher = Teacher(feed, self.tally, saver.open_lessons(), self._recorder, report)
            self.teacher.label = source.label
            self.watchers.append(self.teacher)
            rows = feed.raw_rows(source._replace(label=None), start_over=self._start_over)
            self._raw_rows = self.teacher.teach(rows, typed or iter(()))
        else:
            self._raw_rows = feed.raw_rows(source, start_over=self._start_over)
        if page:
            page.follow(self, source, least)

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def _start_over(self) -> bool:
        """A new model's first rows are to come again. Typed labels would not come with them."""
        if self.teacher and self.teacher.has_changed_label:
            return False
        self.feed.start_over()
        self.saver.note_start_over()
        self.tally.clear()
        if self._recorder:
            self._recorder.start_over()
        self._changes.start_over()
        if self.teacher:
            self.teacher.start_over()
        return True

    def __iter__(self) -> Iterator[Answered | Change]:
        feed = self.feed
        changes = self._changes if self._only_changes or self.on_change else None
        for rows in self._raw_rows:
            if self._recorder:
                self._recorder.write(
                    rows, feed.decoder.layout, feed.sensing.rate if feed.sensing else None
                )
            if changes and self._source.live and (silence := changes.listen(rows)):
                yield from self._tell(silence)
            for watcher in self.watchers:
                watcher.see_rows(rows)
            examples = feed.examples(rows)
            if self.explainer:
                examples = self.explainer.watch(examples)
            for block in feed.answer(examples, learn=self._learn, ranks=self._ranks):
                for watcher in self.watchers:
                    watcher.see_answers(block)
                if changes and not rows.repeated:
                    for change in changes.add(block, feed.model):
                        yield from self._tell(change)
                if not (self._only_changes or rows.repeated):
                    yield block
                self.tally.add(block)
            self.saver.save_if_due()

    def _tell(self, change: Change) -> Iterator[Change]:
        for action in self.on_change:
            action(change)
        if self._only_changes:
            yield change


def can_stream(model: Learner, report: Report) -> bool:
    """Whether a run can teach it. Raises OptionError if it cannot answer either."""
    if not model.one_pass and model.columns_ is None:
        raise OptionError(
            f"The {model.algorithm} learner needs all its rows at once. "
            "Teach it first, with 'pyart-stream train' or with fit."
        )
    if not model.one_pass:
        report(f"The {model.algorithm} learner cannot learn from a stream: it is frozen.")
    return model.one_pass


def check_recording(record: FilePath | None, source: FilePath, model: FilePath | None) -> None:
    others = ["/dev/stdin" if source == "-" else source, *([model] if model else [])]
    if record and os.path.realpath(record) in map(os.path.realpath, others):
        raise OptionError(
            "A recording needs a file of its own, apart from the source and the model."
        )


def run(
    model: Learner,
    source: FilePath | Source = "-",
    *,
    label: str | int | None = None,
    as_label: str | int | None = None,
    columns: Columns = (),
    ignore: Columns = (),
    categorical: Columns = (),
    rate: float | None = None,
    baud: int = DEFAULT_BAUD,
    frozen: bool = False,
    min_confidence: float | None = None,
    changes: bool = False,
    settle: int | None = None,
    by_hand: bool = False,
    page: Page | None = None,
    save: FilePath | None = None,
    save_every: float = SAVE_SECONDS,
    record: FilePath | None = None,
    report: Report = to_stderr,
) -> Iterator[Decision]:
    """Answer each row of a source, then learn it if it has a label, as `pyart-stream run` does.

    It gives a Decision for each row, window, gesture or character, or with `changes` or `settle`
    for each settled change. The keywords are the command's options. `as_label` is `--as`, `save`
    is the model's file, and `by_hand` takes labels that are typed on standard input. `page`
    is an open LivePage.

    >>> from pyart_stream import StreamARTMAP
    >>> rows = Source([b"x,label\\n1,low\\n9,high\\n2,\\n"])
    >>> [decision.label for decision in run(StreamARTMAP(), rows, report=print)]
    Label: column 'label'. 1 feature: x.
    [None, 'low', 'low']
    """
    check_classifier(model)
    least = number("min_confidence", min_confidence or 0, 0, 1)
    settle = None if settle is None else whole("settle", settle, 1, MAX_SETTLE)
    learn = not frozen and can_stream(model, report)
    if not isinstance(source, Source):
        check_recording(record, source, save)
        source = open_source(source, baud=baud, report=report)
    if by_hand and source.name == "stdin":
        raise OptionError("by_hand reads standard input, so the rows must come from elsewhere.")
    needs_label = model.supervised and not (by_hand or page) and source.baud is None
    feed = feed_for(model, label, columns, ignore, categorical, rate, report, needs_label)
    if as_label is not None:
        source = source._replace(label=str(as_label))

    def decisions(source: Source) -> Iterator[Decision]:
        lock = ModelLock(save) if save and learn else nullcontext()
        with (
            lock,
            Run(
                feed,
                source,
                Saver(model, save, save_every, report),
                learn=learn,
                ranks=RANKED,
                settle=settle or (feed.settle if changes else None),
                min_confidence=min_confidence,
                record=record,
                typed=typed_lines() if by_hand else None,
                page=page,
                report=report,
            ) as events,
        ):
            for event in events:
                if isinstance(event, Change):
                    ranking = [] if event.label is None else [(event.label, event.confidence)]
                    yield Decision(event.label, event.confidence, ranking, None)
                else:
                    yield from event.decisions(least)

    return decisions(source)


def check_classifier(model: object) -> None:
    if not isinstance(model, Learner):
        raise TypeError(f"model must be a classifier such as StreamARTMAP(), not {model!r}.")


def feed_for(
    model: Learner,
    label: str | int | None,
    columns: Columns,
    ignore: Columns,
    categorical: Columns,
    rate: float | None,
    report: Report,
    needs_label: bool,
) -> Feed:
    """From the keywords that `run` and `evaluate` share."""
    return Feed(
        model,
        None if label is None else str(label),
        _names(categorical),
        report,
        rate,
        columns=_names(columns),
        ignore=_names(ignore),
        needs_label=needs_label,
    )


def _names(columns: Columns) -> list[str]:
    return (
        [name.strip() for name in columns.split(",")]
        if isinstance(columns, str)
        else [*map(str, columns)]
    )
