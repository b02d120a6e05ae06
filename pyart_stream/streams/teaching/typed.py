"""The lines that have been typed, read without waiting for them."""

import os
import select
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from queue import Queue

from ..table.lines import whole_lines

_READ_BYTES = 1 << 16


def typed_lines(descriptor: int = 0) -> Iterator[list[str]]:
    """Each time it is asked, the lines that are waiting. It never blocks, and ends with them."""
    try:
        select.select([descriptor], [], [], 0)
        chunks = _polled(descriptor)
    except OSError:  # Windows polls only sockets
        chunks = _queued(_read_by_a_thread(descriptor))
    return (
        lines.text.decode(errors="replace").split("\n")[:-1] if lines.text else []
        for lines in whole_lines(chunks)
    )


def _polled(descriptor: int) -> Iterator[bytes]:
    """Better than a thread, whose last read would take a line that was typed after the run."""
    with suppress(OSError):
        while True:
            if not select.select([descriptor], [], [], 0)[0] or _is_in_background(descriptor):
                yield b""
            elif chunk := os.read(descriptor, _READ_BYTES):
                yield chunk
            else:
                return


def _is_in_background(descriptor: int) -> bool:
    """Reading the terminal would stop a job that was started with &."""
    try:
        return os.tcgetpgrp(descriptor) not in (0, os.getpgrp())
    except OSError:
        return False


@cache  # a read cannot be called off, so the next run takes over the thread
def _read_by_a_thread(descriptor: int) -> Queue[bytes | None]:
    chunks: Queue[bytes | None] = Queue(maxsize=1)

    def read() -> None:
        # Unlike os.read, a file gives a Windows console's text as UTF-8.
        with suppress(OSError), open(descriptor, "rb", buffering=0, closefd=False) as file:
            while chunk := file.read(_READ_BYTES):
                chunks.put(chunk)
        chunks.put(None)

    threading.Thread(target=read, daemon=True).start()
    return chunks


def _queued(chunks: Queue[bytes | None]) -> Iterator[bytes]:
    while (chunk := b"" if chunks.empty() else chunks.get()) is not None:
        yield chunk
