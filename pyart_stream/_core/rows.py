"""The C tokenizer: lines of text in, cells or arrays out."""

import math
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._art import ffi, lib

MAX_CELLS = 1 << 16
_BLOCK_VALUES = 1 << 17  # a block's values stay in cache until the learner has read them
_RECORD = np.dtype([(name, np.uint32) for name in ("line", "offset", "status", "cell")])
_LINE_FEED = ord("\n")
_uncleared = ffi.new_allocator(should_clear_after_alloc=False)


# Not enums, whose members take five times as long to look up.
class Kind:
    EMPTY = lib.ROWS_EMPTY
    NAN = lib.ROWS_NAN
    NUMBER = lib.ROWS_NUMBER
    INFINITE = lib.ROWS_INFINITE
    TEXT = lib.ROWS_TEXT


class Status:
    OK = lib.ROWS_OK
    NO_LABEL = lib.ROWS_NO_LABEL
    CUT = lib.ROWS_CUT
    TOTALS = lib.ROWS_TOTALS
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
    room = min(len(line) + 1, MAX_CELLS)
    native, cells = ffi.new("rows_dialect *", _native(dialect)), _uncleared("rows_cell[]", room)
    spelling = _uncleared("char[]", len(line) + 3 * room)
    length = lib.rows_split(native, line + b"\n", cells, room, spelling)
    spelled, _, kinds = ffi.unpack(spelling, length).rpartition(b"\n")
    parts = spelled.decode(errors="replace").split("\n")
    fields = zip(parts[::2], parts[1::2], kinds, strict=False)
    return list(map(tuple.__new__, repeat(Cell), fields))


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
        width, keys = len(columns), [column.key.encode() for column in columns]
        self._text_slots = [slot for slot, is_text, _ in columns if is_text and slot >= 0]
        self._number_slots = [slot for slot, is_text, _ in columns if not is_text and slot >= 0]
        self._keys = [ffi.new("char[]", key) for key in keys]
        plan = zip(self._keys, columns, strict=True)
        self._columns = ffi.new("rows_column[]", [((k, len(k) - 1), *c[:2]) for k, c in plan])
        by_key = sorted(range(width), key=lambda index: (len(keys[index]), keys[index].lower()))
        self._by_key = ffi.new("uint32_t[]", by_key)
        shape = width, n_features, -1 if label is None else label, trailing
        self._format = ffi.new(
            "rows_format *", (_native(dialect), self._columns, self._by_key, *shape)
        )
        capacity = max(1, _BLOCK_VALUES // max(width, 8))
        n_words = capacity * len(self._text_slots)
        self._records = np.empty(capacity, _RECORD)
        self._values = np.empty((capacity, n_features))
        self._labels = np.empty(capacity, np.int32)
        self._memory = (
            capacity,
            ffi.from_buffer("rows_record[]", self._records),
            ffi.from_buffer("double[]", self._values),
            ffi.from_buffer("int32_t[]", self._labels),
            _uncleared("rows_word[]", n_words),
            _uncleared("uint32_t[]", n_words),
            _uncleared("uint32_t[]", 3 * n_words + 1),
            _uncleared("uint32_t[]", n_features + 1),
            ffi.new("rows_cell[]", width),
            ffi.new("uint32_t[]", width),
        )
        self._block = ffi.new("rows_block *", self._memory)
        self._spelling_room = 0

    def watch_for_totals(self) -> None:
        """From now on, give a row that sums up those above it the status TOTALS."""
        sums = [(slot, math.inf, -math.inf) for slot in self._number_slots[: lib.ROWS_SUMMED]]
        self._block.totals = sums, len(sums)

    def scan(self, text: bytes, start: int, stop: int) -> Scan:
        """Read one block of rows from whole lines. The next scan overwrites the records."""
        if not 0 <= start < stop <= len(text) or text[stop - 1] != _LINE_FEED:
            raise ValueError("The text to scan must end in a line feed.")
        block = self._block
        if stop - start > self._spelling_room:
            self._spelling_room = 2 * (stop - start)
            block.spelling = self._spelling = _uncleared("char[]", self._spelling_room)
        used = lib.rows_scan(self._format, text, start, stop, block)
        words: dict[int, list[str]] = {slot: [] for slot in self._text_slots}
        if n_words := block.n_words:
            spelled = ffi.unpack(block.spelling, block.n_spelled - 1).decode(errors="replace")
            for slot, word in zip(
                ffi.unpack(block.slots, n_words), spelled.split("\n"), strict=True
            ):
                words[slot].append(word)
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
