"""The one interface of the classifiers: learning, answering, and giving reasons."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .._core.engine import CERTAIN, MAX_RANKS, NONE, Ids, Votes
from .._core.probabilities import spread_probabilities, spread_ranking
from ..rules.rules import Rule, Rules
from ..rules.why import Why
from . import compaction
from .answers import RANKED, Answers, Decision, decision_of, decoded, lone_answer
from .box_rules import deciding_rules, prune_network, read_rules
from .contest import winner_rule
from .ensemble import (
    check_panels,
    consulted,
    joined_rules,
    members_of,
    numbered,
    shares_of,
    training_sets,
)
from .estimator import number, whole
from .grid import Grid
from .inputs import as_table, sample_as_table
from .labels import as_array, as_coded, checked_label
from .model import Model
from .panel_rules import compact_panels
from .reasons import Case, why_by_boxes
from .state import State
from .table import Coded, Floats, Table, teachable

_Self = TypeVar("_Self", bound="Learner")
_NEAREST_DECIDE = (
    "These rules are boxes, and the nearest decide, even for a sample that meets none of them. "
    "Compact the model for rules that hold as printed."
)


class FrozenError(ValueError, AttributeError):
    """The model cannot be taught in parts."""


# For a frozen learner, since scikit-learn takes a model that has it for one that learns in parts.
NO_PARTIAL_FIT: Any = property(lambda model: model._check_can_stream())


class Learner(Model):
    """The methods of the classifiers, of FuzzyART and of Recognizer."""

    _estimator_type = "classifier"
    _has_boxes = True
    _refusal = ""  # why it cannot be taught in parts, if it is frozen once made

    @property
    def one_pass(self) -> bool:
        """Whether it can be taught a row at a time."""
        return not self._refusal

    def _check_can_stream(self) -> None:
        """Raise ValueError if the model cannot now learn a row at a time."""
        if self._refusal:
            raise FrozenError(f"{type(self).__name__} {self._refusal}")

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
                self._take_params()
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
        if state is None:
            return decision_of((), ())
        return decision_of(state.engine.rank(RANKED), state.labels.values)

    def classify_one(self, x: Any) -> Decision:
        """The label of one sample, with its confidence, the runners-up and the winning category."""
        with self._lock:
            self.predict_one(x)
            return self._decision()

    def _answer_one(self, x: Any) -> Answers:
        """What `answer` gives for one sample, without a block's costs."""
        with self._lock:
            if (state := self._state) is None or self.predict_one(x) is None:
                return lone_answer((), ())
            return lone_answer(state.engine.rank(1), state.labels.values)

    def predict_proba_one(self, x: Any) -> dict[Any, float]:
        """{label: probability} for every class, or {} when there is no answer."""
        if state := self._state:
            found: dict[Any, float] = state.quick_weigh(self._lock, x, RANKED, state.labels.keys)
            if found is not NotImplemented:
                return found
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
            return Votes.none(len(table.values), ranks or 0)
        self._check_can_stream()
        self._take_params()
        state = self._state or self._start(table)
        check_panels(state, table.values, y)
        block = state.accept(table, y)
        self._state = state
        return state.teach(block, y, ranks)

    def _train(self, state: State, rows: Floats, y: Coded) -> None:
        """Teach one new network its whole training set."""
        state.run(rows, y, None)

    def fit(self: _Self, X: Any, y: Any = None) -> _Self:
        """Start afresh and learn the rows. After an error or Ctrl-C the old model stays."""
        table = as_table(X)
        labels = self._targets(y, table)
        state = self._start(table)
        labels = labels and teachable(table, labels)
        if labels is None or not (labels.codes >= 0).any():
            raise ValueError("There are 0 samples to learn from.")
        check_panels(state, table.values, labels)
        for lessons in training_sets(state, state.prepare(table, labels), labels):
            self._train(*lessons)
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

    # ---- Rules ----

    def _decision_rule(self, state: State) -> tuple[str, Mapping[str, Any]]:
        """How one network's rules give an answer: in words, and as facts for the JSON form."""
        return winner_rule(state)

    def _deciders(self, state: State) -> Iterable[tuple[int, dict[str, Any]]]:
        """After a prediction: each of one network's categories that had a say, and its part."""
        return [(category, {}) for _, category, _ in state.engine.rank(1)]

    def _deciding_rules(self, state: State, row: Floats) -> list[Rule]:
        """After the prediction of this row: those of one network's rules that had a say."""
        return list(deciding_rules(state, row, list(self._deciders(state))))

    def _rules(self, state: State) -> Rules[Any]:
        """Those of one network."""
        grid = Grid(state.network, state.columns)
        rules = read_rules(state.network, grid, state.labels.values.__getitem__)
        how, facts = self._decision_rule(state)
        how = f"{_NEAREST_DECIDE} {how}"
        return Rules(rules, how, algorithm=self.algorithm, **facts, grids=[grid.to_dict()])

    def rules(self) -> Rules[Any]:
        """The categories as IF-THEN rules. Print the result, or call its `to_json`.

        >>> from pyart_stream import MicroARTMAP
        >>> rows = [{"lux": lux} for lux in (0, 20, 100, 400, 700, 900)]
        >>> model = MicroARTMAP().fit(rows, ["dark", "dark", "room", "room", "sun", "sun"])
        >>> for rule in model.rules():
        ...     print(rule.sentence)
        IF lux <= 20 THEN dark
        IF lux >= 700 THEN sun
        IF 100 <= lux <= 400 THEN room
        """
        with self._lock:
            state = self._fitted()
            members = members_of(state)
            taught = [member for member in members if member.engine.count] or members[:1]
            return joined_rules(state, {member: self._rules(member) for member in taught})

    def explain_one(self, x: Any) -> Any:
        """The rule that fires for this sample, or those that vote; none if there is no answer."""
        with self._lock:
            if self.predict_one(x) is None:
                return []
            state = self._fitted()
            row, rules = state.prepare(sample_as_table(x), None), []
            for member in consulted(state):
                own = self._deciding_rules(member, row[:, : member.columns.count])
                rules += numbered(state, member, own)
            return rules

    def _why(self, case: Case) -> Why:
        return why_by_boxes(case)

    def why_one(self, x: Any) -> Why | None:
        """The features that decided this sample's answer, if it gets one. Print it for one line.

        >>> from pyart_stream import MicroARTMAP
        >>> rows = [{"lux": lux} for lux in (0, 20, 700, 900)]
        >>> print(MicroARTMAP().fit(rows, ["dark", "dark", "sun", "sun"]).why_one({"lux": 800}))
        sun, not dark: lux = 800 (usually 700 to 900)
        """
        with self._lock:
            return None if self.predict_one(x) is None else self._why(Case(self._fitted(), x))

    def _known_rows(self, X: Any, y: Any) -> tuple[Floats, Ids]:
        """The labelled rows for the core, and their ids: NONE for a class that the model lacks.

        A model that clusters gives the labels itself.
        """
        state, table = self._fitted(), as_table(X)
        rows = state.prepare(table, None)
        given = y if self.supervised else self.predict(table)
        codes, values = as_coded(given, len(rows), may_be_absent=True)
        ids = np.array([state.labels.ids.get(label, NONE) for label in values])[codes[codes >= 0]]
        if not (ids != NONE).any():
            raise ValueError("No row has a label that this model knows.")
        return rows[codes >= 0], ids.astype(np.uint16)

    def _check_has_boxes(self, action: str) -> None:
        if not self._has_boxes:
            raise ValueError(f"{type(self).__name__} has no boxes to {action}.")

    def prune(self: _Self, X: Any, y: Any, threshold: float = 0.5) -> _Self:
        """A copy without the categories that do little good on rows held back from training.

        A category's confidence is the mean of how often it wins and how often it is then right,
        each as a share of its class's best. Those below `threshold` go, but not a class's last.
        """
        self._check_has_boxes("prune")
        threshold = number("threshold", threshold, 0, 1)
        pruned = copy.deepcopy(self)
        state = pruned._fitted()
        rows, truth = pruned._known_rows(X, y)
        for panel, places, share in shares_of(state, rows):
            ids = panel[0].labels.ids_of(truth[places], state.labels)
            for member in panel:
                prune_network(member.network, share, ids, threshold)
        return pruned

    def compact(self, max_rules: int, X: Any = None, y: Any = None) -> "Learner":
        """A RuleSet: an ordered list of at most `max_rules` rules, which holds as it is printed.

        Given data, it fits the rules to that too, and measures `accuracy_given_up_` there.
        """
        self._check_has_boxes("compact")
        if self.supervised and (X is None) != (y is None):
            raise ValueError("Pass both X and y, or neither.")
        if self.supervised and len(self._fitted().labels.ids) == 1:
            raise ValueError(
                "Rules for one class would give it to everything, and miss most alarms. "
                "To make the model smaller, resize it, or export it with --memory."
            )
        with self._lock:
            if self._widths:
                rules = self._compacted_by_panel(max_rules, X, y)
            else:
                rules = self._compacted(max_rules, X, y)
            rules._notes, rules._memo = copy.deepcopy((self._notes, self._memo))
        return rules

    def _compacted(self, max_rules: int, X: Any, y: Any) -> "Learner":
        data = None if X is None else self._known_rows(X, y)
        state = compaction.compact(self._fitted(), self.predict_proba, max_rules, data)
        rules: Any = self._by_algorithm[compaction.ALGORITHM](**state.params)
        rules._state = state
        return cast(Learner, rules)

    def _compacted_by_panel(self, max_rules: int, X: Any, y: Any) -> "Learner":
        source, made = copy.deepcopy(self), []

        def compact_one(member: State, allowed: int, X: Any = None, y: Any = None) -> State:
            made.append(source._holding(member)._compacted(allowed, X, y))
            return made[-1]._fitted()

        data = None if X is None else source._known_rows(X, y)
        state = compact_panels(source._fitted(), self._widths, max_rules, data, compact_one)
        made[0]._state, made[0]._widths = state, self._widths
        return made[0]
