"""Fuzzy ART and fuzzy ARTMAP (Carpenter, Grossberg, Markuzon, Reynolds and Rosen, 1991-92)."""

from typing import Any

from .._core.engine import Settings
from .boxes import BoxModel
from .estimator import number, one_of, whole
from .learner import Learner
from .state import State
from .table import Coded, Floats

MATCH_TRACKING = {"MT-": "mt_minus", "MT+": "mt_plus"}
MAX_EPOCHS = 10_000


class FuzzyModel(BoxModel):
    """A model whose boxes compete under a choice function and grow under a vigilance."""

    vigilance: float
    alpha: float
    choice: str

    def _contest_settings(self, beta: float = 1.0) -> Settings:
        choice = one_of("choice", self.choice, ("weber", "limit", "difference"))
        return {
            "vigilance": number("vigilance", self.vigilance, 0, 1),
            "alpha": number("alpha", self.alpha, 0, 1 if choice == "difference" else 100),
            "beta": number("beta", beta, 0.0001, 1),
            "choice": choice,
        }


class FuzzyARTMAP(FuzzyModel, Learner):
    """The textbook classifier: the top-ranked box answers, and a mistake raises the vigilance.

    Args:
        vigilance: From 0 to 1. A box's sides sum to at most (1 - vigilance) ranges a feature.
        alpha: The choice parameter.
        beta: The learning rate. At 1 a box stretches to hold the sample at once.
        epochs: Passes that `fit` makes.
        match_tracking: "MT-", or "MT+", which makes a box for every contradictory duplicate.
        choice: "weber", "limit" (Weber's order as alpha nears 0) or "difference".

    The other arguments are those of StreamARTMAP.
    """

    algorithm = "fuzzy"
    beta: float
    epochs: int
    match_tracking: str

    def __init__(
        self,
        vigilance: float = 0.0,
        alpha: float = 0.001,
        beta: float = 1.0,
        *,
        epochs: int = 1,
        match_tracking: str = "MT-",
        choice: str = "weber",
        max_categories: int | None = None,
        memory: int | None = None,
        bits: int = 16,
        ranges: Any = None,
        categorical: Any = None,
        max_values: int = 32,
    ) -> None:
        self._keep_params(locals())

    def _learner_settings(self) -> Settings:
        whole("epochs", self.epochs, 1, MAX_EPOCHS)
        tracking = MATCH_TRACKING[one_of("match_tracking", self.match_tracking, MATCH_TRACKING)]
        return {"learner": "fuzzy", "match_tracking": tracking, **self._contest_settings(self.beta)}

    def _train(self, state: State, rows: Floats, y: Coded) -> None:
        for _ in range(self.epochs):
            state.run(rows, y, None)
