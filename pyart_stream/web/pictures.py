"""Pictures of what a model has learned of each class."""

import itertools
import json
from typing import Any

import numpy as np

from ..models import Learner
from ..models.box_rules import centres
from ..recognize import Character, Ink
from ..recognize.recognizer import PICTURES
from ..streams.learning import labels_by_text
from ..streams.teaching.lesson import Lesson
from ..streams.teaching.lessons import Lessons

PICTURES_A_CLASS = 3
_SIZE = 100  # pictures are centred on 0, in whole numbers
_POINTS = 48

Pictures = dict[str, list[str]]  # by label


def thinned(strokes: Any, points: int) -> list[Any]:
    """About that many points in all, as lists. Each stroke keeps its ends."""
    step = sum(map(len, strokes)) // points + 1
    return [
        np.vstack([stroke[:-1:step], stroke[-1:]]).tolist() for stroke in map(np.array, strokes)
    ]


def picture(character: Character) -> str:
    """Strokes as JSON text, which is quick to compare. Ink that was small on its lines stays so."""
    strokes, (top, baseline) = character.strokes, character.lines or (0, 0)
    points = np.concatenate(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = _SIZE / (max(*(high - low), baseline - top) or 1)
    placed = [np.rint((stroke - (low + high) / 2) * scale).astype(int) for stroke in strokes]
    return json.dumps(thinned(placed, _POINTS), separators=(",", ":"))


def _sketches(recognizer: Learner, lacking: set[str]) -> Pictures:
    """For classes with no example: the paths at the centres of their main categories."""
    ink, model = recognizer.front_end, recognizer.model_
    found: Pictures = {label: [] for label in lacking}
    if lacking and isinstance(ink, Ink) and model._has_boxes:
        for label, centre in centres(model._fitted()):
            drawn = found.get(str(label))
            if drawn is not None and len(drawn) < PICTURES_A_CLASS:
                drawn.append(picture(Character(ink._sketch(centre))))
    return found


class Gallery:
    """The classes and their lessons, as the page shows them. It is worked out once for a change."""

    def __init__(self, lessons: Lessons) -> None:
        self._lessons, self._revision = lessons, -1
        self._sketches: Pictures = {}
        self._drawn: dict[int, list[str]] = {}  # by the lesson's number
        self._by_label: dict[str, list[Lesson]] = {}
        self._classes: dict[str, dict[str, Any]] = {}

    def classes(self) -> dict[str, dict[str, Any]]:
        """By label, with those that only removed or forgotten lessons have."""
        if self._revision != self._lessons.revision:
            self._revision = self._lessons.revision
            self._renew()
        return self._classes

    def _renew(self) -> None:
        model, self._by_label = self._lessons.model, {}
        numbers = {lesson.number for lesson in self._lessons}
        self._drawn = {number: x for number, x in self._drawn.items() if number in numbers}
        known, kept = labels_by_text(model).keys(), model._memo.get(PICTURES, {})
        for lesson in self._lessons:
            label = str(lesson.label)
            if lesson.kind == "forget" and not lesson.removed and label in known:
                self._by_label.pop(label, None)  # it has been taught anew since
            if lesson.label is not None:
                self._by_label.setdefault(label, []).append(lesson)
        own = {label: self._latest_pictures(label) for label in known | self._by_label.keys()}
        lacking = {x for x in known if not (own[x] or x in kept or x in self._sketches)}
        self._sketches |= _sketches(model, lacking)
        self._classes = {
            label: {
                "pictures": pictures or kept.get(label) or self._sketches.get(label, []),
                "isOwn": bool(pictures),
                "isKnown": label in known,
                "wasForgotten": bool(self._forgettings(label)),
            }
            for label, pictures in own.items()
        }

    def _pictures(self, lesson: Lesson) -> list[str]:
        if lesson.number not in self._drawn:
            self._drawn[lesson.number] = list(map(picture, lesson.ink[-PICTURES_A_CLASS:]))
        return self._drawn[lesson.number]

    def _latest_pictures(self, label: str) -> list[str]:
        lessons = (x for x in reversed(self._by_label.get(label, ())) if not x.removed)
        pictures = (each for lesson in lessons for each in self._pictures(lesson))
        return list(itertools.islice(pictures, PICTURES_A_CLASS))

    def _forgettings(self, label: str) -> list[Lesson]:
        return [x for x in self._by_label.get(label, ()) if x.kind == "forget" and not x.removed]

    def forgettings(self, label: str) -> list[Lesson]:
        self.classes()
        return self._forgettings(label)

    def examples(self, label: str) -> list[dict[str, Any]]:
        """A class's lessons, the latest first."""
        self.classes()
        return [
            {
                "number": x.number,
                "pictures": self._pictures(x),
                "removed": x.removed,
                "time": x.time,
            }
            for x in reversed(self._by_label.get(label, ()))
            if x.kind != "forget"
        ]
