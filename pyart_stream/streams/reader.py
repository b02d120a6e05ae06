"""Reads a source of text into blocks of rows that a model takes as they are."""

import re
from collections.abc import Callable, Generator, Iterator
from functools import lru_cache, partial
from itertools import chain

import numpy as np

from .._core.rows import Dialect, Scan, Status, is_comment, split
from ..models.table import Coded, Table
from . import faults, json_rows, record
from .baud import with_baud_hint
from .cells import NOISE
from .discovery import TableFinder
from .heading import Start
from .layout import Layout
from .lines import Lines, whole_lines
from .matching import lay_out
from .messages import InputError, OptionError, Report, counted, printable, to_stderr
from .replay import recorded_layout
from .rows import CUT, FRESH, PAUSE, Mask, Rows, for_all
from .schema import Request, all_folded, folded, normalized
from .sources import Source

_ROW_AS_COMMENT = re.compile(rb"^#\w[\w -]*[,;\t|][^\n\d]*\d", re.MULTILINE)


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
        self._notes = faults.Notes(report, set() if told is None else told)
        self._name = printable(source.name)
        is_awaited = self.request.prompt or source.baud is not None
        self._finder: TableFinder | None = TableFinder(self.request, source.live and is_awaited)
        self._header: list[str] = []
        self._json: Dialect | None = None
        self._mark_line = -1  # the last comment line of a recording; its header follows
        self._lines_read = 0

    @property
    def _is_record(self) -> bool:
        return self._mark_line > 0

    def __iter__(self) -> Iterator[Rows]:
        chunks = with_baud_hint(self.source, lambda: self.n_usable > 0, self._notes.say)
        for lines in whole_lines(chunks):
            if lines.suspect:
                yield FRESH
            yield from self._read(lines if self._json is None else json_rows.rewritten(lines))
            if not lines.text or self._finder:
                yield PAUSE
        while (finder := self._finder) and (start := finder.finish()) and start.columns:
            yield from self._begin(start, finder.after_cut)
        if not self.n_usable:
            raise InputError(f"{self._name} has no usable row: {self._why_no_rows()}.")

    def _read(self, lines: Lines) -> Iterator[Rows]:
        text, at = lines.text, 0
        while at < len(text):
            finder, is_record = self._finder, self._is_record
            is_mark = (is_record or not self._lines_read) and text.startswith(record.MARK, at)
            if finder is None and not is_mark and self._lines_read != self._mark_line:
                stop = text.find(b"\n" + record.MARK, at) + 1 if is_record else 0
                at = yield from self._scan(text, at, stop or len(text), lines.suspect)
                continue
            end = text.index(b"\n", at)
            line, at = text[at:end], end + 1
            if finder and not self._json and (dialect := json_rows.dialect_of(line)):
                self._json = dialect
                yield from self._read(json_rows.rewritten(lines._replace(text=line + text[end:])))
                return
            if is_skipped := finder and not is_mark and is_comment(line):
                self._skip_comments(1, line, 0, len(line))
            self._lines_read += 1
            if is_mark:
                self._mark_line = self._lines_read
                self._adopt(partial(recorded_layout, line))
                yield FRESH
            elif finder and not is_skipped:
                start = finder.add(self._lines_read, line, lines.suspect, self._json)
                if start and start.columns:
                    yield from self._begin(start, ends_in_cut=False)

    def _begin(self, start: Start, ends_in_cut: bool) -> Iterator[Rows]:
        """Lay the table out, and read the lines that were held back to find it."""
        for note in start.notes:
            self._notes.say(f"{self._name}: {note}")
        self._adopt(partial(lay_out, start))
        lines_read = self._lines_read
        for stretch in start.stretches():
            first = stretch[0]
            self._lines_read = first.number - 1
            if first.after_cut and first is not start.lines[0]:
                yield CUT
            yield from self._read(Lines(b"".join(x.text + b"\n" for x in stretch), first.suspect))
        if ends_in_cut:
            yield CUT
        self._lines_read = lines_read

    def _adopt(self, make: Callable[[Request], Layout]) -> None:
        try:
            layout = self.layout = make(self.request)
        except (InputError, OptionError) as error:
            raise type(error)(f"{self._name}: {error}") from None
        self._notes.once(layout.describe())
        self._finder, schema = None, layout.schema
        self._scanner = layout.scanner(layout.features, schema.text)
        may_be_sheet = not (layout.dialect.keyed or self._is_record)
        if may_be_sheet and self.source.baud is None:
            self._scanner.watch_for_totals()
        self._kept = [*{*layout.kept, *(layout.left_out if self.request.keep_left_out else ())}]
        self._keeper = self._kept and layout.scanner(self._kept, range(len(self._kept)))
        self._header = [folded(name) for name in layout.keys if name and may_be_sheet]
        # Where all the columns hold words, the header would pass for a row if it came again.
        self._header_words = set(self._header if len(schema.text) == schema.n_features else ())
        self.request = self.request._replace(schema=schema, categorical=())

    def _scan(self, text: bytes, at: int, stop: int, suspect: bool) -> Generator[Rows, None, int]:
        """Yield one block of rows from `text[at:stop]`, and return where it ends."""
        assert self.layout
        schema, scan = self.layout.schema, self._scanner.scan(text, at, stop)
        values, labels, usable = scan.values, scan.labels, _all_true(len(scan.records))
        is_row = None
        cuts: tuple[int, ...] = ()
        if suspect or not self._is_clean(scan):
            status = scan.records["status"]
            stored = status <= Status.NO_LABEL
            usable = _without_rows(stored, scan, NOISE.search)
            if suspect:
                is_row = usable & (status != Status.NO_LABEL)
            else:
                is_row, scan = self._sift(scan, usable, text, at)
            usable = usable & is_row
            values, labels = values[usable[stored]], labels[usable[stored]]
            is_cut = (status == Status.CUT) & (scan.records["line"] < scan.lines) & (not suspect)
            cuts, usable = tuple(np.cumsum(usable)[is_cut].tolist()), usable[is_row]

        if scan.comments:
            self._skip_comments(scan.comments, text, at, at + scan.bytes_used)
        self._lines_read += scan.lines
        self.n_usable += len(values)
        words = {slot: found and self._words(found) for slot, found in scan.words.items()}
        classes = Coded(labels, words.pop(schema.n_features, []))
        features = Table(values, schema.names, words, schema.text)
        rows = Rows(features, classes, usable, suspect, False, cuts)
        yield rows._replace(kept=self._kept_text(text, at, stop, is_row)) if self._kept else rows
        return at + scan.bytes_used

    def _is_clean(self, scan: Scan) -> bool:
        """Whether every line is a usable row, and there is nothing to say of any."""
        if len(scan.values) < len(scan.records):
            return False
        if scan.unlabelled and "unlabelled" not in self._notes.told:
            return False
        words = [*chain(*scan.words.values())]
        if self._header_words and not self._header_words.isdisjoint(all_folded(words)):
            return False
        return not (words and NOISE.search("".join(words)))

    def _words(self, found: list[str]) -> list[str]:
        words = normalized("\n".join(found)).split("\n")
        return list(map(record.unescaped, words)) if self._is_record else words

    def _kept_text(self, text: bytes, at: int, stop: int, is_row: Mask | None) -> dict[int, Coded]:
        """A second scan, of the same lines, that takes the kept columns as words."""
        assert self._keeper
        scan = self._keeper.scan(text, at, stop)
        stored = scan.records["status"] <= Status.NO_LABEL
        codes = for_all(np.nan_to_num(scan.values, nan=-1).astype(np.intp), stored, -1)
        codes = codes if is_row is None else codes[is_row]
        return {
            column: Coded(codes[:, slot], self._words(scan.words[slot]))
            for slot, column in enumerate(self._kept)
        }

    def _sift(self, scan: Scan, usable: Mask, text: bytes, at: int) -> tuple[Mask, Scan]:
        """Report the bad rows. Returns which records are data rows, and the scan, cut short if a
        header puts the columns in another order."""
        assert self.layout
        statuses = scan.records["status"]
        clear, is_row = usable, statuses != Status.CUT
        if names := self._header_words:
            stored = statuses <= Status.NO_LABEL
            clear = usable & _without_rows(stored, scan, lambda word: folded(word) in names)
        if "unlabelled" not in self._notes.told:
            clear = clear & (statuses != Status.NO_LABEL)
        for index in np.flatnonzero(is_row & ~clear).tolist():
            line, offset, status, cell = scan.records[index].item()
            row, where = text[at + offset : text.index(b"\n", at + offset)], self._where(line)
            header = self._as_header(row, self.layout.dialect)
            if header == self._header != []:
                is_row[index] = False
            elif header:
                is_row[index:] = False
                self._finder = TableFinder(self.request, live=True)
                return is_row, scan._replace(bytes_used=offset, lines=line, comments=line - index)
            elif status == Status.TOTALS:
                is_row[index] = False
                self._notes.say(f"{where} was skipped as a row of totals.")
            elif not usable[index]:
                self.n_bad += 1
                self._notes.bad_row(where, partial(faults.explain, row, status, cell, self.layout))
            elif status == Status.NO_LABEL:
                message = f"{where}: rows without the label column are only predicted."
                self._notes.once(message, "unlabelled")
        return is_row, scan

    def _as_header(self, row: bytes, dialect: Dialect) -> list[str]:
        """The names in a line, if they are the header's."""
        if not self._header or self._header[0] not in folded(row.decode(errors="replace")):
            return []
        names = [folded(cell.text) for cell in split(row, dialect) if cell.text]
        return names if sorted(names) == sorted(self._header) else []

    def _skip_comments(self, count: int, text: bytes, at: int, stop: int) -> None:
        self.n_comments += count
        if "comment" not in self._notes.told and (found := _ROW_AS_COMMENT.search(text, at, stop)):
            where = self._where(text.count(b"\n", at, found.start()))
            message = f"{where} starts with #, so it is a comment. In a row, quote such a cell."
            self._notes.once(message, "comment")

    def _why_no_rows(self) -> str:
        if self._finder and self._finder.first:
            return faults.why_no_table(self._finder.first, self._finder.lines[-1])
        if self.n_bad:
            return f"{counted(self.n_bad, 'row')} could not be read"
        return "it holds only comments" if self.n_comments else "it is empty"

    def _where(self, line_in_block: int) -> str:
        return f"{self._name}, line {self._lines_read + line_in_block + 1}"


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
