"""Lets a signal end a run between two blocks, never in the middle of learning or saving."""

import math
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from .opening import Source

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if name in dir(signal)
]
_GRACE_SECONDS = 1.0
_Result = TypeVar("_Result")


class Interrupted(BaseException):
    """A signal came during a wait."""


class Interrupts:
    """While entered, SIGINT, SIGTERM and SIGHUP only set `received` and cut waits short."""

    def __init__(self) -> None:
        self._signals = 0
        self._give_up_at = math.inf
        self._previous: dict[int, Any] = {}

    @property
    def received(self) -> bool:
        return self._signals > 0

    def __enter__(self) -> "Interrupts":
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:  # nohup
                self._previous[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        if self.received and sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def wait(
        self, call: Callable[..., _Result], *arguments: object, grace: bool = False
    ) -> _Result:
        """Make a call that may block. A signal abandons it with Interrupted: at once, or with
        `grace` only if it is still blocked a second later."""
        self._give_up_at = 2 if grace else 1
        try:
            return call(*arguments)
        finally:
            self._give_up_at = math.inf

    def until_signal(self, items: Iterable[_Result]) -> Iterator[_Result | None]:
        """The items, ending with a break at the first signal."""
        rest = iter(items)
        with suppress(Interrupted, StopIteration):
            while not self._signals:
                yield self.wait(next, rest)
        if self.received:
            yield None  # half a line is no row

    def ending(self, source: Source) -> Source:
        """The source, ending at the first signal."""
        return source._replace(chunks=self.until_signal(source.chunks))

    def _handle(self, *_: object) -> None:
        self._signals += 1
        if self._signals == 1 and sys.platform != "win32":  # repeat it, for a wait yet to begin
            self._previous[signal.SIGALRM] = signal.signal(signal.SIGALRM, self._handle)
            signal.setitimer(signal.ITIMER_REAL, _GRACE_SECONDS, _GRACE_SECONDS)
        if self._signals >= self._give_up_at:
            self._give_up_at = math.inf
            raise Interrupted
