"""How likely a word is to begin with some letters. A space stands for the end of a word."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from itertools import accumulate

import numpy as np

_FLATTENING = 0.7  # the power of a count: people write rarer words than film subtitles have
_SPELLING_WORDS = 30_000  # the commonest, from which the spelling of other words is learned
_LAST = chr(0x10FFFF)
_UNSEEN = 1 / 500  # the chance of a letter that the list lacks
_ANY_LETTER, _ANY_END = 1 / 30, 1 / 6  # with no list
_BORROWED = 10  # counts that a context takes from the next shorter one


class WordList:
    """Words in lower case, each with its probability."""

    def __init__(self, chances: Mapping[str, float]) -> None:
        ordered = sorted(chances)
        self._words = [f"{word} " for word in ordered]
        self._before = [0.0, *accumulate(map(chances.__getitem__, ordered))]

    def chance(self, prefix: str) -> float:
        first = bisect_left(self._words, prefix)
        return self._before[bisect_left(self._words, prefix + _LAST, first)] - self._before[first]


class Spelling:
    """Letter trigrams, for names and other words that no list has."""

    def __init__(self, words: list[str]) -> None:
        text = np.frombuffer(f"  {'  '.join(words)} ".encode("utf-32-le"), np.uint32)
        letters = np.flatnonzero(np.bincount(text))
        self._codes = {chr(letter): code for code, letter in enumerate(letters)} if words else {}
        codes, n = np.searchsorted(letters, text), len(letters)
        triples = (codes[:-2] * n + codes[1:-1]) * n + codes[2:]
        counts = np.bincount(triples, minlength=n**3).reshape(n, n, n)
        counts[:, 0, 0] = 0  # the padding between words
        self._chances = np.full(n, 1 / n)
        for seen in (counts.sum(axis=(0, 1)), counts.sum(axis=0), counts):
            totals = seen.sum(axis=-1, keepdims=True)
            self._chances = (seen + _BORROWED * self._chances) / (totals + _BORROWED)

    def chance(self, prefix: str, letter: str) -> float:
        """That the letter comes next."""
        first, second, third = map(self._codes.get, f"  {prefix}{letter}"[-3:])
        if third is not None and first is not None and second is not None:
            return float(self._chances[first, second, third])
        is_foreign = self._codes and third is None
        return _ANY_END if letter == " " else _UNSEEN if is_foreign else _ANY_LETTER


@cache
def lexicon(language: str | None) -> tuple[WordList, Spelling]:
    """From pyspellchecker's word frequencies."""
    if language is None:
        return WordList({}), Spelling([])
    try:
        from spellchecker import SpellChecker
    except ImportError as error:
        raise ImportError(
            "Word lists need pyspellchecker. In the project's folder, run: pip install '.[pad]'."
        ) from error
    known = sorted(SpellChecker.languages())
    if language not in known:
        raise ValueError(f"There is no word list for {language!r}. There are {', '.join(known)}.")
    counts = SpellChecker(language).word_frequency.dictionary
    words = list(counts)
    weights = np.fromiter(counts.values(), np.float64) ** _FLATTENING
    commonest = np.argsort(-weights, kind="stable")[:_SPELLING_WORDS]
    chances = dict(zip(words, (weights / weights.sum()).tolist(), strict=True))
    return WordList(chances), Spelling([words[place] for place in commonest])
