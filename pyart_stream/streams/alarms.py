"""Finds the samples that are cause for alarm, and says what is off in them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import offline
from .._core.engine import Engine
from .._core.monitor import SHIFTED, STUCK, Faults, Monitor
from ..models import Learner
from ..models.ensemble import members_of
from ..models.table import Floats, Label, Table
from ..models.usual import reading
from ..recognize.window import Window
from ..rules.why import MOST_NAMED, Reading, brief
from .learning import CONFIDENCE_STEPS, Answered
from .messages import listed
from .table.rows import Rows, for_all, sample_of


class Cause(Enum):
    SILENT = "silent"
    MISSING = "missing"
    STUCK = "stuck"
    UNUSUAL = "unusual"


_MISSING, _STUCK, _UNUSUAL = -3, -2, -1  # codes, which follow those of the labels
Verdict = Label | Cause


class Finding(NamedTuple):
    """What is off: in words, and as the values seen beside their usual ranges."""

    detail: str
    readings: Sequence[Reading] = ()


class Verdicts(NamedTuple):
    """For each data row of a block, its place among the `choices`, and its confidence. `faults` has
    a row for each usable one, and a column for each channel."""

    codes: NDArray[np.intp] | list[int]
    choices: Sequence[Verdict]
    confidence: Floats | list[float]
    faults: Faults
    block: Answered


class Judge:
    """Below a confidence of `least`, a sample is unusual. It follows each device apart."""

    def __init__(self, least: float) -> None:
        self._least = least
        self._monitor: Monitor | None = None
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)  # as the core has them

    def marked(self, block: Answered, model: Learner) -> Answered:
        """With no confidence in the rows that are cause for alarm in another way than by it."""
        verdicts, usable = self.verdicts(block, model), block.rows.usable
        is_missing = np.asarray(verdicts.codes)[usable] == _MISSING
        is_void = is_missing | (np.asarray(verdicts.confidence)[usable] == 0)
        confidence = np.where(is_void, 0, block.answers.confidence)
        return block._replace(answers=block.answers._replace(confidence=confidence))

    def verdicts(self, block: Answered, model: Learner) -> Verdicts:
        table = block.rows.features
        values = table.values[:, 0] if table.values.ndim == 3 else table.values
        faults = self._faults(table._replace(values=values), model, block.rows)
        if len(block.rows.usable) == len(values) == 1 and not any(faults.tobytes()):
            # A sensor's rows come one at a time, and for one row NumPy costs more than it saves.
            codes, labels = block.answers.labels
            sure = round(block.answers.confidence.item() * CONFIDENCE_STEPS) / CONFIDENCE_STEPS
            if (
                codes.item() >= 0
                and sure >= self._least
                and not math.isnan(sum(values[0].tolist()))
            ):
                return Verdicts([codes.item()], labels, [sure], faults, block)
        codes, confidence = block.for_every_row(self._least)
        usable = block.rows.usable
        gravest = for_all(faults.max(axis=1, initial=0), usable, 0)
        if self._least:
            codes[gravest == SHIFTED], confidence[gravest == SHIFTED] = _UNUSUAL, 0.0
        codes[gravest == STUCK], confidence[gravest == STUCK] = _STUCK, 0.0
        is_optional = model.front_end and model.front_end._has_optional_features
        absent = np.isnan(values).all(axis=1) if is_optional else np.isnan(values).any(axis=1)
        codes[for_all(np.asarray(absent), usable, True)] = _MISSING
        choices = [*block.answers.labels.values, Cause.MISSING, Cause.STUCK, Cause.UNUSUAL]
        return Verdicts(codes, choices, confidence, faults, block)

    def _faults(self, table: Table, model: Learner, rows: Rows) -> Faults:
        members = members_of(model._state) if model._state and len(table.values) else []
        if members and isinstance(engine := members[0].engine, Engine):
            if isinstance(model.front_end, Window) and engine.learner not in ("cbe", "rule_list"):
                return _still_channels(table.values, model.front_end, engine)
            if not model.front_end:
                if not self._monitor or self._monitor.width != engine.n_inputs:
                    self._monitor = Monitor(engine.n_inputs)
                values = members[0].encode(table, checked=False).rows
                return self._monitor.faults(engine, values, self._streams(rows))
        return np.zeros((len(table.values), 0), np.uint8)

    def _streams(self, rows: Rows) -> NDArray[np.uint32] | None:
        if rows.devices is None:
            return None
        names = rows.devices[rows.usable].tolist()
        return np.fromiter(map(self._numbers.__getitem__, names), np.uint32, len(names))


def _still_channels(features: Floats, window: Window, engine: Engine) -> Faults:
    """Those that did not move in a window, though they did in every window that was taught."""
    spreads = slice(window.aspects.index("spread"), None, len(window.aspects))
    still = features[:, spreads] == 0
    if still.any():
        still &= np.array([axis.low > 0 for axis in offline.get_axes(engine)[spreads]])
    return np.asarray(still * STUCK, np.uint8)


def finding(verdicts: Verdicts, row: int, model: Learner) -> Finding:
    """For a data row whose verdict is a Cause."""
    block, channels = verdicts.block, model.channels_
    if not block.rows.usable[row]:
        return Finding("the rows are bad")
    if channels is None or model._state is None or not model.n_categories_:
        return Finding("nothing has been taught")
    place = int(np.count_nonzero(block.rows.usable[:row]))
    sample, faults = sample_of(block.rows.features, place), verdicts.faults[place]

    def names(columns: Any) -> str:
        return listed([brief(channels.name(column)) for column in columns], MOST_NAMED)

    if verdicts.codes[row] == _MISSING:
        absent = np.array([x != x for x in sample]).reshape(channels.count, -1).any(axis=1)
        return Finding(f"no value for {names(np.flatnonzero(absent).tolist())}")
    if verdicts.codes[row] == _STUCK:
        return Finding(f"no change in {names(np.flatnonzero(faults == STUCK).tolist())}")
    if (why := model.model_.why_one(sample)) is None:
        return Finding("there is no answer")
    if readings := why.unfamiliar:
        return Finding(", ".join(map(str, readings)), readings)
    if faults.any():
        state, shifted = model._state, np.flatnonzero(faults)[:MOST_NAMED].tolist()
        values = np.frombuffer(members_of(state)[0].packed(sample))
        readings = [reading(state, x, values.item(x), state.labels.ids[why.label]) for x in shifted]
        return Finding(f"the level has shifted: {', '.join(map(str, readings))}", readings)
    if why.runner_up is None:
        return Finding(f"not much like {brief(why.label)}")
    return Finding(f"between {brief(why.label)} and {brief(why.runner_up)}")
