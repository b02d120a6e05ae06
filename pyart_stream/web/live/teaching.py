"""What pages ask of the model. It is done between two blocks of rows, in the stream's thread."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple, Protocol

from ...models.table import Label
from ...recognize import Gesture, Sound
from ...streams.learning import Answered, classes_of
from ...streams.messages import InputError, Report
from ...streams.running import Run
from ...streams.teaching.lesson import Course
from ...streams.teaching.lessons import Lessons

LEASE_SECONDS = 3.0  # a recording stops when its page has been silent for this long
_SURVEY_SECONDS = 0.5


class Survey(NamedTuple):
    """What the model knew at one moment. Any thread may read it."""

    course: Course
    classes: list[Label]


class Owner(Protocol):
    """The page that began a recording."""

    heard_at: float

    def warn(self, text: str) -> None: ...


class Teaching:
    def __init__(self, run: Run, report: Report) -> None:
        self.model, self._run, self._teacher = run.feed.model, run, run.teacher
        self._lessons = run.teacher.lessons if run.teacher else None
        if self._lessons is None and self.model.supervised:  # frozen, and only to be looked at
            self._lessons = Lessons(self.model, run.saver.path, report)
        # A gesture or a sound is a lesson by itself, so that one bad one can be removed.
        self._is_one_by_one = isinstance(self.model.front_end, Gesture | Sound)
        self.orders: deque[Callable[[], object]] = deque()
        self._owner: Owner | None = None
        self._known_label: str | None = None
        self.recorded = 0  # examples, since the label was set
        self._surveyed: object = None
        self._survey_due = 0.0
        self.survey = Survey(Course(b"", ()), [])
        self._renew_survey()

    # ---- For the server's thread ----

    @property
    def label(self) -> str | None:
        return self._teacher.label if self._teacher else None

    @property
    def refusal(self) -> str | None:
        if self._teacher:
            return None
        if self.model.supervised:
            return "The model is frozen, so it cannot be taught."
        return "This learner finds its own clusters, and takes no labels."

    def record(self, label: str | None, page: Owner, device: str | None) -> None:
        self._order(partial(self._record, label, page, device))

    def adopt(self, course: Course, model: bytes, number: int, removed: bool) -> Future[None]:
        """Remove or restore a lesson. `model` is what the mended `course` makes."""
        done: Future[None] = Future()

        def mend() -> None:
            assert self._lessons is not None
            if not done.set_running_or_notify_cancel():
                return
            try:
                self._lessons.foresee(course, model)
                (self._lessons.remove if removed else self._lessons.restore)(number)
                done.set_result(None)
            except ValueError as error:
                done.set_exception(error)

        self._order(mend)
        return done

    def _order(self, order: Callable[[], object]) -> None:
        if self.refusal:
            raise InputError(self.refusal)
        self.orders.append(order)

    # ---- For the stream's thread ----

    def tend(self) -> None:
        now = time.monotonic()
        while self.orders:
            self.orders.popleft()()
            self._survey_due = now
        if self.label != self._known_label:  # one was typed
            self._owner, self._known_label, self.recorded = None, self.label, 0
        if (owner := self._owner) and now - owner.heard_at > LEASE_SECONDS:
            self._record(None, owner)
            owner.warn("The recording stopped, since this page fell silent. Check its end.")
        if now >= self._survey_due and (self.label is None or self._is_one_by_one):
            self._renew_survey()
            self._survey_due = now + _SURVEY_SECONDS

    def see_learned(self, block: Answered) -> None:
        self.recorded += block.learned
        if self._is_one_by_one and self._owner and self._teacher:
            self._teacher.next_lesson()

    def _record(self, label: str | None, page: Owner, device: str | None = None) -> None:
        assert self._teacher
        if self.label and not (label or self.recorded or self._is_one_by_one):
            page.warn(f"Nothing was learned: no whole {self._run.feed.unit} came in that time.")
        self._teacher.turn(label, device)
        self._known_label, self._owner, self.recorded = label, page if label else None, 0

    def _renew_survey(self) -> None:
        lessons = self._lessons
        progress = None if lessons is None else lessons.revision, self.model.n_samples_seen_
        if progress != self._surveyed:
            course = self.survey.course if lessons is None else lessons.course()
            self.survey, self._surveyed = Survey(course, classes_of(self.model)), progress
