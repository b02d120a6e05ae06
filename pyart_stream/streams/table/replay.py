"""The layout of a recording, as its comment line gives it."""

import json
from collections.abc import Iterable

from ..._core.rows import Dialect
from ...models.estimator import number
from ...recognize.recognizer import MAX_RATE
from ..messages import InputError
from .choice import NO_FEATURES, TableColumns
from .heading import Start
from .layout import Layout
from .matching import columns_by_name
from .record import MARK
from .schema import Request, Schema

_DIALECT = Dialect(",", decimal_marks=".")


def recorded_layout(line: bytes, request: Request) -> Layout:
    """The layout of the rows below a recording's comment line and header."""
    names, features, recorded, rate = _facts(line)
    # The label is recorded last, but the options count the columns as they first came.
    label, keys = len(names), [*names, recorded.label_name or "label"]
    order = list(range(label))
    order.insert(label if recorded.label_slot is None else recorded.label_slot, label)
    start = Start(_DIALECT, [keys[index] for index in order], [()] * len(keys), [], [])
    table = TableColumns(start, request)

    def recorded_places(columns: Iterable[int]) -> list[int]:
        return [order[index] for index in columns]

    wanted = set(recorded_places(table.chosen) or features) - {
        label,
        *recorded_places(table.ignored),
    }
    words = wanted & {*(features[slot] for slot in recorded.text), *recorded_places(table.declared)}
    if wanted != set(features) or len(words) > len(recorded.text):
        features = sorted(wanted)
        recorded = recorded._replace(
            n_features=len(features),
            names=recorded.names and tuple(names[index] for index in features),
            text=frozenset(place for place, index in enumerate(features) if index in words),
            skipped=tuple(index for index in range(label) if index not in wanted),
        )
    if not features:
        raise InputError(NO_FEATURES)

    schema = request.schema or recorded
    if schema.label_slot is None:
        schema = schema._replace(label_name=recorded.label_name, label_slot=recorded.label_slot)
    if schema.names and recorded.names:
        features = columns_by_name(schema.names, names)
    elif schema.n_features != len(features):
        raise InputError(
            f"the recording has {len(features)} features, and the model {schema.n_features}."
        )
    kept = recorded_places(table.find_all(request.keep, "--keep"))
    return Layout(_DIALECT, keys, keys, features, label, schema, kept, recorded=True, rate=rate)


def _facts(line: bytes) -> tuple[list[str], list[int], Schema, float | None]:
    """The columns' names, those that were features, the model's schema, and the sample rate."""
    try:
        facts = json.loads(line[len(MARK) :])
        names, features = list(map(str, facts["columns"])), list(map(int, facts["features"]))
        count, feature_names, text, label_name, slot, skipped = facts["schema"]
        recorded = Schema(
            len(features),
            feature_names and tuple(names[index] for index in features),
            frozenset(range(count)[index] for index in text),
            label_name and str(label_name),
            None if slot is None else range(count + len(skipped) + 1)[slot],
            tuple(map(int, skipped)),
        )
        rate = facts["rate"] and number("rate", facts["rate"], 0, MAX_RATE)
        if count != len({*features} & {*range(len(names))}) or count != len(features):
            raise ValueError("the features are not among the columns")
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise InputError("the recording's comment line is damaged.") from error
    return names, features, recorded, rate
