"""A board's model behind the interface of a local one."""

import struct
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from .._core.engine import (
    KERNELS,
    MAX_CLASSES,
    NO_SESSION,
    NONE,
    Engine,
    Floats,
    Ids,
    Votes,
)
from .._core.link import PAYLOAD, VERSION, WIRE_TYPES, Command, Flag, names_in
from .link import Link

_FIRMWARE, _MODEL = struct.Struct("<6B2I"), struct.Struct("<2IQ5HB")
SAMPLE_HEAD = struct.Struct("<HBB")  # label, ranks, type
VOTE = struct.Struct("<3H")
_LEARNED = struct.Struct("<2H")
_TAKEN_BYTES = 4  # at the start of a reply to ROWS
_ROW_TYPES = [WIRE_TYPES[name] for name in ("<i4", "<f4", "<f8")]
_MISSING_INTEGER = -(2**31)


class Firmware(NamedTuple):
    """What a board can run. `memory` and `storage` are bytes for one model."""

    flags: Flag
    learners: list[str]
    bits: list[int]
    row_type: int
    front_ends: list[str]
    memory: int
    storage: int


class Held(NamedTuple):
    """The model that a board holds."""

    bytes: int
    notes_bytes: int
    samples: int
    categories: int
    label_limit: int
    max_categories: int
    max_classes: int
    max_values: int
    kernel: int


def ask(link: Link, command: Command = Command.INFO) -> tuple[Firmware, Held | None]:
    reply = link.call(command)
    link.expect(reply[:1] == bytes([VERSION]) and len(reply) - _FIRMWARE.size in (0, _MODEL.size))
    _, flags, learners, bits, row_type, fronts, memory, storage = _FIRMWARE.unpack_from(reply)
    firmware = Firmware(
        Flag(flags),
        names_in(learners, "art_learner", "ART_"),
        [width for width in (8, 16) if bits & width],
        row_type,
        names_in(fronts, "art_front_kind", "ART_FRONT_", by_shift=True),
        memory,
        storage,
    )
    held = Held(*_MODEL.unpack_from(reply, _FIRMWARE.size)) if reply[_FIRMWARE.size :] else None
    link.expect(row_type in _ROW_TYPES and bool(firmware.bits))
    link.expect(
        not held or (held.notes_bytes <= held.bytes <= memory and held.kernel < len(KERNELS))
    )
    return firmware, held


@np.errstate(over="ignore", invalid="ignore")
def as_type(values: Floats, name: str) -> Any:
    """The values in one of the link's types, or None if that would alter any."""
    missing = np.isnan(values)
    if name == "<i4" and (values == _MISSING_INTEGER).any():
        return None
    sent = (np.where(missing, _MISSING_INTEGER, values) if name == "<i4" else values).astype(name)
    same = (sent == values) | (missing & (sent.itemsize >= 4))
    return sent if same.all() else None


def as_raw(values: Floats, row_type: int) -> Any:
    """Rows as a board's front end takes them."""
    name = {code: name for name, code in WIRE_TYPES.items()}[row_type]
    with np.errstate(over="ignore"):
        rows = as_type(values, name) if name == "<i4" else values.astype(name)
    if rows is None:
        raise ValueError("This board's front end takes whole numbers of 32 bits.")
    if np.isinf(rows).any():
        raise ValueError("A value is infinite, or too large for the board. Nothing was learned.")
    return rows


def _message(row: Floats, label: int, ranks: int, types: Iterable[str]) -> bytes:
    packed = ((WIRE_TYPES[name], as_type(row, name)) for name in types)
    code, values = next((code, values) for code, values in packed if values is not None)
    return SAMPLE_HEAD.pack(label, ranks, code) + bytes(values.data)


