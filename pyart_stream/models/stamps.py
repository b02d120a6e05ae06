"""Dates, times and ids: columns that tell rows apart and measure nothing."""

import math
import re
from collections.abc import Sequence

from .table import Table

SAMPLE_ROWS = 64  # a column is judged by this many

_CLOCK = r"\d\d?:\d\d?(:\d\d?([.,:]\d+)?)?( ?[ap]m)?( ?(z|utc|gmt|[-+]\d\d:?\d\d))?"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|{_MONTH})[-/.]\d\d(\d\d)?"
    rf"|([a-z]{{3}},? )?({_MONTH} +\d\d?|\d\d? {_MONTH})(,? \d{{4}}|(?= \d\d?:))"
)
_STAMP = rf"(?i)\[?(({_DATE})([t ,_]+{_CLOCK}( \d{{4}})?)?|(?=\d+:\d(\d|:)){_CLOCK})\]?"
_STAMP_NAME = (
    r"((unix|epoch|elapsed|host|system|utc|local) ?)?(date ?time|time|date|time ?stamp)"
    r"( (s|ms|us|ns|sec|seconds|millis|utc))?|.* (id|uuid|timestamp)"
    r"|id|uuid|index|idx|ts|epoch|millis|micros|uptime|seconds elapsed|unnamed 0|#"
)


def is_stamp(text: str) -> bool:
    """Whether the text is a date or a time of day.

    >>> [is_stamp(text) for text in ("2026-03-14", "9:5:00.1", "14 Mar 2026", "10-19", "1:2")]
    [True, True, True, False, False]
    """
    # The pattern takes longer to compile than a row takes to answer, so most cells never meet it.
    is_likely = ":" in text or sum(map(text.count, "-/. ")) > 1
    return is_likely and any(map(str.isdigit, text)) and bool(re.fullmatch(_STAMP, text))


def holds_stamps(name: str, texts: Sequence[str]) -> bool:
    """Whether a column's name or its first cells mark it as a time or an id.

    >>> [holds_stamps(name, []) for name in ("Time (s)", "userId", "reaction_time", "grid")]
    [True, True, False, False]
    """
    words = re.sub(r"[(\[].*|[\s_.:/-]+|(?<=[a-z])(?=[A-Z])", " ", name).lower().split()
    is_named = bool(re.fullmatch(_STAMP_NAME, " ".join(words)))
    return is_named or 2 * sum(map(is_stamp, texts)) > len(texts)


def stamp_columns(table: Table) -> set[int]:
    """Among a user's named columns. A first one with no name is the row number that R writes."""

    def texts(column: int) -> Sequence[str]:
        words, codes = table.text.get(column, ()), table.values[:SAMPLE_ROWS, column].tolist()
        return [words[int(code)] for code in codes if words and not math.isnan(code)] or words

    names = enumerate(table.names or () if table.may_have_stamps else ())
    return {i for i, name in names if (i, name) == (0, "") or holds_stamps(name, texts(i))}
