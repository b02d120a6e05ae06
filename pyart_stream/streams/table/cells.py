"""What a cell, a row or a column of cells holds."""

import re
from collections.abc import Sequence

import numpy as np

from ..._core.rows import Cell, Kind
from ...models.stamps import is_stamp
from ...models.table import Floats
from .wrapping import UNIT

Cells = Sequence[Cell]

# Bytes that were not UTF-8, and control characters other than the tab.
NOISE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\ufffd]")

# Meant as a number, but dressed: 1.234,5 or $12 or (3.5) or 12 cm or 0x1F. Not 1st, 4WD or 10-19.
_DRESSED_NUMBER = (
    r"[-+\u2212(]?[$€£]?\d+([.,'\s]\d{3})*([.,]\d+[^\d\s]{0,5})?(\s[^\d\s]{1,4}|[-)%])?"
    rf"|-?\d\d+({UNIT})|-?0[xX][\da-fA-F]+"
)
_RANGE_OR_VERSION = (
    r"[(\[<>=]*-?[\d.]+ ?(-|to|,) ?-?[\d.]+[)\]]?|[<>=]+ ?[\d.]+|\w*(\.\d+){2,}|[vV].*"
)
_SENTENCE_WORDS = 4
_PER_SECOND = 1, 1e3, 1e6, 1e9
_FEWEST_TICKS = 6  # rows that can show a clock
_MANY_TICKS = 16  # and that show one though it jitters, or now and then skips or starts again


def count(cells: Cells, kind: int) -> int:
    return [cell.kind for cell in cells].count(kind)


def is_mostly_digits(text: str) -> bool:
    return sum(map(str.isdigit, text)) > max(1, sum(map(str.isalpha, text)))


def _has_fraction(text: str) -> bool:
    has_point = "." in text and re.search(r"\d\.\d", text)
    return bool(has_point) and not re.fullmatch(_RANGE_OR_VERSION, text[:100])


def is_numeric(cell: Cell) -> bool:
    """Whether the cell belongs in a column of numbers, even if it cannot be read as one."""
    text = cell.text
    if cell.kind != Kind.TEXT:
        return cell.kind in (Kind.NUMBER, Kind.INFINITE)
    if not any(map(str.isdigit, text[:200])) or is_stamp(text):
        return False
    if text.count(" ") < _SENTENCE_WORDS and is_mostly_digits(text) and _has_fraction(text):
        return True
    return not text[0].isalpha() and bool(re.fullmatch(_DRESSED_NUMBER, text))


def is_word(cell: Cell) -> bool:
    return cell.kind == Kind.TEXT and not is_numeric(cell)


def is_spoiled(cell: Cell) -> bool:
    """Whether it is text with a number in it, which leaves open what its column holds."""
    has_number = cell.kind == Kind.TEXT and re.search(r"(?<!\w)\d|^#", cell.text)
    return bool(has_number) and not is_stamp(cell.text)


def census(cells: Cells) -> tuple[int, int]:
    """How many of the cells are numeric, and how many are words."""
    kinds = [cell.kind for cell in cells]
    texts = kinds.count(Kind.TEXT)
    words = texts and sum(map(is_word, cells))
    return kinds.count(Kind.NUMBER) + kinds.count(Kind.INFINITE) + texts - words, words


# ---- Rows ----


def is_scale(row: Cells, least: float = 0) -> bool:
    """Whether its numbers go one way in about even steps, as wavelengths and positions do."""
    numbers = numbers_of(row)
    if len(numbers) < 3 or not least <= numbers.min() <= numbers.max() < 1e9:
        return False
    steps = np.diff(numbers) * np.sign(numbers[1] - numbers[0])
    return bool(steps.min() > 0 and steps.max() <= 4 * steps.min())


def repeats_itself(row: Cells) -> bool:
    words = [cell.text for cell in row if cell.text]
    return len(set(words)) < len(words)


def has_gaps_or_brackets(row: Cells) -> bool:
    return any(cell.text in ("", "-") or cell.text[0] in "([" for cell in row)


# ---- Columns ----


def numbers_in(column: Cells) -> str:
    return " ".join(cell.text for cell in column if cell.kind == Kind.NUMBER)


def may_group_digits(column: Cells) -> bool:
    """Whether each number is one such as 1.400, whose mark may not be a decimal one."""
    return bool(re.fullmatch(r"( ?[-+]?[1-9]\d?[.,]\d{3})+", numbers_in(column)))


def holds_words(column: Cells) -> bool:
    """Among words, `3 days` is one more. But fractions that keep changing are measurements."""
    numbers, words = census(column)
    if not words:
        return False
    measured = {x.text for x in column if x.text.count(" ") < 2 and _has_fraction(x.text)}
    if len(measured) >= max(_FEWEST_TICKS, len(column) / 2):
        return False
    return words > numbers or not (measured or count(column, Kind.NUMBER))


def holds_sentences(column: Cells) -> bool:
    if not count(column, Kind.TEXT):
        return False
    texts = [cell.text for cell in column if cell.text]
    sentences = {text for text in texts if text.count(" ") + 1 >= _SENTENCE_WORDS}
    return 2 * len(sentences) > len(texts)


def hexadecimal_in(columns: Sequence[Cells]) -> Cell | None:
    """A cell which shows that all these columns are hexadecimal, though some look decimal."""
    lettered = [[cell for cell in column if cell.kind == Kind.TEXT] for column in columns]
    cells = [cell for column in columns for cell in column if cell.text] if any(lettered) else []
    examples = [cell for column in lettered for cell in column if len(cell.text) > 1]
    if 4 * len(examples) < max(len(cells), 1):
        return None
    is_mixed = len(examples) > 1 and any(
        count(column, Kind.TEXT) and count(column, Kind.NUMBER) for column in columns
    )
    is_padded = any(re.fullmatch(r"0\d+", cell.text) for cell in cells)
    is_hex = all(re.fullmatch(r"[\da-fA-F]+", cell.text) for cell in cells)
    return examples[0] if is_hex and (is_mixed or is_padded) else None


def numbers_of(cells: Cells) -> Floats:
    return np.array([float(x.text.replace(",", ".")) for x in cells if x.kind == Kind.NUMBER])


@np.errstate(all="ignore")
def is_clock(column: Cells) -> bool:
    """Whether the column rises at a steady pace, or is Unix time."""
    values = numbers_of(column)
    if len(values) < max(_FEWEST_TICKS, len(column)):
        return False
    steps = np.diff(values)
    is_unix_time = any(1e9 < values[0] / unit < values[-1] / unit < 3e9 for unit in _PER_SECOND)
    if is_unix_time and steps.min() >= 0:
        return True
    pace, slack = np.sort(steps)[len(steps) // 2], 0.5 if len(values) >= _MANY_TICKS else 0.1
    steady, falls = steps[abs(steps - pace) < slack * pace], np.count_nonzero(steps <= 0)
    if 4 * len(steady) < 3 * len(steps) or falls > len(values) // (2 * _MANY_TICKS):
        return False
    # A slow signal may rise as long, but it bends, where a clock only jitters.
    early, late = np.array_split(steady, 2)
    return bool(abs(early.mean() - late.mean()) <= abs(np.diff(steady)).mean() + pace / 100)
