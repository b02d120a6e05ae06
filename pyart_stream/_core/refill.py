"""Copies of a network that have another size."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from ._art import ffi, lib
from .container import open_buffer, write_sections
from .engine import Engine, Ids, Settings, ids
from .offline import Boxes, checked_cells, has_profiles


def with_other_tables(engine: Engine, changes: Settings) -> Engine:
    """`Engine.copied` for a model that has no boxes."""
    copy = engine.emptied(changes)
    file, _alive = open_buffer(write_sections([engine]))
    lib.art_file_section(file, ffi.new("uint32_t *"), ffi.new("uint32_t *"))
    lib.art_read_config(file, ffi.new("art_config *"))
    lib.art_read_model(file, copy.model)
    if file.status:
        raise RuntimeError("the model does not fit its new limits")
    return copy


def is_faithful(copy: Engine, engine: Engine) -> bool:
    """Whether a model of that size would answer alike, given the same boxes."""
    return bool(lib.art_is_faithful(copy.model, engine.model))


def trimmed(engine: Engine) -> Engine:
    """The smallest copy of a box model that answers as it does."""
    tables = {}
    if engine.learner == "stream":
        tables["max_classes"] = has_profiles(engine) * max(engine.label_limit, 1)

    def is_enough(categories: int) -> bool:
        limits = {"max_categories": categories, **tables}
        return bool(engine.bytes_if(limits)) and is_faithful(engine.emptied(limits), engine)

    sizes = range(max(engine.count, 1), engine.capacity)
    return engine.copied(
        {"max_categories": sizes.start + bisect_left(sizes, True, key=is_enough), **tables}
    )


def refilled(engine: Engine, boxes: Boxes, changes: Settings) -> Engine:
    """A model with another config, and these boxes, in its own cells, for the engine's."""
    copy = engine.emptied(changes)
    if len(boxes.labels) > copy.capacity:
        raise RuntimeError("the boxes do not fit the model")
    records, cells = ids(np.stack(boxes[1:], axis=1)), checked_cells(copy, boxes.cells)
    lib.art_refill(copy.model, engine.model, len(boxes.labels), cells, records)
    return copy


def merge_boxes(stream: Engine, count: int) -> None:
    """Down to `count`, which must be enough for one of each class."""
    lib.art_merge_boxes(stream.model, stream.scratch, count)


def nearest_kin(stream: Engine, count: int) -> Ids:
    """For each box, the nearest others of its class. A lone box lists itself."""
    kin = np.empty((stream.count, count), np.uint16)
    lib.art_list_kin(stream.model, stream.scratch, ids(kin), count)
    return kin


def settle(stream: Engine) -> None:
    lib.art_settle(stream.model, stream.scratch)


def _as_lessons(stream: Engine, samples: Ids, labels: Ids) -> tuple[object, ...]:
    if len(samples) != len(labels) or (labels >= stream.label_limit).any():
        raise ValueError("the labels do not fit the samples")
    return stream.model, stream.scratch, checked_cells(stream, samples), ids(labels), len(labels)


def replay(stream: Engine, samples: Ids, labels: Ids) -> None:
    """Learn samples that are given as cells, of classes that the model has."""
    lib.art_replay(*_as_lessons(stream, samples, labels))


def calibrate(stream: Engine, samples: Ids, labels: Ids, passed_over: int = 0) -> None:
    """Fit familiarity to such samples, going by the nearest box after so many."""
    lib.art_calibrate(*_as_lessons(stream, samples, labels), passed_over)


def take_course(stream: Engine, sources: Sequence[Engine]) -> None:
    """Have it allow for repeats and wandering as much as any of these does."""
    for number, source in enumerate(sources):
        lib.art_take_course(stream.model, source.model, number == 0)


def take_calibration(stream: Engine, label: int, sources: Sequence[tuple[Engine, int]]) -> None:
    """Give a class the familiarity that it has in these models, under these ids."""
    for number, (source, id_) in enumerate(sources):
        lib.art_take_calibration(stream.model, label, source.model, id_, number == 0)
