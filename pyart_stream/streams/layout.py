"""Decides which columns are the features and which is the label."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._core.rows import Column, Dialect, Scanner
from .cells import holds_text, is_stamp, names_a_stamp
from .discovery import Start
from .messages import InputError, OptionError, counted, listed, quoted
from .schema import LABEL_WORDS, Request, Schema, find_name, folded, normalized, position

Choice = tuple[list[int], int | None]  # the features' columns, and the label's


class Layout(NamedTuple):
    """How one table's columns map onto a schema."""

    dialect: Dialect
    names: list[str] | None
    keys: list[str]  # the names as they were written, or "" for each column
    features: list[int]
    label: int | None
    schema: Schema
    kept: Sequence[int] = ()
    trailing_separator: bool = False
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


def lay_out(start: Start, request: Request) -> Layout:
    """Raises InputError if a feature is missing, OptionError if the request cannot be met."""
    table, schema = _Columns(start, request), request.schema
    if schema is None:
        features, label = table.choose()
        schema = Schema(
            len(features),
            tuple(table.names[index] for index in features) if table.names else None,
            frozenset(slot for slot, index in enumerate(features) if table.is_text(index)),
        )
    elif schema.names and table.names:
        features, label = table.match_by_name(schema, schema.names, table.names)
    else:
        features, label = table.match_by_place(schema)
    table.check_options(features, label, schema)

    if request.schema is None:
        used = set(features)
        others = (index for index in range(table.width) if index != label)
        schema = schema._replace(skipped=tuple(n for n, i in enumerate(others) if i not in used))
    if label is not None and schema.label_slot is None:
        slot = label if table.width == schema.width + 1 else schema.width
        schema = schema._replace(
            label_name=table.names[label] if table.names else None, label_slot=slot
        )
    keys = table.keys or [""] * table.width
    kept = table.find_all(request.keep, "--keep")
    return Layout(start.dialect, table.names, keys, features, label, schema, kept, table.trailing)


