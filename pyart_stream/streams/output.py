"""Answers as lines of CSV or JSON."""

import json
from collections.abc import Mapping
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from ..models.table import Coded, Label
from .learning import CONFIDENCE_STEPS, Answered
from .messages import is_formula, printable, quoted_cell

NO_ANSWER = "?"

Kept = Mapping[str, Coded]  # columns to copy to the output, by name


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


def csv_lines(block: Answered, min_confidence: float = 0.0, kept: Kept | None = None) -> str:
    """A `label,confidence` line for each data row."""
    labels = block.answers.labels.values
    if len(block.rows.usable) == len(block.answers.confidence) == 1 and not (
        min_confidence or kept
    ):
        # A sensor's rows come one at a time, and for one row NumPy costs more than it saves.
        code, chance = block.answers.labels.codes.item(), block.answers.confidence.item()
        ending: str = _confidences("\n")[round(chance * CONFIDENCE_STEPS)]
        return csv_cell(labels[code] if code >= 0 else None) + ending
    codes, confidence = block.for_every_row(min_confidence)
    cells = np.empty(len(labels) + 1, object)
    for code in set(codes.tolist()) if len(codes) < len(labels) else range(-1, len(labels)):
        cells[code] = csv_cell(labels[code] if code >= 0 else None)
    steps = np.rint(confidence * CONFIDENCE_STEPS).astype(np.intp)
    columns = [cells[codes], _confidences("" if kept else "\n")[steps]]
    if kept:
        for copied, texts in kept.values():
            columns.append(np.array([*(f",{csv_cell(x)}" for x in texts), ","], object)[copied])
        columns.append(np.full(len(codes), "\n", object))
    return "".join(np.array(columns).T.ravel().tolist())


def json_lines(block: Answered, min_confidence: float = 0.0, kept: Kept | None = None) -> str:
    """An object with the label, confidence and ranking for each data row."""
    answers = block.answers
    labels = [*map(json.dumps, answers.labels.values), "null"]
    rankings = zip(answers.ranking.codes.tolist(), answers.probabilities.tolist(), strict=True)
    codes, confidence = block.for_every_row(min_confidence)
    lines = []
    for row, usable in enumerate(block.rows.usable.tolist()):
        pairs = zip(*next(rankings), strict=True) if usable else ()
        ranking = ", ".join(f"[{labels[rank]}, {share:.3f}]" for rank, share in pairs if rank >= 0)
        copied = f', "kept": {json.dumps(_texts(kept, row))}' if kept else ""
        lines.append(
            f'{{"label": {labels[codes[row]]}, "confidence": {confidence[row]:.3f}, '
            f'"ranking": [{ranking}], "bad_row": {"false" if usable else "true"}{copied}}}\n'
        )
    return "".join(lines)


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


@cache
def _confidences(end: str) -> NDArray[np.object_]:
    steps = range(CONFIDENCE_STEPS + 1)
    return np.array([f",{step / CONFIDENCE_STEPS:.3f}{end}" for step in steps], object)
