"""Recordings: the rows of a run as CSV, with their labels, so that it can be replayed exactly.

A comment line opens each unbroken stretch. It holds the layout, so a replay guesses nothing.
"""

import json
import os
import re
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ..._core.rows import Dialect
from ...models import ModelLock
from ...models.estimator import number
from ...models.table import Coded
from ...recognize.recognizer import MAX_RATE
from ..messages import InputError, is_formula, quoted_cell
from .columns import NO_FEATURES, TableColumns, columns_by_name
from .forms import Form
from .header import Head
from .layout import Layout, Request, Schema
from .lines import TableError
from .rows import Rows, mapped

MARK = b"# pyart-stream record "
FORM = Form(Dialect(",", decimal_marks="."))
_RATE, _RATE_WIDTH = '{"rate": ', 11
_STRETCHES = 100  # that may wait for the rate
_LAST_CELL = re.compile(rb'(?<=,)("([^"]|"")*"|[^,"\n]*)$')


class Recorder:
    """Appends to a recording, and never to any other file, or to one that another run has open."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        Path(path).touch()
        with ExitStack() as exits:
            if Path(path).is_file():  # and not /dev/null
                exits.enter_context(ModelLock(path))
            self._file = exits.enter_context(Path(path).open("r+b"))
            if not self._is_recording():
                raise InputError(f"{path} is not a recording, so it was not touched.")
            self._mend_last_line()
            self._exits, self._start = exits.pop_all(), self.place()
        self._layout: Layout | None = None
        self._rate_places: deque[int] = deque(maxlen=_STRETCHES)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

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
            lines[:0], self._layout = _opening(layout, columns, _has_topics(rows, layout)), layout
            self._rate_places.append(self.place() + len(MARK) + len(_RATE))
        self._file.write("".join(f"{line}\n" for line in lines).encode())
        while rate and self._rate_places:  # it is measured only after the comment is written
            self._file.seek(self._rate_places.pop())
            self._file.write(f"{rate:<{_RATE_WIDTH}.6g}".encode())
            self._file.seek(0, os.SEEK_END)
        self._file.flush()

    def start_over(self) -> None:
        """Drop what this run has written, which is about to come again."""
        self._file.truncate(self._file.seek(self._start))
        self._rate_places.clear()
        self._layout = None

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


def _has_topics(rows: Rows, layout: Layout) -> bool:
    """Whether the devices are in no column, and so need one."""
    return rows.devices is not None and layout.key is None


def _opening(layout: Layout, columns: Sequence[int], has_topics: bool) -> list[str]:
    place = {column: index for index, column in enumerate(columns)}
    known = dict(
        zip(layout.features, layout.schema.names or (), strict=False)
    )  # with no header too
    names = [known.get(column) or layout.name(column) for column in columns]
    key = len(names) if has_topics else None if layout.key is None else place[layout.key]
    names += ["device"] * has_topics
    facts = {
        **({} if key is None else {"key": key}),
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
        values = table.values[:, slot]
        if slot in table.text:
            coded = Coded(np.nan_to_num(values, nan=-1).astype(np.intp), table.text[slot])
            cells[column] = _words(coded)
        else:
            cells[column] = [repr(value).removesuffix(".0") for value in values.tolist()]
    for column in layout.left_out:
        codes, texts = rows.kept[column]
        cells[column] = _words(Coded(codes[rows.usable], texts))
    ordered = [*(cells[column] for column in columns), _words(rows.labels)]
    if rows.devices is not None and _has_topics(rows, layout):
        ordered.insert(-1, list(map(_cell, rows.devices[rows.usable].tolist())))
    return [",".join(row) for row in zip(*ordered, strict=True)]


def _words(coded: Coded) -> list[str]:
    return list(mapped(coded, _cell, "?", object).tolist())


def _cell(value: object) -> str:
    """Behind an apostrophe if a spreadsheet or the reader would take it for more than text."""
    text = str(value)
    special = is_formula(text) or text in ("?", "-") or text.startswith(("'", "#", "//", "`"))
    return quoted_cell("'" + text if special else text)


def unescaped(word: str) -> str:
    return word.removeprefix("'")


# ---- Replay ----


def recorded_layout(line: bytes, request: Request) -> Layout:
    """The layout of the rows below a recording's comment line and header."""
    names, features, recorded, rate, key = _facts(line)
    # The label is recorded last, but the options count the columns as they first came.
    label, keys = len(names), [*names, recorded.label_name or "label"]
    order = list(range(label))
    order.insert(label if recorded.label_slot is None else recorded.label_slot, label)
    table = TableColumns(Head(FORM, [keys[index] for index in order], [()] * len(keys)), request)

    def recorded_places(columns: Iterable[int]) -> list[int]:
        return [order[index] for index in columns]

    wanted = set(recorded_places(table.chosen) or features) - {
        label,
        *recorded_places(table.ignored),
    }
    words = wanted & {*(features[slot] for slot in recorded.text), *recorded_places(table.declared)}
    if wanted != set(features) or len(words) > len(recorded.text):
        features = sorted(wanted)
        recorded = recorded._replace(
            n_features=len(features),
            names=recorded.names and tuple(names[index] for index in features),
            text=frozenset(place for place, index in enumerate(features) if index in words),
            skipped=tuple(index for index in range(label) if index not in wanted),
        )
    if not features:
        raise TableError(NO_FEATURES)

    schema = request.schema or recorded
    if schema.label_slot is None:
        schema = schema._replace(label_name=recorded.label_name, label_slot=recorded.label_slot)
    if schema.names and recorded.names:
        features = columns_by_name(schema.names, names)
    elif schema.n_features != len(features):
        raise TableError(
            f"the recording has {len(features)} features, and the model {schema.n_features}."
        )
    kept = recorded_places(table.find_all(request.keep, "--keep"))
    key = key if table.key is None else order[table.key]
    return Layout(
        FORM, keys, keys, features, label, schema, kept, recorded=True, rate=rate, key=key
    )


def _facts(line: bytes) -> tuple[list[str], list[int], Schema, float | None, int | None]:
    """The columns' names, those that were features, the model's schema, the rate and the key."""
    try:
        facts = json.loads(line[len(MARK) :])
        names, features = list(map(str, facts["columns"])), list(map(int, facts["features"]))
        count, feature_names, text, label_name, slot, skipped = facts["schema"]
        recorded = Schema(
            len(features),
            feature_names and tuple(names[index] for index in features),
            frozenset(range(count)[index] for index in text),
            label_name and str(label_name),
            None if slot is None else range(count + len(skipped) + 1)[slot],
            tuple(map(int, skipped)),
        )
        rate = facts["rate"] and number("rate", facts["rate"], 0, MAX_RATE)
        key = range(len(names))[facts["key"]] if "key" in facts else None
        if count != len({*features} & {*range(len(names))}) or count != len(features):
            raise ValueError("the features are not among the columns")
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise TableError("the recording's comment line is damaged.") from error
    return names, features, recorded, rate, key
