"""A simulated board that prints synthetic readings to a real serial port."""

import os
import random
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from ..messages import Report, to_stderr
from .opening import Source, open_source

HEADER = "ax,ay,az,light,label"
POSES = {  # gravity on three axes in m/s^2, and light in lux
    "face up": (0.0, 0.0, 9.8, 600.0),
    "face down": (0.0, 0.0, -9.8, 40.0),
    "upright": (0.0, 9.8, 0.0, 400.0),
    "in a pocket": (0.0, 9.0, 2.0, 5.0),
}


def reading(pose: str, rng: random.Random, labelled: bool = True) -> str:
    """One synthetic line from a board held in a pose, by an unsteady hand."""
    *gravity, light = POSES[pose]
    axes = ",".join(f"{rng.gauss(axis, 1.2):.2f}" for axis in gravity)
    return f"{axes},{light * rng.lognormvariate(0, 0.25):.0f},{pose if labelled else ''}"


@contextmanager
def simulated_board(
    lines: Iterable[str], rate: float, report: Report = to_stderr
) -> Iterator[Source]:
    """A serial source that gets `rate` lines a second, and ends after the last."""
    with ExitStack() as stack:
        name, connect = _terminal(stack) if hasattr(os, "openpty") else _loopback(stack)
        source = open_source(name, report=report)

        def play() -> None:
            with suppress(OSError):  # the reader has left
                write = connect()
                for line in lines:
                    write(f"{line}\r\n".encode())
                    time.sleep(1 / rate)

        def chunks() -> Iterator[bytes | None]:
            board = threading.Thread(target=play, daemon=True)
            done = False
            for chunk in source.chunks:
                if chunk is None and board.ident is None:  # opening a port drops its input
                    board.start()
                if done and not chunk:
                    return
                done = not board.is_alive()
                yield chunk

        yield source._replace(chunks=chunks())


_Wire = tuple[str, Callable[[], Callable[[bytes], object]]]


def _terminal(stack: ExitStack) -> _Wire:
    board, host = os.openpty()
    stack.callback(os.close, board)
    stack.callback(os.close, host)
    return os.ttyname(host), lambda: lambda data: os.write(board, data)


def _loopback(stack: ExitStack) -> _Wire:
    server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    name = f"socket://127.0.0.1:{server.getsockname()[1]}"
    return name, lambda: stack.enter_context(server.accept()[0]).sendall
