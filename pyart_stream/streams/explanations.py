"""Why a row got its answer, for `run --explain`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..models import Elimination, Why
from ..rules.rules import Rule
from .learning import Feed
from .output import csv_cell
from .table.rows import Rows, halves, sample_of


class Explanation(NamedTuple):
    """`rules` is what `explain_one` gives, if the whole detail was asked for."""

    why: Why | None = None
    rules: list[Rule] | Elimination | None = None


class Explainer:
    """Hands rows on one at a time. `latest` explains the last, as the model stood before it."""

    def __init__(self, feed: Feed, in_detail: bool) -> None:
        self._feed, self._in_detail = feed, in_detail
        self.latest = Explanation()

    def watch(self, blocks: Iterable[Rows]) -> Iterator[Rows]:
        for rows in blocks:
            if len(rows.usable) > 1:
                yield from self.watch(halves(rows))
                continue
            model = self._feed.model.model_
            self.latest = Explanation()
            if len(rows.labels.codes) and model.columns_ is not None:
                sample = sample_of(rows.features, 0)
                rules = model.explain_one(sample) if self._in_detail else None
                self.latest = Explanation(model.why_one(sample), rules)
            yield rows


def with_explanation(line: str, explanation: Explanation | None, as_json: bool) -> str:
    """A line of output with one more cell, or two more keys."""
    why, rules = explanation or Explanation()
    if as_json:
        facts = {"explanation": _facts(rules), "why": why and why.to_dict()}
        return f"{line[:-2]}, {json.dumps(facts)[1:]}\n"
    return f"{line[:-1]},{csv_cell(str(why or ''))}\n"


def _facts(explanation: list[Rule] | Elimination | None) -> Any:
    if isinstance(explanation, list):
        return [{k: v for k, v in rule.to_dict().items() if k != "cells"} for rule in explanation]
    return explanation and {"cues": explanation.cues, "left": explanation.left}
