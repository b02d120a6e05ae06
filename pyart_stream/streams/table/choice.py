"""Chooses a table's features and label by the options and the defaults."""

import re
from collections.abc import Iterable, Sequence

from ..messages import InputError, OptionError, counted, listed, quoted
from .cells import holds_text, is_numeric, is_stamp, names_a_stamp
from .heading import Start
from .schema import LABEL_WORDS, Request, Schema, all_folded, find_name, normalized, position

NO_FEATURES = "no column is left for the features. Choose some with --columns."

Choice = tuple[list[int], int | None]  # the features' columns, and the label's


class TableColumns:
    """The columns of a table, less those that only a trailing separator makes."""

    def __init__(self, start: Start, request: Request) -> None:
        self.request = request
        self.keys = list(start.names or ())
        self.cells = list(start.columns) + [()] * (len(self.keys) - len(start.columns))
        while self._last_is_spare(start.names):
            self.cells.pop()
        self.width = len(self.cells)
        self.trailing = self.width < len(start.columns)
        self.keys = (self.keys + [""] * self.width)[: self.width] if self.keys else []
        self.names = _distinct(self.keys) if self.keys else None

        # A first column without a name is the row number that pandas and R write.
        self._first = int(self.width > 1 and self.keys[:1] == [""] and not start.dialect.keyed)
        self.declared = set(self.find_all(request.categorical, "--categorical"))
        self.chosen = set(self.find_all(request.columns, "--columns"))
        self.ignored = set(self.find_all(request.ignore, "--ignore"))
        self.useful = [i for i in range(self._first, self.width) if self._is_useful(i)]
        self.wanted = sorted(self.chosen - self.ignored) if self.chosen else self.useful

        wanted = request.label or (request.schema and request.schema.label_name)
        is_name = wanted and not request.no_label and position(wanted, 1) is None
        if start.dialect.keyed and self.names and wanted and is_name and self.named(wanted) is None:
            self.keys.append(wanted)  # a key that only labelled lines have
            self.names.append(wanted)
            self.width += 1

    def is_text(self, index: int) -> bool:
        return index in self.declared or holds_text(self.cells[index])

    def has_numbers(self, index: int) -> bool:
        return index < len(self.cells) and any(map(is_numeric, self.cells[index]))

    def _is_blank(self, index: int) -> bool:
        return not any(cell.text for cell in self.cells[index])

    def _is_useful(self, index: int) -> bool:
        """Whether a column is a feature or the label unless the options say otherwise."""
        if index in self.ignored or index in self.declared:
            return index not in self.ignored
        if self.keys and not self.keys[index] and self._is_blank(index):
            return False
        cells = self.cells[index]
        dated = 2 * sum(map(is_stamp, cells)) > len(cells)
        return not (dated or (self.keys and names_a_stamp(self.keys[index])))

    def _last_is_spare(self, header: list[str] | None) -> bool:
        width, request, schema = len(self.cells), self.request, self.request.schema
        if width < 2 or not self._is_blank(-1):
            return False
        if header:
            return width > len(header) or not header[width - 1]
        if schema:
            slot = schema.label_slot
            if width == schema.width + 1 and slot is not None and slot < schema.width:
                return not holds_text(self.cells[slot]) and len(self.cells[0]) > 1
            return width > schema.width + 1
        # "1,2," may be a row that has no label yet; "1,2,a," is not.
        may_be_label = position(request.label or "", width) == width - 1
        return not may_be_label or holds_text(self.cells[-2])

    def named(self, name: str) -> int | None:
        return find_name(name, self.names or ())

    def named_as_labels(self, among: Iterable[int]) -> list[int]:
        names = all_folded(self.names or ())
        return [index for index in among if names and names[index] in LABEL_WORDS]

    def find(self, column: str, option: str) -> int:
        index = self._first if column.lower() == "first" else position(column, self.width)
        if index is None:
            index = self.named(column)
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
            span = self.named(column) is None and re.fullmatch(r"(\d+)-(\d+|last)", column)
            ends = sorted(self.find(end, option) for end in (span.groups() if span else [column]))
            found += range(ends[0], ends[-1] + 1)
        return list(dict.fromkeys(found))

    def choose(self, label: int | None = None) -> Choice:
        """The features and the label by the options and the defaults alone."""
        if label is None:
            label = self.chosen_label([i for i in self.useful if i not in self.chosen])
        if features := [index for index in self.wanted if index != label]:
            return features, label
        raise InputError(NO_FEATURES)

    def chosen_label(self, among: Sequence[int], required: bool = True) -> int | None:
        request = self.request
        if request.label is not None:
            return None if request.no_label else self.find(request.label, "--label")
        named = self.named_as_labels(among)
        if len(named) == 1:
            return named[0]
        known = (i for i in among if i < len(self.cells) and i not in self.declared)
        text = [index for index in known if self.is_text(index)]
        at_an_end = len(text) == 1 and text[0] in (self.useful[0], self.useful[-1])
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
        if (self.declared & used) - text:
            raise OptionError("--categorical names a column that the model reads as numbers.")
        if self.ignored & used or (self.chosen and self.chosen - self.ignored - {label} != used):
            raise OptionError("--columns or --ignore contradicts the model's features.")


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
