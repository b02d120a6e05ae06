"""Models on microcontrollers: exporting C sources, and the host's end of the serial link."""

from .._core.link import BoardError
from .board import Board
from .export import Exported, export

__all__ = ["Board", "BoardError", "Exported", "export"]
