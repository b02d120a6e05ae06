"""Teaching by hand: typed lines label the rows of a device as they arrive."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...models.names import normalized
from ...models.table import Label
from ..learning import Answered, Feed
from ..messages import Report, quoted, to_stderr
from ..score import Tally
from ..table.cells import NOISE
from ..table.record import Recorder
from ..table.rows import Rows, labelled
from .examples import Examples
from .lessons import Lessons

UNDO = "undo"


class _Mark(NamedTuple):
    """Where the tally and the recording stood when a lesson began."""

    examples: Counter[Label]
    record_place: int


class Teacher:
    """Hears a label, which starts a lesson; nothing, which ends it; or `undo`.

    It must see each answered block, to keep it in `lessons`. An undo takes the last lesson out of
    the model, and out of the tally and the recording.
    """

    def __init__(
        self,
        feed: Feed,
        tally: Tally,
        lessons: Lessons,
        recorder: Recorder | None = None,
        report: Report = to_stderr,
    ) -> None:
        self.label: str | None = None
        self.has_taught = False
        self.has_changed_label = False  # since the first row
        self.lessons = lessons
        self._feed, self._tally = feed, tally
        self._recorder, self._report = recorder, report
        self._has_begun = self._has_rows = False
        self._device: str | None = None
        # Examples lag behind the typed lines, and these describe the examples.
        self._taught: Label | None = None
        self._number: int | None = None
        self._mark = _Mark(Counter(), 0)
        self._marks: dict[int, _Mark] = {}  # of this run's lessons, by number

    def hear(self, line: str) -> None:
        text = normalized(line).strip()
        if NOISE.search(text):
            self._report(f"{quoted(text)} is not a label, since it holds control characters.")
            text = ""
        if text.lower() == UNDO:
            self._set_label(None)
            self._undo()
        else:
            self.turn(None if text in ("", "?") else text)

    def turn(self, label: str | None, device: str | None = None) -> None:
        """Teach the rows to come as `label`, all or one device's. With None, only predict."""
        self._set_label(label)
        self._device = device
        self._report(f"Teaching {quoted(label)}. An empty line stops." if label else "Predicting.")

    def next_lesson(self) -> None:
        """The blocks to come are another lesson, with the same label."""
        self._has_begun = False

    def _set_label(self, label: str | None) -> None:
        self.label = label
        self.has_changed_label |= self._has_rows
        self.next_lesson()

    def teach(self, blocks: Iterable[Rows], lines: Iterator[list[str]]) -> Iterator[Rows]:
        """Label each block by the lines that have come before it, which `lines` gives."""
        for rows in blocks:
            for line in () if rows.repeated else next(lines, ()):
                self.hear(line)
            self._has_rows = self._has_rows or len(rows.usable) > 0
            if not len(rows.usable):
                yield rows
                continue
            if not self._has_begun:
                self._begin()
            if self.label is not None:
                rows = labelled(rows, self._feed.label_of(self.label), self._device)
            yield rows

    def _begin(self) -> None:
        label = None if self.label is None else self._feed.label_of(self.label)
        place = self._recorder.place() if self._recorder else 0
        self._feed.when_caught_up(lambda: self._turn_to(label, place))
        self._has_begun = True
        self.has_taught |= label is not None

    def _turn_to(self, label: Label | None, place: int) -> None:
        self.lessons.catch_up()
        self._taught, self._number = label, None
        self._mark = _Mark(self._tally.examples.copy(), place)
        kept = {lesson.number for lesson in self.lessons}
        self._marks = {number: mark for number, mark in self._marks.items() if number in kept}

    def start_over(self) -> None:
        """The model is new again, and the same rows will come once more."""
        self.lessons.settle()
        self._has_begun = False

    def see_rows(self, rows: Rows) -> None:
        pass

    def see_answers(self, block: Answered) -> None:
        """Rows with labels of their own are kept only after a lesson, whose mending needs them."""
        if block.learned and (self._taught is not None or len(self.lessons)):
            ink = getattr(self._feed.decoder, "characters", ())
            examples = Examples(block.rows.features, block.rows.labels, ink)
            self._number = self.lessons.note(examples, self._taught, self._number)
            self._marks[self._number] = self._mark

    def _undo(self) -> None:
        undone = []
        for lesson in reversed([lesson for lesson in self.lessons if not lesson.removed]):
            undone.append(lesson.number)
            if lesson.label is not None:
                break
        else:
            self._report("There is nothing to undo. Predicting.")
            return
        if lesson.number not in self._marks:  # an earlier run's labelled rows may be days of them
            undone = [lesson.number]
        self.lessons.remove(*undone)
        self._taught = self._number = None
        if self._feed.sensing:
            self._feed.sensing.unlabel()
        when = "" if lesson.number in self._marks else ", from an earlier run"
        if marks := [self._marks.pop(number) for number in undone if number in self._marks]:
            self._tally.examples = marks[-1].examples
            self._tally.learned = marks[-1].examples.total()
            if self._recorder:
                self._recorder.unlabel_from(marks[-1].record_place)
        what = "forgetting " if lesson.kind == "forget" else ""
        self._report(f"Undid the last lesson, {what}{quoted(lesson.label)}{when}. Predicting.")
