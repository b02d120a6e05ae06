"""What a few lines of text reveal: their separator, their decimal mark, their kinds of column."""

import re
from collections.abc import Sequence

from ..._core.rows import Cell, Dialect, Kind, split

Row = Sequence[Cell]

# Bytes that were not UTF-8, and control characters other than the tab.
NOISE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\ufffd]")

# Meant as a number, but dressed: 1.234,5 or $12 or (3.5) or 12 cm. Not 1st, 4WD or 10-19.
_DRESSED_NUMBER = re.compile(
    r"[-+\u2212(]?[$€£]?\d+([.,'\s]\d{3})*([.,]\d+[^\d\s]{0,5})?(\s[^\d\s]{1,5}|[-)%])?"
)
_CLOCK = r"\d\d?:\d\d(:\d\d([.,:]\d+)?)?( ?[ap]m)?( ?(z|utc|gmt|[-+]\d\d:?\d\d))?"
_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|[a-z]{3})[-/.]\d\d(\d\d)?"
_STAMP = rf"(?i)\[?(({_DATE})([t ,_]+{_CLOCK})?|{_CLOCK})\]?"
_STAMP_NAME = (
    r"((unix|epoch|elapsed|host|system|utc|local) ?)?(date ?time|time|date|time ?stamp)"
    r"( (s|ms|us|ns|sec|seconds|millis|utc))?|.* (id|uuid|timestamp)"
    r"|id|uuid|index|idx|ts|epoch|millis|micros|seconds elapsed|unnamed 0|#"
)
_LOOSE_DIGIT = re.compile(r"(?<!\w)\d|^#")
_THOUSANDS = re.compile(r"(?<!\S)[-+]?[1-9]\d{0,2}[.,]\d{3}(?!\S)")
_HUNDREDS = re.compile(r"(?<!\S)[-+]?\d{3}(?!\S)")


def count(row: Row, kind: int) -> int:
    return [cell.kind for cell in row].count(kind)


def is_numeric(cell: Cell) -> bool:
    """Whether the cell belongs in a column of numbers, even if it cannot be read as one."""
    if cell.kind == Kind.TEXT:
        return bool(_DRESSED_NUMBER.fullmatch(cell.text))
    return cell.kind in (Kind.NUMBER, Kind.INFINITE)


def is_word(cell: Cell) -> bool:
    return cell.kind == Kind.TEXT and not is_numeric(cell)


def census(cells: Row) -> tuple[int, int]:
    """How many of the cells are numeric, and how many are words."""
    kinds = [cell.kind for cell in cells]
    texts = kinds.count(Kind.TEXT)
    words = texts and sum(map(is_word, cells))
    return kinds.count(Kind.NUMBER) + kinds.count(Kind.INFINITE) + texts - words, words


def is_stamp(cell: Cell) -> bool:
    """Whether the cell is written as a date or a time of day."""
    # The pattern takes longer to compile than a row takes to answer, so most cells never meet it.
    if cell.kind != Kind.TEXT or not cell.text.lstrip("[")[:1].isdigit():
        return False
    likely = ":" in cell.text or sum(map(cell.text.count, "-/.")) > 1
    return likely and bool(re.fullmatch(_STAMP, cell.text))


def is_doubtful(cell: Cell) -> bool:
    """Whether one cell fails to tell if its column holds numbers or words."""
    spoiled = is_word(cell) and _LOOSE_DIGIT.search(cell.text) and not is_stamp(cell)
    return cell.kind == Kind.EMPTY or bool(spoiled)


def names_a_stamp(name: str) -> bool:
    """Whether a column's name marks it as a time or an id.

    >>> [names_a_stamp(name) for name in ("Time (s)", "userId", "reaction_time", "grid")]
    [True, True, False, False]
    """
    words = re.sub(r"[(\[].*|[\s_.:/-]+|(?<=[a-z])(?=[A-Z])", " ", name).lower().split()
    return bool(re.fullmatch(_STAMP_NAME, " ".join(words)))


def holds_text(column: Sequence[Cell]) -> bool:
    numbers, words = census(column)
    return words > numbers


def best_split(line: bytes) -> tuple[Dialect, list[Cell]]:
    """The way to cut a line that leaves the most numbers and the fewest words."""
    has_keys = b":" in line or b"=" in line
    splits = [
        (dialect, cells)
        for separator in "\t;,| "
        if separator == "," or separator.encode() in line
        for dialect in (Dialect(separator), Dialect(separator, keyed=True))[: 1 + has_keys]
        if (cells := split(line, dialect))
        and (not dialect.keyed or any(cell.key and cell.kind == Kind.NUMBER for cell in cells))
    ]
    if len(splits) == 1:
        return splits[0]
    return max(splits, key=lambda found: _merit(*found), default=(Dialect(","), []))


def _merit(dialect: Dialect, row: Row) -> tuple[int, ...]:
    numbers, words = census(row)
    words -= sum(map(is_stamp, row))
    # Any sentence splits at spaces, so they come last unless they leave little but numbers.
    likely = dialect.separator != " " or (numbers >= 2 and words <= 1)
    several = len(row) > 1 or dialect.keyed
    quotes = "".join(cell.text for cell in row).count('"')  # a wrong cut leaves them in the cells
    gain = numbers - words if numbers else len(row)
    return several and likely, several, -quotes, numbers > 0, gain


def decimal_marks(separator: str, columns: Sequence[Row]) -> str:
    """The decimal mark of these numbers; both, where semicolons make either likely."""
    numbers = [[cell.text for cell in cells if cell.kind == Kind.NUMBER] for cells in columns]
    texts = [" ".join(column) for column in numbers]
    whole = " ".join(texts)
    if separator != ";" and "," not in whole:
        return "."
    telling = _THOUSANDS.sub("", whole)
    if telling.count(",") != telling.count("."):
        return max(".,", key=telling.count)
    if separator != ";":
        return "."
    mark, other = ",." if "," in whole else ".,"
    # Beside 950, the mark in 1.400 groups digits, and such a number is to be refused.
    if any(mark in text and _HUNDREDS.search(text) for text in texts):
        return other
    return mark if mark in whole else ".,"
