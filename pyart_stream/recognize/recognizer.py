"""A front end joined to a model."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.container import Section
from .._core.front import front_section
from ..models import Answers, Decision, Learner, Rules, StreamARTMAP, Why
from ..models.answers import decoded
from ..models.estimator import check_names, number
from ..models.front_end import Features, FrontEnd
from ..models.labels import as_coded, checked_label
from ..models.model import as_json
from ..models.state import State
from ..models.table import Coded, Floats, Table
from .networks import Networks

HEAD = "RECO"  # the first section of a recognizer's file
PICTURES = "pictures"  # the memo in which an older model has thumbnails of its ink, by label
MAX_RATE = 4e6  # rows a second, so that the file's 32 bits hold thousandths


def _take(params: dict[str, Any], prefix: str) -> dict[str, Any]:
    names = [name for name in params if name.startswith(prefix)]
    return {name.removeprefix(prefix): params.pop(name) for name in names}


def _untaught(model: Learner | None) -> Learner | None:
    return type(model)(**model.get_params()) if model and model._state else model


class Recognizer(Learner):
    """A model with raw samples for rows. It may be shared by threads.

    Args:
        front_end: Ink(), Strokes(), Window(size, hop), Gesture() or Sound(rate).
        model: The learner, which is taught in place; the front end chooses one if none is given.
            For a front end with several networks, a new one is made with this one's parameters.

    `model_` is the learner in use, and `rate` the rows a second of the sensor that taught it.
    """

    front_end: FrontEnd
    model: Learner | None

    def __init__(self, front_end: FrontEnd, model: Learner | None = None) -> None:
        if not isinstance(front_end, FrontEnd):
            raise TypeError(f"front_end must be a front end such as Ink(), not {front_end!r}.")
        if not isinstance(model, Learner | None) or (model and model.front_end):
            raise TypeError(f"model must be a learner such as StreamARTMAP(), not {model!r}.")
        if model is not None and not model._state:
            front_end = front_end._suited_to(model.get_params())
        super().__init__(locals())
        learner = StreamARTMAP(**front_end.model_settings) if model is None else model
        if learner._widths != front_end._network_widths:
            learner = type(learner)(**learner.get_params())
            learner._widths = front_end._network_widths
        self._adopt(learner)
        self.rate = front_end._fixed_rate

    def _adopt(self, learner: Learner) -> None:
        self._learner, self._lock = learner, learner._lock
        learner._serve(self.front_end)
        self._notes, self._memo = learner._notes, learner._memo
        self.algorithm, self.supervised = learner.algorithm, learner.supervised

    def _with_model(self, model: Learner) -> "Recognizer":
        """The same front end and rate before another model of the same features."""
        other = Recognizer(self.front_end, model)
        other.rate = self.rate
        return other

    # ---- What is the learner's ----

    @property
    def model_(self) -> Any:
        return self._learner

    @property
    def _state(self) -> State | None:
        return self._learner._state

    @_state.setter
    def _state(self, state: State | None) -> None:
        self._learner._state = state

    @property
    def one_pass(self) -> bool:
        return self._learner.one_pass

    @property
    def n_samples_seen_(self) -> int:
        return self._learner.n_samples_seen_ // self.front_end._variants

    def __getattr__(self, name: str) -> Any:
        """What only some learners report, such as `entropy_`."""
        if name.endswith("_") and not name.startswith("_"):
            return getattr(self._learner, name)
        raise AttributeError(f"'Recognizer' object has no attribute {name!r}")

    # ---- Parameters ----

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = super().get_params()
        if deep:
            params |= {f"front_end__{name}": x for name, x in self.front_end.get_params().items()}
            params |= {f"model__{name}": x for name, x in self._learner.get_params().items()}
        return params

    def set_params(self, **params: Any) -> "Recognizer":
        """`model__NAME` sets a parameter of the learner. With another `model`, `front_end` or
        `front_end__NAME`, the recognizer starts afresh."""
        of_model, of_front_end = _take(params, "model__"), _take(params, "front_end__")
        check_names(self, params)
        with self._lock:
            changed = self
            if params or of_front_end:
                front_end = params.get("front_end", self.front_end)
                if of_front_end:
                    check_names(front_end, of_front_end)
                    front_end = type(front_end)(**front_end.get_params() | of_front_end)
                changed = Recognizer(front_end, params.get("model", _untaught(self.model)))
            if of_model:
                changed.model = changed._learner.set_params(**of_model)
            vars(self).update(vars(changed), rate=changed.rate)
        return self

    def resize(
        self, *, memory: int | None = None, max_categories: int | None = None
    ) -> "Recognizer":
        """Make the learner larger or smaller, in place; with Strokes, each of its networks."""
        with self._lock:
            self.model = self._learner.resize(memory=memory, max_categories=max_categories)
        return self

    # ---- From samples to rows ----

    def _check_width(self, width: int) -> None:
        columns = self._learner.columns_
        if columns and columns.count != width:
            raise ValueError(self.front_end._mismatch(width, columns.count))

    def _row(self, x: Any) -> Any:
        rows, names = self.front_end._encode([x], False)
        self._check_width(rows.shape[2])
        columns = names and self._learner.columns_
        if names and columns and columns.names not in (None, names):
            return columns.aligned(Table(rows[0], names), "Recognizer").values[0]
        return rows[0, 0]

    def _lessons(
        self, X: Iterable[Any], y: Any, *, may_be_absent: bool = False
    ) -> tuple[Table, Coded | None, int]:
        """The rows, their labels, and how many rows each sample became."""
        if y is None and self.supervised and not may_be_absent:
            raise ValueError("Recognizer requires y to be passed, but the target y is None.")
        if isinstance(X, Table):  # features that are ready, with or without variants
            X = Features(X.values if X.values.ndim == 3 else X.values[:, None], X.names)
        else:
            samples: Any = X if isinstance(X, Sequence | np.ndarray) else list(X)
            X = self.front_end._encode(samples, y is not None)
        rows, names = X.rows if y is not None else X.rows[:, :1], X.names
        labels = None if y is None else as_coded(y, len(rows), may_be_absent=may_be_absent)
        if not len(rows):  # no sample, so a front end may not know how wide one is
            columns = self._learner.columns_
            rows, names = np.empty((0, 1, columns.count if columns else 1)), None
        variants = rows.shape[1]
        table = Table(rows.reshape(len(rows) * variants, rows.shape[2]), names)
        if labels is not None:
            empty = np.isnan(table.values).all(axis=1)
            labels = Coded(np.where(empty, -1, labels.codes.repeat(variants)), labels.values)
        return table, labels, variants

    def _table(self, X: Iterable[Any]) -> Table:
        table = self._lessons(X, None, may_be_absent=True)[0]
        self._check_width(table.values.shape[1])
        return table

    # ---- One sample ----

    def learn_one(self, x: Any, y: Any = None) -> None:
        """Learn that the raw sample `x` has label `y`. If this raises, nothing was learned."""
        label = checked_label(y) if self._learner.supervised else None
        rows, names = self.front_end._encode([x], label is not None)
        with self._lock:
            columns = self._learner.columns_
            in_order = columns and columns.count == rows.shape[2] and names in (None, columns.names)
            if label is not None and in_order and not math.isnan(rows[0, 0, 0]):
                for variant in range(rows.shape[1]):
                    self._learner.learn_one(rows[0, variant], label)
            else:
                self.partial_fit(Table(rows, names), None if label is None else [label])

    def predict_one(self, x: Any) -> Any:
        """The label of one sample; None while nothing is learned, or if the sample is empty."""
        with self._lock:
            return self._learner.predict_one(self._row(x))

    def classify_one(self, x: Any) -> Decision:
        with self._lock:
            return self._learner.classify_one(self._row(x))

    def predict_proba_one(self, x: Any) -> dict[Any, float]:
        with self._lock:
            return self._learner.predict_proba_one(self._row(x))

    # ---- Many samples ----

    def fit(self, X: Iterable[Any], y: Any = None) -> "Recognizer":
        """Start afresh and learn the samples."""
        table, labels, _ = self._lessons(X, y)
        with self._lock:
            self._learner.fit(table, labels)
        return self

    def partial_fit(self, X: Iterable[Any], y: Any = None, classes: Any = None) -> "Recognizer":
        """Learn more samples. Bad input is refused as a whole."""
        table, labels, _ = self._lessons(X, y)
        with self._lock:
            self._check_width(table.values.shape[1])
            self._learner.partial_fit(table, labels)
        return self

    def answer(
        self, X: Iterable[Any], y: Any = None, *, ranks: int = 0, learn: bool = True
    ) -> Answers:
        """Decide on each sample, then learn it if it has a label."""
        table, labels, step = self._lessons(X, y if learn else None, may_be_absent=True)
        with self._lock:
            self._check_width(table.values.shape[1])
            best, confidence, ranking, shares, categories = self._learner.answer(
                table, labels, ranks=ranks, learn=learn
            )
        best, ranking = (Coded(coded.codes[::step], coded.values) for coded in (best, ranking))
        return Answers(best, confidence[::step], ranking, shares[::step], categories[::step])

    def test_then_train(self, X: Iterable[Any], y: Any = None) -> NDArray[Any]:
        """Predict each sample, then learn it. Returns the predictions, with None for no answer."""
        return decoded(self.answer(X, y).labels)

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        with self._lock:
            return self._learner.predict(self._table(X))

    def predict_proba(self, X: Iterable[Any]) -> Floats:
        with self._lock:
            return self._learner.predict_proba(self._table(X))

    def forget(self, label: Any) -> None:
        """Remove a class and all that was learned of it."""
        with self._lock:
            self._learner.forget(label)
            self._memo.get(PICTURES, {}).pop(str(label), None)

    # ---- Rules ----

    def rules(self) -> Rules[Any]:
        return self._learner.rules()

    def explain_one(self, x: Any) -> Any:
        with self._lock:
            return self._learner.explain_one(self._row(x))

    def why_one(self, x: Any) -> Why | None:
        with self._lock:
            return self._learner.why_one(self._row(x))

    def prune(self, X: Iterable[Any], y: Any, threshold: float = 0.5) -> "Recognizer":
        with self._lock:
            return self._with_model(self._learner.prune(self._table(X), y, threshold))

    def compact(self, max_rules: int, X: Any = None, y: Any = None) -> "Recognizer":
        with self._lock:
            table = None if X is None else self._table(X)
            return self._with_model(self._learner.compact(max_rules, table, y))

    # ---- Saving ----

    def _sections(self) -> list[Section]:
        front, columns = self.front_end, self.columns_
        rate = round(1000 * number("rate", self.rate or 0, 0, MAX_RATE))
        head = {"front_end": front.kind, "params": front._saved_params(), "rate": rate}
        settings = front._board_settings(columns.count if columns else 0)
        own = (HEAD, as_json(head).encode()), front_section(front.kind, rate, settings)
        return [*own, *self._learner._sections()]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_lock": None}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        vars(self).update({"_widths": ()} | pickled)
        learner = pickled["_learner"]
        self._adopt(learner.joined() if isinstance(learner, Networks) else learner)
