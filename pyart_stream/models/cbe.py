"""Categorization by Elimination (Berretty, Todd and Blythe, 1997)."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .._core import elimination, offline
from .._core.engine import MAX_CLASSES, Settings
from ..rules.rules import Bin, Condition, Cue, Rules, shown, tidy
from ..rules.why import MOST_NAMED, Reading, Why
from .answers import Decision
from .boxes import input_settings
from .columns import Columns
from .ensemble import consulted
from .estimator import one_of, whole
from .learner import Learner
from .reasons import Case
from .state import State
from .usual import ROUNDING

_LARGEST = sys.float_info.max


@dataclass
class Elimination(Decision):
    """`cues` maps each cue read, in order, to the classes it eliminated. `left` are the others."""

    cues: dict[str, list[Any]]
    left: list[Any]

    def __str__(self) -> str:
        steps = [
            f"{shown(cue)} eliminated {', '.join(map(shown, out)) or 'none'}"
            for cue, out in self.cues.items()
        ]
        return "; ".join([*steps, f"left: {', '.join(map(shown, self.left)) or 'none'}"])


def _bins(state: State, cue: int) -> Iterator[Bin]:
    engine, name, labels = state.network, state.columns.name(cue), state.labels

    def classes(value: float) -> list[Any]:
        return [labels.values[id_] for id_ in elimination.bin_of(engine, cue, value)]

    if (codes := offline.get_codes(engine, cue)) is not None:
        for code in codes:
            value = state.columns.value_of_code(cue, code)
            yield Bin(Condition(name, values=(value,)), classes(code))
    elif state.params["bins"] == "overlap":
        cuts = elimination.cuts(engine, cue)
        for low, high in zip([None, *cuts], [*cuts, None], strict=True) if cuts else ():
            yield Bin(Condition(name, low, high), classes(_LARGEST if high is None else high))
    else:
        for label in labels.sorted():
            wider = None
            for tier in range(3 if state.params["bins"] == "nested" else 1):
                ends = elimination.class_range(engine, cue, labels.ids[label], tier)
                if ends[0] <= ends[1] and ends != wider:
                    yield Bin(Condition(name, *ends), [label], tier + 1)
                wider = ends


def _usual(state: State, cue: int, label: int) -> Condition | None:
    """The values that the class has had."""
    engine, columns = state.network, state.columns
    if (codes := offline.get_codes(engine, cue)) is not None:
        own = (code for code in codes if label in elimination.bin_of(engine, cue, code))
        values = tuple(columns.value_of_code(cue, code) for code in own)
        return Condition(columns.name(cue), values=values) if values else None
    low, high = elimination.class_range(engine, cue, label, 0)
    if low > high or cue in columns.late:
        return None
    tolerance = (high - low) / ROUNDING
    return Condition(columns.name(cue), tidy(low, tolerance), tidy(high, tolerance))


class CBE(Learner):
    """Reads one feature, or cue, at a time, and stops as soon as one class is left.

    Args:
        bins: What a value must lie in for a class to stay. "range": the class's lowest to highest
            value. "trimmed": its 5% to 95% quantiles. "overlap": the bins of least overlap.
            "nested": the range less gross outliers, then narrower ones if several classes are left.
        random_state: A seed that settles final ties at random. By default the commonest class wins.
        max_classes: The most classes to make room for.
        categorical: Columns, by index or name, whose numbers are codes. Text needs no listing.
        max_values: The most different values kept for a categorical column.

    >>> model = CBE().fit([[1, 5], [2, 5], [8, 5], [9, 5]], ["low", "low", "high", "high"])
    >>> model.classify_one([8.5, 5]).cues
    {'x1': ['low']}
    """

    algorithm = "cbe"
    _live_params = frozenset({"random_state"})
    _has_boxes = False
    bins: str
    random_state: int | None
    max_classes: int

    def __init__(
        self,
        bins: str = "nested",
        *,
        random_state: int | None = None,
        max_classes: int = 64,
        categorical: Any = None,
        max_values: int = 256,
    ) -> None:
        super().__init__(locals())

    def _settings(self, columns: Columns) -> Settings:
        seed = self.random_state
        return {
            **input_settings(self.get_params(), columns),
            "learner": "cbe",
            "bins": one_of("bins", self.bins, ("nested", "range", "trimmed", "overlap")),
            "seed": 0 if seed is None else whole("random_state", seed, 0, 2**32 - 2) + 1,
            "max_classes": whole("max_classes", self.max_classes, 1, MAX_CLASSES),
        }

    @property
    def cue_order_(self) -> list[int]:
        """The columns, by falling validity."""
        with self._lock:
            return elimination.cue_order(self._fitted().network)

    def _rules(self, state: State) -> Rules[Cue]:
        """The cues in the order that they are read, each with its bins."""
        cues = [
            Cue(
                place,
                state.columns.name(cue),
                elimination.validity(state.network, cue),
                sorted(_bins(state, cue), key=lambda each: each.tier),
            )
            for place, cue in enumerate(elimination.cue_order(state.network), 1)
        ]
        how = (
            "Cues are read in this order until one class is left. A class stays if a bin that "
            "holds the value keeps it. A cue that would leave no class is ignored. "
        )
        if state.params["bins"] == "nested":
            how += "If several are left, later passes go over the cues with narrower bins. "
        if state.params["bins"] == "overlap":
            how += "A value on a cut belongs to the bin below it. "
        seeded = state.params["random_state"] is not None
        how += (
            f"A final tie goes to {'a class drawn at random' if seeded else 'the commonest class'}."
        )
        return Rules(cues, how, algorithm=self.algorithm, decision="elimination")

    def explain_one(self, x: Any) -> Elimination:
        """The cues read for this sample, and the classes that each one eliminated."""
        with self._lock:
            self.predict_one(x)
            return self._decision()

    def _why(self, case: Case) -> Why:
        decision, (state,) = self._decision(), case.networks
        read = sorted(
            zip(elimination.cues_read(state.network), decision.cues.values(), strict=True),
            key=lambda cue: (case.runner_up not in cue[1], -len(cue[1])),
        )
        cues = [cue for cue, eliminated in read if eliminated]
        deciding = [
            Reading(case.columns.name(cue), case.value(cue), _usual(state, cue, case.label_id))
            for cue in cues[:MOST_NAMED]
        ]
        note = f"picked from {len(decision.left):,} classes left" if decision.left[1:] else ""
        missing = [name for name in case.missing if name in decision.cues]
        return Why(
            case.label, case.runner_up, deciding, len(cues), missing, len(case.row), note=note
        )

    def _decision(self) -> Elimination:
        decision, state = super()._decision(), self._state
        cues: dict[str, list[Any]] = {}
        left: list[Any] = []
        if state and decision.ranking and state.engine.parts:  # a board keeps its cues to itself
            (state,) = consulted(state)
            cues = {state.columns.name(cue): [] for cue in elimination.cues_read(state.network)}
            eliminated = elimination.eliminations(state.network)
            for label in state.labels.sorted():
                cue = eliminated.get(state.labels.ids[label])
                (left if cue is None else cues[state.columns.name(cue)]).append(label)
        return Elimination(**vars(decision), cues=cues, left=left)

    def classify_lazily(self, read: Callable[[Any], Any]) -> Elimination:
        """Classify by calling `read(column)` once for each cue that is needed, and for no other.

        `column` is the column's name, or its index if the model learned from unnamed columns.
        """
        with self._lock:
            if state := self._state:
                columns = state.columns

                def fetch(cue: int) -> float:
                    value = read(columns.names[cue] if columns.names else cue)
                    return state.coder.code_of(cue, value)

                elimination.predict_lazily(state.network, fetch)
            return self._decision()
