"""Learning and answering, one sample at a time and in blocks."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._core.engine import CERTAIN, MAX_RANKS, NONE, Votes
from .._core.probabilities import spread_probabilities, spread_ranking
from .estimator import whole
from .inputs import as_table, sample_as_table
from .labels import as_array, as_coded, checked_label
from .model import Model
from .state import State
from .table import Coded, Floats, Table, teachable

_Self = TypeVar("_Self", bound="Learner")

RANKED = 5  # classes in a Decision, and with a probability of their own in predict_proba


@dataclass
class Decision:
    """`ranking` has (label, probability) pairs, best first. `category` is the winning rule."""

    label: Any
    confidence: float
    ranking: list[tuple[Any, float]]
    category: int | None


class Answers(NamedTuple):
    """A Decision for each row of a block. A code or category of -1 is no answer."""

    labels: Coded
    confidence: Floats
    ranking: Coded
    probabilities: Floats
    categories: NDArray[np.intp]

    def decision(self, row: int) -> Decision:
        """One row's answer. It needs a ranking."""
        pairs = zip(self.ranking.codes[row].tolist(), self.probabilities[row].tolist(), strict=True)
        ranking = [(self.ranking.values[code], share) for code, share in pairs if code >= 0]
        if not ranking:
            return Decision(None, 0.0, [], None)
        category = int(self.categories[row])
        return Decision(*ranking[0], ranking, None if category < 0 else category)


def decoded(labels: Coded) -> NDArray[Any]:
    """The labels as an array, which holds objects if some are None."""
    values = list(labels.values)
    known = [label for label in values if label is not None]
    if not known or labels.codes.min(initial=0) < 0:
        return np.array([*values, None], object).take(labels.codes)
    return as_array([known[0] if label is None else label for label in values]).take(labels.codes)


