"""Whether a model suits a board's firmware, and shrinking it until it does."""

from functools import partial

from .._core.device import bytes_on_board, front_of, shape_of
from .._core.link import BoardError, BoardFullError, Flag
from ..models import Learner
from .image import Image, pack_notes, working_room
from .remote import Firmware
from .shrink import Shrunk, shrink


def _needs(copy: Image, firmware: Firmware) -> int:
    notes = pack_notes(copy.texts)
    front = front_of(data := copy.to_bytes(notes))
    row_type = firmware.row_type if front and front.kind in firmware.front_ends else None
    return bytes_on_board(data, copy.engine, row_type) + working_room(
        copy.engine.n_inputs, len(notes)
    )


def fitted(model: Learner, firmware: Firmware) -> Shrunk:
    needs = partial(_needs, firmware=firmware)
    in_memory = small = shrink(model, firmware.memory, needs, firmware.bits)
    while firmware.storage:
        copy = Image(small.model)
        if (excess := copy.bytes_when_full() - firmware.storage) <= 0:
            break
        try:
            small = shrink(model, needs(copy) - excess, needs, firmware.bits)
        except ValueError:
            return in_memory
    return small


def check_fits(copy: Image, firmware: Firmware, port: str, shrinking: str) -> None:
    """Raise BoardError unless the firmware can run the model. `shrinking` names the cure."""
    shape, shrink_it = shape_of(copy.engine), f"Make it fit with {shrinking}."
    lacks = {
        f"the {shape.learner} learner": shape.learner not in firmware.learners,
        f"{shape.bits}-bit cells": shape.bits not in (0, *firmware.bits),
        "categorical columns": shape.n_nominal and Flag.NOMINAL not in firmware.flags,
    }
    for what in filter(lacks.get, lacks):
        cure = shrink_it if "bit" in what else "Export it, and build the firmware from that."
        raise BoardError(
            f"The firmware on {port} was built without {what}, which this model needs. {cure}"
        )
    if (needed := _needs(copy, firmware)) > firmware.memory:
        raise BoardFullError(
            f"The model needs {needed:,} bytes, and the board on {port} has {firmware.memory:,}. "
            + shrink_it
        )
