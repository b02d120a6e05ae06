"""One lesson, and what it does to a model."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from ...models import Learner
from ...models.table import Coded, Label
from ...recognize import Character, from_bytes
from ..learning import classes_of
from .examples import Examples, Packer, unpacked

Kind = Literal["example", "rows", "labelled rows", "forget"]
MOST_REPEATS = 16


@dataclass(frozen=True)
class Lesson:
    """By its `kind`: one example, repeated until the model agrees; a run of rows with one label;
    rows that brought their own labels; or the forgetting of a class.

    `time` is in Unix seconds, and `count` the number of examples.
    """

    number: int
    kind: Kind
    label: Label | None
    time: float
    count: int = 0
    removed: bool = False
    parts: tuple[bytes, ...] = field(default=(), repr=False)  # the examples, packed
    outcome: bytes | None = field(default=None, repr=False)  # the model, if they were too many

    @property
    def examples(self) -> list[Examples]:
        """Blocks of rows, as the model got them."""
        return [self._labelled(unpacked(part, with_ink=True)) for part in self.parts]

    @property
    def ink(self) -> list[Character]:
        """The characters, if it was a lesson in handwriting."""
        return [character for block in self.examples for character in block.ink]

    def _labelled(self, examples: Examples) -> Examples:
        if self.label is None:
            return examples
        return examples._replace(labels=Coded(np.zeros_like(examples.labels.codes), [self.label]))

    def give_to(self, model: Learner) -> None:
        if self.outcome is not None:
            model._go_back_to(from_bytes(self.outcome))
        for part in self.parts:
            examples = self._labelled(unpacked(part))
            if self.kind == "example":
                _insist(model, examples)
            else:
                model.partial_fit(examples.features, examples.labels)


def _insist(model: Learner, example: Examples) -> None:
    """One correction must outweigh a long habit."""
    features, labels, _ = example
    for _ in range(MOST_REPEATS):
        model.partial_fit(features, labels)
        if model.predict(features).tolist() == labels.values:
            break


class Course(NamedTuple):
    """Lessons, and the model before them. It never changes, so any thread may replay it."""

    start: bytes
    lessons: tuple[Lesson, ...]


def in_force(start: bytes, lessons: Iterable[Lesson]) -> Course:
    """With nothing left of what was removed, or of what a class had before it was forgotten."""
    forgotten: frozenset[Label | None] = frozenset()
    kept = []
    for lesson in reversed([x for x in lessons if not x.removed]):
        if lesson.kind == "forget":
            forgotten |= {lesson.label}
        elif lesson.label not in forgotten:
            kept.append(_lesson_without(lesson, forgotten) if forgotten else lesson)
    left = tuple(lesson for lesson in reversed(kept) if lesson.count)
    return Course(_model_without(start, forgotten) if forgotten else start, left)


def _lesson_without(lesson: Lesson, labels: frozenset[Label | None]) -> Lesson:
    if lesson.outcome is not None:
        return replace(lesson, outcome=_model_without(lesson.outcome, labels))
    if lesson.label is not None:
        return lesson
    parts, count = [], 0
    for examples in lesson.examples:
        codes, values = examples.labels
        is_gone = np.array([value in labels for value in values])[codes]
        left = examples._replace(labels=Coded(np.where(is_gone, -1, codes), values)).learnable()
        if len(left.labels.codes):
            (packer := Packer(left)).add(left)
            parts.append(packer.packed())
            count += len(left.labels.codes)
    return replace(lesson, parts=tuple(parts), count=count)


@lru_cache(maxsize=2)  # every save asks again
def _model_without(content: bytes, labels: frozenset[Label | None]) -> bytes:
    model: Learner = from_bytes(content)
    for label in classes_of(model):
        if label in labels:
            model.forget(label)
    return model.to_bytes()


def replayed(start: bytes, lessons: Iterable[Lesson]) -> Learner:
    """Learning is deterministic, so this is the model that those lessons alone would have made."""
    course = in_force(start, lessons)
    model: Learner = from_bytes(course.start)
    for lesson in course.lessons:
        lesson.give_to(model)
    return model
