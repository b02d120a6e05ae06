"""Reads a source of text into blocks of rows that a model takes as they are."""

import time
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.rows import Dialect, Scan, Status, split
from ..models.table import Coded, Table
from . import faults
from .cells import NOISE
from .discovery import Start, TableFinder
from .layout import Layout, lay_out
from .lines import Lines, whole_lines
from .messages import (
    InputError,
    OptionError,
    Report,
    counted,
    printable,
    quoted,
    to_stderr,
)
from .schema import Request, folded, normalized
from .sources import Source

SILENCE_SECONDS = 5.0
_NOISE_BYTES = 64
_PLAIN_BYTES = bytes(range(32, 127)) + b"\t\r\n"
_NO_LABEL = int(Status.NO_LABEL)

Mask = NDArray[np.bool_]


class Rows(NamedTuple):
    """A block of data rows. `usable` has an entry for each; the rest holds the usable ones.

    A `suspect` row was the first after a port opened. It may be answered, but never learned.
    """

    features: Table
    labels: Coded
    usable: Mask
    suspect: bool = False


_PAUSE = Rows(Table(np.empty((0, 0))), Coded(np.empty(0, np.int32), ()), np.empty(0, np.bool_))


class RowReader:
    r"""Iterates over a source's rows in blocks, with an empty block whenever it pauses.

    Bad rows are counted and go to `report`. A source that ends with no usable row raises
    InputError, and a request that its columns cannot meet raises OptionError. Readers that share
    a `told` set do not repeat each other's notes.

    >>> source = Source([b"x;y;label\n1,5;2;a\n"])
    >>> rows = [block for block in RowReader(source, report=print) if len(block.usable)]
    Label: column 'label'. 2 features: x, y. Numbers have decimal commas.
    >>> rows[0].features.values.tolist(), rows[0].labels.values
    ([[1.5, 2.0]], ['a'])
    """

    def __init__(
        self,
        source: Source,
        request: Request | None = None,
        report: Report = to_stderr,
        told: set[str] | None = None,
    ) -> None:
        self.source = source
        self.request = request or Request()  # gains a schema once the table is found
        self.layout: Layout | None = None
        self.n_usable = self.n_bad = self.n_comments = 0
        self._report = report
        self._name = printable(source.name)
        self._limit = faults.RateLimit()
        self._finder: TableFinder | None = TableFinder(self.request, source.live)
        self._lines_read = self._noise = 0
        self._told = set() if told is None else told
        self._header: list[str] = []

    def __iter__(self) -> Iterator[Rows]:
        opened = time.monotonic()
        for lines in whole_lines(self._watch_for_noise()):
            yield from self._read(lines)
            if not lines.text or self._finder:
                if not self.n_usable and time.monotonic() > opened + SILENCE_SECONDS:
                    self._hint_at_baud()
                yield _PAUSE
        while (finder := self._finder) and (start := finder.finish()) and start.columns:
            yield from self._begin(start)
        if not self.n_usable:
            raise InputError(f"{self._name} has no usable row{self._why_no_rows()}.")

    def _read(self, lines: Lines) -> Iterator[Rows]:
        text, at = lines.text, 0
        while at < len(text):
            if self._finder is None:
                at = yield from self._scan(text, at, lines.suspect)
                continue
            end = text.index(b"\n", at)
            self._lines_read += 1
            start = self._finder.add(self._lines_read, text[at:end], lines.suspect)
            at = end + 1
            if start and start.columns:
                yield from self._begin(start)

    def _begin(self, start: Start) -> Iterator[Rows]:
        """Lay the table out, and read the lines that were held back to find it."""
        for note in start.notes:
            self._report(f"{self._name}: {note}")
        try:
            layout = lay_out(start, self.request)
        except (InputError, OptionError) as error:
            raise type(error)(f"{self._name}: {error}") from None
        self._tell_once(layout.describe())
        self.layout, self._scanner, self._finder = layout, layout.scanner(), None
        self._header = [folded(name) for name in layout.keys if name and not layout.dialect.keyed]
        label = self.request.label if layout.schema.label_slot is None else None
        self.request = Request(label, (), layout.schema, self.request.needs_label)

        lines_read = self._lines_read
        for line in start.lines:
            self._lines_read = line.number - 1
            yield from self._read(Lines(line.text + b"\n", line.suspect))
        self._lines_read = lines_read

    def _scan(self, text: bytes, at: int, suspect: bool) -> Generator[Rows, None, int]:
        """Yield one block of rows from `text[at:]`, and return where it ends."""
        assert self.layout
        schema = self.layout.schema
        scan = self._scanner.scan(memoryview(text)[at:])
        status = scan.records["status"]
        stored = status <= _NO_LABEL
        usable = _without_rows(stored, scan, NOISE.search)
        if suspect:
            is_row = usable & (status != _NO_LABEL)
        else:
            is_row, scan = self._sift(scan, stored, usable, text, at)
        usable = usable & is_row

        values, labels = scan.values, scan.labels
        if np.count_nonzero(usable) < len(values):
            values, labels = values[usable[stored]], labels[usable[stored]]
        if "unlabelled" not in self._told and (short := usable & (status == _NO_LABEL)).any():
            where = self._where(scan.records["line"][short.argmax()])
            self._tell_once(
                f"{where}: rows without the label column are only predicted.", "unlabelled"
            )
        self._lines_read += scan.lines
        self.n_usable += len(values)
        self.n_comments += scan.comments
        words = {slot: [normalized(word) for word in found] for slot, found in scan.words.items()}
        classes = Coded(labels, words.pop(schema.n_features, []))
        features = Table(values, schema.names, words, schema.text)
        yield Rows(features, classes, usable[is_row], suspect)
        return at + scan.bytes_used

    def _sift(
        self, scan: Scan, stored: Mask, usable: Mask, text: bytes, at: int
    ) -> tuple[Mask, Scan]:
        """Report the bad rows. Returns which records are rows and not headers, and the scan, cut
        short if a header puts the columns in another order."""
        assert self.layout
        schema = self.layout.schema
        if self._header and len(schema.text) == schema.n_features:  # a header scans as a row
            clear = _without_rows(stored, scan, lambda word: folded(word) in self._header) & usable
        else:
            clear = usable
        is_row = np.ones(len(usable), np.bool_)
        for index in np.flatnonzero(~clear).tolist():
            line, offset, status, cell = scan.records[index].item()
            row = text[at + offset : text.index(b"\n", at + offset)]
            names = self._as_header(row, self.layout.dialect)
            if names == self._header != []:
                is_row[index] = False
            elif names:
                is_row[index:] = False
                self._finder = TableFinder(self.request, live=True)
                return is_row, scan._replace(bytes_used=offset, lines=line)
            elif not usable[index]:
                self.n_bad += 1
                if self._limit.allows():
                    reason = faults.explain(row, status, cell, self.layout)
                    self._report(f"{self._where(line)}: {reason}. The row was skipped.")
                    if self._limit.exhausted:
                        self._tell_once("From here on, most bad rows are only counted.")
        return is_row, scan

    def _as_header(self, row: bytes, dialect: Dialect) -> list[str]:
        """The names in a line, if they are the header's."""
        if not self._header or self._header[0] not in folded(row.decode(errors="replace")):
            return []
        names = [folded(cell.text) for cell in split(row, dialect) if cell.text]
        return names if sorted(names) == sorted(self._header) else []

    def _watch_for_noise(self) -> Iterator[bytes | None]:
        for chunk in self.source.chunks:
            if chunk and self.source.baud and not self.n_usable:
                self._noise += len(chunk.translate(None, _PLAIN_BYTES))
                if self._noise >= _NOISE_BYTES:
                    self._hint_at_baud()
            yield chunk

    def _hint_at_baud(self) -> None:
        if self.source.baud:
            self._tell_once(
                f"{self._name} sends no readable rows at {self.source.baud} baud. "
                "Check the board's rate and pass --baud."
            )

    def _why_no_rows(self) -> str:
        if not self._finder or not self._finder.first:
            return (
                f": {counted(self.n_bad, 'row')} could not be read"
                if self.n_bad
                else ": it is empty"
            )
        first, last = self._finder.first, self._finder.lines[-1]
        if reason := faults.unreadable(first.text):
            return f": in line {first.number}, {reason}"
        return f": it ends with {quoted(last.text.decode(errors='replace'))}, a header or title"

    def _where(self, line_in_block: int) -> str:
        return f"{self._name}, line {self._lines_read + int(line_in_block) + 1}"

    def _tell_once(self, message: str, topic: str = "") -> None:
        if (topic or message) not in self._told:
            self._told.add(topic or message)
            self._report(message)


def _without_rows(stored: Mask, scan: Scan, unwanted: Callable[[str], object]) -> Mask:
    """`stored`, less the rows that hold an unwanted word."""
    kept = stored
    for slot, words in scan.words.items():
        if codes := [code for code, word in enumerate(words) if unwanted(word)]:
            column = scan.values[:, slot] if slot < scan.values.shape[1] else scan.labels
            kept = kept.copy()
            kept[stored] &= ~np.isin(column, codes)
    return kept
