"""How one table's columns map onto a model's features and label."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..._core.rows import Column, Dialect, Kind, Scanner, split
from ..messages import counted, listed, quoted
from .cells import is_doubtful, is_word
from .schema import Schema

_MOST_LEFT_OUT = 100  # past this, keys are taken to be data, and no more are added


class Layout(NamedTuple):
    dialect: Dialect
    names: list[str] | None
    keys: list[str]  # the names as they were written, or "" for each column
    features: list[int]
    label: int | None
    schema: Schema
    kept: Sequence[int] = ()
    trailing_separator: bool = False
    filled: frozenset[int] = frozenset()  # the features that had numbers in the first rows
    recorded: bool = False
    rate: float | None = None  # rows a second, if a recording says

    @property
    def width(self) -> int:
        return len(self.keys)

    @property
    def left_out(self) -> list[int]:
        return sorted(set(range(self.width)) - {*self.features, self.label})

    def scanner(self, columns: Sequence[int], text: Iterable[int]) -> Scanner:
        """Reads these columns in order, those at the places `text` as words, and the label."""
        slots, words = {index: slot for slot, index in enumerate(columns)}, set(text)
        plan = [Column(slots.get(i, -1), slots.get(i) in words, k) for i, k in enumerate(self.keys)]
        if self.label is not None and self.label not in slots:
            plan[self.label] = Column(len(columns), True, self.keys[self.label])
        return Scanner(self.dialect, plan, len(columns), self.label, self.trailing_separator)

    def first_words(self, line: bytes, blank: frozenset[int]) -> frozenset[int]:
        """The features of numbers that have words in a line, if they have all been blank so far."""
        cells = split(line, self.dialect)
        if self.dialect.keyed:
            by_key = {cell.key.lower(): cell for cell in cells}
            found = [by_key.get(key.lower()) for key in self.keys]
        elif len(cells) < self.width:  # the word may be the label
            return frozenset()
        else:
            found = [*cells]
        faults = {
            slot: cell
            for slot, column in enumerate(self.features)
            if slot not in self.schema.text and (cell := found[column]) and cell.kind > Kind.NUMBER
        }
        are_words = blank.issuperset(faults) and all(
            is_word(x) and not is_doubtful(x) for x in faults.values()
        )
        return frozenset(faults if are_words else ())

    def with_words(self, slots: frozenset[int]) -> "Layout":
        return self._replace(schema=self.schema._replace(text=self.schema.text | slots))

    def with_keys_of(self, line: bytes) -> "Layout | None":
        """With a JSON row's new keys left out, unless it lacks a feature that one may stand for."""
        keys = {cell.key.lower(): cell.key for cell in split(line, self.dialect)}
        known = [key.lower() for key in self.keys]
        new = [keys[key] for key in keys.keys() - {*known}]
        has_room = len(self.left_out) + len(new) <= _MOST_LEFT_OUT
        if not (new and has_room and self.names and all(known[i] in keys for i in self.features)):
            return None
        return self._replace(names=self.names + sorted(new), keys=self.keys + sorted(new))

    def name(self, column: int) -> str:
        return self.names[column] if self.names else str(column + 1)

    def title(self, column: int) -> str:
        return f"column {quoted(self.names[column]) if self.names else column + 1}"

    def describe(self) -> str:
        def some(columns: Sequence[int]) -> str:
            if not self.names and len(columns) > 2 and columns[-1] - columns[0] == len(columns) - 1:
                return f"columns {columns[0] + 1}-{columns[-1] + 1}"
            noun = "" if self.names else "columns " if len(columns) > 1 else "column "
            return noun + listed([self.name(index) for index in columns])

        parts = [
            f"Label: {'no column' if self.label is None else self.title(self.label)}.",
            f"{counted(len(self.features), 'feature')}: {some(self.features)}.",
        ]
        if self.schema.text:
            text = [self.features[slot] for slot in sorted(self.schema.text)]
            parts.append(f"Categorical: {some(text)}.")
        if self.left_out:
            parts.append(f"Left out: {some(self.left_out)} (--columns chooses the features).")
        if self.dialect.decimal_marks == ",":
            parts.append("Numbers have decimal commas.")
        return " ".join(parts)
