"""What an exported model is too large for, among the Arduino boards that have little room."""

from typing import NamedTuple

from .._core.device import shape_of
from .._core.engine import SMALL_MODEL
from .export import Exported
from .image import Image

_OTHER_RAM = 650  # bytes for the stack and the serial port


class _Board(NamedTuple):
    name: str
    ram: int
    eeprom: int
    small_only: bool


_BOARDS = (
    _Board("Uno", 2048, 1024, True),
    _Board("Nano", 2048, 1024, True),
    _Board("Leonardo", 2560, 1024, True),
    _Board("Nano Every", 6144, 256, True),
    _Board("Mega 2560", 8192, 4096, False),
    _Board("Uno R4", 32768, 8192, False),
)


def shortfalls(done: Exported) -> list[str]:
    """A sentence for each kind of trouble. A board is named only for the worst that it has."""
    shape = shape_of(Image(done.model).engine)
    is_large = shape.learner == "stream" and shape.max_categories > SMALL_MODEL
    troubles: dict[str, list[str]] = {}
    for board in _BOARDS:
        name, slot = board.name, board.eeprom // 2
        if done.ram + _OTHER_RAM > board.ram:
            trouble = "The model needs too much RAM for"
        elif is_large and board.small_only:
            trouble = f"With room for over {SMALL_MODEL} categories, the model does not start on"
        elif done.slot > slot:
            trouble = "The model is too large to be saved in the EEPROM of"
            name += f" ({slot:,} bytes a slot)"
        elif done.full_slot > slot:
            trouble = "As it learns, the model may outgrow the EEPROM of"
            name += f" ({slot:,} bytes a slot)"
        else:
            continue
        troubles.setdefault(trouble, []).append(name)
    return [f"{trouble}: {', '.join(names)}." for trouble, names in troubles.items()]
