"""The layout of a recording, as its comment line gives it."""

import json

from .._core.rows import Dialect
from ..models.estimator import number
from ..recognize.recognizer import MAX_RATE
from .choice import NO_FEATURES, TableColumns
from .heading import Start
from .layout import Layout
from .matching import columns_by_name
from .messages import InputError
from .record import MARK
from .schema import Request, Schema

_DIALECT = Dialect(",", decimal_marks=".")


def recorded_layout(line: bytes, request: Request) -> Layout:
    """The layout of the rows below a recording's comment line and header."""
    try:
        facts = json.loads(line[len(MARK) :])
        names, features = list(map(str, facts["columns"])), list(map(int, facts["features"]))
        count, feature_names, text, label_name, slot, skipped = facts["schema"]
        recorded = Schema(
            len(features),
            feature_names and tuple(names[index] for index in features),
            frozenset(range(count)[index] for index in text),
            label_name and str(label_name),
            None if slot is None else range(len(names) + 1)[slot],
            tuple(map(int, skipped)),
        )
        rate = facts["rate"] and number("rate", facts["rate"], 0, MAX_RATE)
        if count != len({*features} & {*range(len(names))}) or count != len(features):
            raise ValueError("the features are not among the columns")
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise InputError("the recording's comment line is damaged.") from error

    # The label is recorded last, but the options count the columns as they first came.
    label, keys = len(names), [*names, recorded.label_name or "label"]
    order = list(range(label))
    order.insert(label if recorded.label_slot is None else recorded.label_slot, label)
    table = TableColumns(
        Start(_DIALECT, [keys[i] for i in order], [()] * len(keys), [], []), request
    )
    chosen, ignored, declared = (
        {order[i] for i in x} for x in (table.chosen, table.ignored, table.declared)
    )
    wanted = (chosen or set(features)) - ignored - {label}
    words = ({features[index] for index in recorded.text} | declared) & wanted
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
    if schema.names and recorded.names:
        features = columns_by_name(schema.names, names)
    elif schema.n_features != len(features):
        raise InputError(
            f"the recording has {len(features)} features, and the model {schema.n_features}."
        )
    kept = [order[index] for index in table.find_all(request.keep, "--keep")]
    return Layout(_DIALECT, keys, keys, features, label, schema, kept, recorded=True, rate=rate)
