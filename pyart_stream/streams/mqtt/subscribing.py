"""A topic's messages, as the chunks of a source."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache

from ..messages import InputError, Report
from ..sources import PAUSE_SECONDS
from ..sources.payloads import Payloads
from .address import PASSWORD, Address, password_in
from .link import RETRY_SECONDS, Link

_GATHER_SECONDS = 0.01  # from one block to the next: larger blocks cost less a row


def message_chunks(address: Address, report: Report) -> Iterator[bytes | None]:
    """They never end. A retained message is an old reading, and is left out."""

    @lru_cache(maxsize=1 << 15)  # more than a run has devices
    def device_of(topic: bytes) -> str:
        return address.device_of(topic.decode(errors="replace"))

    with closing(Link(address, password_in(PASSWORD), report)) as link:
        link.open(address.topic)
        _check_subscribed(link)
        report(f"Reading {address.url}.")
        while True:
            while link.is_up:
                next_block = time.monotonic() + _GATHER_SECONDS
                link.poll(0 if link.live else PAUSE_SECONDS)
                topics, payloads = zip(*link.live, strict=True) if link.live else ((), ())
                link.live.clear()
                link.retained.clear()
                devices = list(map(device_of, topics)) if address.has_wildcard else None
                yield Payloads.of(payloads, devices)
                if payloads and (wait := next_block - time.monotonic()) > 0:
                    time.sleep(wait)
            while not link.reopen(address.topic):
                for _ in range(round(RETRY_SECONDS / PAUSE_SECONDS)):
                    yield b""
                    time.sleep(PAUSE_SECONDS)
            _check_subscribed(link)
            yield None


def _check_subscribed(link: Link) -> None:
    if link.has_refused_topic:
        raise InputError(f"The broker does not allow a subscription to {link.address.url}.")
