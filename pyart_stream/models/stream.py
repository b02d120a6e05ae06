"""The default learner."""

from typing import Any

from .._core.engine import Settings
from .boxes import BoxModel
from .learner import Learner


class StreamARTMAP(BoxModel, Learner):
    """Learns in one pass and fixed memory, with no ranges, classes or tuning asked for.

    Args:
        max_categories: The most boxes to keep; 4,096 unless `memory` is given.
        memory: The most bytes that the core may use, which sets the number of boxes.
        bits: 16, or 8 for boxes half the size.
        ranges: (low, high), as numbers or one for each feature. Learned when not given.
        categorical: Columns, by index or name, whose numbers are codes. Text needs no listing.
        max_values: The most different values kept for a categorical column.
    """

    algorithm = "stream"

    def __init__(
        self,
        *,
        max_categories: int | None = None,
        memory: int | None = None,
        bits: int = 16,
        ranges: Any = None,
        categorical: Any = None,
        max_values: int = 32,
    ) -> None:
        self._keep_params(locals())

    def _learner_settings(self) -> Settings:
        return {"learner": "stream"}
