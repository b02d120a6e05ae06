"""One model from several, whose ranges and metric are learned from rows drawn in their boxes."""

import copy
from collections.abc import Iterable, Iterator

import numpy as np

from .._core import offline, refill
from .._core.offline import Boxes
from ..models import Learner
from ..models.clustering import synthetic_samples
from ..models.drawing import drawn_lessons, joined_labels, joined_rows
from ..models.ensemble import panels_of
from ..models.grid import Grid
from ..models.model import as_json
from ..models.resizing import SYNTHETIC_SAMPLES, resized
from ..models.state import State
from ..models.table import Coded, Floats, Table
from .recognizer import Recognizer

_MAX_ROWS, _MAX_CELLS = 200_000, 1 << 25  # that are drawn in all, beyond one for each box
_MAX_BOXES = 1 << 15  # that are taken over. More would be slow to merge, and gain little.
_HAIR, _MOST_REFITS = 0.05, 8  # the first is a share of a feature's range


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


def _spans(network: State) -> Floats:
    """Of the numeric columns that have a range, and NaN for the others."""
    spans = np.array([axis.high - axis.low for axis in offline.get_axes(network.network)])
    spans[list(network.columns.vocabularies)] = 0
    return np.where(spans > 0, spans, np.nan)


def _regain_ranges(merged: Learner, networks: list[State], table: Table, labels: Coded) -> None:
    """Where a feature mostly rests at one value, drawn rows are a hair off it. If that passes for
    its whole range, and its true values for junk, they are put back on it and taught again."""
    spans = np.fmax.reduce([_spans(network) for network in networks])
    for _ in range(_MOST_REFITS):
        own = next(_networks([merged]))
        if not (collapsed := np.flatnonzero(_spans(own) < _HAIR * spans).tolist()):
            return
        axes = offline.get_axes(own.network)
        for column in collapsed:
            values, rest = table.values[:, column], axes[column].low
            values[np.abs(values - rest) < _HAIR * spans[column]] = rest
        merged.fit(table, labels)


def _take_boxes(merged: State, networks: list[State]) -> None:
    """Drawn rows crowd the middles of the old boxes, and seem to need few. Real ones need all."""
    engine, boxes = merged.network, [offline.get_boxes(network.network) for network in networks]
    roomy = {"max_categories": max(sum(len(own.labels) for own in boxes), engine.capacity)}
    corners = []
    for end in 0, 1:
        table = joined_rows(networks, merged.columns, [own.cells[..., [end, end]] for own in boxes])
        corners.append(offline.encode_rows(engine, merged.encode(table).rows))
    cells = np.stack([np.minimum(*corners)[..., 0], np.maximum(*corners)[..., 1]], axis=-1)
    labels = merged.labels.admit(joined_labels(networks, boxes))
    tries, hits = np.concatenate([(own.tries, own.hits) for own in boxes], axis=1)
    engine.become(refill.refilled(engine, Boxes(cells, labels, tries, hits), roomy))


def _measure_familiarity(merged: State) -> None:
    """A lone class of rows keeps them as boxes, so together they are denser than in any source.

    A row's nearest may be the one that came after it, which no new row has.
    """
    engine, rng = merged.network, np.random.RandomState(1)
    samples = synthetic_samples(engine, Grid(engine, merged.columns), SYNTHETIC_SAMPLES, rng)
    refill.calibrate(engine, *samples, passed_over=1)


def _take_familiarity(merged: State, sources: list[State]) -> None:
    """Drawn rows have not the noise of the real ones."""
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
    networks = list(_networks(models))
    columns, boxes = first._fitted().columns, sum(network.engine.count for network in networks)
    are_few = boxes <= min(_MAX_BOXES, _MAX_CELLS // columns.count)
    keeps_boxes = merged.algorithm == "stream" and not merged._widths and are_few
    lessons = drawn_lessons(
        networks, columns, min(_MAX_ROWS, _MAX_CELLS // columns.count), scatter=keeps_boxes
    )
    merged.fit(*lessons)
    if keeps_boxes:
        _regain_ranges(merged, networks, *lessons)
    for own in _networks([merged]) if merged.algorithm == "stream" else ():
        sources = [network for network in networks if network.columns.count == own.columns.count]
        size = {"max_categories": own.network.capacity}
        if keeps_boxes:
            _take_boxes(own, sources)
        refill.take_course(own.network, [source.network for source in sources])
        if keeps_boxes and len(own.labels.ids) == 1 and not first.front_end:
            _measure_familiarity(own)
        else:
            _take_familiarity(own, sources)
        own.network.become(resized(own.network, own.columns, size))
        own.known_full = own.network.is_full
    merged._notes, merged._memo = first._notes, first._memo
    return first._with_model(merged) if isinstance(first, Recognizer) else merged
