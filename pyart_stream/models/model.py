"""What every model shares: its state, its lock, and its saved form."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from types import MappingProxyType
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._core.container import DAMAGED, FormatError, Section, read_sections, write_sections
from .._core.engine import Engine, EngineLike, Settings
from .._files import FilePath
from .boxes import Params, check_sizes, checked_ranges, count_voters, has_budget
from .columns import Columns
from .ensemble import drop_lost_clusters, joined, members_of, panels_of
from .estimator import (
    NotFittedError,
    as_call,
    check_names,
    defaults_of,
    familiar,
    params_of,
    sklearn_tags,
)
from .front_end import FrontEnd
from .labels import Labels, checked_label
from .resizing import resized
from .state import State
from .storage import ModelFileError, write_file
from .table import Floats, Table

_Self = TypeVar("_Self", bound="Model")
Parts = Sequence[tuple[str, bytes] | EngineLike]
_SIZES = frozenset({"memory", "max_categories"})
_MEMO_IN_NOTES = {"label": dict, "skipped": list, "repeats": dict, "pictures": dict}  # in format 1


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset | range):
        return sorted(value, key=str)
    raise TypeError(f"{value!r} cannot be saved with a model")


def as_json(value: Any) -> str:
    return json.dumps(value, default=_plain, separators=(",", ":"), sort_keys=True)


def fact(name: str, doc: str) -> property:
    """An attribute that says how training went."""

    def read(model: "Model") -> Any:
        if name not in (facts := model._fitted().facts):
            raise AttributeError(f"This model keeps no record of {name!r}.")
        return facts[name]

    return property(read, doc=doc)


class Model:
    """A model may be shared by threads: each call sees it whole."""

    algorithm: str
    supervised = True
    front_end: FrontEnd | None = None  # the stage before the learner, which a Recognizer has
    rate: float | None = None  # rows a second of the sensor that taught its front end
    _state: State | None = None
    _behind: FrontEnd | None = None  # the front end of the Recognizer that it serves
    _params_pending = False  # whether the state may have been built from other parameters
    _live_params: ClassVar[Set[str]] = frozenset()  # those that can change after it has learned
    # Those of the core's settings that the parameters do not fix for good.
    _fluid_settings: ClassVar[Set[str]] = frozenset({"max_categories"})
    _box_for_each_class = False  # whether a class that has no category is lost
    _grows = False  # with its classes, when it has no budget
    _words_are_cells = False  # whether a categorical column is one feature, with no table of codes
    _estimator_type: ClassVar[str]
    _by_algorithm: ClassVar[dict[str, type["Model"]]] = {}

    def __init_subclass__(cls) -> None:
        if "algorithm" in vars(cls):
            cls._by_algorithm[cls.algorithm] = cls

    def __init__(self, arguments: Params = MappingProxyType({})) -> None:
        """`arguments` are the local names of a subclass's `__init__`."""
        for name in defaults_of(self):
            setattr(self, name, arguments[name])
        self._lock = threading.RLock()
        self._notes: dict[str, Any] = {}
        self._memo: dict[str, Any] = {}  # what the streams and the page keep with the model
        self._widths: tuple[int, ...] = ()  # its front end's `network_widths`

    # ---- Parameters ----

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return params_of(self)

    def set_params(self: _Self, **params: Any) -> _Self:
        """Change parameters. A trained model takes them now, or refuses lessons until a `fit`."""
        check_names(self, params)
        with self._lock:
            vars(self).update(params)
            self._offer_params()
        return self

    def _offer_params(self) -> None:
        """Raises nothing, since a `fit` may follow, for which any parameters will do."""
        if state := self._state:
            self._params_pending = True
            state.route_lessons(quickly=False)
            with suppress(ValueError, TypeError):
                self._take_params()

    def _take_params(self) -> None:
        """Before a lesson: put changed parameters into force, or raise ValueError."""
        if not self._params_pending or not (state := self._state):
            return
        params = json.loads(as_json(self.get_params()))
        changed = [name for name in params if as_json(params[name]) != as_json(state.params[name])]
        for name in changed:
            if name not in self._live_params and name not in self._size_params():
                raise ValueError(
                    f"{name} cannot change once a {type(self).__name__} has learned. Set it back "
                    f"to {state.params[name]!r}, or call fit to start afresh. Nothing was learned."
                )
        if changed:
            engines = self._resized(state) if self._size_params() & set(changed) else {}
            self._retune(state)
            self._put_in_force(state, engines)
        self._params_pending = False
        state.route_lessons(quickly=True)

    def _retune(self, state: State) -> None:
        """Give the core the `_live_params`. A bad one raises ValueError and changes nothing."""
        settings = {member: self._settings(member.columns) for member in members_of(state)}
        for member, own in settings.items():
            member.network.retune(own)

    # ---- Size ----

    def _size_params(self) -> Set[str]:
        return _SIZES if defaults_of(self).keys() >= _SIZES else frozenset()

    def resize(
        self: _Self, *, memory: int | None = None, max_categories: int | None = None
    ) -> _Self:
        """Make the model larger or smaller, in place. These replace both of its parameters.

        Growing loses nothing. Shrinking keeps every class, and merges categories if it must.

        >>> from pyart_stream import StreamARTMAP
        >>> model = StreamARTMAP(max_categories=3).fit([[1], [5]], ["low", "high"])
        >>> model.resize(max_categories=100).capacity_
        100
        """
        if not self._size_params():
            raise ValueError(f"A {type(self).__name__} cannot be resized.")
        sizes = {"memory": memory, "max_categories": max_categories}
        check_sizes(sizes)
        with self._lock:
            if state := self._state:
                sized = type(self)(**{**state.params, **sizes})
                sized._put_in_force(state, sized._resized(state))
            return self.set_params(**sizes)

    def _limits_for(self, network: Engine, columns: Columns) -> Settings:
        """The config for a network that has learned, at the size that the parameters give."""
        return self._settings(columns)

    def _resized(self, state: State) -> dict[State, Engine]:
        """A new engine for each network. This changes nothing."""
        engines, members = {}, members_of(state)
        for member in members:
            old, columns = member.network, member.columns
            limits = dict(self._limits_for(old, columns))
            if not has_budget(self.get_params()):
                limits["max_categories"] = max(int(limits["max_categories"]), old.count)
            engines[member] = resized(old, columns, limits)
        return engines

    def _put_in_force(self, state: State, engines: Mapping[State, Engine]) -> None:
        """Give the state this model's parameters, and its networks these engines."""
        for member, engine in engines.items():
            member.network.become(engine)
            self._mind_classes(member)
        if engines and not self.supervised:
            drop_lost_clusters(state)
        params = json.loads(as_json(self.get_params()))
        for each in {state, *members_of(state)}:
            each.params = params
        state.known_full = state.engine.is_full

    def _mind_classes(self, member: State) -> State:
        member.box_for_each_class = self._box_for_each_class
        for network in member.engine.parts[:1]:  # a board's cannot grow
            network.growing = self._grows and not has_budget(self.get_params())
            if network.growing:
                network.grow_for(network.label_limit)
        member.known_full = member.engine.is_full
        return member

    def __repr__(self) -> str:
        return as_call(self)

    def __sklearn_tags__(self) -> Any:
        return sklearn_tags(self._estimator_type)

    # ---- What a learner provides ----

    def _settings(self, columns: Columns) -> Settings:
        """The core's config for these columns. Raises ValueError for a bad parameter."""
        raise NotImplementedError

    def _ranges(self, columns: Columns) -> Floats | None:
        ranges = self.get_params().get("ranges")
        return None if ranges is None else checked_ranges("ranges", ranges, columns.count)

    def _coded_columns(self, columns: Columns) -> list[int]:
        """Those whose values the core takes as codes."""
        return columns.nominal

    def _new_engine(self, columns: Columns) -> Engine:
        return Engine.build(
            self._settings(columns), self._coded_columns(columns), self._ranges(columns)
        )

    def _new_labels(self, saved: Sequence[Any] = ()) -> Labels:
        return Labels(label if label is None else checked_label(label) for label in saved)

    def _check_params(self, table: Table) -> None:
        """Raise ValueError if the parameters make no model for such rows."""
        columns = self._columns_of(table)
        self._settings(columns)
        self._ranges(columns)

    # ---- The learned state ----

    def _columns_of(self, table: Table) -> Columns:
        return Columns.of(table, self.get_params().get("categorical"))

    def _with_aspects(self, columns: Columns) -> Columns:
        return columns._replace(aspects=self._behind.aspects) if self._behind else columns

    def _serve(self, front_end: FrontEnd) -> None:
        self._behind = front_end
        for state in (self._state, *members_of(self._state)) if self._state else ():
            state.coder.columns = self._with_aspects(state.columns)

    def _voters(
        self, columns: Columns, labels: Labels, engines: Sequence[EngineLike]
    ) -> list[State]:
        """A state for each of the networks that learn the same rows."""
        params, facts = json.loads(as_json(self.get_params())), dict[str, Any]()
        owner, in_cells = type(self).__name__, self._words_are_cells
        columns = self._with_aspects(columns)
        states = (State(owner, params, columns, labels, each, facts, in_cells) for each in engines)
        return list(map(self._mind_classes, states))

    def _new_voters(self, table: Table) -> list[State]:
        columns, count = self._columns_of(table), count_voters(self.get_params())
        engines = [self._new_engine(columns) for _ in range(count)]
        return self._voters(columns, self._new_labels(), engines)

    def _untaught_voters(self, table: Table) -> list[State]:
        """For a file, whose budget may be too little for a network that it never needed."""
        with suppress(ValueError):
            return self._new_voters(table)
        least = self._unbudgeted().set_params(max_categories=2)._new_voters(table)
        return self._voters(least[0].columns, self._new_labels(), [x.engine for x in least])

    def _start(self, table: Table) -> State:
        tables = [Table(np.empty((0, width))) for width in self._widths] or [table]
        return joined([state for each in tables for state in self._new_voters(each)], self._widths)

    def _holding(self: _Self, state: State) -> _Self:
        """Another model of this class, around a state."""
        model = type(self)(**state.params)
        model._state = state
        return model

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
    def model_(self: _Self) -> _Self:
        """The learner behind the front end: with no front end, the model itself."""
        return self

    @property
    def channels_(self) -> Columns | None:
        """The raw columns that it was taught from."""
        columns = self.columns_
        return self.front_end._channels(columns) if self.front_end and columns else columns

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
        """The core's state plus scratch: 0 before the first sample. A budget keeps it constant."""
        return self._state.engine.nbytes if self._state else 0

    # ---- Saving ----

    def _sections(self) -> list[Section]:
        """What the model file holds. The engines among them are the live ones."""
        params = self._state.params if self._state else self.get_params()
        kept: dict[str, Any] = {"notes": self._notes}
        if self._memo or self._notes.keys() & _MEMO_IN_NOTES:
            kept["memo"] = self._memo
        sections: list[Section] = []
        for voters in panels_of(self._state, self._widths):
            texts = {"PARM": {"algorithm": self.algorithm, "params": params, **kept}}
            if voters:
                texts["PARM"] |= {"params": voters[0].params, "facts": voters[0].facts}
                texts["COLS"] = voters[0].columns.to_json()
                texts["LABL"] = {"labels": voters[0].labels.values}
            sections += [(name, as_json(text).encode()) for name, text in texts.items()]
            sections += [part for voter in voters for part in voter.engine.parts]
            kept = {"notes": {}}
        return sections

    def to_bytes(self) -> bytes:
        """The model file's content."""
        with self._lock:
            return write_sections(self._sections())

    def save(self, path: FilePath) -> None:
        """Write the model file, atomically and durably. Only a sound model file is overwritten."""
        write_file(path, self.to_bytes())

    def _networks_among(
        self, engines: Sequence[EngineLike], labels: Labels
    ) -> Sequence[EngineLike]:
        """Those of the saved engines that answer. Raises ValueError if they do not fit."""
        if len(engines) != count_voters(self.get_params()):
            raise ValueError("a voter is missing")
        if not all(map(labels.covers, engines)):
            raise ValueError("the labels contradict the model")
        return engines

    def _unbudgeted(self: _Self) -> _Self:
        """A new model without `memory`, since what fitted in that differs between versions."""
        params = self.get_params()
        if self._size_params():
            check_sizes(params)
        params.update(dict.fromkeys(params.keys() & {"memory"}))
        return type(self)(**params)

    def _restore(self, texts: dict[str, Any], engines: Sequence[EngineLike]) -> list[State]:
        """The saved networks. Raises ValueError if the sections contradict each other."""
        columns = Columns.from_json(texts["COLS"])
        labels = self._new_labels(texts["LABL"]["labels"])
        networks = self._networks_among(engines, labels)
        settings = self._unbudgeted()._settings(columns)
        for engine in (part for network in networks for part in network.parts[:1]):
            if not engine.is_built_from(settings, self._fluid_settings):
                raise ValueError("the parameters contradict the model")
            if not all(map(engine.is_nominal, self._coded_columns(columns))):
                raise ValueError("the columns contradict the model")
        voters = self._voters(columns, labels, networks)
        voters[0].facts.update(texts["PARM"]["facts"])
        return voters

    def _restore_notes(self, head: dict[str, Any]) -> None:
        self._notes, self._memo = dict(head["notes"]), dict(head.get("memo", {}))
        if "memo" not in head:
            for name, kind in _MEMO_IN_NOTES.items():
                if isinstance(self._notes.get(name), kind):
                    self._memo[name] = self._notes.pop(name)
            self._memo.pop("repeats", None)  # a run now counts those of such a model as it goes

    def _go_back_to(self, earlier: "Model") -> None:
        """Take over all that a copy of this model has learned."""
        with self._lock:
            self._state, self.rate = earlier._state, earlier.rate
            self._memo.clear()
            self._memo.update(earlier._memo)

    def _start_over(self) -> None:
        with self._lock:
            self._state = None
            self._memo.clear()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return {**vars(self), "_lock": None, "_state": self._state and self.to_bytes()}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        if "_saved" in pickled:  # by version 0.1
            Model.__init__(self, pickled)
            self._restore_notes({"notes": pickled["_notes"]})
            pickled = {"_state": pickled["_saved"]}
        vars(self).update(pickled, _lock=threading.RLock())
        if saved := pickled["_state"]:
            self._state = from_bytes(saved, build=partial(model_of, widths=self._widths))._state
        if self._params_pending:
            self._offer_params()


