"""What the streams have to tell a person: errors, notes, and users' text made safe to show."""

import re
import sys
from collections.abc import Callable, Sequence

Report = Callable[[str], None]

# Control characters, line separators, lone surrogates, and marks that reorder a terminal's text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*([=@].|[-+](?!(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?$).)")


class InputError(ValueError):
    """The input cannot be opened, or holds nothing that can be used."""


class OptionError(ValueError):
    """An option is missing, or contradicts the input or the model."""


def printable(text: object) -> str:
    r"""`text` with its control characters spelled out.

    >>> print(printable("a\x1b[2J\n"))
    a\x1b[2J\n
    """
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def quoted(text: object, limit: int = 40) -> str:
    whole = str(text)
    return f"'{printable(whole[:limit])}{'...' if len(whole) > limit else ''}'"


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would compute this cell. A number such as -1 is none."""
    return bool(_FORMULA.match(text))


def quoted_cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if re.search('[",;]', text) else text


def listed(items: Sequence[object], limit: int = 8) -> str:
    """The first few items, and how many follow.

    >>> listed("abcd", limit=2)
    'a, b and 2 more'
    """
    shown = ", ".join(printable(item) for item in items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def to_stderr(message: str) -> None:
    print(message, file=sys.stderr)
