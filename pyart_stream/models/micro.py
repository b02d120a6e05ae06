"""microARTMAP and Boosted ARTMAP, which refine their boxes in rounds over a whole training set."""

import warnings
from collections.abc import Callable
from typing import Any

from .._core import offline
from .._core.engine import MAX_CLASSES, Engine, Settings
from .._core.rounds import Outcome, Rounds
from .._progress import watched
from .boxes import Params, box_settings
from .columns import Columns
from .contest import contest_settings
from .estimator import number, whole
from .learner import NO_PARTIAL_FIT, Learner
from .model import fact
from .state import State
from .table import Coded, Floats

MAX_ROUNDS = 10**7
_MEASURES = {"H_max": "entropy", "e_max": "training error"}
_REFUSAL = "needs the whole training set at once. Use fit."


class TargetWarning(UserWarning):
    """Training ended without reaching the entropy or error that was asked for."""


def _frozen_settings(params: Params, columns: Columns, target: str) -> Settings:
    number("step", params["step"], 1e-6, 1)
    number(target, params[target], 0, float("inf"))
    whole("max_rounds", params["max_rounds"], 1, MAX_ROUNDS)
    return box_settings(params, columns, {"learner": "frozen", **contest_settings(params)})


def _train_in_rounds(
    model: Learner,
    state: State,
    rows: Floats,
    y: Coded,
    run: Callable[[Rounds], Outcome],
    target: str,
) -> None:
    """The rounds run on a PROBART model, and only its boxes are kept."""
    params, columns = state.params, state.columns
    if params["max_classes"] is not None:
        state.labels.check_room(y, whole("max_classes", params["max_classes"], 1, MAX_CLASSES))
    labels = state.labels.admit(y)
    counting: Settings = {"learner": "probart", "max_classes": len(state.labels.values)}
    settings = {**model._settings(columns), **counting}
    engine = Engine.build(settings, columns.nominal, model._ranges(columns))
    outcome = run(Rounds(engine, rows, labels, params["step"]))
    offline.set_boxes(state.network, engine, offline.get_boxes(engine))
    state.facts.update(outcome._asdict())
    state.warn_if_out_of_room(engine)
    if not outcome.reached:
        crowded = 2 * engine.count > engine.capacity
        warnings.warn(
            f"{target}={params[target]:g} was not reached: the {_MEASURES[target]} is "
            f"{outcome.level:.3g} after {outcome.rounds:,} rounds. The model is usable"
            + (", and short of room: raise max_categories or memory." if crowded else "."),
            TargetWarning,
            stacklevel=4,
        )


class MicroARTMAP(Learner):
    """Few rules: it starts with one box a class, and splits the box that confuses the most.

    After Gomez-Sanchez, Dimitriadis, Cano-Izquierdo and Lopez-Coronado (2002).

    Args:
        h_max: The entropy, in bits and weighted by its share of the rows, that one box may take in.
        H_max: Rounds end when the entropy of the class, given the winning box, is down to this.
        step: How much higher the vigilance is set than that of a box that was removed.
        vigilance: That of the first round.
        choice, alpha: By default the smallest box that holds a sample wins, or else the nearest.
        max_rounds: Rounds end here at the latest.
        max_classes: Refuse data with more classes than this.

    The other arguments are those of StreamARTMAP.
    """

    algorithm = "micro"
    _box_for_each_class = True
    entropy_ = fact("level", "The bits of doubt that the winning box leaves, on the training set.")
    n_rounds_ = fact("rounds", "The rounds that `fit` made.")
    target_reached_ = fact("reached", "Whether the rounds ended at the target.")
    partial_fit, _refusal = NO_PARTIAL_FIT, _REFUSAL
    max_rounds: int
    h_max: float
    H_max: float

    def __init__(
        self,
        h_max: float = 0.0,
        H_max: float = 0.15,
        step: float = 0.02,
        *,
        vigilance: float = 0.0,
        choice: str = "difference",
        alpha: float = 0.0,
        max_rounds: int = 5000,
        max_classes: int | None = None,
        max_categories: int | None = None,
        memory: int | None = None,
        bits: int = 16,
        ranges: Any = None,
        categorical: Any = None,
        max_values: int = 16,
    ) -> None:
        super().__init__(locals())

    def _settings(self, columns: Columns) -> Settings:
        number("h_max", self.h_max, 0, float("inf"))
        return _frozen_settings(self.get_params(), columns, "H_max")

    def _train(self, state: State, rows: Floats, y: Coded) -> None:
        def run(rounds: Rounds) -> Outcome:
            return rounds.micro(self.h_max, self.H_max, watched(range(self.max_rounds), "round"))

        _train_in_rounds(self, state, rows, y, run, "H_max")


class BoostedARTMAP(Learner):
    """Tolerates noise: each epoch raises the vigilance of the box that makes the most mistakes.

    After Verzi, Heileman, Georgiopoulos and Healy (1998). Epochs end when the training error is
    down to `e_max`. The other arguments are those of MicroARTMAP.
    """

    algorithm = "boosted"
    _box_for_each_class = True
    training_error_ = fact("level", "The share of the training set that is answered wrongly.")
    n_rounds_ = fact("rounds", "The rounds that `fit` made.")
    target_reached_ = fact("reached", "Whether the rounds ended at the target.")
    partial_fit, _refusal = NO_PARTIAL_FIT, _REFUSAL
    max_rounds: int
    e_max: float

    def __init__(
        self,
        e_max: float = 0.04,
        step: float = 0.02,
        *,
        vigilance: float = 0.0,
        choice: str = "limit",
        alpha: float = 0.001,
        max_rounds: int = 5000,
        max_classes: int | None = None,
        max_categories: int | None = None,
        memory: int | None = None,
        bits: int = 16,
        ranges: Any = None,
        categorical: Any = None,
        max_values: int = 16,
    ) -> None:
        super().__init__(locals())

    def _settings(self, columns: Columns) -> Settings:
        return _frozen_settings(self.get_params(), columns, "e_max")

    def _train(self, state: State, rows: Floats, y: Coded) -> None:
        def run(rounds: Rounds) -> Outcome:
            return rounds.boosted(self.e_max, watched(range(self.max_rounds), "epoch"))

        _train_in_rounds(self, state, rows, y, run, "e_max")
