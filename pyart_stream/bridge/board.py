"""A microcontroller that runs the bridge, used as a model is."""

import tempfile
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

import numpy as np

from .._core.container import FormatError
from .._core.engine import KERNELS, NONE
from .._core.link import PAYLOAD, BoardError, BoardFullError, Command, Flag
from .._core.offline import labels_in_use
from ..models import Decision, Learner
from ..models.answers import decision_of
from ..models.labels import checked_label
from ..models.table import Coded, Floats
from ..streams.sources.opening import DEFAULT_BAUD
from . import fitting, image
from .link import Link
from .mirror import Mirror
from .remote import as_raw, ask
from .shrink import Shrunk

_ANSWERING = ("predict_one", "classify_one", "predict_proba_one", "predict", "predict_proba")
_LEARNING = ("learn_one", "partial_fit", "test_then_train", "answer", "forget")
_FACTS = ("score", "classes_", "n_categories_", "n_samples_seen_", "n_features_in_", "capacity_")


class Board:
    """Has the learn and predict methods of the model or Recognizer that the board holds.

    Args:
        port: A serial device or a pyserial URL.
        baud: The port's rate.
        timeout: The seconds for which the board may be silent, as it is while it starts or saves.

    Closing saves on the board what it was taught meanwhile, or else copies that to a file. It may
    be shared by threads.
    """

    def __init__(self, port: str, baud: int = DEFAULT_BAUD, timeout: float = 15.0) -> None:
        self._lock = threading.RLock()
        self._link = Link(port, baud, timeout)
        self._known: Mirror | None = None
        self._is_saved = self._is_pulled = True  # all that this session has taught
        try:
            self._link.wait_for_boot()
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
                if not self._is_saved and (self._firmware.storage or not self._is_pulled):
                    self.save()
            except BoardError as error:
                warnings.warn(
                    f"{error} What it was taught is not saved{self._rescue()}.", stacklevel=2
                )
            finally:
                self._is_saved = True
                self._link.close()

    def _rescue(self) -> str:
        with suppress(OSError):
            if not self._is_pulled and self._link.is_answering:
                data = self.pull().to_bytes()
                with tempfile.NamedTemporaryFile(
                    "wb", prefix="board-", suffix=".art", delete=False
                ) as file:
                    file.write(data)
                return f" there, so its model was copied to {file.name}"
        return ""

    def __getattr__(self, name: str) -> Any:
        if name not in (*_ANSWERING, *_LEARNING, *_FACTS):
            raise AttributeError(f"'Board' object has no attribute {name!r}")
        with self._lock:
            found = getattr(self._mirror().model, name)
        return self._guarded(found, name) if callable(found) else found

    def _guarded(self, method: Callable[..., Any], name: str) -> Callable[..., Any]:
        @wraps(method)
        def call(*args: Any, **kwargs: Any) -> Any:
            with self._lock:
                if name == "forget" and Flag.LEAN in self._firmware.flags:
                    return self._forget_on_host(*args, **kwargs)
                mirror = self._mirror()
                result = getattr(mirror.model, name)(*args, **kwargs)
                if name == "forget":
                    mirror.send_notes()
                return self if result is mirror.model else result

        return call

    def _forget_on_host(self, label: Any) -> None:
        if self._firmware.storage and not self._is_saved:
            with suppress(BoardFullError):
                self.save()  # a broken upload goes back to what was saved
        (model := self.pull()).forget(label)
        self._upload(model)
        self._note_lesson()

    def _mirror(self) -> Mirror:
        if self._known is None or self._known.is_stale:
            if not (held := ask(self._link)[1]):
                raise BoardError(f"The board on {self._link.name} has no model. Push one first.")
            notes = self._read_notes(held.notes_bytes)
            self._known = Mirror(self._link, self._firmware.flags, held, notes, self._note_lesson)
        return self._known

    def _read_notes(self, length: int) -> bytes:
        if not length or Flag.LEAN in self._firmware.flags:
            return self._download()[0]
        notes = bytearray()
        while left := length - len(notes):
            part = self._link.call(Command.READ_NOTES, len(notes).to_bytes(4, "little"))
            self._link.expect(len(part) == min(left, PAYLOAD))
            notes += part
        return bytes(notes)

    def _note_lesson(self) -> None:
        self._is_saved = self._is_pulled = False

    def feed(self, rows: Any, label: Any = None) -> list[Decision]:
        """Give raw rows to the front end on the board. It answers each sample that it finds in
        them, and then learns it if there is a label. No rows at all mark a gap in the data."""
        with self._lock:
            mirror, row_type = self._mirror(), self._firmware.row_type
            values, labels, id_ = np.asarray(rows, np.float64), mirror.state.labels, NONE
            self._check_raw(values, mirror.model)
            raw = as_raw(values, row_type)
            if label is not None:
                coded = Coded(np.zeros(1, int), [checked_label(label)])
                mirror.state.check_room(coded)
                id_ = int(labels.admit(coded)[0])
            votes = mirror.engine.send_raw_rows(raw, id_, row_type)
            return [decision_of([vote], labels.values) for vote in votes]

    def _check_raw(self, values: Floats, model: Learner) -> None:
        if model.front_end is None or model.front_end.kind not in self._firmware.front_ends:
            raise BoardError(f"The board on {self._link.name} runs no front end for its model.")
        channels = image.channels_of(model).count
        if values.size and values.shape[1:] != (channels,):
            raise ValueError(f"rows must have the shape (time, {channels}), not {values.shape}.")

    # ---- Whole models ----

    @property
    def has_model(self) -> bool:
        with self._lock:
            return ask(self._link)[1] is not None

    def info(self) -> dict[str, Any]:
        """What the firmware can run, and under "model" what it holds, or None."""
        with self._lock:
            firmware, held = ask(self._link)
            names = ("learners", "bits", "front_ends", "memory", "storage")
            facts = {name: getattr(firmware, name) for name in names}
            if not held:
                return facts | {"model": None}
            model = self._mirror().model
            return facts | {
                "model": {
                    "algorithm": model.algorithm,
                    "front_end": model.front_end and model.front_end.kind,
                    "features": model.n_features_in_,
                    "classes": self._mirror().state.labels.sorted(),
                    "rows": model.n_samples_seen_,
                    "categories": held.categories,
                    "capacity": model.capacity_,
                    "bytes": held.bytes,
                    "kernel": KERNELS[held.kernel],
                    "saved": Flag.UNSAVED not in firmware.flags,
                }
            }

    def read_file(self) -> bytes:
        """The model file as the board keeps it, which `load` does not open."""
        with self._lock:
            # A saved model never reaches twice its size in memory.
            return self._link.call(Command.READ_MODEL, most=2 * self._firmware.memory + PAYLOAD)

    def _download(self) -> tuple[bytes, Any]:
        try:
            return image.split(self.read_file())
        except FormatError as problem:
            raise BoardError(f"The board's model {problem}.") from None

    def pull(self) -> Learner:
        """A copy of the board's model or Recognizer."""
        with self._lock:
            notes, engine = self._download()
            model = image.model_from(notes, engine, labels_in_use(engine))
            self._is_pulled = True
        return model

    def fit_to_memory(self, model: Learner) -> Shrunk:
        """The model, shrunk to this board's memory and, where that can be done, so far that the
        board can still save it when it is full. It comes with what was changed."""
        return fitting.fitted(model, self._firmware)

    def check(self, model: Learner, shrinking: str = "Board.fit_to_memory") -> None:
        """Raise BoardError unless this board can run the model."""
        fitting.check_fits(image.Image(model), self._firmware, self._link.name, shrinking)

    def push(self, model: Learner) -> bool:
        """Replace the board's model, and save it there. False if there is no room to save it."""
        self.check(model)
        with self._lock:
            self._is_saved = True
            self._upload(model)
            if self._firmware.storage:
                with suppress(BoardFullError):
                    self.save()
                    return True
        return False

    def _upload(self, model: Learner) -> None:
        self._known = None
        self._link.call(Command.WRITE_MODEL, image.Image(model).to_bytes())

    def save(self) -> None:
        """Have the board keep its model across a reset or a power cut."""
        with self._lock:
            if not self._firmware.storage:
                raise BoardError(f"The board on {self._link.name} has no storage.")
            self._link.call(Command.SAVE)
            self._is_saved = True
