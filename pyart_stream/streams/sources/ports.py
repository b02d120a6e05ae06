"""Serial ports, read in blocks through pyserial and reopened when they come back."""

import errno
import io
import os
import re
import select
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import NamedTuple

import serial

from ..messages import InputError, Report, listed
from . import PAUSE_SECONDS

_RETRY_SECONDS = 0.2
_READ_BYTES = 1 << 14  # each read allocates this much, and a port's buffer holds less
# Seconds of silence before the first probe, seconds between probes, and how many may go unanswered.
# macOS calls the first TCP_KEEPALIVE.
KEEP_ALIVE = {"TCP_KEEPIDLE": 4, "TCP_KEEPALIVE": 4, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 3}
PORT_ERRORS: tuple[type[Exception], ...] = (OSError, ValueError, OverflowError, re.error)
if os.name == "posix":
    import termios

    PORT_ERRORS += (termios.error,)


class Port(NamedTuple):
    device: str
    description: str
    hardware: str


def list_ports(pattern: str = "") -> list[Port]:
    """The serial ports whose name, description or hardware id matches a regular expression."""
    from serial.tools.list_ports import grep

    return sorted(Port(port.device, port.description, port.hwid) for port in grep(pattern))


def open_port(name: str, baud: int) -> serial.Serial:
    """Open a device or a pyserial URL, or raise InputError with the likely cure."""
    try:
        _refuse_ambiguous(name)
        port = serial.serial_for_url(name, baud, exclusive=True, do_not_open=True)
        port.timeout = 0 if _can_select(port) else PAUSE_SECONDS
        if _is_socket(name):  # keep what the server sends the moment it accepts
            port.reset_input_buffer = lambda: None  # type: ignore[method-assign]
        port.open()
        if connection := getattr(port, "_socket", None):  # pyserial has no setting for this
            _keep_alive(connection)
    except PORT_ERRORS as error:
        raise InputError(f"Cannot open {name}: {_explain(error)}") from error
    return port


def read_block(port: serial.Serial, seconds: float = PAUSE_SECONDS) -> bytes:
    """All that has arrived, or nothing after waiting for `seconds`."""
    if port.timeout:
        if port.timeout != seconds:
            port.timeout = seconds
        return port.read(port.in_waiting or 1)
    return port.read(_READ_BYTES) if select.select([port], [], [], seconds)[0] else b""


def _blocks(port: serial.Serial) -> Iterator[bytes]:
    while True:
        yield read_block(port)


def port_chunks(
    name: str, baud: int, report: Report, read: Callable[[serial.Serial], Iterator[bytes]] = _blocks
) -> Iterator[bytes | None]:
    """A port's bytes, as `Source.chunks`. They end only when a socket's server hangs up.

    `read` is called anew each time the port is opened, so it may greet the device first.
    """
    port = open_port(name, baud)
    report(f"Reading {name}." if _is_socket(name) else f"Reading {name} at {baud} baud.")
    while True:
        # A replugged adapter gets its old name back only once the old handle is closed.
        try:
            with closing(port):
                yield None
                yield from read(port)
        except PORT_ERRORS as error:
            if _is_socket(name) and "socket disconnected" in str(error):
                return
        report(f"{name} is gone. Waiting for it to come back.")
        while not port.is_open:
            yield b""
            time.sleep(_RETRY_SECONDS)
            with suppress(InputError):
                port = open_port(name, baud)
        report(f"{name} is back.")


def _keep_alive(connection: socket.socket) -> None:
    """A peer that loses power says nothing, and we only listen, so TCP has to ask after it."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in KEEP_ALIVE.items():
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


def _can_select(port: serial.Serial) -> bool:
    return type(port).fileno is not io.RawIOBase.fileno


def _is_socket(name: str) -> bool:
    return name.lower().startswith("socket://")


def _refuse_ambiguous(name: str) -> None:
    """pyserial's hwgrep:// would take the first match without a word."""
    scheme, _, query = name.partition("://")
    if scheme.lower() == "hwgrep" and "&n=" not in query:
        devices = [port.device for port in list_ports(query.partition("&")[0])]
        if len(devices) > 1:
            raise ValueError(f"it matches {listed(devices)}. Choose one of them")


def _explain(error: Exception) -> str:
    code = getattr(error, "errno", None)
    if code == errno.EACCES:
        return (
            "permission denied. Join the dialout group (sudo usermod -aG dialout $USER) "
            "and log in again."
        )
    if code == errno.ENOENT:
        return "there is no such device. 'pyart-stream ports' lists those that are plugged in."
    if code in (errno.EBUSY, errno.EAGAIN):
        return "another program is using it. Close that program, such as a serial monitor."
    return f"{error}."
