"""What a model looks like in a board's memory, worked out by the board's own code."""

from typing import Any, NamedTuple

import numpy as np

from ._art import ffi, lib
from .container import open_buffer, write_sections
from .engine import Engine, ids
from .front import SECTION as FRONT
from .offline import Boxes, get_boxes

NOTES = "NOTE"
_FRONT_ROOM = 1 << 16  # more than a gesture or a character takes


class Shape(NamedTuple):
    """The part of a model's config that decides which code a firmware needs."""

    learner: str
    bits: int
    n_inputs: int
    n_nominal: int
    max_categories: int
    max_classes: int


class Front(NamedTuple):
    kind: str
    options: int
    channels: int
    size: int
    hop: int
    rate: int  # rows in 1,000 seconds


def shape_of(engine: Engine) -> Shape:
    config = lib.art_get_config(engine.model)
    learner = ffi.string(ffi.cast("art_learner", config.learner)).removeprefix("ART_").lower()
    return Shape(learner, *(getattr(config, name) for name in Shape._fields[1:]))


def labels_in_use(engine: Engine) -> list[int]:
    """The ids of the classes that have a box. CBE and rule lists have none."""
    return np.unique(get_boxes(engine).labels).tolist() if shape_of(engine).bits else []


def _read_front(data: bytes) -> Any:
    front, kind, length = ffi.new("art_front *"), ffi.new("uint32_t *"), ffi.new("uint32_t *")
    file, _alive = open_buffer(data)
    lib.art_file_section(file, kind, length)
    if kind[0].to_bytes(4, "little") == FRONT.encode():
        lib.art_file_front(file, front)
    return front


def front_of(data: bytes) -> Front | None:
    """The front end of a board's model file, whose first section it is."""
    front = _read_front(data)
    kind = ffi.string(ffi.cast("art_front_kind", front.kind)).removeprefix("ART_FRONT_").lower()
    fields = (getattr(front, name) for name in Front._fields[1:])
    return Front(kind, *fields) if front.kind else None


def bytes_on_board(data: bytes, engine: Engine, row_type: int | None) -> int:
    """The memory that a board's model file takes. With no `row_type`, without its front end."""
    front = _read_front(data)
    signal = lib.art_window_bytes(front, lib.ART_FLOAT64) + lib.art_sound_bytes(front)
    room = engine.nbytes + len(data) + signal + 64 * engine.n_inputs + _FRONT_ROOM
    memory = np.zeros(room // 8, np.uint64)
    device = ffi.new("art_device *", [ffi.from_buffer(memory), memory.nbytes])
    if row_type is not None:
        device.front_ends, device.row_type = lib.art_all_front_ends, row_type
    file, (_storage, buffer) = open_buffer(data)
    buffer.at = 0
    if lib.art_device_load(device, file.move, buffer):
        raise ValueError("The model and its front end do not agree, so no board can run them.")
    return int(lib.art_device_used(device))


def block_of(engine: Engine) -> bytes:
    """The model as it lies in memory, which is how a board reads it from flash."""
    size = lib.art_model_bytes(lib.art_get_config(engine.model))
    return bytes(ffi.buffer(ffi.cast("char *", engine.model), size))


def _config_like(engine: Engine, changes: dict[str, int]) -> Any:
    config = ffi.new("art_config *", lib.art_get_config(engine.model)[0])
    for name, value in changes.items():
        setattr(config, name, value)
    return config


def bytes_if(engine: Engine, **changes: int) -> int:
    """What `nbytes` would be with these fields of the config changed."""
    config = _config_like(engine, changes)
    return int(lib.art_model_bytes(config) + lib.art_scratch_bytes(config))


def resized(engine: Engine, **changes: int) -> Engine:
    """The same model with other limits, which must leave room for all that it holds."""
    copy = Engine(_config_like(engine, changes))
    file, _alive = open_buffer(write_sections([engine]))
    lib.art_file_section(file, ffi.new("uint32_t *"), ffi.new("uint32_t *"))
    lib.art_read_config(file, ffi.new("art_config *"))
    lib.art_read_model(file, copy.model)
    if file.status:
        raise RuntimeError("the model does not fit its new limits")
    return copy


def refilled(engine: Engine, boxes: Boxes, **changes: int) -> Engine:
    """A model with another config, and these boxes, in its own cells, for the engine's."""
    copy = Engine(_config_like(engine, changes))
    if len(boxes.labels) > copy.capacity:
        raise RuntimeError("the boxes do not fit the model")
    records = ids(np.stack(boxes[1:], axis=1))
    lib.art_refill(copy.model, engine.model, len(boxes.labels), ids(boxes.cells), records)
    return copy
