"""A model of a Window's fine features, as one of the basic features that are among them."""

from ..models import Learner, StreamARTMAP
from ..models.drawing import drawn_lessons
from ..models.table import Coded, Table
from .recognizer import Recognizer
from .window import Window

_MAX_CELLS = 1 << 23  # that are drawn


def has_fine_features(model: Learner) -> bool:
    """Whether they can be left out of it."""
    window = model.front_end
    is_fine = isinstance(window, Window) and window.features == "fine"
    return is_fine and model.algorithm == "stream" and model.n_categories_ > 0


def as_taken_by(other: Learner, model: Learner, features: Table) -> Table:
    """The model's features, less any that the other lacks."""
    if not (model.front_end and other.front_end):
        return features
    step, kept = len(model.front_end.aspects), len(other.front_end.aspects)
    return features.only([i for i in range(features.values.shape[1]) if i % step < kept])


def drawn_features(model: Learner) -> tuple[Table, Coded]:
    """Synthetic rows from its boxes, shuffled, with their labels."""
    state = model._fitted()
    return drawn_lessons([state], state.columns, _MAX_CELLS // state.columns.count)


def coarsened(model: Learner, features: Table, labels: Coded) -> Recognizer:
    """Taught from the model's `drawn_features`."""
    window = model.front_end
    assert isinstance(window, Window)
    learner = StreamARTMAP(**model.model_.get_params()).set_params(ranges=None)
    basic = Recognizer(Window(window.size, window.hop, "basic"), learner)
    basic.fit(as_taken_by(basic, model, features), labels)
    basic.rate = model.rate
    basic._notes.update(model._notes)
    basic._memo.update(model._memo)
    return basic
