"""Answers as lines of CSV or JSON, one for each data row."""

import re
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from .learning import Answered
from .messages import printable

NO_ANSWER = "?"
_STEPS = 1000
_FORMULA = re.compile(r"[=@].|[-+](?!(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$).")


@lru_cache(maxsize=1 << 13, typed=True)
def csv_cell(label: object) -> str:
    """A label as one cell, which a terminal or a spreadsheet shows as text and never runs.

    >>> print(*map(csv_cell, [-1, "+", "a,b", "=1+1", "?"]))
    -1 + "a,b" '=1+1 "?"
    """
    text = printable(label)
    if _FORMULA.match(text.lstrip()):
        text = "'" + text
    if text == NO_ANSWER or re.search('[",;]', text):
        return '"' + text.replace('"', '""') + '"'
    return text


def csv_lines(block: Answered, min_confidence: float = 0.0) -> str:
    """A `label,confidence` line for each row."""
    codes, steps = _for_every_row(block, min_confidence)
    labels = block.answers.labels.values
    cells = np.full(len(labels) + 1, NO_ANSWER, object)
    for code in np.flatnonzero(np.bincount(codes + 1)[1:]).tolist():
        cells[code] = csv_cell(labels[code])
    parts = np.empty(2 * len(codes), object)
    parts[0::2], parts[1::2] = cells[codes], _line_ends()[steps]
    return "".join(parts.tolist())


def json_lines(block: Answered, min_confidence: float = 0.0) -> str:
    """An object with the label, confidence and ranking for each row. Needs answers with ranks."""
    import json

    answers = block.answers
    labels = [*(json.dumps(label) for label in answers.labels.values), "null"]
    rankings = zip(answers.ranking.codes.tolist(), answers.probabilities.tolist(), strict=True)
    lines = []
    codes, steps = _for_every_row(block, min_confidence)
    for usable, code, step in zip(block.rows.usable, codes.tolist(), steps.tolist(), strict=True):
        pairs = zip(*next(rankings), strict=True) if usable else ()
        ranking = ", ".join(f"[{labels[rank]}, {share:.3f}]" for rank, share in pairs if rank >= 0)
        lines.append(
            f'{{"label": {labels[code]}, "confidence": {step / _STEPS:.3f}, '
            f'"ranking": [{ranking}], "bad_row": {"false" if usable else "true"}}}\n'
        )
    return "".join(lines)


def _for_every_row(
    block: Answered, min_confidence: float
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Label codes and confidences in thousandths, with bad rows as no answer."""
    usable = block.rows.usable
    codes, steps = np.full(len(usable), -1, np.intp), np.zeros(len(usable), np.intp)
    codes[usable] = block.answers.labels.codes
    steps[usable] = np.rint(block.answers.confidence * _STEPS)
    if min_confidence:
        codes[steps / _STEPS < min_confidence] = -1
    return codes, steps


@cache
def _line_ends() -> NDArray[np.object_]:
    return np.array([f",{step / _STEPS:.3f}\n" for step in range(_STEPS + 1)], object)
