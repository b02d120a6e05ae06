"""Fuzzy ARTMAP (Carpenter, Grossberg, Markuzon, Reynolds and Rosen, 1992)."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from .._core import offline
from .._core.engine import MAX_CLASSES, Engine, Settings
from .._progress import watched
from .boxes import Params, box_settings
from .columns import Columns
from .contest import CONTEST_PARAMS, contest_settings, winner_rule
from .estimator import one_of, whole
from .learner import Learner
from .state import State
from .table import Coded, Floats

MATCH_TRACKING = {"MT-": "mt_minus", "MT+": "mt_plus"}
MAX_EPOCHS = 10_000
STABLE_EPOCHS = 100
MAX_POWER = 64
ARTMAP_PARAMS = CONTEST_PARAMS | {"match_tracking", "epochs"}


def artmap_settings(params: Params) -> Settings:
    """The core's config that is particular to fuzzy ARTMAP."""
    epoch_limit(params["epochs"])
    tracking = MATCH_TRACKING[one_of("match_tracking", params["match_tracking"], MATCH_TRACKING)]
    return {"learner": "fuzzy", "match_tracking": tracking, **contest_settings(params)}


def epoch_limit(epochs: Any) -> int:
    if isinstance(epochs, str) and one_of("epochs", epochs, ("stable",)):
        return STABLE_EPOCHS
    return whole("epochs", epochs, 1, MAX_EPOCHS)


def repeat_until_stable(network: Engine, epoch: Callable[[], object], epochs: Any) -> int:
    """Run up to `epochs` epochs, but none after one that moves no box. Returns how many ran."""
    epoch()
    for done in watched(range(1, epoch_limit(epochs)), "epoch"):
        before = offline.get_boxes(network).cells
        offline.clear_records(network)  # or a rule's support would count each row many times
        epoch()
        if np.array_equal(before, offline.get_boxes(network).cells):
            return done + 1
    return epoch_limit(epochs)


class FuzzyARTMAP(Learner):
    """The textbook classifier: the top-ranked box answers, and a mistake raises the vigilance.

    Args:
        vigilance: From 0 to 1. A box's sides sum to at most (1 - vigilance) ranges a feature.
        alpha: The choice parameter.
        beta: The learning rate. At 1 a box stretches to hold the sample at once.
        epochs: The most passes that `fit` makes; it stops once one changes nothing. "stable" allows
            100.
        match_tracking: "MT-", or "MT+", which makes a box for every contradictory duplicate.
        choice: "weber", "limit" (Weber's order as alpha nears 0) or "difference".
        voters: Networks that `fit` teaches in different orders, drawn with `random_state`.
        distributed: 0, or the power p with which every box votes by its closeness. It then needs
            room for `max_classes` classes.

    The other arguments are those of StreamARTMAP.
    """

    algorithm = "fuzzy"
    _box_for_each_class = _grows = True
    _live_params = ARTMAP_PARAMS | {"random_state"}
    epochs: int | str
    voters: int
    random_state: int
    distributed: int
    max_classes: int

    def __init__(
        self,
        vigilance: float = 0.0,
        alpha: float = 0.001,
        beta: float = 1.0,
        *,
        epochs: int | str = 1,
        match_tracking: str = "MT-",
        choice: str = "weber",
        voters: int = 1,
        random_state: int = 0,
        distributed: int = 0,
        max_classes: int = 256,
        max_categories: int | None = None,
        memory: int | None = None,
        bits: int = 16,
        ranges: Any = None,
        categorical: Any = None,
        max_values: int = 16,
    ) -> None:
        super().__init__(locals())

    @property
    def one_pass(self) -> bool:
        """Epochs and voters need `fit`, after which the model goes on learning like any other."""
        return self._state is not None or (self.epochs == 1 and self.voters == 1)

    def _check_can_stream(self) -> None:
        if self._state is None and self.voters != 1:
            raise ValueError("Voters differ by the order that fit gives them. Call fit first.")

    def _settings(self, columns: Columns) -> Settings:
        power = 1 if self.distributed is True else self.distributed or 0
        power = whole("distributed", power, 0, MAX_POWER)
        classes = whole("max_classes", self.max_classes, 1, MAX_CLASSES) if power else 0
        whole("random_state", self.random_state or 0, 0, 2**32 - 1)
        params = self.get_params()
        own = {**artmap_settings(params), "power": power, "max_classes": classes}
        return box_settings(params, columns, own)

    def _train(self, state: State, rows: Floats, y: Coded) -> None:
        epochs = repeat_until_stable(state.network, partial(state.run, rows, y, None), self.epochs)
        if epochs > state.facts.get("epochs", 1):
            state.facts["epochs"] = epochs

    @property
    def n_epochs_(self) -> int:
        """The passes that `fit` made."""
        return int(self._fitted().facts.get("epochs", 1))

    def _decision_rule(self, state: State) -> tuple[str, Mapping[str, Any]]:
        how, facts = winner_rule(state)
        voters, power = state.params["voters"], int(state.params["distributed"] or 0)
        if power:
            how = (
                "Every rule votes for its label. Its vote is (distance + alpha * size) to the "
                f"power -{power}, with the sample's distance from its box and the box's size "
                "summed over the features, each in units of its range."
            )
            facts |= {"decision": "distributed", "alpha": state.params["alpha"], "power": power}
        if voters > 1:
            count = "their probabilities are added" if power else "the majority wins"
            how = f"Each of {voters} networks answers alone, and {count}. In each: {how}"
            facts |= {"decision": "vote", "networks": voters}
        return how, facts
