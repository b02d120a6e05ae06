"""What every box classifier can do once it has learned: give rules, be pruned, be compacted."""

import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .._core import offline
from .._core.engine import NONE, Engine, Ids
from ..rules.rules import Rule, Rules
from .boxes import BoxModel
from .estimator import number
from .grid import Grid
from .inputs import as_table, sample_as_table
from .labels import as_coded
from .learner import Learner
from .state import State
from .table import Floats

if TYPE_CHECKING:
    from ..rules.compaction import RuleSet

_Self = TypeVar("_Self", bound="BoxLearner")


def read_rules(
    engine: Engine, grid: Grid, label_of: Callable[[int], Any], only: int | None = None
) -> Iterator[Rule]:
    """The rules of one network in order of priority, or just that of one category."""
    boxes = offline.get_boxes(engine, only)
    sizes = (boxes.cells[..., 1] - boxes.cells[..., 0]).sum(axis=1, dtype=np.int64)
    conditions = grid.conditions(boxes.cells)
    for place, j in enumerate(np.argsort(sizes, kind="stable").tolist(), 1):
        cells, tries = boxes.cells[j].tolist(), int(boxes.tries[j])
        yield Rule(
            category=j if only is None else only,
            priority=place if only is None else None,
            conditions=conditions[j],
            label=label_of(int(boxes.labels[j])),
            support=tries,
            accuracy=int(boxes.hits[j]) / tries if tries else None,
            cells=cells,
            extra={},
        )


def known_rows(model: Learner, X: Any, y: Any) -> tuple[Floats, Ids]:
    """The labelled rows for the core, and their label ids: NONE for a class that the model lacks.

    A model that clusters gives the labels itself.
    """
    state, table = model._fitted(), as_table(X)
    rows = state.prepare(table, None)
    given = y if model.supervised else model.predict(table)
    codes, values = as_coded(given, len(rows), may_be_absent=True)
    ids = np.array([state.labels.ids.get(label, NONE) for label in values])[codes[codes >= 0]]
    if not (ids != NONE).any():
        raise ValueError("No row has a label that this model knows.")
    return rows[codes >= 0], ids.astype(np.uint16)


class BoxLearner(BoxModel, Learner):
    def _decision_rule(self, state: State) -> tuple[str, Mapping[str, Any]]:
        """How the rules give an answer: in words, and as facts for the JSON form."""
        raise NotImplementedError

    def _deciders(self, state: State) -> Iterator[tuple[Engine, int, dict[str, Any]]]:
        """After a prediction: the network and category of each rule that had a say."""
        for network, engine in enumerate(state.engine.parts, 1):
            for _, category, _ in engine.rank(1):
                yield engine, category, {"network": network} if state.engine.parts[1:] else {}

    def rules(self) -> Rules[Rule]:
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
            networks = state.engine.parts
            grids = [Grid(engine, state.columns) for engine in networks]
            rules = [
                replace(rule, extra={"network": index + 1}) if networks[1:] else rule
                for index, engine in enumerate(networks)
                for rule in read_rules(engine, grids[index], state.labels.values.__getitem__)
            ]
            how, facts = self._decision_rule(state)
            described = [grid.to_dict() for grid in grids]
            return Rules(rules, how, algorithm=self.algorithm, **facts, grids=described)

    def centres(self) -> list[tuple[Any, Floats]]:
        """The label and middle cell of the first network's categories, best supported first."""
        with self._lock:
            state = self._fitted()
            boxes = offline.get_boxes(state.engine.parts[0])
            labels, middles = state.labels.values, boxes.cells.mean(axis=2)
            order = np.argsort(-boxes.tries.astype(int), kind="stable")
            return [(labels[boxes.labels[j]], middles[j]) for j in order]

    def explain_one(self, x: Any) -> list[Rule]:
        """The rule that fires for this sample, or those that vote; none if there is no answer."""
        with self._lock:
            if self.predict_one(x) is None:
                return []
            state = self._fitted()
            grids = {engine: Grid(engine, state.columns) for engine in state.engine.parts}
            label_of, row = state.labels.values.__getitem__, state.prepare(sample_as_table(x), None)
            rules = []
            for engine, category, extra in list(self._deciders(state)):
                rule = next(read_rules(engine, grids[engine], label_of, category))
                beyond = (np.array(rule.cells) - offline.encode_rows(engine, row)[0]) * [1, -1] > 0
                rules.append(replace(rule, extra={**extra, "holds": not beyond.any()}))
            return rules

    def prune(self: _Self, X: Any, y: Any, threshold: float = 0.5) -> _Self:
        """A copy without the categories that do little good on rows held back from training.

        A category's confidence is the mean of how often it wins and how often it is then right,
        each as a share of its class's best. Those below `threshold` go, but not a class's last.
        """
        threshold = number("threshold", threshold, 0, 1)
        pruned = copy.deepcopy(self)
        state = pruned._fitted()
        rows, truth = known_rows(pruned, X, y)
        for engine in state.engine.parts:
            labels = offline.get_boxes(engine).labels
            votes = engine.run(rows, None, 0)
            answered = votes.categories[:, 0] != NONE
            winners, right = votes.categories[answered, 0], (votes.labels[:, 0] == truth)[answered]
            wins = np.bincount(winners, minlength=len(labels))
            accuracy = np.bincount(winners, right, len(labels)) / np.maximum(wins, 1)
            confidence = (_of_best(wins, labels) + _of_best(accuracy, labels)) / 2
            kept = confidence >= threshold
            best_first = np.argsort(-confidence, kind="stable")
            kept[best_first[np.unique(labels[best_first], return_index=True)[1]]] = True
            offline.keep_categories(engine, kept)
        return pruned

    def compact(self, max_rules: int, X: Any = None, y: Any = None) -> "RuleSet":
        """A winner-take-all model of at most `max_rules` rules that answers much as this one does.

        Given data, it tunes the rules on it and measures `accuracy_given_up_` there.
        """
        from ..rules.compaction import compact  # which builds on this class

        with self._lock:
            return compact(self, max_rules, X, y)


def _of_best(values: Any, labels: Ids) -> Any:
    """Each category's value as a share of the highest among those with its label."""
    best = np.zeros(int(labels.max(initial=0)) + 1)
    np.maximum.at(best, labels, values)
    return values / np.where(best > 0, best, 1)[labels]
