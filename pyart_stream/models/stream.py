"""The default learner."""

from collections.abc import Iterator, Mapping
from typing import Any

from .._core import offline
from .._core.engine import Settings
from .boxes import box_settings
from .columns import Columns
from .learner import Learner
from .state import State

_TELLING_VOTE = 0.005  # a smaller share of the vote is left out of an explanation


class StreamARTMAP(Learner):
    """Learns in one pass and fixed memory, with no ranges, classes or tuning asked for.

    Args:
        max_categories: The most boxes to keep; 4,096 unless `memory` is given.
        memory: The most bytes that the core may use, which sets the number of boxes.
        bits: 16, or 8 for boxes half the size.
        ranges: (low, high), as numbers or one for each feature. Learned when not given.
        categorical: Columns, by index or name, whose numbers are codes. Text needs no listing.
        max_values: The values of a categorical column that get a feature and a name in rules.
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
        max_values: int = 16,
    ) -> None:
        super().__init__(locals())

    def _settings(self, columns: Columns) -> Settings:
        return box_settings(self.get_params(), columns, {"learner": "stream", "max_classes": 32})

    def _decision_rule(self, state: State) -> tuple[str, Mapping[str, Any]]:
        how = (
            "The eight rules nearest to a sample vote for their labels. Distance is the sum of the "
            "squared gaps to a rule's box, each times its feature's weight. A vote falls steeply "
            "with distance, and is smaller for a rule that has little support or was lately wrong."
        )
        return how, {"decision": "vote", "weights": offline.feature_weights(state.network)}

    def _deciders(self, state: State) -> Iterator[tuple[int, dict[str, Any]]]:
        for category, share in sorted(offline.voters(state.network).items(), key=lambda v: -v[1]):
            if share >= _TELLING_VOTE:
                yield category, {"vote": share}
