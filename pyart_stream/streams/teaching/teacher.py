"""Teaching by hand: typed lines label the rows of a device as they arrive."""

import os
import select
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...models.names import normalized
from ...models.table import Label
from ..learning import Feed
from ..messages import Report, quoted, to_stderr
from ..saving import Saver
from ..score import Tally
from ..table.cells import NOISE
from ..table.lines import whole_lines
from ..table.record import Recorder
from ..table.rows import Rows, labelled

UNDO = "undo"
UNDO_DEPTH = 20


class _Lesson(NamedTuple):
    label: str
    model_before: bytes
    samples_before: int
    examples_before: Counter[Label]
    record_place: int


class Teacher:
    """Hears a label, which starts a lesson; nothing, which ends it; or `undo`.

    An undo takes the last lesson out of the model, and out of the tally, saver and recorder.
    """

    def __init__(
        self,
        feed: Feed,
        tally: Tally,
        saver: Saver,
        recorder: Recorder | None = None,
        report: Report = to_stderr,
    ) -> None:
        self.label: str | None = None
        self.has_taught = False
        self.has_changed_label = False  # since the first row
        self._feed, self._tally, self._saver = feed, tally, saver
        self._recorder, self._report = recorder, report
        self._lessons: deque[_Lesson] = deque(maxlen=UNDO_DEPTH)
        self._has_begun = False

    def hear(self, line: str) -> None:
        text = normalized(line).strip()
        if NOISE.search(text):
            self._report(f"{quoted(text)} is not a label, since it holds control characters.")
            text = ""
        self.label = None if text in ("", "?") or text.lower() == UNDO else text
        self._has_begun = False
        if text.lower() == UNDO:
            self._undo()
        elif self.label:
            self._report(f"Teaching {quoted(self.label)}. An empty line stops.")
        else:
            self._report("Predicting.")

    def teach(self, blocks: Iterable[Rows], lines: Iterator[list[str]]) -> Iterator[Rows]:
        """Label each block by the lines that have come before it, which `lines` gives."""
        has_rows = False
        for rows in blocks:
            for line in () if rows.repeated else next(lines, ()):
                self.hear(line)
                self.has_changed_label |= has_rows
            has_rows = has_rows or len(rows.usable) > 0
            if self.label is None or not len(rows.usable):
                yield rows
                continue
            if not self._has_begun:
                self._begin(self.label)
            yield labelled(rows, self._feed.label_of(self.label))

    def _begin(self, label: str) -> None:
        place = self._recorder.place() if self._recorder else 0
        self._feed.when_caught_up(lambda: self._remember(label, place))
        self._has_begun = self.has_taught = True

    def _remember(self, label: str, place: int) -> None:
        self._drop_empty_lesson()
        model = self._feed.model
        self._lessons.append(
            _Lesson(
                label, model.to_bytes(), model.n_samples_seen_, self._tally.examples.copy(), place
            )
        )

    def _drop_empty_lesson(self) -> None:
        if self._lessons and self._lessons[-1].samples_before == self._feed.model.n_samples_seen_:
            self._lessons.pop()

    def _undo(self) -> None:
        self._drop_empty_lesson()
        if not self._lessons:
            self._report("There is nothing to undo. Predicting.")
            return
        lesson = self._lessons.pop()
        self._feed.restore(lesson.model_before)
        self._saver.note_undo()
        self._tally.examples = lesson.examples_before
        self._tally.learned = lesson.examples_before.total()
        if self._recorder:
            self._recorder.unlabel_from(lesson.record_place)
        self._report(f"Undid the last lesson, {quoted(lesson.label)}. Predicting.")


def typed_lines(descriptor: int = 0) -> Iterator[list[str]]:
    """Each time it is asked, the lines that are waiting. It never blocks, and ends with them."""
    for lines in whole_lines(_waiting(descriptor)):
        yield lines.text.decode(errors="replace").split("\n")[:-1] if lines.text else []


def _waiting(descriptor: int) -> Iterator[bytes]:
    try:
        while True:
            if not select.select([descriptor], [], [], 0)[0] or _is_in_background(descriptor):
                yield b""
            elif chunk := os.read(descriptor, 1 << 16):
                yield chunk
            else:
                return
    except OSError:  # closed, or a system that cannot poll it
        return


def _is_in_background(descriptor: int) -> bool:
    """Reading the terminal would stop a job that was started with &."""
    try:
        return os.tcgetpgrp(descriptor) not in (0, os.getpgrp())
    except OSError:
        return False
