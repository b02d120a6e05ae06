"""Moving models between files and boards, with a backup of whatever is replaced."""

from itertools import count
from pathlib import Path
from typing import Any

from ..models import ModelLock
from ..models.storage import read_file, write_file
from ..recognize import from_bytes
from .board import Board
from .image import UnreadableModelError


def back_up(data: bytes, beside: Path, origin: str) -> Path:
    """Write a model as NAME.ORIGIN-N.art, or find that it is there. No backup is overwritten."""
    paths = (beside.with_name(f"{beside.stem}.{origin}-{n}.art") for n in count(1))
    path = next(path for path in paths if not path.exists() or read_file(path) == data)
    write_file(path, data)
    return path


def back_up_board(board: Board, replacement: Any, beside: Path) -> Path | None:
    """Before a push: keep the board's model, if it has one that differs."""
    if not board.has_model:
        return None
    try:
        old = board.pull().to_bytes()
    except UnreadableModelError:
        old = board.read_file()
    return back_up(old, beside, "board") if old != replacement.to_bytes() else None


def pull_to_file(board: Board, path: Path) -> tuple[Any, Path | None]:
    """The board's model, now in the file, and the backup of what the file held."""
    with ModelLock(path):
        old = read_file(path) if path.exists() else b""
        if old:
            from_bytes(old, str(path))  # what is not a model is never replaced
        model = board.pull()
        backup = back_up(old, path, "backup") if old not in (b"", model.to_bytes()) else None
        model.save(path)
    return model, backup
