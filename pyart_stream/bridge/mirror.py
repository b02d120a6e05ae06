"""The Python half of a board's model: its labels, columns and front end, over a RemoteEngine."""

from collections.abc import Callable
from typing import Any

from .._core.engine import NONE
from .._core.link import Command, Flag
from ..models.model import as_json
from . import image
from .link import Link
from .remote import Held, RemoteEngine


class Mirror:
    """`on_lesson` is called before the board learns. Drop a mirror that `is_stale`."""

    def __init__(
        self, link: Link, flags: Flag, held: Held, notes: bytes, on_lesson: Callable[[], None]
    ) -> None:
        self._link, self._on_lesson = link, on_lesson
        self.engine = engine = RemoteEngine(link, flags, held, self.send_notes, self._name)
        named = int.from_bytes(notes[:2], "little")
        self.model = image.model_from(notes, engine, range(named, held.label_limit))
        self.state = self.model._fitted()
        self._texts, self._sent = image.unpack_notes(notes), self._vocabulary()
        self.is_stale = False

    def _vocabulary(self) -> tuple[int, list[Any]]:
        return self.state.columns.n_listed, list(self.state.labels.values)

    def send_notes(self) -> None:
        """Before the board learns a label or a code, it gets the text to keep with it."""
        now = self._vocabulary()
        if now != self._sent:
            changed = {"COLS": self.state.columns.to_json(), "LABL": {"labels": now[1]}}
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
