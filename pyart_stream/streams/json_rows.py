"""JSON lines, rewritten as the name:value lines that the scanner reads."""

from .._core.rows import Dialect, flatten_json
from .lines import Lines

NOT_JSON = b"\0not JSON\0"  # marks a line, so that it is rejected and the reason can be given


def dialect_of(line: bytes) -> Dialect | None:
    """The dialect that this line has once it is rewritten; None if it is not JSON."""
    start = line.strip()[:2]
    is_object = start in (b"{", b'{"', b"{ ", b"[{")  # if it is no row, the message says why
    is_array = start[:1] == b"[" and rewritten(Lines(line + b"\n")).text[:1] not in b"\0\n"
    return Dialect(",", is_object, ".", literal=True) if is_object or is_array else None


def rewritten(lines: Lines) -> Lines:
    return Lines(lines.text and flatten_json(lines.text, NOT_JSON), lines.suspect)
