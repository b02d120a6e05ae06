"""Lets a signal end a run between two blocks, never in the middle of learning or saving."""

import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from .sources import Source

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if name in dir(signal)
]
_Result = TypeVar("_Result")


class Interrupted(BaseException):
    """A signal came during a wait."""


class Interrupts:
    """While entered, SIGINT, SIGTERM and SIGHUP only set `received` and cut waits short."""

    def __init__(self) -> None:
        self.received = False
        self._waiting = False
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> "Interrupts":
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:  # nohup
                self._previous[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def wait(self, call: Callable[..., _Result], *arguments: object) -> _Result:
        """Make a call that may block. A signal abandons it with Interrupted."""
        self._waiting = True
        try:
            return call(*arguments)
        finally:
            self._waiting = False

    def ending(self, source: Source) -> Source:
        """The source, ending at the first signal."""

        def chunks() -> Iterator[bytes | None]:
            rest = iter(source.chunks)
            with suppress(Interrupted, StopIteration):
                while not self.received:
                    yield self.wait(next, rest)
            if self.received:
                yield None  # half a line is no row

        return source._replace(chunks=chunks())

    def _handle(self, *_: object) -> None:
        self.received = True
        if self._waiting:
            self._waiting = False
            raise Interrupted
