"""The Python half of a board's model: its labels, columns and front end, over a RemoteEngine."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.engine import CERTAIN, NONE, Floats
from .._core.link import PAYLOAD, WIRE_TYPES, BoardError, Command
from ..models import Decision
from ..models.labels import checked_label
from ..models.model import as_json
from ..models.table import Coded
from . import image
from .link import Link
from .remote import SAMPLE_HEAD, VOTE, Firmware, Held, RemoteEngine, as_type

_TAKEN_BYTES = 4  # at the start of a reply to ROWS


class Shadow:
    """`on_lesson` is called before the board learns. Drop a shadow that `is_stale`."""

    def __init__(self, link: Link, held: Held, notes: bytes, on_lesson: Callable[[], None]) -> None:
        self._link, self._on_lesson = link, on_lesson
        engine = RemoteEngine(link, held, self.send_notes, self._name)
        named = int.from_bytes(notes[:2], "little")
        self.model = image.model_from(notes, engine, range(named, held.label_limit))
        self.state = self.model._fitted()
        self._texts, self._sent = image.unpack_notes(notes), self._vocabulary()
        self.is_stale = False

    def _vocabulary(self) -> tuple[Any, list[Any]]:
        return self.state.columns, list(self.state.labels.values)

    def send_notes(self) -> None:
        """Before the board learns a label or a code, it gets the text to keep with it."""
        columns, labels = now = self._vocabulary()
        if now != self._sent:
            changed = {"COLS": columns.to_json(), "LABL": {"labels": labels}}
            texts = self._texts | {name: as_json(text).encode() for name, text in changed.items()}
            self.is_stale = True  # if this fails, it holds text that the board does not
            self._link.call(Command.WRITE_NOTES, image.pack_notes(texts))
            self._sent, self.is_stale = now, False
        self._on_lesson()

    def _name(self, id_: int) -> None:
        labels = self.state.labels
        if id_ != NONE and (id_ >= len(labels.values) or labels.values[id_] is None):
            image.name_the_unnamed(labels.values, [id_])
            labels.ids[labels.values[id_]] = id_

    # ---- The board's own front end ----

    def feed(self, values: Floats, label: Any, firmware: Firmware) -> list[Decision]:
        rows, id_ = self._raw_rows(values, firmware), NONE
        if label is not None:
            coded = Coded(np.zeros(1, int), [checked_label(label)])
            self.state.labels.check_room(coded, self.state.engine.max_classes)
            id_ = int(self.state.labels.admit(coded)[0])
            self.send_notes()
        head = SAMPLE_HEAD.pack(id_, 0, firmware.row_type)
        if not len(rows):
            self._link.call(Command.ROWS, head)
        decisions = []
        while len(rows):
            sent = rows[: max((PAYLOAD - len(head)) // rows[0].nbytes, 1)]
            reply = self._link.call(Command.ROWS, head + sent.tobytes())
            taken, vote = int.from_bytes(reply[:_TAKEN_BYTES], "little"), reply[_TAKEN_BYTES:]
            self._link.expect(0 < taken <= len(sent) and len(vote) in (0, VOTE.size))
            decisions += [self._decision(*VOTE.unpack(vote))] if vote else []
            rows = rows[taken:]
        return decisions

    def _raw_rows(self, values: Floats, firmware: Firmware) -> Any:
        front_end = self.model.front_end
        if front_end is None or front_end.kind not in firmware.front_ends:
            raise BoardError(f"The board on {self._link.name} runs no front end for its model.")
        if not values.size:
            return []
        channels = image.channels_of(self.model).count
        if values.shape[1:] != (channels,):
            raise ValueError(f"rows must have the shape (time, {channels}), not {values.shape}.")
        name = {code: name for name, code in WIRE_TYPES.items()}[firmware.row_type]
        with np.errstate(over="ignore"):
            rows = as_type(values, name) if name == "<i4" else values.astype(name)
        if rows is None:
            raise ValueError("This board's front end takes whole numbers of 32 bits.")
        if np.isinf(rows).any():
            raise ValueError(
                "A value is infinite, or too large for the board. Nothing was learned."
            )
        return rows

    def _decision(self, id_: int, category: int, share: int) -> Decision:
        if id_ == NONE:
            return Decision(None, share / CERTAIN, [], None)
        self._name(id_)
        best = self.state.labels.values[id_], share / CERTAIN
        return Decision(*best, [best], None if category == NONE else category)
