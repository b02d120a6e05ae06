"""Recordings: the rows of a run as CSV, with their labels, so that it can be replayed exactly.

A comment line opens each unbroken stretch. It holds the layout, so a replay guesses nothing.
"""

import json
import math
import os
import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from ...models.table import Coded
from ..messages import InputError, is_formula, quoted_cell
from .layout import Layout
from .rows import Rows

MARK = b"# pyart-stream record "
_RATE, _RATE_WIDTH = '{"rate": ', 11
_STRETCHES = 100  # that may wait for the rate
_LAST_CELL = re.compile(rb'(?<=,)("([^"]|"")*"|[^,"\n]*)$')


class Recorder:
    """Appends to a recording, and never to any other file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        Path(path).touch()
        self._file = Path(path).open("r+b")  # noqa: SIM115 - closed by __exit__
        if not self._is_recording():
            self._file.close()
            raise InputError(f"{path} is not a recording, so it was not touched.")
        self._mend_last_line()
        self._layout: Layout | None = None
        self._rate_places: deque[int] = deque(maxlen=_STRETCHES)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def write(self, rows: Rows, layout: Layout | None, rate: float | None = None) -> None:
        """Add a block's usable rows. They need the text of the columns that were left out."""
        if rows.fresh:
            self._layout = None
        if layout is None or rows.suspect:
            return
        columns = sorted([*layout.features, *layout.left_out])
        lines = _lines(rows, layout, columns) if len(rows.labels.codes) else []
        for cut in reversed(rows.cuts):
            lines.insert(cut, "")
        if lines and layout is not self._layout:
            lines[:0], self._layout = _opening(layout, columns), layout
            self._rate_places.append(self.place() + len(MARK) + len(_RATE))
        self._file.write("".join(f"{line}\n" for line in lines).encode())
        while rate and self._rate_places:  # it is measured only after the comment is written
            self._file.seek(self._rate_places.pop())
            self._file.write(f"{rate:<{_RATE_WIDTH}.6g}".encode())
            self._file.seek(0, os.SEEK_END)
        self._file.flush()

    def place(self) -> int:
        return self._file.tell()

    def unlabel_from(self, place: int) -> None:
        """Take the labels off the rows after a place, in place, so that no row can be lost."""
        self._file.seek(place)
        while line := self._file.readline():
            if line.startswith(MARK):
                self._file.readline()  # the header
            elif label := _LAST_CELL.search(line):
                self._file.seek(label.start() - len(line), os.SEEK_CUR)
                self._file.write(b"?".ljust(len(label[0])) + b"\n")
        self._file.flush()

    def _is_recording(self) -> bool:
        return self._file.read(len(MARK)) in (b"", MARK)

    def _mend_last_line(self) -> None:
        """A power cut may have left half a line, and half a label must not be replayed."""
        end = self._file.seek(0, os.SEEK_END)
        while end and (self._file.seek(end - 1), self._file.read(1))[1] != b"\n":
            end -= 1
        self._file.truncate(self._file.seek(end))


def _opening(layout: Layout, columns: Sequence[int]) -> list[str]:
    place = {column: index for index, column in enumerate(columns)}
    known = dict(
        zip(layout.features, layout.schema.names or (), strict=False)
    )  # with no header too
    names = [known.get(column) or layout.name(column) for column in columns]
    facts = {
        "columns": names,
        "features": [place[column] for column in layout.features],
        "schema": layout.schema._replace(text=sorted(layout.schema.text)),  # type: ignore[arg-type]
    }
    header = [*names, layout.schema.label_name or "label"]
    comment = f"{MARK.decode()}{_RATE}{'null':{_RATE_WIDTH}}, {json.dumps(facts)[1:]}"
    return [comment, ",".join(map(_cell, header))]


def _lines(rows: Rows, layout: Layout, columns: Sequence[int]) -> list[str]:
    table, cells = rows.features, {}
    for slot, column in enumerate(layout.features):
        values = table.values[:, slot].tolist()
        if slot in table.text:
            words = [_cell(word) for word in table.text[slot]]
            cells[column] = ["?" if math.isnan(code) else words[int(code)] for code in values]
        else:
            cells[column] = [repr(value).removesuffix(".0") for value in values]
    for column in layout.left_out:
        codes, texts = rows.kept[column]
        cells[column] = _words(Coded(codes[rows.usable], texts))
    ordered = [*(cells[column] for column in columns), _words(rows.labels)]
    return [",".join(row) for row in zip(*ordered, strict=True)]


def _words(coded: Coded) -> list[str]:
    words = [*map(_cell, coded.values), "?"]
    return [words[code] for code in coded.codes.tolist()]


def _cell(value: object) -> str:
    """Behind an apostrophe if a spreadsheet or the reader would take it for more than text."""
    text = str(value)
    special = is_formula(text) or text in ("?", "-") or text.startswith(("'", "#", "//", "`"))
    return quoted_cell("'" + text if special else text)


def unescaped(word: str) -> str:
    return word.removeprefix("'")
