"""One model from several, by learning rows that are drawn in their boxes."""

import copy
from collections.abc import Iterable, Iterator

import numpy as np

from .._core import offline, refill
from ..models import Learner
from ..models.columns import Columns
from ..models.drawing import drawn_rows, rows_a_box
from ..models.ensemble import panels_of
from ..models.inputs import printed
from ..models.model import as_json
from ..models.state import State
from ..models.table import Coded, Floats, Table
from .recognizer import Recognizer

_MAX_ROWS, _MAX_CELLS = 200_000, 1 << 25  # that are drawn in all, beyond one for each box


def _description(model: Learner) -> dict[str, object]:
    """What must be the same in all."""
    columns, front_end = model._fitted().columns, model.front_end
    return {
        "learners": model.algorithm,
        "front ends": front_end and repr(front_end),
        "numbers of features": columns.count,
        "columns": columns.names,
    }


def _check(models: list[Learner]) -> None:
    if not models:
        raise ValueError("There is no model to merge.")
    for number, model in enumerate(models, 1):
        if not isinstance(model, Learner) or not model.model_._grows:
            raise ValueError(f"Model {number} is neither a StreamARTMAP nor a FuzzyARTMAP.")
        if not model.n_categories_:
            raise ValueError(f"Model {number} has learned nothing.")
        own = _description(model)
        for what, first in _description(models[0]).items():
            if own[what] != first:
                raise ValueError(
                    f"Models 1 and {number} have different {what}: {first} and {own[what]}."
                )


def _networks(models: list[Learner]) -> Iterator[State]:
    """Voters have all learned the same, so the first stands for them."""
    for model in models:
        for panel in panels_of(model._state, model.model_._widths):
            yield from (network for network in panel[:1] if network.engine.count)


def _as_places(codes: Floats, columns: Columns, column: int, places: dict[str, int]) -> Floats:
    """For one model's codes, the places of their text in a list that all share."""
    found, inverse = np.unique(codes, return_inverse=True)
    own = [
        places.setdefault(printed(columns.value_of_code(column, code)), len(places))
        if code == code and columns.has_name(column, code)
        else np.nan
        for code in found.tolist()
    ]
    return np.array(own, np.float64).take(inverse)


def _lessons(networks: list[State], columns: Columns) -> tuple[Table, Coded]:
    """About as many rows from each network as it has learned, shuffled."""
    words: dict[int, dict[str, int]] = {c: {} for x in networks for c in x.columns.vocabularies}
    most = min(_MAX_ROWS, _MAX_CELLS // columns.count)
    share = min(most / sum(max(network.engine.samples, 1) for network in networks), 1)
    labels: dict[object, int] = {}
    blocks, codes = [], []
    for network in networks:
        boxes, own = offline.get_boxes(network.network), network.columns
        count = max(int(boxes.hits.sum() * share), 1)
        rows = drawn_rows(network.network, own, count)
        for column, places in words.items():
            if column in own.vocabularies:
                rows[:, column] = _as_places(rows[:, column], own, column, places)
            elif not network.engine.is_blank(column):
                raise ValueError(f"Column {own.name(column)!r} is categorical in only some models.")
        blocks.append(
            np.pad(rows, [(0, 0), (0, columns.count - own.count)], constant_values=np.nan)
        )
        ids = np.array([labels.setdefault(label, len(labels)) for label in network.labels.values])
        codes.append(ids[boxes.labels].repeat(rows_a_box(boxes, count)))
    order = np.random.RandomState(0).permutation(sum(map(len, codes)))
    text = {column: list(places) for column, places in words.items()}
    table = Table(np.concatenate(blocks)[order], columns.names, text, frozenset(words))
    return table, Coded(np.concatenate(codes)[order], list(labels))


def _take_familiarity(merged: State, sources: list[State]) -> None:
    """Drawn rows have neither the order nor the noise of the real ones."""
    refill.take_course(merged.network, [source.network for source in sources])
    for label, id_ in merged.labels.ids.items():
        having = [(x.network, x.labels.ids[label]) for x in sources if label in x.labels.ids]
        refill.take_calibration(merged.network, id_, [x for x in having if x[1] < x[0].label_limit])


def merge(models: Iterable[Learner], memory: int | None = None) -> Learner:
    """One model or Recognizer from several of the same columns, whatever their ranges and classes.

    It has the first one's parameters and notes, and no budget unless `memory` is given.

    >>> from pyart_stream import StreamARTMAP
    >>> cold, hot = StreamARTMAP().fit([[-5], [3]], ["ice", "cool"]), StreamARTMAP()
    >>> hot.learn_one([95], "steam")
    >>> merge([cold, hot]).predict([[-4], [90]]).tolist()
    ['ice', 'steam']
    """
    models = copy.deepcopy(list(models))  # which other threads may be teaching
    _check(models)
    first = models[0]
    params = first.model_.get_params()
    params.update(memory=memory, max_categories=None)
    if len({as_json(model.model_.get_params()["ranges"]) for model in models}) > 1:
        params["ranges"] = None
    merged = type(first.model_)(**params)
    merged._widths, merged._behind = first.model_._widths, first.front_end
    merged.fit(*_lessons(list(_networks(models)), first._fitted().columns))
    for own in _networks([merged]) if merged.algorithm == "stream" else ():
        _take_familiarity(
            own, [x for x in _networks(models) if x.columns.count == own.columns.count]
        )
    merged._notes, merged._memo = first._notes, first._memo
    return first._with_model(merged) if isinstance(first, Recognizer) else merged
