"""A microcontroller that runs the bridge, used as a model is."""

import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from typing import Any

import numpy as np

from .._core.container import FormatError
from .._core.device import bytes_on_board, front_of, labels_in_use, shape_of
from .._core.engine import CERTAIN, KERNELS, NONE, Floats
from .._core.link import PAYLOAD, WIRE_TYPES, BoardError, BoardFullError, Command, Flag
from ..models import Decision, Learner
from ..models.labels import checked_label
from ..models.model import as_json
from ..models.state import State
from ..models.table import Coded
from ..streams.sources import DEFAULT_BAUD
from . import image
from .link import Link
from .remote import SAMPLE_HEAD, VOTE, Firmware, Held, RemoteEngine, as_type, ask
from .shrink import Shrunk, shrink

_SHRINK = "Make it fit with --shrink or Board.fit_to_memory."
_ANSWERING = ("predict_one", "classify_one", "predict_proba_one", "predict", "predict_proba")
_LEARNING = ("learn_one", "partial_fit", "test_then_train", "answer", "forget")
_FACTS = ("score", "classes_", "n_categories_", "n_samples_seen_", "n_features_in_", "capacity_")


class Board:
    """Has the learn and predict methods of the model or Recognizer that the board holds.

    Args:
        port: A serial device or a pyserial URL.
        baud: The port's rate.
        timeout: The seconds for which the board may be silent, as it is while it starts or saves.

    Closing saves on the board what it was taught meanwhile. It may be shared by threads.
    """

    def __init__(self, port: str, baud: int = DEFAULT_BAUD, timeout: float = 15.0) -> None:
        self._lock = threading.RLock()
        self._link = Link(port, baud, timeout)
        self._shadow: Any = None  # the model's Python half, over a RemoteEngine
        self._taught = False
        try:
            self._firmware = ask(self._link, Command.HELLO)[0]
            if Flag.UPLOADING in self._firmware.flags:  # left by a host that went away
                with suppress(BoardError):
                    self._link.call(Command.WRITE_MODEL)
        except BaseException:
            self._link.close()
            raise

    def __enter__(self) -> "Board":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            try:
                if self._taught and self._firmware.storage:
                    self.save()
            except BoardError as error:
                warnings.warn(f"{error} What it was taught is not saved.", stacklevel=2)
            finally:
                self._taught = False
                self._link.close()

    def __getattr__(self, name: str) -> Any:
        if name not in (*_ANSWERING, *_LEARNING, *_FACTS):
            raise AttributeError(f"'Board' object has no attribute {name!r}")
        with self._lock:
            found = getattr(self._model(), name)
        return self._guarded(found, name) if callable(found) else found

    def _guarded(self, method: Callable[..., Any], name: str) -> Callable[..., Any]:
        @wraps(method)
        def call(*args: Any, **kwargs: Any) -> Any:
            with self._lock:
                result = getattr(self._model(), name)(*args, **kwargs)
                if name == "forget":
                    self._send_notes()
                return self if result is self._shadow else result

        return call

    # ---- The model's Python half: labels, columns and front end ----

    def _held(self) -> Held:
        if held := ask(self._link)[1]:
            return held
        raise BoardError(f"The board on {self._link.name} has no model. Push one first.")

    def _model(self) -> Any:
        if self._shadow is None:
            held, notes = self._held(), b""
            for start in range(0, held.notes_bytes, PAYLOAD):
                notes += self._link.call(Command.READ_NOTES, start.to_bytes(4, "little"))
            notes = notes or self._download()[0]
            engine = RemoteEngine(self._link, held)
            engine.before_learning, engine.on_label = self._send_notes, self._name
            named = int.from_bytes(notes[:2], "little")
            self._shadow = image.model_from(notes, engine, range(named, held.label_limit))
            learner = getattr(self._shadow, "model_", self._shadow)
            learner._decision = partial(Learner._decision, learner)  # CBE's cues stay on the board
            self._texts, self._sent = image.unpack_notes(notes), self._vocabulary()
        return self._shadow

    def _state(self) -> State:
        model = self._model()
        state: State = getattr(model, "model_", model)._state
        return state

    def _vocabulary(self) -> tuple[Any, list[Any]]:
        return self._state().columns, list(self._state().labels.values)

    def _send_notes(self) -> None:
        """Before the board learns a label or a code, it gets the text to keep with it."""
        columns, labels = now = self._vocabulary()
        if now != self._sent:
            changed = {"COLS": columns.to_json(), "LABL": {"labels": labels}}
            texts = self._texts | {name: as_json(text).encode() for name, text in changed.items()}
            try:
                self._link.call(Command.WRITE_NOTES, image.pack_notes(texts))
            except BoardError:
                self._shadow = None  # it holds text that the board does not
                raise
            self._sent = now
        self._taught = True

    def _name(self, id_: int) -> None:
        labels = self._state().labels
        if id_ != NONE and (id_ >= len(labels.values) or labels.values[id_] is None):
            image.name_the_unnamed(labels.values, [id_])
            labels.ids[labels.values[id_]] = id_

    # ---- Whole models ----

    @property
    def has_model(self) -> bool:
        with self._lock:
            return ask(self._link)[1] is not None

    def info(self) -> dict[str, Any]:
        """What the firmware can run, and under "model" what it holds, or None."""
        with self._lock:
            firmware, held = ask(self._link)
            facts = {
                "learners": firmware.learners,
                "bits": firmware.bits,
                "front_ends": firmware.front_ends,
                "memory": firmware.memory,
                "storage": firmware.storage,
            }
            if not held:
                return facts | {"model": None}
            model = self._model()
            return facts | {
                "model": {
                    "algorithm": model.algorithm,
                    "front_end": model.front_end.kind if hasattr(model, "front_end") else None,
                    "features": model.n_features_in_,
                    "classes": self._state().labels.sorted(),
                    "rows": model.n_samples_seen_,
                    "categories": held.categories,
                    "capacity": model.capacity_,
                    "bytes": held.bytes,
                    "kernel": KERNELS[held.kernel],
                    "saved": Flag.UNSAVED not in firmware.flags,
                }
            }

    def _download(self) -> tuple[bytes, Any]:
        try:
            return image.split(self._link.call(Command.READ_MODEL))
        except FormatError as problem:
            raise BoardError(f"The board's model {problem}.") from None

    def pull(self) -> Any:
        """A copy of the board's model or Recognizer."""
        with self._lock:
            notes, engine = self._download()
        return image.model_from(notes, engine, labels_in_use(engine))

    def fit_to_memory(self, model: Any) -> Shrunk:
        """The model, shrunk to this board's memory and, where that can be done, so far that the
        board can still save it when it is full. It comes with what was changed."""
        firmware = self._firmware
        needs = partial(_needs, firmware=firmware)
        in_memory = fitted = shrink(model, firmware.memory, needs, firmware.bits)
        while firmware.storage:
            copy = image.Image(fitted.model)
            if (excess := copy.bytes_when_full() - firmware.storage) <= 0:
                break
            try:
                fitted = shrink(model, needs(copy) - excess, needs, firmware.bits)
            except ValueError:
                return in_memory
        return fitted

    def check(self, model: Any) -> None:
        """Raise BoardError unless this board can run the model."""
        copy, firmware = image.Image(model), self._firmware
        shape = shape_of(copy.engine)
        lacks = {
            f"the {shape.learner} learner": shape.learner not in firmware.learners,
            f"{shape.bits}-bit cells": shape.bits not in (0, *firmware.bits),
            "categorical columns": shape.n_nominal and Flag.NOMINAL not in firmware.flags,
        }
        for what in filter(lacks.get, lacks):
            cure = _SHRINK if "bit" in what else "Export it, and build the firmware from that."
            raise BoardError(
                f"The firmware on {self._link.name} was built without {what}, which this model "
                f"needs. {cure}"
            )
        if (needed := _needs(copy, firmware)) > firmware.memory:
            raise BoardFullError(
                f"The model needs {needed:,} bytes, and the board on {self._link.name} has "
                f"{firmware.memory:,}. {_SHRINK}"
            )

    def push(self, model: Any) -> bool:
        """Replace the board's model, and save it there. False if there is no room to save it."""
        self.check(model)
        with self._lock:
            self._shadow, self._taught = None, False
            self._link.call(Command.WRITE_MODEL, image.Image(model).to_bytes())
            if self._firmware.storage:
                with suppress(BoardFullError):
                    self.save()
                    return True
        return False

    def save(self) -> None:
        """Have the board keep its model across a reset or a power cut."""
        with self._lock:
            self._link.call(Command.SAVE)
            self._taught = False

    # ---- The board's own front end ----

    def feed(self, rows: Any, label: Any = None) -> list[Decision]:
        """Give raw rows to the front end on the board. It answers each sample that it finds in
        them, and then learns it if there is a label. No rows at all mark a gap in the data."""
        values = np.asarray(rows, np.float64)
        if values.size and values.ndim != 2:
            raise ValueError(f"rows must have the shape (time, channels), not {values.shape}.")
        with self._lock:
            sent = self._raw_rows(values)
            labels, id_ = self._state().labels, NONE
            if label is not None:
                coded = Coded(np.zeros(1, int), [checked_label(label)])
                labels.check_room(coded, self._state().engine.max_classes)
                id_ = int(labels.admit(coded)[0])
                self._send_notes()
            head = SAMPLE_HEAD.pack(id_, 0, self._firmware.row_type)
            if not sent:
                self._link.call(Command.ROWS, head)
            decisions, done = [], 0
            while done < len(sent):
                step = max((PAYLOAD - len(head)) // len(sent[0]), 1)
                reply = self._link.call(Command.ROWS, head + b"".join(sent[done : done + step]))
                done += int.from_bytes(reply[:4], "little")
                decisions += [self._decision(*vote) for vote in VOTE.iter_unpack(reply[4:])]
            return decisions

    def _raw_rows(self, values: Floats) -> list[bytes]:
        model = self._model()
        if not hasattr(model, "front_end") or model.front_end.kind not in self._firmware.front_ends:
            raise BoardError(f"The board on {self._link.name} runs no front end for its model.")
        channels = model.front_end.board_settings(model.n_features_in_).get("channels", 3)
        if values.size and values.shape[1] != channels:
            raise ValueError(f"A row has {channels} values, not {values.shape[1]}.")
        if np.isinf(values).any():
            raise ValueError("The rows hold an infinite value. Nothing was learned.")
        name = {code: name for name, code in WIRE_TYPES.items()}[self._firmware.row_type]
        if name != "<i4":
            return [row.tobytes() for row in values.astype(name)]
        if as_type(values, name) is None:
            raise ValueError("This board's front end takes whole numbers of 32 bits.")
        return [as_type(row, name) or b"" for row in values]

    def _decision(self, id_: int, category: int, share: int) -> Decision:
        if id_ == NONE:
            return Decision(None, share / CERTAIN, [], None)
        self._name(id_)
        best = self._state().labels.values[id_], share / CERTAIN
        return Decision(*best, [best], None if category == NONE else category)


def _needs(copy: image.Image, firmware: Firmware) -> int:
    data = copy.to_bytes()
    front = front_of(data)
    row_type = firmware.row_type if front and front.kind in firmware.front_ends else None
    room = image.working_room(copy.engine.n_inputs, len(image.pack_notes(copy.texts)))
    return bytes_on_board(data, copy.engine, row_type) + room
