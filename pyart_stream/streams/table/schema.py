"""What a model expects of its input, and what the caller asks of it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

LABEL_WORDS = ("label", "class", "target")


class Schema(NamedTuple):
    """The features of a table, and where they and its label were."""

    n_features: int
    names: tuple[str, ...] | None = None
    text: frozenset[int] = frozenset()
    label_name: str | None = None
    label_slot: int | None = None  # how many columns come before the label
    skipped: tuple[int, ...] = ()  # the columns left out, not counting the label's

    @property
    def width(self) -> int:
        """The fields in a row without its label."""
        return self.n_features + len(self.skipped)


class Request(NamedTuple):
    """How to read a table. A column is given by name, by number from 1, or as first or last.

    `label` may also be "none". Without it the label is looked for, and if `needs_label` it must be
    found. With a `schema` the input has to have those features. `columns` are the only features
    and `ignore` are none; both take ranges such as 2-5. The text of `keep` comes with each row.
    """

    label: str | None = None
    categorical: Sequence[str] = ()
    schema: Schema | None = None
    needs_label: bool = True
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    keep_left_out: bool = False
    guess_label: bool = True  # whether a lone column of words may be the label
    prompt: bool = True  # whether a pipe's first row is wanted before more rows can confirm it
    blank: frozenset[int] | None = None  # features that may yet turn out to be words; all, if new

    @property
    def no_label(self) -> bool:
        return self.label is not None and self.label.lower() == "none"

    @property
    def label_names(self) -> set[str]:
        """The folded names that mark a line as a header."""
        if self.schema and self.schema.label_name:
            return {folded(self.schema.label_name)}
        if self.label is None:
            return set(LABEL_WORDS)
        if self.no_label or position(self.label, 1) is not None:
            return {"label", "class"}  # "target" is also a likely name for a class
        return {folded(self.label)}


def position(column: str, width: int) -> int | None:
    """The index that a number, first or last stands for; None for a name."""
    if re.fullmatch(r"-?[0-9]{1,9}", column):
        return int(column) - 1
    return {"first": 0, "last": width - 1}.get(column.lower())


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


def find_name(name: str, names: Sequence[str]) -> int | None:
    """Where `name` is, exactly or else as the only one that folds to the same."""
    if name in names:
        return names.index(name)
    wanted, others = folded(name), all_folded(names)
    return others.index(wanted) if others.count(wanted) == 1 else None
