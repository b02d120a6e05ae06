"""Finds the features that decided the latest prediction of a box learner."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._core import offline
from .._core.engine import NONE
from .._core.reasons import compare_boxes, split_odds
from ..rules.why import MOST_NAMED, Reading, Why
from .answers import FAMILIAR
from .ensemble import consulted
from .grid import Grid
from .inputs import sample_as_table
from .state import State
from .table import Floats
from .usual import reading

_MOST = 0.8  # of what spoke for an answer: the features that make this up are said to decide
_DECIMALS = 4


class Case:
    """A sample that was just predicted, with the ids that the `networks` consulted have."""

    def __init__(self, state: State, x: Any) -> None:
        self._state, self._x = state, x
        ranked = [state.labels.values[id_] for id_, _, _ in state.engine.rank(2)]
        self.label, self.runner_up = [*ranked, None][:2]
        self.networks = consulted(state)
        self.columns, ids = self.networks[0].columns, self.networks[0].labels.ids
        self.label_id, self.rival_id = ids[self.label], ids.get(self.runner_up, NONE)
        self.row: Floats = np.frombuffer(state.packed(x), count=self.columns.count)
        self.missing = list(map(self.columns.name, np.isnan(self.row).nonzero()[0].tolist()))

    def value(self, column: int) -> str | float:
        code: float = self.row.item(column)
        if column not in self.columns.vocabularies:
            return code
        if self.columns.has_name(column, code) and column not in self.columns.late:
            return self.columns.value_of_code(column, code)
        table = self.columns.aligned(sample_as_table(self._x), self._state.owner)
        return table.text[column][0] if column in table.text else code

    def readings(self, columns: Iterable[int]) -> list[Reading]:
        return [reading(self.networks[0], i, self.value(i), self.label_id) for i in columns]

    def by_name(self, values: Floats) -> dict[str, float]:
        names = map(self.columns.name, range(self.columns.count))
        return dict(zip(names, (values.round(_DECIMALS) + 0.0).tolist(), strict=True))


def _leading(parts: Floats) -> tuple[list[int], int]:
    """The first few of the columns that make up most of the positive parts, and their number."""
    order = (-parts).argsort(kind="stable")
    sums = np.maximum(parts[order], 0).cumsum()
    count = int(sums.searchsorted(_MOST * sums[-1])) + 1 if sums[-1] > 0 else 0
    return order[: min(count, MOST_NAMED)].tolist(), count


def why_by_odds(case: Case) -> Why:
    """Of the default learner."""
    odds = split_odds(case.networks[0].network, case.rival_id)
    parts = odds.nearness + odds.evidence
    named, count = _leading(parts)
    note = "the only class taught" if case.runner_up is None else ""
    if max(odds.bias, odds.other_voters) > (parts[named[0]] if named else 0):
        by_bias = odds.bias > odds.other_voters
        note = "it is the likelier beforehand" if by_bias else "it has more examples nearby"
    off = _leading(odds.strangeness)[0] if odds.familiarity < FAMILIAR else []

    def detail() -> dict[str, Any]:
        whole = {
            "log_odds": float(parts.sum()) + odds.other_voters + odds.bias,
            "other_voters": odds.other_voters,
            "bias": odds.bias,
            "familiarity": odds.familiarity,
        }
        return {
            **{name: round(value, _DECIMALS) for name, value in whole.items()},
            "contributions": case.by_name(parts),
            "evidence": case.by_name(odds.evidence),
        }

    deciding, unfamiliar = case.readings(named), case.readings(off)
    return Why(
        case.label,
        case.runner_up,
        deciding,
        count,
        case.missing,
        len(case.row),
        unfamiliar,
        note,
        detail=detail,
    )


def _far_outside(case: Case) -> list[int]:
    """The columns whose values lie over a range outside theirs, which halves the confidence."""
    low, high = np.array(offline.get_axes(case.networks[0].network))[:, :2].T / 2
    with np.errstate(all="ignore"):
        ranges = np.maximum(low - case.row / 2, case.row / 2 - high) / (high - low)
    ranges[list(case.columns.vocabularies)] = 0
    return _leading(np.where(ranges > 1, np.minimum(ranges, 1e9), 0))[0]


def why_by_boxes(case: Case) -> Why:
    """Of the learners whose boxes compete, in one network or several."""
    engines = [member.network for member in case.networks]
    compared = [compare_boxes(engine, case.label_id, case.rival_id) for engine in engines]
    firsts = [column.first for column in Grid(engines[0], case.columns).columns]
    nearer, narrower = np.add.reduceat(np.mean([each for each, _ in compared], axis=0), firsts, 1)
    holding = sum(holds for _, holds in compared)
    if nearer.sum() > 0:
        named, count = _leading(nearer)
        note = "" if holding else "outside its nearest box"
    else:
        named, count = _leading(narrower)
        note = "its box is the tighter fit" if narrower.sum() > 0 else "by its boxes' records"
    if case.runner_up is None:
        note = "the only class taught"
    # A word that has yet to get a feature counts as missing.
    low, high = offline.encode_rows(engines[0], case.row[None])[0, firsts].T
    missing = list(map(case.columns.name, np.flatnonzero(low > high).tolist()))
    return Why(
        case.label,
        case.runner_up,
        case.readings(named),
        count,
        missing,
        len(case.row),
        case.readings(_far_outside(case)),
        note,
        detail=lambda: {"contributions": case.by_name(nearer)},
    )
