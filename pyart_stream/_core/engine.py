"""One model of the C core, with the memory that it lives in."""

import os
import struct
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from . import growth
from ._art import ffi, lib
from .meanwhile import call_core

NONE: int = lib.ART_NONE
CERTAIN: int = lib.ART_CERTAIN
MAX_RANKS: int = lib.ART_MAX_RANKS
MAX_FEATURES: int = lib.ART_MAX_FEATURES
MAX_CATEGORIES: int = lib.ART_MAX_CATEGORIES
SMALL_MODEL: int = lib.ART_SMALL_MODEL
MAX_CLASSES: int = lib.ART_MAX_CLASSES
MAX_VALUES: int = lib.ART_MAX_VALUES
KERNELS = ("plain", "neon", "avx2", "avx512", "dsp")
NO_SESSION: Any = ffi.NULL
VOTE = struct.Struct("3H")
INFINITE = "x holds an infinite value. Nothing was learned."

_REFUSALS = {
    lib.ART_ERR_VALUE: INFINITE,
    lib.ART_ERR_CLASS: "Every category is some class's last. Use resize to make room.",
}
_FRACTIONS = ("vigilance", "alpha", "beta")
_PREFIXES = {"learner": "ART_", "choice": "ART_", "match_tracking": "ART_", "bins": "ART_BINS_"}
_LEARNERS = {
    value: name.removeprefix("ART_").lower()
    for value, name in ffi.typeof("art_learner").elements.items()
}
_ALIGNMENT = 64
_BYTES_PER_CALL = 2**33  # of boxes scanned
_MAX_ROWS_PER_CALL = 16384

Floats = NDArray[np.float64]
Ids = NDArray[np.uint16]
Settings = Mapping[str, float | str]


class Votes(NamedTuple):
    """For each row and rank: a label, its category, and its probability out of CERTAIN."""

    labels: Ids
    categories: Ids
    probabilities: Ids

    @classmethod
    def none(cls, rows: int, ranks: int | None) -> "Votes":
        """No answer for any row, in the shape that `Engine.run` gives."""
        shape = rows, 0 if ranks is None else ranks or 1
        labels, categories = np.full((2, *shape), NONE, np.uint16)
        return cls(labels, categories, np.zeros(shape, np.uint16))

    @classmethod
    def of(cls, ranking: Sequence[tuple[int, int, int]]) -> "Votes":
        """One row, from what `Engine.rank` gave."""
        return cls(*np.array([ranking], np.uint16).transpose(2, 0, 1))


def doubles(array: Floats) -> Any:
    """A pointer to the array, which `from_buffer` would read whatever its type."""
    if array.dtype != np.float64:
        raise TypeError(f"the core takes float64, not {array.dtype}")
    return ffi.from_buffer("double[]", array)


def ids(array: Ids) -> Any:
    return ffi.from_buffer("uint16_t[]", np.ascontiguousarray(array, np.uint16))


def fraction(value: float) -> int:
    return round(value * int(lib.ART_ONE))


def first_infinite(rows: Floats) -> tuple[int, int] | None:
    """The row and column of the first infinite value."""
    place: int = lib.art_first_infinite(doubles(rows), rows.size)
    return divmod(place, rows.shape[1]) if place < rows.size else None


def _config(settings: Settings, base: Any = None) -> Any:
    config = ffi.new("art_config *", base)
    for name, value in settings.items():
        if isinstance(value, str):
            value = getattr(lib, _PREFIXES[name] + value.upper())
        elif name in _FRACTIONS:
            value = fraction(value)
        setattr(config, name, value)
    return config


