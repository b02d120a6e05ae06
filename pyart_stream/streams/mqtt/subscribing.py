"""A topic's messages, as the chunks of a source."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from queue import Empty, SimpleQueue

from ..messages import InputError, Report
from ..sources import PAUSE_SECONDS
from ..sources.payloads import Payloads
from .address import PASSWORD, Address, password_in
from .link import RETRY_SECONDS
from .session import Session

MAX_WAITING_BYTES = 1 << 26
_MESSAGE_BYTES = 64  # about what one takes in memory besides its text
_GATHER_SECONDS = 0.01  # from one block to the next: larger blocks cost less a row


def message_chunks(address: Address, report: Report) -> Iterator[bytes | None]:
    """They never end. A retained message is an old reading, and is left out."""
    with closing(_Receiver(Session(address, password_in(PASSWORD), report))) as receiver:
        report(f"Reading {address.url}.")
        while True:
            yield receiver.next_chunk()


class _Receiver:
    """Reads in a thread of its own, since a broker drops messages for a reader that is busy."""

    def __init__(self, link: Session) -> None:
        self._link, self._address = link, link.address
        self._waiting: SimpleQueue[Payloads | Exception | None] = SimpleQueue()
        self._bytes_in = self._bytes_out = 0  # each is counted by one thread
        self._closing = threading.Event()
        self._device_of = lru_cache(maxsize=1 << 15)(self._device_in)  # more than a run has
        link.open(self._address.topic)
        self._thread = threading.Thread(target=self._work, name="subscriber", daemon=True)
        self._thread.start()

    def next_chunk(self) -> bytes | None:
        try:
            item = self._waiting.get(timeout=PAUSE_SECONDS)
        except Empty:
            return b""
        if isinstance(item, Exception):
            raise item
        self._bytes_out += _size(item) if item else 0
        return item

    def close(self) -> None:
        self._closing.set()
        self._thread.join(2 * PAUSE_SECONDS)  # so that it can end the session

    def _work(self) -> None:
        link, next_try = self._link, 0.0
        try:
            while not self._closing.wait(_GATHER_SECONDS):
                if link.has_refused_topic:
                    raise InputError(f"The broker refuses a subscription to {self._address.url}.")
                if not link.is_up and time.monotonic() >= next_try:
                    if link.reopen(self._address.topic) and link.has_gap:
                        self._waiting.put(None)
                    next_try = time.monotonic() + RETRY_SECONDS
                if self._bytes_in - self._bytes_out < MAX_WAITING_BYTES:
                    self._receive()
        except Exception as error:
            self._waiting.put(error)
        finally:
            link.close()

    def _receive(self) -> None:
        messages = self._link.inbox.messages
        self._link.poll(0 if messages else PAUSE_SECONDS)
        if messages:
            topics, payloads = zip(*messages, strict=True)
            messages.clear()
            devices = list(map(self._device_of, topics)) if self._address.has_wildcard else None
            chunk = Payloads.of(payloads, devices)
            self._bytes_in += _size(chunk)
            self._waiting.put(chunk)

    def _device_in(self, topic: bytes) -> str:
        return self._address.device_of(topic.decode(errors="replace"))


def _size(chunk: Payloads) -> int:
    return 2 * len(chunk) + _MESSAGE_BYTES * len(chunk.each)
