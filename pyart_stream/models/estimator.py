"""scikit-learn's conventions, kept without importing scikit-learn."""

import inspect
import sys
from collections.abc import Collection, Mapping
from functools import cache
from numbers import Integral, Real
from typing import Any, ClassVar, TypeVar

_Self = TypeVar("_Self", bound="Estimator")


class NotFittedError(ValueError, AttributeError):
    """The model has learned nothing yet."""


def familiar(own: type[Exception], name: str) -> Any:
    """Our exception or warning, which is also scikit-learn's of this name if that is loaded."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), name, own)
    if issubclass(theirs, own):
        return theirs
    return type(name, (own, theirs), {"__reduce__": lambda error: (theirs, error.args)})


def whole(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")


def number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) <= high:
        return float(value)
    raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")


def one_of(name: str, value: Any, options: Collection[Any]) -> Any:
    if isinstance(value, str | Integral) and value in options:
        return value
    raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


class Estimator:
    """Parameters are the arguments of `__init__`, stored as given and checked when first used."""

    _estimator_type: ClassVar[str]

    @classmethod
    @cache
    def _defaults(cls) -> Mapping[str, Any]:
        _, *parameters = inspect.signature(cls.__init__).parameters.values()
        return {parameter.name: parameter.default for parameter in parameters}

    def _keep_params(self, arguments: Mapping[str, Any]) -> None:
        for name, value in arguments.items():
            if name != "self":
                setattr(self, name, value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self: _Self, **params: Any) -> _Self:
        """Change parameters. A model that has learned keeps the old ones until the next `fit`."""
        known = self._defaults()
        for name in params:
            if name not in known:
                raise ValueError(
                    f"{type(self).__name__} has no parameter {name!r}. It has {', '.join(known)}."
                )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        changed = (
            f"{name}={getattr(self, name)!r}"
            for name, default in self._defaults().items()
            if repr(getattr(self, name)) != repr(default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # only scikit-learn calls this

        kind = self._estimator_type
        return utils.Tags(
            estimator_type=kind,
            target_tags=utils.TargetTags(
                required=kind != "clusterer", multi_output=kind == "regressor"
            ),
            classifier_tags=utils.ClassifierTags() if kind == "classifier" else None,
            regressor_tags=utils.RegressorTags() if kind == "regressor" else None,
            input_tags=utils.InputTags(allow_nan=True),
        )
