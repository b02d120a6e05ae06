"""Notices a serial port that is read at the wrong rate."""

import time
from collections.abc import Callable, Iterator

from ..messages import Report, printable
from .opening import Source

SILENCE_SECONDS = 5.0
_NOISE_BYTES = 64
_PLAIN_BYTES = bytes(range(32, 127)) + b"\t\r\n"


def with_baud_hint(
    source: Source, has_rows: Callable[[], bool], report: Report
) -> Iterator[bytes | None]:
    """The source's chunks. Noise or silence before its first row gets one hint."""
    chunks, noise, due = iter(source.chunks), 0, time.monotonic() + SILENCE_SECONDS
    for chunk in chunks if source.baud else ():
        yield chunk
        if has_rows():
            break
        noise += len((chunk or b"").translate(None, _PLAIN_BYTES))
        if noise >= _NOISE_BYTES or time.monotonic() > due:
            report(
                f"{printable(source.name)} sends no readable rows at {source.baud} baud. "
                "Check the board's rate and pass --baud."
            )
            break
    yield from chunks
