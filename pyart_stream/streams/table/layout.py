"""What a model expects of a table, what the caller asks, and how one table's columns meet both."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...models.names import folded
from ..messages import counted, listed, quoted
from .forms import Form

LABEL_WORDS = ("label", "class", "target")


class Schema(NamedTuple):
    """The features of a table, and where they and its label were."""

    n_features: int
    names: tuple[str, ...] | None = None
    text: frozenset[int] = frozenset()
    label_name: str | None = None
    label_slot: int | None = None  # how many columns come before the label
    skipped: tuple[int, ...] = ()  # the columns left out, not counting the label's

    @property
    def width(self) -> int:
        """The fields in a row without its label."""
        return self.n_features + len(self.skipped)


class Request(NamedTuple):
    """How to read a table. A column is given by name, by number from 1, or as first or last.

    `label` may also be "none". Without it the label is looked for, and if `needs_label` it must be
    found. With a `schema` the input has to have those features. `columns` are the only features
    and `ignore` are none; both take ranges such as 2-5. The text of `keep` comes with each row.
    `key` is the column that names each row's device.
    """

    label: str | None = None
    categorical: Sequence[str] = ()
    schema: Schema | None = None
    needs_label: bool = True
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    keep_left_out: bool = False
    guess_label: bool = True  # whether a lone column of words may be the label
    prompt: bool = True  # whether a pipe's first row is wanted before more rows can confirm it
    blank: frozenset[int] | None = None  # features that may yet turn out to be words; all, if new
    classes: frozenset[str] = frozenset()  # that the model has
    key: str | None = None

    @property
    def no_label(self) -> bool:
        return self.label is not None and self.label.lower() == "none"

    @property
    def label_names(self) -> set[str]:
        """The folded names that mark a line as a header."""
        if self.schema and self.schema.label_name:
            return {folded(self.schema.label_name)}
        if self.label is None:
            return set(LABEL_WORDS)
        if self.no_label or position(self.label, 1) is not None:
            return {"label", "class"}  # "target" is also a likely name for a class
        return {folded(self.label)}


def position(column: str, width: int) -> int | None:
    """The index that a number, first or last stands for; None for a name."""
    if re.fullmatch(r"-?[0-9]{1,9}", column):
        return int(column) - 1
    return {"first": 0, "last": width - 1}.get(column.lower())


class Layout(NamedTuple):
    form: Form
    names: list[str] | None
    keys: list[str]  # the names as they were written, or "" for each column
    features: list[int]
    label: int | None
    schema: Schema
    kept: Sequence[int] = ()
    trailing_separator: bool = False
    filled: frozenset[int] = frozenset()  # the features that had numbers in the first rows
    maybe_grouped: Sequence[int] = ()  # and those that had only numbers such as 1.400
    remarks: Sequence[str] = ()  # on what a user might not expect
    recorded: bool = False
    rate: float | None = None  # rows a second, if a recording says
    key: int | None = None  # the column that names the device

    @property
    def width(self) -> int:
        return len(self.keys)

    @property
    def left_out(self) -> list[int]:
        return sorted(set(range(self.width)) - {*self.features, self.label})

    @property
    def ends_in_label(self) -> bool:
        return self.label == self.width - 1 and not self.form.dialect.json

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
        if self.key is not None:
            parts.append(f"Device: {self.title(self.key)}.")
        if left_out := [column for column in self.left_out if column != self.key]:
            parts.append(f"Left out: {some(left_out)} (--columns chooses the features).")
        if self.form.dialect.decimal_marks == ",":
            parts.append("Numbers have decimal commas.")
        return " ".join([*parts, *self.remarks])