def _by_head(sections: Parts) -> list[tuple[dict[str, Any], list[EngineLike]]]:
    """The texts and engines from each PARM section to the next."""
    groups: list[tuple[dict[str, Any], list[EngineLike]]] = []
    for section in sections:
        if not isinstance(section, tuple):
            groups[-1][1].append(section)
        elif section[0] == "PARM":
            groups.append(({"PARM": json.loads(section[1])}, []))
        elif section[0] in ("COLS", "LABL"):
            groups[-1][0][section[0]] = json.loads(section[1])
    return groups


def model_of(sections: Parts, widths: tuple[int, ...] = (), behind: FrontEnd | None = None) -> Any:
    """The model that `Model._sections` described. One of format 1 is converted for `behind`."""
    groups = _by_head(sections)
    kind = Model._by_algorithm[groups[0][0]["PARM"]["algorithm"]]
    models = [kind(**texts["PARM"]["params"]) for texts, _ in groups]
    first, networks = models[0], []
    first._restore_notes(groups[0][0]["PARM"])
    first._widths, first._behind = widths, behind
    if any(engines for _, engines in groups):
        for model, (texts, engines), width in zip(models, groups, widths or [0], strict=True):
            if width:  # the first's parameters are saved for a width that is not yet taught
                first._unbudgeted()._check_params(Table(np.empty((0, width))))
            if engines:
                networks += model._restore(texts, engines)
                if width and networks[-1].columns.count != width:
                    raise ValueError("a network has the wrong width")
            else:
                networks += model._untaught_voters(Table(np.empty((0, width))))
        first._state = joined(networks, widths)
    return first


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
