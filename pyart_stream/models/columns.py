"""The columns that a model learned from, and how a Table is brought into their form."""

import math
import warnings
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.engine import MAX_FEATURES, MAX_VALUES, first_infinite
from .inputs import is_missing, printed
from .names import find_name, find_names
from .stamps import stamp_columns
from .table import Floats, Table

# The core's codes are numbers. Text takes the lowest that a board can pass as an int32.
FIRST_TEXT_CODE = 1 - 2**31
_HASHED_CODES = 2**30  # follow those of the vocabulary, for text that it has no room for
_TRUTHS = {"false": 0.0, "true": 1.0}


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return math.nan if is_missing(text) else None if "_" in text else float(text)
    return None


def _code_number(text: str) -> float | None:
    """The number, if the text is just how that number prints: '7' is 7, but '007' is text."""
    if text.lower() in _TRUTHS:  # a file's True must be the same code as Python's
        return _TRUTHS[text.lower()]
    value = _number(text)
    if value is None or not math.isfinite(value):
        return math.nan if is_missing(text) else None
    return value if text in (printed(value), repr(value)) else None


def _is_text(values: Sequence[str]) -> bool:
    return any(_number(value) is None for value in values)


def _declared(categorical: Any, table: Table) -> Iterable[int]:
    count = table.values.shape[1]
    for column in [categorical] if np.isscalar(categorical) else categorical:
        if isinstance(column, str) and (place := find_name(column, table.names or ())) is not None:
            yield place
        elif (
            isinstance(column, Integral)
            and not isinstance(column, bool)
            and 0 <= int(column) < count
        ):
            yield int(column)
        else:
            raise ValueError(
                f"categorical lists {column!r}, which is neither the name of a column nor an "
                f"index from 0 to {count - 1}."
            )


def _without_stamps(table: Table, declared: frozenset[int]) -> Table:
    """The columns that the command line would take as features, unless that leaves none."""
    table = table._replace(categorical=table.categorical | declared)
    stamps, names = stamp_columns(table) - declared, table.names or ()
    if not 0 < len(stamps) < len(names):
        return table
    warnings.warn(
        f"{', '.join(repr(names[column]) for column in sorted(stamps))}: dates, times and ids "
        "are left out of the features. Rename such a column to keep it.",
        stacklevel=2,
    )
    return table.only([column for column in range(len(names)) if column not in stamps])


