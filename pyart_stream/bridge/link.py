"""Requests to a board over a serial port, repeated until they are answered."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from .._core import link as core
from .._core.link import FIRST, MORE, PAYLOAD, REPLY, BoardError, Command
from ..streams.sources.ports import PORT_ERRORS, open_port

_FIRST_WAIT, _LONGEST_WAIT = 0.1, 1.0  # seconds before a request is sent again
# Opening a port resets many boards. A Mega 2560's bootloader then listens for about a second, and
# once it has heard a byte, it stays until the line has been silent for five.
BOOT_SECONDS = 1.5
_READ_SECONDS = 0.02
_BITS_AN_EXCHANGE = 2 * 10 * core.FRAME_BYTES


class Link:
    """Not safe for threads. `timeout` is how long one frame may go unanswered."""

    def __init__(self, name: str, baud: int, timeout: float) -> None:
        self.name, self._timeout = name, timeout
        self._baud = baud
        self._port = open_port(name, baud)
        self._port.timeout = _READ_SECONDS
        with suppress(NotImplementedError):  # for rfc2217://
            self._port.write_timeout = timeout
        self._sequence = os.urandom(1)[0]  # or an earlier session's reply might pass for ours
        self.is_answering = True
        self._received = b""

    def wait_for_boot(self) -> None:
        time.sleep(BOOT_SECONDS)

    def close(self) -> None:
        self._port.close()

    def expect(self, sound: bool) -> None:
        if not sound:
            raise BoardError(
                f"The board on {self.name} gave a reply that this version of the link does not "
                "have. Build its firmware again from this version's sources."
            )

    def call(self, command: Command, message: bytes = b"", most: int = PAYLOAD) -> bytes:
        """Send a message of any length, and return the reply, of at most so many bytes."""
        for start in range(0, len(message) or 1, PAYLOAD):
            flags = FIRST * (start == 0) | MORE * (start + PAYLOAD < len(message))
            reply = self._exchange(command, flags, message[start : start + PAYLOAD])
            parts = [core.payload_of(reply, self.name, command)]
        while reply[1] & MORE:
            self.expect(len(parts[-1]) == PAYLOAD and len(parts) * PAYLOAD < most)
            reply = self._exchange(command, 0, b"")
            parts.append(core.payload_of(reply, self.name, command))
        return b"".join(parts)

    def _exchange(self, command: Command, flags: int, payload: bytes) -> bytes:
        self._sequence = (self._sequence + 1) % 256
        request = core.seal(bytes([self._sequence, command | flags]) + payload)
        expected = (self._sequence, command | REPLY | MORE)
        deadline, wait = time.monotonic() + self._timeout, _FIRST_WAIT
        transit = _BITS_AN_EXCHANGE / self._baud
        self.is_answering = False
        try:
            while time.monotonic() < deadline:
                self._port.write(request)
                for reply in self._replies(min(wait + transit, deadline - time.monotonic())):
                    if reply is None or core.asks_for_repeat(reply):
                        break
                    if len(reply) > 2 and (reply[0], reply[1] | MORE) == expected:
                        self.is_answering = True
                        return reply
                else:
                    # A greeting's pauses go on growing, until even a held bootloader gives up.
                    wait = 2 * wait if command == Command.HELLO else min(2 * wait, _LONGEST_WAIT)
        except PORT_ERRORS as error:
            raise BoardError(f"The board on {self.name} is gone: {error}") from error
        if command == Command.HELLO:
            raise BoardError(
                f"No board answers on {self.name} at {self._baud} baud. Check the rate, and that "
                "its firmware runs the bridge."
            )
        raise BoardError(
            f"The board on {self.name} has stopped answering. The last request may or may not "
            "have been carried out."
        )

    def _replies(self, seconds: float) -> Iterator[bytes | None]:
        """The frames that arrive within this time; None for a damaged one."""
        deadline = time.monotonic() + seconds
        while True:
            frame, zero, rest = self._received.partition(b"\0")
            if zero:
                self._received = rest
                if frame:
                    yield core.unseal(frame)
            elif time.monotonic() < deadline:
                self._received = frame[-core.FRAME_BYTES :]
                self._received += self._port.read(self._port.in_waiting or 1)
            else:
                return
