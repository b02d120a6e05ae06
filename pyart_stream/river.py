"""Runs our classifiers in river. Importing this module imports river."""

import warnings
from typing import Any

from river import base

from .models import Learner, StreamARTMAP


class RiverClassifier(base.Classifier):  # type: ignore[misc]
    """Wraps a model, by default a new StreamARTMAP, for river's pipelines and evaluation.

    river's samples may gain and lose keys. Ours have the columns of the first one, so a later key
    is left out, with a warning.
    """

    def __init__(self, model: Learner | None = None) -> None:
        self.model = StreamARTMAP() if model is None else model

    @property
    def _multiclass(self) -> bool:
        return True

    def clone(self, new_params: Any = None, include_attributes: bool = False) -> "RiverClassifier":
        clone: RiverClassifier = super().clone(new_params, include_attributes)
        if not include_attributes:
            clone.model = type(clone.model)(**clone.model.get_params())
        return clone

    def _sample(self, x: dict[Any, Any]) -> Any:
        columns = self.model.columns_
        if columns is None or columns.names is None:
            return dict(sorted(x.items(), key=lambda item: str(item[0])))
        by_name = {str(key): value for key, value in x.items()}
        return [by_name.get(name) for name in columns.names]

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        columns = self.model.columns_
        if columns and columns.names and (new := {*map(str, x)}.difference(columns.names)):
            warnings.warn(
                f"The key {min(new)!r} is left out, since the first sample did not have it. Give "
                "it there as None.",
                stacklevel=2,
            )
        self.model.learn_one(self._sample(x), y)

    def predict_one(self, x: dict[Any, Any]) -> Any:
        return self.model.predict_one(self._sample(x))

    def predict_proba_one(self, x: dict[Any, Any]) -> dict[Any, float]:
        return self.model.predict_proba_one(self._sample(x))
