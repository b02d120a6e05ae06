"""Lets a thread get on with a chore while the core works through a block of rows."""

import threading
from collections.abc import Callable
from contextvars import ContextVar

chore: ContextVar[Callable[[], object] | None] = ContextVar("chore", default=None)


def call_core(call: Callable[[], int]) -> int:
    """If there is a chore, the core gets a thread of its own, and this one does the chore, once.

    So no two threads run Python, and signals arrive where they always do.
    """
    if (waiting := chore.get()) is None:
        return call()
    chore.set(None)
    results: list[int] = []
    done = threading.Event()

    def work() -> None:
        results.append(call())
        done.set()

    try:
        threading.Thread(target=work).start()
    except RuntimeError:  # as under a limit on processes
        return call()
    try:
        waiting()
        done.wait()
    finally:  # after Ctrl-C too, since the core has the model's memory
        done.wait()
    return results[0]
