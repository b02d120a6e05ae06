"""The C tokenizer: lines of text in, cells or arrays out."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._art import ffi, lib

MAX_CELLS = 1 << 16
_BLOCK_VALUES = 1 << 17  # a block's values stay in cache until the learner has read them
_RECORD = np.dtype([(name, np.uint32) for name in ("line", "offset", "status", "cell")])
_LINE_FEED = ord("\n")
_uncleared = ffi.new_allocator(should_clear_after_alloc=False)


class Kind(IntEnum):
    EMPTY = lib.ROWS_EMPTY
    NAN = lib.ROWS_NAN
    NUMBER = lib.ROWS_NUMBER
    INFINITE = lib.ROWS_INFINITE
    TEXT = lib.ROWS_TEXT


class Status(IntEnum):
    OK = lib.ROWS_OK
    NO_LABEL = lib.ROWS_NO_LABEL
    CUT = lib.ROWS_CUT
    BAD_QUOTE = lib.ROWS_BAD_QUOTE
    BAD_WIDTH = lib.ROWS_BAD_WIDTH
    BAD_KEY = lib.ROWS_BAD_KEY
    BAD_NUMBER = lib.ROWS_BAD_NUMBER


class Dialect(NamedTuple):
    """How a line is written. The separator " " stands for any run of spaces and tabs."""

    separator: str
    keyed: bool = False
    decimal_marks: str = ".,"
    literal: bool = False  # as in JSON, names are quoted and "?" is a word


class Cell(NamedTuple):
    key: str
    text: str
    kind: int


class Column(NamedTuple):
    """Where a column goes: to a feature's index, to the label (one past those), or nowhere (-1)."""

    slot: int
    is_text: bool = False
    key: str = ""


class Scan(NamedTuple):
    """Every line but a comment has a record; only usable rows have values and a label."""

    records: NDArray[np.void]
    values: NDArray[np.float64]
    labels: NDArray[np.int32]
    words: dict[int, list[str]]
    bytes_used: int
    lines: int
    comments: int
    unlabelled: int  # rows that lack the label's column


def is_comment(line: bytes) -> bool:
    return bool(lib.rows_is_comment(line + b"\n"))


def split(line: bytes, dialect: Dialect) -> list[Cell]:
    """The cells of a line; none if its quotes do not pair up or it has more than MAX_CELLS."""
    line += b"\n"
    native = ffi.new("rows_dialect *", _native(dialect))
    count = lib.rows_split(native, line, ffi.NULL, 0)
    if not 0 < count <= MAX_CELLS:
        return []
    cells = ffi.new("rows_cell[]", count)
    lib.rows_split(native, line, cells, count)
    return [Cell(_text(cell.key), _text(cell.text, cell.quoted), cell.kind) for cell in cells]


class Scanner:
    """Reads the rows of one table. Not for use by two threads at once."""

    def __init__(
        self,
        dialect: Dialect,
        columns: Sequence[Column],
        n_features: int,
        label: int | None,
        trailing: bool,
    ) -> None:
        width = len(columns)
        self._text_slots = [slot for slot, is_text, _ in columns if is_text and slot >= 0]
        self._keys = [ffi.new("char[]", column.key.encode()) for column in columns]
        self._columns = ffi.new(
            "rows_column[]",
            [
                ((key, len(key) - 1), column.slot, column.is_text)
                for key, column in zip(self._keys, columns, strict=True)
            ],
        )
        place = -1 if label is None else label
        self._format = ffi.new(
            "rows_format *",
            (_native(dialect), self._columns, width, n_features, place, trailing),
        )
        capacity = max(1, _BLOCK_VALUES // max(width, 8))
        n_words = capacity * len(self._text_slots)
        self._records = np.empty(capacity, _RECORD)
        self._values = np.empty((capacity, n_features))
        self._labels = np.empty(capacity, np.int32)
        self._words = _uncleared("rows_word[]", n_words)
        self._memory = (
            capacity,
            ffi.from_buffer("rows_record[]", self._records),
            ffi.from_buffer("double[]", self._values),
            ffi.from_buffer("int32_t[]", self._labels),
            self._words,
            _uncleared("uint32_t[]", 3 * n_words + 1),
            _uncleared("uint32_t[]", n_features + 1),
            ffi.new("rows_cell[]", width),
            ffi.new("uint32_t[]", width),
        )
        self._block = ffi.new("rows_block *", self._memory)

    def scan(self, text: bytes, start: int, stop: int) -> Scan:
        """Read one block of rows from whole lines. The next scan overwrites the records."""
        if not 0 <= start < stop <= len(text) or text[stop - 1] != _LINE_FEED:
            raise ValueError("The text to scan must end in a line feed.")
        block = self._block
        used = lib.rows_scan(self._format, text, start, stop, block)
        words: dict[int, list[str]] = {slot: [] for slot in self._text_slots}
        for word in self._words[0 : block.n_words] if block.n_words else ():
            words[word.slot].append(_text(word.text, word.quoted))
        usable = block.n_usable
        return Scan(
            self._records[: block.n_records],
            self._values[:usable].copy(),
            self._labels[:usable].copy(),
            words,
            used,
            block.n_lines,
            block.n_comments,
            block.n_unlabelled,
        )


def _native(dialect: Dialect) -> tuple[bytes, bool, bool, bool, bool]:
    marks = dialect.decimal_marks
    return dialect.separator.encode(), dialect.keyed, "." in marks, "," in marks, dialect.literal


def _text(span: Any, quoted: bool = False) -> str:
    if not span.length:
        return ""
    text: str = ffi.unpack(span.start, span.length).decode(errors="replace")
    return text.replace('""', '"') if quoted else text
