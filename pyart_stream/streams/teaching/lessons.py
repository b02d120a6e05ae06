"""A model's lessons, any of which can be relabelled or removed as if it had been taught so."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._core.container import write_sections
from ..._files import FilePath
from ...models import Learner, ModelLock
from ...models.inputs import sample_as_table
from ...models.labels import checked_label
from ...models.storage import write_file
from ...models.table import Coded, Label, Table
from ...recognize import Character, from_bytes
from ...recognize.ink import InkFrontEnd
from ...recognize.recognizer import PICTURES
from ..learning import classes_of
from ..messages import InputError, Report, quoted, to_stderr
from .examples import Examples, Packer
from .held_out import Separation, held_out
from .lesson import Course, Kind, Lesson, in_force, replayed

if TYPE_CHECKING:
    from .lesson_file import LessonFile

MOST_LESSONS = 1000
MOST_BYTES = 16_000_000  # of examples
_SLACK = 1.1  # the oldest lessons go a tenth at a time, since that takes a replay
_PART_BYTES = 1 << 18
_CHECKPOINTS = 4


class Lessons:
    """Teaches `model` in place, and keeps the latest 1,000 lessons, or as many as fit in 16 MB.

    With the `path` of the model's file, it takes up the lessons kept beside that. A `with` block
    then locks the file, and saves both at its end. What was removed or forgotten is never saved, so
    only this object can bring it back. Use it from one thread. If a method raises, nothing has
    changed.

    >>> from pyart_stream import StreamARTMAP
    >>> lessons = Lessons(StreamARTMAP())
    >>> slip = lessons.teach([7, 7], "one")
    >>> _ = lessons.teach([1, 1], "one")
    >>> lessons.relabel(slip.number, "seven")
    >>> lessons.model.predict_one([7, 7]), [lesson.label for lesson in lessons]
    ('seven', ['seven', 'one'])
    """

    def __init__(
        self, model: Learner, path: FilePath | None = None, report: Report = to_stderr
    ) -> None:
        if not (isinstance(model, Learner) and model.supervised):
            raise TypeError(f"model must be a classifier such as StreamARTMAP(), not {model!r}.")
        self.model, self.path = model, path
        self.revision = 0  # rises with each change
        self._lessons: dict[int, Lesson] = {}
        self._start = b""  # the model before the oldest lesson
        # The latest saves, so that a recent lesson is mended without replaying all the others.
        self._checkpoints: deque[tuple[list[Lesson], bytes]] = deque(maxlen=_CHECKPOINTS)
        self._last_number = self._nbytes = 0
        self._packer: Packer | None = None  # with the newest lesson's latest rows,
        self._unsealed = 0  # and how many those are
        self._file: LessonFile | None = None
        self._saved_revision = 0
        self._saved_digest: str | None = None
        self._exits = ExitStack()
        if path is not None:
            self._open(Path(path), report)
        self._progress = _progress(model)

    def __enter__(self) -> "Lessons":
        if self.path is not None:
            self._exits.enter_context(ModelLock(self.path))
        return self

    def __exit__(self, *_: object) -> None:
        with self._exits:
            if self.is_unsaved:
                self.save()

    # ---- Looking ----

    def __iter__(self) -> Iterator[Lesson]:
        """Oldest first, with those that were removed."""
        self._seal()
        return iter(list(self._lessons.values()))

    def __len__(self) -> int:
        return len(self._lessons)

    def __getitem__(self, number: int) -> Lesson:
        self._seal()
        if number not in self._lessons:
            span = self._lessons and f"{min(self._lessons)} to {max(self._lessons)}"
            raise InputError(f"There is no lesson {number}. Those kept are: {span or 'none'}.")
        return self._lessons[number]

    def course(self) -> Course:
        lessons = tuple(self)  # which may settle some, and so move the start
        return Course(self._start, lessons)

    def held_out(self) -> dict[Label, Separation]:
        """For each class, how its lessons are answered by models that were not given them."""
        return held_out(*self.course())

    # ---- Teaching ----

    def teach(self, x: Any, label: Any) -> Lesson:
        """Learn one sample, up to 16 times over until the model gives `label` for it."""
        label, front_end = checked_label(label), self.model.front_end
        features = Table(*front_end._encode([x], True)) if front_end else sample_as_table(x)
        if np.isnan(features.values).all():
            raise InputError("This model finds nothing to learn in it. Nothing was learned.")
        ink = []
        if isinstance(front_end, InkFrontEnd):
            ink = [x if isinstance(x, Character) else Character(x)]
        example = Examples(features, Coded(np.zeros(1, np.intp), [label]), ink)
        packer = Packer(example)
        packer.add(example)
        return self._give("example", label, (packer.packed(),))

    def forget(self, label: Any) -> Lesson:
        """Remove a class and its examples. That is a lesson too, whose removal brings them back."""
        if label not in classes_of(self.model):
            raise InputError(f"There is no class {quoted(label)}.")
        return self._give("forget", checked_label(label), ())

    def _give(self, kind: Kind, label: Label, parts: tuple[bytes, ...]) -> Lesson:
        self.catch_up()
        lesson = Lesson(self._last_number + 1, kind, label, time.time(), len(parts), parts=parts)
        if kind == "forget":
            self._become(self._replayed([*self._lessons.values(), lesson]))
        else:
            lesson.give_to(self.model)
        self._append(lesson)
        self._changed()
        return lesson

    def _append(self, lesson: Lesson) -> None:
        self._lessons[lesson.number], self._last_number = lesson, lesson.number
        self._nbytes += _size(lesson)

    # ---- Rows that a feed teaches ----

    def catch_up(self) -> None:
        """Call before the model learns rows that will be passed to `note`.

        What it has learned behind our back cannot be replayed, so the earlier lessons are settled.
        """
        self._seal()
        if not self._lessons or self._progress != _progress(self.model):
            self.settle()
            self._start, self._progress = self.model.to_bytes(), _progress(self.model)

    def note(self, examples: Examples, label: Label | None, number: int | None = None) -> int:
        """Keep rows that the model has just learned: under `label`, or else under their own.

        They go on with lesson `number` if that is still the newest. Returns their lesson's number.
        """
        examples = examples.learnable()
        newest = self._lessons.get(self._last_number)
        if newest is None or newest.number != number or newest.removed:
            self._seal()
            kind: Kind = "labelled rows" if label is None else "rows"
            self._append(Lesson(self._last_number + 1, kind, label, time.time()))
        if self._packer and (self._packer.nbytes > _PART_BYTES or not self._packer.fits(examples)):
            self._seal()
        if self._lessons[self._last_number].outcome is None:
            self._packer = self._packer or Packer(examples)
            self._packer.add(examples)
        self._unsealed += len(examples.labels.codes)
        self._changed()
        return self._last_number

    def _seal(self) -> None:
        """Bring the newest lesson up to date with the rows that were noted."""
        if not self._unsealed:
            return
        lesson = self._lessons[self._last_number]
        lesson = replace(lesson, count=lesson.count + self._unsealed)
        if self._packer:
            lesson = replace(lesson, parts=(*lesson.parts, self._packer.packed()))
            self._nbytes += len(lesson.parts[-1])
        if lesson.outcome is not None or _size(lesson) > MOST_BYTES:
            self._settle_oldest(len(self._lessons) - 1)
            lesson, self._nbytes = replace(lesson, parts=(), outcome=self.model.to_bytes()), 0
        self._lessons[lesson.number], self._packer, self._unsealed = lesson, None, 0

    # ---- Mending ----

    def relabel(self, number: int, label: Any) -> None:
        """A lesson that was removed comes back."""
        self.mend([replace(self[number], label=checked_label(label), removed=False)])

    def remove(self, *numbers: int) -> None:
        self.mend(replace(self[number], removed=True) for number in numbers)

    def restore(self, *numbers: int) -> None:
        """Bring back lessons that were removed, each in its old place."""
        self.mend(replace(self[number], removed=False) for number in numbers)

    def mend(self, versions: Iterable[Lesson]) -> None:
        """Give kept lessons the `label` and `removed` of these versions, in one replay."""
        self.catch_up()
        lessons = dict(self._lessons)
        for version in versions:
            old = self[version.number]
            if version.label != old.label and (old.label is None or not old.parts):
                why = "was too long to keep" if old.outcome else "has no examples of one label"
                raise InputError(f"Lesson {old.number} {why}, so it can only be removed.")
            if version.label != old.label and self._is_forgotten_after(old.number, version.label):
                raise InputError(
                    f"{quoted(version.label)} was forgotten after lesson {old.number}, which would "
                    "be lost with it. Remove the lesson, and teach it again under that label."
                )
            lessons[old.number] = replace(old, label=version.label, removed=version.removed)
        if lessons != self._lessons:
            self._become(self._replayed(list(lessons.values())))
            self._lessons = lessons
            self._changed()

    def _is_forgotten_after(self, number: int, label: Label | None) -> bool:
        later = (x for x in self._lessons.values() if x.number > number and not x.removed)
        return any(x.kind == "forget" and x.label == label for x in later)

    def foresee(self, course: Course, model: bytes) -> None:
        """A course was replayed elsewhere, so a mend that leads to it need not take that time."""
        if course.start is self._start:
            self._checkpoints.append((list(course.lessons), model))

    def _replayed(self, lessons: list[Lesson]) -> Learner:
        start, done = self._start, 0
        for earlier, content in self._checkpoints:
            later = lessons[len(earlier) :]
            reaches_back = any(x.kind == "forget" and not x.removed for x in later)
            if len(earlier) > done and lessons[: len(earlier)] == earlier and not reaches_back:
                start, done = content, len(earlier)
        return replayed(start, lessons[done:])

    def _become(self, mended: Learner) -> None:
        model = self.model
        if mended._state:
            mended._memo.update({x: y for x, y in model._memo.items() if x != PICTURES})
            mended.rate = model.rate or mended.rate
        model._go_back_to(mended)

    # ---- The bound ----

    def settle(self) -> None:
        """Drop all the examples. The model keeps what it learned, which cannot now be mended."""
        self.revision += bool(self._lessons)
        self._lessons, self._packer, self._unsealed, self._nbytes = {}, None, 0, 0

    def _changed(self) -> None:
        self.revision += 1
        self._progress = _progress(self.model)
        if len(self._lessons) > _SLACK * MOST_LESSONS or self._nbytes > _SLACK * MOST_BYTES:
            sizes = np.cumsum([_size(lesson) for lesson in reversed(self._lessons.values())])
            fitting = int(np.count_nonzero(sizes <= MOST_BYTES))
            self._settle_oldest(len(sizes) - max(min(fitting, MOST_LESSONS), 1))

    def _settle_oldest(self, count: int) -> None:
        if oldest := list(self._lessons.values())[:count]:
            forgettings = (x for x in list(self._lessons.values())[count:] if x.kind == "forget")
            self._start = replayed(self._start, [*oldest, *forgettings]).to_bytes()
            for lesson in oldest:
                self._nbytes -= _size(self._lessons.pop(lesson.number))

    # ---- The files ----

    @property
    def is_unsaved(self) -> bool:
        return self.path is not None and self.revision != self._saved_revision

    def _lesson_file(self, path: FilePath) -> "LessonFile":
        from .lesson_file import LessonFile  # SQLite is slow to import

        self._file = self._file or LessonFile(path)
        return self._file

    def _open(self, path: Path, report: Report) -> None:
        file = self._lesson_file(path)
        kept = file.read()
        content = self.model.to_bytes()
        self._saved_digest = _digest(content)
        if kept is None or not path.exists():
            return
        self._last_number = max((lesson.number for lesson in kept.lessons), default=0)
        from_bytes(kept.start, str(file.path))  # damage is better found now than at a mend
        if self._saved_digest != kept.end:
            taught = replayed(kept.start, kept.lessons)
            if self._saved_digest == kept.before:  # a crash came between the two files
                self._become(taught)
                content, self.revision = self.model.to_bytes(), 1
            elif _learned(taught) != _learned(self.model):
                report(f"{path} was changed by other means, so its old lessons cannot be mended.")
                return
        self._start = kept.start
        for lesson in kept.lessons:
            self._append(lesson)
        self._checkpoints.append((list(kept.lessons), content))

    def save(self) -> None:
        """Write the lessons, then the model. After a crash between them, opening catches up."""
        from .lesson_file import Kept

        if self.path is None:
            raise ValueError("These lessons have no path to be saved to.")
        self.catch_up()
        file, lessons = self._lesson_file(self.path), list(self._lessons.values())
        content = self.model.to_bytes()
        self._checkpoints.append((lessons, content))
        kept = Kept(*in_force(self._start, lessons), _digest(content), self._saved_digest)
        with ModelLock(self.path):
            if kept.lessons or file.has_lessons:
                file.write(kept)
            write_file(self.path, content)
            self._saved_digest = kept.end
            if kept.lessons:
                file.write(kept._replace(before=None))  # or a backup put back would be caught up
            else:
                file.remove()
        self._saved_revision = self.revision


def _size(lesson: Lesson) -> int:
    return sum(map(len, lesson.parts))


def _progress(model: Learner) -> tuple[object, ...]:
    """What any lesson, forgetting, `fit` or change of parameters changes, and is quick to see."""
    state = model._state
    return (id(state), state.engine.samples, len(state.labels.ids), state.params) if state else ()


def _digest(content: bytes) -> str:
    from hashlib import sha256  # slow to import, and most runs keep no lessons

    return sha256(content).hexdigest()


def _learned(model: Learner) -> tuple[object, ...]:
    """The model less its notes, which may change freely."""
    sections = [x for x in model._sections() if not isinstance(x, tuple) or x[0] == "LABL"]
    return model.algorithm, repr(model.front_end), write_sections(sections)
