"""Feeds a Recognizer from sources of ink, as Feed does a model from tables."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ...models.table import Coded, Table
from ...recognize.character import Character
from ..learning import Feed
from ..messages import InputError
from ..sources.opening import Source
from ..table.faults import RateLimit
from ..table.rows import PAUSE, Rows
from .common import Entry
from .files import entries, no_ink

BLOCK_CHARACTERS = 1024


class InkFeed(Feed):
    """Its rows are the features of characters. `characters` holds those of the latest block."""

    settle = 1
    unit = "character"
    has_optional_features = True
    model: Any
    characters: Sequence[Character] = ()

    def raw_rows(self, *sources: Source) -> Iterator[Rows]:
        notes = RateLimit()

        def report(message: str) -> None:
            if notes.allows():
                self._report(message)

        self._check_params(self._rows([], None).features)
        for source in sources:
            found = source.ink or source.baud is not None  # a device may be stopped at any time
            yield PAUSE._replace(fresh=True)
            for block in _blocks(entries(source, report)):
                for entry in block:
                    if isinstance(entry, InputError):
                        report(f"{entry} The character was skipped.")
                rows = self._rows(block, source.label) if block else PAUSE
                found = found or bool(rows.usable.any())
                yield rows
            if not found:
                raise no_ink(source.name)

    def _rows(self, block: list[Entry], given_label: str | None) -> Rows:
        self.characters = [entry for entry in block if isinstance(entry, Character)]
        features, names = self.model.front_end.encode(self.characters, False)
        values: dict[Any, int] = {}
        codes = np.full(len(self.characters), -1)
        for index, character in enumerate(self.characters):
            label = character.label if given_label is None else given_label
            if label is not None and self._request.label != "none":
                codes[index] = values.setdefault(self.label_of(str(label)), len(values))
        usable = np.array([isinstance(entry, Character) for entry in block], np.bool_)
        return Rows(Table(features[:, 0], names), Coded(codes, list(values)), usable)


def _blocks(items: Iterable[Entry | None]) -> Iterator[list[Entry]]:
    """A block ends when it is full or the input pauses, and then may be empty."""
    block: list[Entry] = []
    for item in items:
        if item:
            block.append(item)
        if not item or len(block) == BLOCK_CHARACTERS:
            yield block
            block = []
    yield block
