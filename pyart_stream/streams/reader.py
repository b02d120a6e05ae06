"""Reads a source of text into blocks of rows that a model takes as they are."""

import time
from collections.abc import Callable, Generator, Iterator
from functools import lru_cache

import numpy as np

from .._core.rows import Dialect, Scan, Status, split
from ..models.table import Coded, Table
from . import faults, json_rows, record
from .cells import NOISE
from .discovery import Start, TableFinder
from .layout import Layout, lay_out
from .lines import Lines, whole_lines
from .messages import InputError, OptionError, Report, counted, printable, quoted, to_stderr
from .rows import PAUSE, Mask, Rows
from .schema import Request, folded, normalized
from .sources import Source

SILENCE_SECONDS = 5.0
_NOISE_BYTES = 64
_PLAIN_BYTES = bytes(range(32, 127)) + b"\t\r\n"
_NO_LABEL, _CUT = int(Status.NO_LABEL), int(Status.CUT)
_FRESH = PAUSE._replace(fresh=True)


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
        self._told = set() if told is None else told
        self._name = printable(source.name)
        self._limit = faults.RateLimit()
        self._finder: TableFinder | None = TableFinder(self.request, source.live)
        self._header: list[str] = []
        self._json: Dialect | None = None
        self._mark_line = -1  # the last comment line of a recording; its header follows
        self._lines_read = self._noise = 0

    @property
    def _is_record(self) -> bool:
        return self._mark_line > 0

    def __iter__(self) -> Iterator[Rows]:
        opened = time.monotonic()
        for lines in whole_lines(self._watch_for_noise()):
            if lines.suspect:
                yield _FRESH
            yield from self._read(lines if self._json is None else _from_json(lines))
            if not lines.text or self._finder:
                if not self.n_usable and time.monotonic() > opened + SILENCE_SECONDS:
                    self._hint_at_baud()
                yield PAUSE
        while (finder := self._finder) and (start := finder.finish()) and start.columns:
            yield from self._begin(start)
        if not self.n_usable:
            raise InputError(f"{self._name} has no usable row{self._why_no_rows()}.")

    def _read(self, lines: Lines) -> Iterator[Rows]:
        text, at = lines.text, 0
        while at < len(text):
            is_mark = (self._is_record or not self._lines_read) and text.startswith(record.MARK, at)
            if self._finder is None and not is_mark and self._lines_read != self._mark_line:
                stop = text.find(b"\n" + record.MARK, at) + 1 if self._is_record else 0
                at = yield from self._scan(text, at, stop or len(text), lines.suspect)
                continue
            end = text.index(b"\n", at)
            line, at = text[at:end], end + 1
            if (
                self._finder
                and not (self._json or is_mark)
                and (found := json_rows.dialect_of(line))
            ):
                self._json = found
                yield from self._read(_from_json(lines._replace(text=line + text[end:])))
                return
            self._lines_read += 1
            if is_mark:
                self._mark_line = self._lines_read
                self._adopt(lambda: record.recorded_layout(line, self.request))  # noqa: B023
                yield _FRESH
            elif self._finder:
                start = self._finder.add(self._lines_read, line, lines.suspect, self._json)
                if start and start.columns:
                    yield from self._begin(start)

    def _begin(self, start: Start) -> Iterator[Rows]:
        """Lay the table out, and read the lines that were held back to find it."""
        for note in start.notes:
            self._report(f"{self._name}: {note}")
        self._adopt(lambda: lay_out(start, self.request))
        lines_read = self._lines_read
        for line in start.lines:
            self._lines_read = line.number - 1
            if line.after_cut and line is not start.lines[0]:
                yield PAUSE._replace(cuts=(0,))
            yield from self._read(Lines(line.text + b"\n", line.suspect))
        if start.ends_in_cut:
            yield PAUSE._replace(cuts=(0,))
        self._lines_read = lines_read

    def _adopt(self, make: Callable[[], Layout]) -> None:
        try:
            layout = self.layout = make()
        except (InputError, OptionError) as error:
            raise type(error)(f"{self._name}: {error}") from None
        self._tell_once(layout.describe())
        self._finder = None
        self._scanner = layout.scanner(layout.features, layout.schema.text)
        self._kept = [*{*layout.kept, *(layout.left_out if self.request.keep_left_out else ())}]
        self._keeper = self._kept and layout.scanner(self._kept, range(len(self._kept)))
        repeats = not (layout.dialect.keyed or self._is_record)
        self._header = [folded(name) for name in layout.keys if name and repeats]
        self.request = self.request._replace(schema=layout.schema, categorical=())

    def _scan(self, text: bytes, at: int, stop: int, suspect: bool) -> Generator[Rows, None, int]:
        """Yield one block of rows from `text[at:stop]`, and return where it ends."""
        assert self.layout
        schema, scan = self.layout.schema, self._scanner.scan(text, at, stop)
        values, labels, usable = scan.values, scan.labels, _all_true(len(scan.records))
        is_row = None
        cuts: tuple[int, ...] = ()
        noisy = NOISE.search("".join(map("".join, scan.words.values())))
        if suspect or noisy or len(values) < len(usable) or self._may_hold_header():
            status = scan.records["status"]
            stored = status <= _NO_LABEL
            usable = _without_rows(stored, scan, NOISE.search)
            if suspect:
                is_row = usable & (status != _NO_LABEL)
            else:
                is_row, scan = self._sift(scan, stored, usable, text, at)
            usable = usable & is_row
            values, labels = values[usable[stored]], labels[usable[stored]]
            is_cut = (status == _CUT) & (scan.records["line"] < scan.lines) & (not suspect)
            cuts, usable = tuple(np.cumsum(usable)[is_cut].tolist()), usable[is_row]

        if scan.unlabelled and not suspect and "unlabelled" not in self._told:
            where = self._where(
                scan.records["line"][(scan.records["status"] == _NO_LABEL).argmax()]
            )
            self._tell_once(
                f"{where}: rows without the label column are only predicted.", "unlabelled"
            )
        self._lines_read += scan.lines
        self.n_usable += len(values)
        self.n_comments += scan.comments
        words = {slot: found and self._words(found) for slot, found in scan.words.items()}
        classes = Coded(labels, words.pop(schema.n_features, []))
        features = Table(values, schema.names, words, schema.text)
        rows = Rows(features, classes, usable, suspect, cuts=cuts)
        yield rows._replace(kept=self._kept_text(text, at, stop, is_row)) if self._kept else rows
        return at + scan.bytes_used

    def _words(self, found: list[str]) -> list[str]:
        return list(map(normalized, map(record.unescaped, found) if self._is_record else found))

    def _kept_text(self, text: bytes, at: int, stop: int, is_row: Mask | None) -> dict[int, Coded]:
        """A second scan, of the same lines, that takes the kept columns as words."""
        assert self._keeper
        scan = self._keeper.scan(text, at, stop)
        codes = np.full((len(scan.records), len(self._kept)), -1, np.intp)
        codes[scan.records["status"] <= _NO_LABEL] = np.nan_to_num(scan.values, nan=-1)
        codes = codes if is_row is None else codes[is_row]
        return {
            column: Coded(codes[:, slot], self._words(scan.words[slot]))
            for slot, column in enumerate(self._kept)
        }

    def _may_hold_header(self) -> bool:
        """Whether a repeated header would scan as a row."""
        assert self.layout
        schema = self.layout.schema
        return bool(self._header and len(schema.text) == schema.n_features)

    def _sift(
        self, scan: Scan, stored: Mask, usable: Mask, text: bytes, at: int
    ) -> tuple[Mask, Scan]:
        """Report the bad rows. Returns which records are data rows, and the scan, cut short if a
        header puts the columns in another order."""
        assert self.layout
        clear, is_row = usable, scan.records["status"] != _CUT
        if self._may_hold_header():
            clear = usable & _without_rows(stored, scan, lambda word: folded(word) in self._header)
        for index in np.flatnonzero(is_row & ~clear).tolist():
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
        for line in (first, last):
            if reason := faults.unreadable(line.text):
                return f": in line {line.number}, {reason}"
        return f": it ends with {quoted(last.text.decode(errors='replace'))}, a header or title"

    def _where(self, line_in_block: int) -> str:
        return f"{self._name}, line {self._lines_read + int(line_in_block) + 1}"

    def _tell_once(self, message: str, topic: str = "") -> None:
        if (topic or message) not in self._told:
            self._told.add(topic or message)
            self._report(message)


@lru_cache(maxsize=1)
def _all_true(count: int) -> Mask:
    mask = np.ones(count, np.bool_)
    mask.flags.writeable = False
    return mask


def _without_rows(stored: Mask, scan: Scan, unwanted: Callable[[str], object]) -> Mask:
    """`stored`, less the rows that hold an unwanted word."""
    kept = stored
    for slot, words in scan.words.items():
        if codes := [code for code, word in enumerate(words) if unwanted(word)]:
            column = scan.values[:, slot] if slot < scan.values.shape[1] else scan.labels
            kept = kept.copy()
            kept[stored] &= ~np.isin(column, codes)
    return kept


def _from_json(lines: Lines) -> Lines:
    return lines._replace(text=b"\n".join(map(json_rows.rewritten, lines.text.split(b"\n"))))
