"""Lets a caller watch the loops that may run long."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar

Watcher = Callable[[range, str], Iterable[int]]

watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda steps, _unit: steps)


def watched(steps: range, unit: str) -> Iterable[int]:
    """The steps of a loop, which may end before the last."""
    return watcher.get()(steps, unit)
