"""Keeps a broker told of each settled change, through its outages and restarts."""

import json
import threading
import time
from collections import deque
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any
from urllib.parse import quote

from ..changes import Change
from ..devices import MAX_DEVICES
from ..messages import InputError, OptionError, Report
from .address import OWN_PASSWORD, PASSWORD, Address, password_in
from .discovery import announcements, digest
from .link import IN_FLIGHT, RETRY_SECONDS, Link, UnreachableError

AVAILABILITY = "availability"
MAX_WAITING = 5 * MAX_DEVICES  # changes
PARTING_SECONDS = 3.0  # without progress, after which a run that has ended gives up
_IDLE_SECONDS = 0.5

State = tuple[str | None, str]  # a device, and its payload


class Publisher:
    """Call it with each change, inside its `with` block. A thread of its own does the sending."""

    def __init__(self, address: Address, report: Report) -> None:
        if address.has_wildcard or address.topic.startswith("$"):
            raise OptionError(f"Cannot publish to {address.url}: a topic has no +, # or leading $.")
        self._address, self._report = address, report
        self._base = address.topic.rstrip("/") or address.topic
        self._availability, self._own_topics = f"{self._base}/{AVAILABILITY}", f"{self._base}/#"
        # Under the same id a new connection ends the old, whose will cannot then come late.
        client_id, will = f"pyart{digest(self._base)}", (self._availability, "offline")
        self._link = Link(address, password_in(OWN_PASSWORD, PASSWORD), report, will, client_id)

        self._lock, self._wake = threading.Lock(), threading.Event()
        self._current: dict[str | None, str] = {}
        self._waiting: deque[State] = deque()
        self._has_overflowed = self._is_closing = self._has_delivered = False
        self._thread = threading.Thread(target=self._work, name="publisher", daemon=True)
        self._progress_at = 0.0

    def is_connected(self) -> bool:
        return self._link.is_up

    def __enter__(self) -> "Publisher":
        try:
            self._link.open(self._own_topics)
            self._report(f"Publishing to {self._address.url}.")
        except UnreachableError as error:
            self._report(f"{error} The run goes on, and will try again.")
        self._thread.start()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._is_closing, self._progress_at = True, time.monotonic()
        self._wake.set()
        while self._thread.is_alive() and not self._is_out_of_time():
            self._thread.join(0.1)
        was_taken = self._link.forbidden.isdisjoint(map(self._topic_of, self._current))
        if self._current and not ((self._has_delivered and was_taken) or failure):
            raise InputError(f"The last state may not have reached {self._address.url}.")

    def __call__(self, change: Change) -> None:
        payload = state_of(change)
        with self._lock:
            self._current[change.device] = payload
            self._waiting.append((change.device, payload))
            if len(self._waiting) > MAX_WAITING:
                self._waiting = deque(self._current.items())
                if not self._has_overflowed:
                    self._report(
                        f"Over {MAX_WAITING:,} changes were waiting for {self._address.url}, so "
                        "only the latest of each device is kept."
                    )
                self._has_overflowed = True
        self._wake.set()

    # ---- In the thread ----

    def _is_out_of_time(self) -> bool:
        return self._is_closing and time.monotonic() > self._progress_at + PARTING_SECONDS

    def _work(self) -> None:
        while not (self._has_delivered or self._is_out_of_time()):
            if self._link.is_up or self._link.reopen(self._own_topics):
                self._serve()
            if not self._has_delivered:
                time.sleep(RETRY_SECONDS)

    def _serve(self) -> None:
        """One connection. The broker may have lost all that it knew, so all is said again."""
        link, announced = self._link, set[str | None]()
        sent: deque[tuple[Any, State | None]] = deque()  # and not yet acknowledged
        with self._lock:
            behind = {device for device, _ in self._waiting}
            self._waiting.extend(x for x in self._current.items() if x[0] not in behind)
        sent.append((link.publish(self._availability, "online"), None))
        has_parted = False
        while link.is_up and not self._is_out_of_time():
            self._wake.clear()
            is_last = self._is_closing  # read first: no change comes after it is set
            while len(sent) < IN_FLIGHT and (state := self._next_state()):
                device, topic = state[0], self._topic_of(state[0])
                if device not in announced:
                    announced.add(device)
                    for message in announcements(device or self._base, topic, self._availability):
                        sent.append((link.publish(*message), None))
                sent.append((link.publish(topic, state[1]), state))
            if not sent and has_parted:
                self._has_delivered = True
                break
            if not sent and is_last:
                sent.append((link.publish(self._availability, "offline"), None))
                has_parted = True
            if not sent:
                self._wake.wait(_IDLE_SECONDS)
            link.poll(_IDLE_SECONDS if sent else 0)
            self._withdraw_stale_states()
            while sent and _is_acknowledged(sent[0][0]):
                sent.popleft()
                self._progress_at = time.monotonic()
        link.close(in_order=self._has_delivered)
        with self._lock:
            self._waiting.extendleft(state for _, state in reversed(sent) if state)

    def _next_state(self) -> State | None:
        with self._lock:
            return self._waiting.popleft() if self._waiting else None

    def _withdraw_stale_states(self) -> None:
        """An earlier run's label must not stand for a device that has died since."""
        for topic, payload in self._link.retained:
            with suppress(ValueError, LookupError, TypeError, RecursionError):  # it is not ours
                state = json.loads(payload)
                has_label = state["label"] is not None
                device = str(state["device"]) if "device" in state else None
                if has_label and self._topic_of(device).encode() == topic:
                    self._withdraw(device)
        self._link.retained.clear()

    def _withdraw(self, device: str | None) -> None:
        with self._lock:
            if device not in self._current:
                unknown = Change(None, 0.0, time=time.time(), device=device)
                self._waiting.append((device, state_of(unknown)))

    def _topic_of(self, device: str | None) -> str:
        return self._base if device is None else f"{self._base}/{topic_level(device)}"


def _is_acknowledged(receipt: Any) -> bool:
    """paho's is_published raises for a message that met a broken connection."""
    return not receipt.rc and bool(receipt.is_published())


def topic_level(device: str) -> str:
    """With what a topic cannot hold written as in a URL.

    >>> [topic_level(name) for name in ("hall/Lüfter 1", "a+b#", "availability")]
    ['hall/Lüfter 1', 'a%2Bb%23', '%61vailability']
    """
    level = "".join(x if x.isprintable() and x not in "+#%" else quote(x) for x in device)
    return f"%{ord(level[0]):x}{level[1:]}" if level == AVAILABILITY else level


def state_of(change: Change) -> str:
    when = datetime.fromtimestamp(change.time, timezone.utc)
    state = {
        "label": change.label,
        "confidence": change.confidence,
        "cause": change.cause,
        "detail": change.detail,
        "time": when.isoformat(timespec="milliseconds"),
    }
    return json.dumps(state if change.device is None else {**state, "device": change.device})
