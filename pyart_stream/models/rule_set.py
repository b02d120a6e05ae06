"""What `compact` returns: an ordered list of rules that holds as it is printed."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from .._core.engine import Settings
from .._core.rule_lists import (
    AT_LEAST,
    AT_MOST,
    Comparison,
    ListedRule,
    get_familiar_ends,
    get_rules,
)
from ..rules.rules import Condition, ElseRule, Rule, Rules
from ..rules.why import MOST_NAMED, Reading, Why
from .boxes import box_settings
from .columns import Columns
from .compaction import ALGORITHM, rule_list_settings
from .contest import contest_settings
from .learner import NO_PARTIAL_FIT, Learner
from .model import Model, fact
from .reasons import Case
from .state import State
from .table import Floats

_HOW = (
    "Read from the top: the first rule whose conditions all hold gives the answer. No condition "
    "holds for a missing value, or for a word that it does not name. An empty row gets no answer."
)
_ESTIMATED = " Support and accuracy are estimates, from synthetic rows."


def _condition(columns: Columns, column: int, comparisons: Sequence[Comparison]) -> Condition:
    if column in columns.vocabularies:
        words = tuple(columns.value_of_code(column, each.value) for each in comparisons)
        return Condition(columns.name(column), values=words)
    bounds = {each.kind: each.value for each in comparisons}
    return Condition(columns.name(column), bounds.get(AT_LEAST), bounds.get(AT_MOST))


def _holds(condition: Condition, value: str | float) -> bool:
    if condition.values is not None or isinstance(value, str):
        return value in (condition.values or ())
    too_low = condition.low is not None and value < condition.low
    return not too_low and (condition.high is None or value <= condition.high)


def _first_failures(case: Case, rules: Sequence[ListedRule]) -> dict[int, Condition]:
    """For each rule a condition that a value fails, and of those the first for each column."""
    failures: dict[int, Condition] = {}
    for rule in rules:
        for column, own in groupby(rule.comparisons, lambda comparison: comparison.column):
            condition = _condition(case.columns, column, list(own))
            if not math.isnan(case.row[column]) and not _holds(condition, case.value(column)):
                failures.setdefault(column, condition)
                break
    return failures


def _readable(state: State, place: int, rule: ListedRule) -> Rule:
    by_column = groupby(rule.comparisons, lambda comparison: comparison.column)
    conditions = tuple(_condition(state.columns, column, list(own)) for column, own in by_column)
    return (Rule if conditions else ElseRule)(
        category=place,
        priority=place + 1,
        conditions=conditions,
        label=state.labels.values[rule.label],
        support=rule.support,
        accuracy=rule.hits / rule.support if rule.support else None,
        cells=[],
        extra={},
    )


class RuleSet(Learner):
    """A frozen model whose first rule that holds gives the answer. Only `compact` makes one.

    Args:
        max_categories: The room for rules.
        max_values: The room for bounds and words, for each rule on average.
        max_classes: The classes of the model that it was made from.
    """

    algorithm = ALGORITHM
    _has_boxes = False
    _refusal = "does not learn. Teach the full model, and compact it again."
    partial_fit = NO_PARTIAL_FIT
    agreement_ = fact("agreement", "The share of the rows answered as the full model does.")

    def __init__(
        self, *, max_categories: int = 1, max_values: int = 1, max_classes: int = 1
    ) -> None:
        super().__init__(locals())

    def _settings(self, columns: Columns) -> Settings:
        return rule_list_settings(self.get_params(), columns)

    def _coded_columns(self, columns: Columns) -> list[int]:
        return []  # a rule holds the codes that it compares with

    def _train(self, *_: Any) -> None:
        self._check_can_stream()

    @property
    def accuracy_(self) -> float | None:
        """On the data that `compact` was given; None without any."""
        return self._fitted().facts.get("accuracy")

    @property
    def accuracy_given_up_(self) -> float | None:
        """The full model's accuracy on that data, less this one's."""
        return self._fitted().facts.get("given_up")

    def _rules(self, state: State) -> Rules[Rule]:
        rules = [_readable(state, *each) for each in enumerate(get_rules(state.network))]
        how = _HOW if "accuracy" in state.facts else _HOW + _ESTIMATED
        return Rules(rules, how, algorithm=self.algorithm, decision="first")

    def _deciding_rules(self, state: State, row: Floats) -> list[Rule]:
        rules = get_rules(state.network)
        return [
            replace(_readable(state, place, rules[place]), extra={"holds": True})
            for _, place, _ in state.engine.rank(1)
        ]

    def _why(self, case: Case) -> Why:
        (state,) = case.networks
        rules, place = get_rules(state.network), state.engine.rank(1)[0][1]
        own, columns = rules[place].comparisons, case.columns
        if own:
            by_column = groupby(own, lambda comparison: comparison.column)
            asked = {column: _condition(columns, column, list(each)) for column, each in by_column}
            note, lead = f"by rule {place + 1}", "rule:"
        else:
            asked = _first_failures(case, rules[:place])
            note, lead = "no rule above the ELSE holds", "not"
        deciding = [Reading(columns.name(i), case.value(i), each) for i, each in asked.items()]
        low, high = get_familiar_ends(state.network).T
        outside = ((case.row < low) | (case.row > high)).nonzero()[0][:MOST_NAMED].tolist()
        return Why(
            case.label,
            None,
            deciding,
            len(deciding),
            case.missing,
            len(case.row),
            [Reading(columns.name(i), case.value(i), None) for i in outside],
            note=note,
            lead=lead,
        )


class NearestRules(Learner):
    """What version 0.1 compacted a model to: a few frozen boxes, of which the nearest answers."""

    algorithm = "rules"
    _refusal, partial_fit = RuleSet._refusal, NO_PARTIAL_FIT
    accuracy_, accuracy_given_up_ = RuleSet.accuracy_, RuleSet.accuracy_given_up_
    agreement_ = RuleSet.agreement_

    def __init__(
        self,
        *,
        max_categories: int | None = None,
        choice: str = "difference",
        alpha: float = 0.0,
        bits: int = 16,
        max_values: int = 16,
    ) -> None:
        super().__init__(locals())

    def _settings(self, columns: Columns) -> Settings:
        params = self.get_params()
        return box_settings(params, columns, {"learner": "frozen", **contest_settings(params)})

    def _train(self, *_: Any) -> None:
        self._check_can_stream()


def is_compacted(model: Model) -> bool:
    return isinstance(model.model_, RuleSet | NearestRules)
