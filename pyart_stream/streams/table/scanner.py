"""Turns the lines of a table whose layout is known into rows, and reports those that are none."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

import numpy as np

from ..._core.rows import Column, Kind, Scan, Scanner, Status, split
from ...models.names import all_folded, folded, normalized
from ...models.table import Coded, Floats, Table
from . import faults, record
from .cells import NOISE, is_spoiled, is_word
from .layout import Layout
from .lines import TableError
from .rows import Mask, Names, Rows, decoded, for_all

_MOST_LEFT_OUT = 100  # past this, new keys are taken to be data, and no more are added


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
        self._dialect = layout.form.dialect
        self._scanner = self._scanner_of(layout.features, schema.text)
        may_be_sheet = not (self._dialect.keyed or layout.recorded)
        if may_be_sheet and not is_device:
            self._scanner.watch_for_totals()
        key = () if layout.key is None else (layout.key,)
        self._kept = [*{*layout.kept, *key, *(layout.left_out if keep_left_out else ())}]
        self._keeper = self._kept and self._scanner_of(self._kept, range(len(self._kept)))
        self._header = [folded(name) for name in layout.keys if name and may_be_sheet]
        # Where all the columns hold words, the header would pass for a row if it came again.
        self._header_words = set(self._header if len(schema.text) == schema.n_features else ())

    def _scanner_of(self, columns: Sequence[int], text: Iterable[int]) -> Scanner:
        """Reads these columns in order, those at the places `text` as words, and the label."""
        layout, words = self.layout, set(text)
        slots, label = {index: slot for slot, index in enumerate(columns)}, layout.label
        plan = [
            Column(slots.get(i, -1), slots.get(i) in words, k) for i, k in enumerate(layout.keys)
        ]
        if label is not None and label not in slots:
            plan[label] = Column(len(columns), True, layout.keys[label])
        to_words = _recorded_words if layout.recorded else _words
        return Scanner(
            self._dialect, plan, len(columns), label, layout.trailing_separator, to_words
        )

    def scan(
        self,
        text: bytes,
        at: int,
        stop: int,
        suspect: bool,
        where: Callable[[int], str],
        senders: Callable[[list[int]], Names] | None,
    ) -> tuple[Rows, Scan]:
        """One block of rows from `text[at:stop]`. `where` names a line, counting from 0, and
        `senders` the devices of lines."""
        schema, scan = self.layout.schema, self._scanner.scan(text, at, stop)
        values, labels, usable = scan.values, scan.labels, _all_true(len(scan.records))
        is_row = None
        cuts: tuple[int, ...] = ()
        has_odd_words = self._has_odd_words(scan)
        if has_odd_words:  # they are looked for only among the new ones
            self._scanner.forget_words()
        if suspect or has_odd_words or not self._has_only_plain_rows(scan):
            status = scan.records["status"]
            stored = status <= Status.NO_LABEL
            usable = _without_rows(stored, scan, NOISE.search) if has_odd_words else stored
            if suspect:
                is_row = usable & (status != Status.NO_LABEL)
            else:
                is_row, scan = self._sift(scan, usable, has_odd_words, text, at, where)
            usable = usable & is_row
            values, labels = values[usable[stored]], labels[usable[stored]]
            is_cut = (status == Status.CUT) & (scan.records["line"] < scan.lines) & (not suspect)
            cuts, usable = tuple(np.cumsum(usable)[is_cut].tolist()), usable[is_row]

        if self.blank:
            self.blank = _still_blank(self.blank, values)
        for slot in self.layout.maybe_grouped:
            self._check_grouping(slot, values[:, slot])
        classes = Coded(labels, scan.words.pop(schema.n_features, []))
        features = Table(values, schema.names, scan.words, schema.text)
        rows = Rows(features, classes, usable, suspect, False, cuts)
        if self._kept:
            rows = rows._replace(kept=self._kept_text(text, at, stop, is_row))
        if self.layout.key is not None:
            rows = rows._replace(devices=decoded(rows.kept[self.layout.key]))
        elif senders:
            lines = scan.records["line"] if is_row is None else scan.records["line"][is_row]
            rows = rows._replace(devices=senders(lines.tolist()))
        return rows, scan

    def _has_only_plain_rows(self, scan: Scan) -> bool:
        """Whether every line is a row, and there is nothing to say of any."""
        is_news = scan.unlabelled and "unlabelled" not in self._notes.told
        return len(scan.values) == len(scan.records) and not is_news

    def _has_odd_words(self, scan: Scan) -> bool:
        """Noise, or the header's own."""
        if not (words := scan.new_words):
            return False
        if self._header_words and not self._header_words.isdisjoint(all_folded(words)):
            return True
        return bool(NOISE.search("".join(words)))

    def _check_grouping(self, slot: int, values: Floats) -> None:
        """So far the column had only numbers such as 1.400, which were read as fractions."""
        if len(hundreds := values[(abs(values) >= 100) & (abs(values) < 1000) & (values % 1 == 0)]):
            mark = self._dialect.decimal_marks
            raise TableError(
                f"{self.layout.title(self.layout.features[slot])} holds {hundreds[0]:g} below "
                f"numbers such as 1{mark}400, so their '{mark}' may group thousands, and they were "
                "read as fractions. Write the numbers without grouping."
            )

    def _kept_text(self, text: bytes, at: int, stop: int, is_row: Mask | None) -> dict[int, Coded]:
        """A second scan, of the same lines, that takes the kept columns as words."""
        assert self._keeper
        scan = self._keeper.scan(text, at, stop)
        stored = scan.records["status"] <= Status.NO_LABEL
        codes = for_all(np.nan_to_num(scan.values, nan=-1).astype(np.intp), stored, -1)
        codes = codes if is_row is None else codes[is_row]
        return {
            column: Coded(codes[:, slot], scan.words[slot])
            for slot, column in enumerate(self._kept)
        }

    def _sift(
        self,
        scan: Scan,
        usable: Mask,
        has_odd_words: bool,
        text: bytes,
        at: int,
        where: Callable[[int], str],
    ) -> tuple[Mask, Scan]:
        """Report the bad rows. Returns which records are data rows, and the scan, cut short if the
        table changes."""
        statuses = scan.records["status"]
        clear, is_row = usable, statuses != Status.CUT
        if has_odd_words and (names := self._header_words):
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
        if faults.unreadable(row):
            return None
        if status in (Status.BAD_KEY, Status.BAD_WIDTH) and self._dialect.json:
            return _with_keys_of(row, layout) if self._dialect.keyed else None
        slots = self.blank and status == Status.BAD_NUMBER and _first_words(row, layout, self.blank)
        if not slots:
            return None
        above = usable_above[scan.records["status"][: len(usable_above)] <= Status.NO_LABEL]
        is_blank = _still_blank(slots, scan.values[: len(above)][above]) == slots
        schema = layout.schema._replace(text=layout.schema.text | slots)
        return layout._replace(schema=schema) if is_blank else None

    def _as_header(self, row: bytes) -> list[str]:
        """The names in a line, if they are the header's."""
        if not self._header or self._header[0] not in folded(row.decode(errors="replace")):
            return []
        names = [folded(cell.text) for cell in split(row, self._dialect) if cell.text]
        return names if sorted(names) == sorted(self._header) else []


