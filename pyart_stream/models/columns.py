"""The columns that a model learned from, and how a Table is brought into their form."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.engine import MAX_FEATURES, first_infinite
from .inputs import is_missing, printed
from .table import Floats, Table

# The core's codes are numbers. Text takes the lowest that a board can pass as an int32.
FIRST_TEXT_CODE = 1 - 2**31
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
    folded = [name.casefold() for name in table.names or ()]
    for column in [categorical] if np.isscalar(categorical) else categorical:
        if isinstance(column, str) and column in (table.names or ()):
            yield (table.names or ()).index(column)
        elif isinstance(column, str) and column.casefold() in folded:
            yield folded.index(column.casefold())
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


class Columns(NamedTuple):
    """`vocabularies` has, for each categorical column, the text values learned so far."""

    count: int  # type: ignore[assignment]
    names: tuple[str, ...] | None
    vocabularies: dict[int, list[str]]

    @classmethod
    def of(cls, table: Table, categorical: Any) -> "Columns":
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
        nominal.update(() if categorical is None else _declared(categorical, table))
        return cls(count, table.names, {column: [] for column in sorted(nominal)})

    def name(self, column: int) -> str:
        """The column's own name, or x1, x2, ... when it has none."""
        return self.names[column] if self.names else f"x{column + 1}"

    def value_of_code(self, column: int, code: float) -> str | float:
        index = code - FIRST_TEXT_CODE
        if 0 <= index < len(self.vocabularies[column]):
            return self.vocabularies[column][int(index)]
        return int(code) if code.is_integer() else code

    def _aligned(self, table: Table, owner: str) -> Table:
        """The table with our columns, in our order."""
        if table.names is None or self.names is None or table.names == self.names:
            if table.values.shape[1] != self.count:
                raise ValueError(
                    f"X has {table.values.shape[1]} features, but {owner} is expecting "
                    f"{self.count} features as input. Nothing was learned."
                )
            return table
        ours = {name.casefold(): index for index, name in enumerate(self.names)}
        exact = {name: index for index, name in enumerate(self.names)}
        places = [exact.get(name, ours.get(name.casefold())) for name in table.names]
        absent = [self.names[index] for index in sorted(set(range(self.count)) - set(places))]
        if absent and not table.may_lack_columns:
            raise ValueError(f"X has no column {absent[0]!r}, which this model learned from.")
        if None in places:
            raise ValueError(
                f"X has a column {table.names[places.index(None)]!r} that this model does not. Its "
                "columns are those of the first sample; give None there for any that come later."
            )
        if len(set(places)) < len(places):
            raise ValueError("Two columns have the same name.")
        known = [place for place in places if place is not None]
        values = np.full((len(table.values), self.count), np.nan)
        values[:, known] = table.values
        return Table(values, self.names, {known[old]: text for old, text in table.text.items()})

    def _numbers_for(
        self, column: int, text: Sequence[str], vocabulary: list[str] | None
    ) -> list[float]:
        if vocabulary is None:
            numbers = [_TRUTHS.get(value.lower(), _number(value)) for value in text]
            if None in numbers:
                raise ValueError(
                    f"Column {self.name(column)!r} holds {text[numbers.index(None)]!r}, which is "
                    "not a number. If the column is categorical, list it in `categorical` for a "
                    "new model. Nothing was learned."
                )
        else:
            codes = {value: float(FIRST_TEXT_CODE + i) for i, value in enumerate(vocabulary)}
            numbers = [codes.get(value) or _code_number(value) for value in text]
        unknown = FIRST_TEXT_CODE + len(vocabulary or ())
        return [unknown if number is None else number for number in numbers]

    def encode_value(self, column: int, value: Any) -> float:
        if isinstance(value, str):
            return self._numbers_for(column, [value], self.vocabularies.get(column))[0]
        return math.nan if is_missing(value) else float(value)

    def encode(
        self,
        table: Table,
        owner: str,
        learned: NDArray[np.bool_] | None = None,
        max_values: int = 0,
        checked: bool = True,
    ) -> tuple[Floats, "Columns"]:
        """Rows for the core, and the columns as they are once the `learned` rows are learned."""
        table = self._aligned(table, owner)
        rows = np.array(table.values, np.float64, order="C") if table.text else table.values
        rows = np.require(rows, np.float64, ["C", "A"])
        vocabularies = dict(self.vocabularies)
        for column, text in table.text.items():
            indices = np.nan_to_num(rows[:, column], nan=len(text)).astype(np.intp)
            if learned is not None and column in vocabularies:
                vocabulary = vocabularies[column] = list(vocabularies[column])
                for index in dict.fromkeys(indices[learned].tolist()):
                    if len(vocabulary) >= max_values:
                        break
                    value = text[index] if index < len(text) else ""
                    if value not in vocabulary and _code_number(value) is None:
                        vocabulary.append(value)
            numbers = self._numbers_for(column, text, vocabularies.get(column))
            rows[:, column] = np.array([*numbers, math.nan])[indices]
        if checked:
            self.check_finite(rows)
        return rows, self._replace(vocabularies=vocabularies)

    def check_finite(self, rows: Floats) -> None:
        if place := first_infinite(rows):
            raise ValueError(
                f"Row {place[0]} holds an infinite value in column {self.name(place[1])!r}. "
                "Nothing was learned."
            )

    def to_json(self) -> dict[str, Any]:
        return {"count": self.count, "names": self.names, "text": list(self.vocabularies.items())}

    @classmethod
    def from_json(cls, saved: Any) -> "Columns":
        names = None if saved["names"] is None else tuple(map(str, saved["names"]))
        columns = cls(
            int(saved["count"]),
            names,
            {int(column): list(map(str, values)) for column, values in saved["text"]},
        )
        misnamed = names is not None and len(names) != columns.count
        if misnamed or not all(0 <= column < columns.count for column in columns.vocabularies):
            raise ValueError("the columns contradict each other")
        return columns
