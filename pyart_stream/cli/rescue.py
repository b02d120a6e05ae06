"""Saves what is taught by hand to a run that was given no file."""

import time
from itertools import count
from pathlib import Path

from ..streams import Rows
from ..streams.learning import Answered
from ..streams.saving import Saver
from ..streams.teaching.teacher import Teacher
from . import console


class Rescue:
    """Gives a run with no --model a file, as soon as it is taught by hand."""

    def __init__(self, teacher: Teacher, saver: Saver) -> None:
        self._teacher, self._saver = teacher, saver

    def see_rows(self, rows: Rows) -> None:
        if self._saver.path is None and self._teacher.has_taught:
            stem = time.strftime("taught-%Y%m%d-%H%M%S")
            paths = (Path(f"{stem}-{n}.art" if n > 1 else f"{stem}.art") for n in count(1))
            self._saver.path = next(path for path in paths if not path.exists())
            console.say(f"There is no --model, so this is saved to {self._saver.path}.")

    def see_answers(self, block: Answered) -> None:
        pass
