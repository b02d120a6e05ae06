"""Lets a thread get on with a chore while the core works through a block of rows."""

import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar

chore: ContextVar[Callable[[], object] | None] = ContextVar("chore", default=None)


def call_core(call: Callable[[], int], memory: object = None) -> int:
    """If there is a chore, the core gets a thread of its own, and this one does the chore, once.

    So no two threads run Python, and signals arrive where they always do. The core's thread holds
    on to `memory`, in case Ctrl-C comes just as it starts.
    """
    if (waiting := chore.get()) is None:
        return call()
    chore.set(None)
    results: list[int] = []
    done = threading.Event()

    def work(_: object) -> None:
        results.append(call())
        done.set()

    try:
        threading.Thread(target=work, args=[memory]).start()
    except RuntimeError:  # as under a limit on processes
        return call()
    try:
        waiting()
        done.wait()
    finally:  # after Ctrl-C too, since the core has the model's memory
        while not done.is_set():
            with suppress(KeyboardInterrupt):
                done.wait()
    return results[0]
