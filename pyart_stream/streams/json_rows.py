"""Rewrites JSON lines as the name:value lines that the scanner reads."""

import json
import re
from collections.abc import Iterator

from .._core.rows import Dialect, is_comment

NOT_JSON = b"\0not JSON\0"  # marks a line, so that it is rejected and the reason can be given


class _Number(str):
    """A number, still in its own spelling."""


_DECODER = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=_Number)


def dialect_of(line: bytes) -> Dialect | None:
    """The dialect that this line has once it is rewritten; None if it is not JSON."""
    start = line.strip()[:2]
    is_object = start in (b"{", b'{"', b"{ ", b"[{")  # if it is no row, the message says why
    if is_object or (
        start[:1] == b"[" and start != b"[" and not rewritten(line).startswith(NOT_JSON)
    ):
        return Dialect(",", keyed=is_object, decimal_marks=".", literal=True)
    return None


def rewritten(line: bytes) -> bytes:
    """One line of cells. Nested values get their path as a name.

    >>> rewritten(b'{"a": {"x": 1.50, "y": [null, true]}, "label": "?"}')
    b'"a.x":1.50,"a.y.1":?,"a.y.2":"true","label":"?"'
    """
    if is_comment(line):
        return line
    if line.strip() in (b"", b"[", b"]"):  # a file may be one array, with a row on each line
        return b""
    try:
        value = _DECODER.decode(line.decode().rstrip(", "))
        if isinstance(value, dict):
            cells = [f'"{name}":{cell}' for name, cell in _cells(value)]
        elif isinstance(value, list) and not any(isinstance(x, dict | list) for x in value):
            cells = [cell for _, cell in _cells(value)]
        else:
            return NOT_JSON + line
        # A line break in a string becomes a control character, for which the row is rejected.
        return re.sub("[\r\n]", "\0", ",".join(cells)).encode()
    except (ValueError, RecursionError):
        return NOT_JSON + line


def _cells(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _cells(item, f"{name}{'.' if name else ''}{key}".replace('"', "'"))
    elif value is None or isinstance(value, _Number):
        yield name, value or "?"
    else:
        text = value if isinstance(value, str) else json.dumps(value)
        yield name, '"' + text.replace('"', '""') + '"'
