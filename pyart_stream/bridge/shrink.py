"""Making a model fit a board: first by its unused room, then by its bits, then by merging boxes."""

import json
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .._core import offline
from .._core.device import bytes_if, labels_in_use, refilled, resized, shape_of
from .._core.engine import NONE, Engine, Ids
from .._core.offline import Boxes
from ..models import Learner
from ..models.columns import Columns
from ..models.grid import Grid
from ..models.model import as_json
from ..recognize.recognizer import PICTURES
from ..streams import repeats
from .clustering import MAX_CELLS, SYNTHETIC_SAMPLES, answers_to, starting_boxes, synthetic_samples
from .image import Image, labels_of

_SLACK = 16  # bytes by which the notes may grow when the parameters in them change
_CLUSTER_LABEL_BYTES = 20  # its number as text and deflated, in the notes and the room for new ones
_NARROW_TOP = 255


class Shrunk(NamedTuple):
    """`changes` are sentences, and there are none for a model that fitted as it was."""

    model: Learner
    changes: list[str]


def shrink(
    model: Learner, memory: int, needs: Callable[[Image], int], widths: Sequence[int] = (8, 16)
) -> Shrunk:
    """A copy for which `needs` is at most `memory`, with cells of one of these widths."""
    copy, changes = Image(model), []
    old = shape_of(copy.engine)
    if needs(copy) <= memory and old.bits in (0, *widths):
        return Shrunk(model, [])
    head = json.loads(copy.texts["PARM"])
    memo = head.get("memo", {})
    if memo.pop(PICTURES, None):
        changes.append("The pictures of examples were left out.")
    memo.pop(repeats.NOTE, None)  # only a host watches for a stuck sensor
    copy.texts["PARM"] = as_json(head).encode()

    bare = Image(copy.model())
    if old.learner == "cluster":  # their labels are counted with the categories that stay
        bare.texts["LABL"] = as_json({"labels": [None] * copy.engine.label_limit}).encode()
    extra = needs(bare) - copy.engine.nbytes + _SLACK
    limits = _limits(copy, memory - extra, widths)
    if (least := _bytes_within(copy.engine, limits) + extra) > memory:
        raise ValueError(f"This model needs at least {least:,} bytes, and there are {memory:,}.")
    new, before = old._replace(**limits), copy.engine  # type: ignore[arg-type]
    if new.max_classes != old.max_classes:
        changes.append(f"It has room for {new.max_classes:,} classes, not {old.max_classes:,}.")
    if new.max_categories != old.max_categories:
        changes.append(
            f"It has room for {new.max_categories:,} categories, not {old.max_categories:,}."
        )
    if new.bits == old.bits and (not old.bits or before.count <= new.max_categories):
        copy.engine = resized(before, **limits)
        changes.append("Its answers are the same.")
    else:
        columns = Columns.from_json(json.loads(copy.texts["COLS"]))
        copy.engine, agreement = _approximated(before, columns, limits)
        if new.bits != old.bits:
            changes.append(f"Its cells have {new.bits} bits, not {old.bits}.")
        if copy.engine.count != before.count:
            how = "cut to the busiest" if old.learner == "cluster" else "merged into"
            changes.append(f"Its {before.count:,} categories were {how} {copy.engine.count:,}.")
        if old.learner == "cluster":
            kept = set(labels_in_use(copy.engine))
            labels = [id_ if id_ in kept else None for id_ in range(copy.engine.label_limit)]
            copy.texts["LABL"] = as_json({"labels": labels}).encode()
        changes.append(
            f"It answers as before on {agreement:.1%} of synthetic samples from its old boxes."
        )
    params = head["params"]
    params.update(
        {name: value for name, value in {**limits, "memory": None}.items() if name in params}
    )
    copy.texts["PARM"] = as_json(head).encode()
    return Shrunk(Image(copy.model()).model(), changes)


def _bytes_within(engine: Engine, limits: dict[str, int]) -> int:
    labelled = limits["max_categories"] if shape_of(engine).learner == "cluster" else 0
    return bytes_if(engine, **limits) + _CLUSTER_LABEL_BYTES * labelled


def _limits(copy: Image, room: int, widths: Sequence[int]) -> dict[str, int]:
    """The best config that fits, or else the smallest."""
    engine, shape = copy.engine, shape_of(copy.engine)

    def most(name: str, least: int, limits: dict[str, int]) -> dict[str, int]:
        sizes = range(least, max(getattr(shape, name), least) + 1)
        fitting = bisect_right(sizes, room, key=lambda n: _bytes_within(engine, limits | {name: n}))
        return limits | {name: sizes[max(fitting - 1, 0)]}

    classes = max(len(labels_of(copy.texts)), 2)
    if not shape.bits:
        return most("max_classes", classes, {})
    fewest = 2 if shape.learner == "cluster" else max(len(labels_in_use(engine)), 2)
    tables = {"max_classes": min(classes, shape.max_classes)} if shape.max_classes else {}
    for bits in sorted({shape.bits, 8} & set(widths) or widths, reverse=True):
        limits = most("max_categories", fewest, {"bits": bits, **tables})
        if limits["max_categories"] >= engine.count and _bytes_within(engine, limits) <= room:
            break
    return limits


def _approximated(old: Engine, columns: Columns, limits: dict[str, int]) -> tuple[Engine, float]:
    """The model within the limits, and the share of synthetic samples that it answers alike."""
    boxes, rng, grid = offline.get_boxes(old), np.random.RandomState(0), Grid(old, columns)
    if not old.count:
        return refilled(old, boxes, **limits), 1.0
    count = min(SYNTHETIC_SAMPLES, max(MAX_CELLS // boxes.cells.shape[1], 1))
    samples, checks = (synthetic_samples(old, grid, count, rng) for _ in range(2))
    scale = (_NARROW_TOP if limits["bits"] == 8 else 2**15 - 1) / grid.top

    def rescaled(cells: Ids) -> Ids:
        return np.asarray(np.rint(cells * scale), np.uint16)

    def engine_of(boxes: Boxes) -> Engine:
        return refilled(old, boxes._replace(cells=rescaled(boxes.cells)), **limits)

    learner, capacity = shape_of(old).learner, limits["max_categories"]
    if old.count > capacity and learner == "cluster":  # each has a label of its own
        busiest = np.sort(np.argsort(-boxes.hits.astype(int), kind="stable")[:capacity])
        boxes = Boxes(*(part[busiest] for part in boxes))
    elif old.count > capacity:
        truth, seen = answers_to(old, samples), boxes.hits.sum()
        weights = np.array(offline.feature_weights(old)) if learner == "stream" else 1
        boxes = starting_boxes(samples, truth, boxes, capacity, rng, weights)
        winners = offline.winners(engine_of(boxes), rescaled(samples))
        hits = np.bincount(winners, boxes.labels[winners] == truth, len(boxes.labels))
        tries = np.bincount(winners, minlength=len(hits))
        share = np.minimum(seen / count, NONE / np.maximum(tries, 1))
        records = (np.rint(n * share).clip(1).astype(np.uint16) for n in (tries, hits))
        boxes = Boxes(boxes.cells, boxes.labels, *records)
    new = engine_of(boxes)
    return new, float(np.mean(answers_to(new, rescaled(checks)) == answers_to(old, checks)))
