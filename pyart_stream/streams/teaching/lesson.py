"""One lesson, and what it does to a model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...models import Learner
from ...models.table import Coded, Label
from ...recognize import Character, from_bytes
from ..learning import classes_of
from .examples import Examples, unpacked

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
        elif self.kind == "forget" and self.label in classes_of(model):
            model.forget(self.label)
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


def replayed(start: bytes, lessons: Iterable[Lesson]) -> Learner:
    """Learning is deterministic, so this is the model that those lessons alone would have made."""
    model: Learner = from_bytes(start)
    for lesson in lessons:
        if not lesson.removed:
            lesson.give_to(model)
    return model
