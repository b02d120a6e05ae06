"""Chooses a table's features and label: by the options and defaults, or as a model has them."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from ..._core.rows import Kind
from ...models.names import all_folded, find_name, find_names, folded, normalized
from ...models.stamps import holds_stamps
from ..messages import OptionError, counted, listed, quoted
from .cells import (
    hexadecimal_in,
    holds_sentences,
    holds_words,
    is_clock,
    is_mostly_digits,
    is_numeric,
    may_group_digits,
)
from .header import Head
from .layout import LABEL_WORDS, Layout, Request, Schema, position
from .lines import TableError

NO_FEATURES = "no column is left for the features. Choose some with --columns."

Choice = tuple[list[int], int | None]  # the features' columns, and the label's


def lay_out(head: Head, request: Request) -> Layout:
    """Raises InputError if a feature is missing, OptionError if the request cannot be met."""
    table, schema = TableColumns(head, request), request.schema
    if schema is None:
        features, label = table.choose()
        features = table.measurements(features)
        used, others = set(features), (index for index in range(table.width) if index != label)
        schema = Schema(
            len(features),
            tuple(table.names[index] for index in features) if table.names else None,
            frozenset(slot for slot, index in enumerate(features) if table.is_text(index)),
            skipped=tuple(place for place, index in enumerate(others) if index not in used),
        )
    elif schema.names and table.names:
        features, label = _match_by_name(table, schema, schema.names)
    else:
        features, label = _match_by_place(table, schema)
    table.check_options(features, label, schema)
    if label is not None and schema.label_slot is None:
        slot = label if table.width == schema.width + 1 else schema.width
        schema = schema._replace(
            label_name=table.names[label] if table.names else None, label_slot=slot
        )

    cells = [table.cells[index] if index < len(table.cells) else () for index in features]
    numbers = {slot: column for slot, column in enumerate(cells) if slot not in schema.text}
    plain = [
        column for index, column in zip(features, cells, strict=True) if index not in table.declared
    ]
    if not (request.schema and schema.text) and (cell := hexadecimal_in(plain)):
        raise TableError(
            f"its numbers are hexadecimal, such as {quoted(cell.text)}. Print them in decimal, or "
            "pass --categorical if they are codes."
        )
    is_european = head.form.dialect.separator == ";"
    layout = Layout(
        head.form,
        table.names,
        table.keys or [""] * table.width,
        features,
        label,
        schema,
        table.find_all(request.keep, "--keep"),
        table.trailing,
        frozenset(slot for slot, column in numbers.items() if any(map(is_numeric, column))),
        [slot for slot, column in numbers.items() if is_european and may_group_digits(column)],
        key=table.key,
    )
    return layout._replace(remarks=_remarks(table, layout))


def _remarks(table: "TableColumns", layout: Layout) -> list[str]:
    def remark(columns: Iterable[int], what: str) -> list[str]:
        titles = listed([layout.title(index) for index in columns], 3)
        return [f"{titles[0].upper()}{titles[1:]}: {what}."] if titles else []

    left_out = set(layout.left_out).intersection(table.useful)
    remarks = remark(sorted(table.clocks), "a clock or counter, as it only rises")
    remarks += remark(sorted(table.sentences & left_out), "free text, which is not read")
    words = [layout.features[slot] for slot in sorted(layout.schema.text)]
    examples = {
        index: cell.text
        for index in words
        if index not in table.declared and not table.request.schema
        for cell in table.cells[index][::-1]
        if cell.kind == Kind.NUMBER or is_mostly_digits(cell.text)
    }
    for example in [*examples.values()][:1]:
        remarks += remark(examples, f"cells such as {quoted(example)} are words, not numbers")
    doubtful = [layout.features[slot] for slot in layout.maybe_grouped]
    has_fractions = (i for i in layout.features if any("." in x.text for x in table.cells[i]))
    if doubtful and len(table.cells) >= table.width and set(has_fractions) == set(doubtful):
        example = next(cell.text for cell in table.cells[doubtful[0]] if cell.kind == Kind.NUMBER)
        ambiguity = "is taken for a decimal point. If it groups thousands, take it out"
        remarks += remark(doubtful, f"the point of {quoted(example)} {ambiguity}")
    return remarks


class TableColumns:
    """The columns of a table, less those that only a trailing separator makes."""

    def __init__(self, head: Head, request: Request) -> None:
        self.request, self.is_keyed = request, head.form.dialect.keyed
        self.keys = list(head.names or ())
        self.cells = list(head.columns) + [()] * (len(self.keys) - len(head.columns))
        while self._last_is_spare(head.names):
            self.cells.pop()
        self.width = len(self.cells)
        self.trailing = self.width < len(head.columns)
        self.keys = (self.keys + [""] * self.width)[: self.width] if self.keys else []
        self.names = _distinct(self.keys) if self.keys else None

        # A first column without a name is the row number that pandas and R write.
        self._first = int(self.width > 1 and self.keys[:1] == [""] and not self.is_keyed)
        self.declared = set(self.find_all(request.categorical, "--categorical"))
        self.chosen = set(self.find_all(request.columns, "--columns"))
        self.ignored = set(self.find_all(request.ignore, "--ignore"))
        self.key = None if request.key is None else self.find(request.key, "--key")
        self.sentences = {i for i, cells in enumerate(self.cells) if holds_sentences(cells)}
        self.clocks: set[int] = set()
        self.useful = [i for i in range(self._first, self.width) if self._is_useful(i)]
        self.wanted = sorted(self.chosen - self.ignored) if self.chosen else self.useful

        label = request.label or (request.schema and request.schema.label_name)
        if label and not request.no_label and position(label, 1) is None:
            self.expect_keys([label])  # only labelled lines may have it

    def expect_keys(self, keys: Sequence[str]) -> None:
        if self.is_keyed and self.names:
            places = find_names(keys, self.names)
            late = [key for key, place in zip(keys, places, strict=True) if place is None]
            self.keys, self.names = self.keys + late, self.names + late
            self.cells += [()] * len(late)
            self.width += len(late)

    def is_text(self, index: int) -> bool:
        return index in self.declared or holds_words(self.cells[index])

    def _is_blank(self, index: int) -> bool:
        return not any(cell.text for cell in self.cells[index])

    def _is_useful(self, index: int) -> bool:
        """Whether a column is a feature or the label unless the options say otherwise."""
        if index in self.ignored or index in self.declared:
            return index not in self.ignored
        if index == self.key:
            return False
        name = self.keys[index] if self.keys else ""
        if self.keys and not name and self._is_blank(index):
            return False
        texts = [cell.text for cell in self.cells[index] if cell.kind == Kind.TEXT]
        is_mostly_text = 2 * len(texts) > len(self.cells[index])
        return not holds_stamps(name, texts if is_mostly_text else ())

    def _last_is_spare(self, header: list[str] | None) -> bool:
        width, request, schema = len(self.cells), self.request, self.request.schema
        if width < 2 or not self._is_blank(-1):
            return False
        if header:
            return width > len(header) or not header[width - 1]
        if schema:
            slot = schema.label_slot
            if width == schema.width + 1 and slot is not None and slot < schema.width:
                return not holds_words(self.cells[slot]) and len(self.cells[0]) > 1
            return width > schema.width + 1
        # "1,2," may be a row that has no label yet; "1,2,a," is not.
        may_be_label = position(request.label or "", width) == width - 1
        return not may_be_label or holds_words(self.cells[-2])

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
        raise TableError(NO_FEATURES)

    def measurements(self, features: list[int]) -> list[int]:
        """Less free text, and less the clocks at either end, unless the options chose them."""
        unasked = [] if self.chosen else [i for i in features if i not in self.declared]
        for end in (unasked, unasked[:-2:-1]):
            self.clocks.update(takewhile(lambda index: is_clock(self.cells[index]), end))
        sentences = self.sentences.intersection(unasked)
        if not (readable := [index for index in features if index not in sentences]):
            raise TableError(f"free text is not read, and {NO_FEATURES}")
        if self.clocks.issuperset(index for index in readable if not self.is_text(index)):
            self.clocks.clear()  # a table of nothing but ramps is about them
        return [index for index in readable if index not in self.clocks]

    def chosen_label(self, among: Sequence[int], required: bool = True) -> int | None:
        """A model that has learned takes no column by a guess, unless its own classes are in it."""
        request = self.request
        if request.label is not None:
            return None if request.no_label else self.find(request.label, "--label")
        named = self.named_as_labels(among)
        if len(named) == 1:
            return named[0]
        among = [i for i in among if i < len(self.cells) and i not in self.sentences]
        text = [index for index in among if index not in self.declared and self.is_text(index)]
        ends = [index for index in self.useful if index not in self.sentences]
        if len(text) == 1 and text[0] in (ends[0], ends[-1]) and request.guess_label and not named:
            words = {cell.text for cell in self.cells[text[0]]}
            if not (request.schema and request.classes.isdisjoint(words)):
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


# ---- A table for a model that has its features ----


def columns_by_name(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    places = find_names(wanted, names)
    if lacking := [quoted(x) for x, place in zip(wanted, places, strict=True) if place is None]:
        raise TableError(
            f"the model needs {listed(lacking)}, but the columns are {listed(names, 20)}."
        )
    return [place for place in places if place is not None]


def _repeats_the_model(label: str | None, schema: Schema) -> bool:
    """Whether --label is absent, or is what the model was first given."""
    if label is None or (schema.label_name and folded(label) == folded(schema.label_name)):
        return True
    place = position(label, schema.width + 1)
    return place is not None and place == schema.label_slot


def _contradiction(label: str | None, schema: Schema) -> OptionError:
    if schema.label_slot is None:
        known = "reads that column as a feature"
    else:
        column = quoted(schema.label_name) if schema.label_name else schema.label_slot + 1
        known = f"takes its label from column {column}"
    return OptionError(
        f"--label {quoted(label)} contradicts the model, which {known}. "
        "Leave the option out, or start a new model."
    )


def _match_by_name(table: TableColumns, schema: Schema, wanted: Sequence[str]) -> Choice:
    asked = table.request.label
    remembered = table.named(schema.label_name) if schema.label_name else None
    found = set(find_names(wanted, table.names or ())) - {None}
    others = [index for index in table.useful if index not in found]
    # Keys may be absent from the first rows, unless a new one may be a feature that is misspelt.
    strangers = sum(index != remembered and not table.is_text(index) for index in others)
    if strangers <= max(0, len(schema.skipped) - (table.width - len(table.useful))):
        table.expect_keys(wanted)
    features = columns_by_name(wanted, table.names or ())
    if _repeats_the_model(asked, schema) and (remembered is not None or not others):
        return features, remembered
    if schema.label_name and _repeats_the_model(asked, schema):
        renamed = table.named_as_labels(others)
        return features, renamed[0] if len(renamed) == 1 else None
    # A column that was there, and left out, when the model was taught by hand is still no label.
    label = table.chosen_label(others if table.width != schema.width else (), required=False)
    if label in features or (schema.label_name and label != remembered):
        raise _contradiction(asked, schema)
    return features, label


def _match_by_place(table: TableColumns, schema: Schema) -> Choice:
    asked = table.request.label
    slot = schema.label_slot if _repeats_the_model(asked, schema) else None
    has_more_to_say = table.names or table.chosen or table.ignored
    if has_more_to_say or (not schema.skipped and len(table.useful) < table.width):
        features, label = _match_by_options(table, schema, slot)
    else:
        features, label = _match_as_remembered(table, schema, slot)
    if len(features) != schema.n_features:
        raise TableError(
            f"there are {counted(len(features), 'feature')}, but the model has {schema.n_features}."
        )
    if asked and label is not None and slot is None and schema.label_slot is not None:
        raise _contradiction(asked, schema)
    return features, label


def _match_by_options(table: TableColumns, schema: Schema, slot: int | None) -> Choice:
    named = table.request.label_names.intersection(all_folded(table.names or ()))
    may_have_label = named or (table.chosen and table.width != schema.width)
    has_room = len(set(table.wanted) - {slot}) >= schema.n_features
    if slot is not None and table.width == schema.width + 1 and has_room:
        features, label = table.choose(slot)
    elif len(table.wanted) == schema.n_features and not may_have_label:
        features, label = table.wanted, None
    else:
        features, label = table.choose()
    return table.measurements(features) if len(features) > schema.n_features else features, label


def _match_as_remembered(table: TableColumns, schema: Schema, label: int | None) -> Choice:
    """Rows are as the model's first were, or have just its features. Either may lack the label."""
    request, skipped, n_features = table.request, schema.skipped, schema.n_features
    if schema.label_slot is not None and table.width == n_features + 1:
        bare_slot = schema.label_slot - sum(index < schema.label_slot for index in skipped)
        if table.width != schema.width or holds_words(table.cells[bare_slot]):
            skipped = ()
    if table.width == n_features:
        skipped = ()
    if label is not None and not skipped:
        label -= sum(index < label for index in schema.skipped)
    width = n_features + len(skipped)
    if label is None and not request.no_label and (request.label or table.width == width + 1):
        table.width = width + 1
        label = table.chosen_label(table.useful)
    if label is None and table.width == width + 1:
        raise OptionError(
            f"rows have {table.width} fields, one more than the model expects. "
            "Pass --label or --ignore to say which."
        )
    table.width = width + (label is not None)
    others = [index for index in range(table.width) if index != label]
    return [index for number, index in enumerate(others) if number not in skipped], label
