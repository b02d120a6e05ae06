"""Reads a subscription's socket in blocks, once paho has connected it.

paho spends 20 microseconds on a message, which is all the time there is at 50,000 a second.
"""

import select
import socket
import ssl
import time
from contextlib import suppress

_BLOCK_BYTES = 1 << 18
_PUBLISH, _DISCONNECT = 0x3, 0xE  # the high half of a packet's first byte
_RETAINED, _ASSURED, _REPEATED = 0x01, 0x02, 0x08  # a message's flags: RETAIN, QoS 1 and DUP
_PUBACK, _PINGREQ = b"\x40\x02", b"\xc0\x00"
_LONGEST_LENGTH = 4  # bytes
_NOT_NOW = BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError

Message = tuple[bytes, bytes]  # its topic and payload


class Inbox:
    """The messages of one session, each once. Retained ones are old readings, and are left out."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.has_unassured = False  # one came at QoS 0, of which a broker keeps none
        self._latest: dict[bytes, int] = {}  # the hash of each packet id's message

    def take(
        self, message: Message, packet_id: bytes, is_retained: bool, is_repeated: bool
    ) -> None:
        """A broker repeats those whose acknowledgement it did not get."""
        if not packet_id:
            self.has_unassured |= not is_retained
        elif is_repeated and self._latest.get(packet_id) == hash(message):
            return
        else:
            self._latest[packet_id] = hash(message)
        if not is_retained:
            self.messages.append(message)


class Packets:
    """Sorts what a broker sends, however it is cut. `replies` gathers what it is owed."""

    def __init__(self, inbox: Inbox, has_properties: bool) -> None:
        self.replies = bytearray()
        self._inbox, self._has_properties = inbox, has_properties
        self._unsorted = bytearray()
        self._needed = 0  # bytes, before the first unsorted packet can be whole

    def add(self, part: bytes) -> None:
        self._unsorted += part
        if len(self._unsorted) < self._needed:
            return
        data, start, end = bytes(self._unsorted), 0, 0
        messages, gap = self._inbox.messages, int(self._has_properties)
        while start + 1 < len(data):
            kind, body, length = data[start], start + 2, data[start + 1]
            if length > 127:
                body, length = _long_length(data, start + 1)
            if (end := body + length) > len(data):
                break
            if kind >> 4 == _PUBLISH:
                topic_end = body + 2 + (data[body] << 8 | data[body + 1] if length > 1 else 0)
                if kind == _PUBLISH << 4 and topic_end < end and not (gap and data[topic_end]):
                    messages.append((data[body + 2 : topic_end], data[topic_end + gap : end]))
                    self._inbox.has_unassured = True
                else:
                    self._take(kind, data[body + 2 : topic_end], data, topic_end, end)
            elif kind >> 4 == _DISCONNECT:
                raise ConnectionError("the broker ended the connection")
            start = end
        del self._unsorted[:start]
        self._needed = end - start

    def _take(self, kind: int, topic: bytes, data: bytes, topic_end: int, end: int) -> None:
        """Any message, where `add` takes only those with no flag or property."""
        id_end = payload = topic_end + 2 if kind & _ASSURED else topic_end
        if self._has_properties:
            has_some = id_end < end and data[id_end]
            payload = sum(_long_length(data, id_end)) if has_some else id_end + 1
        if payload > end:
            raise ConnectionError("a message's header is longer than its packet")
        message, packet_id = (topic, data[payload:end]), data[topic_end:id_end]
        self._inbox.take(message, packet_id, kind & _RETAINED > 0, kind & _REPEATED > 0)
        if packet_id:
            self.replies += _PUBACK + packet_id


def _long_length(data: bytes, start: int) -> tuple[int, int]:
    """Where a length ends, and its value, which is written seven bits to a byte."""
    length = 0
    for place, byte in enumerate(data[start : start + _LONGEST_LENGTH]):
        length |= (byte & 127) << 7 * place
        if byte < 128:
            return start + place + 1, length
    if len(data) - start >= _LONGEST_LENGTH:
        raise ConnectionError("a length has no end")
    return len(data), 1


class Intake:
    """Receives, acknowledges and keeps the connection alive. Raises OSError when that is lost."""

    def __init__(self, wire: socket.socket, packets: Packets, keep_alive: float) -> None:
        self._wire, self._packets, self._keep_alive = wire, packets, keep_alive
        self._heard_at = self._pinged_at = time.monotonic()

    def poll(self, seconds: float) -> None:
        """Waits at most so long for something to come."""
        wire, replies = self._wire, self._packets.replies
        if not (isinstance(wire, ssl.SSLSocket) and wire.pending()):
            select.select([wire], [wire] if replies else [], [], seconds)
        now = time.monotonic()
        if self._receive():
            self._heard_at = now
        elif now > self._heard_at + 1.5 * self._keep_alive:
            raise TimeoutError("the broker does not answer")
        if now > self._pinged_at + self._keep_alive / 2:
            self._pinged_at = now
            replies += _PINGREQ
        if replies:
            with suppress(*_NOT_NOW):
                del replies[: wire.send(replies)]

    def _receive(self) -> int:
        """TLS gives one record at a time."""
        count = 0
        with suppress(*_NOT_NOW):
            while count < _BLOCK_BYTES:
                if not (part := self._wire.recv(_BLOCK_BYTES)):
                    raise ConnectionError("the broker closed the connection")
                self._packets.add(part)
                count += len(part)
        return count
