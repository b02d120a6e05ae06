"""Where printed characters stand against the writing lines."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple


class Proportions(NamedTuple):
    """In heights of a capital, upward from the baseline. `play` is how far hands differ."""

    top: float
    bottom: float
    width: float
    play: float = 0.12


_GROUPS = {
    "ABCDEFGHJKLNPQRTYbdhk#&@": Proportions(1.0, 0.0, 0.65),
    "OSUVXZ023456789t": Proportions(0.9, 0.0, 0.65),
    "MW": Proportions(0.9, 0.0, 0.95),
    "I1": Proportions(0.9, 0.0, 0.25),
    "l!": Proportions(1.0, 0.0, 0.2),
    "i": Proportions(0.85, 0.0, 0.2, 0.14),
    "acenorsuvxz": Proportions(0.5, 0.0, 0.5, 0.1),
    "mw": Proportions(0.5, 0.0, 0.75, 0.1),
    "gpqy": Proportions(0.5, -0.55, 0.5, 0.14),
    "f": Proportions(1.0, -0.15, 0.6, 0.18),
    "j": Proportions(0.9, -0.5, 0.45, 0.16),
    "/": Proportions(1.1, -0.1, 0.6, 0.16),
    "()[]?": Proportions(1.1, -0.1, 0.45, 0.16),
    "$%": Proportions(1.1, -0.15, 0.75, 0.16),
    "+*<>": Proportions(0.8, 0.1, 0.65, 0.16),
    "=": Proportions(0.6, 0.2, 0.55, 0.14),
    "-": Proportions(0.4, 0.35, 0.5, 0.14),
    ".": Proportions(0.1, 0.05, 0.05, 0.14),
    ",": Proportions(0.1, -0.3, 0.15, 0.16),
    ":": Proportions(0.7, 0.1, 0.15, 0.16),
    ";": Proportions(0.7, -0.35, 0.25, 0.18),
    "'": Proportions(1.15, 0.8, 0.15, 0.16),
    '"': Proportions(1.15, 0.8, 0.3, 0.16),
}
_KNOWN = {character: place for group, place in _GROUPS.items() for character in group}
_ANYWHERE = Proportions(0.85, 0.0, 0.7, 0.3)
_ACCENT = 0.35
_ABOVE = 230  # Unicode's combining class of the marks that stand over a letter


@lru_cache(maxsize=4096)
def proportions(label: str) -> Proportions:
    """Those of any label. An accented letter is its plain one, with room for the accent."""
    if label in _KNOWN:
        return _KNOWN[label]
    plain, *marks = list(unicodedata.normalize("NFD", label) or " ")
    if plain not in _KNOWN or not all(map(unicodedata.combining, marks)):
        return _ANYWHERE
    top, bottom, width, play = _KNOWN[plain]
    if unicodedata.combining(marks[0]) != _ABOVE:
        return Proportions(top, bottom - _ACCENT, width, play)
    return Proportions(top if plain in "ij" else top + _ACCENT, bottom, width, play)
