"""The classes, their examples and how well they are told apart, as the page shows them."""

import asyncio
from dataclasses import replace

import numpy as np

from ...models.table import Label
from ...streams.teaching.held_out import (
    ENOUGH_LESSONS,
    GOOD_SHARE,
    Separation,
    Shares,
    by_label,
    held_out,
)
from ...streams.teaching.lesson import Course, Lesson, replayed
from ..link import State
from .errands import elsewhere
from .sketches import Sketch, sketch
from .teaching import Survey, Teaching
from .trace import as_lists

_HEIGHT = 100  # of a picture


class Shelf:
    """It works from surveys, and never touches the model."""

    def __init__(self, teaching: Teaching) -> None:
        self.classes: list[State] = []
        self.examples: dict[str, list[State]] = {}  # by label, the latest first
        self.is_judging = False
        self._teaching = teaching
        self._shown: tuple[list[Lesson], list[Label]] | None = None
        self._sketches: dict[tuple[int, int], Sketch] = {}  # by a lesson's number and count
        self._scores: dict[Label, Separation] = {}
        self._judged: list[Lesson] = []
        self._mending = asyncio.Lock()

    async def renew(self) -> None:
        survey = self._teaching.survey
        if (now := (_by_hand(survey), survey.classes)) != self._shown:
            self._shown = now
            await asyncio.to_thread(self._show, survey)

    async def judge(self) -> None:
        survey = self._teaching.survey
        self.is_judging = _by_hand(survey) != self._judged
        if self.is_judging and self._teaching.label is None:
            self._judged = _by_hand(survey)
            self._scores = await elsewhere(held_out, *survey.course)
            self._shown = None

    async def mend(self, number: int, removed: bool) -> None:
        async with self._mending:
            course = self._teaching.survey.course
            lessons = [
                replace(x, removed=removed) if x.number == number else x for x in course.lessons
            ]
            course = course._replace(lessons=tuple(lessons))
            model = await elsewhere(_model_of, course)
            await asyncio.wrap_future(self._teaching.adopt(course, model, number, removed))

    def _show(self, survey: Survey) -> None:
        lessons = [x for x in _by_hand(survey) if x.kind != "forget" and x.count]
        pictures, taught = self._pictures(lessons), by_label(survey.course.lessons)
        counted = {lesson.number for own in taught.values() for lesson in own}
        answers = {n: x for score in self._scores.values() for n, x in score.by_lesson.items()}
        examples: dict[str, list[State]] = {}
        for lesson in reversed(lessons):
            if lesson.number in counted or lesson.removed or not lesson.parts:
                shares = None if lesson.removed else answers.get(lesson.number)
                examples.setdefault(str(lesson.label), []).append(
                    {name: getattr(lesson, name) for name in ("number", "time", "count", "removed")}
                    | {"picture": pictures.get(lesson.number), **_verdict(lesson.label, shares)}
                )
        labels = {text: text for text in examples} | {str(x): x for x in survey.classes}
        self.classes = [
            self._class(label, taught.get(label, []), label in survey.classes)
            for _, label in sorted(labels.items())
        ]
        self.examples = examples

    def _class(self, label: Label, lessons: list[Lesson], is_known: bool) -> State:
        score = self._scores.get(label, Separation(label, len(lessons), {}))
        shares = score.answers
        return {
            "label": str(label),
            "isKnown": is_known,
            "lessons": len(lessons),
            "examples": sum(lesson.count for lesson in lessons),
            "lacking": max(ENOUGH_LESSONS - len(lessons), 0),
            "needsMore": bool(lessons) and score.needs_more,
            "answers": [[_text(answer), share] for answer, share in shares.items()],
            **_verdict(label, shares),
        }

    def _pictures(self, lessons: list[Lesson]) -> dict[int, list[object]]:
        """Each channel has one scale in all of them, so that an odd one stands out."""
        front_end, old = self._teaching.model.front_end, self._sketches
        self._sketches = {
            (x.number, x.count): old.get((x.number, x.count)) or sketch(x, front_end)
            for x in lessons
            if x.parts
        }
        if not self._sketches:
            return {}
        every = np.concatenate([edge for edges in self._sketches.values() for edge in edges]) / 2
        least, most = np.fmin.reduce(every), np.fmax.reduce(every)  # halves cannot overflow
        middle, span = least / 2 + most / 2, np.where(most > least, most - least, 1)
        return {
            number: [as_lists(np.rint((edge / 2 - middle) / span * _HEIGHT).T) for edge in edges]
            for (number, _), edges in self._sketches.items()
        }


def _model_of(course: Course) -> bytes:
    return replayed(*course).to_bytes()


def _by_hand(survey: Survey) -> list[Lesson]:
    return [lesson for lesson in survey.course.lessons if lesson.label is not None]


def _text(label: Label | None) -> str:
    return "?" if label is None else str(label)


def _verdict(label: Label | None, shares: Shares | None) -> State:
    """The share that was answered rightly and, if that is poor, the commonest wrong answer."""
    if not shares:
        return {"right": None, "takenFor": None}
    right = round(shares.get(label, 0.0), 2)
    wrong = [answer for answer in shares if answer != label and right < GOOD_SHARE]
    return {
        "right": right,
        "takenFor": _text(max(wrong, key=shares.__getitem__)) if wrong else None,
    }
