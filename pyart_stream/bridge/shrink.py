"""Making a model fit a board: by its unused room, its profiles, its bits, and last its boxes."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from .._core.device import shape_of
from .._core.engine import MAX_CATEGORIES, SMALL_MODEL, Engine
from .._core.offline import has_profiles, labels_in_use
from .._core.refill import with_other_tables
from ..models import Learner
from ..models.answers import FAMILIAR, decoded
from ..models.columns import Columns
from ..models.model import as_json
from ..models.resizing import classes_in, is_same, resized
from ..models.table import Table
from ..recognize.coarsening import as_taken_by, coarsened, drawn_features, has_fine_features
from ..recognize.recognizer import PICTURES
from .image import Image, labels_of

_SLACK = 16  # bytes by which the notes may grow when the parameters in them change
_CLUSTER_LABEL_BYTES = 20  # its number as text and deflated, in the notes and the room for new ones

Limits = dict[str, int]


class Shrunk(NamedTuple):
    """`changes` are sentences, and there are none for a model that fitted as it was."""

    model: Learner
    changes: list[str]


class _Fitted(NamedTuple):
    model: Learner
    changes: list[str]
    is_same: bool  # in its answers


class Abilities(NamedTuple):
    """What a firmware can run: widths of cells, and the rest of a default learner."""

    widths: Sequence[int] = (8, 16)
    profiles: bool = True
    categories: int = MAX_CATEGORIES

    def lack_size(self, engine: Engine) -> bool:
        return engine.learner == "stream" and engine.capacity > self.categories

    def lack_profiles(self, engine: Engine) -> bool:
        return engine.learner == "stream" and shape_of(engine).max_classes > 0 and not self.profiles

    def lack_width(self, engine: Engine) -> bool:
        return shape_of(engine).bits not in (0, *self.widths)


_ANY_FIRMWARE = Abilities()


def shrink(
    model: Learner,
    memory: int,
    needs: Callable[[Image], int],
    can: Abilities = _ANY_FIRMWARE,
    compare: Callable[[Learner], list[str]] | None = None,
) -> Shrunk:
    """A copy for which `needs` is at most `memory`, and that such a firmware can run.

    If its answers differ, `compare` is given it and says how.
    """
    small, changes, answers_alike = _best(model, memory, needs, can)
    if small is model:
        return Shrunk(model, [])
    if answers_alike:
        return Shrunk(small, [*changes, "Its answers are the same."])
    advice = "Its answers and its false alarms will differ. Measure that with export --check FILE."
    return Shrunk(small, changes + (compare(small) if compare else [advice]))


def _best(model: Learner, memory: int, needs: Callable[[Image], int], can: Abilities) -> _Fitted:
    """A Window's fine features leave little room for boxes, so its basic ones may do better."""
    if not has_fine_features(model):
        return _shrunk(model, memory, needs, can)
    fine = None
    with suppress(ValueError):
        fine = _shrunk(model, memory, needs, can)
    if fine and fine.model.n_categories_ == model.n_categories_:
        return fine
    features, labels = drawn_features(model)
    small, changes, _ = _shrunk(coarsened(model, features, labels), memory, needs, can)
    if fine:
        right = [
            x.score(as_taken_by(x, model, features), decoded(labels)) for x in (fine.model, small)
        ]
        if right[0] >= right[1]:
            return fine
    return _Fitted(small, ["It has only the window's basic features.", *changes], False)


def _shrunk(model: Learner, memory: int, needs: Callable[[Image], int], can: Abilities) -> _Fitted:
    copy, changes = Image(model), []
    old = copy.engine
    lacking = can.lack_size(old) or can.lack_profiles(old) or can.lack_width(old)
    if needs(copy) <= memory and not lacking:
        return _Fitted(model, [], True)
    head = json.loads(copy.texts["PARM"])
    memo = head.get("memo", {})
    if memo.pop(PICTURES, None):
        changes.append("The pictures of examples were left out.")
    copy.texts["PARM"] = as_json(head).encode()

    bare = Image(copy.model())
    if old.learner == "cluster":  # their labels are counted with the categories that stay
        bare.texts["LABL"] = as_json({"labels": [None] * old.label_limit}).encode()
    extra = needs(bare) - old.nbytes + _SLACK
    limits = _limits(copy, memory - extra, can)
    if (least := _bytes_within(old, limits) + extra) > memory:
        raise ValueError(f"This model needs at least {least:,} bytes, and there are {memory:,}.")
    columns = Columns.from_json(json.loads(copy.texts["COLS"]))
    has_boxes = shape_of(old).bits
    copy.engine = resized(old, columns, limits) if has_boxes else with_other_tables(old, limits)
    changes += _changes(old, copy.engine)
    if old.learner == "cluster":
        kept = set(labels_in_use(copy.engine))
        labels = [id_ if id_ in kept else None for id_ in range(copy.engine.label_limit)]
        copy.texts["LABL"] = as_json({"labels": labels}).encode()
    params = head["params"]
    params.update(
        {name: value for name, value in {**limits, "memory": None}.items() if name in params}
    )
    copy.texts["PARM"] = as_json(head).encode()
    return _Fitted(Image(copy.model()).model(), changes, is_same(old, copy.engine))


