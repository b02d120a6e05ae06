"""Reading typed labels, also where only sockets can be polled."""

import os
import select
import time

import pytest

from pyart_stream.streams.teaching import typed
from tests.support.terminal import PATIENCE


def only_sockets(*_):
    raise OSError(10038, "not a socket")


@pytest.mark.parametrize("polling", [select.select, only_sockets])
def test_lines_come_as_they_are_typed_and_nothing_waits_for_them(polling, monkeypatch):
    monkeypatch.setattr(select, "select", polling)
    typed._read_by_a_thread.cache_clear()
    reading, writing = os.pipe()
    lines = typed.typed_lines(reading)
    assert next(lines) == []
    os.write(writing, "süß\r\n\r\nun".encode())
    deadline = time.monotonic() + PATIENCE
    while not (first := next(lines)):
        assert time.monotonic() < deadline
    assert (first, next(lines)) == (["süß", ""], [])
    os.write(writing, b"do")
    os.close(writing)
    assert [line for waiting in lines for line in waiting] == ["undo"]
    os.close(reading)
