"""JSON lines, rewritten as the name:value lines that the scanner reads."""

import json
import re
from collections.abc import Iterator

from ..._core.rows import Dialect, is_comment
from .lines import Lines

NOT_JSON = b"\0not JSON\0"  # marks a line, so that it is rejected and the reason can be given
MAX_DEPTH = 32
MAX_NAME = 200  # bytes

# An object of plain numbers and words is already a line of cells, but for its braces.
_LETTER = rb'[^"\\\0-\x1f]'
_MEMBER = rb'"%s{0,%d}": ?(?:-?(?:[1-9]\d*|0)(?:\.\d+|)|"%s*")' % (_LETTER, MAX_NAME, _LETTER)
_PLAIN = re.compile(rb"\{(?:%s(?:, ?(?=\")|(?=\})))+\}" % _MEMBER).fullmatch


class _Number(str):
    """A number, still in its own spelling."""


_DECODER = json.JSONDecoder(
    parse_int=_Number,
    parse_float=_Number,
    parse_constant=lambda word: _Number(word.replace("Infinity", "inf")),
    object_pairs_hook=tuple,
)


def dialect_of(line: bytes) -> Dialect | None:
    """The dialect that this line has once it is rewritten; None if it is not JSON."""
    start = line.strip()[:2]
    is_object = start in (b"{", b'{"', b"{ ", b"[{")  # if it is no row, the message says why
    is_array = start[:1] == b"[" and flattened(line)[:1] not in b"\0"
    return Dialect(",", is_object, ".", literal=True) if is_object or is_array else None


def rewritten(lines: Lines) -> Lines:
    rows = lines.text.split(b"\n")
    cells = [row[1:-1] if _PLAIN(row) else flattened(row) for row in rows]
    return Lines(b"\n".join(cells), lines.suspect)


def flattened(line: bytes) -> bytes:
    """One line of cells. Nested values get their path as a name.

    >>> flattened(b'{"a": {"x": 1.50, "y": [null, true]}, "label": "?"}')
    b'"a.x":1.50,"a.y.1":?,"a.y.2":"true","label":"?"'
    """
    if line.strip() in (b"", b"[", b"]"):  # a file may be one array, with a row on each line
        return b""
    if line.startswith(b"\0") or is_comment(line):
        return line
    try:
        value = _DECODER.decode(line.decode().rstrip(", \t"))
        if isinstance(value, tuple):
            cells = [f'"{name}":{cell}' for name, cell in _cells(value, "", MAX_DEPTH)]
        elif isinstance(value, list):
            cells = [cell for _, cell in _cells(value, "", 1)]
        else:
            return NOT_JSON + line
    except (ValueError, RecursionError):
        return NOT_JSON + line
    # A line break in a string becomes a control character, for which the row is rejected.
    return re.sub("[\r\n]", "\0", ",".join(cells)).encode(errors="surrogatepass")


def _cells(value: object, name: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth < 0 or len(name.encode(errors="surrogatepass")) > MAX_NAME:
        raise ValueError("past a limit")
    if isinstance(value, tuple | list):
        for key, item in value if isinstance(value, tuple) else enumerate(value, 1):
            yield from _cells(
                item, f"{name}{'.' if name else ''}{key}".replace('"', "'"), depth - 1
            )
    elif value is None or isinstance(value, _Number):
        yield name, value or "?"
    else:
        text = value if isinstance(value, str) else json.dumps(value)
        yield name, '"' + text.replace('"', '""') + '"'