def address_of(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def _block(size: int) -> NDArray[np.uint8]:
    room = np.zeros(size + _ALIGNMENT, np.uint8)
    start = -address_of(ffi.from_buffer(room)) % _ALIGNMENT
    return room[start : start + size]


def _built(config: Any) -> tuple[Any, Any, Sequence[NDArray[np.uint8]]]:
    """An empty model, its scratch, and the blocks that they lie in."""
    sizes = lib.art_model_bytes(config), lib.art_scratch_bytes(config)
    if not all(sizes):
        raise ValueError(
            "This model would need more than 2 GiB. Lower max_categories or max_classes."
        )
    blocks = state, workspace = _block(sizes[0]), _block(sizes[1])
    model, scratch = ffi.new("art_model **"), ffi.new("art_scratch **")
    lib.art_init(model, ffi.from_buffer(state), state.size, config)
    lib.art_init_scratch(scratch, ffi.from_buffer(workspace), workspace.size, model[0])
    return model[0], scratch[0], blocks


def capacity_within(settings: Settings, memory: int) -> int:
    return int(lib.art_capacity(_config(settings), min(memory, lib.ART_MAX_BYTES)))


def bytes_needed(settings: Settings) -> int:
    """State plus scratch, or 0 for a model past the limits."""
    config = _config(settings)
    return int(lib.art_model_bytes(config) + lib.art_scratch_bytes(config))


def class_limit(config: Any) -> int:
    """The default learner's `max_classes` only says how many have a profile."""
    return (config.learner != lib.ART_STREAM and int(config.max_classes)) or MAX_CLASSES


class EngineLike(Protocol):
    """What a model needs of an Engine. An ensemble of them has it too, and so has a board."""

    session: Any  # for the calls on one row that run wholly in C, or NO_SESSION
    max_values: int
    max_classes: int

    @property
    def nbytes(self) -> int: ...
    @property
    def capacity(self) -> int: ...
    @property
    def parts(self) -> list["Engine"]: ...
    @property
    def kernel(self) -> str: ...
    @property
    def most_categories(self) -> int: ...
    @property
    def count(self) -> int: ...
    @property
    def is_full(self) -> bool: ...
    @property
    def samples(self) -> int: ...
    @property
    def label_limit(self) -> int: ...
    def rows_per_call(self, learning: bool = True) -> int: ...
    def run(self, rows: Floats, labels: Ids | None, ranks: int | None) -> Votes: ...
    def predict_row(self, row: bytes) -> int: ...
    def learn_row(self, row: bytes, label: int) -> int: ...
    def rank(self, ranks: int) -> list[tuple[int, int, int]]: ...
    def is_blank(self, column: int) -> bool: ...
    def forget(self, label: int) -> None: ...
    def take_overflow(self) -> int | None: ...


class Engine:
    """Not safe for threads: its owner holds a lock."""

    def __init__(self, config: Any) -> None:
        """Use `build`. A config is private to this package."""
        self.n_inputs: int = config.n_inputs
        self.max_values: int = config.max_values
        self.learner: str = _LEARNERS[config.learner]
        self.growing = False  # whether it makes room for its classes as they come
        self._companions: list[Engine] = []
        self._predicted = ffi.new("char[]", 8 * self.n_inputs)
        self.session: Any = ffi.new("art_session *", {"predicted": self._predicted})
        self._vote_bytes = bytearray(VOTE.size * MAX_RANKS)
        self._votes = ffi.from_buffer("art_vote[]", self._vote_bytes)
        self._move_into(*_built(config))
        if forced := os.environ.get("PYART_KERNEL"):
            self.kernel = forced

    def _move_into(self, model: Any, scratch: Any, blocks: Sequence[NDArray[np.uint8]]) -> None:
        config = lib.art_get_config(model)
        self.session.model, self.session.scratch = model, scratch
        self.model, self.scratch, self._blocks = model, scratch, blocks
        self.nbytes: int = sum(x.size for x in blocks) + sum(x.nbytes for x in self._companions)
        self.capacity: int = config.max_categories or config.max_classes
        self.max_classes: int = class_limit(config)
        self._roomy_for = 0  # classes, up to which it need not think of growing

    @classmethod
    def build(
        cls, settings: Settings, nominal: Sequence[int] = (), ranges: Floats | None = None
    ) -> "Engine":
        """An empty model. `ranges` has (low, high) for each input, NaN where it is learned."""
        engine = cls(_config(settings))
        for column in nominal:
            lib.art_set_nominal(engine.model, column)
        if ranges is not None:
            ends = doubles(np.ascontiguousarray(ranges))
            for column in np.flatnonzero(~np.isnan(ranges).any(axis=1)).tolist():
                lib.art_set_range(engine.model, column, ends + 2 * column, lib.ART_FLOAT64)
        return engine

    @property
    def parts(self) -> list["Engine"]:
        """The core models to save."""
        return [self, *self._companions]

    def joined_by(self, companion: "Engine") -> "Engine":
        """Have another model saved and counted with this one."""
        self._companions.append(companion)
        self.nbytes += companion.nbytes
        return self

    # ---- Changing size ----

    def _config_with(self, changes: Settings) -> Any:
        return _config(changes, lib.art_get_config(self.model)[0])

    def bytes_if(self, changes: Settings) -> int:
        """What `nbytes` would be with these changes to the config; 0 if they are not valid."""
        config = self._config_with(changes)
        return int(lib.art_model_bytes(config) + lib.art_scratch_bytes(config))

    def emptied(self, changes: Settings) -> "Engine":
        return Engine(self._config_with(changes))

    def copied(self, changes: Settings) -> "Engine":
        """A box model with other limits, which must leave room for all that it holds."""
        copy = self.emptied(changes)
        if copy.capacity < self.count or copy.max_classes < self.label_limit or "bits" in changes:
            raise RuntimeError("the model does not fit its new limits")
        lib.art_copy_model(copy.model, self.model)
        return copy

    def become(self, other: "Engine") -> None:
        """Take over the memory of a model of the same inputs. The session stays where it is."""
        other.kernel = self.kernel
        self._move_into(other.model, other.scratch, other._blocks)

    @property
    def most_categories(self) -> int:
        """That it can ever hold."""
        if not self.growing:
            return self.capacity
        profiles = {"max_classes": growth.MAX_PROFILES} if self.learner == "stream" else {}
        most = int(lib.art_capacity(self._config_with(profiles), lib.ART_MAX_BYTES))
        return max(most, self.capacity)

    def _room(self) -> tuple[int, int, int]:
        used = self.learner == "stream" and lib.art_uses_profiles(self.model)
        return (
            self.capacity,
            self.most_categories,
            used * lib.art_get_config(self.model).max_classes,
        )

    def grow_for(self, classes: int) -> None:
        room = self._room()
        if classes > growth.classes_before_growth(*room):
            categories, profiles = growth.grown(*room, classes)
            tables = {"max_classes": profiles} if self.learner == "stream" else {}
            self.become(self.copied({"max_categories": categories, **tables}))
        self._roomy_for = growth.classes_before_growth(*self._room())

    # ---- Facts ----

    @property
    def kernel(self) -> str:
        return KERNELS[int(lib.art_get_kernel(self.scratch))]

    @kernel.setter
    def kernel(self, name: str) -> None:
        if name not in KERNELS or lib.art_set_kernel(self.scratch, KERNELS.index(name)):
            raise ValueError(f"PYART_KERNEL is {name!r}, which is not a kernel this CPU can run.")

    @property
    def count(self) -> int:
        return int(lib.art_category_count(self.model))

    @property
    def is_full(self) -> bool:
        """Whether new categories now replace old ones."""
        config = lib.art_get_config(self.model)
        frozen = config.learner in (lib.ART_FROZEN, lib.ART_RULE_LIST)
        return 0 < self.count == config.max_categories and not frozen

    @property
    def samples(self) -> int:
        return int(lib.art_samples_seen(self.model))

    @property
    def label_limit(self) -> int:
        return int(lib.art_label_limit(self.model))

    def rows_per_call(self, learning: bool = True) -> int:
        """Few enough rows that a call returns, and Ctrl-C is seen, within a moment."""
        in_use = 1 if learning else max(self.count, 1) / self.capacity
        return max(1, min(int(_BYTES_PER_CALL / (self.nbytes * in_use)), _MAX_ROWS_PER_CALL))

    def is_built_from(self, settings: Settings, apart_from: Collection[str] = ()) -> bool:
        own, wanted = lib.art_get_config(self.model), _config(settings)
        names = set(dir(own)).difference(apart_from)
        return all(getattr(own, name) == getattr(wanted, name) for name in names)

    def retune(self, settings: Settings) -> None:
        """Take those of the settings that steer learning and answering, but not the layout."""
        lib.art_retune(self.model, self.scratch, _config(settings))

    def run(self, rows: Floats, labels: Ids | None, ranks: int | None) -> Votes:
        """Predict each row unless `ranks` is None, then learn it unless its label is NONE.

        With no ranks there is one vote a row, which has no probability.
        """
        n = len(rows)
        if rows.shape != (n, self.n_inputs) or (labels is not None and labels.shape != (n,)):
            raise ValueError("the rows or labels have the wrong shape")
        votes, start = np.empty((n, 0 if ranks is None else ranks or 1, 3), np.uint16), 0
        # It grows just before the row that calls for it, however the rows are split into calls.
        while self.growing and labels is not None:
            crowding = (labels[start:] >= self._roomy_for) & (labels[start:] != NONE)
            if not crowding.any():
                break
            span = slice(start, start := start + int(crowding.argmax()))
            self._run(rows[span], labels[span], votes[span], ranks)
            self.grow_for(int(labels[start]) + 1)
        self._run(rows[start:], None if labels is None else labels[start:], votes[start:], ranks)
        return Votes(votes[..., 0], votes[..., 1], votes[..., 2])

    def _run(self, rows: Floats, labels: Ids | None, votes: Ids, ranks: int | None) -> None:
        call = partial(
            lib.art_run_rows,
            self.model,
            self.scratch,
            doubles(rows),
            len(rows),
            ffi.NULL if labels is None else ids(labels),
            ffi.NULL if ranks is None else ffi.from_buffer("art_vote[]", votes),
            ranks or 0,
        )
        if status := call_core(call, self._blocks) if len(rows) else 0:
            raise ValueError(_REFUSALS.get(status, f"core status {status}"))

    def predict_row(self, row: bytes) -> int:
        """The label of `n_inputs` doubles, or NONE; negative if one is infinite."""
        return int(lib.art_predict_row(self.session, row))

    def learn_row(self, row: bytes, label: int) -> int:
        """1 if the model filled up or a code found no room; negative if it refused; or else 0."""
        if self.growing and label >= self._roomy_for:
            self.grow_for(label + 1)
        return int(lib.art_learn_row(self.session, row, label))

    def rank(self, ranks: int) -> list[tuple[int, int, int]]:
        """After one prediction: (label, category, probability) for up to this many classes."""
        count = lib.art_rank(self.model, self.scratch, self._votes, ranks)
        return list(VOTE.iter_unpack(self._vote_bytes[: count * VOTE.size]))

    def is_blank(self, column: int) -> bool:
        """Whether a numeric column has yet to learn a value."""
        return bool(lib.art_is_blank(self.model, column))

    def is_nominal(self, column: int) -> bool:
        return bool(lib.art_is_nominal(self.model, column))

    def hold_words(self, column: int) -> None:
        """Make a blank column of the default learner a categorical one."""
        lib.art_hold_words(self.model, self.scratch, column)

    def forget(self, label: int) -> None:
        lib.art_forget(self.model, label)

    def take_overflow(self) -> int | None:
        """The latest column that had no room for a code, since the last call."""
        column: int = lib.art_take_overflow(self.scratch)
        return None if column == NONE else column
