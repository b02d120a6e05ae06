"""Turns the lines of a table whose layout is known into rows, and reports those that are none."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain

import numpy as np

from ..._core.rows import Scan, Status, split
from ...models.table import Coded, Floats, Table
from . import faults, record
from .cells import NOISE
from .layout import Layout
from .rows import Mask, Rows, for_all
from .schema import all_folded, folded, normalized


class TableScanner:
    """It stops before a line that changes the table, and says how: `reordered`, or `next_layout`.

    `blank` are the features that have had no value, and so may yet turn out to hold words.
    """

    def __init__(
        self,
        layout: Layout,
        notes: faults.Notes,
        blank: frozenset[int],
        keep_left_out: bool,
        is_device: bool,
    ) -> None:
        self.layout, self._notes, schema = layout, notes, layout.schema
        # A board's word among numbers is an error message.
        self.blank = frozenset() if is_device else blank - schema.text - layout.filled
        self.reordered = False
        self.next_layout: Layout | None = None
        self._scanner = layout.scanner(layout.features, schema.text)
        may_be_sheet = not (layout.dialect.keyed or layout.recorded)
        if may_be_sheet and not is_device:
            self._scanner.watch_for_totals()
        self._kept = [*{*layout.kept, *(layout.left_out if keep_left_out else ())}]
        self._keeper = self._kept and layout.scanner(self._kept, range(len(self._kept)))
        self._header = [folded(name) for name in layout.keys if name and may_be_sheet]
        # Where all the columns hold words, the header would pass for a row if it came again.
        self._header_words = set(self._header if len(schema.text) == schema.n_features else ())

    def scan(
        self, text: bytes, at: int, stop: int, suspect: bool, where: Callable[[int], str]
    ) -> tuple[Rows, Scan]:
        """One block of rows from `text[at:stop]`. `where` names a line, counting from 0."""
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
                is_row, scan = self._sift(scan, usable, text, at, where)
            usable = usable & is_row
            values, labels = values[usable[stored]], labels[usable[stored]]
            is_cut = (status == Status.CUT) & (scan.records["line"] < scan.lines) & (not suspect)
            cuts, usable = tuple(np.cumsum(usable)[is_cut].tolist()), usable[is_row]

        if self.blank:
            self.blank = _still_blank(self.blank, values)
        words = {slot: found and self._words(found) for slot, found in scan.words.items()}
        classes = Coded(labels, words.pop(schema.n_features, []))
        features = Table(values, schema.names, words, schema.text)
        rows = Rows(features, classes, usable, suspect, False, cuts)
        if self._kept:
            rows = rows._replace(kept=self._kept_text(text, at, stop, is_row))
        return rows, scan

    def _is_clean(self, scan: Scan) -> bool:
        """Whether every line is a usable row, and there is nothing to say of any."""
        if len(scan.values) < len(scan.records):
            return False
        if scan.unlabelled and "unlabelled" not in self._notes.told:
            return False
        if not any(scan.words.values()):
            return True
        words = [*chain(*scan.words.values())]
        if self._header_words and not self._header_words.isdisjoint(all_folded(words)):
            return False
        return not NOISE.search("".join(words))

    def _words(self, found: list[str]) -> list[str]:
        words = normalized("\n".join(found)).split("\n")
        return list(map(record.unescaped, words)) if self.layout.recorded else words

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

    def _sift(
        self, scan: Scan, usable: Mask, text: bytes, at: int, where: Callable[[int], str]
    ) -> tuple[Mask, Scan]:
        """Report the bad rows. Returns which records are data rows, and the scan, cut short if the
        table changes."""
        statuses = scan.records["status"]
        clear, is_row = usable, statuses != Status.CUT
        if names := self._header_words:
            stored = statuses <= Status.NO_LABEL
            clear = usable & _without_rows(stored, scan, lambda word: folded(word) in names)
        if "unlabelled" not in self._notes.told:
            clear = clear & (statuses != Status.NO_LABEL)
        for index in np.flatnonzero(is_row & ~clear).tolist():
            line, offset, status, cell = scan.records[index].item()
            row = text[at + offset : text.index(b"\n", at + offset)]
            header = self._as_header(row)
            self.reordered = header not in ([], self._header)
            if not (header or usable[index]):
                self.next_layout = self._layout_for(row, status, scan, usable[:index])
            if self.reordered or self.next_layout:
                is_row[index:] = False
                return is_row, scan._replace(bytes_used=offset, lines=line, comments=line - index)
            if header:
                is_row[index] = False
            elif status == Status.TOTALS:
                is_row[index] = False
                self._notes.say(f"{where(line)} was skipped as a row of totals.")
            elif not usable[index]:
                self._notes.bad_row(
                    where(line), partial(faults.explain, row, status, cell, self.layout)
                )
            elif status == Status.NO_LABEL:
                message = f"{where(line)}: rows without the label column are only predicted."
                self._notes.once(message, "unlabelled")
        return is_row, scan

    def _layout_for(self, row: bytes, status: int, scan: Scan, usable_above: Mask) -> Layout | None:
        """The layout that mends a row with a new JSON key, or with a blank feature's first word."""
        layout = self.layout
        if (
            status in (Status.BAD_KEY, Status.BAD_WIDTH)
            and layout.dialect.literal
            and layout.dialect.keyed
        ):
            return None if faults.unreadable(row) else layout.with_keys_of(row)
        slots = self.blank and status == Status.BAD_NUMBER and layout.first_words(row, self.blank)
        if not slots or faults.unreadable(row):
            return None
        above = usable_above[scan.records["status"][: len(usable_above)] <= Status.NO_LABEL]
        is_blank = _still_blank(slots, scan.values[: len(above)][above]) == slots
        return layout.with_words(slots) if is_blank else None

    def _as_header(self, row: bytes) -> list[str]:
        """The names in a line, if they are the header's."""
        if not self._header or self._header[0] not in folded(row.decode(errors="replace")):
            return []
        names = [folded(cell.text) for cell in split(row, self.layout.dialect) if cell.text]
        return names if sorted(names) == sorted(self._header) else []


@lru_cache(maxsize=1)
def _all_true(count: int) -> Mask:
    mask = np.ones(count, np.bool_)
    mask.flags.writeable = False
    return mask


def _still_blank(slots: frozenset[int], values: Floats) -> frozenset[int]:
    return frozenset(slot for slot in slots if np.isnan(values[:, slot]).all())


def _without_rows(stored: Mask, scan: Scan, unwanted: Callable[[str], object]) -> Mask:
    """`stored`, less the rows that hold an unwanted word."""
    kept = stored
    for slot, words in scan.words.items():
        if codes := [code for code, word in enumerate(words) if unwanted(word)]:
            column = scan.values[:, slot] if slot < scan.values.shape[1] else scan.labels
            kept = kept.copy()
            kept[stored] &= ~np.isin(column, codes)
    return kept
