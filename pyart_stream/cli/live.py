"""The loop behind `run`: what happens to rows on their way to the model, and to its answers."""

import sys
import time
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..streams import Rows, Source
from ..streams.changes import FAMILIAR, Change, Changes
from ..streams.explanations import Explainer, with_explanation
from ..streams.learning import Answered, Feed
from ..streams.output import change_line, csv_lines, json_lines
from ..streams.saving import Saver
from ..streams.score import Tally
from ..streams.sources.interrupts import Interrupted, Interrupts
from ..streams.table.record import Recorder
from ..streams.table.rows import PAUSE
from ..streams.teaching.teacher import Teacher, typed_lines
from . import console
from .status import Status

JSON_RANKS = 5


class Output(NamedTuple):
    as_json: bool
    min_confidence: float | None
    settle: int | None  # None prints every answer
    explain: bool = False


class Run:
    def __init__(
        self,
        feed: Feed,
        output: Output,
        saver: Saver,
        interrupts: Interrupts,
        recorder: Recorder | None,
    ) -> None:
        self.tally = Tally()
        self._feed, self._output, self._saver = feed, output, saver
        self._interrupts, self._recorder = interrupts, recorder
        least = FAMILIAR if output.min_confidence is None else output.min_confidence
        self._changes = Changes(output.settle, least) if output.settle else None
        self._explainer = Explainer(feed) if output.explain else None
        self._teacher: Teacher | None = None
        self._status: Status | None = None
        self._on_screen = sys.stdout.isatty()

    def read(self, source: Source, learn: bool) -> None:
        feed, is_device = self._feed, source.baud is not None
        source = self._interrupts.ending(source)
        wants_lines = self._on_screen and (self._output.as_json or self._output.explain)
        if is_device and sys.stderr.isatty() and not (wants_lines or source.ink):
            self._status = Status(feed, self.tally)
        elif not (self._on_screen or source.ink):
            source = console.with_progress(source)

        if is_device and learn and feed.model.supervised:
            self._teacher = Teacher(feed, self.tally, self._saver, self._recorder, console.say)
            self._teacher.label = source.label
            if sys.stdin and sys.stdin.isatty():
                console.say("Type a label to teach it, an empty line to stop, or undo.")
            rows = feed.raw_rows(source._replace(label=None))
            rows = self._teacher.teach(rows, typed_lines())
        else:
            rows = feed.raw_rows(source)
        examples = feed.examples(self._watched(rows, source.live))
        if self._explainer:
            examples = self._explainer.watch(examples)
        ranks = JSON_RANKS if self._output.as_json else 0
        for block in feed.answer(
            examples, learn=learn, ranks=ranks, on_pause=self._saver.save_if_due
        ):
            self._show(block)
            self.tally.add(block)
            self._saver.save_if_due()

    def _watched(self, blocks: Iterable[Rows], live: bool) -> Iterator[Rows]:
        teacher = self._teacher
        for rows in blocks:
            if self._recorder:
                self._recorder.write(rows, self._feed.layout, self._feed.rate)
            if self._changes and live and (change := self._changes.listen(rows)):
                self._show_change(change, PAUSE)
            if self._status:
                self._status.see_rows(rows, teacher.label if teacher else None)
            if teacher and teacher.has_taught and self._saver.path is None:
                self._saver.path = _new_model_path()
                console.say(f"There is no --model, so this is saved to {self._saver.path}.")
            yield rows

    def _show(self, block: Answered) -> None:
        if self._status:
            self._status.see_answers(block)
        if self._changes:
            for change in self._changes.add(block, self._feed):
                self._show_change(change, block.rows)
        elif not (self._status and self._on_screen):  # lines would scroll the typing away
            lines = json_lines if self._output.as_json else csv_lines
            kept = self._feed.kept(block.rows) if block.rows.kept else None
            self._write(self._explained(lines(block, self._output.min_confidence or 0.0, kept)))

    def _show_change(self, change: Change, rows: Rows) -> None:
        line = change_line(*change, self._feed.kept(rows), self._output.as_json)
        line = self._explained(line, has_row=change.row is not None)
        if self._status and self._on_screen:
            console.say(line.rstrip("\n"))
        else:
            self._write(line)

    def _explained(self, line: str, has_row: bool = True) -> str:
        if not self._explainer:
            return line
        explanation = self._explainer.latest if has_row else None
        return with_explanation(line, explanation, self._output.as_json)

    def _write(self, text: str) -> None:
        try:
            self._interrupts.wait(console.write, text, grace=True)
        except Interrupted:  # whoever reads the answers has stalled
            console.silence(sys.stdout)


def _new_model_path() -> Path:
    stem = time.strftime("taught-%Y%m%d-%H%M%S")
    paths = (Path(f"{stem}-{number}.art" if number > 1 else f"{stem}.art") for number in count(1))
    return next(path for path in paths if not path.exists())
