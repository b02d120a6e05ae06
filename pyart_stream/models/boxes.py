"""The core's config for a model's parameters: its inputs, and the size and grid of its boxes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._core.engine import (
    MAX_CATEGORIES,
    MAX_FEATURES,
    MAX_VALUES,
    Settings,
    bytes_needed,
    capacity_within,
)
from .columns import Columns
from .estimator import one_of, whole
from .table import Floats

DEFAULT_CATEGORIES = 4096
MAX_VOTERS = 100

Params = Mapping[str, Any]


def count_voters(params: Params) -> int:
    return whole("voters", params.get("voters", 1), 1, MAX_VOTERS)


def check_sizes(params: Params) -> tuple[int | None, int | None]:
    """`memory` and `max_categories`."""
    memory, most = params.get("memory"), params["max_categories"]
    return (
        None if memory is None else whole("memory", memory, 1, 2**63 - 1),
        None if most is None else whole("max_categories", most, 1, MAX_CATEGORIES),
    )


def has_budget(params: Params) -> bool:
    return params["memory"] is not None or params["max_categories"] is not None


def input_settings(params: Params, columns: Columns) -> Settings:
    nominal = len(columns.nominal)
    max_values = whole("max_values", params["max_values"], 2, MAX_VALUES)
    return {
        "n_inputs": columns.count,
        "n_nominal": nominal,
        "max_values": max_values if nominal else 0,
    }


def box_settings(params: Params, columns: Columns, own: Settings) -> Settings:
    """For a model of boxes on a grid of `bits`-bit cells. `own` is particular to the learner."""
    settings = {**input_settings(params, columns), **own}
    settings["bits"] = int(one_of("bits", params["bits"], (8, 16)))
    max_values = params["max_values"]
    features = columns.count + len(columns.nominal) * (max_values - 1)
    if features > MAX_FEATURES and own["learner"] != "stream":  # there a word is one feature
        raise ValueError(
            f"With each categorical column counted max_values={max_values} times there "
            f"are {features:,} features, and the limit is {MAX_FEATURES:,}."
        )
    memory, most = check_sizes(params)
    if most is None:
        most = DEFAULT_CATEGORIES if memory is None else MAX_CATEGORIES
    if memory is not None:
        most = _fitting(settings, most, memory, count_voters(params))
    return {**settings, "max_categories": most}


def _fitting(settings: Settings, most: int, memory: int, networks: int) -> int:
    """How many categories, up to `most`, each of the networks that share the memory can have."""
    fitting = capacity_within(settings, memory // networks)
    if fitting < min(most, 2):
        least = bytes_needed({**settings, "max_categories": 2}) * networks
        raise ValueError(
            f"memory={memory} is too little for {settings['n_inputs']} features, which "
            f"need {least:,} bytes for two categories."
        )
    return min(most, fitting)


def checked_ranges(name: str, ranges: Any, count: int) -> Floats:
    """A (low, high) row for each of `count` columns."""
    ends = np.empty((count, 2))
    try:
        ends[:, 0], ends[:, 1] = (np.array(end, np.float64) for end in ranges)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must be (low, high), each a number or {count} numbers, not {ranges!r}."
        ) from None
    if np.isinf(ends).any() or (ends[:, 0] > ends[:, 1]).any():
        raise ValueError(f"{name} must be finite, with no low above its high, not {ranges!r}.")
    return ends
