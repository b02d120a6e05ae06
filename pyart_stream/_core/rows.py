"""The C tokenizer: lines of text in, cells or arrays out."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._art import ffi, lib

MAX_CELLS = 1 << 16
JSON_DEPTH: int = lib.ROWS_JSON_DEPTH
JSON_NAME_BYTES: int = lib.ROWS_JSON_NAME
CONTINUED = bytes([lib.ROWS_CONTINUED])  # a line that was joined to another, and keeps its number
_BLOCK_VALUES = 1 << 18  # rows enough, of a wide table, to repay the learner's index
# Words keep their codes from one large block to the next, so that each is spelled only once.
_KEPT_WORDS, _KEPT_SPELLING, _LARGE_TEXT = 1 << 18, 1 << 23, 1 << 14
_WORD_FIELDS, _SLOT_FIELD = ffi.sizeof("rows_word") // 4, ffi.offsetof("rows_word", "slot") // 4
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
    BAD_SYNTAX = lib.ROWS_BAD_SYNTAX
    BAD_WIDTH = lib.ROWS_BAD_WIDTH
    BAD_KEY = lib.ROWS_BAD_KEY
    NO_FEATURES = lib.ROWS_NO_FEATURES
    BAD_NUMBER = lib.ROWS_BAD_NUMBER


class Dialect(NamedTuple):
    """How a line is written. The separator " " stands for any run of spaces and tabs."""

    separator: str
    keyed: bool = False
    decimal_marks: str = ".,"
    json: bool = False  # a row is an object if keyed, and else an array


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
    words: dict[int, list[str]]  # by slot. A later scan may add to the same lists.
    new_words: list[str]
    bytes_used: int
    lines: int
    comments: int
    unlabelled: int  # rows that lack the label's column


def is_comment(line: bytes) -> bool:
    return bool(lib.rows_is_comment(line + b"\n"))


def quotes_pair_up(text: bytes) -> bool:
    """Whether each line has an even number of quotes, or opens a JSON object."""
    return bool(lib.rows_quotes_pair_up(text, text.rfind(b"\n") + 1))


def split(line: bytes, dialect: Dialect) -> list[Cell]:
    """The cells of a line; none if it has a stray quote, broken JSON or more than MAX_CELLS."""
    room = min(len(line) + 1, MAX_CELLS)
    native, cells = ffi.new("rows_dialect *", _native(dialect)), _uncleared("rows_cell[]", room)
    size = lib.rows_room(native, len(line), room)
    spelling = _uncleared("char[]", 2 * size)
    length = lib.rows_split(native, line + b"\n", cells, room, spelling + size, spelling)
    spelled, _, kinds = ffi.unpack(spelling, length).rpartition(b"\n")
    parts = spelled.decode(errors="replace").split("\n")
    fields = zip(parts[::2], parts[1::2], kinds, strict=False)
    return list(map(tuple.__new__, repeat(Cell), fields))


class Scanner:
    """Reads the rows of one table. Not for use by two threads at once.

    `to_words` is given new words, one on each line, and returns them as a list.
    """

    def __init__(
        self,
        dialect: Dialect,
        columns: Sequence[Column],
        n_features: int,
        label: int | None,
        trailing: bool,
        to_words: Callable[[str], list[str]],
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
        n_words = _KEPT_WORDS + capacity * len(self._text_slots)
        self._records = np.empty(capacity, _RECORD)
        self._values = np.empty((capacity, n_features))
        self._labels = np.empty(capacity, np.int32)
        self._memory = (
            capacity,
            ffi.from_buffer("rows_record[]", self._records),
            ffi.from_buffer("double[]", self._values),
            ffi.from_buffer("int32_t[]", self._labels),
            ffi.new("rows_cell[]", width),
            ffi.new("uint32_t[]", width),
        )
        self._word_memory = (
            _uncleared("rows_word[]", n_words),
            _uncleared("uint32_t[]", lib.ROWS_BUCKETS_PER_WORD * (n_words + 1)),
            _uncleared("uint32_t[]", n_features + 1),
        )
        self._block = ffi.new("rows_block *", (*self._memory, ffi.NULL, self._word_memory))
        self._known = self._block.words
        entries = np.frombuffer(ffi.buffer(self._word_memory[0]), np.uint32)
        self._word_slots = entries[_SLOT_FIELD::_WORD_FIELDS]
        self._to_words, self._text_room = to_words, 0
        self._words: dict[int, list[str]] = {}

    def watch_for_totals(self) -> None:
        """From now on, a captioned row that sums up those above it has the status TOTALS."""
        sums = [(slot,) for slot in self._number_slots[: lib.ROWS_SUMMED]]
        self._block.totals = sums, len(sums)

    def forget_words(self) -> None:
        self._known.count = 0

    def scan(self, text: bytes, start: int, stop: int) -> Scan:
        """Read one block of rows from whole lines. The next scan overwrites the records."""
        if not 0 <= start < stop <= len(text) or text[stop - 1] != _LINE_FEED:
            raise ValueError("The text to scan must end in a line feed.")
        block, known = self._block, self._known
        if stop - start > self._text_room:
            self._make_room(2 * (stop - start))
        if stop - start < _LARGE_TEXT or known.count > _KEPT_WORDS:
            known.count = 0
        if not known.count or known.n_spelled > _KEPT_SPELLING:
            known.count = known.n_spelled = 0
            self._words = {slot: [] for slot in self._text_slots}
        count, spelled = known.count, known.n_spelled
        used = lib.rows_scan(self._format, text, start, stop, block)
        new_words = []
        if known.count > count:
            spelling = ffi.unpack(known.spelling + spelled, known.n_spelled - spelled - 1)
            new_words = self._to_words(spelling.decode(errors="replace"))
            slots = self._word_slots[count : known.count].tolist()
            for slot, word in zip(slots, new_words, strict=True):
                self._words[slot].append(word)
        usable = block.n_usable
        return Scan(
            self._records[: block.n_records],
            self._values[:usable].copy(),
            self._labels[:usable].copy(),
            dict(self._words),
            new_words,
            used,
            block.n_lines,
            block.n_comments,
            block.n_unlabelled,
        )

    def _make_room(self, length: int) -> None:
        table, self._text_room = self._format, length
        size = lib.rows_room(ffi.addressof(table, "dialect"), length, table.width)
        self._block.scratch = self._scratch = _uncleared("char[]", size)
        self._known.spelling = self._spelling = _uncleared("char[]", _KEPT_SPELLING + size)
        self.forget_words()


def _native(dialect: Dialect) -> tuple[bytes, bool, bool, bool, bool]:
    marks = dialect.decimal_marks
    return dialect.separator.encode(), dialect.keyed, "." in marks, "," in marks, dialect.json
