"""Decides which columns are the features and which is the label."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .._core.rows import Column, Dialect, Scanner
from .cells import holds_text
from .discovery import Start
from .messages import InputError, OptionError, counted, listed, quoted
from .schema import LABEL_WORDS, Request, Schema, find_name, folded, normalized, position


class Layout(NamedTuple):
    """How one table's columns map onto a schema."""

    dialect: Dialect
    width: int
    names: list[str] | None
    keys: list[str]
    features: list[int]
    label: int | None
    trailing_separator: bool
    schema: Schema

    def scanner(self) -> Scanner:
        columns = [Column(-1, key=key) for key in self.keys]
        for slot, index in enumerate(self.features):
            columns[index] = Column(slot, slot in self.schema.text, self.keys[index])
        if self.label is not None:
            columns[self.label] = Column(len(self.features), True, self.keys[self.label])
        return Scanner(self.dialect, columns, self.label, self.trailing_separator)

    def title(self, column: int) -> str:
        return f"column {quoted(self.names[column]) if self.names else column + 1}"

    def describe(self) -> str:
        def some(columns: Sequence[int]) -> str:
            if self.names:
                return listed([self.names[index] for index in columns])
            if len(columns) > 2 and columns[-1] - columns[0] == len(columns) - 1:
                return f"columns {columns[0] + 1}-{columns[-1] + 1}"
            return f"column{'s' * (len(columns) > 1)} {listed([index + 1 for index in columns])}"

        parts = [
            f"Label: {'none' if self.label is None else self.title(self.label)}.",
            f"{counted(len(self.features), 'feature')}: {some(self.features)}.",
        ]
        if self.schema.text:
            text = [self.features[slot] for slot in sorted(self.schema.text)]
            parts.append(f"Categorical: {some(text)}.")
        if unused := sorted(set(range(self.width)) - {*self.features, self.label}):
            parts.append(f"Left out: {some(unused)}.")
        if self.dialect.decimal_marks == ",":
            parts.append("Numbers have decimal commas.")
        return " ".join(parts)


def lay_out(start: Start, request: Request) -> Layout:
    """Raises InputError if a feature is missing, OptionError if the request cannot be met."""
    table, schema = _Columns(start, request), request.schema
    if schema is None:
        label = table.chosen_label(table.usable)
        features = [index for index in table.usable if index != label]
        if not features:
            raise InputError("there is no column of features besides the label.")
    elif schema.names and table.names:
        features, label = table.match_by_name(schema, schema.names, table.names)
    else:
        features, label = table.match_by_place(schema)

    declared = {table.find(column, "--categorical") for column in request.categorical}
    if schema is None:
        names = table.names and tuple(table.names[index] for index in features)
        text = [i in declared or holds_text(table.columns[i]) for i in features]
        slots = frozenset(slot for slot, is_text in enumerate(text) if is_text)
        schema = Schema(len(features), names or None, slots)
    elif declared - {label, *(features[slot] for slot in schema.text)}:
        raise OptionError("--categorical names a column that the model reads as numbers.")
    if label is not None and schema.label_slot is None:
        schema = schema._replace(
            label_name=table.names[label] if table.names else None,
            label_slot=sum(index < label for index in features),
        )
    keys = table.keys or [""] * table.width
    return Layout(
        start.dialect, table.width, table.names, keys, features, label, table.trailing, schema
    )


