"""A network at another size. It keeps every class, and its boxes are merged only if need be."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import offline, refill
from .._core.device import shape_of
from .._core.engine import NONE, Engine, Ids, Settings
from .._core.offline import Boxes
from .clustering import answers_to, starting_boxes, synthetic_samples
from .columns import Columns
from .grid import Grid

SYNTHETIC_SAMPLES = 8000
_RELEARN_FROM = 4  # old boxes for each new one; with fewer, merging does better
_STAGES = 16
_REPLAYS, _MAX_REPLAYED = 4, 30_000  # samples for each that was learned, and in all


def classes_in(engine: Engine) -> int:
    """Those that have a box, and so must keep one. A cluster need not."""
    return 0 if engine.learner == "cluster" else len(offline.labels_in_use(engine))


def _rescaled(cells: Ids, old: Engine, columns: Columns, top: int) -> Ids:
    """The cells on a grid of another width."""
    if top == offline.top_cell(old):
        return cells
    scaled: Ids = np.rint(cells * np.float32(top / offline.top_cell(old))).astype(np.uint16)
    grid = Grid(old, columns)
    for column in grid.columns:
        if column.is_word_cell:
            found, places = np.unique(cells[:, column.first], return_inverse=True)
            codes = [(grid.codes_at(column, cell) or [cell + 0.5])[0] for cell in found.tolist()]
            new = offline.word_cells(old.emptied(_of_width(top)), codes)
            scaled[:, column.first] = new[places].reshape(-1, 2)
    return scaled


def _of_width(top: int) -> Settings:
    return {"bits": 8 if top == 255 else 16, "max_categories": 2, "max_classes": 0}


def _with_boxes(old: Engine, columns: Columns, boxes: Boxes, limits: Settings) -> Engine:
    top = offline.top_cell(old.emptied(limits))
    cells = _rescaled(boxes.cells, old, columns, top)
    return refill.refilled(old, boxes._replace(cells=cells), limits)


def _with_records(boxes: Boxes, tries: NDArray[Any], hits: NDArray[Any], seen: int) -> Boxes:
    """With these counts, scaled so that the hits sum to about `seen`."""
    share = np.minimum(seen / max(hits.sum(), 1), NONE / np.maximum(tries, 1))
    records = (np.rint(n * share).clip(1).astype(np.uint16) for n in (tries, hits))
    return Boxes(boxes.cells, boxes.labels, *records)


def _merged(old: Engine, columns: Columns, limits: Settings) -> Engine:
    """The default learner makes room as it does when it is full, but chooses with more care."""
    merging = old.copied({})
    refill.merge_boxes(merging, int(limits["max_categories"]))
    new = _with_boxes(merging, columns, offline.get_boxes(merging), limits)
    refill.settle(new)
    return new


def _relearned(old: Engine, columns: Columns, limits: Settings) -> Engine:
    """The default learner starts from each class's busiest box, and learns from the old ones."""
    boxes = offline.get_boxes(old)
    order = np.argsort(-boxes.hits.astype(int), kind="stable")
    firsts = order[np.unique(boxes.labels[order], return_index=True)[1]]
    new = _with_boxes(old, columns, Boxes(*(part[firsts] for part in boxes)), limits)
    seen, rng = int(boxes.hits.sum()), np.random.RandomState(0)
    count = min(_REPLAYS * seen, _MAX_REPLAYED)
    samples, labels = synthetic_samples(old, Grid(old, columns), count, rng)
    samples = _rescaled(samples, old, columns, offline.top_cell(new))
    # A small model's accuracy wanders as it learns, so the best of its stages is kept.
    asked, truth = samples[-SYNTHETIC_SAMPLES:], labels[-SYNTHETIC_SAMPLES:]
    best, most = new, 0
    for part in np.array_split(np.arange(len(labels)), _STAGES):
        refill.replay(new, samples[part], labels[part])
        if (right := int(np.count_nonzero(answers_to(new, asked) == truth))) >= most:
            best, most = new.copied({}), right
    boxes = offline.get_boxes(best)
    return refill.refilled(best, _with_records(boxes, boxes.tries, boxes.hits, seen), {})


def _clustered(old: Engine, columns: Columns, limits: Settings) -> Engine:
    own, rng = offline.get_boxes(old), np.random.RandomState(0)
    samples = synthetic_samples(old, Grid(old, columns), SYNTHETIC_SAMPLES, rng)[0]
    truth = answers_to(old, samples)
    boxes = starting_boxes(samples, truth, own, int(limits["max_categories"]), rng)
    winners = offline.winners(refill.refilled(old, boxes, {}), samples)
    hits = np.bincount(winners, boxes.labels[winners] == truth, len(boxes.labels))
    tries = np.bincount(winners, minlength=len(hits))
    return _with_boxes(old, columns, _with_records(boxes, tries, hits, own.hits.sum()), limits)


def _busiest(old: Engine, columns: Columns, limits: Settings) -> Engine:
    boxes = offline.get_boxes(old)
    order = np.argsort(-boxes.hits.astype(int), kind="stable")
    kept = np.sort(order[: int(limits["max_categories"])])
    return _with_boxes(old, columns, Boxes(*(part[kept] for part in boxes)), limits)


def resized(old: Engine, columns: Columns, limits: Settings) -> Engine:
    """A copy with these changes to its config: `max_categories`, and any of the others."""
    capacity = int(limits["max_categories"])
    if old.count > capacity:
        if capacity < (classes := classes_in(old)):
            raise ValueError(
                f"That leaves room for {capacity:,} categories, and each of the {classes:,} "
                "classes needs one. The model is unchanged."
            )
        own = _merged if old.count < _RELEARN_FROM * capacity else _relearned
        fewer = {"stream": own, "cluster": _busiest}.get(old.learner, _clustered)
        new = fewer(old, columns, limits)
    else:
        new = _with_boxes(old, columns, offline.get_boxes(old), limits)
        if old.learner == "stream" and offline.has_profiles(old) and not offline.has_profiles(new):
            refill.settle(new)
    if old.learner == "stream" and old.count and not is_same(old, new):
        refill.take_course(new, [old])
        rng = np.random.RandomState(1)
        samples, labels = synthetic_samples(old, Grid(old, columns), SYNTHETIC_SAMPLES, rng)
        refill.calibrate(new, _rescaled(samples, old, columns, offline.top_cell(new)), labels)
    return new


def is_same(old: Engine, new: Engine) -> bool:
    """Whether a copy of another size answers just as the old one does."""
    same_boxes = new.count == old.count and shape_of(new).bits == shape_of(old).bits
    return same_boxes and refill.is_faithful(new, old)