def _changes(before: Engine, after: Engine) -> Iterator[str]:
    old, new = shape_of(before), shape_of(after)
    if old.learner != "stream":
        if new.max_classes != old.max_classes:
            yield f"It has room for {new.max_classes:,} classes, not {old.max_classes:,}."
    elif has_profiles(before) and not has_profiles(after):
        yield "The classes' profiles were left out."
    if new.max_categories != old.max_categories:
        yield f"It has room for {new.max_categories:,} categories, not {old.max_categories:,}."
    if new.bits != old.bits:
        yield f"Its cells have {new.bits} bits, not {old.bits}."
    if after.count != before.count:
        how = "cut to the busiest" if old.learner == "cluster" else "merged into"
        yield f"Its {before.count:,} categories were {how} {after.count:,}."


def comparison(model: Learner, samples: Any, least: float, small: Learner) -> list[str]:
    """Sentences on how the two differ. Below a confidence of `least` there is no answer."""
    theirs = as_taken_by(small, model, samples) if isinstance(samples, Table) else samples
    answers = model.answer(samples, learn=False), small.answer(theirs, learn=False)
    if not (count := len(answers[0].confidence)):
        raise ValueError("There is no sample to check it on.")
    before, after = (
        np.where(x.confidence < least, np.array(None), decoded(x.labels)) for x in answers
    )
    was, is_now = (np.mean(x.confidence < (least or FAMILIAR)) for x in answers)
    return [
        f"On {count:,} samples it answers as before on {np.mean(before == after):.1%}.",
        f"Of those, {was:.1%} were unfamiliar before, and {is_now:.1%} are now.",
    ]


def _bytes_within(engine: Engine, limits: Limits) -> int:
    labelled = limits["max_categories"] if engine.learner == "cluster" else 0
    return engine.bytes_if(limits) + _CLUSTER_LABEL_BYTES * labelled


def _limits(copy: Image, room: int, can: Abilities) -> Limits:
    """The best config that fits, or else the smallest."""
    engine, shape = copy.engine, shape_of(copy.engine)

    def most(name: str, least: int, greatest: int, limits: Limits) -> Limits:
        sizes = range(least, max(greatest, least) + 1)
        fitting = bisect_right(sizes, room, key=lambda n: _bytes_within(engine, limits | {name: n}))
        return limits | {name: sizes[max(fitting - 1, 0)]}

    classes = max(len(labels_of(copy.texts)), 2)
    if not shape.bits:
        return most("max_classes", classes, shape.max_classes, {})
    fewest, greatest, tables = max(classes_in(engine), 2), engine.capacity, classes
    choices = []
    if shape.learner == "stream":
        greatest, tables = min(greatest, can.categories), 0
        if fewest > can.categories:
            raise ValueError(f"This firmware has room for {greatest} classes, not {fewest:,}.")
        keeps_profiles = can.profiles and greatest > SMALL_MODEL and not can.lack_width(engine)
        if keeps_profiles and has_profiles(engine):
            own = {"bits": shape.bits, "max_classes": min(classes, shape.max_classes)}
            choices.append(most("max_categories", SMALL_MODEL + 1, greatest, own))
    for bits in sorted({shape.bits, 8} & set(can.widths) or can.widths, reverse=True):
        own = {"bits": bits, "max_classes": min(tables, shape.max_classes)}
        choices.append(most("max_categories", fewest, greatest, own))
    whole = (x for x in choices if x["max_categories"] >= engine.count)
    limits = next((x for x in whole if _bytes_within(engine, x) <= room), choices[-1])
    return {name: value for name, value in limits.items() if value or shape.max_classes}
