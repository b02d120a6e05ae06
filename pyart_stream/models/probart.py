"""PROBART (Marriott and Harrison, 1995)."""

from typing import Any

from .._core.engine import MAX_CLASSES, Settings
from .boxes import box_settings
from .columns import Columns
from .contest import CONTEST_PARAMS, contest_settings
from .estimator import whole
from .learner import Learner


class ProbART(Learner):
    """Fuzzy ART at a fixed vigilance, whose boxes count the classes that they take in.

    A box answers with its commonest class, so wrong labels make no new boxes. The vigilance must be
    high enough to keep the classes apart. `max_classes` is the most classes to make room for; the
    other arguments are those of FuzzyARTMAP.
    """

    algorithm = "probart"
    _live_params = CONTEST_PARAMS
    max_classes: int

    def __init__(
        self,
        vigilance: float = 0.9,
        alpha: float = 0.001,
        beta: float = 1.0,
        *,
        choice: str = "weber",
        max_classes: int = 64,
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
        classes = whole("max_classes", self.max_classes, 1, MAX_CLASSES)
        own = {"learner": "probart", "max_classes": classes, **contest_settings(params)}
        return box_settings(params, columns, own)
