"""A front end joined to a model."""

import math
import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.container import write_sections
from .._core.front import front_section
from ..models import Answers, Decision, Learner
from ..models.columns import Columns
from ..models.estimator import Estimator, number
from ..models.labels import as_coded, checked_label
from ..models.learner import decoded
from ..models.model import as_json
from ..models.storage import FilePath, write_file
from ..models.table import Coded, Floats, Table
from .front_end import Features, FrontEnd
from .networks import Networks

HEAD = "RECO"  # the first section of a recognizer's file
PICTURES = "pictures"  # the note in which the handwriting page keeps thumbnails, by label
MAX_RATE = 4e6  # rows a second, so that the file's 32 bits hold thousandths
_OF_THE_MODEL = frozenset(
    {"algorithm", "one_pass", "supervised", "notes", "nbytes", "rules", "__sklearn_is_fitted__"}
)


def _fresh(model: Learner) -> Learner:
    return type(model)(**model.get_params())


class Recognizer(Estimator):
    """Has the methods of a model, with raw samples for rows. It may be shared by threads.

    Args:
        front_end: Ink(), Strokes(), Window(size, hop) or Gesture().
        model: The learner, which is taught in place; the front end chooses one if none is given.
            A front end with several networks makes them with this one's parameters.

    `model_` is the learner in use, and `rate` the rows a second of the sensor that taught it.
    """

    _estimator_type = "classifier"

    def __init__(self, front_end: FrontEnd, model: Learner | None = None) -> None:
        if not isinstance(front_end, FrontEnd):
            raise TypeError(f"front_end must be a front end such as Ink(), not {front_end!r}.")
        if not isinstance(model, Learner | None):
            raise TypeError(f"model must be a learner such as StreamARTMAP(), not {model!r}.")
        self.front_end, self.model = front_end, model
        self.rate: float | None = None
        self._lock = threading.RLock()
        self._learner: Any = front_end.default_model() if model is None else model
        if widths := front_end.network_widths:
            self._learner = Networks([_fresh(self._learner) for _ in widths], widths)

    def set_params(self, **params: Any) -> "Recognizer":
        """Change the front end or the model. The recognizer starts afresh with them."""
        with self._lock:
            super().set_params(**params)
            vars(self).update(vars(Recognizer(self.front_end, self.model)), _lock=self._lock)
        return self

    def __getattr__(self, name: str) -> Any:
        """What was learned, such as `classes_` and `n_categories_`, is the model's."""
        if name == "model_":
            return self._learner
        if name in _OF_THE_MODEL or (name.endswith("_") and not name.startswith("_")):
            return getattr(self._learner, name)
        raise AttributeError(f"'Recognizer' object has no attribute {name!r}")

    # ---- From samples to rows ----

    def _columns(self) -> Columns | None:
        """Those that every row of features must have."""
        return None if self.front_end.network_widths else self._learner.columns_

    @property
    def channels_(self) -> Columns | None:
        """The raw columns of the sensor that taught it."""
        columns = self._learner.columns_
        return None if columns is None else self.front_end.channels(columns)

    @property
    def n_samples_seen_(self) -> int:
        return int(self._learner.n_samples_seen_) // self.front_end.variants

    def _check_width(self, width: int) -> None:
        columns = self._columns()
        if columns and columns.count != width:
            raise ValueError(self.front_end.mismatch(width, columns.count))

    def _row(self, x: Any) -> Any:
        rows, names = self.front_end.encode([x], False)
        self._check_width(rows.shape[2])
        columns = names and self._columns()
        if names and columns and columns.names not in (None, names):
            return columns.encode(Table(rows[0], names), "Recognizer")[0][0]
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
            X = self.front_end.encode(samples, y is not None)
        rows, names = X.rows if y is not None else X.rows[:, :1], X.names
        labels = None if y is None else as_coded(y, len(rows), may_be_absent=may_be_absent)
        if not len(rows):  # no sample, so a front end may not know how wide one is
            columns = self._columns()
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
        rows, names = self.front_end.encode([x], label is not None)
        with self._lock:
            columns = self._columns()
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
            decision: Decision = self._learner.classify_one(self._row(x))
        return decision

    def predict_proba_one(self, x: Any) -> dict[Any, float]:
        with self._lock:
            return dict(self._learner.predict_proba_one(self._row(x)))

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

    def test_then_train(self, X: Iterable[Any], y: Any) -> NDArray[Any]:
        """Predict each sample, then learn it. Returns the predictions, with None for no answer."""
        return decoded(self.answer(X, y).labels)

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        with self._lock:
            return np.asarray(self._learner.predict(self._table(X)))

    def predict_proba(self, X: Iterable[Any]) -> Floats:
        with self._lock:
            return np.asarray(self._learner.predict_proba(self._table(X)))

    score = Learner.score

    def forget(self, label: Any) -> None:
        """Remove a class and all that was learned of it."""
        with self._lock:
            self._learner.forget(label)
            self.notes.get(PICTURES, {}).pop(str(label), None)

    # ---- Rules ----

    def explain_one(self, x: Any) -> Any:
        with self._lock:
            return self._learner.explain_one(self._row(x))

    def with_model(self, model: Learner) -> "Recognizer":
        """The same front end and rate before another model of the same features."""
        other = Recognizer(self.front_end, model)
        other.rate = self.rate
        return other

    def prune(self, X: Iterable[Any], y: Any, threshold: float = 0.5) -> "Recognizer":
        with self._lock:
            return self.with_model(self._learner.prune(self._table(X), y, threshold))

    def compact(self, max_rules: int, X: Any = None, y: Any = None) -> "Recognizer":
        with self._lock:
            table = None if X is None else self._table(X)
            return self.with_model(self._learner.compact(max_rules, table, y))

    # ---- Saving ----

    def to_bytes(self) -> bytes:
        """The model file's content."""
        with self._lock:
            front, columns = self.front_end, self._columns()
            rate = round(1000 * number("rate", self.rate or 0, 0, MAX_RATE))
            head = {"front_end": front.kind, "params": front.get_params(), "rate": rate}
            settings = front.board_settings(columns.count if columns else 0)
            own = (HEAD, as_json(head).encode()), front_section(front.kind, rate, settings)
            return write_sections([*own, *self._learner.sections()])

    def save(self, path: FilePath) -> None:
        """Write the model file, atomically and durably. Only a sound model file is overwritten."""
        write_file(path, self.to_bytes())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        vars(self).update(pickled, _lock=threading.RLock())
