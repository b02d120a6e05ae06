"""How a line is best cut into cells, and what a column of cells holds."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._core.rows import Cell, Dialect, Kind, split
from ...models.stamps import is_stamp
from ...models.table import Floats
from .wrapping import BARE, UNIT, Wrapping, wrappings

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
_THOUSANDS = r"(?<!\S)[-+]?[1-9]\d{0,2}[.,]\d{3}(?!\S)"
_SENTENCE_WORDS = 4
_PER_SECOND = 1, 1e3, 1e6, 1e9
_FEWEST_TICKS = 6  # rows that can show a clock
_MANY_TICKS = 16  # and that show one though it jitters, or now and then skips or starts again


class Form(NamedTuple):
    """How the lines of a table are written."""

    dialect: Dialect
    wrapping: Wrapping = BARE

    def cut(self, line: bytes) -> list[Cell]:
        return split(self.wrapping.removed(line), self.dialect)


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


# ---- Lines ----


def best_cut(line: bytes) -> tuple[Form, list[Cell]]:
    """JSON, or else the way to cut a line that leaves the most numbers and the fewest words."""
    cuts = _cuts(line, BARE)
    form, cells = cuts[0] if len(cuts) == 1 else max(cuts, key=_merit)
    may_be_wrapped = form.dialect.separator == " " or form.dialect.keyed or len(cells) < 2
    if not (form.dialect.json and cells) and (may_be_wrapped or any(map(is_spoiled, cells))):
        cuts += [
            cut for wrapping in wrappings(line) if wrapping != BARE for cut in _cuts(line, wrapping)
        ]
        return max(cuts, key=_merit)
    return form, cells


def _cuts(line: bytes, wrapping: Wrapping) -> list[tuple[Form, list[Cell]]]:
    text = wrapping.removed(line)
    if (start := text.lstrip(b" \t"))[:1] in (b"{", b"["):
        json = Dialect(",", start.lstrip(b"[ ")[:1] == b"{", ".", json=True)
        cells = split(text, json)
        if cells or re.match(rb'[\[ ]*\{ *"', start):  # if it is no row, the message says why
            return [(Form(json, wrapping), cells)]
    has_keys = b":" in text or b"=" in text
    return [
        (Form(dialect, wrapping), cells)
        for separator in "\t;,| "
        if separator == "," or separator.encode() in text
        for dialect in (Dialect(separator), Dialect(separator, keyed=True))[: 1 + has_keys]
        if (cells := split(text, dialect)) or dialect == Dialect(",")
        if not dialect.keyed or any(cell.key and cell.kind == Kind.NUMBER for cell in cells)
    ]


def _merit(cut: tuple[Form, Cells]) -> tuple[int, ...]:
    dialect, row = cut[0].dialect, cut[1]
    texts = [cell for cell in row if cell.kind == Kind.TEXT and not is_stamp(cell.text)]
    numbers, words = count(row, Kind.NUMBER) + count(row, Kind.INFINITE), census(texts)[1]
    # Any sentence splits at spaces, so they come last unless they leave little but numbers.
    likely = (
        dialect.separator != " " or (numbers >= 2 and words <= 1) or (dialect.keyed and not texts)
    )
    several = len(row) > 1 or dialect.keyed
    quotes = "".join(cell.text for cell in row).count('"')  # a wrong cut leaves them in the cells
    unnamed = sum(not cell.key for cell in row if cell.text) if dialect.keyed else 0
    has_numbers = numbers + len(texts) > words
    unnamed += sum(cell.text.endswith(":") for cell in texts)  # or a name with no value
    gain = numbers - words - 2 * unnamed if has_numbers else len(row)
    left_over = sum(map(is_spoiled, texts)), sum(len(cell.key) for cell in row)
    is_json = dialect.json and (dialect.keyed or len(row) > 1)
    return (
        is_json,
        several and likely,
        several,
        -quotes,
        has_numbers,
        gain,
        *(-n for n in left_over),
    )


def decimal_marks(separator: str, columns: Sequence[Cells]) -> str:
    """The decimal mark of these numbers; both, where semicolons make either likely."""
    texts = list(map(_numbers_in, columns))
    whole = " ".join(texts)
    if separator != ";" and "," not in whole:
        return "."
    telling = re.sub(_THOUSANDS, "", whole)
    if telling.count(",") != telling.count("."):
        return max(".,", key=telling.count)
    if separator != ";":
        return "."
    mark, other = ",." if "," in whole else ".,"
    # Beside 950, the mark in 1.400 groups digits, and such a number is to be refused.
    if any(mark in text and re.search(r"(?<!\S)[-+]?\d{3}(?!\S)", text) for text in texts):
        return other
    return mark if mark in whole else ".,"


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


def _numbers_in(column: Cells) -> str:
    return " ".join(cell.text for cell in column if cell.kind == Kind.NUMBER)


def may_group_digits(column: Cells) -> bool:
    """Whether each number is one such as 1.400, whose mark may not be a decimal one."""
    return bool(re.fullmatch(r"( ?[-+]?[1-9]\d?[.,]\d{3})+", _numbers_in(column)))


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
    is_mixed = any(
        0 < len(x) < len(column) and count(column, Kind.NUMBER)
        for x, column in zip(lettered, columns, strict=True)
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
