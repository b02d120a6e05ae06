"""Joins the lines of a row that takes several. A mark stands in for each, to keep line numbers."""

import re
from collections.abc import Iterable, Iterator

from ..._core.rows import CONTINUED, quotes_pair_up
from .lines import MAX_LINE_BYTES, Lines

_MOST_LINES = 256  # of one row; and a source that shows no such row in this many has none
_LONGEST_PART = 500  # bytes

_CLOSED_CELL = rb'(?:[^"]|"")*" *(?:[,;\t|].*)?'
_NUMBER = rb"[-+]?\d[\d.]*(?:[eE][-+]?\d+)?"
_PREFIX = rb'(?:[^,"{]{0,200}?(?:[>\])]|\D:|:\d[\d.]* ))??'
_KEY = rb"([A-Za-z](?:(?![(\[] *\d)[^:=,;>\"\t]){0,60}?) *[:=]\s*"
_LIST = rb"[(\[]?(%s(?:[, \t]+%s)+)[)\]]?" % (_NUMBER, _NUMBER)
_VALUE = rb"[-+.\d][^:=,;\t]{0,30}?"
_AXES = rb"(%s(?:, *\w[:=] *%s)+)" % (_VALUE, _VALUE)
_PART = rb"%s *%s(?:%s|(%s|\w+)|%s),?\s*" % (_PREFIX, _KEY, _LIST, _VALUE, _AXES)


def with_quoted_breaks_joined(blocks: Iterable[Lines]) -> Iterator[Lines]:
    r"""A line break in a quoted cell becomes a space. A quote that never closes is left alone.

    >>> [x.text for x in with_quoted_breaks_joined([Lines(b'1,"a\n'), Lines(b'b",2\n')])]
    [b'', b'1,"a b",2\n\x1e\n']
    """
    held: list[bytes] = []
    size = 0
    for block in blocks:
        if not held and (b'"' not in block.text or quotes_pair_up(block.text)):
            yield block
            continue
        done: list[bytes] = []
        for line in block.text.split(b"\n")[:-1]:
            is_odd, size = line.count(b'"') % 2, size * bool(held) + len(line)
            fits = len(held) < _MOST_LINES and size < MAX_LINE_BYTES
            if held and fits and not is_odd:
                held.append(line)
            elif held and fits and re.fullmatch(_CLOSED_CELL, line):
                done += [b" ".join([*held, line]), *[CONTINUED] * len(held)]
                held = []
            elif is_odd and _ends_in_open_cell(line):
                done, held, size = done + held, [line], len(line)
            else:
                done += [*held, line]
                held = []
        yield block._replace(text=_text(done))
    if held:
        yield Lines(_text(held))


def _ends_in_open_cell(line: bytes) -> bool:
    before = line.replace(b'""', b"").rpartition(b'"')[0].rstrip(b" ")
    return before[-1:] in b",;\t|" and not line.lstrip().startswith((b"#", b"{", b"["))


def with_keys_joined(blocks: Iterable[Lines], n_features: int | None) -> Iterator[Lines]:
    r"""Lines that each give one name its values, in a round that repeats, become one row a round.

    >>> blocks = with_keys_joined([Lines(b">x:1\nGyro: 2,3\n>x:4\nGyro: 5,6\n")], None)
    >>> [line for line in next(blocks).text.splitlines() if line != CONTINUED]
    [b'x:1,Gyro 1:2,Gyro 2:3', b'x:4,Gyro 1:5,Gyro 2:6']
    """
    rounds = _Rounds(n_features)
    for block in blocks:
        has_keys = rounds.held or rounds.keys or b":" in block.text or b"=" in block.text
        if block.suspect:  # the round is broken
            yield Lines(_text(rounds.release()))
        if block.suspect or rounds.has_given_up or not has_keys:
            rounds.lines_seen += block.text.count(b"\n", 0, 1 << 16) * (not rounds.has_given_up)
            yield block
            continue
        done, at = [], 0
        while at < len(block.text) and not rounds.has_given_up:
            end = block.text.index(b"\n", at)
            done += rounds.add(block.text[at:end])
            at = end + 1
        yield block._replace(text=_text(done) + block.text[at:])
    if rest := rounds.release():
        yield Lines(_text(rest))


class _Rounds:
    """Holds lines back until a round has come twice, which shows its `keys`."""

    def __init__(self, n_features: int | None) -> None:
        self.keys: list[bytes] = []
        self.held: list[tuple[bytes, bytes, bytes]] = []  # each line, its key and its cells
        self.lines_seen = 0
        self._n_features = n_features
        self._whole: set[bytes] = set()  # keys whose lines are rows by themselves

    @property
    def has_given_up(self) -> bool:
        return self.lines_seen >= _MOST_LINES and not (self.keys or self.held)

    def add(self, line: bytes) -> list[bytes]:
        """Returns the lines that are ready."""
        self.lines_seen += 1
        key, cells = _part(line)
        if self.keys:
            return self._add_to_round(line, key, cells)
        keys = [*(key for _, key, _ in self.held if key), key]
        if key and (places := [place for place, other in enumerate(keys) if other == key])[1:]:
            size = places[-1] - places[-2]
            if size > 1 and keys[-size:] == keys[-2 * size : -size]:
                return self._start(keys[-size:], [*self.held, (line, key, cells)])
            if size == 1 or len(places) > 2:
                self._whole.add(key)
        is_part = key and key not in self._whole and cells.count(b",") + 1 != self._n_features
        is_filler = self.held and not (key or re.search(rb"[\d,;\t|]", line))
        if (is_part or is_filler) and len(self.held) < _MOST_LINES:
            self.held.append((line, key, cells))
            return []
        return [*self.release(), line]

    def release(self) -> list[bytes]:
        held, self.held = self.held, []
        if not (self.keys and held):
            return [line for line, _, _ in held]
        return [*[CONTINUED] * (len(held) - 1), b",".join(cells for _, _, cells in held)]

    def _start(self, keys: list[bytes], parts: list[tuple[bytes, bytes, bytes]]) -> list[bytes]:
        self.keys, self.held = keys, []
        return [line for part in parts for line in self._add_to_round(*part)]

    def _add_to_round(self, line: bytes, key: bytes, cells: bytes) -> list[bytes]:
        if key not in self.keys:  # a rule or a blank line between rounds is no row
            return [line if re.search(rb"\w", line) else CONTINUED]
        is_next = not self.held or self.keys.index(key) > self.keys.index(self.held[-1][1])
        done = [] if is_next else self.release()
        self.held.append((line, key, cells))
        return done + self.release() if key == self.keys[-1] else done


def _part(line: bytes) -> tuple[bytes, bytes]:
    """The name of a line that may be part of a row, and its values as cells with names."""
    may_be_part = len(line) < _LONGEST_PART and (b":" in line or b"=" in line)
    if not (found := may_be_part and re.fullmatch(_PART, line)):
        return b"", b""
    key, several, one, axes = found.groups()
    if one:
        return key, b"%s:%s" % (key, one)
    if axes:  # "Gyro X: 1, Y: 2" is one sensor's part, but "x: 1, y: 2" is a whole row
        sensor = key.rpartition(b" ")[0]
        named = b"%s:%s" % (key, re.sub(rb", *", lambda _: b",%s " % sensor, axes))
        return (key, named) if sensor else (b"", b"")
    values = enumerate(re.findall(_NUMBER, several), 1)
    return key, b",".join(b"%s %d:%s" % (key, number, value) for number, value in values)


def _text(lines: list[bytes]) -> bytes:
    return b"\n".join([*lines, b""])
