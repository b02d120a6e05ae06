"""Cuts a stream of bytes at its line ends, in bounded memory."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..messages import InputError

MAX_LINE_BYTES = 1 << 20
OVERLONG = b"\0overlong\0"  # stands in for a dropped line, which so keeps its number and its answer
_CR, _LF = b"\r\n"
_COLOUR_CODE = rb"\x1b\[[\d;]*[mK]"


class TableError(InputError):
    """Its message lacks the source's name, which the reader adds."""


class Lines(NamedTuple):
    """Whole lines, each ending in a line feed; or none, when the input has paused.

    The first line after a break comes alone, and is `suspect`: its start may be missing. So
    does a last line that had no line end, and is `unended`.
    """

    text: bytes
    suspect: bool = False
    unended: bool = False


_NO_LINES = Lines(b"")


def whole_lines(chunks: Iterable[bytes | None]) -> Iterator[Lines]:
    r"""The lines in `Source.chunks`, at least one item for each chunk of bytes.

    >>> [lines.text for lines in whole_lines([b"1,", b"2\r", b"\n3,4"])]
    [b'', b'1,2\n', b'', b'3,4\n']
    """
    # A buffer that grew with each long line would fragment the heap, a megabyte at a time.
    pending, length = memoryview(bytearray(MAX_LINE_BYTES)), 0
    suspect = after_return = False
    for chunk, unended in _with_final_line_end(chunks):
        if chunk is None:
            length, suspect = 0, True
            continue
        if not chunk:
            yield _NO_LINES
            continue
        chunk, after_return = chunk[after_return and chunk[0] == _LF :], chunk[-1] == _CR
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")

        first, last = chunk.find(b"\n"), chunk.rfind(b"\n")
        piece = chunk if first < 0 else chunk[:first]
        length += len(piece)
        if length <= MAX_LINE_BYTES:
            pending[length - len(piece) : length] = piece
        if first < 0:
            yield _NO_LINES
            continue
        head = pending[:length] if length <= MAX_LINE_BYTES else OVERLONG
        text = b"".join((head, memoryview(chunk)[first : last + 1]))
        if not text.isascii():  # files that were joined have a mark at each joint
            text = text.replace(codecs.BOM_UTF8, b"")
        if b"\x1b" in text:
            text = re.sub(_COLOUR_CODE, b"", text)
        if suspect:
            line, _, text = text.partition(b"\n")
            yield Lines(line + b"\n", suspect=True)
        yield Lines(text, unended=unended)
        length, suspect = len(chunk) - last - 1, False
        pending[:length] = chunk[last + 1 :]


def _with_final_line_end(chunks: Iterable[bytes | None]) -> Iterator[tuple[bytes | None, bool]]:
    """The chunks, none large enough to hide an overlong line, and any line end that they lack."""
    ended = True
    for chunk in chunks:
        if chunk:
            ended = chunk.endswith((b"\n", b"\r"))
            for start in range(0, len(chunk), MAX_LINE_BYTES):
                yield chunk[start : start + MAX_LINE_BYTES], False
        else:
            ended = ended or chunk is None
            yield chunk, False
    if not ended:
        yield b"\n", True
