"""What the next character costs, given those before: words, case, numbers and punctuation."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from .lexicon import WordList, lexicon

_WEIGHT = 0.48
_UNLISTED = 0.1  # the share of words that no list has
_OWN_WORD = 0.001  # the probability of each of the user's words
_INITIAL = 0.3  # the chance that a capital is no word's beginning, as in B52 or J. Smith
_REMEMBERED = 50_000


class _Next(NamedTuple):
    """The odds of each kind of character. After a letter the word list says when words end."""

    small: float
    capital: float
    digit: float
    mark: float
    space: float


_AFTER = {
    "space": _Next(0.68, 0.22, 0.06, 0.04, 0.0),
    "space after capitals": _Next(0.15, 0.75, 0.06, 0.04, 0.0),
    "space after number": _Next(0.3, 0.2, 0.4, 0.1, 0.0),
    "small": _Next(1.0, 0.0002, 0.0005, 0.15, 0.85),
    "initial": _Next(0.7, 0.3, 0.1, 0.15, 0.85),
    "capitals": _Next(0.0005, 1.0, 0.005, 0.15, 0.85),
    "digit": _Next(0.003, 0.003, 0.6, 0.18, 0.2),
    "opening": _Next(0.35, 0.3, 0.25, 0.03, 0.07),
    "closing": _Next(0.02, 0.03, 0.01, 0.1, 0.84),
    "joining": _Next(0.5, 0.2, 0.15, 0.03, 0.12),
    "mark in number": _Next(0.02, 0.02, 0.6, 0.06, 0.3),
}
_SPACE_AFTER = {
    "capitals": "space after capitals",
    "digit": "space after number",
    "mark in number": "space after number",
}
_IN_WORD = ("small", "initial", "capitals")
_OPENING = {'"': 0.25, "(": 0.2, "$": 0.1, "-": 0.05, "'": 0.04, "&": 0.04, "#": 0.03}
_FOLLOWING = {".": 0.35, ",": 0.25, "-": 0.07, "!": 0.05, "?": 0.05, '"': 0.05, ":": 0.04}
_FOLLOWING |= {")": 0.04, "'": 0.001}
_IN_NUMBER = {".": 0.2, ",": 0.15} | dict.fromkeys("-/:)%", 0.08) | dict.fromkeys("+=*(", 0.04)
_ANY_MARK = 0.015
_CLOSING = '.,!?:;)]"'


class Context(NamedTuple):
    """All that matters of the text so far. `letters` are the word's, in lower case."""

    kind: str = "space"
    letters: str = ""
    unlisted: float = _UNLISTED  # the probability of those letters in a word that no list has


class Language:
    def __init__(self, language: str | None, own_words: Iterable[str]) -> None:
        self._listed, self._spelling = lexicon(language)
        self._own = WordList({word.lower(): _OWN_WORD for word in own_words})
        self.step = lru_cache(_REMEMBERED)(self._step)

    def _step(self, context: Context, label: str) -> tuple[float, Context]:
        """The cost of a label or a space, and the context after it."""
        cost = 0.0
        for character in label:
            chance, context = self._next(context, character)
            cost -= _WEIGHT * math.log(chance) if chance else -math.inf
        return cost, context

    def _next(self, context: Context, character: str) -> tuple[float, Context]:
        kind, odds = context.kind, _AFTER[context.kind]
        in_word = kind in _IN_WORD
        if character.isalpha() or (in_word and character == "'"):
            chance, letters, unlisted = self._spell(context, character.lower())
            if character.isupper():
                kind, chance = "capitals" if in_word else "initial", chance * odds.capital
            elif character != "'":
                kind, chance = "small", chance * odds.small
            return chance, Context(kind, letters, unlisted)
        ending = self._spell(context, " ")[0] if in_word else 1.0
        if character == " ":
            return ending * odds.space, Context(_SPACE_AFTER.get(kind, "space"))
        if kind == "initial":
            ending = max(ending, _INITIAL)
        if character.isdigit():
            return ending * odds.digit / 10, Context("digit")
        if kind.startswith("space"):
            return odds.mark * _OPENING.get(character, _ANY_MARK), Context("opening")
        if kind == "digit":
            return odds.mark * _IN_NUMBER.get(character, _ANY_MARK), Context("mark in number")
        chance = ending * odds.mark * _FOLLOWING.get(character, _ANY_MARK)
        return chance, Context("closing" if character in _CLOSING else "joining")

    def _spell(self, context: Context, letter: str) -> tuple[float, str, float]:
        """The letter's chance, in a mixture of the listed words and all others."""
        _, before, unlisted = context
        spelled, letters = self._spelling.chance(before, letter), before + letter
        if not unlisted:  # it has left the lists, so only its last letters matter
            return spelled, letters[-2:], 0.0
        listed = self._in_lists(letters)
        chance = (listed + unlisted * spelled) / (self._in_lists(before) + unlisted)
        return (chance, letters, unlisted * spelled) if listed else (chance, letters[-2:], 0.0)

    def _in_lists(self, prefix: str) -> float:
        return self._listed.chance(prefix) + self._own.chance(prefix)
