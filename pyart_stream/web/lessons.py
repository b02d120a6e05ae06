"""Teaching that can be taken back exactly."""

from collections import deque
from typing import NamedTuple

from ..models.table import Label
from ..recognize import Character, Recognizer, from_bytes
from .pictures import keep_picture

UNDO_DEPTH = 100
_REPLAYED = 40  # past this many lessons, the older half becomes part of the saved start
_MOST_REPEATS = 5


class Lesson(NamedTuple):
    """That `character` means `label`; or, without a character, that `label` is forgotten."""

    label: Label
    character: Character | None = None

    def give_to(self, recognizer: Recognizer) -> None:
        if self.character is None:
            if recognizer.n_categories_ and self.label in recognizer.classes_.tolist():
                recognizer.forget(self.label)
            return
        for _ in range(_MOST_REPEATS):  # one correction must outweigh a long habit
            recognizer.learn_one(self.character, self.label)
            if recognizer.predict_one(self.character) == self.label:
                break
        keep_picture(recognizer, self.character, self.label)


class Course(NamedTuple):
    """A model, as its bytes at some time and the lessons since. Learning is deterministic."""

    start: bytes
    lessons: tuple[Lesson, ...] = ()

    def replayed(self) -> Recognizer:
        recognizer: Recognizer = from_bytes(self.start)
        for lesson in self.lessons:
            lesson.give_to(recognizer)
        return recognizer

    def replaced_by(self, lesson: Lesson) -> list[Lesson]:
        """A new label for a recent character takes the old one back, as if it was never taught."""
        return [
            old for old in self.lessons if lesson.character and old.character is lesson.character
        ]

    def then(self, lesson: Lesson) -> "Course":
        replaced = self.replaced_by(lesson)
        lessons = (*(old for old in self.lessons if old not in replaced), lesson)
        if len(lessons) <= _REPLAYED:
            return Course(self.start, lessons)
        older, newer = lessons[: _REPLAYED // 2], lessons[_REPLAYED // 2 :]
        return Course(Course(self.start, older).replayed().to_bytes(), newer)


class Lessons:
    """`recognizer` is as taught, and `content` its bytes. If a lesson raises, neither changed."""

    def __init__(self, recognizer: Recognizer) -> None:
        self.content = recognizer.to_bytes()
        self.recognizer: Recognizer = from_bytes(self.content)
        self._course = Course(self.content)
        self._earlier: deque[Course] = deque(maxlen=UNDO_DEPTH)

    def give(self, lesson: Lesson) -> None:
        course = self._course.then(lesson)
        if self._course.replaced_by(lesson):
            self.recognizer = course.replayed()
        else:
            lesson.give_to(self.recognizer)
        self._earlier.append(self._course)
        self._course, self.content = course, self.recognizer.to_bytes()

    def undo(self) -> Lesson:
        """Take back the latest lesson, and return it."""
        self.recognizer = self._earlier[-1].replayed()
        undone, self._course = self._course, self._earlier.pop()
        self.content = self.recognizer.to_bytes()
        return undone.lessons[-1]
