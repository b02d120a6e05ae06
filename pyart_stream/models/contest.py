"""What the fuzzy ART family shares: boxes that compete under a choice function."""

from typing import Any

from .._core import offline
from .._core.engine import Settings
from .boxes import Params
from .estimator import number, one_of
from .state import State

_NEAREST = (
    "The first rule that holds gives the answer. If none holds, the nearest does: the one whose "
    "box the sample misses by the least, summed over the features, each in units of its range."
)
_SLIGHT_ALPHA = 0.01
CONTEST_PARAMS = frozenset({"vigilance", "alpha", "beta", "choice"})


def contest_settings(params: Params) -> Settings:
    """The core's config for `vigilance`, `alpha`, `beta` and `choice`."""
    choice = one_of("choice", params["choice"], ("weber", "limit", "difference"))
    return {
        "vigilance": number("vigilance", params.get("vigilance", 0), 0, 1),
        "alpha": number("alpha", params["alpha"], 0, 1 if choice == "difference" else 100),
        "beta": number("beta", params.get("beta", 1), 0.0001, 1),
        "choice": choice,
    }


def winner_rule(state: State) -> tuple[str, dict[str, Any]]:
    """How the top-ranked box is found: in words, and as the terms of its cost."""
    choice, alpha = state.params["choice"], state.params["alpha"]
    how = _NEAREST
    if choice != "difference":
        how += " A large box counts as further away."
    if choice != "limit" and alpha:
        nearly = "only just misses" if alpha <= _SLIGHT_ALPHA else "misses"
        how += f" A small box that the sample {nearly} can beat a large one that holds it."
    if choice == "weber":
        cells = offline.top_cell(state.engine.parts[0]) + 1
        alpha = max(round(alpha * 65536), 1) * cells / 65536  # as the core rounds it
    return how, {"decision": "winner", "choice": choice, "alpha": 0 if choice == "limit" else alpha}
