"""Fuzzy ARTMAP with its ART-b module, for continuous outputs."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .._core.engine import MAX_FEATURES, NONE, Engine, EngineLike, Ids, Settings
from .._core.offline import MAX_OUTPUT_BOXES, learn_targets
from ..rules.rules import Rule, Rules, tidy
from .box_rules import read_rules
from .boxes import box_settings, checked_ranges
from .columns import Columns
from .contest import winner_rule
from .estimator import number
from .fuzzy import ARTMAP_PARAMS, artmap_settings, repeat_until_stable
from .grid import Grid
from .inputs import as_table, sample_as_table
from .labels import Labels
from .model import Model
from .state import State
from .table import Floats, Table

_PRINTED_STEPS = 10  # an output is printed to this part of its error bar


def _as_targets(y: Any, n_rows: int) -> tuple[Floats, bool]:
    """A row of outputs for each sample, and whether `y` was flat."""
    if y is None:
        raise ValueError("FuzzyARTMAPRegressor requires y to be passed, but the target y is None.")
    array = np.asarray(y)
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported.")
    if array.ndim not in (1, 2) or len(array) != n_rows or not array.size:
        raise ValueError(f"X has {n_rows} samples, but the shape of y is {array.shape}.")
    targets = np.array(array.reshape(n_rows, -1), np.float64, order="C")
    if not np.isfinite(targets).all():
        raise ValueError("Input y contains NaN or infinity. Nothing was learned.")
    return targets, array.ndim == 1


class FuzzyARTMAPRegressor(Model):
    """A second network, ART-b, groups the outputs into boxes, which serve as the classes.

    Args:
        output_vigilance: An output box is at most (1 - output_vigilance) ranges wide an output.
        output_ranges: (low, high) of the outputs. Learned when not given.

    The other arguments are those of FuzzyARTMAP, and size the input network. The output boxes
    take up to 16 KB more for each output.

    >>> model = FuzzyARTMAPRegressor().fit([[0], [5], [10]], [0.0, 25.0, 100.0])
    >>> round(model.predict_one([5.5]))
    25
    """

    algorithm = "regressor"
    _live_params = ARTMAP_PARAMS | {"output_vigilance"}
    _estimator_type = "regressor"
    output_vigilance: float
    output_ranges: Any
    epochs: int | str

    def __init__(
        self,
        vigilance: float = 0.0,
        output_vigilance: float = 0.95,
        alpha: float = 0.001,
        beta: float = 1.0,
        *,
        epochs: int | str = 1,
        match_tracking: str = "MT-",
        choice: str = "weber",
        output_ranges: Any = None,
        max_categories: int | None = None,
        memory: int | None = None,
        bits: int = 16,
        ranges: Any = None,
        categorical: Any = None,
        max_values: int = 16,
    ) -> None:
        super().__init__(locals())

    def _settings(self, columns: Columns) -> Settings:
        params = self.get_params()
        return box_settings(params, columns, artmap_settings(params))

    def _output_settings(self, outputs: int) -> Settings:
        """Of a model that only learns the outputs' ranges."""
        number("output_vigilance", self.output_vigilance, 0, 1)
        if outputs > MAX_FEATURES:
            raise ValueError(f"y has {outputs:,} outputs, and the limit is {MAX_FEATURES:,}.")
        return {
            "learner": "cluster",
            "n_inputs": outputs,
            "bits": 16,
            "beta": 1.0,
            "max_categories": 1,
        }

    def _retune(self, state: State) -> None:
        self._output_settings(state.engine.parts[1].n_inputs)
        super()._retune(state)

    def _networks_among(self, engines: Sequence[Any], labels: Labels) -> Sequence[Engine]:
        inputs, outputs = engines
        if not outputs.is_built_from(self._output_settings(outputs.n_inputs)):
            raise ValueError("the two networks contradict each other")
        return [inputs.joined_by(outputs)]

    def _restore(self, texts: dict[str, Any], engines: Sequence[EngineLike]) -> list[State]:
        (state,) = super()._restore(texts, engines)
        inputs, outputs = state.engine.parts
        boxes = np.array(state.facts["outputs"], np.float64).reshape(-1, 2, outputs.n_inputs)
        if not inputs.label_limit <= len(boxes) <= MAX_OUTPUT_BOXES or not np.isfinite(boxes).all():
            raise ValueError("the output boxes contradict the model")
        state.facts["outputs"] = boxes
        return [state]

    def _learn(self, state: State | None, table: Table, y: Any, epochs: Any = 1) -> State:
        new = state is None
        state = state or self._start(table)
        targets, flat = _as_targets(y, len(table.values))
        if new:
            count, given = targets.shape[1], self.output_ranges
            ranges = None if given is None else checked_ranges("output_ranges", given, count)
            state.network.joined_by(Engine.build(self._output_settings(count), (), ranges))
            state.facts.update(flat=flat, outputs=np.empty((0, 2, count)))
        inputs, outputs = state.engine.parts
        if targets.shape[1] != outputs.n_inputs:
            raise ValueError(
                f"y has {targets.shape[1]} outputs, but this model learned {outputs.n_inputs}."
            )
        rows = state.encode(table, np.ones(len(targets), bool)).rows
        repeat_until_stable(inputs, partial(_epoch, state, rows, targets), epochs)
        state.warn_if_out_of_room(inputs)
        return state

    def fit(self, X: Any, y: Any) -> "FuzzyARTMAPRegressor":
        """Start afresh and learn the rows. `y` has a number, or a row of numbers, for each."""
        state = self._learn(None, as_table(X), y, self.epochs)
        with self._lock:
            self._state = state
        return self

    def partial_fit(self, X: Any, y: Any) -> "FuzzyARTMAPRegressor":
        with self._lock:
            self._take_params()
            self._state = self._learn(self._state, as_table(X), y)
        return self

    def learn_one(self, x: Any, y: Any) -> None:
        with self._lock:
            self._take_params()
            state = self._state
            if (
                state
                and state.facts.get("flat")
                and isinstance(y, float | int)
                and math.isfinite(y)
            ):
                _epoch(state, np.frombuffer(state.packed(x, True))[None], np.array([[y]], float))
                state.warn_if_out_of_room(state.engine)
            else:
                self.partial_fit(sample_as_table(x), [y])

    def _output_boxes(self, state: State, labels: Ids) -> Floats:
        """(low or high, row, output), with NaN where there is no label."""
        boxes = state.facts["outputs"]
        ends = np.concatenate([boxes, np.full((1, *boxes.shape[1:]), np.nan)])
        ends = ends[np.minimum(labels, len(boxes))].transpose(1, 0, 2)
        return ends[..., 0] if state.facts.get("flat") else ends

    def predict_interval(self, X: Any) -> tuple[Floats, Floats]:
        """The low and high ends of each row's output box: an error bar for the prediction."""
        with self._lock:
            state = self._fitted()
            votes = state.predict(as_table(X), 0)
            low, high = self._output_boxes(state, votes.labels[:, 0])
            return low, high

    def predict(self, X: Any) -> Floats:
        """The centre of each row's output box; NaN for a row with nothing in it."""
        low, high = self.predict_interval(X)
        return low / 2 + high / 2

    def predict_one(self, x: Any) -> Any:
        """A number, or a list of them; None while nothing is learned, or if the sample is empty."""
        with self._lock:
            state = self._state
            box = state.engine.predict_row(state.packed(x)) if state else NONE
            if state is None or box == NONE:
                return None
            ends = zip(*state.facts["outputs"][box].tolist(), strict=True)
            centre = [low / 2 + high / 2 for low, high in ends]
            return centre[0] if state.facts.get("flat") else centre

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R squared, averaged over the outputs."""
        predicted = self.predict(X)
        truth = _as_targets(y, len(predicted))[0]
        mean = partial(np.average, axis=0, weights=sample_weight)
        error, spread = (
            mean((truth - p) ** 2) for p in (predicted.reshape(truth.shape), mean(truth))
        )
        return float(
            np.mean(np.where(spread > 0, 1 - error / np.where(spread, spread, 1), error == 0))
        )

    def rules(self) -> Rules[Rule]:
        """The categories as IF-THEN rules, whose labels are the predicted outputs."""
        with self._lock:
            state = self._fitted()
            inputs = state.engine.parts[0]
            low, high = self._output_boxes(state, np.arange(inputs.label_limit, dtype=np.uint16))
            tolerance = (high / 2 - low / 2) / _PRINTED_STEPS
            centres = np.vectorize(tidy, [float])(low / 2 + high / 2, tolerance).tolist()
            grid = Grid(inputs, state.columns)
            how, facts = winner_rule(state)
            rules = read_rules(inputs, grid, centres.__getitem__)
            return Rules(rules, how, algorithm=self.algorithm, **facts, grids=[grid.to_dict()])


def _epoch(state: State, rows: Floats, targets: Floats) -> None:
    inputs, outputs = state.engine.parts
    vigilance, facts = state.params["output_vigilance"], state.facts
    step = inputs.rows_per_call()
    for start in range(0, len(rows), step):
        block = rows[start : start + step], targets[start : start + step]
        facts["outputs"] = learn_targets(inputs, outputs, facts["outputs"], vigilance, *block)