class RemoteEngine:
    """The learners' Python classes run on this as they do on an Engine.

    `before_learning` lets the owner send new labels first; `on_label` tells it each id answered.
    """

    session = NO_SESSION

    def __init__(
        self,
        link: Link,
        flags: Flag,
        held: Held,
        before_learning: Callable[[], None],
        on_label: Callable[[int], None],
    ) -> None:
        self._link, self._held = link, held
        self._before_learning, self._on_label = before_learning, on_label
        self._types = ["<f8"] if Flag.LEAN in flags else list(WIRE_TYPES)
        self._predicted = np.empty(0)
        self._overflow = NONE
        self.nbytes, self.max_values = held.bytes, held.max_values
        self.capacity = self.most_categories = held.max_categories or held.max_classes
        self.max_classes = held.max_classes or MAX_CLASSES

    def _predict(self, row: Floats, ranks: int) -> list[tuple[int, int, int]]:
        reply = self._link.call(Command.PREDICT, _message(row, 0, ranks, self._types))
        self._link.expect(len(reply) / VOTE.size in (range(ranks + 1) if ranks else [1]))
        votes = list(VOTE.iter_unpack(reply))
        self._link.expect(not ranks or all(label != NONE for label, _, _ in votes))
        for label, _, _ in votes:
            self._on_label(label)
        return votes

    def _learn(self, row: Floats, label: int) -> None:
        self._before_learning()
        reply = self._link.call(Command.LEARN, _message(row, label, 0, self._types))
        self._link.expect(len(reply) == _LEARNED.size)
        count, overflow = _LEARNED.unpack(reply)
        self._link.expect(overflow == NONE or overflow < len(row))
        self._held = self._held._replace(categories=count)
        self._overflow = self._overflow if overflow == NONE else overflow

    def predict_row(self, row: bytes) -> int:
        self._predicted = np.frombuffer(row)
        return self._predict(self._predicted, 0)[0][0]

    def learn_row(self, row: bytes, label: int) -> int:
        self._learn(np.frombuffer(row), label)
        return 1

    def is_blank(self, column: int) -> bool:
        return False  # a board does not say

    def rank(self, ranks: int) -> list[tuple[int, int, int]]:
        return self._predict(self._predicted, ranks)

    def run(self, rows: Floats, labels: Ids | None, ranks: int | None) -> Votes:
        votes = np.empty((len(rows), 0 if ranks is None else ranks or 1, 3), np.uint16)
        votes[:] = NONE, NONE, 0
        for index, row in enumerate(rows):
            if ranks is not None and (found := self._predict(row, ranks)):
                votes[index, : len(found)] = found
            if labels is not None and labels[index] != NONE:
                self._learn(row, int(labels[index]))
        return Votes(votes[..., 0], votes[..., 1], votes[..., 2])

    def send_raw_rows(self, rows: Any, label: int, row_type: int) -> list[tuple[int, int, int]]:
        """The vote on each sample that the board's own front end finds. No rows mark a gap."""
        head = SAMPLE_HEAD.pack(label, 0, row_type)
        if label != NONE:
            self._before_learning()
        if not rows.size:
            self._link.call(Command.ROWS, head)
        votes: list[tuple[int, int, int]] = []
        while rows.size:
            sent = rows[: max((PAYLOAD - len(head)) // rows[0].nbytes, 1)]
            reply = self._link.call(Command.ROWS, head + sent.tobytes())
            taken, vote = int.from_bytes(reply[:_TAKEN_BYTES], "little"), reply[_TAKEN_BYTES:]
            self._link.expect(0 < taken <= len(sent) and len(vote) in (0, VOTE.size))
            votes += VOTE.iter_unpack(vote)
            rows = rows[taken:]
        for id_, _, _ in votes:
            self._on_label(id_)
        return votes

    def forget(self, label: int) -> None:
        self._link.call(Command.FORGET, label.to_bytes(2, "little"))
        self._refresh()

    def take_overflow(self) -> int | None:
        column, self._overflow = self._overflow, NONE
        return None if column == NONE else column

    @property
    def parts(self) -> list[Engine]:
        """None lies in the host's memory."""
        return []

    @property
    def kernel(self) -> str:
        return KERNELS[self._held.kernel]

    def rows_per_call(self, learning: bool = True) -> int:
        return sys.maxsize  # each row is a call of its own

    def _refresh(self) -> Held:
        self._held = ask(self._link)[1] or self._held
        return self._held

    @property
    def samples(self) -> int:
        return self._refresh().samples

    @property
    def count(self) -> int:
        return self._held.categories

    @property
    def is_full(self) -> bool:
        return 0 < self.count == self._held.max_categories

    @property
    def label_limit(self) -> int:
        return self._held.label_limit
