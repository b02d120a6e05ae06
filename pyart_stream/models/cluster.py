"""Fuzzy ART: clustering, with no labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.engine import Ids, Settings
from .boxes import box_settings
from .columns import Columns
from .contest import CONTEST_PARAMS, contest_settings
from .labels import Labels
from .learner import Learner
from .table import Coded, Table


class ClusterNumbers(Labels):
    """The core numbers the clusters, so each label is its own id."""

    def admit(self, y: Coded) -> Ids:
        return np.zeros(len(y.codes), np.uint16)

    def check_room(self, y: Coded, max_classes: int) -> int:
        """A full model replaces a cluster."""
        return len(self.ids)

    def catch_up(self, count: int) -> None:
        # Like the core, `add` hands out the lowest free number.
        while len(self.ids) < count:
            self.add(self.values.index(None) if len(self.ids) < len(self.values) else len(self.ids))


class FuzzyART(Learner):
    """Groups samples into boxes. The answers are cluster numbers, and any `y` is ignored.

    The arguments are those of FuzzyARTMAP.

    >>> FuzzyART(0.9, ranges=(0, 10)).fit_predict([[1.0], [9.0], [1.5]]).tolist()
    [0, 1, 0]
    """

    algorithm = "cluster"
    _live_params = CONTEST_PARAMS
    supervised = False
    _estimator_type = "clusterer"

    def __init__(
        self,
        vigilance: float = 0.75,
        alpha: float = 0.001,
        beta: float = 1.0,
        *,
        choice: str = "weber",
        max_categories: int | None = None,
        memory: int | None = None,
        bits: int = 16,
        ranges: Any = None,
        categorical: Any = None,
        max_values: int = 16,
    ) -> None:
        super().__init__(locals())

    def _settings(self, columns: Columns) -> Settings:
        params = self.get_params()
        return box_settings(params, columns, {"learner": "cluster", **contest_settings(params)})

    def _new_labels(self, saved: Sequence[Any] = ()) -> Labels:
        return ClusterNumbers(None if label is None else id_ for id_, label in enumerate(saved))

    def _targets(self, y: Any, table: Table, may_be_absent: bool = False) -> Coded | None:
        return Coded(np.zeros(len(table.values), np.intp), [0])

    def learn_one(self, x: Any, y: Any = None) -> None:
        with self._lock:
            super().learn_one(x, 0)
            if state := self._state:
                state.labels.catch_up(state.engine.count)

    def fit_predict(self, X: Any, y: Any = None) -> NDArray[Any]:
        return self.fit(X).predict(X)
