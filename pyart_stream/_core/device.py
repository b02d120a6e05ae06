"""What a model looks like in a board's memory, worked out by the board's own code."""

from typing import Any, NamedTuple

import numpy as np

from ._art import ffi, lib
from .container import open_buffer
from .engine import Engine
from .front import SECTION as FRONT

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


def learner_bit(learner: str) -> int:
    return int(getattr(lib, f"ART_{learner.upper()}"))


def shape_of(engine: Engine) -> Shape:
    config = lib.art_get_config(engine.model)
    return Shape(engine.learner, *(getattr(config, name) for name in Shape._fields[1:]))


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