class _Columns:
    """The columns of a table, less those that only a trailing separator makes."""

    def __init__(self, start: Start, request: Request) -> None:
        self._request = request
        self._keyed = start.dialect.keyed
        self.keys = list(start.names or ())
        self.columns = list(start.columns)
        self.columns += [()] * (len(self.keys) - len(self.columns))
        while self._last_is_spare(start.names):
            self.columns.pop()
        self.width = len(self.columns)
        self.trailing = self.width < len(start.columns)
        self.keys = (self.keys + [""] * self.width)[: self.width] if self.keys else []

        self.names = _distinct(self.keys) if start.names else None
        # A first column without a name is the row number that pandas and R write.
        self.usable = [
            index
            for index in range(self.width)
            if not self.keys
            or self.keys[index]
            or not (self._is_blank(index) or (index == 0 and not self._keyed))
        ]
        wanted = request.label or (request.schema and request.schema.label_name)
        is_name = wanted and not request.no_label and position(wanted, 1) is None
        if self._keyed and self.names and wanted and is_name and self._named(wanted) is None:
            self.keys.append(wanted)  # a key that only labelled lines have
            self.names.append(wanted)
            self.width += 1

    def _is_blank(self, index: int) -> bool:
        return not any(cell.text for cell in self.columns[index])

    def _last_is_spare(self, header: list[str] | None) -> bool:
        width, request, schema = len(self.columns), self._request, self._request.schema
        if width < 2 or not self._is_blank(-1):
            return False
        if header:
            return width > len(header) or not header[width - 1]
        if schema:
            slot = schema.label_slot
            if width == schema.n_features + 1 and slot is not None and slot < schema.n_features:
                return not holds_text(self.columns[slot]) and len(self.columns[0]) > 1
            return width > schema.n_features + 1
        # "1,2," may be a row that has no label yet; "1,2,a," is not.
        may_be_label = position(request.label or "", width) == width - 1
        return not may_be_label or holds_text(self.columns[-2])

    def _named(self, name: str) -> int | None:
        return find_name(name, self.names or ())

    def find(self, column: str, option: str) -> int:
        index = position(column, self.width)
        if index is None:
            index = self._named(column)
        elif column.lower() == "first":
            index = self.usable[0]
        if index is not None and 0 <= index < self.width:
            return index
        have = f"are {listed(self.names, 20)}" if self.names else "have no header"
        raise OptionError(
            f"{option} {quoted(column)} is not a column. The {counted(self.width, 'column')} "
            f"{have}. Give a name, a number from 1 to {self.width}, first or last."
        )

    def chosen_label(self, among: Sequence[int], required: bool = True) -> int | None:
        request = self._request
        if request.label is not None:
            return None if request.no_label else self.find(request.label, "--label")
        named = [i for i in among if self.names and folded(self.names[i]) in LABEL_WORDS]
        declared = {self.find(column, "--categorical") for column in request.categorical}
        text = [i for i in among if i not in declared and holds_text(self.columns[i])]
        if len(named) == 1:
            return named[0]
        if not named and len(text) == 1 and text[0] in (self.usable[0], self.usable[-1]):
            return text[0]
        if not (required and request.needs_label):
            return None
        choices = f"a name ({listed(self.names, 20)}), " if self.names else ""
        raise OptionError(
            f"which column is the label? Pass --label with {choices}"
            f"a number from 1 to {self.width}, first, last or none."
        )

    def _repeats_the_model(self, schema: Schema) -> bool:
        """Whether --label is absent, or is what the model was first given."""
        label = self._request.label
        if label is None or (schema.label_name and folded(label) == folded(schema.label_name)):
            return True
        place = position(label, schema.n_features + 1)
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

    def match_by_name(
        self, schema: Schema, wanted: Sequence[str], names: Sequence[str]
    ) -> tuple[list[int], int | None]:
        alike = {folded(name): index for index, name in enumerate(names)}
        exact = {name: index for index, name in enumerate(names)}
        features = [exact.get(name, alike.get(folded(name), -1)) for name in wanted]
        uses = Counter(features)
        lacking = [
            quoted(name)
            for name, index in zip(wanted, features, strict=True)
            if index < 0 or (uses[index] > 1 and name not in exact)
        ]
        if lacking:
            raise InputError(
                f"the model needs {listed(lacking)}, but the columns are {listed(names, 20)}."
            )

        others = [index for index in self.usable if index not in uses]
        remembered = self._named(schema.label_name) if schema.label_name else None
        if self._repeats_the_model(schema) and (remembered is not None or not others):
            return features, remembered
        if schema.label_name and self._repeats_the_model(schema):
            renamed = [index for index in others if folded(names[index]) in LABEL_WORDS]
            return features, renamed[0] if len(renamed) == 1 else None
        label = self.chosen_label(others, required=False)
        if label in uses or (schema.label_name and label != remembered):
            raise self._contradiction(schema)
        return features, label

    def match_by_place(self, schema: Schema) -> tuple[list[int], int | None]:
        request, n_features = self._request, schema.n_features
        extra = len(self.usable) - n_features
        if self.names and extra not in (0, 1):
            raise InputError(
                f"there are {counted(len(self.usable), 'column')}, but the model has "
                f"{counted(n_features, 'feature')}."
            )
        if self.names and extra == 0:
            if any(folded(name) in request.label_names for name in self.names):
                raise InputError(f"a feature is missing: the model has {n_features} and a label.")
            return self.usable, None
        if extra != 1:  # rows lack the label, or are bad and will be reported one by one
            unlabelled = request.no_label or (request.label is None and schema.label_slot is None)
            self.width = n_features + (not unlabelled)
            self.usable = list(range(self.width))
            if unlabelled:
                return self.usable, None

        if schema.label_slot is not None and self._repeats_the_model(schema):
            label: int | None = self.usable[schema.label_slot]
        else:
            label = self.chosen_label(self.usable)
        if label is None or label not in self.usable:
            raise OptionError(
                f"rows have {len(self.usable)} fields and the model "
                f"{counted(n_features, 'feature')}. Pass --label to say which field is the label."
            )
        if schema.label_slot not in (None, self.usable.index(label)):
            raise self._contradiction(schema)
        return [index for index in self.usable if index != label], label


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
