"""microARTMAP and Boosted ARTMAP, which refine their boxes in rounds over a whole training set."""

import warnings
from typing import Any, ClassVar

from .._core import offline
from .._core.engine import MAX_CLASSES, Engine, Settings
from .._core.rounds import Outcome, Rounds
from .._progress import watched
from .estimator import number, whole
from .frozen import FrozenLearner
from .state import State
from .table import Coded, Floats

MAX_ROUNDS = 10**7


class TargetWarning(UserWarning):
    """Training ended without reaching the entropy or error that was asked for."""


class RoundsLearner(FrozenLearner):
    """Learns by `fit` alone. The rounds run on a PROBART model, and only its boxes are kept."""

    _target: ClassVar[tuple[str, str]]  # the parameter, and what it limits
    step: float
    max_rounds: int
    max_classes: int | None

    def _run(self, rounds: Rounds) -> Outcome:
        raise NotImplementedError

    def _learner_settings(self) -> Settings:
        number("step", self.step, 1e-6, 1)
        number(self._target[0], getattr(self, self._target[0]), 0, float("inf"))
        whole("max_rounds", self.max_rounds, 1, MAX_ROUNDS)
        return super()._learner_settings()

    def _train(self, state: State, rows: Floats, y: Coded) -> None:
        if self.max_classes is not None:
            state.labels.check_room(y, whole("max_classes", self.max_classes, 1, MAX_CLASSES))
        labels, columns = state.labels.admit(y), state.columns
        counting: Settings = {"learner": "probart", "max_classes": len(state.labels.values)}
        settings = {**self._settings(columns), **counting}
        engine = Engine.build(settings, columns.nominal, self._ranges(columns))
        outcome = self._run(Rounds(engine, rows, labels, self.step))
        offline.set_boxes(state.engine, engine, offline.get_boxes(engine))
        state.facts.update(outcome._asdict())
        state.warn_if_out_of_room(engine)
        if not outcome.reached:
            name, measure = self._target
            crowded = 2 * engine.count > engine.capacity
            warnings.warn(
                f"{name}={getattr(self, name):g} was not reached: the {measure} is "
                f"{outcome.level:.3g} after {outcome.rounds:,} rounds. The model is usable"
                + (", and short of room: raise max_categories or memory." if crowded else "."),
                TargetWarning,
                stacklevel=3,
            )

    @property
    def n_rounds_(self) -> int:
        return int(self._fitted().facts["rounds"])

    @property
    def target_reached_(self) -> bool:
        return bool(self._fitted().facts["reached"])


class MicroARTMAP(RoundsLearner):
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
    _target = "H_max", "entropy"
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
        self._keep_params(locals())

    def _learner_settings(self) -> Settings:
        number("h_max", self.h_max, 0, float("inf"))
        return super()._learner_settings()

    def _run(self, rounds: Rounds) -> Outcome:
        return rounds.micro(self.h_max, self.H_max, watched(range(self.max_rounds), "round"))

    @property
    def entropy_(self) -> float:
        """The bits of doubt about the class that the winning box leaves, on the training set."""
        return float(self._fitted().facts["level"])


class BoostedARTMAP(RoundsLearner):
    """Tolerates noise: each epoch raises the vigilance of the box that makes the most mistakes.

    After Verzi, Heileman, Georgiopoulos and Healy (1998). Epochs end when the training error is
    down to `e_max`. The other arguments are those of MicroARTMAP.
    """

    algorithm = "boosted"
    _target = "e_max", "training error"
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
        self._keep_params(locals())

    def _run(self, rounds: Rounds) -> Outcome:
        return rounds.boosted(self.e_max, watched(range(self.max_rounds), "epoch"))

    @property
    def training_error_(self) -> float:
        return float(self._fitted().facts["level"])
