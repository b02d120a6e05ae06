"""Only for opening the pickles of version 0.1, which name this module."""

from ..models import Learner
from ..models.model import model_of


class Networks:
    """The learner of a Strokes recognizer: a model for each width."""

    models: list[Learner]
    widths: list[int]

    def joined(self) -> Learner:
        sections = [section for model in self.models for section in model._sections()]
        learner: Learner = model_of(sections, tuple(self.widths))
        return learner
