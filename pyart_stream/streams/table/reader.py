"""Reads a source of text into blocks of rows that a model takes as they are."""

import re
from collections.abc import Callable, Generator, Iterator
from functools import partial

from ..._core.rows import Dialect, is_comment
from ..messages import InputError, OptionError, Report, counted, printable, to_stderr
from ..sources.baud import with_baud_hint
from ..sources.opening import Source
from . import faults, json_rows, record
from .discovery import TableFinder
from .heading import Start
from .layout import Layout
from .lines import Lines, whole_lines
from .matching import lay_out
from .replay import recorded_layout
from .rows import CUT, FRESH, PAUSE, Rows
from .scanning import TableScanner
from .schema import Request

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
        self._table: TableScanner | None = None
        self._json: Dialect | None = None
        self._mark_line = -1  # the last comment line of a recording; its header follows
        self._lines_read = 0

    @property
    def blank(self) -> frozenset[int] | None:
        """As in a Request, after the rows so far."""
        return self._table.blank if self._table else self.request.blank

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
            if self._table and not (finder or is_mark) and self._lines_read != self._mark_line:
                stop = text.find(b"\n" + record.MARK, at) + 1 if is_record else 0
                at = yield from self._scan(self._table, lines, at, stop or len(text))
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
        request, is_device = self.request, self.source.baud is not None
        blank = self.blank
        if blank is None:
            blank = frozenset(() if request.schema else range(layout.schema.n_features))
        self._table = TableScanner(layout, self._notes, blank, request.keep_left_out, is_device)
        self._finder = None
        self.request = request._replace(schema=layout.schema, categorical=())

    def _scan(
        self, table: TableScanner, lines: Lines, at: int, stop: int
    ) -> Generator[Rows, None, int]:
        """Yield one block of rows from the text between two places, and return where it ends."""
        rows, scan = table.scan(lines.text, at, stop, lines.suspect, self._where)
        if scan.comments:
            self._skip_comments(scan.comments, lines.text, at, at + scan.bytes_used)
        self._lines_read += scan.lines
        self.n_usable += len(rows.labels.codes)
        self.n_bad += len(rows.usable) - len(rows.labels.codes)
        yield rows
        if table.reordered:
            self._finder = TableFinder(self.request, live=True)
        elif layout := table.next_layout:
            self._adopt(lambda _: layout)
        return at + scan.bytes_used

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
