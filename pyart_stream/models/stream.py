"""The default learner."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from .._core import offline
from .._core.engine import SMALL_MODEL, Engine, EngineLike, Settings, bytes_needed
from .._core.format1 import OldStream
from .._core.growth import MAX_PROFILES
from ..rules.why import Why
from .boxes import box_settings, has_budget
from .columns import Columns
from .learner import Learner
from .migration import migrated
from .reasons import Case, why_by_odds
from .state import State

_TELLING_VOTE = 0.005  # a smaller share of the vote is left out of an explanation
_BOXES_TO_PROFILES = 16  # in bytes
_FIRST_PROFILES = 32  # of a model with no budget


def _profiles_beside(settings: Settings) -> int:
    """How many classes get a profile in a model of these boxes."""
    if int(settings["max_categories"]) <= SMALL_MODEL:
        return 0
    one_input = {**settings, "n_inputs": 1, "n_nominal": 0, "max_categories": SMALL_MODEL + 1}
    one, five = (bytes_needed({**one_input, "max_classes": count}) for count in (1, 5))
    boxes = 2 * int(settings["bits"]) // 8 * int(settings["max_categories"])
    count = boxes // _BOXES_TO_PROFILES // ((five - one) // 4)
    return min(count, MAX_PROFILES) if count >= 2 else 0


class StreamARTMAP(Learner):
    """Learns in one pass and fixed memory, with no ranges, classes or tuning asked for.

    Args:
        max_categories: The most boxes to keep. Without this and `memory` it is 4,096, and grows
            with the classes.
        memory: The most bytes that the core may use, which sets the number of boxes.
        bits: 16, or 8 for boxes half the size.
        ranges: (low, high), as numbers or one for each feature. Learned when not given.
        categorical: Columns, by index or name, whose numbers are codes. Text needs no listing.
        max_values: The counts that a class keeps of a categorical column. Later values share them.
    """

    algorithm = "stream"
    _words_are_cells = _box_for_each_class = _grows = True
    # A column that starts empty may turn out to hold words.
    _fluid_settings = frozenset(
        {"n_nominal", "max_values", "max_categories", "max_classes", "vigilance", "power"}
    )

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
        params = self.get_params()
        profiles = _profiles_beside(box_settings(params, columns, {"learner": "stream"}))
        if not has_budget(params):
            profiles = max(profiles, _FIRST_PROFILES)
        own: Settings = {"learner": "stream", "max_classes": profiles}
        own = {**own, **self._behind._stream_settings} if self._behind else own
        return box_settings(params, columns, own)

    def _limits_for(self, network: Engine, columns: Columns) -> Settings:
        """It keeps its profiles if they cost no box, or if a new model of this size has enough."""
        params, classes = self.get_params(), max(network.label_limit, 1)
        usual = int(self._settings(columns)["max_classes"])

        def with_profiles(count: int) -> Settings:
            own: Settings = {"learner": "stream", "max_values": network.max_values}
            found = box_settings(params, columns, {**own, "max_classes": count})
            return {"max_categories": found["max_categories"], "max_classes": count}

        if offline.has_profiles(network):
            for count in max(usual, classes), classes:
                with suppress(ValueError):
                    limits = with_profiles(count)
                    if int(limits["max_categories"]) >= max(network.count, SMALL_MODEL + 1):
                        return limits
            if usual >= classes:
                return with_profiles(usual)
        return with_profiles(0)

    def _settings_holding(self, categories: int, columns: Columns) -> Settings:
        """For those of format 1, which took a little less memory each, and are all kept."""
        with suppress(ValueError):
            if categories <= int((settings := self._settings(columns))["max_categories"]):
                return settings
        least = {"max_categories": max(categories, 2), "max_classes": 0}
        return {**self._unbudgeted()._settings(columns), **least}

    def _restore(self, texts: dict[str, Any], engines: Sequence[EngineLike]) -> list[State]:
        if isinstance(old := engines[0], OldStream):
            columns = Columns.from_json(texts["COLS"])
            engine, columns = migrated(old, columns, partial(self._settings_holding, old.count))
            texts, engines = texts | {"COLS": columns.to_json()}, [engine, *engines[1:]]
        return super()._restore(texts, engines)

    def _decision_rule(self, state: State) -> tuple[str, Mapping[str, Any]]:
        how = (
            "The eight rules nearest to a sample vote for their labels. Distance is the sum of the "
            "squared gaps to a rule's box, each times its feature's weight. A vote falls steeply "
            "with distance, and is smaller for a rule that has little support or was lately wrong."
        )
        if offline.has_profiles(state.network):
            how += (
                " Each class's profile, which is how its samples lie along each feature, then adds "
                "evidence, and can overturn the vote."
            )
        return how, {"decision": "vote", "weights": offline.feature_weights(state.network)}

    def _why(self, case: Case) -> Why:
        return why_by_odds(case)

    def _deciders(self, state: State) -> Iterator[tuple[int, dict[str, Any]]]:
        for category, share in sorted(offline.voters(state.network).items(), key=lambda v: -v[1]):
            if share >= _TELLING_VOTE:
                yield category, {"vote": share}
