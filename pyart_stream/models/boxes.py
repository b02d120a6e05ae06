"""What the box learners share: how they are sized, and the ranges of their grid."""

from typing import Any

import numpy as np

from .._core.engine import MAX_CATEGORIES, MAX_FEATURES, Settings, bytes_needed, capacity_within
from .columns import Columns
from .estimator import one_of, whole
from .model import Model
from .table import Floats

DEFAULT_CATEGORIES = 4096


class BoxModel(Model):
    """A model whose categories are boxes on a grid of `bits`-bit cells."""

    max_categories: int | None
    memory: int | None
    bits: int
    ranges: Any

    def _learner_settings(self) -> Settings:
        """The part of the core's config that is particular to the learner."""
        raise NotImplementedError

    def _networks(self) -> int:
        """How many core models share `memory`."""
        return 1

    def _settings(self, columns: Columns) -> Settings:
        settings = {**super()._settings(columns), **self._learner_settings()}
        settings["bits"] = int(one_of("bits", self.bits, (8, 16)))
        features = columns.count + len(columns.nominal) * (self.max_values - 1)
        if features > MAX_FEATURES:
            raise ValueError(
                f"With each categorical column counted max_values={self.max_values} times there "
                f"are {features:,} features, and the limit is {MAX_FEATURES:,}."
            )
        most = DEFAULT_CATEGORIES if self.memory is None else MAX_CATEGORIES
        if self.max_categories is not None:
            most = whole("max_categories", self.max_categories, 1, MAX_CATEGORIES)
        return {**settings, "max_categories": self._fitting(settings, most)}

    def _fitting(self, settings: Settings, most: int) -> int:
        """How many categories, up to `most`, one network has room for."""
        if self.memory is None:
            return most
        memory = whole("memory", self.memory, 1, 2**63 - 1) // self._networks()
        fitting = capacity_within(settings, memory)
        if fitting < min(most, 2):
            least = bytes_needed({**settings, "max_categories": 2}) * self._networks()
            raise ValueError(
                f"memory={self.memory} is too little for {settings['n_inputs']} features, which "
                f"need {least:,} bytes for two categories."
            )
        return min(most, fitting)

    def _ranges(self, columns: Columns) -> Floats | None:
        return None if self.ranges is None else checked_ranges("ranges", self.ranges, columns.count)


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
