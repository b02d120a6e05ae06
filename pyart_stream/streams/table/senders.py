"""Turns a broker's messages into lines, and remembers which device sent each line."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ..messages import quoted
from ..sources.payloads import Payloads, Subscription
from .batches import BatchError, Batches
from .faults import Notes
from .layout import Request
from .lines import MAX_LINE_BYTES
from .rows import Names

_REMEMBERED = 1 << 12  # lines before the latest chunk: more than the reader ever holds back


class Senders:
    def __init__(
        self, subscription: Subscription, name: str, request: Callable[[], Request], notes: Notes
    ) -> None:
        self._name, self._request, self._notes = name, request, notes
        self.subscription = subscription
        # Otherwise one device's empty row would cut the windows of all.
        self.may_cut = subscription.is_shared or not subscription.is_keyed
        self._batches = Batches(request())
        self._devices: list[str | None] = []
        self._first_line = 0  # of those, counting from 0

    def lines(self, chunks: Iterable[bytes | None]) -> Iterator[bytes | None]:
        for chunk in chunks:
            if chunk is None:  # the line after a break is doubted, but messages are whole
                yield None
                self._remember([None])
                yield b"\n"
            elif isinstance(chunk, Payloads) and chunk:
                yield from self._lines_in(chunk)
            else:
                yield chunk

    def devices(self, start: int, lines: list[int]) -> Names:
        """Of the lines that come so many after `start`."""
        known, offset = self._devices, start - self._first_line
        return np.array([known[offset + x] if offset + x >= 0 else None for x in lines], object)

    def origin(self, device: str | None) -> str:
        return f"{self._name}, from {quoted(device)}" if device else self._name

    def _lines_in(self, chunk: Payloads) -> Iterator[bytes]:
        devices: Sequence[str | None] = chunk.devices or [None] * len(chunk.each)
        is_plain = all(chunk.each) and not any(mark in chunk for mark in b"[\r\0")
        is_shared = self.subscription.is_shared
        if is_plain and chunk.count(b"\n") == len(devices) and not is_shared:
            self._remember(devices)
            yield chunk
            return
        lines, senders, size = list[bytes](), list[str | None](), 0
        for payload, device in zip(chunk.each, devices, strict=True):
            own = self._lines_of(payload, device)
            own += [b""] if own and is_shared else []
            lines += own
            senders += [device] * len(own)
            size += sum(map(len, own))
            if size > MAX_LINE_BYTES or (own and not self._batches.request.schema):
                yield self._handed_on(lines, senders)  # the first rows name the features
                lines, senders, size = [], [], 0
        yield self._handed_on(lines, senders)

    def _handed_on(self, lines: list[bytes], senders: list[str | None]) -> bytes:
        self._remember(senders)
        return b"\n".join([*lines, b""])

    def _lines_of(self, payload: bytes, device: str | None) -> list[bytes]:
        if (request := self._request()) is not self._batches.request:
            self._batches = Batches(request)
        try:
            return self._batches.lines(payload.removeprefix(codecs.BOM_UTF8).strip(b"\r\n\0 "))
        except BatchError as error:
            self._notes.bad_row(self.origin(device), error.__str__, "message")
            return []

    def _remember(self, devices: Iterable[str | None]) -> None:
        if (spare := len(self._devices) - _REMEMBERED) > _REMEMBERED:
            del self._devices[:spare]
            self._first_line += spare
        self._devices += devices
