"""The columns that a model learned from, and how a Table is brought into their form."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from .._core.engine import MAX_FEATURES, MAX_VALUES, first_infinite
from .inputs import is_missing, printed
from .names import find_name, find_names
from .stamps import stamp_columns
from .table import Floats, Table

# The core's codes are numbers. Text takes the lowest that a board can pass as an int32.
FIRST_TEXT_CODE = 1 - 2**31
HASHED_CODES = 2**30  # follow the first MAX_VALUES codes, for text that the vocabulary lacks
# Later words lie above those, just where the core's cells run on from the first words' cells.
_LATER_WORDS = FIRST_TEXT_CODE + HASHED_CODES + 24_512
MAX_WORDS = 30_000  # that the default learner lists for a column
PATTERN_BITS = 16  # at the most
_TRUTHS = {"false": 0.0, "true": 1.0}


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return math.nan if is_missing(text) else None if "_" in text else float(text)
    return None


def code_number(text: str) -> float | None:
    """The number, if the text is just how that number prints: '7' is 7, but '007' is text."""
    if text[:1].isalpha():  # a file's True must be the same code as Python's
        return _TRUTHS.get(text.lower())
    value = _number(text)
    if value is None or not math.isfinite(value):
        return math.nan if is_missing(text) else None
    return value if text in (printed(value), repr(value)) else None


def is_text(values: Sequence[str]) -> bool:
    return any(_number(value) is None for value in values)


def hashed_code(digest: int) -> int:
    """Of text that a vocabulary lacks."""
    return FIRST_TEXT_CODE + MAX_VALUES + digest % HASHED_CODES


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

    A `late` one was empty when the model was built, and the core could then only have it as a
    number, on whose axis its words take the places -1, -2 and so on. `numbers` has the numbers
    learned as a column's values, where the core does not keep them. The lists grow in place.
    """

    count: int  # type: ignore[assignment]
    names: tuple[str, ...] | None
    vocabularies: dict[int, list[str]]
    late: frozenset[int] = frozenset()
    pattern_bits: int = 0  # of the stand-ins that a migrated model lists for unnamed text
    aspects: tuple[str, ...] = ()  # of each channel behind a front end; they are not saved
    numbers: Mapping[int, list[float]] = MappingProxyType({})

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
        nominal = {column for column, values in table.text.items() if is_text(values)}
        nominal |= table.categorical
        return cls(count, table.names, {column: [] for column in sorted(nominal)})

    @property
    def nominal(self) -> list[int]:
        """The columns that the core has as codes."""
        return [column for column in self.vocabularies if column not in self.late]

    def copy(self) -> "Columns":
        return self._replace(
            vocabularies={column: list(words) for column, words in self.vocabularies.items()},
            numbers={column: list(numbers) for column, numbers in self.numbers.items()},
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Columns, (*self[:-1], dict(self.numbers))

    def with_room_for_numbers(self, column: int) -> "Columns":
        return self._replace(numbers={column: [], **self.numbers})

    @property
    def n_listed(self) -> int:
        """Grows whenever a categorical column or one of its values is added."""
        lists: tuple[list[Any], ...] = *self.vocabularies.values(), *self.numbers.values()
        return len(lists) + sum(map(len, lists))

    def code(self, column: int, index: int) -> int:
        """Of the text value at this place in the column's vocabulary."""
        if column in self.late:
            return -1 - index
        return index + (FIRST_TEXT_CODE if index < MAX_VALUES else _LATER_WORDS)

    def name(self, column: int) -> str:
        """The column's own name, or x1, x2, ... when it has none."""
        if self.names:
            return self.names[column]
        if not self.aspects:
            return f"x{column + 1}"
        channel, aspect = divmod(column, len(self.aspects))
        return f"x{channel + 1} {self.aspects[aspect]}"

    def has_name(self, column: int, code: float) -> bool:
        """Whether the code stands for one value, and not for text that the vocabulary lacks."""
        unlisted = FIRST_TEXT_CODE <= code < FIRST_TEXT_CODE + MAX_VALUES + HASHED_CODES
        return not unlisted or isinstance(self.value_of_code(column, code), str)

    def value_of_code(self, column: int, code: float) -> str | float:
        words = self.vocabularies[column]
        for index in (-1 - code, code - FIRST_TEXT_CODE, code - _LATER_WORDS):
            if 0 <= index < len(words) and self.code(column, int(index)) == code:
                return words[int(index)]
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

    def aligned(self, table: Table, owner: str) -> Table:
        """The table with our columns, in our order."""
        if self.names is None and table.may_lack_columns:
            return self._named_for(table).aligned(table, owner)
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

    def amount(self, column: int, text: str) -> float:
        if (number := _TRUTHS.get(text.lower(), _number(text))) is None:
            raise ValueError(
                f"Column {self.name(column)!r} holds {text!r}, which is not a number. If the "
                "column is categorical, list it in `categorical` for a new model. Nothing was "
                "learned."
            )
        return number

    def check_finite(self, rows: Floats) -> None:
        if place := first_infinite(rows):
            raise ValueError(
                f"Row {place[0]} holds an infinite value in column {self.name(place[1])!r}. "
                "Nothing was learned."
            )

    def to_json(self) -> dict[str, Any]:
        saved = {"count": self.count, "names": self.names, "text": list(self.vocabularies.items())}
        rarer: dict[str, Any] = {"late": sorted(self.late), "numbers": sorted(self.numbers.items())}
        rarer |= {"pattern_bits": self.pattern_bits}
        return saved | {key: value for key, value in rarer.items() if value}

    @classmethod
    def from_json(cls, saved: Any) -> "Columns":
        names = None if saved["names"] is None else tuple(map(str, saved["names"]))
        columns = cls(
            int(saved["count"]),
            names,
            {int(column): list(map(str, values)) for column, values in saved["text"]},
            frozenset(map(int, saved.get("late", ()))),
            range(PATTERN_BITS + 1)[saved.get("pattern_bits", 0)],
            (),
            {int(column): list(map(float, values)) for column, values in saved.get("numbers", ())},
        )
        misnamed = names is not None and len(names) != columns.count
        misplaced = not all(0 <= column < columns.count for column in columns.vocabularies)
        lists: tuple[list[Any], ...] = *columns.vocabularies.values(), *columns.numbers.values()
        repeated = any(len(set(values)) < len(values) for values in lists)
        categorical = columns.vocabularies.keys() >= {*columns.late, *columns.numbers}
        if misnamed or misplaced or repeated or not categorical:
            raise ValueError("the columns contradict each other")
        return columns
