"""Turns a Table's text into the core's codes, and lists the values that a model learns."""

import math
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.engine import MAX_VALUES
from .columns import Columns, code_number, hashed_code, is_text
from .inputs import is_missing
from .migration import stand_in
from .table import Floats, Table

Flags = NDArray[np.bool_]
Places = NDArray[np.intp]
Value = str | float


class Debut(NamedTuple):
    """The rows that first teach some words of a column, and those words' codes until then."""

    column: int
    rows: Places
    codes: Floats


class Block(NamedTuple):
    """Rows as the core learns them. A word that makes its debut is still unknown when asked."""

    rows: Floats
    debuts: list[Debut]


class _Translation:
    """The codes of a reader's list of words. The last place stands for a missing value."""

    def __init__(self, text: Sequence[str], found: Sequence[tuple[float, Value | None]]) -> None:
        """`found` is what the first words were looked up as."""
        self.text = text
        self.codes = np.array([*(code for code, _ in found), math.nan])
        self.final = np.array([*(new is None for _, new in found), True])

    def catch_up(self) -> None:
        if len(self.codes) <= len(self.text):
            more = max(len(self.text), 2 * len(self.codes))
            self.codes = np.concatenate([self.codes[:-1], np.full(more + 1, math.nan)])
            self.final = np.concatenate([self.final[:-1], np.zeros(more, bool), [True]])


def _first_rows(places: Places, rows: Places, size: int) -> Places:
    """Those of the rows whose place, which is below `size`, none of them had before."""
    first, own = np.empty(size, np.intp), places[rows]
    first[own[::-1]] = rows[::-1]  # of repeated indices, the last assignment stands
    return np.compress(first[own] == rows, rows)


