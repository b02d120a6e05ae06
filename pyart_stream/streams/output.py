"""Answers as lines of CSV or JSON."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..models.answers import FAMILIAR
from ..models.table import Coded, Floats
from .changes import Change
from .learning import CONFIDENCE_STEPS, Answered
from .messages import is_formula, printable, quoted_cell
from .table.rows import for_all, mapped

NO_ANSWER = "?"

Kept = Mapping[str, Coded]  # columns to copy to the output, by name
Texts = NDArray[np.object_]


@lru_cache(maxsize=1 << 14, typed=True)
def csv_cell(label: object) -> str:
    """A label as one cell, which a terminal or a spreadsheet shows as text and never runs.

    >>> print(*map(csv_cell, [-1, "+", "a,b", "=1+1", "?", None]))
    -1 + "a,b" '=1+1 "?" ?
    """
    if label is None:
        return NO_ANSWER
    text = printable(label)
    return f'"{text}"' if text == NO_ANSWER else quoted_cell("'" * is_formula(text) + text)


@lru_cache(maxsize=1 << 14, typed=True)
def _json(value: object) -> str:
    return json.dumps(value)


def csv_lines(
    block: Answered, min_confidence: float | None = None, kept: Kept | None = None
) -> str:
    """A `label,confidence` line for each data row, then its device and the kept columns."""
    (codes, labels), devices = block.answers.labels, block.rows.devices
    has_more = bool(kept) or devices is not None
    if len(block.rows.usable) == len(codes) == 1 and not (min_confidence or has_more):
        # A sensor's rows come one at a time, and for one row NumPy costs more than it saves.
        code, chance = codes.item(), block.answers.confidence.item()
        steps = round(chance * CONFIDENCE_STEPS)
        is_withheld = block.lone and min_confidence is None and steps < FAMILIAR * CONFIDENCE_STEPS
        ending: str = _shares(",", "\n")[steps]
        return csv_cell(None if code < 0 or is_withheld else labels[code]) + ending
    codes, confidence = block.for_every_row(min_confidence)
    columns: list[Any] = [mapped(Coded(codes, labels), csv_cell, NO_ANSWER, object)]
    columns.append(_shares(",", "" if has_more else "\n").take(_steps(confidence)))
    if devices is not None:
        columns += [",", [csv_cell(name) if name else "" for name in devices.tolist()]]
    for copied in (kept or {}).values():
        columns.append(mapped(copied, lambda text: f",{csv_cell(text)}", ",", object))
    return _side_by_side([*columns, "\n"] if has_more else columns)


def json_lines(
    block: Answered, min_confidence: float | None = None, kept: Kept | None = None
) -> str:
    """An object with the label, confidence and ranking for each data row."""
    codes, confidence = block.for_every_row(min_confidence)
    labels, usable = block.answers.labels.values, block.rows.usable
    columns: list[Any] = [
        _json_texts(Coded(codes, labels), '{"label": ', '{"label": null'),
        _shares(', "confidence": ', ', "ranking": [').take(_steps(confidence)),
    ]
    ranking = for_all(block.answers.ranking.codes, usable, -1)
    steps = np.where(ranking < 0, -1, _steps(for_all(block.answers.probabilities, usable, 0)))
    for rank in range(np.count_nonzero((ranking >= 0).any(axis=0))):
        columns.append(_json_texts(Coded(ranking[:, rank], labels), ", [" if rank else "[", ""))
        columns.append(_shares(", ", "]").take(steps[:, rank]))
    columns.append(np.array(['], "bad_row": true', '], "bad_row": false'], object)[1 * usable])
    if (devices := block.rows.devices) is not None:
        columns += [', "device": ', list(map(_json, devices.tolist()))]
    for number, (name, copied) in enumerate((kept or {}).items()):
        opening = ", " if number else ', "kept": {'
        key = f"{opening}{_json(name)}: "
        columns.append(_json_texts(copied, key, f"{key}null"))
    return _side_by_side([*columns, "}}\n" if kept else "}\n"])


def _json_texts(coded: Coded, before: str, absent: str) -> Texts:
    return mapped(coded, lambda value: before + _json(value), absent, object)


def _side_by_side(columns: Sequence[Texts | str]) -> str:
    table = np.empty((len(columns[0]), len(columns)), object)
    for place, column in enumerate(columns):
        table[:, place] = column
    return "".join(table.ravel().tolist())


def change_line(change: Change, kept: Kept, as_json: bool = False, unit: str | None = None) -> str:
    """One answer, with its device, and the kept columns of a row if it came from one.

    An alarm adds its cause, time and detail. In a file, the time is the number of such a `unit`.
    """
    label, confidence, texts = change.label, change.confidence, _texts(kept, change.row)
    named = {"device": change.device} if change.device else {}
    alarm = {}
    if change.cause:
        clock = datetime.fromtimestamp(change.time).astimezone().isoformat(timespec="seconds")
        when = f"{unit} {change.number}" if unit else clock
        alarm = {"cause": change.cause, "time": when, "detail": change.detail}
    if as_json:
        facts: dict[str, Any] = {"label": label, "confidence": confidence, **named, **alarm}
        facts |= {"readings": [each.to_dict() for each in change.readings]} if alarm else {}
        return json.dumps({**facts, "kept": texts} if kept else facts) + "\n"
    cells = [*named.values(), *texts.values(), *alarm.values()]
    copied = ["" if text is None else csv_cell(text) for text in cells]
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
