"""The standard streams: answers, notes, and progress or a status line on a terminal."""

import os
import sys
import time
from collections.abc import Iterator
from typing import Any, TextIO

import click

from ..streams import Source
from ..streams.messages import printable

_PATIENCE_SECONDS = 1.0
_bars: list[Any] = []
_status: list[str] = []  # the line that stands above the cursor, which is left free for typing


def say(message: str) -> None:
    """A note that nobody is left to read does not stop the work."""
    for bar in _bars:
        bar.clear()
    _to_stderr(
        "\r\x1b[A\x1b[J" * len(_status) + "".join(f"{x}\n" for x in (printable(message), *_status))
    )


def show_status(text: str) -> None:
    line = click.style(printable(text)[: _terminal_size()[0] - 1], reverse=True)
    # With wrapping off, wide characters cannot push the line onto the next.
    line = f"\x1b[?7l{line}\x1b[?7h"
    _to_stderr(f"\x1b7\x1b[A\r\x1b[K{line}\x1b8" if _status else f"{line}\n")
    _status[:] = [line]


def end_status() -> None:
    _status.clear()


def _to_stderr(text: str) -> None:
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        silence(sys.stderr)


def write(text: str) -> None:
    """To standard output, whole and at once."""
    rest = memoryview(text.encode())
    try:
        while rest:  # under python -u a write may be partial
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        error.filename = "standard output"
        raise


def silence(stream: TextIO) -> None:
    """Discard what is still to be written to a stream, which Python would try again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def flush(stream: TextIO) -> None:
    try:
        stream.flush()
    except OSError:
        silence(stream)


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}."
    return str(error) or "There is not enough memory."


def with_progress(source: Source) -> Source:
    """The source, with a progress bar on a terminal once reading it has taken a while."""
    if source.ink or not sys.stderr.isatty() or (source.name == "stdin" and os.isatty(0)):
        return source
    return source._replace(chunks=_counted(source))


def _counted(source: Source) -> Iterator[bytes | None]:
    due, done = time.monotonic() + _PATIENCE_SECONDS, 0
    try:
        for chunk in source.chunks:
            yield chunk
            done += len(chunk or b"")
            if _bars:
                _bars[0].update(len(chunk or b""))
            elif time.monotonic() > due:
                look = {"desc": printable(source.name), "unit": "B", "unit_scale": True}
                _bars.append(_bar(total=source.size, initial=done, **look))
    finally:
        while _bars:
            _bars.pop().close()


def steps_with_progress(steps: range, unit: str) -> Iterator[int]:
    """The steps of a learner's loop, with a progress bar on a terminal after a while."""
    shown = sys.stderr.isatty()
    yield from _bar(iterable=steps, unit=unit, delay=_PATIENCE_SECONDS) if shown else steps


def _terminal_size() -> tuple[int, int]:
    columns, lines = os.get_terminal_size(sys.stderr.fileno())  # both 0 on a serial console
    return columns or 80, lines or 24


def _bar(**look: Any) -> Any:
    from tqdm import tqdm

    columns, lines = _terminal_size()
    return tqdm(**look, ncols=columns - 1, nrows=lines, leave=False)
