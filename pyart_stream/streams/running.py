"""A run: the feed loop over one source, with saving, recording, teaching and settled changes."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Protocol

from .._files import FilePath
from ..models import Learner
from ..models.answers import FAMILIAR
from .changes import Change, Changes
from .explanations import Explainer
from .learning import Answered, Feed
from .messages import OptionError, Report, to_stderr
from .saving import Saver
from .score import Tally
from .sources.opening import Source
from .table.rows import Rows
from .teaching.teacher import Teacher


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
        if learn and not (feed.model.supervised or feed.learns_from(source)):
            report("Messages are not learned unless --label is given. Pass --label none.")
            learn = False
        self.source, self._learn, self._ranks = source, learn, ranks
        least = FAMILIAR if min_confidence is None else min_confidence
        self._changes = Changes(settle or feed.settle, least, is_keyed=feed.is_keyed(source))
        self._only_changes = bool(settle)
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
            if changes and self.source.live:
                for silence in changes.listen(rows):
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
