"""Answers as lines of CSV or JSON."""

import json
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..models.table import Coded, Floats, Label
from .learning import CONFIDENCE_STEPS, Answered
from .messages import is_formula, printable, quoted_cell
from .table.rows import for_all, mapped

NO_ANSWER = "?"

Kept = Mapping[str, Coded]  # columns to copy to the output, by name
Texts = NDArray[np.object_]


@lru_cache(maxsize=1 << 13, typed=True)
def csv_cell(label: object) -> str:
    """A label as one cell, which a terminal or a spreadsheet shows as text and never runs.

    >>> print(*map(csv_cell, [-1, "+", "a,b", "=1+1", "?", None]))
    -1 + "a,b" '=1+1 "?" ?
    """
    if label is None:
        return NO_ANSWER
    text = printable(label)
    return f'"{text}"' if text == NO_ANSWER else quoted_cell("'" * is_formula(text) + text)


@lru_cache(maxsize=1 << 13, typed=True)
def _json(value: object) -> str:
    return json.dumps(value)


def csv_lines(block: Answered, min_confidence: float = 0.0, kept: Kept | None = None) -> str:
    """A `label,confidence` line for each data row."""
    codes, labels = block.answers.labels
    if len(block.rows.usable) == len(codes) == 1 and not (min_confidence or kept):
        # A sensor's rows come one at a time, and for one row NumPy costs more than it saves.
        code, chance = codes.item(), block.answers.confidence.item()
        ending: str = _shares(",", "\n")[round(chance * CONFIDENCE_STEPS)]
        return csv_cell(labels[code] if code >= 0 else None) + ending
    codes, confidence = block.for_every_row(min_confidence)
    columns: list[Any] = [mapped(Coded(codes, labels), csv_cell, NO_ANSWER, object)]
    columns.append(_shares(",", "" if kept else "\n").take(_steps(confidence)))
    for copied in (kept or {}).values():
        columns.append(mapped(copied, lambda text: f",{csv_cell(text)}", ",", object))
    return _side_by_side([*columns, "\n"] if kept else columns)


def json_lines(block: Answered, min_confidence: float = 0.0, kept: Kept | None = None) -> str:
    """An object with the label, confidence and ranking for each data row."""
    codes, confidence = block.for_every_row(min_confidence)
    labels, usable = block.answers.labels.values, block.rows.usable
    columns = [
        _json_texts(Coded(codes, labels), '{"label": ', '{"label": null'),
        _shares(', "confidence": ', ', "ranking": [').take(_steps(confidence)),
    ]
    ranking = for_all(block.answers.ranking.codes, usable, -1)
    steps = np.where(ranking < 0, -1, _steps(for_all(block.answers.probabilities, usable, 0)))
    for rank in range(np.count_nonzero((ranking >= 0).any(axis=0))):
        columns.append(_json_texts(Coded(ranking[:, rank], labels), ", [" if rank else "[", ""))
        columns.append(_shares(", ", "]").take(steps[:, rank]))
    end = ', "kept": {' if kept else "}\n"
    columns.append(
        np.array([f'], "bad_row": {x}{end}' for x in ("true", "false")], object)[1 * usable]
    )
    for number, (name, copied) in enumerate((kept or {}).items()):
        key = f"{', ' if number else ''}{_json(name)}: "
        columns.append(_json_texts(copied, key, f"{key}null"))
    return _side_by_side([*columns, "}}\n"] if kept else columns)


def _json_texts(coded: Coded, before: str, absent: str) -> Texts:
    return mapped(coded, lambda value: before + _json(value), absent, object)


def _side_by_side(columns: Sequence[Texts | str]) -> str:
    table = np.empty((len(columns[0]), len(columns)), object)
    for place, column in enumerate(columns):
        table[:, place] = column
    return "".join(table.ravel().tolist())


def change_line(
    label: Label | None, confidence: float, row: int | None, kept: Kept, as_json: bool = False
) -> str:
    """One answer, with the kept columns of a row if it came from one."""
    texts = _texts(kept, row)
    if as_json:
        facts = {"label": label, "confidence": confidence}
        return json.dumps({**facts, "kept": texts} if kept else facts) + "\n"
    copied = ["" if text is None else csv_cell(text) for text in texts.values()]
    return ",".join([csv_cell(label), f"{confidence:.3f}", *copied]) + "\n"


def _texts(kept: Kept, row: int | None) -> dict[str, str | None]:
    return {
        name: None if row is None or codes[row] < 0 else texts[codes[row]]
        for name, (codes, texts) in kept.items()
    }


def _steps(shares: Floats) -> NDArray[np.intp]:
    return np.asarray(np.rint(shares * CONFIDENCE_STEPS), np.intp)


@cache
def _shares(before: str, after: str) -> Texts:
    """The text of each step from 0 to 1, and last an empty one."""
    steps = range(CONFIDENCE_STEPS + 1)
    return np.array([*(f"{before}{x / CONFIDENCE_STEPS:.3f}{after}" for x in steps), ""], object)