def columns_by_name(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    alike = {folded(name): index for index, name in enumerate(names)}
    exact = {name: index for index, name in enumerate(names)}
    columns = [exact.get(name, alike.get(folded(name), -1)) for name in wanted]
    uses = Counter(columns)
    lacking = [
        quoted(name)
        for name, index in zip(wanted, columns, strict=True)
        if index < 0 or (uses[index] > 1 and name not in exact)
    ]
    if lacking:
        raise InputError(
            f"the model needs {listed(lacking)}, but the columns are {listed(names, 20)}."
        )
    return columns


class _Columns:
    """The columns of a table, less those that only a trailing separator makes."""

    def __init__(self, start: Start, request: Request) -> None:
        self._request = request
        self.keys = list(start.names or ())
        self._cells = list(start.columns) + [()] * (len(self.keys) - len(start.columns))
        while self._last_is_spare(start.names):
            self._cells.pop()
        self.width = len(self._cells)
        self.trailing = self.width < len(start.columns)
        self.keys = (self.keys + [""] * self.width)[: self.width] if self.keys else []
        self.names = _distinct(self.keys) if self.keys else None

        # A first column without a name is the row number that pandas and R write.
        self._first = int(self.width > 1 and self.keys[:1] == [""] and not start.dialect.keyed)
        self._declared = set(self.find_all(request.categorical, "--categorical"))
        self._chosen = set(self.find_all(request.columns, "--columns"))
        self._ignored = set(self.find_all(request.ignore, "--ignore"))
        self._useful = [i for i in range(self._first, self.width) if self._is_useful(i)]

        wanted = request.label or (request.schema and request.schema.label_name)
        is_name = wanted and not request.no_label and position(wanted, 1) is None
        if (
            start.dialect.keyed
            and self.names
            and wanted
            and is_name
            and self._named(wanted) is None
        ):
            self.keys.append(wanted)  # a key that only labelled lines have
            self.names.append(wanted)
            self.width += 1

    def is_text(self, index: int) -> bool:
        return index in self._declared or holds_text(self._cells[index])

    def _is_blank(self, index: int) -> bool:
        return not any(cell.text for cell in self._cells[index])

    def _is_useful(self, index: int) -> bool:
        """Whether a column is a feature or the label unless the options say otherwise."""
        if index in self._ignored or index in self._declared:
            return index not in self._ignored
        if self.keys and not self.keys[index] and self._is_blank(index):
            return False
        cells = self._cells[index]
        dated = 2 * sum(map(is_stamp, cells)) > len(cells)
        return not (dated or (self.keys and names_a_stamp(self.keys[index])))

    def _last_is_spare(self, header: list[str] | None) -> bool:
        width, request, schema = len(self._cells), self._request, self._request.schema
        if width < 2 or not self._is_blank(-1):
            return False
        if header:
            return width > len(header) or not header[width - 1]
        if schema:
            slot = schema.label_slot
            if width == schema.width + 1 and slot is not None and slot < schema.width:
                return not holds_text(self._cells[slot]) and len(self._cells[0]) > 1
            return width > schema.width + 1
        # "1,2," may be a row that has no label yet; "1,2,a," is not.
        may_be_label = position(request.label or "", width) == width - 1
        return not may_be_label or holds_text(self._cells[-2])

    def _named(self, name: str) -> int | None:
        return find_name(name, self.names or ())

    def find(self, column: str, option: str) -> int:
        index = self._first if column.lower() == "first" else position(column, self.width)
        if index is None:
            index = self._named(column)
        if index is not None and 0 <= index < self.width:
            return index
        have = f"are {listed(self.names, 20)}" if self.names else "have no header"
        raise OptionError(
            f"{option} {quoted(column)} is not a column. The {counted(self.width, 'column')} "
            f"{have}. Give a name, a number from 1 to {self.width}, first or last."
        )

    def find_all(self, columns: Iterable[str], option: str) -> list[int]:
        found: list[int] = []
        for column in columns:
            span = self._named(column) is None and re.fullmatch(r"(\d+)-(\d+|last)", column)
            ends = sorted(self.find(end, option) for end in (span.groups() if span else [column]))
            found += range(ends[0], ends[-1] + 1)
        return list(dict.fromkeys(found))

    def choose(self, label: int | None = None) -> Choice:
        """The features and the label by the options and the defaults alone."""
        if label is None:
            label = self._chosen_label([i for i in self._useful if i not in self._chosen])
        wanted = sorted(self._chosen - self._ignored) if self._chosen else self._useful
        if features := [index for index in wanted if index != label]:
            return features, label
        raise InputError("no column is left for the features. Choose some with --columns.")

    def _chosen_label(self, among: Sequence[int], required: bool = True) -> int | None:
        request = self._request
        if request.label is not None:
            return None if request.no_label else self.find(request.label, "--label")
        named = [i for i in among if self.names and folded(self.names[i]) in LABEL_WORDS]
        if len(named) == 1:
            return named[0]
        known = (i for i in among if i < len(self._cells) and i not in self._declared)
        text = [index for index in known if self.is_text(index)]
        at_an_end = len(text) == 1 and text[0] in (self._useful[0], self._useful[-1])
        if at_an_end and request.guess_label and not named:
            return text[0]
        if not (required and request.needs_label):
            return None
        choices = f"a name ({listed(self.names, 20)}), " if self.names else ""
        raise OptionError(
            f"which column is the label? Pass --label with {choices}"
            f"a number from 1 to {self.width}, first, last or none."
        )

    def check_options(self, features: list[int], label: int | None, schema: Schema) -> None:
        text, used = {features[slot] for slot in schema.text}, set(features)
        if (self._declared & used) - text:
            raise OptionError("--categorical names a column that the model reads as numbers.")
        if self._ignored & used or (
            self._chosen and self._chosen - self._ignored - {label} != used
        ):
            raise OptionError("--columns or --ignore contradicts the model's features.")

    def _repeats_the_model(self, schema: Schema) -> bool:
        """Whether --label is absent, or is what the model was first given."""
        label = self._request.label
        if label is None or (schema.label_name and folded(label) == folded(schema.label_name)):
            return True
        place = position(label, schema.width + 1)
        return place is not None and place == schema.label_slot

    def _contradiction(self, schema: Schema) -> OptionError:
        if schema.label_slot is None:
            known = "reads that column as a feature"
        else:
            column = quoted(schema.label_name) if schema.label_name else schema.label_slot + 1
            known = f"takes its label from column {column}"
        return OptionError(
            f"--label {quoted(self._request.label)} contradicts the model, which {known}. "
            "Leave the option out, or start a new model."
        )

    def match_by_name(self, schema: Schema, wanted: Sequence[str], names: Sequence[str]) -> Choice:
        features = columns_by_name(wanted, names)
        others = sorted(set(self._useful) - set(features))
        remembered = self._named(schema.label_name) if schema.label_name else None
        if self._repeats_the_model(schema) and (remembered is not None or not others):
            return features, remembered
        if schema.label_name and self._repeats_the_model(schema):
            renamed = [index for index in others if folded(names[index]) in LABEL_WORDS]
            return features, renamed[0] if len(renamed) == 1 else None
        # A column of words that a model taught by hand left out is still no label.
        label = self._chosen_label(others if self.width != schema.width else (), required=False)
        if label in features or (schema.label_name and label != remembered):
            raise self._contradiction(schema)
        return features, label

    def match_by_place(self, schema: Schema) -> Choice:
        request, n_features = self._request, schema.n_features
        slot = schema.label_slot if self._repeats_the_model(schema) else None
        skipped = self._skipped(schema)
        if skipped is None:
            features, label = self._match_by_options(schema, slot)
        else:
            if slot is not None and not skipped:
                slot -= sum(index < slot for index in schema.skipped)
            features, label = self._match_as_remembered(schema, skipped, slot)
        if len(features) != n_features:
            raise InputError(
                f"there are {counted(len(features), 'feature')}, but the model has {n_features}."
            )
        if request.label and label is not None and slot is None and schema.label_slot is not None:
            raise self._contradiction(schema)
        return features, label

    def _skipped(self, schema: Schema) -> tuple[int, ...] | None:
        """The columns to leave out, if the model remembers them and they fit this table."""
        if self.names or self._chosen or self._ignored:
            return None
        if not schema.skipped:
            return None if len(self._useful) < self.width else ()
        if self.width == schema.n_features + 1 and schema.label_slot is not None:
            slot = schema.label_slot - sum(index < schema.label_slot for index in schema.skipped)
            if self.width != schema.width or holds_text(self._cells[slot]):
                return ()
        return () if self.width == schema.n_features else schema.skipped

    def _match_by_options(self, schema: Schema, slot: int | None) -> Choice:
        wanted = sorted(self._chosen - self._ignored) if self._chosen else self._useful
        named = self.names and any(folded(x) in self._request.label_names for x in self.names)
        if slot is not None and self.width == schema.width + 1:
            return self.choose(slot)
        may_have_label = named or (self._chosen and self.width != schema.width)
        if len(wanted) == schema.n_features and not may_have_label:
            return wanted, None
        return self.choose()

    def _match_as_remembered(
        self, schema: Schema, skipped: tuple[int, ...], label: int | None
    ) -> Choice:
        """Rows of another width than this lack the label, or are bad and will be reported."""
        request, width = self._request, schema.n_features + len(skipped)
        if label is None and not request.no_label and (request.label or self.width == width + 1):
            self.width = width + 1
            label = self._chosen_label(self._useful)
        if label is None and self.width == width + 1:
            raise OptionError(
                f"rows have {self.width} fields, one more than the model expects. "
                "Pass --label or --ignore to say which."
            )
        self.width = width + (label is not None)
        others = [index for index in range(self.width) if index != label]
        return [index for number, index in enumerate(others) if number not in skipped], label


def _distinct(header: Sequence[str]) -> list[str]:
    """A different name for every column.

    >>> _distinct(["x", "", "x"])
    ['x', 'column 2', 'x (3)']
    """
    names: dict[str, None] = {}
    for number, given in enumerate(header, 1):
        name = normalized(given) or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