class Learner(Model):
    """The methods of the classifiers and of FuzzyART."""

    _estimator_type = "classifier"

    def _check_can_stream(self) -> None:
        """Raise ValueError if the model cannot now learn a row at a time."""

    # ---- One sample ----

    def learn_one(self, x: Any, y: Any) -> None:
        """Learn that sample `x` has label `y`. If this raises, nothing was learned.

        >>> from pyart_stream import StreamARTMAP
        >>> model = StreamARTMAP()
        >>> model.predict_one([0.1, 0.2]) is None
        True
        >>> model.learn_one([0.1, 0.2], "walk")
        >>> model.predict_one([0.1, 0.3])
        'walk'
        """
        state = self._state
        news = state.quick_learn(self._lock, x, y) if state else NotImplemented
        if news is False:
            return
        with self._lock:
            if news is NotImplemented:
                state, label = self._state, checked_label(y)
                if state is None or label not in state.labels.ids:
                    self._learn(sample_as_table(x), Coded(np.zeros(1, int), [label]), None)
                    return
                self._check_can_stream()
                news = state.engine.learn_row(state.packed(x, True), state.labels.ids[label])
            if state and news:
                state.warn_if_out_of_room(state.engine)

    def predict_one(self, x: Any) -> Any:
        """The label of one sample; None while nothing is learned, or if the sample is empty."""
        state = self._state
        label = state and state.quick_predict(self._lock, x)
        if label is not NotImplemented:
            return label
        with self._lock:
            state = self._fitted()
            id_ = state.engine.predict_row(state.packed(x))
            return None if id_ == NONE else state.labels.values[id_]

    def _decision(self) -> Decision:
        """Of the prediction just made."""
        state = self._state
        votes = state.engine.rank(RANKED) if state else []
        if not state or not votes:
            return Decision(None, 0.0, [], None)
        ranking = [(state.labels.values[id_], share / CERTAIN) for id_, _, share in votes]
        return Decision(*ranking[0], ranking, None if votes[0][1] == NONE else votes[0][1])

    def classify_one(self, x: Any) -> Decision:
        """The label of one sample, with its confidence, the runners-up and the winning category."""
        with self._lock:
            self.predict_one(x)
            return self._decision()

    def predict_proba_one(self, x: Any) -> dict[Any, float]:
        """{label: probability} for every class, or {} when there is no answer."""
        with self._lock:
            if self.predict_one(x) is None:
                return {}
            state = self._fitted()
            classes, columns = state.labels.order()
            shares = spread_ranking(state.engine.rank(RANKED), columns, len(classes))
            return dict(zip(classes, shares, strict=True))

    # ---- Blocks ----

    def _targets(self, y: Any, table: Table, may_be_absent: bool = False) -> Coded | None:
        if y is None and not may_be_absent:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        return None if y is None else as_coded(y, len(table.values), may_be_absent=may_be_absent)

    def _learn(self, table: Table, y: Coded | None, ranks: int | None) -> Votes:
        """Answer each row unless `ranks` is None, and then learn it if it has a label."""
        y = y and teachable(table, y)
        if y is None or not (y.codes >= 0).any():
            if self._state:
                return self._state.predict(table, ranks or 0)
            none = np.full((len(table.values), ranks or 1), NONE, np.uint16)
            return Votes(none, none, np.zeros_like(none))
        self._check_can_stream()
        state = self._state or self._start(table)
        rows = state.prepare(table, y)
        self._state = state
        return state.run(rows, y, ranks)

    def _train(self, state: State, rows: Floats, y: Coded) -> None:
        """Teach a new state the whole training set."""
        state.run(rows, y, None)

    def fit(self: _Self, X: Any, y: Any = None) -> _Self:
        """Start afresh and learn the rows. After an error or Ctrl-C the old model stays."""
        table = as_table(X)
        labels = self._targets(y, table)
        state = self._start(table)
        labels = labels and teachable(table, labels)
        if labels is None or not (labels.codes >= 0).any():
            raise ValueError("There are 0 samples to learn from.")
        self._train(state, state.prepare(table, labels), labels)
        with self._lock:
            self._state = state
        return self

    def partial_fit(self: _Self, X: Any, y: Any = None, classes: Any = None) -> _Self:
        """Learn more rows. Bad input is refused as a whole. `classes` is not needed."""
        table = as_table(X)
        labels = self._targets(y, table)
        with self._lock:
            self._learn(table, labels, None)
        return self

    def answer(self, X: Any, y: Any = None, *, ranks: int = 0, learn: bool = True) -> Answers:
        """Decide on each row, then learn it if it has a label. `ranks` classes are listed a row.

        FuzzyART needs no labels, so it learns every row unless `learn` is false.
        """
        table = as_table(X)
        labels = self._targets(y, table, may_be_absent=True) if learn else None
        with self._lock:
            votes = self._learn(table, labels, whole("ranks", ranks, 0, MAX_RANKS) or 1)
            values = self._label_values()
        codes, categories = (np.where(ids == NONE, -1, ids.astype(np.intp)) for ids in votes[:2])
        shares = votes.probabilities / CERTAIN
        ranking = Coded(codes[:, :ranks], values)
        return Answers(
            Coded(codes[:, 0], values), shares[:, 0], ranking, shares[:, :ranks], categories[:, 0]
        )

    def _label_values(self) -> list[Any]:
        return list(self._state.labels.values) if self._state else []

    def _predicted(self, table: Table, y: Coded | None) -> NDArray[Any]:
        ids = self._learn(table, y, 0).labels[:, 0].astype(np.intp)
        if ids.max(initial=0) == NONE:
            ids[ids == NONE] = -1
        return decoded(Coded(ids, self._label_values()))

    def test_then_train(self, X: Any, y: Any = None) -> NDArray[Any]:
        """Predict each row, then learn it. Returns the predictions, with None for no answer."""
        table = as_table(X)
        labels = self._targets(y, table, may_be_absent=True)
        with self._lock:
            return self._predicted(table, labels)

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each row; None for a row with nothing in it."""
        with self._lock:
            self._fitted()
            return self._predicted(as_table(X), None)

    def predict_proba(self, X: Any) -> Floats:
        """A row of probabilities for each sample, in the order of `classes_`."""
        with self._lock:
            classes, columns = self._fitted().labels.order()
            return spread_probabilities(
                self._learn(as_table(X), None, RANKED), columns, len(classes)
            )

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows that are predicted rightly."""
        predicted = self.predict(X)
        truth = decoded(as_coded(y, len(predicted))).astype(object)
        right = predicted.astype(object) == truth
        if not right.any() and (predicted.astype(str) == truth.astype(str)).any():
            raise ValueError(
                f"y has labels such as {truth[0]!r}, but this model's are such as "
                f"{self.classes_.item(0)!r}: text and numbers are different labels. Those read "
                "from a file are text."
            )
        return float(np.average(right, weights=sample_weight))

    @property
    def classes_(self) -> NDArray[Any]:
        with self._lock:
            return as_array(self._fitted().labels.sorted())

    def forget(self, label: Any) -> None:
        """Remove a class and all that was learned of it."""
        with self._lock:
            state = self._state
            if state is None or label not in state.labels.ids:
                raise ValueError(f"This model has no class {label!r}.")
            state.engine.forget(state.labels.ids[label])
            state.labels.remove(label)
            state.known_full = state.engine.is_full
