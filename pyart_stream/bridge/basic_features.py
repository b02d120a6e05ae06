"""A window's model with only the basic features, for a board that has no room for the fine ones."""

from typing import Any

import numpy as np

from .._core.offline import get_boxes
from ..models import Learner, StreamARTMAP
from ..models.clustering import synthetic_samples
from ..models.grid import Grid
from ..models.resizing import SYNTHETIC_SAMPLES
from ..models.table import Table
from ..recognize import Recognizer, Window


def with_basic_features(model: Learner) -> Recognizer | None:
    """A copy that has learned from samples of the model's boxes; None if it has no fine features,
    or is not the default learner."""
    window, state = model.front_end, model._state
    if not (isinstance(window, Window) and window.features == "fine"):
        return None
    if not (state and model.algorithm == "stream" and model.n_categories_):
        return None
    basic, engine = Window(window.size, window.hop, "basic"), state.network
    grid, boxes = Grid(engine, state.columns), get_boxes(engine)
    count = min(int(boxes.hits.sum()), SYNTHETIC_SAMPLES)
    drawn, labels = synthetic_samples(engine, grid, count, np.random.RandomState(0))
    # Each box's middle comes too, so that no rare class is missed.
    cells = np.concatenate([boxes.cells.mean(axis=2), drawn[..., 0]])
    ids = np.concatenate([boxes.labels, labels])
    kept = [x for x in grid.columns if x.place % len(window.aspects) < len(basic.aspects)]
    values = np.column_stack([grid.value_at(column, cells[:, column.first]) for column in kept])
    names = state.columns.names and tuple(column.name for column in kept)
    params: dict[str, Any] = model.model_.get_params() | {"ranges": None}
    copy = Recognizer(basic, StreamARTMAP(**params))
    copy.fit(Table(values, names), [state.labels.values[id_] for id_ in ids.tolist()])
    copy.rate = model.rate
    copy.notes.update(model.notes)
    copy._memo.update(model._memo)
    return copy