class Coder:
    """Codes rows for one model's `columns`, whose vocabularies it extends in place.

    Args:
        room: The values that a categorical column may list.
        words_are_cells: Whether the core keeps a value as one cell, with no table of codes. Then
            numbers are listed too, so that rules can name them, and no column is `late`.
        is_blank: Whether a numeric column has had no value, and so may still turn out to be text.
    """

    def __init__(
        self,
        columns: Columns,
        room: int = 0,
        words_are_cells: bool = False,
        is_blank: Callable[[int], bool] = lambda _: False,
    ) -> None:
        self.columns, self._room = columns, room
        self.words_are_cells, self._is_blank = words_are_cells, is_blank
        self._translations: dict[int, _Translation] = {}
        # The shortcut for one sample reads these two: the code of each value that is listed, and
        # whether a column has yet to list a number that is not.
        self.codes: tuple[dict[Value, float], ...] = tuple({} for _ in range(columns.count))
        self.lists_numbers = bytearray(columns.count)
        for column in columns.vocabularies:
            self._index(column)

    def _index(self, column: int) -> None:
        """Catch up with the values that the column lists."""
        columns, codes = self.columns, self.codes[column]
        if not codes:
            codes.update((number, number) for number in columns.numbers.get(column, ()))
        words = columns.vocabularies[column]
        for index in range(len(codes) - len(columns.numbers.get(column, ())), len(words)):
            codes[words[index]] = columns.code(column, index)
        self.lists_numbers[column] = (
            self.words_are_cells and column not in columns.late and len(codes) < self._room
        )

    def take(self, columns: Columns) -> None:
        """Follow the columns of another coder, which began as these did."""
        self.columns = columns
        for column in columns.vocabularies:
            self._index(column)

    def _room_left(self, columns: Columns, column: int) -> int:
        return (MAX_VALUES if column in columns.late else self._room) - len(self.codes[column])

    def _look_up(self, columns: Columns, column: int, text: str) -> tuple[float, Value | None]:
        """The code as things stand, and the value that a lesson would list, if any."""
        if column not in columns.vocabularies:
            return columns.amount(column, text), None
        codes = self.codes[column]
        if (code := codes.get(text)) is not None:
            return code, None
        if (number := code_number(text)) is not None:
            lists = self.words_are_cells and column not in columns.late
            return number, number if lists and not (math.isnan(number) or number in codes) else None
        digest = zlib.crc32(text.encode(errors="surrogatepass"))
        if (bits := columns.pattern_bits) and (
            word := stand_in(hashed_code(digest), bits)
        ) in codes:
            return codes[word], None
        is_full = self._room_left(columns, column) <= 0
        if column not in columns.late:
            return hashed_code(digest), None if is_full else text
        return (columns.code(column, digest % MAX_VALUES), None) if is_full else (math.nan, text)

    def code_of(self, column: int, value: Any) -> float:
        if isinstance(value, str):
            return self._look_up(self.columns, column, value)[0]
        return math.nan if is_missing(value) else float(value)

    def _code_text(
        self,
        columns: Columns,
        column: int,
        text: Sequence[str],
        block: Block,
        learned: Flags | None,
    ) -> list[Value]:
        """Code one column of the block in place. Returns the values that its lessons add."""
        known, values = self._translations.get(column), block.rows[:, column]
        places, size = np.fmax(values, -1).astype(np.intp), len(text)
        if known is None or known.text is not text:
            # A list that is no longer than the block is quickest looked up whole.
            whole = size <= len(values)
            found = [self._look_up(columns, column, word) for word in text] if whole else []
            known = _Translation(text, found)
            if (column in columns.vocabularies) == (column in self.columns.vocabularies):
                self._translations[column] = known
            if whole and (learned is None or all(new is None for _, new in found)):
                values[:] = known.codes.take(places)
                return []
        known.catch_up()
        final, unlisted = known.final.take(places), {}
        if not final.all():
            open_rows = np.flatnonzero(~final)
            used = places[_first_rows(places, open_rows, size)].tolist()
            codes, news = zip(*(self._look_up(columns, column, text[i]) for i in used), strict=True)
            known.codes[used] = codes
            known.final[used] = [new is None for new in news]
            unlisted = {i: new for i, new in zip(used, news, strict=True) if new is not None}
        values[:] = known.codes.take(places)
        if learned is None or not unlisted:
            return []

        room, index = self._room_left(columns, column), len(columns.vocabularies[column])
        added: dict[Value, tuple[int, float]] = {}  # each one's first lesson, and its code
        lessons = _first_rows(places, open_rows[learned[open_rows]], size)
        for row, place in zip(lessons.tolist(), places[lessons].tolist(), strict=True):
            value = unlisted.get(place)
            if value is not None and value not in added and len(added) < room:
                is_word = isinstance(value, str)
                added[value] = row, columns.code(column, index) if is_word else float(value)
                index += is_word
        since = np.empty((size, 2))
        never = len(values), math.nan
        since[used] = [added.get(unlisted.get(place, math.nan), never) for place in used]
        first, code = since[places[open_rows]].T
        debuts = open_rows[(open_rows == first) & (code != values[open_rows])]
        block.debuts.append(Debut(column, debuts, values[debuts]))
        values[open_rows] = np.where(open_rows >= first, code, values[open_rows])
        return list(added)

    def _new_numbers(self, column: int, values: Floats) -> list[Value]:
        codes, values = self.codes[column], values[~np.isnan(values)]
        if all(map(codes.__contains__, np.unique(values).tolist())):
            return []
        new: list[Value] = [x for x in dict.fromkeys(values.tolist()) if x not in codes]
        return new[: self._room - len(codes)]

    def _with_late_text(self, table: Table) -> Columns:
        """The columns, once those that were blank and now hold text are categorical."""
        columns = self.columns
        for column, text in table.text.items():
            untyped = column not in columns.vocabularies
            if (
                untyped
                and (column in table.categorical or is_text(text))
                and self._is_blank(column)
            ):
                self._translations.pop(column, None)
                columns = columns._replace(
                    vocabularies={**columns.vocabularies, column: []},
                    late=columns.late if self.words_are_cells else columns.late | {column},
                )
        return columns

    def encode(
        self, table: Table, owner: str, learned: Flags | None = None, checked: bool = True
    ) -> Block:
        """Rows for the core. Unless this raises, the values of the `learned` rows are listed."""
        table = self.columns.aligned(table, owner)
        columns = self._with_late_text(table)
        rows = np.array(table.values, np.float64, order="C") if table.text else table.values
        block = Block(np.require(rows, np.float64, ["C", "A"]), [])
        added = {
            column: self._code_text(columns, column, text, block, learned)
            for column, text in table.text.items()
        }
        if checked:
            columns.check_finite(block.rows)
        if learned is not None:
            for column in columns.vocabularies.keys() - added.keys():
                if self.lists_numbers[column]:
                    added[column] = self._new_numbers(column, block.rows[learned, column])
            self._list(columns, added)
        return block

    def _list(self, columns: Columns, added: dict[int, list[Value]]) -> None:
        before, self.columns = self.columns, columns
        for column, values in added.items():
            if column in columns.vocabularies and (values or column not in before.vocabularies):
                if numbers := [x + 0.0 for x in values if not isinstance(x, str)]:
                    self.columns = self.columns.with_room_for_numbers(column)
                    self.columns.numbers[column].extend(numbers)
                    self.codes[column].update(zip(numbers, numbers, strict=True))
                columns.vocabularies[column].extend(x for x in values if isinstance(x, str))
                self._index(column)
