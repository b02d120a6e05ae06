"""Reads a source of text into blocks of rows that a model takes as they are."""

from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import groupby

from ..._core.rows import is_comment
from ..messages import InputError, OptionError, Report, counted, printable, to_stderr
from ..sources.baud import with_baud_hint
from ..sources.opening import Source
from . import faults, record
from .columns import lay_out
from .comments import find_row_among, with_rows_quoted
from .formats import with_arff_as_csv
from .forms import Line
from .header import Head, find_head
from .joining import with_keys_joined, with_quoted_breaks_joined
from .labels import LabelCheck
from .layout import Layout, Request
from .lines import Lines, TableError, whole_lines
from .rows import FRESH, PAUSE, Names, Rows
from .sample import Sample
from .scanner import TableScanner
from .senders import Senders

Reading = Generator[Rows, None, bytes]  # yields rows, and returns the text that it left


class RowReader:
    r"""Iterates over a source's rows in blocks, with an empty block whenever it pauses.

    Bad rows are counted and go to `report`. A source that ends with no usable row raises
    InputError, and a request that its columns cannot meet raises OptionError. Readers that share
    a `told` set do not repeat each other's notes.

    A live source is laid out by its first plain row. With `start_over`, the rows that follow may
    correct that, so that it ends up read as a file would be. The function is to undo all that came
    of the rows so far, or else to return False. They then come again, as `repeated`.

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
        start_over: Callable[[], bool] | None = None,
    ) -> None:
        self.source = source
        self.request = self._asked = request or Request()  # the first gains the table's schema
        self.layout: Layout | None = None
        self.n_usable = self.n_bad = self.n_comments = 0
        self._notes = faults.Notes(report, set() if told is None else told)
        self._labels = LabelCheck(self.request.classes, self._notes)
        self._name = printable(source.name)
        self._is_awaited = source.live and self.request.prompt
        self._start_over = start_over if self._is_awaited and not self.request.schema else None
        self._sample: Sample | None = Sample(self.request, self._is_awaited)
        self._first_guess: object = None  # while it may be corrected
        self._table: TableScanner | None = None
        self._mark_line = -1  # the last comment line of a recording; its header follows
        self._lines_read = 0
        self._senders = source.subscription and Senders(
            source.subscription, self._name, lambda: self.request, self._notes
        )

    @property
    def blank(self) -> frozenset[int] | None:
        """As in a Request, after the rows so far."""
        return self._table.blank if self._table else self.request.blank

    @property
    def may_start_over(self) -> bool:
        return self._start_over is not None

    def __iter__(self) -> Iterator[Rows]:
        if self.source.ink and not self.source.live:
            raise InputError(f"{self._name} is a directory, not a table.")
        try:
            yield from self._rows()
        except (TableError, OptionError) as error:
            kind = OptionError if isinstance(error, OptionError) else InputError
            raise kind(f"{self._name}: {error}") from None
        if not self.n_usable:
            raise InputError(f"{self._name} has no usable row: {self._why_no_rows()}.")

    def _rows(self) -> Iterator[Rows]:
        chunks = with_baud_hint(self.source, self._has_rows, self._notes.say)
        if self._senders:
            chunks = self._senders.lines(chunks)
        blocks = with_arff_as_csv(whole_lines(chunks))
        if not self._is_awaited:  # or a stray quote would hold up the answers
            blocks = with_quoted_breaks_joined(blocks)
        schema = self.request.schema
        for lines in with_keys_joined(blocks, schema and schema.n_features):
            yield from self._read(lines)
            if lines.text and self._start_over and self._sample and self._sample.has_clear_row:
                yield from self._follow(self._sample, final=False)
            if not lines.text or self._sample:
                yield PAUSE
        while sample := self._sample:
            yield from self._follow(sample, final=True)
            if self._sample is sample:
                break

    def _has_rows(self) -> bool:
        return self.n_usable > 0 or bool(self._sample and self._sample.has_rows_of_numbers)

    def _read(self, lines: Lines) -> Iterator[Rows]:
        while text := lines.text:
            is_first = self._sample is not None and not (self._sample.lines or self._table)
            if (is_first or self._mark_line > 0) and text.startswith(record.MARK):
                mark, _, text = text.partition(b"\n")
                self._mark_line = self._lines_read = self._lines_read + 1
                self._sample = None
                self._adopt(record.recorded_layout(mark, self.request))
                yield FRESH
            elif self._lines_read == self._mark_line:
                text, self._lines_read = text.partition(b"\n")[2], self._lines_read + 1
            elif self._sample:
                text = yield from self._hold(self._sample, lines)
            else:
                text = yield from self._scan(lines)
            lines = lines._replace(text=text)

    # ---- Until the table is known ----

    def _hold(self, sample: Sample, lines: Lines) -> Reading:
        text, at = lines.text, 0
        while at < len(text) and self._sample is sample:
            end = text.index(b"\n", at) + 1
            sample.add(lines._replace(text=text[at:end]))
            at = end
            if sample.is_complete or (sample.has_clear_row and not self._start_over):
                yield from self._follow(sample, final=sample.is_complete)
        if self._is_awaited and self._sample is sample and not sample.has_marked_rows:
            sample.review_comments(final=False)
            if sample.has_marked_rows and sample.has_clear_row:
                yield from self._follow(sample, final=sample.is_complete)
        return text[at:]

    def _follow(self, sample: Sample, final: bool) -> Iterator[Rows]:
        """Lay the table out as the held lines show it, and read those that have not been read."""
        head, read_before = find_head(sample, final), self._lines_read
        had_marked_rows = self.layout is not None and self.layout.form.marked
        unanswered = set() if had_marked_rows else {line.number for line in sample.marked}
        try:
            layout = head and self._layout_if_new(head)
        except TableError:
            if final or not (head and head.form.dialect.json):
                raise
            layout = None  # its features may come in a later row
        if head and layout:
            self._begin(head, layout, sample.lines)
        elif not self._first_guess:
            if sample.is_complete:
                sample.drop_early_lines()
            return
        goes_on = self._start_over is not None and not final
        self._sample = None
        unread = [line for line in sample.lines if line.number > self._lines_read]
        for is_repeating, run in groupby(
            unread, lambda line: line.number <= read_before and line.number not in unanswered
        ):
            self._notes.is_repeating = is_repeating
            for lines in _blocks(run):
                yield from self._read(lines)
        self._notes.is_repeating = False
        if goes_on and self._start_over:
            self._sample = sample
        else:
            self._start_over = self._first_guess = None

    def _layout_if_new(self, head: Head) -> Layout | None:
        if not self._first_guess:
            layout = lay_out(head, self.request)
            self._first_guess = _essence(head, layout) if self._start_over else None
            return layout
        try:
            layout = lay_out(head, self._asked)
        except OptionError:  # the first rows left no such doubt
            return None
        if _essence(head, layout) == self._first_guess:
            return None
        if not (self._start_over and self._start_over()):
            self._start_over = None
            return None
        self._notes.once(f"{self._name}: later rows show more, so the first are read again.")
        self._first_guess, self.request, self._table = _essence(head, layout), self._asked, None
        self.n_usable = self.n_bad = self.n_comments = 0
        return layout

    def _begin(self, head: Head, layout: Layout, held: Iterable[Line]) -> None:
        for note in head.notes:
            self._notes.once(f"{self._name}: {note}")
        self._adopt(layout)
        for line in held:
            if line.number < head.first_row and is_comment(line.text):
                self._lines_read = line.number - 1
                self._skip_comments(1, line.text, 0, len(line.text))
        self._lines_read = head.first_row - 1

    def _adopt(self, layout: Layout) -> None:
        self.layout = layout
        self._notes.once(layout.describe())
        request, is_device, blank = self.request, self.source.baud is not None, self.blank
        if blank is None:
            blank = frozenset(() if request.schema else range(layout.schema.n_features))
        self._table = TableScanner(layout, self._notes, blank, request.keep_left_out, is_device)
        self.request = request._replace(schema=layout.schema, categorical=())

    # ---- Rows ----

    def _scan(self, lines: Lines) -> Reading:
        """Up to a recording's next comment line, or to a header in another order."""
        assert self.layout
        text = with_rows_quoted(self.layout.form.wrapping.removed(lines.text), self.layout)
        at, first_line = 0, self._lines_read
        stop = (self._mark_line > 0 and text.find(b"\n" + record.MARK) + 1) or len(text)
        if lines.suspect:
            yield FRESH._replace(repeated=self._notes.is_repeating)
        while at < stop and (table := self._table):
            rows, scan = table.scan(
                text, at, stop, lines.suspect, self._where, self._senders_ahead()
            )
            if self._senders and not self._senders.may_cut:
                rows = rows._replace(cuts=())
            if not table.layout.recorded:
                may_be_cut = lines.unended and table.layout.ends_in_label
                rows = self._labels.checked(rows, may_be_cut, self._where(0))
            if scan.comments:
                self._skip_comments(scan.comments, text, at, at + scan.bytes_used)
            at += scan.bytes_used
            self._lines_read += scan.lines
            self.n_usable += len(rows.labels.codes)
            self.n_bad += len(rows.usable) - len(rows.labels.codes)
            yield rows._replace(repeated=True) if self._notes.is_repeating else rows
            if table.reordered:
                self._sample = Sample(self.request, True, self._lines_read)
                self._start_over = self._first_guess = None
                return lines.text.split(b"\n", self._lines_read - first_line)[-1]
            if table.next_layout:
                self._adopt(table.next_layout)
        return text[stop:]

    def _senders_ahead(self) -> Callable[[list[int]], Names] | None:
        if self._senders and self._senders.subscription.is_keyed:
            return partial(self._senders.devices, self._lines_read)
        return None

    def _skip_comments(self, count: int, text: bytes, at: int, stop: int) -> None:
        self.n_comments += count
        if "comment" in self._notes.told:
            return
        assert self.layout
        if (found := find_row_among(text, at, stop, self.layout)) is not None:
            where = self._where(text.count(b"\n", at, found))
            message = f"{where} starts with #, so it is a comment. In a row, quote such a cell."
            self._notes.once(message, "comment")

    def _why_no_rows(self) -> str:
        if self.n_bad:
            return f"{counted(self.n_bad, 'row')} could not be read"
        held = self._sample.lines if self._sample else ()
        if self._sample and (first := self._sample.first):
            last = next((line for line in reversed(held) if not line.is_blank), first)
            return faults.why_no_table(first, last)
        has_comments = self.n_comments or any(is_comment(line.text) for line in held)
        return "it holds only comments" if has_comments else "it is empty"

    def _where(self, line_in_block: int) -> str:
        if self._senders:
            return self._senders.origin(self._senders.devices(self._lines_read, [line_in_block])[0])
        return f"{self._name}, line {self._lines_read + line_in_block + 1}"


def _essence(head: Head, layout: Layout) -> object:
    """What decides how the rows are read."""
    return head.first_row, layout._replace(filled=frozenset(), remarks=())


def _blocks(lines: Iterable[Line]) -> Iterator[Lines]:
    """Lines together again, but for those that came alone."""
    for (suspect, unended), run in groupby((line.raw for line in lines), lambda raw: raw[1:]):
        if suspect:
            yield from run
        else:
            yield Lines(b"".join(raw.text for raw in run), suspect, unended)
