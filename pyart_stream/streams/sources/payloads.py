"""What a source of messages gives: chunks that know their messages."""

from collections.abc import Sequence
from typing import NamedTuple


class Subscription(NamedTuple):
    is_keyed: bool = False  # its topics tell which device sent each message
    is_shared: bool = False  # other readers get some of the messages, so none continues another


class Payloads(bytes):
    """Several messages, each followed by a line feed, that also knows them one by one."""

    each: Sequence[bytes]
    devices: Sequence[str] | None  # that sent them, if the topics tell

    @classmethod
    def of(cls, each: Sequence[bytes], devices: Sequence[str] | None = None) -> "Payloads":
        chunk = cls(b"\n".join([*each, b""]))
        chunk.each, chunk.devices = each, devices
        return chunk
