"""What every model shares: its state, its lock, and its saved form."""

import json
import threading
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._core.container import DAMAGED, FormatError, Section, read_sections, write_sections
from .._core.engine import MAX_VALUES, Engine, Settings
from .._core.offline import get_codes
from .columns import Columns
from .estimator import Estimator, NotFittedError, familiar, whole
from .labels import Labels, checked_label
from .state import State
from .storage import FilePath, ModelFileError, write_file
from .table import Floats, Table

_Self = TypeVar("_Self", bound="Model")


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset | range):
        return sorted(value, key=str)
    raise TypeError(f"{value!r} cannot be saved with a model")


def as_json(value: Any) -> str:
    return json.dumps(value, default=_plain, separators=(",", ":"), sort_keys=True)


class Model(Estimator):
    """A model may be shared by threads: each call sees it whole."""

    algorithm: ClassVar[str]
    one_pass: ClassVar[bool] = True
    supervised: ClassVar[bool] = True
    _by_algorithm: ClassVar[dict[str, type["Model"]]] = {}

    categorical: Any
    max_values: int
    _state: State | None
    _lock: threading.RLock
    _notes: dict[str, Any]

    def __init_subclass__(cls) -> None:
        if "algorithm" in vars(cls):
            cls._by_algorithm[cls.algorithm] = cls

    def __new__(cls: type[_Self], *_args: Any, **_kwargs: Any) -> _Self:
        model = super().__new__(cls)
        model._state, model._lock, model._notes = None, threading.RLock(), {}
        return model

    # ---- What a learner provides ----

    def _settings(self, columns: Columns) -> Settings:
        """The core's config for these columns. Raises ValueError for a bad parameter."""
        nominal = len(columns.nominal)
        max_values = whole("max_values", self.max_values, 2, MAX_VALUES)
        return {
            "n_inputs": columns.count,
            "n_nominal": nominal,
            "max_values": max_values if nominal else 0,
        }

    def _ranges(self, columns: Columns) -> Floats | None:
        return None

    def _new_engine(self, columns: Columns) -> Engine:
        return Engine.build(self._settings(columns), columns.nominal, self._ranges(columns))

    def _assemble(self, columns: Columns, parts: Sequence[Engine]) -> Engine:
        """The engine that these saved parts make up. Raises ValueError if they do not fit."""
        (engine,) = parts
        if not engine.is_built_from(self._settings(columns)):
            raise ValueError("the parameters contradict the model")
        return engine

    def _new_labels(self, saved: Sequence[Any] = ()) -> Labels:
        return Labels(label if label is None else checked_label(label) for label in saved)

    def check_params(self, columns: Columns) -> None:
        """Raise ValueError if the parameters make no model for these columns."""
        self._settings(columns)
        self._ranges(columns)

    # ---- The learned state ----

    def _start(self, table: Table) -> State:
        columns = Columns.of(table, self.categorical)
        engine = self._new_engine(columns)
        params = json.loads(as_json(self.get_params()))
        return State(type(self).__name__, params, columns, self._new_labels(), engine)

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def _fitted(self) -> State:
        if self._state is None:
            raise familiar(NotFittedError, "NotFittedError")(
                f"This {type(self).__name__} has learned nothing yet. Call fit or learn_one first."
            )
        return self._state

    @property
    def notes(self) -> dict[str, Any]:
        """Anything that JSON can hold, saved with the model."""
        return self._notes

    @property
    def columns_(self) -> Columns | None:
        return self._state.columns if self._state else None

    @property
    def blank_columns_(self) -> list[int]:
        """The columns that have had no value yet, and so may still turn out to be text."""
        if (state := self._state) is None:
            return []
        numeric = (i for i in range(state.columns.count) if i not in state.columns.vocabularies)
        return list(filter(state.engine.is_blank, numeric))

    @property
    def n_features_in_(self) -> int:
        return self._fitted().columns.count

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        if (names := self._fitted().columns.names) is None:
            raise AttributeError("This model learned from columns that had no names.")
        return np.array(names, object)

    @property
    def n_categories_(self) -> int:
        return self._state.engine.count if self._state else 0

    @property
    def capacity_(self) -> int:
        """The most categories that the model can hold."""
        return self._fitted().engine.capacity

    @property
    def is_full_(self) -> bool:
        return self._state is not None and self._state.engine.is_full

    @property
    def n_samples_seen_(self) -> int:
        return self._state.engine.samples if self._state else 0

    @property
    def kernel_(self) -> str:
        """The instruction set in use: plain, dsp, neon, avx2 or avx512."""
        return self._fitted().engine.kernel

    @property
    def nbytes(self) -> int:
        """The core's state plus scratch: 0 before the first sample, and constant from then on."""
        return self._state.engine.nbytes if self._state else 0

    # ---- Saving ----

    def sections(self) -> list[Section]:
        """What the model file holds. The engines among them are the live ones."""
        with self._lock:
            state = self._state
            params = state.params if state else self.get_params()
            texts = {"PARM": {"algorithm": self.algorithm, "params": params, "notes": self._notes}}
            if state:
                texts["COLS"] = state.columns.to_json()
                texts["LABL"] = {"labels": state.labels.values}
                texts["PARM"]["facts"] = state.facts
            sections: list[Section] = [(n, as_json(text).encode()) for n, text in texts.items()]
            return sections + list(state.engine.parts if state else ())

    def to_bytes(self) -> bytes:
        """The model file's content."""
        with self._lock:
            return write_sections(self.sections())

    def save(self, path: FilePath) -> None:
        """Write the model file, atomically and durably. Only a sound model file is overwritten."""
        write_file(path, self.to_bytes())

    def _restore(self, texts: dict[str, Any], parts: Sequence[Engine]) -> None:
        self._notes = dict(texts["PARM"]["notes"])
        if not parts:
            return
        columns = Columns.from_json(texts["COLS"])
        labels = self._new_labels(texts["LABL"]["labels"])
        engine = self._assemble(columns, parts)
        coded = engine.parts[:1] if self._estimator_type == "regressor" else engine.parts
        if any(get_codes(part, column) is None for part in coded for column in columns.nominal):
            raise ValueError("the columns contradict the model")
        if self._estimator_type != "regressor" and not labels.covers(engine):
            raise ValueError("the labels contradict the model")
        self._state = State(type(self).__name__, self.get_params(), columns, labels, engine)
        self._state.facts.update(texts["PARM"]["facts"])

    def __getstate__(self) -> dict[str, Any]:
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {**public, "_notes": self._notes, "_saved": self._state and self.to_bytes()}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        vars(self).update(pickled)
        if saved := vars(self).pop("_saved"):
            self._state = from_bytes(saved)._state


def model_of(sections: Sequence[Section]) -> Any:
    """The model that `Model.sections` described."""
    texts = {s[0]: json.loads(s[1]) for s in sections if not isinstance(s, Engine)}
    head = texts["PARM"]
    model = Model._by_algorithm[head["algorithm"]](**head["params"])
    model._restore(texts, [section for section in sections if isinstance(section, Engine)])
    return model


def from_bytes(
    data: bytes, name: str = "The data", build: Callable[[list[Section]], Any] = model_of
) -> Any:
    """The model that `to_bytes` described, or whatever `build` makes of the sections."""
    try:
        sections = read_sections(data)
        try:
            model = build(sections)
        except (LookupError, TypeError, ValueError, OverflowError, RecursionError) as error:
            raise FormatError(DAMAGED) from error
    except FormatError as problem:
        raise ModelFileError(f"{name} {problem}.") from problem.__cause__
    return model
