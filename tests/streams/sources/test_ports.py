"""Serial ports, on pseudo-terminals and loopback."""

import ctypes
import errno
import os
import socket
import struct
import sys
import threading
from itertools import islice

import pytest
import serial
from click.testing import CliRunner
from serial.tools import list_ports

from pyart_stream.cli.group import commands
from pyart_stream.streams import InputError, Request, RowReader, open_source
from pyart_stream.streams.sources import baud
from pyart_stream.streams.sources import ports as serial_ports
from pyart_stream.streams.sources.ports import open_port
from pyart_stream.streams.sources.simulated import simulated_board


@pytest.fixture
def terminal():
    if not hasattr(os, "openpty"):
        pytest.skip("needs pseudo-terminals")
    board, host = os.openpty()
    with os.fdopen(board, "wb") as wire, os.fdopen(host, "rb"):
        yield wire, os.ttyname(host)


@pytest.fixture
def two_adapters(monkeypatch):
    ports = [serial.tools.list_ports_common.ListPortInfo(f"/dev/ttyUSB{n}") for n in (98, 99)]
    for port in ports:
        port.description = "CH340"
    monkeypatch.setattr(list_ports, "comports", lambda *_: ports)


def test_a_burst_gives_all_its_rows_from_far_fewer_reads_than_bytes(terminal):
    wire, name = terminal
    burst = b"1,2,3\r\n" * 10_000
    board = threading.Thread(target=lambda: (wire.write(burst), wire.flush()), daemon=True)
    source, reads = open_source(name, report=lambda _: board.start()), []

    def counted():
        for chunk in source.chunks:
            reads.append(chunk)
            yield chunk
            if sum(map(len, reads[1:])) == len(burst):
                return

    blocks = RowReader(source._replace(chunks=counted()), Request("none"))
    assert sum(block.usable.sum() for block in blocks) == 10_000
    assert len(reads) < len(burst) / 20


def test_silence_gets_a_hint_at_the_baud_rate(monkeypatch):
    monkeypatch.setattr(baud, "SILENCE_SECONDS", 0)
    messages = []
    list(islice(RowReader(open_source("loop://", baud=300), report=messages.append), 1))
    assert "no readable rows at 300 baud" in messages[-1]


def test_a_port_in_use_says_so(terminal):
    with open_port(terminal[1], 9600), pytest.raises(InputError, match="another program"):
        open_port(terminal[1], 9600)


def test_a_port_without_permission_names_the_dialout_group(monkeypatch):
    def refuse(_):
        raise serial.SerialException(errno.EACCES, "could not open port")

    monkeypatch.setattr(serial.Serial, "open", refuse)
    with pytest.raises(InputError, match="dialout"):
        open_port("/dev/ttyUSB99", 9600)


def test_a_name_that_matches_two_adapters_asks_for_a_choice(two_adapters):
    with pytest.raises(InputError, match=r"ttyUSB98, /dev/ttyUSB99\. Choose"):
        open_port("hwgrep://CH340", 9600)


def test_ports_lists_the_adapters(two_adapters):
    lines = CliRunner().invoke(commands, ["ports"]).stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [[f"/dev/ttyUSB{n}", "CH340"] for n in (98, 99)]


def test_the_simulated_board_uses_loopback_where_there_is_no_pseudo_terminal(monkeypatch):
    monkeypatch.delattr(os, "openpty", raising=False)
    with simulated_board(["x,label", "1,a", "2,b"], rate=1000) as source:
        assert source.name.startswith("socket://127.0.0.1:")
        assert sum(block.usable.sum() for block in RowReader(source)) == 2


def lose_power(peer):
    """A filter drops all that comes to this socket, so it neither answers nor hangs up."""
    so_attach_filter, return_nothing = 26, struct.pack("HBBI", 6, 0, 0, 0)
    program = ctypes.create_string_buffer(return_nothing)
    peer.setsockopt(
        socket.SOL_SOCKET, so_attach_filter, struct.pack("HP", 1, ctypes.addressof(program))
    )


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's socket filters")
def test_a_socket_peer_that_loses_power_is_noticed_and_reconnected(monkeypatch):
    monkeypatch.setattr(serial_ports, "KEEP_ALIVE", dict.fromkeys(serial_ports.KEEP_ALIVE, 1))
    notes = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        name = f"socket://127.0.0.1:{server.getsockname()[1]}"
        chunks = iter(open_source(name, report=notes.append).chunks)
        assert next(chunks) is None
        with server.accept()[0] as peer:
            lose_power(peer)
            assert None in islice(chunks, 30)
        with server.accept()[0] as peer:
            peer.sendall(b"1,2\n")
            assert next(filter(None, chunks)) == b"1,2\n"
    assert notes[1:] == [f"{name} is gone. Waiting for it to come back.", f"{name} is back."]
