"""Recordings of ink: JSON lines with the labels that were taught, so a replay learns the same."""

import dataclasses
import os
import re
from collections.abc import Callable, Sequence

from ...recognize.character import Character
from ..table.layout import Layout
from ..table.record import Recorder
from ..table.rows import Rows
from .jsonl import json_line

_START = re.compile(rb'\{\s*"(label|strokes)"')
_START_BYTES = 4096  # an undone label leaves spaces
_LABEL = re.compile(rb'\{("label":(?:"(?:[^"\\]|\\.)*"|[^,]*),)')


class InkRecorder(Recorder):
    def __init__(
        self, path: str | os.PathLike[str], characters: Callable[[], Sequence[Character]]
    ) -> None:
        """`characters` gives those of the block that is being written."""
        super().__init__(path)
        self._characters = characters

    def write(self, rows: Rows, layout: Layout | None, rate: float | None = None) -> None:
        codes, labels = rows.labels
        for character, code in zip(self._characters(), codes.tolist(), strict=False):
            taught = dataclasses.replace(character, label=labels[code] if code >= 0 else None)
            self._file.write(json_line(taught).encode())
        self._file.flush()

    def unlabel_from(self, place: int) -> None:
        self._file.seek(place)
        while line := self._file.readline():
            if label := _LABEL.match(line):
                self._file.seek(-len(line), os.SEEK_CUR)
                self._file.write(b"{".ljust(label.end()) + line[label.end() :])
        self._file.flush()

    def _is_recording(self) -> bool:
        start = self._file.read(_START_BYTES)
        return not start or bool(_START.match(start))

    def _mend_last_line(self) -> None:
        """It may be whole, in a file written by hand. If it is not, a replay skips it."""
        if self._file.seek(0, os.SEEK_END):
            self._file.seek(-1, os.SEEK_END)
            self._file.write(b"" if self._file.read(1) == b"\n" else b"\n")
