"""What the learners share whose boxes are fixed once they are made."""

from typing import Any

from .._core.engine import Settings
from .contest import ContestLearner, contest_settings


class FrozenError(ValueError, AttributeError):
    """The model cannot be taught in parts."""


class FrozenLearner(ContestLearner):
    one_pass = False
    _refusal = "needs the whole training set at once. Use fit."

    def _learner_settings(self) -> Settings:
        return {"learner": "frozen", **contest_settings(self)}

    def _check_can_stream(self) -> None:
        raise FrozenError(f"{type(self).__name__} {self._refusal}")

    @property
    def partial_fit(self) -> Any:
        """Absent, since scikit-learn takes a model that has it for one that learns in parts."""
        self._check_can_stream()
