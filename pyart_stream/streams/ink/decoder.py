"""Turns sources of ink into rows of features, one for each character."""

import os
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...models import Learner
from ...models.labels import as_coded
from ...models.table import Table
from ...recognize.character import Character
from ...recognize.ink import InkFrontEnd
from ..decoding import StartOver, check_mostly_good, check_params
from ..messages import InputError, Report
from ..sources.opening import Source
from ..table.faults import RateLimit
from ..table.layout import Layout, Request
from ..table.rows import FRESH, PAUSE, Rows
from .common import Entry
from .files import entries, no_ink
from .record import InkRecorder

BLOCK_CHARACTERS = 1024


class InkDecoder:
    layout: Layout | None = None
    schema = None
    n_comments = 0

    def __init__(
        self, model: Learner, front_end: InkFrontEnd, request: Request, report: Report
    ) -> None:
        self._front_end, self._has_labels = front_end, not request.no_label
        self._report, self._notes, self._is_prompt = report, RateLimit(), request.prompt
        self.characters: Sequence[Character] = ()  # of the latest block
        check_params(model, self._rows([]).features)

    def read(self, source: Source, start_over: StartOver | None = None) -> Iterator[Rows]:
        may_be_stopped = source.baud is not None or (source.ink and source.live)
        n_good = n_bad = 0
        yield FRESH
        for block in _blocks(entries(source, self._note)):
            for entry in block:
                if isinstance(entry, InputError):
                    self._note(f"{entry} The character was skipped.")
            rows = self._rows(block) if block else PAUSE
            n_good += len(rows.labels.codes)
            n_bad += len(rows.usable) - len(rows.labels.codes)
            yield rows
        if not (n_good or may_be_stopped):
            raise no_ink(source.name)
        if not self._is_prompt:
            check_mostly_good(source, n_good, n_bad, "character")

    def recorder(self, path: str | os.PathLike[str]) -> InkRecorder:
        return InkRecorder(path, lambda: self.characters)

    def _note(self, message: str) -> None:
        if self._notes.allows():
            self._report(message)

    def _rows(self, block: list[Entry]) -> Rows:
        self.characters = [entry for entry in block if isinstance(entry, Character)]
        features, names = self._front_end._encode(self.characters, False)
        given = (character.label if self._has_labels else None for character in self.characters)
        labels = [label if label is None else str(label) for label in given]
        usable = np.array([isinstance(entry, Character) for entry in block], np.bool_)
        return Rows(
            Table(features[:, 0], names), as_coded(labels, len(labels), may_be_absent=True), usable
        )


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
