"""Pictures of what a model has learned of each class."""

import json
from typing import Any

import numpy as np

from ..models.box_rules import centres
from ..recognize import Character, Ink, Recognizer
from ..recognize.recognizer import PICTURES
from ..streams.learning import labels_by_text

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


def _picture(character: Character) -> str:
    """Strokes as JSON text, which is quick to save. Ink that was small on its lines stays so."""
    strokes, (top, baseline) = character.strokes, character.lines or (0, 0)
    points = np.concatenate(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = _SIZE / (max(*(high - low), baseline - top) or 1)
    placed = [np.rint((stroke - (low + high) / 2) * scale).astype(int) for stroke in strokes]
    return json.dumps(thinned(placed, _POINTS), separators=(",", ":"))


def keep_picture(recognizer: Recognizer, character: Character, label: object) -> None:
    """Save a thumbnail of an example with the model, before the class's latest few."""
    pictures = recognizer._memo.setdefault(PICTURES, {})
    latest = [_picture(character), *pictures.get(str(label), ())]
    pictures[str(label)] = latest[:PICTURES_A_CLASS]


def sketches(recognizer: Recognizer) -> Pictures:
    """For classes with no thumbnail: the paths at the centres of their main categories."""
    ink, model = recognizer.front_end, recognizer.model_
    lacking = labels_by_text(model).keys() - recognizer._memo.get(PICTURES, {})
    found: Pictures = {label: [] for label in lacking}
    if lacking and isinstance(ink, Ink) and model._has_boxes:
        for label, centre in centres(model._fitted()):
            drawn = found.get(str(label))
            if drawn is not None and len(drawn) < PICTURES_A_CLASS:
                drawn.append(_picture(Character(ink._sketch(centre))))
    return found


def class_pictures(recognizer: Recognizer, otherwise: Pictures) -> Pictures:
    pictures = otherwise | recognizer._memo.get(PICTURES, {})
    return {label: pictures.get(label, []) for label in sorted(labels_by_text(recognizer.model_))}
