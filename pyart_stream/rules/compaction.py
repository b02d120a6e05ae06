"""Turns any box model into a few winner-take-all rules.

The model's boxes give a synthetic sample of what it has learned, unless there is real data. Each
class's part of the sample is clustered into boxes, whose sides are then tuned by gradient descent.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import offline
from .._core.engine import MAX_CATEGORIES, NONE, Engine, Ids, Settings
from .._core.offline import Boxes
from ..models.boxes import box_settings
from ..models.columns import Columns
from ..models.contest import contest_settings
from ..models.estimator import whole
from ..models.grid import Grid
from ..models.labels import Labels
from ..models.learner import NO_PARTIAL_FIT, Learner
from ..models.state import State
from .clustering import starting_boxes
from .tuning import tuned

SYNTHETIC_SAMPLES = 8000
MAX_CELLS = 1 << 24  # features times samples that are tuned on


class RuleSet(Learner):
    """What `compact` returns: a frozen model whose top-ranked rule answers."""

    algorithm = "rules"
    _refusal = "does not learn. Teach the full model, and compact it again."
    partial_fit = NO_PARTIAL_FIT

    def __init__(
        self,
        *,
        max_categories: int | None = None,
        choice: str = "difference",
        alpha: float = 0.0,
        bits: int = 16,
        max_values: int = 16,
    ) -> None:
        super().__init__(locals())

    def _settings(self, columns: Columns) -> Settings:
        params = self.get_params()
        return box_settings(params, columns, {"learner": "frozen", **contest_settings(params)})

    def _train(self, *_: Any) -> None:
        self._check_can_stream()

    @property
    def accuracy_(self) -> float | None:
        """On the data that `compact` was given; None without any."""
        return self._fitted().facts.get("accuracy")

    @property
    def accuracy_given_up_(self) -> float | None:
        """The full model's accuracy on that data, less this one's."""
        return self._fitted().facts.get("given_up")

    @property
    def agreement_(self) -> float:
        """The share of the rows, real or else synthetic, answered as the full model does."""
        return float(self._fitted().facts["agreement"])


def synthetic_samples(teacher: Engine, grid: Grid, count: int, rng: "np.random.RandomState") -> Ids:
    """Points in the teacher's boxes, as many in each as it has learned."""
    boxes = offline.get_boxes(teacher)
    weights = np.maximum(boxes.hits, 1) / np.maximum(boxes.hits, 1).sum()
    chosen = boxes.cells[rng.choice(len(weights), count, p=weights)].astype(np.float32)
    low, high = chosen[..., 0], chosen[..., 1]
    points = low + (high - low) * rng.random_sample(low.shape).astype(np.float32)
    for column in grid.columns:
        if column.values is not None:  # one value of a categorical column, and not a blend
            span = slice(column.first, column.first + grid.max_values)
            picked = points[:, span].argmax(axis=1, keepdims=True)
            named = ~grid.values_held(column, chosen)[:, -1]
            points[named, span] = (picked[named] == np.arange(grid.max_values)) * (grid.top // 2)
    return np.repeat(np.rint(points)[..., None], 2, axis=2).astype(np.uint16)


def answers_to(engine: Engine, samples: Ids) -> Ids:
    return offline.get_boxes(engine).labels.take(offline.winners(engine, samples))


def _filled(source: Learner, boxes: Boxes, **contest: Any) -> RuleSet:
    state = source._fitted()
    sizes = {name: state.params[name] for name in ("bits", "max_values")}
    rules = RuleSet(max_categories=len(boxes.labels), **sizes, **contest)
    engine = rules._new_engine(state.columns)
    offline.set_boxes(engine, state.engine.parts[0], boxes)
    labels = Labels(state.labels.values)
    rules._state = State("RuleSet", rules.get_params(), state.columns, labels, engine)
    return rules


def _scored(
    source: Learner, boxes: Boxes, samples: Ids, truth: Ids, seen: float, **contest: Any
) -> RuleSet:
    """The boxes that win a sample or are their class's last, with their records on the samples."""
    winners = offline.winners(_filled(source, boxes, **contest)._fitted().network, samples)
    tries = np.bincount(winners, minlength=len(boxes.labels))
    hits = np.bincount(winners, boxes.labels[winners] == truth, len(boxes.labels))
    kept = tries > 0
    busiest_first = np.argsort(-tries, kind="stable")
    kept[busiest_first[np.unique(boxes.labels[busiest_first], return_index=True)[1]]] = True
    scale = np.minimum(seen / len(samples), NONE / np.maximum(tries, 1))
    records = (np.rint(counts * scale)[kept].astype(np.uint16) for counts in (tries, hits))
    return _filled(source, Boxes(boxes.cells[kept], boxes.labels[kept], *records), **contest)


def _as_it_is(source: Learner, max_rules: int) -> Sequence[tuple[Boxes, dict[str, Any]]]:
    """The model's own boxes and choice function, if those are already few enough rules."""
    state = source._fitted()
    if source._decision_rule(state)[1]["decision"] != "winner" or state.engine.count > max_rules:
        return []
    contest = {name: state.params[name] for name in ("choice", "alpha")}
    return [(offline.get_boxes(state.network), contest)]


def _accuracy(rules: RuleSet, samples: Ids, truth: NDArray[Any]) -> float:
    return float(np.mean(answers_to(rules._fitted().network, samples) == truth))


def compact(source: Learner, max_rules: int, X: Any, y: Any) -> RuleSet:
    state = source._fitted()
    teacher = state.engine.parts[0]
    own = offline.get_boxes(teacher)
    classes = np.unique(own.labels)
    if not len(classes):
        raise ValueError("This model has no rules to compact.")
    if whole("max_rules", max_rules, 1, MAX_CATEGORIES) < len(classes):
        raise ValueError(f"max_rules is {max_rules}, but {len(classes)} classes need a rule each.")
    unchanged = _as_it_is(source, max_rules)
    if unchanged and X is None:
        rules = _filled(source, unchanged[0][0], **unchanged[0][1])
        rules._fitted().facts["agreement"] = 1.0
        return rules

    rng = np.random.RandomState(0)
    room = max(MAX_CELLS // own.cells.shape[1], 1)
    count = min(max(SYNTHETIC_SAMPLES, 4 * max_rules), room)
    grid = Grid(teacher, state.columns)
    samples = synthetic_samples(teacher, grid, count, rng)
    truth, seen = answers_to(teacher, samples), min(int(own.hits.sum()), teacher.samples)
    if X is not None:
        rows, ids = source._known_rows(X, y)
        usable = np.flatnonzero(np.isin(ids, classes) & ~np.isnan(rows).all(axis=1))
        chosen = rng.permutation(usable)[:room]
        unshown = ~np.isin(truth, ids[chosen])  # a class that the data lacks keeps its samples
        samples = np.concatenate([offline.encode_rows(teacher, rows[chosen]), samples[unshown]])
        truth, seen = np.concatenate([ids[chosen], truth[unshown]]), len(usable) + unshown.sum()

    start = starting_boxes(samples, truth, own, min(max_rules, state.engine.count), rng)
    workbench = _filled(source, start)._fitted().network
    candidates = [
        *unchanged,
        (tuned(workbench, start, samples, truth, grid.categorical(), rng), {}),
    ]
    rules = max(
        (_scored(source, boxes, samples, truth, seen, **contest) for boxes, contest in candidates),
        key=lambda rules: _accuracy(rules, samples, truth),
    )
    facts = rules._fitted().facts
    if X is None:
        facts["agreement"] = _accuracy(rules, samples, truth)
    else:
        before, after = (m._fitted().run(rows, None, 0).labels[:, 0] for m in (source, rules))
        right = [float(np.mean((labels == ids) & (ids != NONE))) for labels in (before, after)]
        facts.update(agreement=float(np.mean(before == after)), accuracy=right[1])
        facts["given_up"] = right[0] - right[1]
    return rules
