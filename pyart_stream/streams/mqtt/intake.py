"""Takes messages off a broker's socket in blocks, and leaves every other packet to paho.

paho spends 20 microseconds on a message, which is all the time there is at 50,000 a second.
"""

import socket
import ssl
from contextlib import suppress
from typing import Any

_BLOCK_BYTES = 1 << 18
_PUBLISH, _RETAINED = 0x30, 0x01  # the first byte of a message at QoS 0, and its flag
_LONGEST_HEADER = 5

Message = tuple[bytes, bytes]  # its topic and payload


class Intake:
    """Stands in for the socket of an MQTT 3.1.1 client that subscribes at QoS 0."""

    def __init__(self, wire: socket.socket, live: list[Message], retained: list[Message]) -> None:
        self._wire, self._live, self._retained = wire, live, retained
        self._unsorted, self._for_paho = bytearray(), bytearray()
        self._needed = 0  # bytes, before the first unsorted packet can be whole

    def __getattr__(self, name: str) -> Any:
        return getattr(self._wire, name)

    def pending(self) -> int:
        """Bytes that `select` does not know of."""
        is_secure = isinstance(self._wire, ssl.SSLSocket)
        return len(self._for_paho) + (self.__getattr__("pending")() if is_secure else 0)

    def recv(self, count: int) -> bytes:
        if not self._for_paho:
            if not self._read_block():
                return b""
            if len(self._unsorted) >= self._needed:
                self._sort()
            if not self._for_paho:
                raise BlockingIOError
        taken = bytes(self._for_paho[:count])
        del self._for_paho[:count]
        return taken

    def _read_block(self) -> int:
        """TLS gives one record at a time. A failure after the first is met again next time."""
        start = len(self._unsorted)
        self._unsorted += (part := self._wire.recv(_BLOCK_BYTES))
        with suppress(OSError):
            while part and len(self._unsorted) - start < _BLOCK_BYTES:
                self._unsorted += (part := self._wire.recv(_BLOCK_BYTES))
        return len(self._unsorted) - start

    def _sort(self) -> None:
        data, start, end = bytes(self._unsorted), 0, 0
        while start + 1 < len(data):
            kind, body, length = data[start], start + 2, data[start + 1]
            if length > 127:
                body, length = _long_header(data, start)
            if (end := body + length) > len(data):
                break
            if kind & ~_RETAINED == _PUBLISH and length >= 2:
                payload = body + 2 + (data[body] << 8 | data[body + 1])
                if payload > end:
                    raise ConnectionError("a topic is longer than its packet")
                messages = self._retained if kind & _RETAINED else self._live
                messages.append((data[body + 2 : payload], data[payload:end]))
            else:
                self._for_paho += data[start:end]
            start = end
        del self._unsorted[:start]
        self._needed = end - start


def _long_header(data: bytes, start: int) -> tuple[int, int]:
    """Where a packet's body starts, and its length, which is written seven bits to a byte."""
    length = 0
    for place, byte in enumerate(data[start + 1 : start + _LONGEST_HEADER]):
        length |= (byte & 127) << 7 * place
        if byte < 128:
            return start + place + 2, length
    if len(data) - start >= _LONGEST_HEADER:
        raise ConnectionError("a packet's length has no end")
    return len(data), 1
