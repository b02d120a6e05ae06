"""Whether a model suits a board's firmware, and shrinking it until it does."""

from functools import partial

from .._core.device import bytes_on_board, front_of, shape_of
from .._core.engine import MAX_CATEGORIES, SMALL_MODEL
from .._core.link import BoardError, BoardFullError, Flag
from ..models import Learner
from .image import Image, pack_notes, working_room
from .remote import Firmware
from .shrink import Abilities, Shrunk, shrink


def _needs(copy: Image, firmware: Firmware) -> int:
    notes = pack_notes(copy.texts)
    front = front_of(data := copy.to_bytes(notes))
    row_type = firmware.row_type if front and front.kind in firmware.front_ends else None
    return bytes_on_board(data, copy.engine, row_type) + working_room(
        copy.engine.n_inputs, len(notes)
    )


def _abilities(firmware: Firmware) -> Abilities:
    categories = SMALL_MODEL if Flag.SMALL_ONLY in firmware.flags else MAX_CATEGORIES
    return Abilities(firmware.bits, Flag.NO_PROFILES not in firmware.flags, categories)


def fitted(model: Learner, firmware: Firmware) -> Shrunk:
    needs, can = partial(_needs, firmware=firmware), _abilities(firmware)
    in_memory = small = shrink(model, firmware.memory, needs, can)
    while firmware.storage:
        copy = Image(small.model)
        if (excess := copy.bytes_when_full() - firmware.storage) <= 0:
            break
        try:
            small = shrink(model, needs(copy) - excess, needs, can)
        except ValueError:
            return in_memory
    return small


def check_fits(copy: Image, firmware: Firmware, port: str, shrinking: str) -> None:
    """Raise BoardError unless the firmware can run the model. `shrinking` names the cure."""
    shape, shrink_it = shape_of(copy.engine), f"Make it fit with {shrinking}."
    can = _abilities(firmware)
    shrinkable = {
        f"{shape.bits}-bit cells": can.lack_width(copy.engine),
        f"room for more than {can.categories} categories": can.lack_size(copy.engine),
        "class profiles": can.lack_profiles(copy.engine),
    }
    lacks = {
        f"the {shape.learner} learner": shape.learner not in firmware.learners,
        "categorical columns": shape.n_nominal and Flag.NOMINAL not in firmware.flags,
        **shrinkable,
    }
    for what in filter(lacks.get, lacks):
        cure = shrink_it if what in shrinkable else "Export it, and build the firmware from that."
        raise BoardError(
            f"The firmware on {port} was built without {what}, which this model needs. {cure}"
        )
    if (needed := _needs(copy, firmware)) > firmware.memory:
        raise BoardFullError(
            f"The model needs {needed:,} bytes, and the board on {port} has {firmware.memory:,}. "
            + shrink_it
        )
