"""How well classes can be told apart, judged by lessons that the model is made to go without."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...models import Learner
from ...models.table import Label
from ..learning import classes_of
from .lesson import Lesson, replayed

FOLDS = 5
ENOUGH_LESSONS = 3
GOOD_SHARE = 0.9

Shares = dict[Label | None, float]  # of the answers, by label


@dataclass(frozen=True)
class Separation:
    """One class. `by_lesson` has the answers to each lesson that could be held out."""

    label: Label
    lessons: int
    by_lesson: dict[int, Shares]

    @property
    def answers(self) -> Shares:
        """Each lesson counts the same, since its examples are much alike."""
        mean: Shares = defaultdict(float)
        for shares in self.by_lesson.values():
            for label, share in shares.items():
                mean[label] += share / len(self.by_lesson)
        return dict(mean)

    @property
    def right(self) -> float | None:
        """None with no other class, or with one lesson, without which it would be unknown."""
        return self.answers.get(self.label, 0.0) if self.by_lesson else None

    @property
    def needs_more(self) -> bool:
        is_poor = self.right is not None and round(self.right, 2) < GOOD_SHARE
        return is_poor or self.lessons < ENOUGH_LESSONS


def held_out(start: bytes, lessons: Sequence[Lesson]) -> dict[Label, Separation]:
    """Cross-validation by whole lessons, since windows of one lesson would give each other away."""
    by_class = by_label(lessons)
    found = {label: Separation(label, len(own), {}) for label, own in by_class.items()}
    for fold in range(FOLDS):
        held = [x for own in by_class.values() if len(own) > 1 for x in own[fold::FOLDS]]
        if numbers := {lesson.number for lesson in held}:
            model = replayed(start, (x for x in lessons if x.number not in numbers))
            for lesson in held if len(classes_of(model)) > 1 else ():
                assert lesson.label is not None
                found[lesson.label].by_lesson[lesson.number] = _answers(model, lesson)
    return found


def by_label(lessons: Iterable[Lesson]) -> dict[Label, list[Lesson]]:
    """Each class's lessons that have their examples, and were neither removed nor forgotten."""
    by_class: dict[Label, list[Lesson]] = {}
    for lesson in lessons:
        if lesson.removed or lesson.label is None:
            continue
        if lesson.kind == "forget":
            by_class.pop(lesson.label, None)
        elif lesson.parts and lesson.count:
            by_class.setdefault(lesson.label, []).append(lesson)
    return by_class


def _answers(model: Learner, lesson: Lesson) -> Shares:
    counts: Counter[Label | None] = Counter()
    for examples in lesson.examples:
        counts.update(model.predict(examples.features).tolist())
    return {label: count / counts.total() for label, count in counts.items()}
