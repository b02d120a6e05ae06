"""The one rule by which a column is found by its name."""

import unicodedata
from collections import Counter
from collections.abc import Sequence


def normalized(text: str) -> str:
    """One spelling for texts that look the same: composed accents, and ordinary spaces."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def folded(name: str) -> str:
    """A name without the differences that people do not mean.

    >>> folded("Petal Width") == folded("petal_width")
    True
    """
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", "").split())


def all_folded(names: Sequence[str]) -> list[str]:
    """Each name folded, in one pass."""
    together = folded("\0".join(names)).split("\0")
    return together if len(together) == len(names) else list(map(folded, names))


def find_names(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Where each wanted name is: exactly, or else as the only one left that folds to the same.

    >>> find_names(["x", "X", "Petal Width"], ["petal_width", "X"])
    [None, 1, 0]
    """
    exact = {name: index for index, name in enumerate(names)}
    places = [exact.get(name) for name in wanted]
    if None not in places:
        return places
    taken = set(places)
    free = [(name, index) for index, name in enumerate(all_folded(names)) if index not in taken]
    lacking = [(name, slot) for slot, name in enumerate(all_folded(wanted)) if places[slot] is None]
    alike, uses = dict(free), Counter(name for name, _ in free + lacking)
    for name, slot in lacking:
        if uses[name] == 2:
            places[slot] = alike.get(name)
    return places


def find_name(name: str, names: Sequence[str]) -> int | None:
    return find_names([name], names)[0]