def _words(lines: str) -> list[str]:
    return normalized(lines).split("\n")


def _recorded_words(lines: str) -> list[str]:
    return list(map(record.unescaped, _words(lines)))


def _first_words(line: bytes, layout: Layout, blank: frozenset[int]) -> frozenset[int]:
    """The features of numbers that have words in a line, if they have all been blank so far."""
    cells = split(line, layout.form.dialect)
    if layout.form.dialect.keyed:
        by_key = {cell.key.lower(): cell for cell in cells}
        found = [by_key.get(key.lower()) for key in layout.keys]
    elif len(cells) < layout.width:  # the word may be the label
        return frozenset()
    else:
        found = [*cells]
    texts = {
        slot: cell
        for slot, column in enumerate(layout.features)
        if slot not in layout.schema.text and (cell := found[column]) and cell.kind > Kind.NUMBER
    }
    are_words = all(is_word(cell) and not is_spoiled(cell) for cell in texts.values())
    return frozenset(texts if are_words and blank.issuperset(texts) else ())


def _with_keys_of(line: bytes, layout: Layout) -> Layout | None:
    """With a JSON row's new keys left out, unless it lacks a feature that one may stand for."""
    keys = {cell.key.lower(): cell.key for cell in split(line, layout.form.dialect)}
    known = [key.lower() for key in layout.keys]
    new = sorted(keys[key] for key in keys.keys() - {*known})
    has_room = len(layout.left_out) + len(new) <= _MOST_LEFT_OUT
    if not (new and has_room and layout.names and all(known[i] in keys for i in layout.features)):
        return None
    return layout._replace(names=layout.names + new, keys=layout.keys + new)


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
