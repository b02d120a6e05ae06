"""Finds a model's features and label among the columns of a table."""

from collections import Counter
from collections.abc import Sequence

from ..messages import InputError, OptionError, counted, listed, quoted
from .cells import holds_text
from .choice import Choice, TableColumns
from .heading import Start
from .layout import Layout
from .schema import Request, Schema, all_folded, folded, position


def lay_out(start: Start, request: Request) -> Layout:
    """Raises InputError if a feature is missing, OptionError if the request cannot be met."""
    table, schema = TableColumns(start, request), request.schema
    if schema is None:
        features, label = table.choose()
        schema = Schema(
            len(features),
            tuple(table.names[index] for index in features) if table.names else None,
            frozenset(slot for slot, index in enumerate(features) if table.is_text(index)),
        )
    elif schema.names and table.names:
        features, label = _match_by_name(table, schema, schema.names, table.names)
    else:
        features, label = _match_by_place(table, schema)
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
    filled = frozenset(slot for slot, index in enumerate(features) if table.has_numbers(index))
    return Layout(
        start.dialect, table.names, keys, features, label, schema, kept, table.trailing, filled
    )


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


def _repeats_the_model(table: TableColumns, schema: Schema) -> bool:
    """Whether --label is absent, or is what the model was first given."""
    label = table.request.label
    if label is None or (schema.label_name and folded(label) == folded(schema.label_name)):
        return True
    place = position(label, schema.width + 1)
    return place is not None and place == schema.label_slot


def _contradiction(table: TableColumns, schema: Schema) -> OptionError:
    if schema.label_slot is None:
        known = "reads that column as a feature"
    else:
        column = quoted(schema.label_name) if schema.label_name else schema.label_slot + 1
        known = f"takes its label from column {column}"
    return OptionError(
        f"--label {quoted(table.request.label)} contradicts the model, which {known}. "
        "Leave the option out, or start a new model."
    )


def _match_by_name(
    table: TableColumns, schema: Schema, wanted: Sequence[str], names: Sequence[str]
) -> Choice:
    features = columns_by_name(wanted, names)
    others = sorted(set(table.useful) - set(features))
    remembered = table.named(schema.label_name) if schema.label_name else None
    if _repeats_the_model(table, schema) and (remembered is not None or not others):
        return features, remembered
    if schema.label_name and _repeats_the_model(table, schema):
        renamed = table.named_as_labels(others)
        return features, renamed[0] if len(renamed) == 1 else None
    # A column of words that a model taught by hand left out is still no label.
    label = table.chosen_label(others if table.width != schema.width else (), required=False)
    if label in features or (schema.label_name and label != remembered):
        raise _contradiction(table, schema)
    return features, label


def _match_by_place(table: TableColumns, schema: Schema) -> Choice:
    request, n_features = table.request, schema.n_features
    slot = schema.label_slot if _repeats_the_model(table, schema) else None
    skipped = _skipped(table, schema)
    if skipped is None:
        features, label = _match_by_options(table, schema, slot)
    else:
        if slot is not None and not skipped:
            slot -= sum(index < slot for index in schema.skipped)
        features, label = _match_as_remembered(table, schema, skipped, slot)
    if len(features) != n_features:
        raise InputError(
            f"there are {counted(len(features), 'feature')}, but the model has {n_features}."
        )
    if request.label and label is not None and slot is None and schema.label_slot is not None:
        raise _contradiction(table, schema)
    return features, label


def _skipped(table: TableColumns, schema: Schema) -> tuple[int, ...] | None:
    """The columns to leave out, if the model remembers them and they fit this table."""
    if table.names or table.chosen or table.ignored:
        return None
    if not schema.skipped:
        return None if len(table.useful) < table.width else ()
    if table.width == schema.n_features + 1 and schema.label_slot is not None:
        slot = schema.label_slot - sum(index < schema.label_slot for index in schema.skipped)
        if table.width != schema.width or holds_text(table.cells[slot]):
            return ()
    return () if table.width == schema.n_features else schema.skipped


def _match_by_options(table: TableColumns, schema: Schema, slot: int | None) -> Choice:
    named = table.request.label_names.intersection(all_folded(table.names or ()))
    if slot is not None and table.width == schema.width + 1:
        return table.choose(slot)
    may_have_label = named or (table.chosen and table.width != schema.width)
    if len(table.wanted) == schema.n_features and not may_have_label:
        return table.wanted, None
    return table.choose()


def _match_as_remembered(
    table: TableColumns, schema: Schema, skipped: tuple[int, ...], label: int | None
) -> Choice:
    """Rows of another width than this lack the label, or are bad and will be reported."""
    request, width = table.request, schema.n_features + len(skipped)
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