class Columns(NamedTuple):
    """`vocabularies` has, for each categorical column, the text values learned so far.

    A `late` one was empty when the model was built, so the core has it as a number, on whose axis
    its words take the places -1, -2 and so on.
    """

    count: int  # type: ignore[assignment]
    names: tuple[str, ...] | None
    vocabularies: dict[int, list[str]]
    late: frozenset[int] = frozenset()

    @classmethod
    def of(cls, table: Table, categorical: Any) -> "Columns":
        declared = frozenset(() if categorical is None else _declared(categorical, table))
        table = _without_stamps(table, declared)
        count = table.values.shape[1]
        if not count:
            raise ValueError(
                f"X has 0 feature(s) (shape={table.values.shape}) while a minimum of 1 is required."
            )
        if count > MAX_FEATURES:
            raise ValueError(f"X has {count:,} features, and the limit is {MAX_FEATURES:,}.")
        if table.names is not None and len(set(table.names)) < count:
            raise ValueError("Two columns have the same name.")
        nominal = {column for column, values in table.text.items() if _is_text(values)}
        nominal |= table.categorical
        return cls(count, table.names, {column: [] for column in sorted(nominal)})

    @property
    def nominal(self) -> list[int]:
        """The columns that the core has as codes."""
        return [column for column in self.vocabularies if column not in self.late]

    def code(self, column: int, index: int) -> int:
        """Of the text value at this place in the column's vocabulary."""
        return -1 - index if column in self.late else FIRST_TEXT_CODE + index

    def name(self, column: int) -> str:
        """The column's own name, or x1, x2, ... when it has none."""
        return self.names[column] if self.names else f"x{column + 1}"

    def has_name(self, column: int, code: float) -> bool:
        """Whether the code stands for one value, and not for text that the vocabulary lacks."""
        unlisted = FIRST_TEXT_CODE <= code < FIRST_TEXT_CODE + MAX_VALUES + _HASHED_CODES
        return not unlisted or isinstance(self.value_of_code(column, code), str)

    def value_of_code(self, column: int, code: float) -> str | float:
        index = -1 - code if column in self.late else code - FIRST_TEXT_CODE
        if 0 <= index < len(self.vocabularies[column]) and index.is_integer():
            return self.vocabularies[column][int(index)]
        return int(code) if code.is_integer() else code

    def _named_for(self, table: Table) -> "Columns":
        """Unnamed columns, under the keys of a dict, whose order says nothing."""
        for prefix, first in ("x", 1), ("", 0):
            names = tuple(f"{prefix}{first + index}" for index in range(self.count))
            if {name.lower() for name in table.names or ()} <= set(names):
                return self._replace(names=names)
        raise ValueError(
            f"This model learned from unnamed columns, so it cannot place {table.names}. Pass a "
            "list in the order of those columns, or use the keys x1, x2 and so on."
        )

    def _aligned(self, table: Table, owner: str) -> Table:
        """The table with our columns, in our order."""
        if self.names is None and table.may_lack_columns:
            return self._named_for(table)._aligned(table, owner)
        if table.names is None or self.names is None or table.names == self.names:
            if table.values.shape[1] != self.count:
                raise ValueError(
                    f"X has {table.values.shape[1]} features, but {owner} is expecting "
                    f"{self.count} features as input. Nothing was learned."
                )
            return table
        if len(set(table.names)) < len(table.names):
            raise ValueError("Two columns have the same name.")
        places = find_names(self.names, table.names)
        if None in places and not table.may_lack_columns:
            absent = self.names[places.index(None)]
            raise ValueError(f"X has no column {absent!r}, which this model learned from.")
        # A frame's other columns are left out, but a dict's may be a feature that is misspelt.
        others = set(range(len(table.names))).difference(places)
        if table.may_lack_columns and others and (unknown := others - stamp_columns(table)):
            raise ValueError(
                f"X has a column {table.names[min(unknown)]!r} that this model does not. Its "
                "columns are those of the first sample; give None there for any that come later."
            )
        if None in places:  # they take a last column, which is empty
            table = table._replace(values=np.c_[table.values, np.full(len(table.values), np.nan)])
        columns = [-1 if place is None else place for place in places]
        return table.only(columns)._replace(names=self.names)

    def _numbers_for(self, column: int, text: Sequence[str]) -> list[float]:
        if (vocabulary := self.vocabularies.get(column)) is None:
            return [self._amount(column, value) for value in text]
        places = {value: index for index, value in enumerate(vocabulary)}

        def code_of(value: str) -> float:
            if value in places:
                return self.code(column, places[value])
            if (number := _code_number(value)) is not None:
                return number
            digest = zlib.crc32(value.encode(errors="surrogatepass"))
            if column not in self.late:
                return self.code(column, MAX_VALUES + digest % _HASHED_CODES)
            return self.code(column, digest % MAX_VALUES) if len(places) == MAX_VALUES else math.nan

        return list(map(code_of, text))

    def _amount(self, column: int, text: str) -> float:
        if (number := _TRUTHS.get(text.lower(), _number(text))) is None:
            raise ValueError(
                f"Column {self.name(column)!r} holds {text!r}, which is not a number. If the "
                "column is categorical, list it in `categorical` for a new model. Nothing was "
                "learned."
            )
        return number

    def encode_value(self, column: int, value: Any) -> float:
        if isinstance(value, str):
            return self._numbers_for(column, [value])[0]
        return math.nan if is_missing(value) else float(value)

    def _with_words(self, column: int, words: Iterable[str], max_values: int) -> "Columns":
        vocabulary = dict.fromkeys(self.vocabularies[column])
        for word in words:
            if len(vocabulary) >= (MAX_VALUES if column in self.late else max_values):
                break
            if word not in vocabulary and _code_number(word) is None:
                vocabulary[word] = None
        return self._replace(vocabularies={**self.vocabularies, column: list(vocabulary)})

    def encode(
        self,
        table: Table,
        owner: str,
        learned: NDArray[np.bool_] | None = None,
        max_values: int = 0,
        checked: bool = True,
        is_blank: Callable[[int], bool] = lambda _: False,
    ) -> tuple[Floats, "Columns"]:
        """Rows for the core, and the columns as they are once the `learned` rows are learned.

        A numeric column that `is_blank`, having had no value yet, may still turn out to be text.
        """
        table, columns = self._aligned(table, owner), self
        rows = np.array(table.values, np.float64, order="C") if table.text else table.values
        rows = np.require(rows, np.float64, ["C", "A"])
        for column, text in table.text.items():
            untyped = column not in self.vocabularies
            if untyped and (column in table.categorical or _is_text(text)) and is_blank(column):
                vocabularies = {**columns.vocabularies, column: []}
                columns = columns._replace(vocabularies=vocabularies, late=columns.late | {column})
            indices = np.fmin(rows[:, column], len(text)).astype(np.intp)
            if learned is not None and column in columns.vocabularies:
                used = dict.fromkeys(indices[learned].tolist())
                words = (text[index] for index in used if index < len(text))
                columns = columns._with_words(column, words, max_values)
            rows[:, column] = np.array([*columns._numbers_for(column, text), math.nan])[indices]
        if checked:
            self.check_finite(rows)
        return rows, self if learned is None else columns

    def check_finite(self, rows: Floats) -> None:
        if place := first_infinite(rows):
            raise ValueError(
                f"Row {place[0]} holds an infinite value in column {self.name(place[1])!r}. "
                "Nothing was learned."
            )

    def to_json(self) -> dict[str, Any]:
        saved = {"count": self.count, "names": self.names, "text": list(self.vocabularies.items())}
        return {**saved, "late": sorted(self.late)} if self.late else saved

    @classmethod
    def from_json(cls, saved: Any) -> "Columns":
        names = None if saved["names"] is None else tuple(map(str, saved["names"]))
        columns = cls(
            int(saved["count"]),
            names,
            {int(column): list(map(str, values)) for column, values in saved["text"]},
            frozenset(map(int, saved.get("late", ()))),
        )
        misnamed = names is not None and len(names) != columns.count
        misplaced = not all(0 <= column < columns.count for column in columns.vocabularies)
        if misnamed or misplaced or not columns.late <= columns.vocabularies.keys():
            raise ValueError("the columns contradict each other")
        return columns
