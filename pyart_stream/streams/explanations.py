"""Why a row got its answer, for `run --explain`."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

from ..models import Elimination
from ..rules.rules import Rule
from .learning import Feed
from .output import csv_cell
from .table.rows import Rows, halves

Explanation = list[Rule] | Elimination


class Explainer:
    """Hands rows on one at a time. `latest` explains the last, as the model stood before it."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self.latest: Explanation | None = None

    def watch(self, blocks: Iterable[Rows]) -> Iterator[Rows]:
        for rows in blocks:
            if len(rows.usable) > 1:
                yield from self.watch(halves(rows))
                continue
            model = self._feed.model.model_
            has_answer = len(rows.labels.codes) and model.columns_ is not None
            self.latest = model.explain_one(_sample(rows)) if has_answer else None
            yield rows


def with_explanation(line: str, explanation: Explanation | None, as_json: bool) -> str:
    """A line of output with one more cell or key."""
    if as_json:
        return f'{line[:-2]}, "explanation": {json.dumps(_facts(explanation))}}}\n'
    text = " | ".join(map(str, explanation)) if isinstance(explanation, list) else explanation
    return f"{line[:-1]},{csv_cell(str(text or ''))}\n"


def _facts(explanation: Explanation | None) -> Any:
    if isinstance(explanation, list):
        return [{k: v for k, v in rule.to_dict().items() if k != "cells"} for rule in explanation]
    return explanation and {"cues": explanation.cues, "left": explanation.left}


def _sample(rows: Rows) -> list[Any]:
    table = rows.features
    values = table.values.reshape(-1, table.values.shape[-1])[0]  # of variants, the first
    return [
        table.text[column][int(value)] if column in table.text and not math.isnan(value) else value
        for column, value in enumerate(values.tolist())
    ]
